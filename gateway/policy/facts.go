package policy

import (
	"slices"
	"time"

	"openbot/gateway/policy/consequence"
)

// Facts are what a rule may ask about one effect of an action. The server
// establishes them; a field that does not apply stays empty.
type Facts struct {
	Tool      string    `json:"tool"`
	Intent    string    `json:"intent"`
	Coworker  string    `json:"bot"`
	Actor     Actor     `json:"actor"`
	Initiator Initiator `json:"initiator"`
	Page      Page      `json:"page,omitzero"`
	Element   Element   `json:"element,omitzero"`
	Form      Form      `json:"form,omitzero"`
	Request   Request   `json:"request,omitzero"`
	Key       string    `json:"key,omitempty"`
	File      File      `json:"file,omitzero"`
	Command   string    `json:"command,omitempty"`
	MCP       MCP       `json:"mcp,omitzero"`
	Handoff   string    `json:"handoff,omitempty"`
	NetSource string    `json:"netSource,omitempty"`
	DataKinds []string  `json:"dataKinds,omitempty"`
	Seen      Seen      `json:"seen,omitzero"`
	Spent     Spent     `json:"run,omitzero"`
	Now       time.Time `json:"now"`

	// Consequences are set by Weigh, which also keeps the Evidence for each.
	Consequences []string              `json:"consequences,omitempty"`
	Evidence     []consequence.Finding `json:"evidence,omitempty"`

	// Counted are the tallies that a request's gesture has already added to. The request neither
	// adds to them again nor is held back by its own gesture.
	Counted []string `json:"counted,omitempty"`

	// HostsLeftOut is, in the audit log, the number of Seen.Hosts where they were too many to list.
	HostsLeftOut int `json:"hostsLeftOut,omitempty"`

	// Args are the call's arguments. They are judged, and never kept.
	Args map[string]any `json:"-"`
	// Review answers reviewer.doubts. It is nil where there is no call to review.
	Review  func() bool `json:"-"`
	doubted bool
	// Count answers count(name, window); see Tallies for the names.
	Count func(name string, window time.Duration) (int64, error) `json:"-"`
}

// Weigh works out the effect's consequences from all that is known of it.
func (f *Facts) Weigh(evidence consequence.Evidence) {
	f.Evidence = consequence.Of(evidence)
	f.Consequences = consequence.Names(f.Evidence)
}

// Actor is the person for whom a coworker acts.
type Actor struct {
	ID     string   `json:"id"`
	Email  string   `json:"email,omitempty"`
	Role   string   `json:"role,omitempty"`
	Groups []string `json:"groups,omitempty"`
}

// Initiator is who began the turn: "person", "deployment", "routine", "handoff" or "playbook".
type Initiator struct {
	Kind string `json:"kind"`
	ID   string `json:"id,omitempty"`
}

// Page is the destination of a navigation or connection, or else the frame acted on.
type Page struct {
	URL  string `json:"url,omitempty"`
	Host string `json:"host"`
}

// Element is the control that an effect falls on.
type Element struct {
	Ref          string `json:"ref,omitempty"`
	Role         string `json:"role"`
	Name         string `json:"name"`
	Type         string `json:"type,omitempty"`
	Href         string `json:"href,omitempty"`
	Autocomplete string `json:"autocomplete,omitempty"`
}

// Form is the element's form. Submits is true for every gesture that sends it,
// and for a request that writes and that a gesture caused. Action and Method are then the request's.
type Form struct {
	Submits bool   `json:"submits,omitempty"`
	Action  string `json:"action,omitempty"`
	Method  string `json:"method,omitempty"`
}

// Request is an HTTP request that can change something. Package requests establishes it.
type Request struct {
	Method    string `json:"method"`
	URL       string `json:"url"`
	Path      string `json:"path"`
	Operation string `json:"operation,omitempty"`
	Writes    bool   `json:"writes,omitempty"`
	// Manual is set if a person at the wheel caused it.
	Manual bool `json:"manual,omitempty"`
	// Login is set if it takes one stored password to that password's own site.
	Login bool `json:"login,omitempty"`
}

// File is a place in the workspace.
type File struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Extension string `json:"extension,omitempty"`
}

// MCP is a tool of an MCP server. Effect is "read" or "write".
type MCP struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	Effect string `json:"effect"`
}

// Seen is what a thread has read so far.
type Seen struct {
	Hosts   []string `json:"hosts,omitempty"`
	Servers []string `json:"servers,omitempty"`
	Kinds   []string `json:"kinds,omitempty"`
}

// IsEmpty reports whether nothing has been read.
func (s Seen) IsEmpty() bool { return len(s.Hosts)+len(s.Servers)+len(s.Kinds) == 0 }

// With returns all that is in either.
func (s Seen) With(more Seen) Seen {
	return Seen{Union(s.Hosts, more.Hosts), Union(s.Servers, more.Servers), Union(s.Kinds, more.Kinds)}
}

// Without returns what is not in less.
func (s Seen) Without(less Seen) Seen {
	minus := func(set, less []string) []string {
		return slices.DeleteFunc(slices.Clone(set), func(item string) bool { return slices.Contains(less, item) })
	}
	return Seen{minus(s.Hosts, less.Hosts), minus(s.Servers, less.Servers), minus(s.Kinds, less.Kinds)}
}

// Spent is what the turn has spent so far.
type Spent struct {
	Actions int64 `json:"actions,omitempty"`
	Tokens  int64 `json:"modelTokens,omitempty"` // the audit log redacts a key named "tokens"
}

// Union appends to a copy of set those of more that it lacks, other than "".
func Union(set, more []string) []string {
	set = slices.Clip(set)
	for _, item := range more {
		if item != "" && !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}
