package api

import (
	"time"

	"openbot/db"
	"openbot/gateway/tools/memory"
	"openbot/handlers"
)

// Memories serves a person what coworkers remember about them.
type Memories struct{ Memory memory.Service }

func (h Memories) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.SignedIn, h.list, operation{
		ID: "listMemories", Route: "GET /api/memories", Summary: "List what coworkers remember about you",
		Description: "A coworker keeps at most 200 facts about a person.",
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteMemory", Route: "DELETE /api/memories/{id}", Summary: "Delete a fact",
	})
}

type factList struct {
	Facts []fact `json:"memories" maxItems:"200"`
	More
}

type fact struct {
	ID        string    `json:"id"`
	Coworker  string    `json:"bot"`
	Fact      string    `json:"fact"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func (h Memories) list(r request, in Part) (factList, error) {
	skip, err := in.offset()
	if err != nil {
		return factList{}, err
	}
	rows, err := h.Memory.List(r, r.person.ID)
	rows, more := cut(rows[min(int(skip), len(rows)):], skip, memory.MaxFacts)
	return factList{handlers.Map(rows, func(row db.MemoryListRow) fact {
		m := row.Memory
		return fact{ID: m.ID, Coworker: m.CoworkerID, Fact: m.Fact, UpdatedAt: m.UpdatedAt}
	}), more}, err
}

func (h Memories) delete(r request, _ none) (none, error) {
	return none{}, h.Memory.Delete(r, r.person.ID, r.param("id"))
}
