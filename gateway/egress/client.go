package egress

import (
	"context"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"openbot/gateway/base/fault"
)

const maxRedirects = 10

// Client is for what the server calls: agents, MCP servers, webhooks and identity providers.
// Every hop is dialled through the guard. It has no overall timeout, since answers may stream.
func (g *Guard) Client() *http.Client { return g.client }

// ProviderClient is for a model provider's address, which only an administrator can set.
// It may reach private addresses, such as a model on this machine, but no metadata address.
func (g *Guard) ProviderClient() *http.Client { return g.providerClient }

// DialProvider is Dial for a server that only an administrator can set, under the rules of ProviderClient.
func (g *Guard) DialProvider(ctx context.Context, hostport string) (net.Conn, error) {
	return g.Dial(ctx, Caller{provider: true}, hostport)
}

func (g *Guard) newClient(who Caller) *http.Client {
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
				return g.Dial(ctx, who, address)
			},
			TLSClientConfig:     g.tls.Clone(),
			TLSHandshakeTimeout: dialTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     90 * time.Second,
		},
	}
}

// checkRedirect drops the caller's headers once a request has left its first origin, since
// any of them may be a credential. Only the two that name media types stay.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fault.New(fault.Unavailable, "%s redirected %d times without an answer.", via[0].URL.Host, maxRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return fault.New(fault.Forbidden,
			"%s redirected from https to an unencrypted address.", via[len(via)-1].URL.Host)
	}
	foreign := func(r *http.Request) bool {
		return r.URL.Scheme != via[0].URL.Scheme || !strings.EqualFold(r.URL.Host, via[0].URL.Host)
	}
	if foreign(next) || slices.ContainsFunc(via, foreign) {
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool {
			return name != "Content-Type" && name != "Accept"
		})
	}
	return nil
}
