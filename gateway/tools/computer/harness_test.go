package computer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
)

func TestMain(m *testing.M) { computertest.Main(func() { dbtest.Main(m) }) }

// fixture is a coworker with a real computer behind a real gateway.
type fixture struct {
	*desktop.Desktop
	t       testing.TB
	gateway *gatewaytest.Gateway
	guard   *egress.Guard
	caller  calls.Caller
}

func newFixture(t testing.TB) *fixture { return newFixtureWith(t, computers.Settings{}) }

func newFixtureWith(t testing.TB, settings computers.Settings) *fixture {
	store := dbtest.New(t)
	d := &fixture{t: t, gateway: gatewaytest.New(t, store), caller: gatewaytest.Caller(t, store, "clerk")}
	var err error
	d.guard, err = egress.New(t.Context(), store, d.gateway.Audit, egress.Config{})
	require.NoError(t, err)
	d.Desktop = desktoptest.New(t, d.gateway, d.guard, settings)
	return d
}

// site is a loopback server that computers reach by name.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

// site serves each page's HTML at its path. A page that begins "->" is a redirect.
func (d *fixture) site(host string, pages map[string]string) *site {
	return d.serve(host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to, ok := strings.CutPrefix(pages[r.URL.Path], "->"); ok {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", pages[r.URL.Path])
	}))
}

func (d *fixture) serve(host string, handler http.Handler) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	d.t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	d.guard.Alias(host, s.Listener.Addr().String())
	return s
}

func (s *site) got() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.requests, "\n")
}

type answer struct {
	calls.Result
	t      testing.TB
	Text   string
	URL    string
	Stdout string
}

func (d *fixture) call(tool, format string, values ...any) answer {
	d.t.Helper()
	a := answer{t: d.t, Result: d.gateway.Do(d.t.Context(), calls.Request{Caller: d.caller, Tool: toolname.Name("computer_" + tool), Args: json.RawMessage(fmt.Sprintf(format, values...))})}
	var body struct{ Text, URL, Stdout string }
	require.NoError(d.t, json.Unmarshal(a.Body, &body))
	a.Text = body.Text
	a.URL = body.URL
	a.Stdout = body.Stdout
	return a
}

func (d *fixture) must(tool, format string, values ...any) answer {
	d.t.Helper()
	a := d.call(tool, format, values...)
	require.Equal(d.t, calls.Done, a.Status, "%s", a.Body)
	return a
}

func (d *fixture) open(url string) answer {
	d.t.Helper()
	return d.must("navigate", `{"url": %q}`, url)
}

func (d *fixture) rules(lists string) { gatewaytest.SetPolicy(d.t, d.gateway, lists) }

// approve answers the card that a call waits for, and returns what the call then did.
func (d *fixture) approve(waiting answer, secret string) calls.Result {
	d.t.Helper()
	require.Equal(d.t, calls.Pending, waiting.Status, "%s", waiting.Body)
	approval, err := d.gateway.Answer(d.t.Context(), d.caller.Person, waiting.Approval, approvals.Answer{Approve: true, Secret: secret})
	require.NoError(d.t, err)
	result, _ := calls.ResultOf(approval.Approval)
	return result
}

// ref finds a control by its name.
func (a answer) ref(name string) string {
	a.t.Helper()
	return a.find(`\w+`, name)
}

func (a answer) find(role, name string) string {
	a.t.Helper()
	match := regexp.MustCompile(`\[(e\d+) ` + role + ` "` + regexp.QuoteMeta(name) + `"`).FindStringSubmatch(a.Text)
	require.NotNil(a.t, match, "no %q in %s", name, a.Text)
	return match[1]
}

// auditRows returns the given columns of every row, one row to a line.
func (d *fixture) auditRows(columns string) string {
	require.NoError(d.t, d.gateway.Audit.Flush(d.t.Context()))
	var rows string
	require.NoError(d.t, d.gateway.Store.Pool.QueryRow(d.t.Context(), `SELECT string_agg(concat_ws(' ', `+columns+`), E'\n' ORDER BY id)
		FROM audit_events e LEFT JOIN audit_contents c ON c.event_id = e.id`).Scan(&rows))
	return rows
}
