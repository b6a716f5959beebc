package agui

// Notes are the arguments of update_notes, which a fold and the channel read back from the history.
type Notes struct {
	Note string     `json:"note,omitempty" jsonschema:"added to your notes"`
	Plan []PlanStep `json:"plan,omitempty" jsonschema:"replaces the plan"`
}

// PlanStep is one line of a coworker's plan.
type PlanStep struct {
	Step string `json:"step"`
	Done bool   `json:"done,omitempty"`
}
