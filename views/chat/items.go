package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
	"openbot/views"
)

// maxDetail is how many bytes of one argument or result a page shows.
const maxDetail = 8000

// Fields of a result that tell a person nothing: always, and when they are false.
var (
	forTheModel = []string{"ok", "untrusted", "snapshotId"}
	quietFlags  = []string{"truncated", "timedOut", "appended", "submitted"}
)

// detail is one field of a call's arguments or result.
type detail struct{ name, value string }

func (d detail) long() bool { return len(d.value) > 120 || strings.Contains(d.value, "\n") }

// detailsOf spreads a JSON object into its fields, the short ones first. Anything else is one nameless field.
func detailsOf(text string) (details []detail) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &fields) != nil {
		fields = map[string]json.RawMessage{"": json.RawMessage(text)}
	}
	var long []detail
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		d := detail{name, truncate(readable(fields[name]))}
		quiet := d.value == "false" && slices.Contains(quietFlags, name)
		if d.value == "" || quiet || slices.Contains(forTheModel, name) {
			continue
		}
		if d.long() || name == "" {
			long = append(long, d)
		} else {
			details = append(details, d)
		}
	}
	return append(details, long...)
}

// stopFields repeat for the model what a call's line and reason tell a person.
var stopFields = []string{"reason", "refused", "rule", "staleRefs", "humanHasControl", "stopped", "outcomeUnknown"}

func resultDetails(item db.Item) []detail {
	return slices.DeleteFunc(detailsOf(item.Result), func(d detail) bool {
		return item.Reason != "" && slices.Contains(stopFields, d.name)
	})
}

func readable(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	if len(value) > 60 && len(value) < maxDetail {
		return views.IndentJSON(value)
	}
	return string(value)
}

func truncate(text string) string {
	if len(text) <= maxDetail {
		return text
	}
	return strings.ToValidUTF8(text[:maxDetail], "") + "\n… and " + views.Bytes(int64(len(text)-maxDetail)) + " more"
}

// lineOf is a call's readable line or, until it has one, its tool's name in words and what it works on.
func lineOf(item db.Item) string {
	if item.Text != "" {
		return item.Text
	}
	var subject struct{ Command, URL, Path string }
	_ = json.Unmarshal([]byte(item.Args), &subject) // other tools go by their name alone
	return strings.TrimSpace(views.InWords(strings.TrimPrefix(item.Tool, "computer_")) + " " + cmp.Or(subject.Command,
		subject.URL, subject.Path))
}

// stepsDone are the lines of the steps that a call of several has taken.
func stepsDone(item db.Item) []string {
	var result struct{ Done []string }
	if toolname.Name(item.Tool) != toolname.Steps || json.Unmarshal([]byte(item.Result), &result) != nil {
		return nil
	}
	if len(result.Done) == 1 && item.Status == channels.Done {
		return nil // the call's own line says it
	}
	return result.Done
}

var toolIcons = map[string]string{
	"navigate": "globe", "back": "arrow-left", "tabs": "globe", "read": "eye", "snapshot": "eye", "screenshot": "eye",
	"click": "pointer", "hover": "pointer", "drag": "pointer", "scroll": "pointer", "select": "pointer",
	"steps": "pointer", "type": "keyboard", "key": "keyboard", "fill_form": "edit", "wait": "clock",
	"upload": "upload", "dialog": "chat",
	"list_files": "folder", "read_file": "file", "write_file": "edit", "save_pdf": "download", "save_data": "download",
	"run_command": "terminal", "job": "terminal", "edit_file": "edit", "give_file": "clip",
	"request_help": "wheel", "request_secret": "lock", "sign_in": "lock", "ask_person": "help", "report_refusal": "ban",
}

func iconOf(item db.Item) string {
	switch item.Status {
	case channels.Refused:
		return "ban"
	case channels.Failed:
		return "alert"
	case channels.Stopped:
		return "stop"
	case channels.Waiting:
		return "clock"
	}
	return cmp.Or(toolIcons[strings.TrimPrefix(item.Tool, "computer_")], "spark")
}

// showsRefusal reports whether a call, or a page that it led to, was refused by anything but the person's own answer.
func showsRefusal(item db.Item) bool {
	if item.Status != channels.Refused {
		return item.Status == channels.Done && item.Rule != "" && item.Reason != ""
	}
	var result struct{ Declined bool }
	return json.Unmarshal([]byte(item.Result), &result) != nil || !result.Declined
}

// activity is the part of a file or shell tool's result that the Activity tab shows.
type activity struct {
	Command, Stdout, Stderr string
	Status                  string // of a background job
	ExitCode, Bytes         *int64
	TimedOut                bool
}

func activityOf(item db.Item) (a activity) {
	_ = json.Unmarshal([]byte(item.Result), &a) // a result of another shape shows only its line
	return a
}

// planOf returns the arguments of a call that has set the coworker's plan.
func planOf(item db.Item) (notes agui.Notes, ok bool) {
	if toolname.Name(item.Tool) != toolname.UpdateNotes || item.Status != channels.Done {
		return notes, false
	}
	err := json.Unmarshal([]byte(item.Args), &notes)
	return notes, err == nil && len(notes.Plan) > 0
}

func planLine(plan []agui.PlanStep) string {
	done := 0
	for _, step := range plan {
		if step.Done {
			done++
		}
	}
	return fmt.Sprintf("Plan: %d of %d done", done, len(plan))
}

// lapsed reports whether a call ended because nobody answered its approval.
func lapsed(item db.Item) bool {
	var result struct{ Lapsed bool }
	return item.ApprovalID != "" && json.Unmarshal([]byte(item.Result), &result) == nil && result.Lapsed
}
