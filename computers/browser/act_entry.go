package browser

import (
	"context"
	"errors"
	"time"
)

// A field that the page script sets by itself takes one trip: the script checks that what was inspected still
// holds, focuses, sets, waits and reports. If anything has changed it declines, and the action takes a fresh look.

// entryLife is how long the page script may take to begin an entry. A later one is declined,
// so that a page that was busy or blocked does not act after the call has ended.
const entryLife = 250 * time.Millisecond

var errDeclined = errors.New("the page script declined the entry")

// entry asks the page script to do an action, if its plan still has a fingerprint.
type entry struct {
	Action      Action         `json:"action"`
	Fingerprint string         `json:"fingerprint"`
	Until       int64          `json:"until"` // in Unix ms
	Refs        *renderOptions `json:"refs"`
}

// inspection is a thread's last plan, and the document that gave it.
type inspection struct {
	plan
	document *document
}

// inspectedEntry returns the thread's last plan, if that is the judged one and can be done in one trip.
func (a *action) inspectedEntry(ctx context.Context) (p plan, ok bool) {
	last := a.thread.inspected
	a.thread.inspected = inspection{}
	f, err := a.thread.frameOf(a.Ref)
	if err != nil || last.Fingerprint == "" || a.Secret || a.permitted(ctx, f) != nil {
		return p, false
	}
	idle := f.document == last.document && f.loader == "" && f.tab.dialog == nil
	sameAddress := a.secrets.HideInFact(f.address()) == last.Effects[0].URL
	return last.plan, idle && sameAddress && asJudged(last.Effects, a.Judged) == nil
}

// enter does an inspected plan in one trip. It fails with errDeclined if nothing was entered.
func (a *action) enter(ctx context.Context, p plan) error {
	t := p.in.tab
	until := time.Now().Add(entryLife)
	before := a.thread.gesture
	a.acted = p.in
	a.noteReadied(p)
	a.entry = &entry{Action: a.Action, Fingerprint: p.Fingerprint, Until: until.UnixMilli()}
	entries := t.entries
	err := a.settle(ctx)
	unanswered := a.entry != nil
	a.entry = nil
	// The script gives notice just before it acts, which tells whether a call that broke off did.
	began := func() bool { return t.entries != entries }
	if unanswered && !a.Within(ctx, max(time.Until(until), 0)+entryLife, began) && ctx.Err() == nil {
		err = errDeclined
	}
	if errors.Is(err, errDeclined) {
		a.thread.gesture = before
	}
	return err
}

// endGesture has the page script wait for the gesture's consequences, and first make it if it is an entry.
func (a *action) endGesture(ctx context.Context, f *frame) (answer[settled], error) {
	if a.entry == nil {
		return evaluate[settled](ctx, f, scriptLimit, "settle", a.renderAhead(f))
	}
	a.entry.Refs = a.renderAhead(f)
	result, err := evaluate[settled](ctx, f, scriptLimit, "enter", a.entry)
	if err == nil {
		a.entry = nil
	}
	return result, err
}
