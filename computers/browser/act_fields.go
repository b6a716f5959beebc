package browser

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"openbot/computers/browser/keys"
	"openbot/computers/link"
)

func (a *action) press(ctx context.Context) error {
	chord, err := keys.Parse(a.Key)
	if err != nil {
		return err
	}
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	if err := a.pressOn(ctx, p.in, chord); err != nil {
		return err
	}
	return a.report(ctx)
}

func (a *action) pressOn(ctx context.Context, f *frame, chord keys.Chord) error {
	if f.document == nil {
		return errMoved
	}
	return a.settleAfter(ctx, f, pressKey(f.document.session, chord))
}

// set gives a field of any kind its value.
func (a *action) set(ctx context.Context) error {
	p, err := a.setField(ctx)
	if err == nil && a.Submit && p.By != "cell" {
		err = a.submit(ctx, p.in)
	}
	if err != nil {
		return err
	}
	return a.report(ctx)
}

// setField takes one trip if it can, and else readies the field afresh.
func (a *action) setField(ctx context.Context) (plan, error) {
	if p, ok := a.inspectedEntry(ctx); ok {
		if err := a.enter(ctx, p); !errors.Is(err, errDeclined) {
			return p, a.retypeAfter(ctx, p, a.Action, err)
		}
	}
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return p, err
	}
	return p, a.give(ctx, p, a.Action)
}

// give does a readied step by the gesture that the page script asks for.
func (a *action) give(ctx context.Context, p plan, step Action) (err error) {
	switch p.By {
	case "script", "insert":
		err = a.commit(ctx, p)
	case "work":
		err = a.work(ctx, p)
	case "keys":
		a.thread.note("The keys were pressed, but no field has the focus, so what they did could not be checked.")
		err = a.typeKeys(ctx, p.in, p.Text, Insert)
	case "key":
		err = a.pressOn(ctx, p.in, keys.Chord{Key: p.Text})
	case "click":
		err = a.clickOn(ctx, p, singleClick)
	case "menu", "search":
		err = a.choose(ctx, p, step)
	case "cell":
		err = halfDone(a.editCell(ctx, p))
	case "nothing":
		if step.Kind == closeEditor {
			err = a.settle(ctx)
		}
	}
	return a.retypeAfter(ctx, p, step, err)
}

// retypable is the failure of text that the page script entered, in a field that may heed only real keys.
type retypable struct {
	error
	text string
}

func (r retypable) Unwrap() error { return r.error }

// retypeAfter enters a step's text with the browser's own keys, if its failure is retypable.
// If the field cannot be readied, that failure stands.
func (a *action) retypeAfter(ctx context.Context, p plan, step Action, failure error) error {
	entered, again := errors.AsType[retypable](failure)
	if !again {
		return failure
	}
	step.Kind = "retype"
	if _, err := a.ready(ctx, step); err != nil {
		return failure
	}
	return halfDone(a.typeKeys(ctx, p.in, entered.text, step.Mode))
}

// maxKeys is the longest text that is typed key by key.
const maxKeys = 200

// typeKeys types into a readied field.
func (a *action) typeKeys(ctx context.Context, f *frame, text string, mode Mode) error {
	var chords []keys.Chord
	switch mode {
	case "":
		chords = []keys.Chord{{Key: "a", Modifiers: keys.Control}}
	case Append:
		chords = []keys.Chord{{Key: "End", Modifiers: keys.Control}}
	}
	keyed := utf8.RuneCountInString(text) <= maxKeys && !strings.ContainsAny(text, "\r\n\t")
	if keyed {
		for _, character := range text {
			chords = append(chords, keys.Chord{Key: string(character)})
		}
	}
	doc := f.document
	for _, chord := range chords {
		if doc == nil || f.document != doc {
			return errMoved
		}
		if err := a.delivered(ctx, f, pressKey(doc.session, chord)); err != nil {
			return err
		}
	}
	if keyed || doc == nil {
		return a.settle(ctx)
	}
	return a.settleAfter(ctx, f, insertText(doc.session, text))
}

