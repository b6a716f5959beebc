package audit

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const patience = time.Minute

var secret = bytes.Repeat([]byte{7}, 32)

func open(t testing.TB, store *db.Store, config Config) *Log {
	t.Helper()
	if config.Secret == nil {
		config.Secret = secret
	}
	l, err := New(store, config)
	require.NoError(t, err)
	t.Cleanup(l.Close)
	return l
}

func newLog(t testing.TB) *Log { return open(t, dbtest.New(t), Config{}) }

// daysAgo returns another log on the same database, whose clock is behind.
func daysAgo(t testing.TB, l *Log, days int) *Log {
	past := open(t, l.store, Config{})
	past.now = func() time.Time { return time.Now().AddDate(0, 0, -days) }
	return past
}

func click(says string) Entry {
	return Entry{
		Type: ActionAllowed, Actor: "ada", Coworker: "clerk", Thread: "thread",
		Tool: "computer_click", Verdict: "allow", Rule: "true",
		Host: "shop.example", Payload: Payload{Says: says, Cause: "call"},
	}
}

func record(t testing.TB, l *Log, e Entry) int64 {
	t.Helper()
	id, err := l.Record(t.Context(), e)
	require.NoError(t, err)
	return id
}

// sealed records and seals some clicks, five to a seal.
func sealed(t testing.TB, l *Log, rows int) (ids []int64) {
	t.Helper()
	for i := range rows {
		ids = append(ids, record(t, l, click(fmt.Sprint("Click ", i))))
		if i%5 == 4 || i == rows-1 {
			require.NoError(t, l.Seal(t.Context()))
		}
	}
	return ids
}

func exec(t testing.TB, l *Log, sql string, args ...any) {
	t.Helper()
	_, err := l.store.Pool.Exec(t.Context(), fmt.Sprintf(sql, args...))
	require.NoError(t, err)
}

// asOwner runs statements as the database's owner can: with the triggers off.
func asOwner(t testing.TB, l *Log, sql string, args ...any) {
	t.Helper()
	exec(t, l, "BEGIN; SET LOCAL session_replication_role = replica; "+sql+"; COMMIT", args...)
}

func scalar(t testing.TB, l *Log, sql string) (n int64) {
	t.Helper()
	require.NoError(t, l.store.Pool.QueryRow(t.Context(), sql).Scan(&n))
	return n
}

func get(t testing.TB, l *Log, id int64) Event {
	t.Helper()
	e, err := l.Get(t.Context(), id)
	require.NoError(t, err)
	return e
}

func list(t testing.TB, l *Log, f Filter) (events []Event) {
	t.Helper()
	for e, err := range l.All(t.Context(), f) {
		require.NoError(t, err)
		events = append(events, e)
	}
	return events
}

func idsOf(events []Event) (ids []int64) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func verify(t testing.TB, l *Log, earlier string) Report {
	t.Helper()
	report, err := l.Verify(t.Context(), earlier)
	require.NoError(t, err)
	return report
}

func checkpoint(t testing.TB, l *Log) string {
	t.Helper()
	proof, err := l.Proof(t.Context())
	require.NoError(t, err)
	return proof.Checkpoint
}

// verdicts drops the findings' wording.
func verdicts(report Report) (findings []Finding) {
	for _, f := range report.Findings {
		findings = append(findings, Finding{Kind: f.Kind, Row: f.Row})
	}
	return findings
}

// stall blocks every write until the returned function is called.
func stall(t testing.TB, l *Log) (release func()) {
	tx, err := l.store.Pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = tx.Exec(t.Context(), "LOCK TABLE audit_events IN EXCLUSIVE MODE")
	require.NoError(t, err)
	return func() { require.NoError(t, tx.Rollback(t.Context())) }
}

func awaitStalledWrite(t testing.TB, l *Log) {
	require.Eventually(t, func() bool {
		return scalar(t, l,
			"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
	}, patience, 5*time.Millisecond)
}
