package playbooks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop"
	"openbot/gateway/policy/detect"
)

// draft is a playbook being built from a turn's calls or from a recording.
type draft struct{ Playbook }

func (d *draft) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

func (d *draft) leaveOut(what string) {
	d.note("Left out after step %d, since a playbook cannot repeat it: %s.", len(d.Steps), what)
}

func (d *draft) add(do, value string) { d.Steps = append(d.Steps, Step{Do: do, Value: value}) }

func (d *draft) addOn(do string, on *desktop.Sighting, value string) {
	if on == nil {
		d.leaveOut("an action on something that is not a named control")
		return
	}
	d.Steps = append(d.Steps, Step{do, on.Spot, value})
	if do == "username" || do == "password" || do == "code" || do == "authenticate" {
		d.note("It signs in with a saved login. Save one for the site under Settings, and grant it to the coworker.")
	}
}

// set adds a field's value as a parameter, or a saved login in the place of a secret.
func (d *draft) set(do string, on *desktop.Sighting, value string) {
	switch {
	case on == nil || value == "" && on.Secret == "" ||
		slices.Contains([]string{"checkbox", "radio", "switch"}, on.Role):
		d.addOn(do, on, value)
	case on.Secret == "":
		d.addOn(do, on, d.addParameter(on.Name, value))
	case on.Secret == "code" && len(d.Steps) > 0 && d.Steps[len(d.Steps)-1].Do == "code": // a box for each digit
	default:
		n := len(d.Steps) - 1
		followsText := n >= 0 && d.Steps[n].Role == "textbox" && (d.Steps[n].Do == "fill" || d.Steps[n].Do == "type")
		if on.Secret == "password" && followsText {
			d.Steps[n].Do, d.Steps[n].Value = "username", ""
		}
		d.addOn(on.Secret, on, "")
	}
}

// addParameter makes a value a parameter named after its field, and returns its placeholder.
// Card numbers and keys are not kept as defaults.
func (d *draft) addParameter(field, value string) string {
	if slices.ContainsFunc(detect.Kinds(value), func(kind string) bool { return kind != "email" }) {
		d.note("What was typed into “%s” looks sensitive, so it must be given at each run.", field)
		value = ""
	}
	base := cmp.Or(slugify(db.Text(field, 30), "_"), "value")
	for n, name := 2, base; ; n, name = n+1, fmt.Sprint(base, "_", n) {
		held, taken := d.values()[name]
		if !taken {
			d.Parameters = append(d.Parameters, Parameter{name, value})
		}
		if !taken || held == value {
			return "{{" + name + "}}"
		}
	}
}

func (d *draft) done() (Playbook, error) {
	d.Parameters = d.Used()
	if len(d.Steps) == 0 {
		return d.Playbook, fault.New(fault.Invalid, "Nothing was done that a playbook could repeat.")
	}
	return d.Playbook, nil
}

// FromRecording drafts a playbook from what the caller's person did while in control of the computer.
func (s *Service) FromRecording(ctx context.Context, caller calls.Caller) (Playbook, error) {
	deeds, err := s.Recordings.Recorded(ctx, caller)
	if err != nil {
		return Playbook{}, err
	}
	d := draft{Playbook{Coworker: caller.Coworker.ID}}
	var pressed *desktop.Sighting
	for i, deed := range deeds {
		if deed.Type == "down" {
			pressed = deed.On
			d.addPress(deed, releaseOf(deeds[i:]))
		}
		d.addRecorded(deed, pressed)
	}
	return d.done()
}

// releaseOf finds where the button that the first input presses came up. By default that is where it went down.
func releaseOf(inputs []desktop.RecordedInput) desktop.RecordedInput {
	for _, input := range inputs[1:] {
		if input.Type == "up" {
			return input
		}
		if input.Type == "down" {
			break
		}
	}
	return inputs[0]
}

