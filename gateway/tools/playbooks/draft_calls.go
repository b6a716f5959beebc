package playbooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/tools/computer"
)

// callArgs are the arguments of all the computer's tools.
type callArgs struct {
	URL, Ref, SubmitRef, UsernameRef, PasswordRef, CodeRef            string
	Text, Key, Button, Login, Path, Contents, Command, Reason, Action string
	Submit, Double, Gone, Accept, Append                              bool
	DeltaY                                                            float64
	Values, Paths                                                     []string
	Fields                                                            []struct {
		Ref   string
		Value json.RawMessage
	}
}

func argsOf(call db.Item) (a callArgs) {
	_ = json.Unmarshal([]byte(call.Args), &a) // other tools may use these names for other types
	return a
}

// looking are the tools by which only a model learns anything.
var looking = []string{"computer_read", "computer_snapshot", "computer_screenshot", "computer_list_files", "computer_read_file", toolName}

// call adds the steps of a call that succeeded.
func (d *draft) call(call db.Item, seen sightings) {
	a := argsOf(call)
	on := seen.of(call, a.Ref)
	either := func(is bool, this, other string) string { return map[bool]string{true: this, false: other}[is] }
	switch call.Tool {
	case "computer_navigate":
		d.add("open", a.URL)
	case "computer_click":
		// A replay would stop at such a click, and the call that follows it does the work.
		if resultOf(call).Setback == computer.NoEffect {
			d.note("Left out after step %d, since it had no effect: %s.", len(d.Steps), call.Text)
			return
		}
		d.addOn(either(a.Double, "double-click", either(a.Button == "right", "right-click", "click")), on, "")
	case "computer_hover":
		d.addOn("hover", on, "")
	case "computer_type":
		d.set("type", on, a.Text)
	case "computer_select":
		d.choose(on, a.Values)
	case "computer_fill_form":
		if d.fields(call, a, len(a.Fields), seen); a.SubmitRef != "" {
			d.addOn("click", seen.of(call, a.SubmitRef), "")
		}
	case "computer_key":
		d.addOn("key", cmp.Or(on, &computer.Sighting{}), a.Key)
	case "computer_upload":
		d.addOn("upload", on, d.suggest("file", strings.Join(a.Paths, "\n")))
	case "computer_sign_in":
		for _, field := range [][2]string{{"username", a.UsernameRef}, {"password", a.PasswordRef}, {"code", a.CodeRef}} {
			if field[1] != "" {
				on = seen.of(call, field[1])
				d.addOn(field[0], on, a.Login)
			}
		}
	case "computer_request_secret":
		if on == nil || on.Secret == "" {
			d.add("help", "Enter what the page asks for, and do not submit it.")
		} else {
			d.set("fill", on, "")
		}
	case "computer_request_help":
		d.add("help", a.Reason)
	case "computer_wait":
		d.add(either(a.Gone, "wait-gone", "wait"), a.Text)
	case "computer_scroll":
		d.add("scroll", fmt.Sprint(int(cmp.Or(a.DeltaY, 600))))
	case "computer_dialog":
		d.add(either(a.Accept, "accept", "dismiss"), a.Text)
	case "computer_back":
		d.add("back", "")
	case "computer_save_pdf":
		d.add("pdf", a.Path)
	case "computer_write_file":
		d.Steps = append(d.Steps, Step{either(a.Append, "append", "write"), computer.Spot{Name: a.Path}, a.Contents})
	case "computer_run_command":
		if resultOf(call).ExitCode == 0 {
			d.add("run", a.Command)
		}
	default:
		if !slices.Contains(looking, call.Tool) {
			d.leaveOut(call.Text)
		}
	}
	if a.Submit && on != nil {
		d.addOn("key", on, "Enter")
	}
}

func (d *draft) choose(on *computer.Sighting, values []string) {
	if len(values) == 1 {
		d.set("fill", on, values[0])
	} else {
		d.addOn("choose", on, strings.Join(values, "\n"))
	}
}

// partOfForm adds the fields that a form's call filled in before it failed.
func (d *draft) partOfForm(call db.Item, seen sightings) {
	var a callArgs
	if json.Unmarshal([]byte(call.Args), &a) == nil {
		d.fields(call, a, min(resultOf(call).Filled, len(a.Fields)), seen)
	}
}

func (d *draft) fields(call db.Item, a callArgs, count int, seen sightings) {
	for _, field := range a.Fields[:count] {
		values := []string{string(field.Value)} // a number or a boolean
		if json.Unmarshal(field.Value, &values[0]) != nil && strings.HasPrefix(values[0], "[") {
			_ = json.Unmarshal(field.Value, &values) // the tool's schema has checked it
		}
		d.choose(seen.of(call, field.Ref), values)
	}
}
