package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
	"openbot/gateway/coworkers/agui"
)

// usageOf returns the sum with that id in one of the report's lists.
func (s *server) usageOf(list, id string) object {
	for _, row := range s.must("GET", "/api/admin/usage", nil).Fields[list].([]any) {
		if row.(object)["id"] == id {
			return row.(object)
		}
	}
	require.FailNow(s.t, "no usage", "of %s among %s", id, list)
	return nil
}

func TestTokensAreCountedPricedAndCapped(t *testing.T) {
	reporting := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = agui.Event{Type: agui.RunStarted}.WriteTo(w)
		_, _ = agui.Event{Type: agui.RunFinished, Usage: []agui.Usage{
			{Model: "<theirs>", InputTokens: 3_000_000, CachedInputTokens: 2_000_000, OutputTokens: 500_000}, {Model: "odd\x00", InputTokens: -5, TotalTokens: 7},
		}}.WriteTo(w)
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+reporting, "OPENAI_BASE_URL="+modeltest.Start(t, ""), "BOT_MODEL="+modeltest.Model)
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "No tokens in this month")
	ann := s.person("ann@example.test", "user")
	remote, builtin := ann.channel(remoteCoworker), ann.channel("general-assistant")
	ann.converse(remote, "Hello")
	assert.Equal(t, object{"id": remoteCoworker, "calls": 2.0, "inputTokens": 3_000_007.0, "cachedTokens": 2e6, "outputTokens": 5e5}, s.usageOf("bots", remoteCoworker))

	assert.Equal(t, http.StatusBadRequest, s.api("PUT", "/api/admin/usage/prices", object{"model": "<theirs>", "input": -1, "output": 1}).Status)
	s.must("PUT", "/api/admin/usage/prices", object{"model": "<theirs>", "input": 2, "cached": 0.25, "output": 10})
	assert.InDelta(t, 2+0.5+5, s.usageOf("people", ann.me("id"))["cost"], 1e-9)
	page := s.must("GET", "/admin/usage", nil).Body
	for _, want := range []string{"$7.50+", "ann@example.test", "&lt;theirs&gt;", `<rect class="usage-output" width="1" height="100">`} {
		assert.Contains(t, page, want)
	}
	assert.Contains(t, s.must("GET", "/admin/usage?month=2020-02", nil).Body, "No tokens in this month")

	// What an agent says that it used does not count towards the cap, and the cap does not stop it.
	s.must("PUT", "/api/admin/usage/cap", object{"tokens": 1})
	turn := ann.say(builtin, "say hello")
	ann.await(turn, "succeeded")
	assert.Positive(t, s.usageOf("turns", turn)["outputTokens"])
	turn = ann.say(builtin, "say more")
	ann.await(turn, "failed")
	assert.Contains(t, ann.must("GET", "/api/runs/"+turn, nil).text("error"), "cap on model use is reached")
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "cap is reached")
	ann.converse(remote, "Hello again")

	s.must("PUT", "/api/admin/usage/cap", object{"cost": 1})
	turn = ann.say(builtin, "say unpriced")
	ann.await(turn, "failed")
	assert.Contains(t, ann.must("GET", "/api/runs/"+turn, nil).text("error"), "has no prices")
	s.must("PUT", "/api/admin/usage/prices", object{"model": modeltest.Model, "input": 0, "output": 0})
	ann.converse(builtin, "say at no cost")
	s.must("PUT", "/api/admin/usage/prices", object{"model": modeltest.Model, "input": 1e6, "output": 1e6})
	ann.await(ann.say(builtin, "say priced"), "failed")
	s.must("PUT", "/api/admin/usage/cap", object{})
	ann.converse(builtin, "say free")

	s.must("PUT", "/api/admin/usage/cap", object{"tokens": 0})
	assert.Equal(t, object{"tokens": 0.0, "cost": nil, "share": 1.0}, s.must("GET", "/api/admin/usage", nil).Fields["cap"])
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "Remove the cap")
	ann.await(ann.say(builtin, "say nothing"), "failed")
	s.must("DELETE", "/api/admin/usage/cap", nil)
	ann.converse(builtin, "say free again")
}

func TestASmallModelFillsTheFormAndHearsOfBadArguments(t *testing.T) {
	s := startServer(t)
	s.must("PUT", "/api/admin/model", object{"provider": "compatible", "baseUrl": modeltest.Start(t, ""), "model": modeltest.Model, "contextTokens": 8000})
	assert.Contains(t, s.must("GET", "/admin/model", nil).Body, "8,000 tokens")
	channel := s.channel("general-assistant")
	assert.Contains(t, s.converse(channel, s.order()), "**Done.**")
	assert.Len(t, s.site.Orders(), 1)
	assert.Regexp(t, `I stopped at step.*arguments do not fit`, s.converse(channel, `call computer_navigate {"url": 7}`))
}
