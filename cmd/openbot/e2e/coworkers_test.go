package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted"
)

// keyedAgent is the scripted agent at an origin of its own. It notes the key of each request.
func keyedAgent(t *testing.T) (url string, keys *transcript) {
	keys = new(transcript)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = keys.Write([]byte("[" + r.Header.Get("X-Api-Key") + r.Header.Get("X-Openbot-Agent-Token") + "]"))
		scripted.Agent{}.ServeHTTP(w, r)
	})), keys
}

func TestAnEndpointGetsWorkAndItsKeyOnlyWithEverybodysConsent(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob := s.person("ann@example.test", "user"), s.person("bob@example.test", "user")
	first, firstKeys := keyedAgent(t)
	second, secondKeys := keyedAgent(t)
	approve := func(url string) {
		s.must("POST", "/api/admin/agent-hosts", object{"host": strings.TrimPrefix(url, "http://")})
	}
	refusal := func(who *server, channel string) string {
		r := who.api("POST", "/api/channels/"+channel+"/messages", object{"text": "say Hello"})
		require.Equal(t, http.StatusConflict, r.Status, r.Body)
		return r.text("error")
	}

	coworker := ann.make("/api/agents", object{"name": "Scout", "title": "Scouting", "roleDescription": "Looks round.", "visibility": "public",
		"endpoint": first + "/run?tenant=hush", "auth": object{"header": "x-api-key", "value": "first-key-value"}})
	at, anns, bobs := "/api/agents/"+coworker, ann.channel(coworker), bob.channel(coworker)
	assert.Contains(t, refusal(ann, anns), "administrator must approve")
	assert.Empty(t, firstKeys.String())
	approve(first)
	bob.converse(bobs, "say Hello")
	ann.must("PATCH", at, object{"auth": object{"header": "X-Api-Key", "value": "second-key-value"}})
	bob.converse(bobs, "say Hello")
	assert.Equal(t, "[first-key-value][second-key-value]", firstKeys.String())

	for _, path := range []string{at, at + "/export", "/api/agents", "/bots/" + coworker, "/channel/" + bobs} {
		assert.NotContains(t, bob.must("GET", path, nil).Body, "hush", path)
	}
	assert.Equal(t, http.StatusNotFound, bob.api("PATCH", at, object{"endpoint": second}).Status)
	assert.Equal(t, http.StatusNotFound, bob.api("POST", "/api/agents/test-connection", object{"agentId": coworker}).Status)
	assert.Equal(t, true, ann.must("POST", "/api/agents/test-connection", object{"agentId": coworker, "endpoint": second}).Fields["toolCall"])
	assert.Contains(t, ann.must("POST", "/api/agents/test-connection", object{"endpoint": s.siteURL + "/nowhere"}).text("reason"), "AG-UI endpoint")

	// The move ends Bob's turn, leaves the key behind, and needs his consent as well as the administrator's.
	waiting := bob.say(bobs, `call ask_person {"question": "Which?"}`)
	bob.await(waiting, "waiting")
	assert.Equal(t, false, ann.must("PATCH", at, object{"endpoint": second}).Fields["hasKey"])
	bob.await(waiting, "stopped")
	assert.Contains(t, refusal(ann, anns), "administrator must approve")
	approve(second)
	ann.converse(anns, "say Hello")
	assert.Contains(t, refusal(bob, bobs), "once you agree")
	assert.Contains(t, bob.must("GET", "/channel/"+bobs, nil).Body, "Agree")
	bob.must("POST", at+"/agree", nil)
	bob.await(bob.must("POST", "/api/runs/"+waiting+"/retry", nil).text("runId"), "succeeded")
	assert.Empty(t, strings.Trim(secondKeys.String(), "[]"))

	// A shared computer starts empty each time.
	files := "/api/bots/" + coworker + "/files"
	for range 2 {
		ann.must("POST", "/api/bots/"+coworker+"/tools/computer_write_file", object{"path": "own.txt", "contents": "a"})
		ann.must("PATCH", at, object{"computer": "shared"})
		assert.Empty(t, bob.must("GET", files, nil).Fields["entries"])
		ann.must("POST", "/api/bots/"+coworker+"/tools/computer_write_file", object{"path": "ours.txt", "contents": "a"})
		assert.Contains(t, bob.must("GET", files, nil).Body, "ours.txt")
		ann.must("PATCH", at, object{"computer": "personal"})
	}

	ann.must("PATCH", at, object{"auth": object{"value": "third-key-value"}})
	s.must("POST", "/api/admin/people/"+ann.me("id")+"/remove", nil)
	assert.Contains(t, refusal(bob, bobs), "somebody who has been removed")
	s.must("DELETE", at, nil)
	assert.Contains(t, refusal(bob, bobs), "no longer available")
	assert.Contains(t, bob.messages(bobs), "Hello")
	var live int
	require.NoError(t, s.database().QueryRow(t.Context(), "SELECT count(*) FROM credentials WHERE kind = 'agent' AND revoked_at IS NULL").Scan(&live))
	assert.Zero(t, live)
	assert.NotContains(t, s.dump(""), "key-value")
}