// work is commit for a step that takes the page script some time, and may fail.
func (a *action) work(ctx context.Context, p plan) error {
	if _, err := ask[any](ctx, a.browser, p.in, "commit", nil); err != nil && !interrupted(err) {
		return err
	}
	return a.settle(ctx)
}

// commit has the page script do a readied step itself.
func (a *action) commit(ctx context.Context, p plan) error {
	p.in.tell("commit", nil)
	return a.settle(ctx)
}

// submit sends the form of the field that was just set, if that would still do what was judged.
func (a *action) submit(ctx context.Context, f *frame) error {
	p, err := a.readyAs(ctx, Action{Kind: "submit", Ref: a.Ref}, a.Judged[len(a.Judged)-1:])
	switch {
	case link.CodeOf(err) == link.Stale || errors.Is(err, errBlocked):
		a.thread.warn(NoEffect, "The text was typed, but the page then changed, so Enter was not pressed.")
		return nil
	case err != nil:
		return halfDone(err)
	case p.By == "script":
		return halfDone(a.commit(ctx, p))
	}
	return halfDone(a.pressOn(ctx, f, keys.Chord{Key: "Enter"}))
}

// halfDone is for the errors of a later step: they can no longer promise that nothing was done.
func halfDone(err error) error {
	if code := link.CodeOf(err); code == link.Stale || code == link.Invalid {
		return link.Errorf(link.Failed, "This was only partly done. %s",
			strings.Replace(err.Error(), ", so nothing was done", "", 1))
	}
	return err
}

// step does one part of an action, which may not submit anything that was not judged to.
func (a *action) step(ctx context.Context, step Action) error {
	p, err := a.ready(ctx, step)
	if err != nil {
		return err
	}
	if submits(p.Effects) && !submits(a.Judged) {
		return errMoved
	}
	return a.give(ctx, p, step)
}

// closeEditor is the step that ends the editing of a cell, and checks the cell.
const closeEditor Kind = "close_editor"

// editCell opens the editor of a readied cell, sets it and closes it.
func (a *action) editCell(ctx context.Context, p plan) error {
	if err := a.clickOn(ctx, p, doubleClick); err != nil {
		return err
	}
	kind, err := ask[Kind](ctx, a.browser, p.in, "findEditor", nil)
	if err == nil && kind == "" {
		a.acted = p.in
		if err := a.pressOn(ctx, p.in, keys.Chord{Key: "F2"}); err != nil {
			return err
		}
		kind, err = ask[Kind](ctx, a.browser, p.in, "findEditor", nil)
	}
	if err != nil {
		return err
	}
	if kind == "" {
		return link.Errorf(link.Failed, "The cell was double-clicked, but opened no editor. It may be read-only.")
	}
	values := a.values()
	step := Action{Kind: kind, Ref: a.Ref, Part: "editor", Text: strings.Join(values, ""), Values: values}
	step.Mode = a.Mode
	step.Exact = a.Exact
	if err := a.step(ctx, step); err != nil {
		a.dismiss(ctx, p.in)
		return err
	}
	return a.step(ctx, Action{Kind: closeEditor, Ref: a.Ref})
}

// values are what the action gives a field.
func (a Action) values() []string {
	if a.Kind == Type {
		return []string{a.Text}
	}
	return a.Values
}

// dismiss closes a list or an editor that a failed action has opened. Its own failure changes no result.
func (a *action) dismiss(ctx context.Context, f *frame) {
	_ = a.pressOn(ctx, f, keys.Chord{Key: "Escape"})
}

const (
	// listPatience is how long a list is scrolled for an option.
	listPatience = 20 * time.Second
	// searchPatience is how long a search may take to show anything, unless it was seen to ask the site.
	searchPatience = time.Second
)

// listing is the page script's answer about an option of an ARIA list.
type listing struct {
	Open, Found, Chosen, Searchable bool
	Shown                           int    // how many options there are to see
	Requests                        int    // how many the page has made for actions
	Missing                         string // what to say if it is not found
}

