package computer

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// rest is what a call keeps while one of its steps waits for a person: the requests that are held, or else
// the downloads that are yet to be saved.
type rest struct {
	desktop.Saving
	Held    *outbound.Held
	Notes   []string
	Setback browser.Setback
}

// mainEffect is the index of the effect by which a gesture is known: what it activates, or else its first.
func mainEffect(effects []browser.Effect) int {
	for i, effect := range slices.Backward(effects) {
		if effect.Intent == "activate" {
			return i
		}
	}
	return 0
}

// weigh works out the consequences of a gesture that may act with no request to hold: by a link or a form
// that is fetched with GET, or over a WebSocket. Any other is asked about when its request is held.
func (b *browsing) weigh(action browser.Action, plan *calls.Plan) {
	at := mainEffect(b.target.Effects)
	effect := b.target.Effects[at]
	facts := &plan.Effects[at]
	if effect.Intent == "read" || effect.Intent == "navigate" || action.Button == "right" {
		return
	}
	control := desktop.ControlOf(effect, b.target.Surroundings)
	fetch := control
	fetch.Method = http.MethodGet
	link, _, _ := strings.Cut(effect.Element.Href, "#")
	here, _, _ := strings.Cut(effect.URL, "#")
	switch {
	case effect.Form.Submits && effect.Form.Method == "get" && !strings.HasPrefix(here, effect.Form.Action):
		fetch.URL = effect.Form.Action
		for _, field := range b.target.Sends {
			fetch.Fields = append(fetch.Fields, consequence.Field{Name: field.Label, Value: field.Value})
		}
		facts.Weigh(fetch)
	case effect.Intent == "activate" && link != here && desktop.HostPort(link) != "":
		fetch.URL = link
		facts.Weigh(fetch)
	}
	if b.target.Socket && len(facts.Consequences) == 0 {
		facts.Weigh(control)
	}
	if len(facts.Consequences) == 0 {
		return
	}
	plan.Covered = b.tools.outbound.Confirms(b.Caller.Thread, &outbound.Gesture{Facts: *facts, Control: control})
	for _, field := range []calls.Field{
		{Label: "In the row", Value: b.target.Surroundings.Row},
		{Label: "The page asks", Value: db.Text(b.target.Surroundings.Dialog, 500)},
		{Label: "Address", Value: fetch.URL},
	} {
		if field.Value != "" {
			plan.Shows = append(plan.Shows, field)
		}
	}
}

// beginGesture notes a permitted step as the cause of the requests that follow, if it does more than look.
func (b *browsing) beginGesture(action browser.Action, plan *calls.Plan) {
	at := mainEffect(b.target.Effects)
	effect := b.target.Effects[at]
	b.gesture = nil
	if effect.Intent == "read" && action.Kind != browser.Answer {
		return
	}
	g := &outbound.Gesture{
		Facts: plan.Effects[at], Control: desktop.ControlOf(effect, b.target.Surroundings),
		Did: plan.Did, Row: b.target.Surroundings.Row, Approved: b.call.Approved, Answered: b.call.Answered,
	}
	for i := range plan.Effects {
		g.Counted = policy.Union(g.Counted, policy.Tallies(&plan.Effects[i]))
	}
	switch {
	case action.Kind == browser.Answer && action.Accept:
		b.tools.outbound.Accept(b.Caller.Thread, g)
	case action.Kind == browser.Answer:
		g.Control.Name = "Cancel"
		fallthrough
	default:
		b.tools.outbound.Begin(b.Caller.Thread, g)
	}
	// What a new page sends is not put down to opening it.
	if effect.Intent != "navigate" {
		b.gesture = g
	}
}

// sendHeld makes a step of the requests that the call's gestures have had held, and then has the page report.
// first, if set, are those at which the call resumes.
func (b *browsing) sendHeld(ctx context.Context, first *outbound.Held) error {
	sent := false
	for held := first; held != nil || b.outcome.Held; {
		if held == nil {
			held = b.requests.Next()
		}
		for ; held != nil; held = b.requests.Next() {
			err := b.requests.Step(ctx, b.call, held, func(plan *calls.Plan) {
				plan.Rest = rest{
					Held: held, Notes: b.notes, Setback: b.setback, Saving: desktop.Saving{Files: b.downloads},
				}
				plan.Picture = b.pictureOfPage
			})
			if err != nil {
				return err
			}
			sent = true
		}
		b.outcome.Held = false
		b.target = browser.Target{Effects: []browser.Effect{{Intent: "read"}}, URL: b.target.URL}
		gesture := b.gesture
		b.gesture = nil
		err := b.perform(ctx, browser.Action{Kind: browser.Resume})
		b.gesture = gesture
		if err != nil && sent {
			return afterSending(err)
		}
		if err != nil {
			return err
		}
		// A page that keeps sending what is held already would keep the call from ending.
		if held = b.requests.Next(); held == nil {
			return nil
		}
	}
	return nil
}

// afterSending keeps a failure to read the page from being taken for a failure to act.
func afterSending(err error) error {
	stop, ok := errors.AsType[*calls.Stop](err)
	if !ok || stop.Status == calls.Unknown {
		return err
	}
	return calls.Stopf(calls.Failed, "The request was sent, but the page cannot be shown: %s Do not send it again.",
		strings.TrimSuffix(stop.Reason, ".")+".")
}

// pictureOfPage is for the approval of a held request, which can do without: the page may be blocked by that request.
func (b *browsing) pictureOfPage(ctx context.Context) []byte {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	b.target = browser.Target{}
	return b.marked(ctx)
}

// cameToNothing is the refusal of a call whose last gesture was to act, and had all its requests refused.
func (b *browsing) cameToNothing() error {
	if b.gesture == nil || b.gesture.Facts.Intent != "activate" {
		return nil
	}
	if stop := b.tools.outbound.Refusal(b.gesture); stop != nil {
		return stop
	}
	return nil
}
