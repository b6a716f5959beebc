package auth

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

var crossOrigin http.CrossOriginProtection

// CheckOrigin refuses a request that comes from another site's page and, where no link is needed,
// one addressed to a name that is not loopback's, which is how DNS rebinding looks.
func (s *Sessions) CheckOrigin(r *http.Request) error {
	if s.Unguarded() && !Loopback(r.Host) {
		return fault.New(fault.Forbidden,
			"With OPENBOT_SINGLE_USER=true this server answers only as localhost or 127.0.0.1, not as %q.", r.Host)
	}
	origin := r.Header.Get("Origin")
	if slices.ContainsFunc(s.Origins, func(own string) bool { return sameOrigin(own, origin) }) {
		return nil
	}
	own := origin == "" || sameOrigin("http://"+r.Host, origin) || sameOrigin("https://"+r.Host, origin)
	if !own || crossOrigin.Check(r) != nil {
		return fault.New(fault.Forbidden, "This request came from another site and was refused. "+
			"If a proxy serves this one, set OPENBOT_PUBLIC_URL to its address.")
	}
	return nil
}

func sameOrigin(address, origin string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.EqualFold(u.Scheme+"://"+u.Host, origin)
}

// Loopback reports whether a host, with or without its port, is this machine.
func Loopback(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}