// addRecorded adds one of the person's recorded actions. pressed is the control that they last clicked.
func (d *draft) addRecorded(deed desktop.RecordedInput, pressed *desktop.Sighting) {
	last := len(d.Steps) - 1
	followsClick := func(on *desktop.Sighting) bool {
		return on != nil && last >= 0 && d.Steps[last] == Step{Do: "click", Spot: on.Spot}
	}
	switch deed.Type {
	case "open":
		d.add("open", deed.Text)
	case "edit":
		if deed.On.Role == "combobox" && strings.Contains(deed.On.Value, "\n") || deed.On.Role == "listbox" {
			d.addOn("choose", deed.On, deed.On.Value)
		} else if deed.On.Role != "button" { // a file input
			d.set("fill", deed.On, deed.On.Value)
		}
	case "keydown":
		// In a text area, Enter is part of the text.
		if deed.On == nil || !deed.On.Multiline {
			d.addOn("key", deed.On, "Enter")
		}
	case "files":
		if followsClick(pressed) {
			d.Steps = d.Steps[:last]
		}
		d.addOn("upload", pressed, d.addParameter("file", ""))
	case "answer":
		d.add(dialogVerb(deed.Accept), "")
		if deed.Text != "" {
			d.Steps[last+1].Value = d.addParameter("answer", "")
		}
	case "back":
		d.add("back", "")
	case "closetab", "forward", "reload":
		d.leaveOut("closing a tab, going forward or reloading")
	}
}

// FromTurn drafts a playbook from a person's successful turn. If the turn took over from a playbook
// that stopped, the draft is that playbook with the coworker's steps in place of the remaining ones.
func (s *Service) FromTurn(ctx context.Context, person, id string) (Playbook, error) {
	turn, err := s.Turns.Get(ctx, person, id)
	if err != nil {
		return Playbook{}, err
	}
	if turn.Status != turns.Succeeded {
		return Playbook{}, fault.New(fault.Conflict, "Only a turn that succeeded can be saved as a playbook.")
	}
	calls, err := s.Store.ItemCalls(ctx, turn.ID)
	if err != nil {
		return Playbook{}, err
	}
	calls = spread(calls)
	seen, err := s.sightings(ctx, turn.ID)
	if err != nil {
		return Playbook{}, err
	}
	p, err := playOf(ctx, s.Store.Queries, turn.ID)
	if err != nil && !db.Missing(err) {
		return Playbook{}, err
	}
	if p.Status == HandedOver {
		saved, err := s.Get(ctx, person, p.PlaybookID)
		if err != nil {
			return Playbook{}, err
		}
		return repair(saved, p, p.callsSince(calls), seen)
	}
	d := draft{Playbook{Coworker: turn.CoworkerID}}
	if err := s.addOpeningSteps(ctx, &d, turn, calls); err != nil {
		return Playbook{}, err
	}
	d.calls(calls, seen)
	return d.done()
}

func (d *draft) calls(calls []db.Item, seen sightings) {
	for _, call := range calls {
		if call.Status == channels.Done && !call.Interrupt {
			d.call(call, seen)
		} else if toolname.Name(call.Tool) == toolname.FillForm && call.Status == channels.Failed {
			d.partOfForm(call, seen)
		}
	}
}

// sightings are the controls that a turn acted on, by call id and ref.
type sightings map[[2]string]*desktop.Sighting

func (s *Service) sightings(ctx context.Context, turn string) (sightings, error) {
	rows, err := s.Store.SightingList(ctx, turn)
	seen := sightings{}
	for i := 0; i < len(rows) && err == nil; i++ {
		var one desktop.Sighting
		seen[sightingKey(rows[i].ItemID, rows[i].Ref)] = &one
		err = json.Unmarshal(rows[i].Sighting, &one)
	}
	return seen, err
}

func (seen sightings) of(call db.Item, ref string) *desktop.Sighting {
	sighting := seen[[2]string{call.ID, ref}]
	if spot, ok := browser.ParseSpot(ref); ok && sighting == nil && spot.Role != "" {
		return &desktop.Sighting{Spot: spot}
	}
	return sighting
}
