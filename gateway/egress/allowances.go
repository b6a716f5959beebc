package egress

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// permit opens a private target to computers, or else to the server.
type permit struct {
	target   target
	computer bool
}

// allowance is a stored permit. Its context ends when it is revoked.
type allowance struct {
	valid  context.Context
	revoke context.CancelFunc
}

type allowances map[permit]*allowance

// Allow lets computers, or else the server, reach a private host or host:port.
// The caller has checked that the actor is an administrator.
func (g *Guard) Allow(ctx context.Context, actor string, who Caller, host string) error {
	t, err := parseTarget(host)
	if err != nil {
		return err
	}
	addr, err := netip.ParseAddr(t.host)
	if err == nil && isMetadata(addr) || slices.Contains(metadataNames, t.host) {
		return refuseMetadata(t)
	}
	if err := g.checkAllowance(ctx, who, host, t); err != nil {
		return err
	}
	add := func(q *db.Queries) (int64, error) {
		return q.AllowedHostAdd(ctx, db.AllowedHostAddParams{
			Host: t.String(), Computer: who.Computer, AllowedBy: actor,
		})
	}
	return g.change(ctx, actor, who, t, "host_allowed", "Allowed the private host ", add)
}

// checkAllowance refuses an entry that would open nothing, or another host than the one that was written.
// A name is taken as it is: it may resolve only later, or only on another replica.
func (g *Guard) checkAllowance(ctx context.Context, who Caller, written string, t target) error {
	addr, err := netip.ParseAddr(t.host)
	isAddress := err == nil
	if isAddress && addr.Is4() && !strings.Contains(written, t.host) {
		return fault.New(fault.Invalid, "%.100q would be read as %s. Write an address as four plain numbers, "+
			"such as 10.0.0.5, and a port after its host, such as localhost:8080.", written, t.host)
	}
	if isAddress && !isPrivate(addr) {
		return fault.New(fault.Invalid, "%s is a public address, which needs no entry here. "+
			"To keep coworkers to some sites, add the preset “Only these sites”.", t.host)
	}
	if who.Computer && (isAddress || t.host == "localhost") {
		if addrs, _ := g.resolve(ctx, t.host); g.isOwn(ctx, t, addrs) {
			return fault.New(fault.Invalid, "%s is OpenBot itself or its database, which no computer may reach.", t)
		}
	}
	return nil
}

// Revoke removes an allowance, and closes the connections that it permitted.
func (g *Guard) Revoke(ctx context.Context, actor string, who Caller, host string) error {
	t, err := parseTarget(host)
	if err != nil {
		return err
	}
	remove := func(q *db.Queries) (int64, error) {
		rows, err := q.AllowedHostRemove(ctx, db.AllowedHostRemoveParams{Host: t.String(), Computer: who.Computer})
		if err == nil && rows == 0 {
			err = fault.New(fault.NotFound, "%s is not among the allowed hosts.", t)
		}
		return rows, err
	}
	return g.change(ctx, actor, who, t, "host_revoked", "Revoked the private host ", remove)
}

// Allowed lists the stored allowances.
func (g *Guard) Allowed(ctx context.Context) ([]db.AllowedHost, error) {
	return g.store.AllowedHostList(ctx)
}

func (g *Guard) change(
	ctx context.Context, actor string, who Caller, t target,
	change, says string, write func(*db.Queries) (int64, error),
) error {
	scope := "endpoints"
	if who.Computer {
		scope = "computers"
	}
	payload := audit.Payload{Change: change, For: scope, Says: says + t.String()}
	if err := g.record(ctx, actor, t, payload, write); err != nil {
		return err
	}
	return g.allowances.Refresh(ctx)
}

// record commits a write about a host together with its audit row, unless it changes nothing.
func (g *Guard) record(
	ctx context.Context, actor string, t target, payload audit.Payload, write func(*db.Queries) (int64, error),
) error {
	payload.Host = t.String()
	return g.store.Tx(ctx, func(q *db.Queries) error {
		if rows, err := write(q); err != nil || rows == 0 {
			return err
		}
		return g.audit.RecordIn(ctx, q, audit.Entry{
			Type: audit.ConfigurationChanged, Actor: actor, TargetType: "host", TargetID: t.String(), Host: t.String(),
			Payload: payload,
		})
	})
}

// allowanceLoader returns a function that reads the allowances, and revokes those that went since its last call.
func (g *Guard) allowanceLoader() func(context.Context) (allowances, error) {
	var previous allowances
	return func(ctx context.Context) (allowances, error) {
		rows, err := g.Allowed(ctx)
		if err != nil {
			return nil, err
		}
		current := allowances{}
		for _, row := range rows {
			t, err := parseTarget(row.Host)
			if err != nil {
				return nil, err
			}
			p := permit{t, row.Computer}
			current[p] = previous[p]
			if current[p] == nil {
				standing, revoke := context.WithCancel(context.Background())
				current[p] = &allowance{standing, revoke}
			}
		}
		for p, a := range previous {
			if current[p] == nil {
				a.revoke()
			}
		}
		previous = current
		return current, nil
	}
}

func (g *Guard) allowanceFor(who Caller, t target) *allowance {
	all := g.allowances.Get()
	if a := all[permit{t.anyPort(), who.Computer}]; a != nil {
		return a
	}
	return all[permit{t, who.Computer}]
}

// revocable is a connection that an allowance watches until it is closed.
type revocable struct {
	net.Conn
	unwatch func() bool
}

func (c *revocable) Close() error {
	c.unwatch()
	return c.Conn.Close()
}

func (c *revocable) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return c.Close()
}
