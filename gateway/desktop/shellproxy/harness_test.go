package shellproxy_test

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "get" {
		get(os.Args[2])
		return
	}
	computertest.Main(func() { dbtest.Main(m) })
}

// fixture is a real shell behind a real gateway with the shipped policy.
type fixture struct {
	*desktop.Desktop
	t       *testing.T
	gateway *gatewaytest.Gateway
	guard   *egress.Guard
	caller  calls.Caller
	// sites signs the test's sites. The server trusts it, and the shell does not.
	sites *shellproxy.Authority
}

// How long a request is held: past any test's end, or hardly at all.
const patient, impatient = time.Hour, time.Nanosecond

func newFixture(t *testing.T, patience time.Duration) *fixture {
	store := dbtest.New(t)
	f := &fixture{t: t, gateway: gatewaytest.New(t, store), caller: gatewaytest.Caller(t, store, "clerk")}
	var err error
	f.sites, err = shellproxy.NewAuthority()
	require.NoError(t, err)
	f.guard, err = egress.New(t.Context(), store, f.gateway.Audit, egress.Config{CA: f.sites.PEM()})
	require.NoError(t, err)
	f.Desktop = desktoptest.NewWithDriver(t, f.gateway, f.guard, computertest.Driver(t), computers.Settings{},
		func(c *desktop.Config) { c.CommandPatience = patience })
	return f
}

// site is a loopback server that keeps what it receives.
type site struct {
	mu       sync.Mutex
	requests []string
}

// site serves a host over both HTTP and HTTPS. With no handler it answers "done".
func (f *fixture) site(host string, handler http.HandlerFunc) *site {
	return f.siteSignedBy(f.sites, host, host, handler)
}

func (f *fixture) siteSignedBy(authority *shellproxy.Authority, name, host string, handler http.HandlerFunc) *site {
	s := &site{}
	keep := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := r.Method + " " + r.RequestURI + " " + r.Header.Get("Authorization")
		if handler == nil {
			body, _ := io.ReadAll(r.Body)
			line += string(body)
		}
		s.mu.Lock()
		s.requests = append(s.requests, strings.TrimSpace(line))
		s.mu.Unlock()
		if handler == nil {
			_, _ = io.WriteString(w, "done")
			return
		}
		handler(w, r)
	})
	certificate, err := authority.Issue(name)
	require.NoError(f.t, err)
	plain := httptest.NewServer(keep)
	secure := httptest.NewUnstartedServer(keep)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	f.t.Cleanup(plain.Close)
	f.t.Cleanup(secure.Close)
	f.guard.Alias(host+":80", plain.Listener.Addr().String())
	f.guard.Alias(host+":443", secure.Listener.Addr().String())
	return s
}

func (s *site) got() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type exit struct {
	Stdout, Stderr string
	ExitCode       int
	Notes          []string
	Blocked        []struct{ Host, Rule string }
	result         calls.Result
}

// start runs a command in the background.
func (f *fixture) start(command string) <-chan exit {
	args, _ := json.Marshal(map[string]string{"command": command})
	request := calls.Request{Caller: f.caller, Tool: toolname.RunCommand, Args: args}
	ended := make(chan exit, 1)
	go func() {
		e := exit{result: f.gateway.Do(f.t.Context(), request)}
		_ = json.Unmarshal(e.result.Body, &e)
		ended <- e
	}()
	return ended
}

func (f *fixture) run(command string) exit {
	f.t.Helper()
	e := <-f.start(command)
	require.Equal(f.t, calls.Done, e.result.Status, "%s", e.result.Body)
	return e
}

// must runs a command that is to succeed, and returns what it printed.
func (f *fixture) must(command string) string {
	f.t.Helper()
	e := f.run(command)
	require.Zero(f.t, e.ExitCode, "%s", e.result.Body)
	return e.Stdout
}

func (f *fixture) inbox() []approvals.Approval {
	waiting, err := f.gateway.Approvals.Inbox(f.t.Context(), f.caller.Person)
	require.NoError(f.t, err)
	return waiting
}

// asked waits for the one approval in the person's inbox.
func (f *fixture) asked() approvals.Approval {
	f.t.Helper()
	wake, cancel := f.gateway.Store.Subscribe(approvals.Topic)
	defer cancel()
	for {
		if waiting := f.inbox(); len(waiting) > 0 {
			require.Len(f.t, waiting, 1)
			return waiting[0]
		}
		select {
		case <-wake:
		case <-time.After(time.Minute):
			require.FailNow(f.t, "nobody was asked")
		}
	}
}

func (f *fixture) answer(asked approvals.Approval, answer approvals.Answer) calls.Result {
	f.t.Helper()
	answered, err := f.gateway.Answer(f.t.Context(), f.caller.Person, asked.ID, answer)
	require.NoError(f.t, err)
	result, _ := calls.ResultOf(answered.Approval)
	return result
}

var approve = approvals.Answer{Approve: true}

func (f *fixture) auditLog() string {
	require.NoError(f.t, f.gateway.Audit.Flush(f.t.Context()))
	var rows string
	require.NoError(f.t, f.gateway.Store.Pool.QueryRow(f.t.Context(), `SELECT string_agg(concat(e, c), E'\n' ORDER BY id)
		FROM audit_events e LEFT JOIN audit_contents c ON c.event_id = e.id`).Scan(&rows))
	return rows
}
