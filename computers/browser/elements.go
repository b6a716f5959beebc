package browser

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"

	"openbot/computers/link"
)

// plan is the page script's account of an action on an element.
type plan struct {
	Origin       string // of the document, which is "null" in a sandbox
	Effects      []Effect
	Sends        []Field
	Inputs       Inputs
	By           string // the gesture that it takes
	Text         string // what to type
	Point        *Point // where to point, in the frame's viewport
	Box          box
	Surroundings Surroundings
	// Fingerprint stands for all that rules are told of the action, with nothing masked.
	Fingerprint string
	// Enters is set if the page script can do the action by itself.
	Enters bool
	// Watched is set if the page listens for the pointer's arrival at the element.
	Watched bool
	// Sighting answers Action.Describe.
	Sighting *Sighting
	// Frame is set instead if the question is one for this child frame, at Point.
	Frame cdp.FrameID

	in *frame
}

// frameOf finds the frame of the active tab that gave out a ref.
func (th *thread) frameOf(ref string) (*frame, error) {
	digits, ok := strings.CutPrefix(ref, "e")
	number, err := strconv.Atoi(digits)
	for _, t := range th.tabs {
		for _, f := range t.main.all() {
			holds := func(s span) bool { return s.first <= number && number < s.next }
			if !ok || err != nil || f.document == nil || !slices.ContainsFunc(f.document.refs, holds) {
				continue
			}
			if t != th.active {
				return nil, link.Errorf(link.Stale, "%s is in tab %d, which is not the active one. Switch to it first.",
					ref, t.id)
			}
			return f, nil
		}
	}
	return nil, link.Errorf(link.Stale, "%.20s is not on the page. Read the page again for current refs.", ref)
}

// locate puts a question about an action to the frame that has its element: by ref, by point or by focus.
func (b *browser) locate(
	ctx context.Context, th *thread, step Action, question func(*frame, Action) (plan, error),
) (plan, error) {
	var f *frame
	t, err := th.tab(0)
	if step.Ref != "" {
		f, err = th.frameOf(step.Ref)
	} else if err == nil {
		f = t.main
	}
	for err == nil {
		if step.Ref == "" {
			b.introduce(ctx, f)
		}
		var p plan
		if p, err = question(f, step); err != nil {
			break
		}
		if p.Frame == "" && step.Secret && !isAt(f.address(), p.Origin) {
			return plan{}, link.Errorf(link.Invalid,
				"That field is in a frame that does not belong to the site around it, so no secret goes there. "+
					"Use computer_request_help.")
		}
		if p.Frame == "" {
			p.in = f
			b.completeFacts(&p)
			return p, nil
		}
		child := b.frames[p.Frame]
		if child == nil || child.parent != f {
			return plan{}, errMoved
		}
		f = child
		step.At = p.Point
	}
	return plan{}, err
}

// isAt reports whether an address has the origin. A frame with no address of its own goes by its parent's, whoever
// wrote it.
func isAt(address, origin string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return origin == scheme+"://"+authority[strings.LastIndex(authority, "@")+1:]
}

// completeFacts adds the frame's address to a plan, and takes secrets out of it.
func (b *browser) completeFacts(p *plan) {
	for i := range p.Effects {
		e := &p.Effects[i]
		e.URL = b.secrets.HideInFact(p.in.address())
		e.Element.Name = b.shown(e.Element.Name, maxFact)
		e.Element.Href = b.urlFact(e.Element.Href)
		e.Form.Action = b.urlFact(e.Form.Action)
	}
	around := &p.Surroundings
	around.Icon = b.shown(around.Icon, maxFact)
	around.Dialog = b.shown(around.Dialog, maxMessage)
	around.Row = b.shown(around.Row, maxFact)
	if p.Sighting != nil {
		b.hideIn(p.Sighting)
	}
	for i, value := range p.Inputs.Values {
		p.Inputs.Values[i] = b.secrets.Hide(value)
	}
	for i, field := range p.Sends {
		p.Sends[i] = Field{Label: b.shown(field.Label, maxFact), Value: b.shown(field.Value, maxMessage)}
	}
}

func (b *browser) urlFact(address string) string {
	address = b.secrets.HideInFact(address)
	return strings.ToValidUTF8(address[:min(len(address), maxURL)], "")
}

// examine says what a step would do.
func (a *action) examine(ctx context.Context, step Action) (plan, error) {
	return a.locate(ctx, a.thread, step, func(f *frame, step Action) (plan, error) {
		return ask[plan](ctx, a.browser, f, "inspect", step)
	})
}

// ready scrolls to or focuses a step's element, and has the page script guard it until the step has settled.
func (a *action) ready(ctx context.Context, step Action) (plan, error) {
	p, err := a.locate(ctx, a.thread, step, func(f *frame, step Action) (plan, error) {
		a.acted = f
		return ask[plan](ctx, a.browser, f, "prepare", step)
	})
	if err == nil && step.Kind != Screenshot {
		a.noteReadied(p)
	}
	return p, err
}

// noteReadied puts what a plan's frame does next down to its gesture.
func (a *action) noteReadied(p plan) {
	p.in.tab.nagging.alerts = 0
	for f := p.in; f != nil; f = f.parent {
		f.actedOn = true
	}
	a.thread.gesture = nil
	if !submits(p.Effects) {
		a.thread.gesture = &gesture{Effect: p.Effects[0], in: p.in, document: p.in.document}
	}
}

func submits(effects []Effect) bool {
	return slices.ContainsFunc(effects, func(e Effect) bool { return e.Form.Submits })
}

// readyAs is ready for a step that must have the given effects.
func (a *action) readyAs(ctx context.Context, step Action, judged []Effect) (plan, error) {
	before := a.thread.gesture
	p, err := a.ready(ctx, step)
	if err == nil {
		err = asJudged(p.Effects, judged)
	}
	if err == nil {
		err = a.confirmCached(p)
	}
	if err != nil && submits(p.Effects) {
		a.thread.gesture = before
	}
	return p, err
}

// reach scrolls the frames around a plan's point until it is in view and not covered.
// It returns the point in the tab's viewport, and in that of the process that shows it.
func (a *action) reach(ctx context.Context, p plan) (inTab, inProcess Point, err error) {
	doc := p.in.document
	if p.Point == nil || doc == nil {
		return inTab, inProcess, errMoved
	}
	inTab = *p.Point
	inProcess = *p.Point
	local := true
	for f := p.in; f.parent != nil; f = f.parent {
		child := map[string]any{"id": f.id, "point": map[string]float64{"x": inTab.X, "y": inTab.Y}}
		if inTab, err = ask[Point](ctx, a.browser, f.parent, "reachFrame", child); err != nil {
			return inTab, inProcess, err
		}
		local = local && f.parent.document != nil && f.parent.document.session == doc.session
		if local {
			inProcess = inTab
		}
	}
	if p.in.document != doc {
		err = errMoved
	}
	return inTab, inProcess, err
}
