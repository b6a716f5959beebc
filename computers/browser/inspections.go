package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"openbot/computers/link"
)

// Setting a field takes one trip into the page. Its inspection is among those that the page script sent ahead.
// The script then checks that it still holds, focuses, sets, waits and reports.
// If anything has changed it declines, and the action takes a fresh look.

// inspection is a thread's last plan, and the document that gave it.
type inspection struct {
	plan
	document *document
	cached   bool
}

// cachedPlan is an inspection that the page script has sent ahead. The script takes it back when the page changes.
type cachedPlan struct {
	URL   string
	Ref   string
	Kinds []Kind
	// Values are those for which the plan holds, if it does not for all.
	Values []string
	Plan   plan
}

// covers reports whether the plan is that of an action.
func (c cachedPlan) covers(a Action) bool {
	plain := !a.Submit && !a.Secret && a.Button == "left" && len(a.Modifiers) == 0
	if c.Ref != a.Ref || !slices.Contains(c.Kinds, a.Kind) || !plain || a.Describe && c.Plan.Sighting == nil {
		return false
	}
	values := a.values()
	return c.Values == nil || len(values) == 1 && slices.Contains(c.Values, values[0])
}

func (a *action) inspectElement(ctx context.Context) (Target, error) {
	p, cached := a.takeCachedPlan(ctx)
	if !cached {
		var err error
		if p, err = a.examine(ctx, a.Action); err != nil {
			return Target{}, err
		}
	}
	a.thread.inspected = inspection{plan: p, document: p.in.document, cached: cached}
	return Target{
		Effects:      p.Effects,
		Sends:        p.Sends,
		Inputs:       p.Inputs,
		Sighting:     p.Sighting,
		Surroundings: p.Surroundings,
	}, nil
}

// takeCachedPlan returns the action's plan, if the page script has sent it. A second try asks the page.
func (a *action) takeCachedPlan(ctx context.Context) (p plan, ok bool) {
	f, err := a.thread.frameOf(a.Ref)
	if err != nil || a.permitted(ctx, f) != nil || !f.isIdle() {
		return p, false
	}
	plans := f.document.plans
	f.document.plans = nil
	at := slices.IndexFunc(plans, func(c cachedPlan) bool { return c.URL == f.url && c.covers(a.Action) })
	if at < 0 {
		return p, false
	}
	p = plans[at].Plan
	p.in = f
	if !a.Describe {
		p.Sighting = nil
	}
	a.completeFacts(&p)
	return p, true
}

// isIdle reports whether a frame has a document that would answer at once.
func (f *frame) isIdle() bool { return f.document != nil && f.loader == "" && f.tab.dialog == nil }

// confirmCached fails if the action was judged on a cached plan, and the element's first readying has found other
// facts. A script can change a field's value, and a style can change a dialog's text, with no sign of it.
func (a *action) confirmCached(now plan) error {
	judged := a.inspected
	a.inspected = inspection{}
	if judged.cached && judged.Fingerprint != now.Fingerprint {
		return link.Errorf(link.Overtaken, "The page changed after this action was checked, so nothing was done.")
	}
	return nil
}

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

// inspectedEntry returns the thread's last plan, if that is the judged one and can be done in one trip.
func (a *action) inspectedEntry(ctx context.Context) (p plan, ok bool) {
	last := a.inspected
	f, err := a.thread.frameOf(a.Ref)
	if err != nil || !last.Enters || a.Secret || a.permitted(ctx, f) != nil {
		return p, false
	}
	sameAddress := a.secrets.HideInFact(f.address()) == last.Effects[0].URL
	return last.plan, f.document == last.document && f.isIdle() && sameAddress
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
	} else {
		a.inspected = inspection{}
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
