package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
)

func TestDatabaseRefusesToAlterTheAuditLog(t *testing.T) {
	l := newLog(t)
	l.AttachPicture(Entry{Actor: "ada", Decision: sealed(t, l, 1)[0]}, []byte("jpeg"))
	require.NoError(t, l.Flush(t.Context()))
	for _, sql := range []string{
		"UPDATE audit_events SET verdict = 'deny'", "DELETE FROM audit_events", "TRUNCATE audit_events",
		"UPDATE audit_seals SET leaves = ''", "DELETE FROM audit_seals",
		"TRUNCATE audit_seals", "DELETE FROM audit_tallies",
		"UPDATE audit_contents SET payload = '{}'", "DELETE FROM audit_contents", "TRUNCATE audit_contents",
		"UPDATE audit_pictures SET jpeg = ''", "DELETE FROM audit_pictures", "TRUNCATE audit_pictures",
		"SET LOCAL openbot.audit_retention_days = 1; DELETE FROM audit_contents",
		"SET LOCAL openbot.audit_retention_days = 0; DELETE FROM audit_contents",
		"SET LOCAL openbot.audit_erase = 'another'; DELETE FROM audit_contents",
		"SET LOCAL openbot.audit_erase = 'ada'; DELETE FROM audit_events",
	} {
		_, err := l.store.Pool.Exec(t.Context(), sql)
		assert.ErrorContains(t, err, "append-only", sql)
	}
}

func TestRecordIsDurableWhateverTheDatabaseDefault(t *testing.T) {
	l := newLog(t)
	exec(t, l, `ALTER DATABASE %s SET synchronous_commit = off;
		CREATE TABLE commits (event_type text, setting text);
		CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO commits VALUES (NEW.event_type, current_setting('synchronous_commit')); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER watch AFTER INSERT ON audit_events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION watch()`,
		l.store.Pool.Config().ConnConfig.Database)
	l = open(t, dbtest.Replica(t, l.store), Config{})
	require.Zero(t, scalar(t, l, "SELECT count(*) WHERE current_setting('synchronous_commit') = 'on'"))

	record(t, l, Entry{Type: "alone"})
	require.NoError(t, l.store.Tx(t.Context(), func(q *db.Queries) error {
		return l.RecordIn(t.Context(), q, Entry{Type: "within"})
	}))
	assert.EqualValues(t, 2, scalar(t, l, "SELECT count(*) FROM commits WHERE setting = 'on'"))
}

func TestRecordInFollowsItsTransaction(t *testing.T) {
	l := newLog(t)
	undo := errors.New("undo")
	assert.Equal(t, undo, l.store.Tx(t.Context(), func(q *db.Queries) error {
		require.NoError(t, l.RecordIn(t.Context(), q, Entry{Type: "change", Once: "one"}))
		require.ErrorIs(t, l.RecordIn(t.Context(), q, Entry{Type: "change", Once: "one"}), ErrRepeated)
		return undo
	}))
	assert.Empty(t, list(t, l, Filter{}))
}

