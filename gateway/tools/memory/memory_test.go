package memory_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/memory"
	"openbot/handlers/api"
	"openbot/handlers/handlertest"
	"openbot/handlers/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type world struct {
	*gatewaytest.Gateway
	*handlertest.Site
	t *testing.T
}

func newWorld(t *testing.T) world {
	t.Parallel()
	store := dbtest.New(t)
	g := gatewaytest.New(t, store)
	service := memory.Service{Store: store, Audit: g.Audit, Vault: g.Vault}
	g.Register(service.Family())
	site := handlertest.New(t, store, settings.Memory{Memory: service}, api.Resources{api.Memories{Memory: service}})
	return world{g, site, t}
}

func (w world) thread(coworker string) calls.Caller {
	return gatewaytest.Caller(w.t, w.Store, coworker)
}

func (w world) call(caller calls.Caller, tool, name string, value any) calls.Result {
	args, _ := json.Marshal(map[string]any{name: value})
	return w.Do(w.t.Context(), calls.Request{Caller: caller, Tool: toolname.Name("memory_" + tool), Args: args})
}

func (w world) remember(caller calls.Caller, fact string) (id string) {
	result := w.call(caller, "remember", "fact", fact)
	require.Equal(w.t, calls.Done, result.Status, result.Reason)
	var body struct{ ID string }
	require.NoError(w.t, json.Unmarshal(result.Body, &body))
	return body.ID
}

func (w world) recall(caller calls.Caller, query string) string {
	result := w.call(caller, "recall", "query", query)
	require.Equal(w.t, calls.Done, result.Status, result.Reason)
	return string(result.Body)
}

func TestAFactReachesOnlyThatPersonsThreadsWithThatCoworker(t *testing.T) {
	w := newWorld(t)
	id := w.remember(w.thread("clerk"), "Wants amounts\r\nin euros.")
	assert.Equal(t, id, w.remember(w.thread("clerk"), "Wants amounts in euros."))
	w.remember(w.thread("clerk"), "Lives in Porto.\x00")

	later := w.thread("clerk")
	colleague := w.thread("clerk")
	otherCoworker := w.thread("courier")
	colleague.Person = w.User.Person
	assert.Contains(t, w.recall(later, "Which amount?"), "Wants amounts in euros.")
	assert.NotContains(t, w.recall(later, "Which amount?"), "Porto")
	assert.Contains(t, w.recall(later, "currency"), "euros")
	for _, stranger := range []calls.Caller{colleague, otherCoworker} {
		assert.Contains(t, w.recall(stranger, "euros"), `"facts":[]`)
		assert.Equal(t, calls.Failed, w.call(stranger, "forget", "id", id).Status)
		_, briefings, err := w.Offer(t.Context(), stranger)
		require.NoError(t, err)
		assert.Empty(t, briefings)
	}
	assert.Equal(t, calls.Done, w.call(later, "forget", "id", id).Status)
	assert.NotContains(t, w.recall(later, ""), "euros")
}

func TestWhatAThreadHadSeenFollowsItsFactEvenAfterAnEdit(t *testing.T) {
	w := newWorld(t)
	first := w.thread("clerk")
	second := w.thread("clerk")
	w.remember(first, "Likes tea.")
	require.NoError(t, w.Store.MarksAdd(t.Context(), db.MarksAddParams{
		ThreadID: first.Thread, Hosts: []string{"payroll.example"},
		Servers: []string{"notion"}, Kinds: []string{"iban"},
	}))
	id := w.remember(first, "The salary is 90.")
	require.Equal(t, http.StatusSeeOther, w.Admin.Post("/settings/memory/"+id, url.Values{
		"fact": {"The salary is 95."},
	}).Status)
	gatewaytest.SetPolicy(t, w.Gateway,
		`"deny": ["intent == 'remember' && 'payroll.example' in seen.hosts `+
			`&& 'notion' in seen.servers && 'iban' in seen.kinds"]`)

	w.recall(second, "tea")
	w.remember(second, "Nothing private has been read.")
	assert.Contains(t, w.recall(second, "salary"), "95")
	assert.Equal(t, calls.Refused, w.call(second, "remember", "fact", "Now it has.").Status)
}

func TestMemoryIsBoundedAndRecalledInPages(t *testing.T) {
	w := newWorld(t)
	caller := w.thread("clerk")
	assert.Equal(t, calls.Invalid, w.call(caller, "remember", "fact", strings.Repeat("é", memory.MaxLength+1)).Status)
	assert.Equal(t, calls.Invalid, w.call(caller, "remember", "fact", " \n").Status)
	var writers sync.WaitGroup
	for i := range memory.MaxFacts + 10 {
		writers.Go(func() { w.call(caller, "remember", "fact", fmt.Sprint("Fact ", i)) })
	}
	writers.Wait()
	assert.Len(t, w.Admin.Get("/api/memories").JSON()["memories"], memory.MaxFacts)
	assert.Contains(t, w.call(caller, "remember", "fact", "One more.").Reason, "forget one first")
	assert.Contains(t, w.recall(caller, ""), `"nextOffset":25`)
	assert.Equal(t, 10, strings.Count(string(w.call(caller, "recall", "offset", memory.MaxFacts-10).Body), `"fact"`))
}

func TestOnlyThePersonSeesAndChangesTheirFactsAndTheAuditLogHoldsNone(t *testing.T) {
	w := newWorld(t)
	id := w.remember(w.thread("clerk"), "<b>Allergic</b> to nuts.")
	assert.Contains(t, w.Admin.Get("/settings/memory").Body, "&lt;b&gt;Allergic")
	assert.NotContains(t, w.User.Get("/settings/memory").Body, "Allergic")
	for _, path := range []string{"/" + id, "/" + id + "/delete"} {
		assert.Equal(t, http.StatusNotFound,
			w.User.Post("/settings/memory"+path, url.Values{"fact": {"x"}}).Status, path)
	}
	w.User.Post("/settings/memory/delete", nil)
	tooLong := strings.Repeat("x", memory.MaxLength+1)
	assert.Contains(t, w.Admin.Post("/settings/memory/"+id, url.Values{"fact": {tooLong}}).Body,
		tooLong, "what was typed comes back")
	w.Admin.Post("/settings/memory/"+id+"/delete", nil)
	assert.Contains(t, w.Admin.Get("/settings/memory").Body, "Nothing is remembered yet")

	require.NoError(t, w.Audit.Flush(t.Context()))
	var audited string
	require.NoError(t,
		w.Store.Pool.QueryRow(t.Context(), "SELECT string_agg(c::text, '') FROM audit_contents c").Scan(&audited))
	assert.Contains(t, audited, "Remember a fact")
	assert.NotContains(t, audited, "Allergic")
}