// optionSearch is the search of one list for one option. After an error, its methods do nothing.
type optionSearch struct {
	*action
	listing
	in    *frame
	owner Action // the step that names the list
	value string
	err   error
}

// choose picks each value from an ARIA combobox or listbox.
func (a *action) choose(ctx context.Context, p plan, step Action) error {
	for _, value := range step.values() {
		s := &optionSearch{action: a, in: p.in, owner: step, value: value}
		s.find(ctx, p.By == "search")
		switch {
		case s.err != nil:
		case s.Found && !s.Chosen:
			s.err = a.step(ctx, Action{Kind: "option", Ref: a.Ref})
		case !s.Found:
			return s.giveUp(ctx, p)
		}
		if s.err != nil {
			return halfDone(s.err)
		}
	}
	return nil
}

// find opens the list and, if that is not enough, searches it and scrolls it. A part of a name counts
// only at the end, since the option with that very name may be on a later page.
func (s *optionSearch) find(ctx context.Context, isTextField bool) {
	s.look(ctx, true, true)
	if !s.Open {
		s.do(ctx, Action{Kind: "open", Ref: s.Ref, Part: s.owner.Part})
	}
	unfiltered := s.listing
	if !s.Found && s.Searchable {
		s.do(ctx, Action{Kind: Type, Ref: s.Ref, Part: "search", Text: s.value})
		if s.Requests == unfiltered.Requests {
			s.awaitResults(ctx)
		}
		// A search may go by other words than the options show.
		if s.Shown == 0 && !isTextField {
			s.do(ctx, Action{Kind: Type, Ref: s.Ref, Part: "search"})
		}
	}
	for began := time.Now(); !s.Found && s.scroll(ctx); {
		if time.Since(began) > listPatience {
			s.Missing += " The list goes on, and was not read to its end."
			return
		}
	}
	if !s.Found && !s.owner.Exact {
		s.look(ctx, false, false)
	}
	if s.Shown == 0 && unfiltered.Open {
		s.Missing = unfiltered.Missing
	}
}

func (s *optionSearch) look(ctx context.Context, fresh, whole bool) {
	if s.err != nil {
		return
	}
	wanted := struct {
		Action Action `json:"action"`
		Value  string `json:"value"`
		Fresh  bool   `json:"fresh"`
		Whole  bool   `json:"whole"`
	}{s.owner, s.value, fresh, whole}
	s.listing, s.err = ask[listing](ctx, s.browser, s.in, "findOption", wanted)
}

// do takes a step and looks again.
func (s *optionSearch) do(ctx context.Context, step Action) {
	if s.err == nil {
		s.err = s.step(ctx, step)
	}
	s.look(ctx, false, true)
}

func (s *optionSearch) awaitResults(ctx context.Context) {
	for end := time.Now().Add(searchPatience); s.err == nil && s.Shown == 0 && time.Now().Before(end); {
		s.Within(ctx, spotPause, func() bool { return false })
		s.look(ctx, false, true)
	}
}

// scroll brings the next options into view, and reports whether there were any.
func (s *optionSearch) scroll(ctx context.Context) (moved bool) {
	if s.err == nil {
		moved, s.err = ask[bool](ctx, s.browser, s.in, "scrollOptions", nil)
	}
	if !moved {
		return false
	}
	s.acted = s.in
	s.err = s.settle(ctx)
	s.look(ctx, false, true)
	return s.err == nil
}

// giveUp fails for want of the option, unless a field that only suggests has taken the text as it is.
func (s *optionSearch) giveUp(ctx context.Context, p plan) error {
	if s.owner.Kind == Fill && p.By == "search" {
		switch fate, _ := ask[string](ctx, s.browser, s.in, "leaveSearch", nil); fate {
		case "kept":
			s.thread.warn(NoEffect, "The text was typed, but no option was picked. %s", s.Missing)
			return nil
		case "tags":
			return nil
		}
	} else if s.Open && p.Effects[0].Element.Role == "combobox" {
		s.dismiss(ctx, s.in)
	}
	return link.Errorf(link.Failed, "%s", s.Missing)
}
