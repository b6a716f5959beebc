package desktop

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
	access decisions.Access
	policy int64 // the version under which it was permitted
	// first is the ruling on it just after a call opened it, if the policy varies.
	first *gateway.Ruling
}

func (c *state) permit(o origin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.origins) >= maxRemembered {
		clear(c.origins) // their connections are then judged by host
	}
	o.access.Submit = nil
	c.origins[HostPort(o.access.Page.URL)] = o
}

// PermitPage lets the browser connect to the origin of a page that a call may open under a version of the policy.
func (s *Session) PermitPage(ctx context.Context, page policy.Page, version int64) {
	o := origin{access: decisions.Access{Caller: s.Caller, Page: page}, policy: version}
	if rules := s.pool.gate.policy.Current(); rules.IsVolatile() && rules.Version() == version {
		again := o.access
		again.RulesAlone = true
		o.first = s.pool.gate.gateway.Judge(ctx, again)
	}
	s.computer.permit(o)
}

// byDocument reports whether a permitted document lets the part connect to hostport, as the facts now stand.
func (g *gate) byDocument(ctx context.Context, c *state, part computers.Part, hostport string) bool {
	c.mu.Lock()
	o, ok := c.origins[hostport]
	c.mu.Unlock()
	if !ok || part != computers.Browser || g.pauses.Covers(o.access.Coworker.ID, o.access.Person.ID) {
		return false
	}
	rules := g.policy.Current()
	access := o.access
	access.RulesAlone = rules.Version() == o.policy
	if access.RulesAlone && !rules.IsVolatile() {
		return true
	}
	if refusesMore(g.gateway.Judge(ctx, access), o.first) {
		return false
	}
	// Tabs share connections, so what other threads in the browser have seen counts too.
	access.RulesAlone = true
	for _, caller := range c.callers(part) {
		access.Thread = caller.Thread
		if caller.Thread != o.access.Thread && refusesMore(g.gateway.Judge(ctx, access), o.first) {
			return false
		}
	}
	if rules.Version() != o.policy {
		o.policy = rules.Version()
		c.permit(o)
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
		isNew := func(rule policy.Rule) bool { return !slices.Contains(first.Asks, rule) }
		return slices.ContainsFunc(now.Asks, isNew)
	}
	// A deny rule hides those after it, so it is excused only briefly.
	expired := now.Source != policy.ByDefault && time.Since(first.Action.Effects[0].Now) > denialGrace
	return now.Source != first.Source || now.Rule != first.Rule || expired
}

// byHost judges a connection as that of each thread that may have made it. The refusal, if any, is last.
func (g *gate) byHost(ctx context.Context, r route, rulesAlone bool) (rulings []*gateway.Ruling) {
	access := decisions.Access{Page: policy.PageOn(r.hostport), Source: string(r.part), RulesAlone: rulesAlone}
	for _, access.Caller = range g.states.of(r.key).makersOf(r) {
		ruling := g.gateway.Judge(ctx, access)
		rulings = append(rulings, ruling)
		if ruling.Refuses() {
			break
		}
	}
	return rulings
}

// route is where the connections of a compartment lead.
type route struct {
	key      Key
	part     computers.Part
	hostport string
	command  string // the id that a shell's connection gave, if any
}

// closeRefused judges the open connections on the chosen routes again, and cuts those that are now refused.
func (g *gate) closeRefused(ctx context.Context, rulesAlone bool, chosen func(route) bool) {
	refused := map[route]bool{}
	g.tunnels.Close(func(key Key, part computers.Part, hostport, command string) bool {
		r := route{key, part, hostport, command}
		if _, judged := refused[r]; !judged {
			refused[r] = chosen(r) && g.refuses(ctx, r, rulesAlone)
		}
		return refused[r]
	})
}

func (g *gate) refuses(ctx context.Context, r route, rulesAlone bool) bool {
	if g.byDocument(ctx, g.states.of(r.key), r.part, r.hostport) {
		return false
	}
	rulings := g.byHost(ctx, r, rulesAlone)
	return len(rulings) == 0 || rulings[len(rulings)-1].Refuses()
}

// watchConnections cuts refused connections after each change of the policy or the pauses,
// and as time passes under a policy that varies.
func (g *gate) watchConnections(ctx context.Context) {
	all := func(route) bool { return true }
	tick := time.Tick(recheckEvery)
	rules := g.policy.Changes()
	pauses := g.pauses.Next()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if g.policy.Current().IsVolatile() {
				g.closeRefused(ctx, true, all)
			}
			continue
		case <-rules:
		case <-pauses:
		}
		rules = g.policy.Changes()
		pauses = g.pauses.Next()
		g.closeRefused(ctx, false, all)
	}
}

// seenMark tells one state of what a thread has seen from the next, since that only grows.
type seenMark struct {
	thread string
	count  int
}

// CatchUpWith cuts the computer's connections that are refused now that the session's thread has seen more.
// It comes before an action, which could otherwise send what was read over a connection from before.
func (s *Session) CatchUpWith(ctx context.Context, seen policy.Seen) {
	if !s.pool.gate.policy.Current().IsVolatile() {
		return
	}
	c := s.computer
	mark := seenMark{s.Caller.Thread, len(seen.Hosts) + len(seen.Servers) + len(seen.Kinds)}
	c.mu.Lock()
	judged := c.judgedAt == mark
	c.mu.Unlock()
	if judged {
		return
	}
	// A call that is stopped meanwhile must not count as a refusal of them all.
	s.pool.gate.closeRefused(context.WithoutCancel(ctx), true, func(r route) bool { return r.key == c.key })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.judgedAt = mark
}
