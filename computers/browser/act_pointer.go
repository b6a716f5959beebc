package browser

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/keys"
	"openbot/computers/link"
)

var errMissed = link.Errorf(link.Stale,
	"The element moved, changed or was covered at the last moment, so nothing was done. Read the page again.")

var (
	singleClick = mouse{button: "left", clicks: 1}
	doubleClick = mouse{button: "left", clicks: 2}
)

// maxAims is how often a click is aimed at an element that keeps moving.
const maxAims = 4

// held is the action's modifiers, which have been checked.
func (a *action) held() int {
	held, _ := keys.ParseModifiers(a.Modifiers)
	return held
}

func (a *action) click(ctx context.Context) error {
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	if p.By == "script" {
		err = a.commit(ctx, p)
	} else {
		err = a.clickOn(ctx, p, mouse{button: a.Button, clicks: a.Clicks, modifiers: a.held()})
	}
	if err != nil {
		return err
	}
	return a.report(ctx)
}

// clickOn clicks a readied element and waits for the consequences. Where the page listens for the pointer, it
// gets the time to answer first. A click that would have missed was swallowed, so it is safe to aim it again.
func (a *action) clickOn(ctx context.Context, p plan, click mouse) (err error) {
	if p.Watched {
		if p, err = a.approach(ctx, p); err != nil {
			return err
		}
	}
	for aims := 1; ; aims++ {
		err = a.clickAt(ctx, p, click)
		if !errors.Is(err, errMissed) || p.By != "click" || aims == maxAims {
			return err
		}
		if p, err = a.aimAgain(ctx, p); err != nil {
			return err
		}
	}
}

// approach moves the pointer on to a readied element, and readies that again.
func (a *action) approach(ctx context.Context, p plan) (plan, error) {
	_, at, err := a.reach(ctx, p)
	if err != nil {
		return p, err
	}
	if err := a.delivered(ctx, p.in, mouse{at: at}.move(p.in.document.session)); err != nil {
		return p, err
	}
	return a.aimAgain(ctx, p)
}

func (a *action) aimAgain(ctx context.Context, p plan) (plan, error) {
	a.acted = p.in
	again, err := ask[plan](ctx, a.browser, p.in, "aimAgain", nil)
	p.Point = again.Point
	return p, err
}

// clickAt sends its events straight to the frame's process, and together: awaiting the move would cost a frame.
func (a *action) clickAt(ctx context.Context, p plan, click mouse) error {
	_, at, err := a.reach(ctx, p)
	if err != nil {
		return err
	}
	session := p.in.document.session
	letGo := holdKeys(session, click.modifiers)
	last := mouse{at: at, modifiers: click.modifiers}.move(session)
	for count := 1; count <= click.clicks; count++ {
		m := mouse{at: at, button: click.button, clicks: count, modifiers: click.modifiers}
		m.press(session)
		last = m.release(session)
	}
	err = a.delivered(ctx, p.in, last)
	letGo()
	if err != nil {
		return err
	}
	return a.settle(ctx)
}

func (a *action) hover(ctx context.Context) error {
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	_, at, err := a.reach(ctx, p)
	if err != nil {
		return err
	}
	if err := a.settleAfter(ctx, p.in, mouse{at: at}.move(p.in.document.session)); err != nil {
		return err
	}
	return a.report(ctx)
}

func (a *action) dropStep() Action {
	return Action{Kind: "drop", Ref: a.ToRef, At: a.ToAt, Describe: a.Describe}
}

func (a *action) inspectDrag(ctx context.Context) (Target, error) {
	from, err := a.examine(ctx, a.Action)
	if err != nil {
		return Target{}, err
	}
	to, err := a.examine(ctx, a.dropStep())
	return Target{
		Effects: append(from.Effects, to.Effects...), Sends: append(from.Sends, to.Sends...),
		Sighting: from.Sighting, ToSighting: to.Sighting,
	}, err
}

// dragSteps is how many moves a drag takes on each leg: pages look for movement, and need frames to follow it.
const dragSteps = 4

