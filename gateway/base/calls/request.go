// Package calls is what the gateway, its tools and its callers say to each other: a request and its
// arguments, the plan of a step, and the result or the stop with which a call ends.
package calls

import (
	"encoding/json"
	"fmt"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// Caller is who acts, for whom, and in which thread. The server establishes it.
type Caller struct {
	Thread   string
	Coworker db.Coworker
	Person   db.Person
	// Initiator is the person, if it is empty.
	Initiator policy.Initiator
	// Turn is the turn's id, and Spent what it has used so far. Both are empty outside a turn.
	Turn  string
	Spent policy.Spent
	// Skills are the slugs of the skills that have been invoked in the thread.
	Skills []string
}

// StartedBy returns who began the work.
func (c Caller) StartedBy() policy.Initiator {
	if c.Initiator.Kind == "" {
		return policy.Initiator{Kind: "person"}
	}
	return c.Initiator
}

// Identify fills in the facts about who is asking.
func (c Caller) Identify(facts *policy.Facts, seen policy.Seen) {
	facts.Coworker = c.Coworker.ID
	facts.Actor = policy.Actor{ID: c.Person.ID, Email: c.Person.Email, Role: c.Person.Role, Groups: c.Person.Groups}
	facts.Initiator = c.StartedBy()
	facts.Spent = c.Spent
	facts.Seen = seen
	facts.Now = time.Now()
}

// Entry starts an audit row about the caller's computer.
func (c Caller) Entry(event audit.Type, payload audit.Payload) audit.Entry {
	by := c.StartedBy()
	payload.Coworker = c.Coworker.ID
	payload.Actor = c.Person.ID
	return audit.Entry{
		Type: event, Actor: c.Person.ID, Coworker: c.Coworker.ID, Thread: c.Thread, Turn: c.Turn,
		InitiatorKind: by.Kind, InitiatorID: by.ID, TargetType: "computer", TargetID: c.Coworker.ID, Payload: payload,
	}
}

// Request asks for one use of a tool.
type Request struct {
	Caller
	// ID, which is optional, is unique within the turn. A call with an id acts at most once.
	ID string
	// Again says that the call may have been made before: it waited, or the server stopped.
	Again bool
	Tool  toolname.Name
	Args  json.RawMessage
}

// DefaultLine describes a call of which nothing more is known.
func (r Request) DefaultLine() string { return "Use " + db.Text(string(r.Tool), 100) }

// Claim is the name under which a step can be permitted only once. It is empty for a call without an id.
func (r Request) Claim(step int) string {
	if r.ID == "" {
		return ""
	}
	return fmt.Sprintf("%s/%s/%d/%s", r.Thread, r.Turn, step, r.ID)
}
