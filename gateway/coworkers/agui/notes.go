package agui

import (
	"encoding/json"
	"slices"
	"strings"

	"openbot/gateway/base/toolname"
)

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

// Notebook is what the calls of update_notes add up to: all the notes, and the latest plan.
type Notebook struct {
	Notes []string   `json:"notes,omitempty"`
	Plan  []PlanStep `json:"plan,omitempty"`
}

// With returns the notebook after the calls of update_notes that succeeded in messages.
func (n Notebook) With(messages []Message) Notebook {
	n.Notes = slices.Clip(n.Notes)
	given := map[string]string{}
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			delete(given, call.ID)
			if toolname.Name(call.Function.Name) == toolname.UpdateNotes {
				given[call.ID] = call.Function.Arguments
			}
		}
		arguments, isResult := given[m.ToolCallID]
		if !isResult || !strings.HasPrefix(m.Content, `{"ok":true`) {
			continue
		}
		var update Notes
		_ = json.Unmarshal([]byte(arguments), &update) // the tool has accepted them
		if update.Note != "" {
			n.Notes = append(n.Notes, update.Note)
		}
		if len(update.Plan) > 0 {
			n.Plan = update.Plan
		}
	}
	return n
}

// NotesText is the notes as a paragraph for a model, or empty.
func (n Notebook) NotesText() string {
	if len(n.Notes) == 0 {
		return ""
	}
	return "\n\nYour notes, oldest first:\n- " + strings.Join(n.Notes, "\n- ")
}

// PlanText is the plan as a paragraph for a model, or empty.
func (n Notebook) PlanText() string {
	if len(n.Plan) == 0 {
		return ""
	}
	text := "\n\nYour plan, as it then stood:"
	for _, step := range n.Plan {
		box := "\n[ ] "
		if step.Done {
			box = "\n[x] "
		}
		text += box + step.Step
	}
	return text
}
