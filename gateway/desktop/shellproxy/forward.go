package shellproxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"

	"openbot/gateway/policy"
	"openbot/gateway/policy/requests"
)

var quiet = log.New(io.Discard, "", 0)

// serveHTTP forwards a connection's requests, the first of them over remote.
func (c *connection) serveHTTP(ctx context.Context, client net.Conn, remote *peeker) {
	var used atomic.Bool
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		// The site may have hung up while a request was held.
		if !used.Swap(true) && remote.silent() {
			return remote, nil
		}
		conn, err := c.site.Dial(ctx)
		if err != nil || !c.secure {
			return conn, err
		}
		return c.site.handshake(ctx, conn, []string{http1})
	}
	transport := &http.Transport{
		DialContext: dial, DialTLSContext: dial, DisableCompression: true, MaxResponseHeaderBytes: 1 << 20,
	}
	defer transport.CloseIdleConnections()
	serveOne(ctx, client, func(w http.ResponseWriter, r *http.Request) { c.forward(w, r, transport) })
}

// explainTLS answers a connection's requests with why its site cannot be reached.
func (c *connection) explainTLS(ctx context.Context, client net.Conn, cause error) {
	reason := fmt.Sprintf("The server could not make a secure connection to %s, so nothing was sent: %.300v. "+
		"An administrator can add a private authority with OPENBOT_CA_FILE, or exempt the host.",
		c.site.HostPort, cause)
	c.judge.Failed(reason)
	serveOne(ctx, client, func(w http.ResponseWriter, r *http.Request) { refuse(w, r, http.StatusBadGateway, reason) })
}

// serveOne serves HTTP on one connection, until that is closed.
func serveOne(ctx context.Context, conn net.Conn, handler http.HandlerFunc) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{
		Handler: handler, ErrorLog: quiet, DisableGeneralOptionsHandler: true,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	_ = server.Serve(&oneListener{conn: &closeHook{conn, cancel}, done: ctx.Done()})
}

// oneListener accepts one connection, and then waits for done.
type oneListener struct {
	conn     net.Conn
	accepted bool
	done     <-chan struct{}
}

func (l *oneListener) Accept() (net.Conn, error) {
	if l.accepted {
		<-l.done
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *oneListener) Close() error   { return nil }
func (l *oneListener) Addr() net.Addr { return l.conn.LocalAddr() }

// refuse answers in place of the site. It takes the rest of the body, since many programs read no answer before that.
func refuse(w http.ResponseWriter, r *http.Request, status int, reason string) {
	_, _ = io.Copy(io.Discard, r.Body)
	http.Error(w, reason, status)
}

func (c *connection) forward(w http.ResponseWriter, r *http.Request, transport http.RoundTripper) {
	// A server that has many sites goes by the Host header, and the rules by the host that was dialled.
	dialled := policy.PageAt(c.origin()).Host
	if r.Host != "" && policy.PageAt(c.scheme()+"://"+r.Host).Host != dialled {
		refuse(w, r, http.StatusMisdirectedRequest,
			fmt.Sprintf("This connection is to %s, so it takes no request for %.200q.", dialled, r.Host))
		return
	}
	if r.Method == http.MethodConnect || r.URL.Opaque != "" || r.URL.Path == "*" {
		refuse(w, r, http.StatusBadRequest, "A request must be for a path of the site, and not for a tunnel.")
		return
	}
	if strings.EqualFold(r.Header.Get("Upgrade"), "h2c") {
		r.Header.Del("Upgrade") // the offer is optional, and HTTP/2 would not be read
	}
	permit, err := c.admit(r)
	if err != nil {
		refuse(w, r, http.StatusForbidden, err.Error())
		return
	}
	var reported sync.Once
	report := func(sent bool) { reported.Do(func() { permit.report(sent) }) }
	defer report(false)
	trace := &httptrace.ClientTrace{WroteHeaders: func() { report(true) }}

	keys := keyring(permit.Keys)
	if !c.secure || r.Host == "" || r.Header.Get("Upgrade") != "" {
		keys = nil
	}
	scrub := newScrubber(permit.Keys)
	w.Header()["Content-Type"] = nil // or the server would guess one where the site gave none
	_ = http.NewResponseController(w).EnableFullDuplex()
	proxy := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
		Rewrite: func(p *httputil.ProxyRequest) {
			c.address(p)
			keys.swap(p.Out.Header)
			scrub.prepare(p.Out.Header)
		},
		ModifyResponse: scrub.response,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, errSecretInBody) {
				const reason = "This request holds a credential that OpenBot stores, so it was broken off."
				http.Error(w, reason, http.StatusForbidden)
				return
			}
			reason := fmt.Sprintf("No usable answer came from %s, which may have had the request: %v", dialled, err)
			http.Error(w, scrub.text(reason), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(scrub.writer(w), r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	scrub.header(w.Header()) // what is in it by now goes out as trailers
}

// admit has a request judged. What the judge reads of the body is kept, and sent before the rest.
func (c *connection) admit(r *http.Request) (Permit, error) {
	raw := requests.Raw{Method: r.Method, URL: c.origin() + pathOf(r), Header: r.Header}
	if r.URL.RawQuery != "" {
		raw.URL += "?" + r.URL.RawQuery
	}
	var head bytes.Buffer
	if r.ContentLength != 0 {
		raw.Body = io.TeeReader(r.Body, &head)
	}
	permit, err := c.judge.Request(r.Context(), raw)
	if err != nil {
		return permit, err
	}
	if r.Header.Get("Upgrade") != "" {
		tunnel, err := c.judge.Tunnel(r.Context(), raw.URL)
		request := permit
		if err != nil {
			request.report(false)
			return permit, err
		}
		permit.Report = func(sent bool) {
			request.report(sent)
			tunnel.report(sent)
		}
	}
	// These would be sent unjudged.
	r.Trailer = nil
	r.Header.Del("Expect")
	switch {
	case raw.Body == nil:
	case head.Len() > requests.MaxParsed:
		r.Body = io.NopCloser(newBodyGuard(&head, r.Body, permit.Secrets))
	default:
		r.Body = io.NopCloser(io.MultiReader(&head, r.Body))
	}
	return permit, nil
}

// pathOf is a request's path as the command wrote it.
func pathOf(r *http.Request) string {
	if raw := r.URL.RawPath; raw != "" && !strings.HasPrefix(raw, "//") {
		return raw
	}
	return "/" + strings.TrimPrefix(r.URL.EscapedPath(), "/")
}

// address sends a request to the site as it was made, without the tidying that suits a reverse proxy.
func (c *connection) address(p *httputil.ProxyRequest) {
	p.Out.URL.Scheme = c.scheme()
	p.Out.URL.Host = c.site.HostPort
	p.Out.URL.RawQuery = p.In.URL.RawQuery
	if path := pathOf(p.In); !strings.HasPrefix(path, "//") {
		p.Out.URL.Opaque = path
	}
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		p.Out.Header[name] = p.In.Header[name]
	}
}
