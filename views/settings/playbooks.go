package settings

import (
	"encoding/json"
	"fmt"

	"openbot/db"
	"openbot/gateway/base/edits"
	"openbot/gateway/tools/playbooks"
	"openbot/views"
)

// PlaybookDetail is a playbook with what has come of it.
type PlaybookDetail struct {
	playbooks.Playbook
	Plays   []db.PlayListRow
	Batches []playbooks.Batch
	Problem string
}

// BatchDetail is a batch with a page of its rows.
type BatchDetail struct {
	Playbook playbooks.Playbook
	Batch    playbooks.Batch
	Rows     []db.BatchRowsRow
}

// PlaybookForm is a playbook as it is being edited.
type PlaybookForm struct {
	playbooks.Playbook
	Coworkers []db.Coworker
	// Recorded is the coworker whose recording is forgotten once this is saved.
	Recorded string
	Problem  string
	Changes  []edits.Change
}

// Title names the form's page.
func (f PlaybookForm) Title() string {
	if f.ID == "" {
		return "New playbook"
	}
	return "Edit playbook"
}

// PlaybookPath is the address of a playbook's page.
func PlaybookPath(p playbooks.Playbook) string { return "/playbooks/" + p.ID }

// BatchPath is the address of a batch's page.
func BatchPath(b playbooks.Batch) string {
	return "/playbooks/" + b.Batch.PlaybookID + "/batches/" + b.Batch.ID
}

// playBadges are the tone and the words of each status of a play or a row.
var playBadges = map[string]struct{ tone, label string }{
	"waiting": {"", "Not begun"}, playbooks.Playing: {"info", "Running"}, playbooks.Finished: {"good", "Finished"},
	playbooks.HandedOver: {"warn", "Handed over"}, playbooks.Refused: {"bad", "Refused"},
	playbooks.Unknown: {"bad", "Outcome unknown"},
	"failed":          {"bad", "Failed"}, "stopped": {"", "Stopped"},
}

var playCauses = map[string]string{
	playbooks.ByPerson: "By hand", playbooks.ByCoworker: "By the coworker", playbooks.ByRow: "For a row",
	"routine": "By a routine",
}

func batchProgress(b playbooks.Batch) string {
	text := fmt.Sprintf("%d of %d finished", b.Finished, b.Total)
	if short := b.Begun - b.Finished - b.Running; short > 0 {
		text += fmt.Sprintf(", %d stopped short", short)
	}
	return text
}

// retryRow confirms, since a row that stopped may have been done in part.
func retryRow(b playbooks.Batch, row db.BatchRowsRow) views.Confirmation {
	return views.Confirmation{
		ID: fmt.Sprint("retry-", row.Line), Label: "Run again", Class: "small", Harmless: true,
		Action: fmt.Sprint(BatchPath(b), "/retry?line=", row.Line), Title: fmt.Sprintf("Run line %d again?", row.Line),
		Text: "It starts from its first step. Check first that the site did not take it: what was done is done again.",
	}
}

func stoppedShort(row db.BatchRowsRow) bool {
	return row.TurnID != "" && row.Status != playbooks.Playing && row.Status != playbooks.Finished
}

func rowValues(row db.BatchRowsRow) (values map[string]string) {
	_ = json.Unmarshal(row.Inputs, &values) // the batch wrote it
	return values
}

func numbered(name string, i int) string { return fmt.Sprint(name, i) }

var commonRoles = []string{
	"button", "link", "textbox", "combobox", "checkbox", "radio", "spinbutton", "searchbox", "option", "tab",
	"menuitem",
}
