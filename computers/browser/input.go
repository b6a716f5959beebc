package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/keys"
)

// sent is an input event that the page has yet to acknowledge.
type sent = devtools.Reply[cdp.Empty]

var buttonBits = map[string]int64{"left": 1, "right": 2, "middle": 4}

// mouse is the state of the mouse at one event.
type mouse struct {
	at        Point
	button    string // the one that is pressed, released or held, if any
	clicks    int
	modifiers int
}

func (m mouse) event(kind input.DispatchMouseEventType) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{
		Type:       kind,
		X:          m.at.X,
		Y:          m.at.Y,
		Button:     input.MouseButtonNone,
		ClickCount: int64(m.clicks),
		Modifiers:  int64(keys.Held(m.modifiers)),
	}
	if bit := buttonBits[m.button]; bit != 0 {
		event.Button = input.MouseButton(m.button)
		if kind != input.DispatchMouseEventTypeMouseReleased {
			event.Buttons = bit
			event.Force = 0.5
		}
	}
	return event
}

func (m mouse) move(s devtools.Session) sent {
	return devtools.Send(s, input.DispatchMouseEvent, m.event(input.DispatchMouseEventTypeMouseMoved))
}

func (m mouse) press(s devtools.Session) sent {
	return devtools.Send(s, input.DispatchMouseEvent, m.event(input.DispatchMouseEventTypeMousePressed))
}

func (m mouse) release(s devtools.Session) sent {
	return devtools.Send(s, input.DispatchMouseEvent, m.event(input.DispatchMouseEventTypeMouseReleased))
}

func (m mouse) wheel(s devtools.Session, deltaX, deltaY float64) sent {
	// cdproto's type would leave out a delta of zero, which Chromium insists on.
	return devtools.Send(s, cdp.Command[map[string]any, cdp.Empty](input.DispatchMouseEvent), map[string]any{
		"type": input.DispatchMouseEventTypeMouseWheel, "x": m.at.X, "y": m.at.Y, "deltaX": deltaX, "deltaY": deltaY,
		"modifiers": keys.Held(m.modifiers),
	})
}

// drag is an HTML drag and drop under way. Chromium leaves it to us to carry its data.
type drag struct {
	data    *input.DragData
	entered bool
}

// moveMouse moves the mouse, and with it whatever is being dragged.
func (t *tab) moveMouse(m mouse) sent {
	if t.drag == nil {
		return m.move(t.session)
	}
	if !t.drag.entered {
		t.drag.entered = true
		t.sendDrag(m, input.DispatchDragEventTypeDragEnter)
	}
	return t.sendDrag(m, input.DispatchDragEventTypeDragOver)
}

// releaseMouse lets go of a button, and drops whatever is being dragged.
func (t *tab) releaseMouse(m mouse) sent {
	if t.drag == nil {
		return m.release(t.session)
	}
	t.moveMouse(m)
	defer func() { t.drag = nil }()
	return t.sendDrag(m, input.DispatchDragEventTypeDrop)
}

func (t *tab) sendDrag(m mouse, kind input.DispatchDragEventType) sent {
	return devtools.Send(t.session, input.DispatchDragEvent, input.DispatchDragEventParams{
		Type: kind, X: m.at.X, Y: m.at.Y, Data: t.drag.data, Modifiers: int64(keys.Held(m.modifiers)),
	})
}

func pressKey(s devtools.Session, chord keys.Chord) sent {
	devtools.Send(s, input.DispatchKeyEvent, chord.Down())
	return devtools.Send(s, input.DispatchKeyEvent, chord.Up())
}

// holdKeys presses modifiers, for pages that follow the keys and not the mouse's flags. The caller must call letGo.
func holdKeys(s devtools.Session, held int) (letGo func()) {
	for _, name := range keys.Names(held) {
		devtools.Send(s, input.DispatchKeyEvent, keys.Chord{Key: name, Modifiers: held}.Down())
	}
	return func() {
		for _, name := range keys.Names(held) {
			devtools.Send(s, input.DispatchKeyEvent, keys.Chord{Key: name}.Up())
		}
	}
}

func insertText(s devtools.Session, text string) sent {
	return devtools.Send(s, input.InsertText, input.InsertTextParams{Text: text})
}

// delivered waits until a frame has handled an event, or has answered it with a dialog or by going away.
func (a *action) delivered(ctx context.Context, f *frame, event sent) error {
	return a.unlessHeld(ctx, func(ctx context.Context) error { return a.acknowledged(ctx, f, event) })
}

func (a *action) acknowledged(ctx context.Context, f *frame, event sent) error {
	timed, cancel := context.WithTimeout(ctx, a.ActionTimeout)
	defer cancel()
	doc := f.document
	interrupted := func() bool { return f.tab.dialog != nil || f.document != doc }
	if _, err := event.Wait(timed, interrupted); errors.Is(err, context.DeadlineExceeded) {
		f.stopScript()
		return errHung
	}
	return ctx.Err()
}
