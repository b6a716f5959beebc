package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"openbot/gateway/policy"
)

// Reach is a computer's attempt to get somewhere other than by a tool call: a
// document load or a connection. It is judged as computer_navigate would be.
type Reach struct {
	Caller
	Page policy.Page
	// Masked, if set, is what the trail gets in place of a URL that holds a secret.
	Masked string
	// Submit, if set, is the gesture that made a script send a form to Page. It must pass too.
	Submit *policy.Facts
	// Source is "browser" or "shell" for a connection, and empty for a document.
	Source string
	// RulesAlone leaves out the outside decider, for a Reach that it has agreed to before.
	RulesAlone bool
}

// Ruling is the decision on a Reach. It holds only once Record has returned.
type Ruling struct {
	// Refusal is nil if the computer may go ahead.
	Refusal *Stop
	// Asks is set if all that stands in the way is a rule that wants a person's approval.
	Asks bool

	gateway  *Gateway
	decision *decision
	masked   string
	seen     policy.Seen
}

// Judge decides a Reach. Nobody can be asked in the middle of one, so an ask refuses.
func (g *Gateway) Judge(ctx context.Context, reach Reach) *Ruling {
	d := &decision{Caller: reach.Caller, trail: computerTrail, tool: "computer_navigate", cause: causeLoad, says: "Load " + g.ScrubURL(reach.Person.ID, cmp.Or(reach.Masked, reach.Page.URL))}
	d.effects = []policy.Facts{{Tool: d.tool, Intent: "navigate", Page: reach.Page, NetSource: reach.Source}}
	if reach.Source != "" {
		d.cause, d.says = causeConnection, "Connect from the "+reach.Source+" to "+g.Scrub(reach.Person.ID, reach.Page.Host, 300)
	}
	if reach.Submit != nil {
		d.effects, d.says = append(d.effects, *reach.Submit), "Let a script submit a form to "+g.Scrub(reach.Person.ID, reach.Page.Host, 300)
	}
	seen, err := g.seenBy(ctx, reach.Thread)
	for i := range d.effects {
		reach.identify(&d.effects[i], seen)
	}
	switch {
	case err != nil:
		d.overrule(Stopf(Refused, "The server could not decide this."))
	case g.Pauses.Covers(reach.Coworker.ID, reach.Person.ID):
		d.overrule(Stopf(Refused, "%v", g.Pauses.Why(reach.Person.ID)))
	case reach.RulesAlone:
		g.judge(ctx, d, g.Policy.Current().RulesAlone())
	default:
		g.judge(ctx, d, g.Policy.Current())
	}
	if reach.Submit == nil {
		d.counted = nil // it adds to no count, and so need not wait its turn
	}
	ruling := &Ruling{gateway: g, decision: d, masked: reach.Masked, seen: seen}
	ruling.conclude()
	return ruling
}

func (r *Ruling) conclude() {
	d := r.decision
	if d.waits() {
		r.Asks, d.Verdict = true, policy.Deny
	}
	if d.refuses() {
		r.Refusal = d.refusal()
	}
}

// denialGrace is how long a page may go on loading after the call that opened it has used up a count.
const denialGrace = time.Minute

// RefusesMoreThan reports whether the ruling refuses for a reason that first did not have. first may be nil,
// or the ruling made just after a call was permitted to open the same page. What that objects to was
// settled by the call: a person approved it, or it rests on the call's arguments or on its being counted.
func (r *Ruling) RefusesMoreThan(first *Ruling) bool {
	if r.Refusal == nil {
		return false
	}
	if first == nil || first.Refusal == nil || r.decision.stop != nil || first.decision.stop != nil {
		return true
	}
	now, then := r.decision, first.decision
	if r.Asks {
		return slices.ContainsFunc(now.asks, func(rule policy.Rule) bool { return !slices.Contains(then.asks, rule) })
	}
	// A deny rule hides those after it, so it is excused only briefly.
	expired := now.Source != policy.ByDefault && time.Since(then.effects[0].Now) > denialGrace
	return now.Source != then.Source || now.Rule != then.Rule || expired
}

// Overrule turns the ruling into a refusal from beneath the policy.
func (r *Ruling) Overrule(stop *Stop) {
	r.decision.overrule(stop)
	r.Refusal, r.Asks = stop, false
}

// Verdict names the ruling, for telling like rulings from unlike.
func (r *Ruling) Verdict() string { return r.decision.Verdict + " " + r.decision.Label() }

// Record commits the ruling to the trail. One that sends a form may yet turn into a refusal, if a count has moved.
func (r *Ruling) Record(ctx context.Context) error {
	return r.gateway.commit(ctx, r.decision, func() error {
		if r.decision.counted != nil {
			r.conclude()
		}
		page := &r.decision.effects[0].Page
		page.URL = cmp.Or(r.masked, page.URL)
		return nil
	})
}

// Read adds the host to what the thread has seen, for a connection whose answer reaches the model.
func (r *Ruling) Read(ctx context.Context) error {
	return r.gateway.mark(ctx, r.decision.Thread, &r.seen, policy.Seen{Hosts: []string{r.decision.host()}})
}
