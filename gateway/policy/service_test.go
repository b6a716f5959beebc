package policy

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/fault"
)

func open(t testing.TB, store *db.Store, config Config) *Service {
	t.Helper()
	config.Store = store
	config.Audit = audittest.New(t, store)
	k, err := Open(t.Context(), config)
	require.NoError(t, err)
	return k
}

func save(t testing.TB, k *Service, doc Document) {
	t.Helper()
	_, err := k.Save(t.Context(), Edit{Document: doc, Author: db.LocalAdmin, Base: k.Current().Version()})
	require.NoError(t, err)
}

// payloads returns the payloads of the audit rows of a type, oldest first.
func payloads(t *testing.T, store *db.Store, eventType string) (all []string) {
	t.Helper()
	require.NoError(t, store.Pool.QueryRow(t.Context(), `SELECT array_agg(payload::text ORDER BY id)
		FROM audit_events JOIN audit_contents ON event_id = id WHERE event_type = $1`, eventType).Scan(&all))
	return all
}

func TestSavedOutranksTheEnvironmentWhichOutranksTheShipped(t *testing.T) {
	store := dbtest.New(t)
	closed := Config{Environment: `{"mode": "enforce"}`}
	assert.Equal(t, Allow, open(t, store, Config{}).Current().Decide(t.Context(), order()).Verdict)

	k := open(t, store, closed)
	assert.Equal(t, ByDefault, k.Current().Decide(t.Context(), order()).Source)
	save(t, k, denying("form.submits"))
	assert.Equal(t, Deny, open(t, store, closed).Current().Decide(t.Context(), order()).Source)

	loads := payloads(t, store, "computer.policy_loaded")
	require.Len(t, loads, 3)
	for i, origin := range []string{Shipped, FromEnvironment, Saved} {
		assert.Contains(t, loads[i], `"source":"`+origin+`"`)
	}

	_, err := Open(t.Context(), Config{Store: store, Environment: `{"mode": "enforce", "deny": ["page.hots == 1"]}`})
	assert.ErrorContains(t, err, "AGENT_COMPUTER_POLICY: The policy's deny rule 1")
}

func TestASaveReachesOtherReplicas(t *testing.T) {
	store := dbtest.New(t)
	here := open(t, store, Config{})
	there := open(t, dbtest.Replica(t, store), Config{})
	save(t, here, denying("true"))
	assert.EqualValues(t, 1, here.Current().Version())
	for changed := there.Changes(); there.Current().Version() == 0; changed = there.Changes() {
		<-changed
	}
	assert.Equal(t, Deny, there.Current().Decide(t.Context(), order()).Verdict)
}

func TestOfSeveralEditorsOneWins(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	var editors sync.WaitGroup
	codes := make([]fault.Code, 4)
	for i := range codes {
		editors.Go(func() {
			codes[i] = "saved"
			if _, err := k.Save(t.Context(), Edit{Document: denying("true"), Author: db.LocalAdmin}); err != nil {
				codes[i] = fault.CodeOf(err)
			}
		})
	}
	editors.Wait()
	assert.ElementsMatch(t, []fault.Code{"saved", fault.Conflict, fault.Conflict, fault.Conflict}, codes)
	assert.Len(t, payloads(t, k.store, "computer.policy_changed"), 1)
}

func TestRollingBackIsAnAuditedVersion(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	save(t, k, denying("form.submits"))
	save(t, k, denying("false"))
	p, err := k.RollBack(t.Context(), 1, db.LocalAdmin, 2)
	require.NoError(t, err)
	assert.Equal(t, denying("form.submits"), p.Document())

	versions, err := k.Versions(t.Context(), 100, 2)
	require.NoError(t, err)
	require.Len(t, versions, 2)
	assert.Equal(t, []any{int64(3), "Administrator", "Rolled back to version 1"}, []any{
		versions[0].Version, versions[0].Author, versions[0].Note,
	})
	assert.Contains(t, payloads(t, k.store, "computer.policy_changed")[2],
		`[{"list":"deny","after":"form.submits"},{"list":"deny","before":"false"}]`)

	_, err = k.RollBack(t.Context(), 9, db.LocalAdmin, 3)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
}

func TestASaveThatCannotBeAuditedChangesNothing(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	_, err := k.store.Pool.Exec(t.Context(),
		`CREATE TRIGGER broken BEFORE INSERT ON audit_events EXECUTE FUNCTION audit_refuse()`)
	require.NoError(t, err)
	_, err = k.Save(t.Context(), Edit{Document: denying("true"), Author: db.LocalAdmin})
	require.Error(t, err)
	_, err = k.Version(t.Context(), 1)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	assert.Equal(t, Shipped, k.Current().Origin())
}

func TestAnUnreadableSavedPolicyPermitsNothingUntilMended(t *testing.T) {
	store := dbtest.New(t)
	document := json.RawMessage(`{"mode": "dry-run", "deny": ["gone.field"], "allow": ["true"]}`)
	require.NoError(t, store.PolicyCreate(t.Context(), db.PolicyCreateParams{Version: 1, Document: document}))
	k := open(t, store, Config{})
	d := k.Current().Decide(t.Context(), order())
	assert.False(t, d.CarriedOut)
	assert.ErrorContains(t, d.Err, "gone.field")

	save(t, k, denying())
	assert.True(t, k.Current().Decide(t.Context(), order()).CarriedOut)
}

func TestTheDeciderMustAlsoAgree(t *testing.T) {
	var answer, question atomic.Value
	silence, giveUp := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		question.Store(r.URL.Path + " " + r.Header.Get("Authorization") + " " + string(body))
		if answer.Load() == "" {
			giveUp()
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, answer.Load().(string))
	}))
	defer server.Close()
	k := open(t, dbtest.New(t), Config{Decider: Decider{URL: server.URL, Token: "t", Client: server.Client()}})

	answer.Store(`{"decision": true}`)
	assert.Equal(t, Allow, k.Current().Decide(t.Context(), order()).Verdict)
	assert.Regexp(t,
		`^/access/v1/evaluation Bearer t .*"resource":\{"id":"www.shop.example:8443","type":"host"\}`, question.Load())
	assert.NotRegexp(t, `id=7|amount`, question.Load())

	save(t, k, denying("true"))
	assert.Equal(t, Deny, k.Current().Decide(t.Context(), order()).Source, "it cannot widen")

	save(t, k, Document{Mode: DryRun, Allow: rules("true")})
	answer.Store(`{"decision": false, "context": {"reason": "Not on Saturdays."}}`)
	assert.Equal(t, Decision{Verdict: Deny, Mode: DryRun, Source: ByDecider, Message: "Not on Saturdays."},
		k.Current().Decide(t.Context(), order()))
	answer.Store(`{"decision": false, "context": {"reason_admin": {"en": "Rule 7"}, "reason_user": {"de-403": ` +
		`"Nein.", "en-403": "No."}}}`)
	assert.Equal(t, "No.", k.Current().Decide(t.Context(), order()).Message)
	for _, unclear := range []string{`{}`, `{"decision": "true"}`, `<html>`, ""} {
		answer.Store(unclear)
		d := k.Current().Decide(silence, order())
		assert.Equal(t, []any{ByDecider, false, true}, []any{d.Source, d.CarriedOut, d.Err != nil}, unclear)
	}
}
