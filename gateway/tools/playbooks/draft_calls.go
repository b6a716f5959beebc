package playbooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/tools/computer"
)

// callArgs are the arguments of all the computer's tools.
type callArgs struct {
	URL, Ref, SubmitRef, UsernameRef, PasswordRef, CodeRef            string
	Text, Key, Button, Login, Path, Contents, Command, Reason, Action string
	What, Next, Query                                                 string
	Submit, Double, Gone, Accept, Append, Background                  bool
	DeltaY                                                            float64
	ToRef, Mode                                                       string
	X, Y, ToX, ToY                                                    *float64
	Ms, Nth                                                           int
	Modifiers                                                         []string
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

// readingTools only inform the model, so they are not steps of a playbook.
var readingTools = []toolname.Name{
	toolname.Read, toolname.Snapshot, toolname.Screenshot, toolname.ListFiles, toolname.ReadFile, toolname.RunPlaybook,
}

// call adds the steps of a call that succeeded.
func (d *draft) call(call db.Item, seen sightings) {
	a := argsOf(call)
	on := seen.of(call, a.Ref)
	switch toolname.Name(call.Tool) {
	case toolname.Navigate:
		d.add("open", a.URL)
	case toolname.Click:
		// A replay would stop at such a click, and the call that follows it does the work.
		if resultOf(call).Setback == computer.NoEffect {
			d.note("Left out after step %d, since it had no effect: %s.", len(d.Steps), call.Text)
			return
		}
		d.addClick(placeOf(on, a.X, a.Y), a.Button, a.Double, a.Modifiers)
	case toolname.Hover:
		if at := placeOf(on, a.X, a.Y); at.isNamed() {
			d.addOn("hover", on, "")
		} else {
			d.addPointer("hover-at", nil, at)
		}
	case toolname.Drag:
		// An end that was given as a point stays one: where in a control it lies matters to a drag.
		from, to := placeOf(nil, a.X, a.Y), placeOf(nil, a.ToX, a.ToY)
		if a.Ref != "" {
			from = place{on: on}
		}
		if a.ToRef != "" {
			to = place{on: seen.of(call, a.ToRef)}
		}
		d.addPointer("drag", a.Modifiers, from, to)
	case toolname.Type:
		on = d.typing(a, on)
	case toolname.Select:
		d.selection(a, on)
	case toolname.FillForm:
		d.fields(call, a, len(a.Fields), seen)
		if a.SubmitRef != "" {
			d.addOn("click", seen.of(call, a.SubmitRef), "")
		}
	case toolname.Key:
		d.addOn("key", cmp.Or(on, &desktop.Sighting{}), a.Key)
	case toolname.Upload:
		d.addOn("upload", on, d.addParameter("file", strings.Join(a.Paths, "\n")))
	case toolname.SignIn:
		if a.UsernameRef+a.PasswordRef+a.CodeRef == "" {
			d.addOn("authenticate", &desktop.Sighting{}, a.Login)
		}
		for _, field := range [][2]string{{"username", a.UsernameRef},
			{"password", a.PasswordRef}, {"code", a.CodeRef}} {
			if field[1] != "" {
				on = seen.of(call, field[1])
				d.addOn(field[0], on, a.Login)
			}
		}
	case toolname.RequestSecret:
		if on == nil || on.Secret == "" {
			d.add("help", "Enter what the page asks for, and do not submit it.")
		} else {
			d.set("fill", on, "")
		}
	case toolname.RequestHelp:
		d.add("help", a.Reason)
	case toolname.Wait:
		if a.Ms > 0 {
			d.add("wait-time", fmt.Sprint(a.Ms))
		} else if a.Gone {
			d.add("wait-gone", a.Text)
		} else {
			d.add("wait", a.Text)
		}
	case toolname.Scroll:
		d.add("scroll", fmt.Sprint(int(cmp.Or(a.DeltaY, 600))))
	case toolname.Dialog:
		d.add(dialogVerb(a.Accept), a.Text)
	case toolname.Back:
		d.add("back", "")
	case toolname.SavePDF:
		d.add("pdf", a.Path)
	case toolname.SaveData:
		d.saveData(call, a, seen)
	case toolname.WriteFile:
		step := Step{Do: "write", Spot: desktop.Spot{Name: a.Path}, Value: a.Contents}
		if a.Append {
			step.Do = "append"
		}
		d.Steps = append(d.Steps, step)
	case toolname.GiveFile:
		d.add("give", a.Path)
	case toolname.RunCommand:
		if a.Background {
			d.leaveOut(call.Text)
		} else if resultOf(call).ExitCode == 0 {
			d.add("run", a.Command)
		}
	default:
		if !slices.Contains(readingTools, toolname.Name(call.Tool)) {
			d.leaveOut(call.Text)
		}
	}
	if a.Submit && on != nil {
		d.addOn("key", on, "Enter")
	}
}

// typing adds a call that types, and returns its control, which has no name if the call went by the focus.
func (d *draft) typing(a callArgs, on *desktop.Sighting) *desktop.Sighting {
	switch {
	case a.Ref == "" && (a.Mode == "" || a.Mode == "insert") && (on == nil || on.Secret == ""):
		d.add("type-here", d.addParameter("text", a.Text))
		return &desktop.Sighting{}
	case a.Mode == "append":
		d.set("type-end", on, a.Text)
	case a.Mode == "insert":
		d.set("type-here", on, a.Text)
	default:
		d.set("type", on, a.Text)
	}
	return on
}

func (d *draft) selection(a callArgs, on *desktop.Sighting) {
	if a.Text == "" {
		d.choose(on, a.Values)
		return
	}
	if a.Ref == "" {
		on = &desktop.Sighting{}
	}
	if a.Nth > 0 {
		a.Text += fmt.Sprint("\n#", a.Nth)
	}
	d.addOn("select-text", on, a.Text)
}

func (d *draft) saveData(call db.Item, a callArgs, seen sightings) {
	pager := cmp.Or(seen.of(call, computer.NextPageRef), seen.of(call, a.Next))
	if a.What == "table" && a.Next != "" && pager != nil {
		d.addOn("save-pages", pager, a.Path)
	} else {
		d.add("save-"+a.What, a.Path)
	}
	if a.Next != "" && d.Steps[len(d.Steps)-1].Do != "save-pages" {
		d.note("Step %d saves one page only.", len(d.Steps))
	}
	if a.Ref != "" || a.Query != "" {
		d.note("Step %d saves the largest table or the whole page, which may not be the part that was chosen.",
			len(d.Steps))
	}
}

func dialogVerb(accept bool) string {
	if accept {
		return "accept"
	}
	return "dismiss"
}

func (d *draft) choose(on *desktop.Sighting, values []string) {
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
