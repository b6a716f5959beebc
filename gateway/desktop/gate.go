package computer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
)

const (
	rowCovers = 5 * time.Minute // one audit row stands for like connections this long
	remembers = 4096            // origins, and rows, for one computer
)

// gate judges the documents that a browser loads and the connections that either compartment makes.
type gate struct{ *Service }

// row is the recording of a connection, which like connections wait for and share.
type row struct {
	at     time.Time
	record func() error
}

func (g gate) Judge(ctx context.Context, key computers.Key, load browser.Load) browser.Verdict {
	m := g.machine(key)
	m.mu.Lock()
	caller, known := m.last[computers.Browser]
	if t := m.threads[load.Thread]; t != nil {
		caller = t.caller
	}
	m.mu.Unlock()
	if !known {
		return browser.Verdict{Reason: "Nobody has used this browser yet."}
	}
	version := g.core.Policy.Current().Version()
	reach := decisions.Access{Caller: caller, Page: policy.PageAt(load.URL), Masked: load.Masked}
	if load.Submit != nil {
		gesture := factsOf(*load.Submit)
		gesture.Tool = string(toolname.Click)
		reach.Submit = &gesture
	}
	ruling := g.gateway.Judge(ctx, reach)
	if hostPort(load.URL) == "" {
		ruling.Overrule(errNotWeb)
	}
	if err := ruling.Record(ctx); err != nil {
		ruling.Overrule(errUnrecorded)
	}
	if !ruling.Refuses() {
		m.permit(origin{reach: reach, policy: version})
		return browser.Verdict{Allowed: true}
	}
	stop := *ruling.Refusal()
	if _, driven := g.wheel(key); ruling.NeedsApproval() && driven {
		stop.Reason = "The rule “" + stop.Rule + "” wants an approval for this page. Hand the wheel back and ask the coworker to open it."
	} else if ruling.NeedsApproval() && load.Submit != nil {
		stop.Reason, stop.Mendable = "The rule “"+stop.Rule+"” wants a person's approval, but a script sends this form, which cannot wait. Use computer_request_help to have the person send it.", true
	} else if ruling.NeedsApproval() {
		stop.Reason = "The rule “" + stop.Rule + "” wants a person's approval for " + cmp.Or(load.Masked, load.URL) + ", so it was not loaded. Open it with computer_navigate, which asks them."
		stop.Mendable = true
	}
	m.tell(computers.Browser, caller.Thread, refusal{&stop, reach.Page.Host, true})
	return browser.Verdict{Reason: stop.Reason}
}

// errUnrecorded does not say that nothing was done: the load may follow a form that has been sent.
var errUnrecorded = calls.Stopf(calls.Refused, "The server could not record this request, so it was not made. Whatever led to it, such as sending a form, may have taken effect.")

var errNotWeb = calls.Stopf(calls.Refused, "Only http and https addresses can be opened.")

// hostPort is the address that a web URL is fetched from, or "" for any other URL.
func hostPort(address string) string {
	page, err := url.Parse(address)
	if err != nil {
		// Browsers take paths that Go does not, such as one with a stray percent sign.
		page, err = url.Parse(strings.ReplaceAll(address, "%", "%25"))
	}
	if err != nil || page.Hostname() == "" {
		return ""
	}
	port, web := map[string]string{"http": "80", "https": "443"}[page.Scheme]
	if !web {
		return ""
	}
	if page.Port() != "" {
		port = page.Port()
	}
	return net.JoinHostPort(strings.ToLower(page.Hostname()), port)
}

func (g gate) Dial(ctx context.Context, key computers.Key, part computers.Part, hostport string) (net.Conn, error) {
	m, who := g.machine(key), egress.Caller{Computer: true, Coworker: key.Coworker}
	forDocument := g.byDocument(ctx, m, part, hostport)
	if forDocument {
		if conn, err := g.guard.Dial(ctx, who, hostport); guardStop(err) == nil {
			return conn, err
		}
	}
	rulings := g.byHost(ctx, route{key, part, hostport}, false)
	if len(rulings) == 0 {
		return nil, link.Errorf(link.Refused, "Nobody has used this computer yet.")
	}
	ruling := rulings[len(rulings)-1]
	if !ruling.Refuses() {
		// The name is looked up only now, since that alone tells its owner something.
		if stop := guardStop(g.guard.Check(ctx, who, hostport)); stop != nil {
			ruling.Overrule(stop)
		}
	}
	if err := m.recordOnce(ctx, string(part)+" "+hostport, ruling); err != nil {
		return nil, link.Errorf(link.Refused, "%v", errUnrecorded)
	}
	if ruling.Refuses() {
		m.tell(part, "", refusal{ruling.Refusal(), policy.PageOn(hostport).Host, forDocument})
		return nil, link.Errorf(link.Refused, "%s", ruling.Refusal().Reason)
	}
	if part == computers.Shell {
		for _, ruling := range rulings {
			if err := ruling.Read(ctx); err != nil {
				return nil, link.Errorf(link.Refused, "The server could not record this connection.")
			}
		}
		// The command must not pass on what it reads here over a connection that this refuses.
		if g.core.Policy.Current().IsVolatile() {
			others := func(r route) bool { return r.key == key && r.part == part && r.hostport != hostport }
			g.closeRefused(context.WithoutCancel(ctx), true, others)
		}
	}
	return g.guard.Dial(ctx, who, hostport)
}

// guardStop is the address guard's refusal in err, or nil.
func guardStop(err error) *calls.Stop {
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
func (m *machine) recordOnce(ctx context.Context, route string, ruling *gateway.Ruling) error {
	name, now := route+" "+ruling.Verdict+" "+ruling.Label(), time.Now()
	m.mu.Lock()
	r := m.rows[name]
	if r == nil || now.Sub(r.at) > rowCovers {
		if len(m.rows) >= remembers {
			clear(m.rows)
		}
		// The connection that came first may give up, while others wait for its row.
		r = &row{now, sync.OnceValue(func() error { return ruling.Record(context.WithoutCancel(ctx)) })}
		m.rows[name] = r
	}
	m.mu.Unlock()
	err := r.record()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		maps.DeleteFunc(m.rows, func(_ string, other *row) bool { return other == r })
	}
	return err
}
