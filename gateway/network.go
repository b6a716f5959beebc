package gateway

import (
	"context"

	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
)

// Ruling is the decision on a page load, a connection or a request. It holds only once Record has returned.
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
	read, unreadable := seen.Load(ctx, g.config.Store, access.Thread)
	r := &Ruling{gateway: g, seen: read, rules: g.config.Policy.Current()}
	r.Action = access.Action(read, g.config.Vault.For(access.Person.ID))
	if access.RulesAlone {
		r.rules = r.rules.WithoutDecider()
	}
	return r.decide(ctx, unreadable)
}

// JudgeRequest decides an HTTP request that is on its way out.
// If the ruling waits, it is not recorded: the request is held, and becomes a step of a call.
func (g *Gateway) JudgeRequest(ctx context.Context, request calls.Request, plan calls.Plan) *Ruling {
	read, unreadable := seen.Load(ctx, g.config.Store, request.Thread)
	r := &Ruling{gateway: g, seen: read, rules: g.config.Policy.Current()}
	r.Action = decisions.ForRequest(request, plan, read, g.config.Vault.For(request.Person.ID))
	return r.decide(ctx, unreadable)
}

func (r *Ruling) decide(ctx context.Context, unreadable error) *Ruling {
	pauses := r.gateway.config.Pauses
	switch {
	case unreadable != nil:
		r.Overrule(calls.Stopf(calls.Refused, "The server could not decide this."))
	case pauses.Covers(r.Action.Coworker.ID, r.Action.Person.ID):
		r.Overrule(calls.Stopf(calls.Refused, "%v", pauses.Reason(r.Action.Person.ID)))
	default:
		r.Decision = r.byRules(ctx, r.rules)
	}
	return r
}

func (r *Ruling) byRules(ctx context.Context, rules *policy.Policy) decisions.Decision {
	decision := r.gateway.decisions.Judge(ctx, rules, r.Action)
	if r.Action.Cause == decisions.ByRequest {
		return decision
	}
	return decision.WithoutWaiting()
}

// Overrule turns the ruling into a refusal from beneath the policy.
func (r *Ruling) Overrule(stop *calls.Stop) { r.Decision = r.Overruled(stop) }

// Record commits the ruling to the audit log. One that sends something may yet change, if a count has moved.
func (r *Ruling) Record(ctx context.Context) (err error) {
	decide := func(rules *policy.Policy, first *decisions.Decision) (decisions.Decision, error) {
		if first != nil {
			return r.byRules(ctx, rules), nil
		}
		return r.Decision, nil
	}
	r.Decision, err = r.gateway.decisions.Commit(ctx, r.Action, r.rules, decide)
	return err
}

// Read adds the host to what the thread has seen, for a connection whose answer reaches the model.
func (r *Ruling) Read(ctx context.Context) error {
	host := policy.Seen{Hosts: []string{r.Action.Host(r.Decision)}}
	return seen.Add(ctx, r.gateway.config.Store, r.Action.Thread, &r.seen, host)
}
