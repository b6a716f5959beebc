package connectors

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors/mcptest"
)

const partTool = "read_tool_result"

func TestMain(m *testing.M) { dbtest.Main(m) }

const admin = db.LocalAdmin

// world is the service behind a real gateway, whose rules allow everything, and a coworker that calls it.
type world struct {
	*Service
	t       testing.TB
	gateway *gatewaytest.Gateway
	caller  calls.Caller
}

func newWorld(t testing.TB) *world {
	w := worldOn(t, dbtest.New(t), egress.Config{EndpointHosts: []string{"127.0.0.1"}})
	gatewaytest.SetPolicy(t, w.gateway, "")
	return w
}

func worldOn(t testing.TB, store *db.Store, network egress.Config) *world {
	g := gatewaytest.New(t, store)
	guard, err := egress.New(t.Context(), store, g.Audit, network)
	require.NoError(t, err)
	people := accounts.New(accounts.Config{
		Store: store, Audit: g.Audit, Vault: g.Vault, Client: guard.Client(), PublicURL: "https://openbot.test",
	})
	service, err := New(t.Context(), Config{
		Gateway: g.Gateway, Store: g.Store, Audit: g.Audit, Vault: g.Vault,
		Accounts: people, Client: guard.Client(), PublicURL: "https://openbot.test",
	})
	require.NoError(t, err)
	t.Cleanup(service.Close)
	g.Register(service.Family())
	return &world{Service: service, t: t, gateway: g, caller: gatewaytest.Caller(t, store, "clerk")}
}

// withNotes has the server "notes", whose tool "note" the coworker holds.
func withNotes(t testing.TB) (*world, *mcptest.Server) {
	w, server := newWorld(t), mcptest.New(t)
	w.add(Draft{ID: "notes", URL: server.URL})
	w.grant("note")
	return w, server
}

const note = "mcp__notes__note"

func (w *world) add(draft Draft) *Server {
	w.t.Helper()
	server, err := w.Add(w.t.Context(), admin, draft)
	require.NoError(w.t, err)
	return server
}

// tool is one of the first server's.
func (w *world) tool(name string) *Tool {
	w.t.Helper()
	tool, err := w.Servers()[0].Tool(name)
	require.NoError(w.t, err, w.Servers()[0].Problem)
	return tool
}

func (w *world) grant(names ...string) {
	w.t.Helper()
	for _, name := range names {
		require.NoError(w.t,
			w.SetGrants(w.t.Context(), admin, w.Servers()[0], w.caller.Coworker, []string{w.tool(name).Digest}, nil))
	}
}

func (w *world) markRead(name string) {
	require.NoError(w.t, w.SetEffect(w.t.Context(), admin, w.Servers()[0], w.tool(name).Digest, Read))
}

func (w *world) refresh() { require.NoError(w.t, w.Refresh(w.t.Context(), admin, w.Servers()[0].ID)) }

// as is the world for another person, in a thread of their own.
func (w *world) as(person string) *world {
	other := *w
	other.caller = gatewaytest.Caller(w.t, w.store, w.caller.Coworker.ID)
	_, err := w.store.Pool.Exec(w.t.Context(),
		`INSERT INTO people (id, email, name, role) VALUES ($1, $1, $1, 'user')`, person)
	require.NoError(w.t, err)
	other.caller.Person.ID = person
	return &other
}

// outcome is a result with its body read.
type outcome struct {
	calls.Result
	Text, ResultID, Untrusted string
	Parts                     int
}

// expect makes a call that must end with the status.
func (w *world) expect(status calls.Status, tool, args string) (out outcome) {
	w.t.Helper()
	result := w.gateway.Do(w.t.Context(), calls.Request{
		Caller: w.caller, Tool: toolname.Name(tool), Args: json.RawMessage(args),
	})
	require.Equal(w.t, status, result.Status, "%.500s", result.Body)
	require.NoError(w.t, json.Unmarshal(result.Body, &out))
	out.Result = result
	return out
}

// note calls the tool of withNotes.
func (w *world) note(status calls.Status) outcome {
	w.t.Helper()
	return w.expect(status, note, `{"text":"a private thought"}`)
}

// auditEvents returns the rows whose type matches the pattern, each as its type and payload.
func (w *world) auditEvents(pattern string) []string {
	require.NoError(w.t, w.gateway.Audit.Flush(w.t.Context()))
	rows, _ := w.store.Pool.Query(w.t.Context(),
		`SELECT event_type || ' ' || payload FROM audit_events JOIN audit_contents `+
			`ON event_id = id WHERE event_type ~ $1 ORDER BY id`, pattern)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(w.t, err)
	return found
}

func (w *world) offered() (names []string, briefing string) {
	tools, briefings, err := w.gateway.Offer(w.t.Context(), w.caller)
	require.NoError(w.t, err)
	for _, tool := range tools {
		names = append(names, string(tool.Name))
	}
	for _, b := range briefings {
		briefing += b.Family + ": " + b.Text
	}
	return names, briefing
}

func (w *world) eventually(condition func() bool) {
	w.t.Helper()
	require.Eventually(w.t, condition, time.Minute, 10*time.Millisecond)
}
