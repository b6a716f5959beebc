package routines

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/examples/scripted"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/escalation"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	me       = db.LocalAdmin
	patience = 2 * time.Minute
)

// world is a database, a clock that the test sets, a scripted agent that can be broken, and a server.
type world struct {
	*testing.T
	*Service
	now    atomic.Int64
	broken atomic.Bool
}

func newWorld(t *testing.T, now string) *world {
	t.Parallel()
	w := &world{T: t}
	w.set(now)
	agent := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if w.broken.Load() {
			http.Error(out, "broken", http.StatusBadRequest)
			return
		}
		scripted.Agent{}.ServeHTTP(out, r)
	}))
	t.Cleanup(agent.Close)
	store := dbtest.New(t)
	require.NoError(t, roster.New(store, nil).Sync(t.Context(), "test", &tenant.Package{Coworkers: []tenant.Coworker{
		{ID: "clerk", Name: "Clerk", Endpoint: agent.URL}, {ID: "other", Name: "Other", Endpoint: agent.URL},
	}}))
	w.Service = w.server(store)
	w.background(w.Turns.Run)
	return w
}

func (w *world) server(store *db.Store) *Service {
	g := gatewaytest.New(w, store)
	g.Register(escalation.Family())
	rooms := channels.New(store, roster.New(store, g.Audit))
	return New(Config{
		Gateway:  g.Gateway,
		Store:    g.Store,
		Audit:    g.Audit,
		Vault:    g.Vault,
		Pauses:   g.Pauses,
		Disk:     g.Disk,
		Channels: rooms,
		Now:      func() time.Time { return time.Unix(w.now.Load(), 0) },
		Turns: turns.New(turns.Config{
			Store: store, Channels: rooms, Gateway: g.Gateway, Audit: g.Audit, Vault: g.Vault,
			Approvals: g.Approvals, Pauses: g.Pauses, Disk: g.Disk, Telemetry: g.Telemetry, Client: &http.Client{},
		}),
	})
}

func (w *world) replica() *Service { return w.server(dbtest.Replica(w, w.Store)) }

func (w *world) background(run func(context.Context) error) {
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(w, run(w.Context())) })
	w.Cleanup(running.Wait)
}

// set moves the clock to a time of 2027 in UTC, such as "01-04 09:00".
func (w *world) set(now string) {
	at, err := time.Parse("2006-01-02 15:04", "2027-"+now)
	require.NoError(w, err)
	w.now.Store(at.Unix())
}

// sweepAt sweeps at each time, and waits until the turns have ended or wait.
func (w *world) sweepAt(times ...string) {
	for _, now := range times {
		w.set(now)
		require.NoError(w, w.Sweep(w.Context()))
		w.settle()
	}
}

func (w *world) settle() {
	w.until(`SELECT NOT EXISTS (SELECT FROM runs WHERE status IN ` +
		`('queued', 'running') OR (status = 'waiting' AND stop_reason <> ''))`)
}

func (w *world) until(query string) {
	require.Eventually(w, func() (holds bool) {
		return w.Store.Pool.QueryRow(w.Context(), query).Scan(&holds) == nil && holds
	}, patience, 10*time.Millisecond, query)
}

func (w *world) value(query string, args ...any) (text string) {
	require.NoError(w, w.Store.Pool.QueryRow(w.Context(), query, args...).Scan(&text))
	return text
}

func (w *world) create(instruction, when string, more ...func(*Edit)) Routine {
	e := Edit{Coworker: "clerk", Instruction: &instruction, Schedule: &when}
	for _, f := range more {
		f(&e)
	}
	return w.save(e)
}

func (w *world) save(e Edit) Routine {
	r, err := w.Save(w.Context(), me, e)
	require.NoError(w, err)
	return r
}

// history is a routine's, oldest first.
func (w *world) history(r Routine) (lines []string) {
	entries, _, err := w.History(w.Context(), r, 0)
	require.NoError(w, err)
	for _, e := range slices.Backward(entries) {
		lines = append(lines,
			fmt.Sprintf("%s %s %s×%d", e.DueAt.UTC().Format("01-02 15:04"), e.Cause, e.Status, e.Slots))
	}
	return lines
}
