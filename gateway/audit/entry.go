// Package audit is the audit log. Its rows are committed before anything acts, the database refuses to alter
// them, and they are sealed into a signed Merkle log.
package audit

import "openbot/gateway/base/toolname"

// Entry is a row to record. All but Payload is permanent, and must hold nothing
// that a person could ask to have erased beyond their id.
type Entry struct {
	Type          Type
	Actor         string // a person's id
	Coworker      string
	Thread        string
	Turn          string
	InitiatorKind string
	InitiatorID   string
	TargetType    string
	TargetID      string

	Tool    toolname.Name
	Verdict string // of a decision: "allow", "deny" or "ask"
	Rule    string // the name of the rule that decided, or else its expression
	Host    string
	// Decision is, in an outcome or a picture, the id of the decision that it follows.
	Decision int64
	// Once, if set, can be recorded only once: a second Record fails with ErrRepeated.
	Once string
	// Tallies are the names under which count() finds this row.
	Tallies []string

	Payload Payload
}