func TestWaitingRowsShareACommitAndABadOneFailsAlone(t *testing.T) {
	l := newLog(t)
	long := strings.Repeat("é", 1<<20)
	bad := "a\x00b\xff"
	entries := []Entry{
		{
			Type: Type(bad), Actor: bad, Coworker: long, Rule: long,
			Host: long, Once: long + "1", Tallies: []string{bad, long},
			Payload: Payload{
				Says: bad,
				Facts: map[string]any{
					bad: bad, "long": long, "raw": json.RawMessage(`"\ud800\u0000"`), "nan": math.NaN(),
				},
			},
		},
		{Type: "plain", Once: long + "2"}, {Type: "twin", Once: "twin"}, {Type: "twin", Once: "twin"},
	}
	together := func(entries []Entry) []error {
		release := stall(t, l)
		var calls sync.WaitGroup
		calls.Go(func() { record(t, l, Entry{Type: "first"}) })
		awaitStalledWrite(t, l)
		errs := make([]error, len(entries))
		for i, e := range entries {
			calls.Go(func() { _, errs[i] = l.Record(t.Context(), e) })
		}
		require.Eventually(t, func() bool { return len(l.records) == len(entries) }, patience, time.Millisecond)
		release()
		calls.Wait()
		return errs
	}
	errs := together(entries)
	assert.NoError(t, errors.Join(errs[:2]...))
	assert.ElementsMatch(t, []error{nil, ErrRepeated}, errs[2:])
	assert.EqualValues(t, 1,
		scalar(t, l, "SELECT count(DISTINCT xmin::text) FROM audit_events WHERE event_type <> 'first'"))
	assert.EqualValues(t, 1, scalar(t, l, "SELECT count(payload::jsonb) FROM audit_contents"))

	exec(t, l, "ALTER TABLE audit_events ADD CHECK (event_type <> 'poison')")
	errs = together([]Entry{{Type: "a"}, {Type: "poison"}, {Type: "b"}})
	assert.NoError(t, errors.Join(errs[0], errs[2]))
	assert.Error(t, errs[1])

	require.NoError(t, l.Seal(t.Context()))
	assert.Equal(t, Report{Rows: 7, Checkpoint: checkpoint(t, l)}, verify(t, l, ""))
	for once, want := range map[string]bool{long + "1": true, long + "3": false, "": false} {
		got, err := l.Recorded(t.Context(), once)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestRecordGivesUpWithItsContext(t *testing.T) {
	l := newLog(t)
	release := stall(t, l)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { _, err := l.Record(ctx, click("stalled")); result <- err }()
	awaitStalledWrite(t, l)
	cancel()
	assert.ErrorIs(t, <-result, context.Canceled)
	release()
	record(t, l, click("later"))
}

func TestWritesSurviveLostConnections(t *testing.T) {
	l := newLog(t)
	const cut = `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND query LIKE '-- name: AuditAppend%%'`
	record(t, l, click("before"))
	exec(t, l, cut)
	record(t, l, click("after"))

	release := stall(t, l)
	l.RecordAsync(click("retried"))
	awaitStalledWrite(t, l)
	exec(t, l, cut)
	release()
	l.RecordAsync(click("flushed"))
	l.Close()
	assert.EqualValues(t, 4, verify(t, l, "").Rows)
	_, err := l.Record(t.Context(), click("closed"))
	assert.Error(t, err)
}

func TestDroppedNotesAreCounted(t *testing.T) {
	l := newLog(t)
	release := stall(t, l)
	l.RecordAsync(Entry{Type: "note"})
	awaitStalledWrite(t, l)
	for range maxNotes + 3 {
		l.RecordAsync(Entry{Type: "note"})
	}
	release()
	require.NoError(t, l.Flush(t.Context()))
	assert.EqualValues(t, maxNotes+1, scalar(t, l, "SELECT count(*) FROM audit_events WHERE event_type = 'note'"))
	dropped := list(t, l, Filter{Types: []string{string(NotesDropped)}})
	require.Len(t, dropped, 1)
	assert.Contains(t, string(dropped[0].Payload), `"count":3`)
}

func TestReplicasInTheSameMicrosecond(t *testing.T) {
	one := newLog(t)
	two := open(t, one.store, Config{})
	instant := time.Now()
	for _, l := range []*Log{one, two} {
		l.now = func() time.Time { return instant }
	}
	for i := range 3 {
		for name, l := range map[string]*Log{"one": one, "two": two} {
			e := click(fmt.Sprint(name, i))
			e.Once = fmt.Sprint(name, i)
			assert.Equal(t, e.Once, get(t, l, record(t, l, e)).Says())
		}
	}
	require.NoError(t, one.Seal(t.Context()))
	assert.Equal(t, Report{Rows: 6, Checkpoint: checkpoint(t, one)}, verify(t, two, ""))
}

func TestCount(t *testing.T) {
	l := newLog(t)
	order := Entry{Type: ActionAllowed, Coworker: "clerk", Tallies: []string{"order", "order", "click"}}
	record(t, daysAgo(t, l, 2), order)
	record(t, l, order)
	order.Once = "once"
	record(t, l, order)
	_, err := l.Record(t.Context(), order)
	require.ErrorIs(t, err, ErrRepeated)
	record(t, l, Entry{Type: ActionAllowed, Coworker: "other", Tallies: []string{"order"}})

	for window, want := range map[time.Duration]int64{24 * time.Hour: 2, 72 * time.Hour: 3, math.MaxInt64: 3} {
		got, err := l.Count(t.Context(), "clerk", "order", window)
		require.NoError(t, err)
		assert.Equal(t, want, got, window)
	}
}

func TestRedaction(t *testing.T) {
	type login struct{ User, Password string }
	got := encodePayload(&Payload{Facts: map[string]any{
		"says": `a "token": <b>`, "API_KEY": "k",
		"list": []any{map[string]string{"accessToken": "t"}}, "login": login{"ada", "p"},
		"tokens": 5, "run": map[string]int{"tokens": 12},
	}})
	assert.JSONEq(t,
		`{"facts": {"says": "a \"token\": <b>", "API_KEY": "[REDACTED]", "list": [{"accessToken": "[REDACTED]"}],
		"login": {"User": "ada", "Password": "[REDACTED]"}, "tokens": "[REDACTED]", "run": {"tokens": 12}}}`,
		string(got))
}

func TestAnyPayloadIsStorableAndRedacted(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string {
		return string(b)
	}))
	rapid.Check(t, func(t *rapid.T) {
		payload := map[string]any{
			rapid.SampledFrom([]string{"Secret", "client_secret", "TOOL-RESULT"}).Draw(t, "key"): "hunter2",
		}
		for _, name := range rapid.SliceOfN(text, 0, 3).Draw(t, "path") {
			payload = map[string]any{
				name: []any{payload, strings.Repeat(text.Draw(t, "text"), rapid.IntRange(0, 9999).Draw(t, "times"))},
			}
		}
		encoded := encodePayload(&Payload{Facts: payload})
		require.True(t, json.Valid(encoded) && utf8.Valid(encoded))
		require.LessOrEqual(t, len(encoded), maxPayload)
		require.NotContains(t, string(encoded), "hunter2")
		require.NotRegexp(t, `[^\\](\\\\)*\\u0000|[\t\n]`, string(encoded))
	})
}
