package desktop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"sync"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop/apikeys"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/egress"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

const (
	rowCovers     = 5 * time.Minute // one audit row stands for like connections this long
	maxRemembered = 4096            // origins, and rows, for one computer
)

// gate judges the documents that a browser loads, and the connections of either compartment,
// with their requests that can change something.
type gate struct {
	gateway  *gateway.Gateway
	policy   *policy.Service
	pauses   *pause.Service
	guard    *egress.Guard
	states   *states
	drivers  drivers
	tunnels  *computers.Tunnels
	store    *db.Store
	vault    *vault.Vault
	outbound *outbound.Service
	apiKeys  *apikeys.Service
	// authority opens the TLS of shells.
	authority *shellproxy.Authority
	// largeBodies bounds the memory that reading requests takes.
	largeBodies chan struct{}
}

// connectionRow is the recording of a connection, which like connections wait for and share.
type connectionRow struct {
	at     time.Time
	record func() error
}

func (g *gate) Judge(ctx context.Context, key Key, load browser.Load) browser.Verdict {
	c := g.states.of(key)
	caller, known := c.browserUser(load.Thread)
	if !known {
		return browser.Verdict{Reason: "Nobody has used this browser yet."}
	}
	version := g.policy.Current().Version()
	access := decisions.Access{Caller: caller, Page: policy.PageAt(load.URL), Masked: load.Masked}
	if load.Submit != nil {
		gesture := FactsOf(*load.Submit)
		gesture.Tool = string(toolname.Click)
		access.Submit = &gesture
	}
	ruling := g.gateway.Judge(ctx, access)
	if HostPort(load.URL) == "" {
		ruling.Overrule(ErrNotWeb)
	}
	if err := ruling.Record(ctx); err != nil {
		ruling.Overrule(errUnrecorded)
	}
	if !ruling.Refuses() {
		c.permit(origin{access: access, policy: version})
		return browser.Verdict{Allowed: true}
	}
	stop := *ruling.Refusal()
	if ruling.NeedsApproval() {
		rule := "The rule “" + stop.Rule + "” "
		switch {
		case g.drivers.driven(key):
			stop.Reason = rule + "wants an approval for this page. Hand the wheel back and ask the coworker to open it."
		case load.Submit != nil:
			stop.Reason = rule + "wants a person's approval, but a script sends this form, which cannot wait. " +
				"Use computer_request_help to have the person send it."
			stop.Mendable = true
		default:
			stop.Reason = rule + "wants a person's approval for " + cmp.Or(load.Masked, load.URL) +
				", so it was not loaded. Open it with computer_navigate, which asks them."
			stop.Mendable = true
		}
	}
	c.tell(computers.Browser, caller.Thread, refusal{&stop, access.Page.Host, true})
	return browser.Verdict{Reason: stop.Reason}
}

// errUnrecorded does not say that nothing was done: the load may follow a form that has been sent.
var errUnrecorded = calls.Stopf(calls.Refused, "The server could not record this request, so it was not made. "+
	"Whatever led to it, such as sending a form, may have taken effect.")

func (g *gate) Dial(ctx context.Context, key Key, part computers.Part, hostport string) (net.Conn, error) {
	c := g.states.of(key)
	who := egress.Caller{Computer: true, Coworker: key.Coworker}
	forDocument := g.byDocument(ctx, c, part, hostport)
	if forDocument {
		if conn, err := g.guard.Dial(ctx, who, hostport); GuardStop(err) == nil {
			return conn, err
		}
	}
	way := route{key, part, hostport, computers.CommandOf(ctx)}
	rulings := g.byHost(ctx, way, false)
	if len(rulings) == 0 {
		return nil, link.Errorf(link.Refused, "Nobody has used this computer yet.")
	}
	ruling := rulings[len(rulings)-1]
	if !ruling.Refuses() {
		// The name is looked up only now, since that alone tells its owner something.
		if stop := GuardStop(g.guard.Check(ctx, who, hostport)); stop != nil {
			ruling.Overrule(stop)
		}
	}
	if err := c.recordOnce(ctx, c.rowName(way), ruling); err != nil {
		return nil, link.Errorf(link.Refused, "%s", errUnrecorded)
	}
	if ruling.Refuses() {
		c.tellMakers(way, refusal{ruling.Refusal(), policy.PageOn(hostport).Host, forDocument})
		return nil, link.Errorf(link.Refused, "%s", ruling.Refusal().Reason)
	}
	if part == computers.Shell {
		if err := g.markReaders(ctx, c, rulings, hostport); err != nil {
			return nil, link.Errorf(link.Refused, "The server could not record this connection.")
		}
		// The command must not pass on what it reads here over a connection that this refuses.
		if g.policy.Current().IsVolatile() {
			others := func(r route) bool { return r.key == key && r.part == part && r.hostport != hostport }
			g.closeRefused(context.WithoutCancel(ctx), true, others)
		}
		return g.dialForShell(ctx, c, who, hostport)
	}
	return g.guard.Dial(ctx, who, hostport)
}

// GuardStop is the address guard's refusal in err, or nil.
func GuardStop(err error) *calls.Stop {
	refusal, ok := errors.AsType[*egress.Refusal](err)
	if !ok {
		return nil
	}
	stop := &calls.Stop{Status: calls.Refused, Reason: refusal.Reason}
	if refusal.Allowable {
		stop.AllowHost = refusal.Host
	}
	return stop
}

// recordOnce returns when the ruling, or a like one of the last minutes, is committed.
func (c *state) recordOnce(ctx context.Context, route string, ruling *gateway.Ruling) error {
	name := route + " " + ruling.Verdict + " " + ruling.Label()
	now := time.Now()
	c.mu.Lock()
	r := c.rows[name]
	if r == nil || now.Sub(r.at) > rowCovers {
		if len(c.rows) >= maxRemembered {
			clear(c.rows)
		}
		// The connection that came first may give up, while others wait for its row.
		r = &connectionRow{now, sync.OnceValue(func() error { return ruling.Record(context.WithoutCancel(ctx)) })}
		c.rows[name] = r
	}
	c.mu.Unlock()
	err := r.record()
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		maps.DeleteFunc(c.rows, func(_ string, other *connectionRow) bool { return other == r })
	}
	return err
}

// FactsOf is what the rules see of an effect in the browser.
func FactsOf(effect browser.Effect) policy.Facts {
	return policy.Facts{
		Intent: effect.Intent, Page: policy.PageAt(effect.URL), Key: effect.Key,
		Element: policy.Element(effect.Element), Form: policy.Form(effect.Form),
	}
}