func (a *action) drag(ctx context.Context) error {
	source, err := a.readyAs(ctx, a.Action, a.Judged[:1])
	if err != nil {
		return err
	}
	from, _, err := a.reach(ctx, source)
	if err != nil {
		return err
	}
	t := source.in.tab
	m := mouse{at: from, button: "left", clicks: 1, modifiers: a.held()}
	defer holdKeys(t.session, m.modifiers)()
	mouse{at: from}.move(t.session)
	m.press(t.session)
	to, err := a.carry(ctx, source.in, &m)
	if err != nil {
		// Letting go outside the viewport neither clicks nor drops.
		devtools.Send(t.session, input.CancelDragging, cdp.Empty{})
		t.drag = nil
		m.at = Point{-1, -1}
		m.release(t.session)
		return err
	}
	if err := a.settleAfter(ctx, to, t.releaseMouse(m)); err != nil {
		return err
	}
	return a.report(ctx)
}

// carry moves the held mouse off its source and on to the place of the drop, whose frame it returns.
func (a *action) carry(ctx context.Context, source *frame, m *mouse) (*frame, error) {
	glide := func(to Point) error {
		for left := float64(dragSteps); left > 0; left-- {
			m.at = Point{m.at.X + (to.X-m.at.X)/left, m.at.Y + (to.Y-m.at.Y)/left}
			if err := a.delivered(ctx, source, source.tab.moveMouse(*m)); err != nil {
				return err
			}
		}
		return nil
	}
	// A list ignores the pointer while its items slide, so that rests at the end, and then stirs.
	arrive := func(f *frame, to Point) error {
		if err := glide(to); err != nil {
			return err
		}
		_, _ = evaluate[any](ctx, f, frameLimit, "rested", nil) // the drop tells of a page that has gone
		return a.delivered(ctx, source, source.tab.moveMouse(*m))
	}
	start := Point{m.at.X + 12, m.at.Y + 4}
	if a.ToAt != nil {
		start = toward(m.at, *a.ToAt, 12)
	}
	if err := glide(start); err != nil {
		return nil, err
	}
	if err := a.verdict(ask[settled](ctx, a.browser, source, "release", nil)); err != nil {
		return nil, err
	}
	if a.ToAt != nil {
		// What is at that point was checked a moment ago, and is now likely to be under what is dragged.
		return source, arrive(source, *a.ToAt)
	}
	drop, err := a.ready(ctx, a.dropStep())
	if err != nil {
		return nil, err
	}
	// A drop zone often changes its words while something is dragged, so only what it does is compared.
	now := drop.Effects[0]
	then := a.Judged[1]
	if now.Intent != then.Intent || now.URL != then.URL || now.Form != then.Form {
		return nil, errMoved
	}
	to, _, err := a.reach(ctx, drop)
	if err != nil {
		return nil, err
	}
	return drop.in, arrive(drop.in, to)
}

// toward is the point at a distance along the way from one point to another.
func toward(from, to Point, distance float64) Point {
	part := min(1, distance/math.Hypot(to.X-from.X, to.Y-from.Y))
	return Point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part}
}

// selectText would let a secret be guessed or copied in parts, so it needs a page that shows none.
func (a *action) selectText(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	if a.showsSecret(ctx, t) {
		return link.Errorf(link.Invalid, "This page shows a secret, so text cannot be selected on it.")
	}
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	if err := a.work(ctx, p); err != nil {
		return err
	}
	return a.report(ctx)
}

// showsSecret reports whether a tab shows a secret in a frame that may be read.
func (a *action) showsSecret(ctx context.Context, t *tab) bool {
	for _, f := range t.main.all() {
		f.tell("findSecrets", nil)
		text, _ := ask[string](ctx, a.browser, f, "shownText", nil)
		if a.holdsSecret(text) {
			return true
		}
	}
	return false
}

// holdsSecret reports whether there is a secret in a page's shown text, which may be cut into lines anywhere.
func (b *browser) holdsSecret(text string) bool {
	joined := strings.ReplaceAll(text, "\n", "")
	return b.secrets.Hide(text) != text || b.secrets.Hide(joined) != joined
}

func (a *action) scroll(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	a.acted = t.main
	if a.Ref != "" {
		if a.acted, err = a.thread.frameOf(a.Ref); err != nil {
			return err
		}
	}
	a.acted.tell("begin", nil)
	place, err := ask[string](ctx, a.browser, a.acted, "scroll", a.Action)
	if err != nil {
		return err
	}
	if place != "" {
		a.thread.note("%s", place)
		err = a.settle(ctx)
	} else {
		// Nothing has a scroll bar, but a frame, a map or a canvas may answer to the wheel.
		err = a.settleAfter(ctx, t.main, mouse{at: Point{Width / 2, Height / 2}}.wheel(t.session, a.DeltaX, a.DeltaY))
	}
	if err != nil {
		return err
	}
	return a.report(ctx)
}
