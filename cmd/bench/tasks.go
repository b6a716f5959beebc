package main

import (
	"context"
	"fmt"
	"strings"
)

// subject is a browser tool under test. Each method returns all that a model would have to read.
type subject interface {
	// see opens a page and shows it, or shows the current one if url is empty.
	see(ctx context.Context, url string) (string, error)
	// seeAll is see, followed through every part of a long page.
	seeAll(ctx context.Context, url string) (string, error)
	// ref finds a control in what see returned.
	ref(page, role, name string) string
	click(ctx context.Context, ref string) (string, error)
	enter(ctx context.Context, ref, text string) (string, error)
	// submit fills the fields, clicks the button and shows the page that follows.
	submit(ctx context.Context, fields []field, button string) (string, error)
	// think stops the browser, lets a model think about opening a page, and returns the opening.
	think(ctx context.Context, url string) (timed, error)
	// stop ends the browser, and with wholly the process that drives it, so that the next call starts them.
	stop(ctx context.Context, wholly bool) error
}

type field struct{ role, name, value, ref string }

type timed func() (string, error)

type task struct {
	name, target, bytesTarget string
	alone                     bool // the peers have nothing like it, or take minutes
	mostRounds                int
	prepare                   preparation
	check                     func(ctx context.Context, s subject, answer string, round int) error
}

var tasks = []task{
	{
		name:    "open a form, fill 6 fields, submit, read",
		target:  "4x",
		prepare: order,
		check:   answers("Thank you, Front desk: 2 x Lamp, express"),
	},
	{name: "a judged and recorded call that enters no page", alone: true, prepare: listsTabs, check: answers("Order")},
	{name: "click, again on the same page", prepare: repeats(3, clicks), check: shows("Clicked 4 time")},
	{name: "click, the first on a page", target: "5x", prepare: repeats(0, clicks), check: shows("Clicked 1 time")},
	{
		name:    "type, again in the same field",
		target:  "3x",
		prepare: repeats(3, types),
		check:   shows("Line 3 of ordinary text"),
	},
	{
		name:    "type, the first on a page",
		target:  "7x",
		prepare: repeats(0, types),
		check:   shows("Line 0 of ordinary text"),
	},
	{
		name:        "open and see 250 links",
		target:      "3.5x",
		bytesTarget: "3x",
		prepare:     opens("/links?n=250", subject.seeAll),
		check:       answers("Story 250 "),
	},
	{
		name:    "open and see 4,000 controls, every part",
		target:  "8x",
		prepare: opens("/controls?n=4000", subject.seeAll),
		check:   answers("Edit 1000"),
	},
	{
		name:    "open and see 2,500 links, every part",
		prepare: opens("/links?n=2500", subject.seeAll),
		check:   answers("Story 2500 "),
	},
	{
		name:       "open and see 40,000 controls, every part",
		alone:      true,
		mostRounds: 3,
		prepare:    opens("/controls?n=40000", subject.seeAll),
		check:      answers("Edit 10000"),
	},
	{name: "cold computer to first page", target: "2x", prepare: starts(true), check: answers("Save details")},
	{name: "cold computer, beside a peer whose server is up", prepare: starts(false), check: answers("Save details")},
	{
		name:   "first page of a turn, beside a peer whose server is up",
		target: "2x",
		prepare: func(ctx context.Context, s subject, site string, _ int) (timed, error) {
			return s.think(ctx, site+"/form")
		},
		check: answers("Save details"),
	},
}

type preparation = func(ctx context.Context, s subject, site string, round int) (timed, error)

// repeats opens the form and does something a number of times before the one that is timed.
func repeats(before int, act func(ctx context.Context, s subject, page string, n int) timed) preparation {
	return func(ctx context.Context, s subject, site string, _ int) (timed, error) {
		page, err := s.see(ctx, site+"/form")
		for n := 0; n < before && err == nil; n++ {
			_, err = act(ctx, s, page, n)()
		}
		return act(ctx, s, page, before), err
	}
}

func clicks(ctx context.Context, s subject, page string, _ int) timed {
	ref := s.ref(page, "button", "Count")
	return func() (string, error) { return s.click(ctx, ref) }
}

func types(ctx context.Context, s subject, page string, n int) timed {
	ref := s.ref(page, "textbox", "Name")
	return func() (string, error) { return s.enter(ctx, ref, fmt.Sprintf("Line %d of ordinary text", n)) }
}

func listsTabs(ctx context.Context, s subject, site string, _ int) (timed, error) {
	_, err := s.see(ctx, site+"/form")
	return func() (string, error) { return s.(*openbot).call(ctx, "tabs", map[string]any{}) }, err
}

func starts(wholly bool) preparation {
	return func(ctx context.Context, s subject, site string, _ int) (timed, error) {
		return func() (string, error) { return s.see(ctx, site+"/form") }, s.stop(ctx, wholly)
	}
}

func order(ctx context.Context, s subject, site string, _ int) (timed, error) {
	return func() (string, error) {
		page, err := s.see(ctx, site+"/form")
		if err != nil {
			return "", err
		}
		fields := []field{
			{role: "textbox", name: "Name", value: "Front desk"},
			{role: "textbox", name: "Email", value: "desk@example.com"},
			{role: "combobox", name: "Product", value: "Lamp"},
			{role: "textbox", name: "Quantity", value: "2"},
			{role: "textbox", name: "Notes", value: "Leave it at reception"},
			{role: "checkbox", name: "Express", value: "true"},
		}
		for i, f := range fields {
			fields[i].ref = s.ref(page, f.role, f.name)
		}
		return s.submit(ctx, fields, s.ref(page, "button", "Save details"))
	}, nil
}

func opens(path string, see func(subject, context.Context, string) (string, error)) preparation {
	return func(ctx context.Context, s subject, site string, round int) (timed, error) {
		_, err := s.see(ctx, site+"/links?n=1")
		return func() (string, error) { return see(s, ctx, fmt.Sprintf("%s%s&round=%d", site, path, round)) }, err
	}
}

// answers checks the timed call's own answer.
func answers(want string) func(context.Context, subject, string, int) error {
	return func(_ context.Context, _ subject, answer string, _ int) error {
		if !strings.Contains(answer, want) {
			return fmt.Errorf("%q is not in %.600s", want, answer)
		}
		return nil
	}
}

// shows checks the page after the timed call.
func shows(want string) func(context.Context, subject, string, int) error {
	return func(ctx context.Context, s subject, _ string, round int) error {
		page, err := s.see(ctx, "")
		if err != nil {
			return err
		}
		return answers(want)(ctx, s, page, round)
	}
}
