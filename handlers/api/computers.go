package api

import (
	"time"

	"openbot/gateway/desktop"
	"openbot/handlers"
)

// Computers serves every computer to administrators.
type Computers struct{ Computers *desktop.Admin }

func (h Computers) operations(r *registry) {
	r.tag = "Computers and credentials"
	add(r, r.Auditor, h.list, operation{
		ID: "listComputers", Route: "GET /api/admin/computers", Summary: "List every computer",
	})
	add(r, r.Admin, h.stop, operation{
		ID: "stopComputer", Route: "POST /api/admin/computers/{bot}/stop",
		Summary: "Stop a computer, and keep its logins and files",
	})
	add(r, r.Admin, h.reset, operation{
		ID: "resetComputer", Route: "POST /api/admin/computers/{bot}/reset",
		Summary: "Erase a computer's browser profile, and keep its files",
	})
}

type computerList struct {
	Computers []computerStatus `json:"computers"`
}

type computerStatus struct {
	Coworker    string     `json:"bot"`
	Person      string     `json:"person" doc:"Empty for a shared computer."`
	Browser     string     `json:"browser" enum:"stopped,starting,running,stopping"`
	Shell       string     `json:"shell" enum:"stopped,starting,running,stopping"`
	Driven      bool       `json:"driven"`
	MemoryBytes int64      `json:"memoryBytes"`
	DiskBytes   int64      `json:"diskBytes"`
	Isolation   string     `json:"isolation"`
	UsedAt      *time.Time `json:"usedAt"`
}

func (h Computers) list(r request, _ none) (computerList, error) {
	list, err := h.Computers.List(r)
	return computerList{handlers.Map(list, func(s desktop.Status) computerStatus {
		status := computerStatus{
			Coworker: s.Key.Coworker, Person: s.Key.Person, Browser: string(s.Browser), Shell: string(s.Shell),
			Driven: s.Driven, MemoryBytes: s.Memory, DiskBytes: s.Disk, Isolation: s.Isolation,
		}
		if !s.LastUse.IsZero() {
			status.UsedAt = &s.LastUse
		}
		return status
	})}, err
}

type computerQuery struct {
	Person string `query:"person" doc:"An id; left out for a shared computer."`
}

func (h Computers) stop(r request, in computerQuery) (none, error) {
	return none{}, h.Computers.Stop(r, r.person, desktop.Key{Coworker: r.param("bot"), Person: in.Person})
}

func (h Computers) reset(r request, in computerQuery) (none, error) {
	return none{}, h.Computers.Reset(r, r.person, desktop.Key{Coworker: r.param("bot"), Person: in.Person})
}
