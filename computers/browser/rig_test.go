package browser_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/browser/writes"
	"openbot/computers/link"
)

// patience is far more than anything here takes on a loaded machine.
const patience = time.Minute

// rig is a browser with the server's end of its link, and a proxy that reaches only the tests' own sites.
type rig struct {
	conn      *link.Conn
	ended     chan error
	stop      func() error
	coworkers sync.Map // by thread
	// waiting has the threads that wait for a person.
	waiting sync.Map

	mu     sync.Mutex
	dialed []string
}

// sitePorts are the loopback ports of the running test sites.
var sitePorts sync.Map

func startRig(config browser.Config) (*rig, error) {
	var err error
	if config.Executable, err = browser.Find(cmp.Or(config.Executable, os.Getenv("COMPUTER_BROWSER")), config.Full); err != nil {
		return nil, err
	}
	r := &rig{ended: make(chan error, 1)}
	proxy := httptest.NewServer(http.HandlerFunc(r.proxy))
	config.Proxy = proxy.Listener.Addr().String()
	if config.NavigationTimeout == 0 {
		config.NavigationTimeout = patience
		config.ActionTimeout = patience
	}
	near, far := net.Pipe()
	r.conn = link.Server(near)
	browser.Judge.Handle(r.conn, func(_ context.Context, load browser.Load) (browser.Verdict, error) {
		if b, ok := r.coworkers.Load(load.Thread); ok {
			return b.(*coworker).judge(load)
		}
		return browser.Verdict{}, errors.New("unknown thread")
	})
	writes.Handle(r.conn, func(_ context.Context, request *writes.Paused) { _, _ = request.Send() })
	browser.InUse.Handle(r.conn, func(_ context.Context, threads []string) ([]string, error) {
		return slices.DeleteFunc(threads, func(thread string) bool {
			_, waits := r.waiting.Load(thread)
			return !waits
		}), nil
	})
	go r.conn.Serve(context.Background())
	go func() {
		r.ended <- browser.Serve(context.Background(), link.Compartment(far), config)
		_ = far.Close()
	}()
	r.stop = sync.OnceValue(func() error {
		defer proxy.Close()
		_ = r.conn.Close()
		return <-r.ended
	})
	return r, nil
}

// dial takes every host name to loopback, and only to a test site's port.
func (r *rig) dial(ctx context.Context, _, hostport string) (net.Conn, error) {
	r.mu.Lock()
	r.dialed = append(r.dialed, hostport)
	r.mu.Unlock()
	_, port, _ := net.SplitHostPort(hostport)
	if _, ok := sitePorts.Load(port); !ok {
		return nil, errors.New("not a test site")
	}
	return new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+port)
}

func (r *rig) proxy(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect {
		(&httputil.ReverseProxy{
			Rewrite:      func(*httputil.ProxyRequest) {},
			Transport:    &http.Transport{DialContext: r.dial, DisableKeepAlives: true},
			ErrorLog:     log.New(io.Discard, "", 0),
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		}).ServeHTTP(w, request)
		return
	}
	site, err := r.dial(request.Context(), "tcp", request.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	client, _, _ := http.NewResponseController(w).Hijack()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	link.Join(context.Background(), client, site)
}

func (r *rig) hostsDialed() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.dialed)
}

// ownRig starts a browser for one test.
func ownRig(t testing.TB, config browser.Config) *rig {
	if config.Profile == "" {
		config.Profile = t.TempDir()
	}
	r, err := startRig(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.stop() })
	return r
}

// shared serves the tests that need only a thread of their own.
var shared *rig

func TestMain(m *testing.M) {
	profile, err := os.MkdirTemp("", "profile")
	if err == nil {
		shared, err = startRig(browser.Config{Profile: profile})
	}
	if err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := errors.Join(shared.stop(), os.RemoveAll(profile)); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

// pages maps a path to HTML or to a handler. In HTML, OTHER stands for the same site under another name.
type pages map[string]any

// anyPath in pages serves the paths that are not named.
const anyPath = "*"

// site serves pages, and remembers what was asked of it.
type site struct {
	url, other, port string

	mu       sync.Mutex
	requests []string
}

func newSite(t testing.TB, content pages) *site {
	s := &site{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.Path)
		s.mu.Unlock()
		served, ok := content[r.URL.Path]
		if !ok {
			served = content[anyPath]
		}
		switch page := served.(type) {
		case string:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, "<!doctype html>"+strings.ReplaceAll(page, "OTHER", s.other))
		case func(http.ResponseWriter, *http.Request):
			page(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	s.port = openPort(t, server)
	s.url = "http://shop.test:" + s.port
	s.other = "http://other.test:" + s.port
	server.Start()
	return s
}

// openPort lets the proxy reach a server until the test ends.
func openPort(t testing.TB, server *httptest.Server) string {
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	sitePorts.Store(port, true)
	t.Cleanup(func() {
		sitePorts.Delete(port)
		server.CloseClientConnections()
		server.Close()
	})
	return port
}

func (s *site) hits(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(each string) bool { return each != path }))
}

// file serves a body of some type, with further headers as pairs of name and value.
func file(contentType, body string, headers ...string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		_, _ = io.WriteString(w, body)
	}
}

func redirect(to string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) }
}

// echo answers with the form that it was sent.
func echo(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	file("text/plain; charset=utf-8", "Received "+r.Form.Encode())(w, r)
}

// slowly is a server that takes 300 ms to answer.
func slowly(handler func(http.ResponseWriter, *http.Request)) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(300 * time.Millisecond):
			handler(w, r)
		case <-r.Context().Done():
		}
	}
}

// locked asks for HTTP authentication.
func locked(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
	http.Error(w, "Staff only", http.StatusUnauthorized)
}

// never is a server that does not answer.
func never(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
