package gateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"openbot/gateway/audit"
	"openbot/gateway/policy"
)

// What led to a decision.
const (
	causeCall       = "call"
	causeLoad       = "load"
	causeConnection = "connection"
)

// decision is the one verdict on all the effects of a step, load or connection.
type decision struct {
	Caller
	tool, cause, says string
	trail             Trail
	more              Fields // for the payload
	effects           []policy.Facts
	first             bool // of its call, which count() counts once

	policy.Decision
	on       int            // the effect that settled it
	asks     []policy.Rule  // every ask rule that matched an effect and is not yet approved
	stop     *Stop          // a refusal from beneath the policy, which dry-run does not lift
	counted  *policy.Policy // the policy, if its rules called count()
	approved bool
	once     string
	id       int64
}

// judge decides each effect and keeps the strictest decision.
func (g *Gateway) judge(ctx context.Context, d *decision, rules *policy.Policy) {
	if len(d.effects) == 0 {
		d.overrule(Stopf(Refused, "What this would do could not be established."))
	}
	d.asks = nil
	for i := range d.effects {
		d.effects[i].Count = func(name string, window time.Duration) (int64, error) {
			d.counted = rules
			return g.Audit.Count(ctx, d.Coworker.ID, name, window)
		}
		next := rules.Decide(ctx, &d.effects[i])
		if !next.CarriedOut {
			d.asks = append(d.asks, next.Asks...)
		}
		if i == 0 || strictness(next) > strictness(d.Decision) {
			d.Decision, d.on = next, i
		}
	}
}

// commit has settle finish a decision, and records it. Decisions that rest on count() are judged once
// more and committed one at a time for each Bot, so that each sees all before it. Nothing else waits for them.
func (g *Gateway) commit(ctx context.Context, d *decision, settle func() error) error {
	finish := func() error {
		if err := settle(); err != nil {
			return err
		}
		return g.record(ctx, d)
	}
	if d.counted == nil || d.refuses() {
		return finish()
	}
	return g.counting.inTurn(ctx, g.Store, d.Coworker.ID, func() error {
		g.judge(ctx, d, d.counted.RulesAlone())
		return finish()
	})
}

func strictness(d policy.Decision) int {
	rank := slices.Index([]string{policy.Allow, policy.Ask, policy.Deny}, d.Verdict)
	if !d.CarriedOut && d.Verdict != policy.Allow {
		rank += 2
	}
	return rank
}

func (d *decision) overrule(stop *Stop) {
	if stop != nil {
		d.stop, d.Decision = stop, policy.Decision{Verdict: policy.Deny, Mode: d.Mode, Source: "guard"}
	}
}

func (d *decision) refuses() bool { return d.Verdict == policy.Deny && !d.CarriedOut }
func (d *decision) waits() bool   { return d.Verdict == policy.Ask && !d.CarriedOut }
func (d *decision) acts() bool    { return !d.refuses() && !d.waits() }

func (d *decision) host() string {
	if len(d.effects) == 0 {
		return ""
	}
	return cmp.Or(d.effects[d.on].Page.Host, d.effects[0].Page.Host)
}

// refusal words a decision that does not permit.
func (d *decision) refusal() *Stop {
	if d.stop != nil {
		return d.stop
	}
	var reason string
	switch {
	case d.Source == "ask":
		reason = fmt.Sprintf("The rule “%s” wants a person's approval, which cannot be waited for here.", d.Label())
	case d.Rule == "":
		reason = cmp.Or(d.Message, "No rule permits this.")
	case d.Err != nil:
		reason = fmt.Sprintf("Refused, because the rule “%s” could not be evaluated.", d.Label())
	default:
		reason = strings.TrimSpace(fmt.Sprintf("Refused by the rule “%s”. %s", d.Label(), d.Message))
	}
	stop := &Stop{Status: Refused, Reason: reason, Rule: d.Label()}
	if d.Name != "" && d.Rule != "" {
		stop.More = Fields{"when": d.Rule}
	}
	return stop
}

// entry starts a row about the decision or its outcome.
func (d *decision) entry(event string) audit.Entry {
	entry := d.Entry(event, d.says)
	entry.Tool, entry.Host, entry.Payload["action"] = d.tool, d.host(), d.tool
	if d.trail.TargetType != "" {
		entry.TargetType, entry.TargetID = d.trail.TargetType, d.trail.TargetID
	}
	maps.Copy(entry.Payload, d.more)
	return entry
}

// record returns once the decision is committed.
func (g *Gateway) record(ctx context.Context, d *decision) (err error) {
	entry := d.entry(map[string]string{policy.Allow: d.trail.Allowed, policy.Deny: d.trail.Refused, policy.Ask: d.trail.Asked}[d.Verdict])
	entry.Verdict, entry.Rule, entry.Once = d.Verdict, d.Label(), d.once
	if d.acts() {
		entry.Tallies = d.tallies()
	}
	verdict := Fields{"allowed": d.Verdict == policy.Allow, "mode": d.Mode, "source": d.Source, "rule": nil, "carriedOut": d.acts()}
	if d.Rule != "" {
		verdict["rule"] = d.Rule
	}
	if d.Name != "" {
		verdict["name"] = d.Name
	}
	if d.approved {
		verdict["approved"] = true
	}
	entry.Payload["cause"], entry.Payload["decision"] = d.cause, map[string]any(verdict)
	if d.stop != nil {
		entry.Payload["reason"], entry.Payload["allowHost"] = g.Scrub(d.Person.ID, d.stop.Reason, 500), d.stop.AllowHost
	}
	g.describe(entry.Payload, d)
	if d.id, err = g.Audit.Record(ctx, entry); err != nil {
		return broken(err)
	}
	return nil
}

func (d *decision) tallies() (names []string) {
	for i := range d.effects {
		names = union(names, policy.Tallies(&d.effects[i]))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if d.cause != causeCall {
			return !strings.HasPrefix(name, "submit") // a load is no call, but may send a form
		}
		return !d.first && strings.HasPrefix(name, d.tool)
	})
}

// describe adds the facts as they were judged, less all that the trail must not hold.
func (g *Gateway) describe(payload map[string]any, d *decision) {
	kept := make([]policy.Facts, len(d.effects))
	for i, facts := range d.effects {
		facts.Mask(g.Vault.For(d.Person.ID).Scrub)
		kept[i] = facts.Recorded()
	}
	// A draft policy is replayed over "facts", which makes sense only where rules alone decided.
	if d.stop == nil && !d.approved {
		payload["facts"] = kept
	} else {
		payload["judged"] = kept
	}
	if len(kept) == 0 {
		return
	}
	main := kept[d.on]
	payload["page"], payload["ref"] = main.Page.URL, main.Element.Ref
	if main.Element.Role != "" {
		payload["element"] = map[string]any{"role": main.Element.Role, "name": main.Element.Name}
	}
	for name, value := range map[string]string{"key": main.Key, "file": main.File.Path, "command": main.Command} {
		if value != "" {
			payload[name] = value
		}
	}
}
