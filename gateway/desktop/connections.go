package computer

import (
	"context"
	"slices"
	"time"

	"openbot/computers"
	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/policy"
)

// recheckEvery is how often open connections are judged again under a policy that varies.
const recheckEvery = 2 * time.Second

// origin is the document by which a browser's connections to its host and port pass.
type origin struct {
	reach  decisions.Access
	policy int64 // the version under which it was permitted
	// first is the ruling on it just after a call opened it, if the policy varies.
	first *gateway.Ruling
}

func (m *machine) permit(o origin) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.origins) >= remembers {
		clear(m.origins) // their connections are then judged by host
	}
	o.reach.Submit = nil
	m.origins[hostPort(o.reach.Page.URL)] = o
}

// permitPage lets the browser connect to the origin of a page that a call may open under a version of the policy.
func (v *visit) permitPage(ctx context.Context, page policy.Page, version int64) {
	o := origin{reach: decisions.Access{Caller: v.caller, Page: page}, policy: version}
	if rules := v.service.core.Policy.Current(); rules.IsVolatile() && rules.Version() == version {
		again := o.reach
		again.RulesAlone = true
		o.first = v.service.gateway.Judge(ctx, again)
	}
	v.machine.permit(o)
}

// byDocument reports whether a permitted document lets the part connect to hostport, as the facts now stand.
func (g gate) byDocument(ctx context.Context, m *machine, part computers.Part, hostport string) bool {
	m.mu.Lock()
	o, ok := m.origins[hostport]
	m.mu.Unlock()
	if !ok || part != computers.Browser || g.core.Pauses.Covers(o.reach.Coworker.ID, o.reach.Person.ID) {
		return false
	}
	rules := g.core.Policy.Current()
	reach := o.reach
	reach.RulesAlone = rules.Version() == o.policy
	if reach.RulesAlone && !rules.IsVolatile() {
		return true
	}
	if refusesMore(g.gateway.Judge(ctx, reach), o.first) {
		return false
	}
	// Tabs share connections, so what other threads in the browser have seen counts too.
	reach.RulesAlone = true
	for _, caller := range m.callers(part) {
		reach.Thread = caller.Thread
		if caller.Thread != o.reach.Thread && refusesMore(g.gateway.Judge(ctx, reach), o.first) {
			return false
		}
	}
	if rules.Version() != o.policy {
		o.policy = rules.Version()
		m.permit(o)
	}
	return true
}

// denialGrace is how long a page may go on loading after the call that opened it has used up a count.
const denialGrace = time.Minute

// refusesMore reports whether now refuses for a reason that first did not have. first may be nil,
// or the ruling made just after a call was permitted to open the same page. What that objects to was
// settled by the call: a person approved it, or it rests on the call's arguments or on its being counted.
func refusesMore(now, first *gateway.Ruling) bool {
	if !now.Refuses() {
		return false
	}
	if first == nil || !first.Refuses() || now.Guard != nil || first.Guard != nil {
		return true
	}
	if now.NeedsApproval() {
		return slices.ContainsFunc(now.Asks, func(rule policy.Rule) bool { return !slices.Contains(first.Asks, rule) })
	}
	// A deny rule hides those after it, so it is excused only briefly.
	expired := now.Source != policy.ByDefault && time.Since(first.Action.Effects[0].Now) > denialGrace
	return now.Source != first.Source || now.Rule != first.Rule || expired
}

// byHost judges a connection as that of each thread that may have made it. The refusal, if any, is last.
func (g gate) byHost(ctx context.Context, r route, rulesAlone bool) (rulings []*gateway.Ruling) {
	reach := decisions.Access{Page: policy.PageOn(r.hostport), Source: string(r.part), RulesAlone: rulesAlone}
	for _, reach.Caller = range g.machine(r.key).callers(r.part) {
		ruling := g.gateway.Judge(ctx, reach)
		rulings = append(rulings, ruling)
		if ruling.Refuses() {
			break
		}
	}
	return rulings
}

// route is where the connections of a compartment lead.
type route struct {
	key      computers.Key
	part     computers.Part
	hostport string
}

// closeRefused judges the open connections on the chosen routes again, and cuts those that are now refused.
func (g gate) closeRefused(ctx context.Context, rulesAlone bool, chosen func(route) bool) {
	refused := map[route]bool{}
	g.supervisor.CloseConnections(func(key computers.Key, part computers.Part, hostport string) bool {
		r := route{key, part, hostport}
		if _, judged := refused[r]; !judged {
			refused[r] = chosen(r) && g.refuses(ctx, r, rulesAlone)
		}
		return refused[r]
	})
}

func (g gate) refuses(ctx context.Context, r route, rulesAlone bool) bool {
	if g.byDocument(ctx, g.machine(r.key), r.part, r.hostport) {
		return false
	}
	rulings := g.byHost(ctx, r, rulesAlone)
	return len(rulings) == 0 || rulings[len(rulings)-1].Refuses()
}

// watchConnections cuts refused connections after each change of the policy or the pauses,
// and as time passes under a policy that varies.
func (g gate) watchConnections(ctx context.Context) {
	all := func(route) bool { return true }
	tick := time.Tick(recheckEvery)
	rules, pauses := g.core.Policy.Changes(), g.core.Pauses.Next()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if g.core.Policy.Current().IsVolatile() {
				g.closeRefused(ctx, true, all)
			}
			continue
		case <-rules:
		case <-pauses:
		}
		rules, pauses = g.core.Policy.Changes(), g.core.Pauses.Next()
		g.closeRefused(ctx, false, all)
	}
}

// seenMark tells one state of what a thread has seen from the next, since that only grows.
type seenMark struct {
	thread string
	count  int
}

// catchUpWith cuts the computer's connections that are refused now that the visit's thread has seen more.
// It comes before an action, which could otherwise send what was read over a connection from before.
func (v *visit) catchUpWith(ctx context.Context, seen policy.Seen) {
	if !v.service.core.Policy.Current().IsVolatile() {
		return
	}
	m := v.machine
	mark := seenMark{v.caller.Thread, len(seen.Hosts) + len(seen.Servers) + len(seen.Kinds)}
	m.mu.Lock()
	judged := m.judgedAt == mark
	m.mu.Unlock()
	if judged {
		return
	}
	// A call that is stopped meanwhile must not count as a refusal of them all.
	gate{v.service}.closeRefused(context.WithoutCancel(ctx), true, func(r route) bool { return r.key == m.key })
	m.mu.Lock()
	defer m.mu.Unlock()
	m.judgedAt = mark
}
