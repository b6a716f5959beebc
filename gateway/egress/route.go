package egress

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

// route is a permitted way to a target: through a proxy, or else to one of the addresses.
type route struct {
	target    target
	proxy     *url.URL
	addresses []string
	allowance *allowance // set if nothing else permits it
}

func (g *Guard) route(ctx context.Context, who Caller, hostport string) (route, error) {
	t, err := parseTarget(hostport)
	if err != nil {
		return route{}, err
	}
	if t.port == 0 {
		return route{}, fault.New(fault.Invalid, "%s needs a port.", t)
	}
	for _, name := range []target{t, t.anyPort()} {
		if address, ok := g.aliases.Load(name); ok {
			return route{target: t, addresses: []string{address.(string)}}, nil
		}
	}
	if slices.Contains(metadataNames, t.host) {
		return route{}, refuseMetadata(t)
	}
	r := route{target: t, proxy: g.proxies.choose(who, t)}
	addrs, err := g.resolve(ctx, t.host)
	// Behind a proxy, outside names often resolve only there.
	if len(addrs) == 0 && r.proxy == nil {
		unresolved := fault.New(fault.Unavailable, "The name %s could not be resolved.", t.host)
		return route{}, fmt.Errorf("%w (%w)", unresolved, err)
	}
	if slices.ContainsFunc(addrs, isMetadata) {
		return route{}, refuseMetadata(t)
	}
	if who.Computer && g.isOwn(ctx, t, addrs) {
		return route{}, &Refusal{
			Host: t.String(), Reason: t.String() + " is OpenBot itself or its database, which no computer may reach.",
		}
	}
	if slices.ContainsFunc(addrs, isPrivate) && !g.permitsPrivate(who, t) {
		r.allowance = g.allowanceFor(who, t)
		if r.allowance == nil {
			return route{}, refusePrivate(who, t)
		}
	}
	for _, addr := range addrs {
		r.addresses = append(r.addresses, netip.AddrPortFrom(addr.Unmap(), t.port).String())
	}
	return r, nil
}

func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return g.lookup(ctx, "ip", host)
}

func (g *Guard) permitsPrivate(who Caller, t target) bool {
	return g.allowPrivate || who.provider || g.listed[permit{t, who.Computer}] ||
		g.listed[permit{t.anyPort(), who.Computer}]
}

// isOwn reports whether a target is the product or its database, by any name or address.
func (g *Guard) isOwn(ctx context.Context, t target, addrs []netip.Addr) bool {
	reserved := slices.Clip(g.own)
	if g.replicas != nil {
		for _, address := range g.replicas() {
			if replica, err := parseTarget(address); err == nil {
				reserved = append(reserved, replica)
			}
		}
	}
	for _, own := range reserved {
		if own.port != t.port {
			continue
		}
		ours, err := g.resolve(ctx, own.host)
		if err != nil || own.host == t.host {
			return true // What cannot be told apart from the database counts as it.
		}
		for _, addr := range addrs {
			addr = unwrap(addr)
			if g.isLocal(addr) || slices.ContainsFunc(ours, func(a netip.Addr) bool { return unwrap(a) == addr }) {
				return true
			}
		}
	}
	return false
}

func (g *Guard) isLocal(addr netip.Addr) bool {
	if addr.IsLoopback() || addr.IsUnspecified() {
		return true
	}
	networks, err := g.interfaces()
	return err != nil || slices.ContainsFunc(networks, func(n net.Addr) bool {
		prefix, err := netip.ParsePrefix(n.String())
		return err == nil && unwrap(prefix.Addr()) == addr
	})
}

func refuseMetadata(t target) *Refusal {
	return &Refusal{
		Host: t.String(), Reason: t.host + " is a cloud metadata address, which is refused under every setting.",
	}
}

func refusePrivate(who Caller, t target) *Refusal {
	setting := "AGENT_ENDPOINT_ALLOWED_HOSTS"
	if who.Computer {
		setting = "AGENT_COMPUTER_ALLOWED_HOSTS"
	}
	reason := fmt.Sprintf(
		"%s is on a private network. An administrator can allow this host, or list it in %s.", t, setting)
	return &Refusal{Host: t.String(), Reason: reason, Allowable: true}
}
