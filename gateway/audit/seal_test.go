package audit

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/fault"
)

func TestTreeAgreesWithTheReference(t *testing.T) {
	var ours tree
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	for n := range int64(130) {
		more, err := tlog.StoredHashes(n, []byte{byte(n)}, reader)
		require.NoError(t, err)
		stored = append(stored, more...)
		want, err := tlog.TreeHash(n+1, reader)
		require.NoError(t, err)
		ours.add(tlog.RecordHash([]byte{byte(n)}))
		require.Equal(t, tlog.Tree{N: n + 1, Hash: want}, ours.head())
	}
}

// A change here would make every existing trail fail its verification.
func TestLeafFormatIsFixed(t *testing.T) {
	e := db.AuditEvent{
		ID: 1700000000000001, CreatedAt: time.UnixMicro(1700000000000001), EventType: "a.b", ActorID: "é",
		Rule: "x < \"\\\n", DecisionID: 7, Folded: true, ContentHash: []byte{1, 255},
	}
	assert.Equal(t,
		`{"id":1700000000000001,"createdAt":"2023-11-14T22:13:20.000001Z","eventType":"a.b","actorUserId":"é",`+
			`"rule":"x < \"\\\u000a","decision":7,"folded":true,"contentHash":"01ff"}`, string(appendLeaf(nil, &e)))
}

func TestReplicasSealOneLog(t *testing.T) {
	first := newLog(t)
	var replicas sync.WaitGroup
	for _, l := range []*Log{first, open(t, dbtest.Replica(t, first.store), Config{})} {
		for range 2 {
			replicas.Go(func() { sealed(t, l, 20) })
		}
	}
	replicas.Wait()
	assert.Equal(t, Report{Rows: 80, Checkpoint: checkpoint(t, first)}, verify(t, first, ""))
}

func TestALateCommitIsSealedAndFed(t *testing.T) {
	l := newLog(t)
	var fed []Event
	var cursor int64
	follow := func() {
		require.NoError(t, l.Seal(t.Context()))
		for events := []Event{{}}; len(events) > 0; fed = append(fed, events...) {
			var err error
			events, cursor, err = l.Feed(t.Context(), cursor, 2)
			require.NoError(t, err)
		}
	}
	require.NoError(t, l.store.Tx(t.Context(), func(q *db.Queries) error {
		require.NoError(t, l.RecordIn(t.Context(), q, click("late")))
		ids := sealed(t, l, 7)
		follow()
		assert.Equal(t, ids, idsOf(fed))
		return nil
	}))
	assert.Empty(t, verify(t, l, "").Findings, "a row that waits for the sealer is no fault")
	follow()
	require.Len(t, fed, 8)
	assert.Equal(t, "late", fed[7].Says())
	assert.EqualValues(t, 8, fed[7].Position)
	assert.Less(t, fed[7].ID, fed[0].ID)
	assert.Empty(t, verify(t, l, "").Findings)
}

func TestRunSealsAndPostsCheckpoints(t *testing.T) {
	posted := make(chan string, 1)
	witness := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case posted <- string(body):
		default:
		}
	}))
	defer witness.Close()
	l := newLog(t)
	wake, cancel := l.store.Subscribe(Topic)
	defer cancel()
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, l.Run(t.Context())) })
	running.Go(func() { l.PostCheckpoints(t.Context(), witness.Client(), witness.URL, 20*time.Millisecond) })
	t.Cleanup(running.Wait)

	record(t, l, click("one"))
	<-wake
	earlier := <-posted
	assert.Equal(t, Report{Rows: 1, Checkpoint: earlier}, verify(t, l, earlier))
}

func TestSealerRejectsWhatTheServerDidNotWrite(t *testing.T) {
	l := newLog(t)
	genuine := record(t, l, click("genuine"))
	changed := record(t, l, click("changed"))
	removed := record(t, l, click("removed"))
	asOwner(t, l, `UPDATE audit_events SET verdict = 'deny' WHERE id = %[2]d; DELETE FROM audit_events WHERE id = %[3]d;
		CREATE TEMP TABLE copy AS SELECT * FROM audit_events WHERE id = %[1]d; UPDATE copy SET id = 5;
		INSERT INTO audit_events SELECT * FROM copy; INSERT INTO audit_unsealed VALUES (5)`, genuine, changed, removed)
	require.NoError(t, l.Seal(t.Context()))

	assert.ElementsMatch(t, []Finding{{Inserted, 5, ""}, {Inserted, changed, ""}, {Removed, removed, ""}},
		verdicts(verify(t, l, "")))
	proof, err := l.Proof(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 1+3, proof.Rows, "the genuine row and three notices")
	assert.Contains(t, proof.Problem, "was not sealed")
}

func TestSealerSignsNoRewrittenTree(t *testing.T) {
	for name, tamper := range map[string]func(t *testing.T, l *Log) *Log{
		"another frontier": func(t *testing.T, l *Log) *Log {
			asOwner(t, l, "UPDATE audit_seals SET frontier = sha256('a') || sha256('b') WHERE size = 10")
			return open(t, l.store, Config{})
		},
		"another key": func(t *testing.T, l *Log) *Log {
			return open(t, l.store, Config{Secret: bytes.Repeat([]byte{8}, 32)})
		},
		"a truncated log": func(t *testing.T, l *Log) *Log {
			asOwner(t, l, "DELETE FROM audit_seals WHERE size = 10")
			return l
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t)
			sealed(t, l, 10)
			l = tamper(t, l)
			record(t, l, click("recording goes on"))
			assert.Equal(t, fault.Conflict, fault.CodeOf(l.Seal(t.Context())))
			assert.EqualValues(t, 1, scalar(t, l, "SELECT count(*) FROM audit_unsealed"))
			proof, err := l.Proof(t.Context())
			require.NoError(t, err)
			assert.Contains(t, proof.Problem, "Sealing has stopped")
		})
	}
}
