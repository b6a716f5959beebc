package gateway

import (
	"context"

	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
)

// Ruling is the decision on a page load or a connection. It holds only once Record has returned.
type Ruling struct {
	decisions.Decision
	Action decisions.Action

	gateway *Gateway
	rules   *policy.Policy
	seen    policy.Seen
}

// Judge decides a load or a connection, as it would computer_navigate.
// Nobody can be asked in the middle of one, so an ask rule refuses.
func (g *Gateway) Judge(ctx context.Context, access decisions.Access) *Ruling {
	r := &Ruling{gateway: g}
	var err error
	r.seen, err = seen.Load(ctx, g.config.Store, access.Thread)
	r.Action = access.Action(r.seen, g.config.Vault.For(access.Person.ID))
	r.rules = g.config.Policy.Current()
	if access.RulesAlone {
		r.rules = r.rules.WithoutDecider()
	}
	switch {
	case err != nil:
		r.Overrule(calls.Stopf(calls.Refused, "The server could not decide this."))
	case g.config.Pauses.Covers(access.Coworker.ID, access.Person.ID):
		r.Overrule(calls.Stopf(calls.Refused, "%v", g.config.Pauses.Reason(access.Person.ID)))
	default:
		r.Decision = g.decisions.Judge(ctx, r.rules, r.Action).WithoutWaiting()
	}
	return r
}

// Overrule turns the ruling into a refusal from beneath the policy.
func (r *Ruling) Overrule(stop *calls.Stop) { r.Decision = r.Overruled(stop) }

// Record commits the ruling to the audit log. One that sends a form may yet turn into a refusal, if a count has moved.
func (r *Ruling) Record(ctx context.Context) (err error) {
	log := r.gateway.decisions
	decide := func(rules *policy.Policy, first *decisions.Decision) (decisions.Decision, error) {
		if first == nil {
			return r.Decision, nil
		}
		return log.Judge(ctx, rules, r.Action).WithoutWaiting(), nil
	}
	r.Decision, err = log.Commit(ctx, r.Action, r.rules, decide)
	return err
}

// Read adds the host to what the thread has seen, for a connection whose answer reaches the model.
func (r *Ruling) Read(ctx context.Context) error {
	host := policy.Seen{Hosts: []string{r.Action.Host(r.Decision)}}
	return seen.Add(ctx, r.gateway.config.Store, r.Action.Thread, &r.seen, host)
}
