package inside

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"openbot/computers"
	"openbot/computers/browser/traffic"
	"openbot/computers/link"
)

const (
	// ownHeader marks an answer as the proxy's own. It is removed from a site's.
	ownHeader    = "Openbot-Proxy"
	keptFailures = 1024
)

var quiet = log.New(io.Discard, "", 0)

// proxy is an HTTP proxy whose every connection is made by the server.
type proxy struct {
	conn    *link.Conn
	part    computers.Part
	address string
	server  http.Server

	// transports holds an *http.Transport for each client's connection, so that
	// no client gets a connection that was judged for another.
	transports sync.Map

	traffic traffic.Table

	mu       sync.Mutex
	failures map[string]error
}

type clientKey struct{}

func startProxy(conn *link.Conn, part computers.Part, listener net.Listener, address string) *proxy {
	p := &proxy{conn: conn, part: part, address: address, failures: map[string]error{}}
	p.server = http.Server{
		Handler:  p,
		ErrorLog: quiet,
		ConnContext: func(ctx context.Context, client net.Conn) context.Context {
			transport := &http.Transport{DialContext: p.dial, DisableCompression: true, MaxIdleConns: 4}
			p.transports.Store(client, transport)
			return context.WithValue(ctx, clientKey{}, transport)
		},
		ConnState: func(client net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				transport, _ := p.transports.LoadAndDelete(client)
				transport.(*http.Transport).CloseIdleConnections()
			}
		},
	}
	go func() { _ = p.server.Serve(listener) }()
	return p
}

func (p *proxy) close() { _ = p.server.Close() }

func (p *proxy) dial(ctx context.Context, _, hostport string) (net.Conn, error) {
	if command := computers.CommandOf(ctx); command != "" {
		_, stream, err := computers.DialForCommand.Open(ctx, p.conn, computers.CommandDial{
			HostPort: hostport, Command: command,
		})
		return stream, err
	}
	_, stream, err := computers.Dial.Open(ctx, p.conn, hostport)
	if ctx.Err() == nil {
		p.recordFailure(hostport, err)
	}
	return stream, err
}

func (p *proxy) recordFailure(hostport string, failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.failures) >= keptFailures {
		clear(p.failures)
	}
	p.failures[hostport] = failure
}

func addressOf(r *http.Request, usualPort string) string {
	return net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), usualPort))
}

// failure is the error of the last connection to hostport, if it had one.
func (p *proxy) failure(hostport string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[hostport]
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.part == computers.Shell {
		r = r.WithContext(computers.WithCommand(r.Context(), proxyUser(r)))
	}
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	// An invalid host may be spelt one way when it is judged and another when it is sent.
	case r.URL.Scheme == "http" && r.URL.Host != "" && httpguts.ValidHostHeader(r.URL.Host):
		p.forward(w, r)
	default:
		http.Error(w, "This is the computer's proxy. It takes http:// URLs, and CONNECT for all else.",
			http.StatusBadRequest)
	}
}

// proxyUser is the user name in the proxy's address, which each command is given its own id as.
func proxyUser(r *http.Request) string {
	login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	user, _, _ := login.BasicAuth()
	return user
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	hostport := addressOf(r, "443")
	remote, err := p.dial(r.Context(), "tcp", hostport)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = remote.Close()
		return
	}
	if p.part == computers.Browser {
		remote = p.newBrowserTunnel(remote, hostport)
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	link.Join(context.Background(), stdio{buffered, client}, remote)
}

func (p *proxy) forward(w http.ResponseWriter, r *http.Request) {
	w.Header()["Content-Type"] = nil // or the server would guess one where the site gave none
	_ = http.NewResponseController(w).EnableFullDuplex()
	(&httputil.ReverseProxy{
		Transport:     r.Context().Value(clientKey{}).(*http.Transport),
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(_ http.ResponseWriter, r *http.Request, err error) { p.fail(w, r, err) },
		Rewrite:       keepOriginalRequest,
		ModifyResponse: func(response *http.Response) error {
			response.Header.Del(ownHeader)
			if response.StatusCode < http.StatusContinue {
				return fmt.Errorf("the site answered with the status %d, which HTTP does not have", response.StatusCode)
			}
			return nil
		},
	}).ServeHTTP(relay{w}, r)
	// What is in the header by now goes out as trailers.
	w.Header().Del(ownHeader)
	delete(w.Header(), http.TrailerPrefix+ownHeader)
}

// relay keeps ownHeader out of a site's interim answers too.
type relay struct{ http.ResponseWriter }

func (r relay) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r relay) WriteHeader(status int) {
	r.Header().Del(ownHeader)
	r.ResponseWriter.WriteHeader(status)
}

// keepOriginalRequest undoes the tidying that suits a reverse proxy: a site gets the request as it was made.
func keepOriginalRequest(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	if raw := r.In.URL.RawPath; !strings.HasPrefix(raw, "//") {
		r.Out.URL.Opaque = raw
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		r.Out.Header[name] = r.In.Header[name]
	}
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusBadGateway
	kind := link.Failed
	if link.CodeOf(err) == link.Refused {
		status = http.StatusForbidden
		kind = link.Refused
	} else if p.part == computers.Browser && r.Method != http.MethodConnect {
		p.failLoad(w, r)
		return
	}
	w.Header().Set(ownHeader, string(kind))
	http.Error(w, err.Error(), status)
}
