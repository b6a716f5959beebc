package handlers_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAModelsKeyMustHaveAnIDThatIsReadAndARevokedOneIsNotInUse(t *testing.T) {
	p := newProduct(t)
	stray := p.from(p.Admin, "/admin/credentials").Post("/admin/credentials", url.Values{
		"kind": {"model"}, "provider": {"anthropic"}, "keyId": {"my-key"}, "plaintext": {"a-key"},
	})
	assert.Equal(t, http.StatusBadRequest, stray.Status)
	assert.Regexp(t, `name="keyId"[^>]*aria-invalid`, stray.Body)
	assert.Contains(t, stray.Body, "anthropic-api-key")

	const base = "http://127.0.0.1:1/v1"
	stored := p.Admin.Do("POST", "/api/admin/credentials",
		`{"kind": "model", "provider": "openai", "keyId": "`+base+`", "plaintext": "a-key"}`)
	require.Equal(t, http.StatusCreated, stored.Status)
	p.exec("INSERT INTO model_choices (provider, base_url, model) VALUES ('openai', $1, 'small')", base)
	assert.Contains(t, p.Admin.Get("/admin/model").Body, "In use: small")
	p.Admin.Do("DELETE", "/api/admin/credentials/"+stored.JSON()["id"].(string), "")
	page := p.Admin.Get("/admin/model").Body
	assert.NotContains(t, page, "In use")
	assert.Contains(t, page, "has been revoked")
}

func TestAServerThatIsDownIsAskedOnlyTwiceAtSetUp(t *testing.T) {
	p := newProduct(t)
	var asked atomic.Int32
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	refused := p.Admin.Post("/admin/model", url.Values{
		"provider": {"openai"}, "baseUrl": {down.URL}, "model": {"small"}, "do": {"save"},
	})
	assert.Contains(t, refused.Body, "data-problem")
	assert.EqualValues(t, 2, asked.Load())
}

func TestTwoRulesCannotShareANameNorTwoCopiesOfACoworker(t *testing.T) {
	p := newProduct(t)
	refused := p.Admin.Do("PUT", "/api/computers/policy", `{"mode": "enforce", "allow": ["true"],
		"deny": [{"name": "No shell", "when": "intent == 'run_command'"}],
		"ask": [{"name": "no Shell", "when": "intent == 'write_file'"}]}`)
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.Body, "Two rules are called")

	for _, name := range []string{"(copy)", "(copy 2)"} {
		made := p.User.Post("/bots/demo/duplicate", nil).Header.Get("Location")
		assert.Contains(t, p.User.Get(made).Body, name)
	}
}

func TestAColleagueIsToldOfAChartAndDoesNotSeeIt(t *testing.T) {
	p := newProduct(t)
	group := p.User.Post("/group/new", url.Values{"agents": {"demo"}, "people": {p.Admin.Person.Email}})
	channel := strings.TrimSuffix(group.Header.Get("Location"), "/details")
	live := p.watch(p.Admin, channel)
	p.User.Post(channel+"/messages", url.Values{"text": {"say Here"}})
	live.Until("Here")
	p.exec(`INSERT INTO items (id, channel_id, thread_id, run_id, person_id, bot_id, kind, status, text, attachments, tool, args,
			call_id, interrupt, reason, allow_host, rule, approval_id, result, has_image)
		SELECT 'chart', channel_id, thread_id, id, person_id, bot_id, 'call', 'done', 'Showed Salaries', '{}', 'showBarChart', '{"title": "Salaries"}',
			'', false, '', '', '', '', '{}', false
		FROM runs`)
	page := p.Admin.Get(channel).Body
	assert.Contains(t, page, "Only the person who asked can see it")
	assert.NotContains(t, page, "Salaries")
}
