package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/keys"
	"openbot/computers/link"
)

func (b *browser) drive(ctx context.Context, d Driving) (none struct{}, err error) {
	th, release := b.hold(d.Thread)
	defer release()
	if err := b.Until(ctx, func() bool { return !th.driving }); err != nil {
		return none, err
	}
	th.driving = true
	th.driven = true
	defer func() {
		th.driving = false
		b.cookiesDue = true
	}()
	th.setEpoch(d.Epoch)
	b.setLocale(th, d.Locale)
	th.gesture = nil
	th.noteGesture(d.Gesture)
	for _, in := range d.Inputs {
		if err := b.apply(ctx, th, in); err != nil {
			return none, err
		}
	}
	return none, nil
}

// apply handles one input. One that has lost its object, such as a click after the last tab closed, is dropped.
func (b *browser) apply(ctx context.Context, th *thread, in Input) error {
	switch in.Type {
	case "newtab":
		_, err := b.openTab(ctx, th)
		return err
	case "open":
		return b.openAddress(ctx, th, in.Text)
	case "switchtab", "closetab":
		if t, _ := th.tab(in.Index); t != nil && in.Type == "closetab" {
			b.closeTab(t)
		} else if t != nil {
			th.activate(t)
		}
		return nil
	}
	t := th.active
	if t == nil {
		return nil
	}
	t.view = nil
	t.requests.exchanges = nil
	switch in.Type {
	case "keydown", "text":
		b.awaitDrawn(ctx, t)
		fallthrough
	case "move", "down", "up", "wheel", "keyup":
		if t.dialog == nil {
			b.forward(ctx, t, in)
		}
	case "back":
		return t.turnTo(ctx, -1)
	case "forward":
		return t.turnTo(ctx, 1)
	case "reload":
		devtools.Send(t.session, page.Reload, page.ReloadParams{})
	case "answer":
		t.answerDialog(in.Accept, in.Text)
	case "choose":
		if t.choices != nil {
			t.choices.frame.tell("choose", in.Index)
			t.choices = nil
		}
	case "files":
		if t.picker != nil && len(in.Files) > 0 {
			_, err := b.answerPicker(t, in.Files)
			return err
		}
		t.picker = nil
	default:
		return link.Errorf(link.Invalid, "The browser does not know the input %.40q.", in.Type)
	}
	return nil
}

// awaitDrawn holds the first key for a page until that is drawn, which is when it gives a field the focus.
// The screen lags behind the address, so people type ahead, and their first characters would be lost.
func (b *browser) awaitDrawn(ctx context.Context, t *tab) {
	if f := t.main; f.undrawn {
		f.undrawn = false
		b.Within(ctx, frameLimit, func() bool { return f.document != nil })
		_, _ = evaluate[any](ctx, f, scriptLimit, "drawn", nil)
	}
}

// orderLimit is how long an input may hold up the next, for the sake of their order.
const orderLimit = 250 * time.Millisecond

// forward passes the mouse and the keyboard on to the page. Chromium routes them by
// different ways, so all but moves and wheels are awaited, or text could overtake a click.
func (b *browser) forward(ctx context.Context, t *tab, in Input) {
	m := mouse{at: Point{in.X, in.Y}, button: in.Button, clicks: max(in.Clicks, 1), modifiers: in.Modifiers}
	if m.button == "" && (in.Type == "down" || in.Type == "up") {
		m.button = "left"
	}
	chord := keys.Chord{Key: in.Key, Code: in.Code, Modifiers: in.Modifiers}
	var event sent
	switch in.Type {
	case "wheel":
		m.wheel(t.session, in.DeltaX, in.DeltaY)
		return
	case "move":
		// With a button held, a drag may begin, and must be known of before the button comes up.
		m.clicks = 0
		event = t.moveMouse(m)
		if m.button == "" {
			return
		}
	case "down":
		t.choices = nil
		t.picker = nil
		t.failure = nil
		t.nagging = nagging{}
		t.thread.status = ""
		event = m.press(t.session)
	case "up":
		event = t.releaseMouse(m)
	case "keydown":
		t.nagging = nagging{}
		event = devtools.Send(t.session, input.DispatchKeyEvent, chord.Down())
	case "keyup":
		event = devtools.Send(t.session, input.DispatchKeyEvent, chord.Up())
	case "text":
		event = insertText(t.session, in.Text)
	}
	ctx, cancel := context.WithTimeout(ctx, orderLimit)
	defer cancel()
	_, _ = event.Wait(ctx, func() bool { return t.dialog != nil })
}

// openAddress goes where a person typed, who may have left out the scheme.
func (b *browser) openAddress(ctx context.Context, th *thread, address string) (err error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if err := checkURL(address); err != nil {
		return err
	}
	t := th.active
	if t == nil {
		if t, err = b.openTab(ctx, th); err != nil {
			return err
		}
	}
	t.answerDialog(false, "")
	t.grant = ""
	t.failure = nil
	devtools.Send(t.session, page.Navigate, page.NavigateParams{URL: address})
	return nil
}

func (t *tab) turnTo(ctx context.Context, steps int64) error {
	entry, err := t.historyEntry(ctx, steps)
	if entry != nil {
		devtools.Send(t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID})
	}
	return err
}

// aim describes what a person's input falls on. It is for the record, so it judges nothing and never holds a key.
func (b *browser) aim(ctx context.Context, d Driving) (Target, error) {
	th, release := b.hold(d.Thread)
	defer release()
	if t := th.active; t != nil && t.dialog != nil {
		return Target{Effects: []Effect{b.dialogEffect(t.dialog)}}, nil
	}
	p, err := b.aimed(ctx, th, d, false)
	if err != nil {
		return Target{}, err
	}
	return Target{Effects: p.Effects[:1], Surroundings: p.Surroundings}, nil
}

func (b *browser) aimed(ctx context.Context, th *thread, d Driving, describe bool) (plan, error) {
	step := Action{Kind: Key}
	if i := slices.IndexFunc(d.Inputs, func(in Input) bool { return in.Type == "down" || in.Type == "up" }); i >= 0 {
		step = Action{Kind: Click, At: &Point{d.Inputs[i].X, d.Inputs[i].Y}, Button: d.Inputs[i].Button}
	}
	step.Describe = describe
	return b.locate(ctx, th, step, func(f *frame, step Action) (plan, error) {
		result, err := evaluate[plan](ctx, f, announceLimit, "inspect", step)
		if result.Fault != nil {
			err = result.Fault
		}
		return result.Value, err
	})
}
