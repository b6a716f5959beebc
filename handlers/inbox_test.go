package handlers_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
)

const askBeforeCommands = `"ask": [{"name": "Ask first", "when": "intent == 'run_command'"}]`

func TestAnApprovalThroughTheAPIRunsOnce(t *testing.T) {
	p := newProduct(t)
	gatewaytest.SetPolicy(t, p.gateway, askBeforeCommands)
	assert.JSONEq(t, `{"approvals": []}`, p.User.Get("/api/approvals").Body)
	call := p.User.Do("POST", "/api/bots/demo/tools/computer_run_command", `{"command": "echo once >> log; cat log"}`)
	require.Equal(t, http.StatusAccepted, call.Status)
	path := "/api/approvals/" + call.JSON()["approvalId"].(string)
	assert.Len(t, p.User.Get("/api/approvals").JSON()["approvals"], 1)
	assert.Subset(t, p.User.Get(path).JSON(), map[string]any{
		"status": "pending", "kind": "action", "rules": []any{"Ask first"},
	})

	assert.Equal(t, "approved", p.User.Do("POST", path, `{"decision": "approved"}`).JSON()["status"])
	assert.Equal(t, http.StatusConflict, p.User.Do("POST", path, `{"decision": "approved"}`).Status)
	assert.Subset(t, p.User.Get(path).JSON()["result"], map[string]any{"ok": true, "stdout": "once\n"})
}

func TestAnAdministratorApprovesWithoutSeeingTheResult(t *testing.T) {
	p := newProduct(t)
	gatewaytest.SetPolicy(t, p.gateway,
		`"ask": [{"name": "Four eyes", "when": "intent == 'run_command'", "approver": "admin"}]`)
	path := "/api/approvals/" + p.User.Do("POST", "/api/bots/demo/tools/computer_run_command",
		`{"command": "true"}`).JSON()["approvalId"].(string)
	assert.Equal(t, http.StatusForbidden, p.User.Do("POST", path, `{"decision": "approved"}`).Status)
	assert.Contains(t, p.Admin.Get("/inbox").Body, "For user@example.test")
	assert.NotContains(t, p.Admin.Do("POST", path, `{"decision": "approved"}`).JSON(), "result")
	assert.Contains(t, p.User.Get(path).JSON(), "result")
}

func TestCardsAreAnsweredInTheChannelOrTheInbox(t *testing.T) {
	p := newProduct(t)
	gatewaytest.SetPolicy(t, p.gateway, askBeforeCommands)
	inbox := p.User.Live("/inbox/live", "")
	inbox.Until("Nothing waits for you")

	channel := p.begin(p.User, "run echo one\nrun echo two")
	stream := p.watch(p.User, channel)
	card := stream.Until("Approve once")
	assert.Contains(t, card, "Ask first")
	inbox.Until("Run echo one")
	answer := url.Values{"decision": {captured(t, `value="(approved [^"]+)"`, card)}, "from": {"channel"}}
	assert.Equal(t, channel, p.User.Post("/approvals/"+p.waiting(p.User), answer).Header.Get("Location"))
	stream.Until(finished)
	inbox.Until("Nothing waits for you")

	p.User.Post(channel+"/messages", url.Values{"text": {"run echo three"}})
	declined := p.User.Post("/approvals/"+p.waiting(p.User), url.Values{
		"decision": {"declined"}, "note": {"Not today."},
	})
	assert.Equal(t, "/inbox", declined.Header.Get("Location"))
	stream.Until("Not today.")
}

func TestASecretIsAskedForByItsSiteAndFieldAndNeverShown(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "open practice.test/signin\nask for secret into Password\nread")
	stream := p.watch(p.User, channel)
	card := stream.Until(`type="password"`)
	assert.Contains(t, card, "http://practice.test")

	path := "/approvals/" + p.waiting(p.User)
	assert.Equal(t, http.StatusBadRequest, p.User.Post(path, url.Values{"decision": {"approved"}}).Status)
	assert.Equal(t, http.StatusSeeOther, p.User.Post(path, url.Values{
		"decision": {"approved"}, "secret": {"open-sesame"},
	}).Status)
	stream.Until(finished)
	assert.NotContains(t, stream.Seen+p.User.Get(channel).Body+p.User.Get("/api"+path).Body, "open-sesame")
}

func TestAnInterruptsSchemaBecomesAForm(t *testing.T) {
	p := newProduct(t)
	schema := json.RawMessage(`{"type": "object", "required": ["size", "count"], "properties": {
		"count": {"type": "integer"}, "size": {"enum": ["S", "M"]}, "gift": {"type": "boolean"}, "note": {"type": ["string", "null"]}}}`)
	request := calls.Request{Caller: gatewaytest.Caller(t, p.store, "demo"), ID: "interrupt"}
	request.Turn = "run"
	path := "/approvals/" + p.gateway.Interrupt(t.Context(), request, "Which?", schema).Approval
	assert.Regexp(t,
		`(?s)<select name="answer.size".*type="number" name="answer.count".*type="checkbox" name="answer.gift"`,
		p.Admin.Get("/inbox").Body)

	for _, wrong := range []url.Values{
		{"answer.size": {"M"}}, {"answer.size": {"XL"}, "answer.count": {"2"}},
		{"answer.size": {"M"}, "answer.count": {"two"}},
	} {
		wrong.Set("decision", "approved")
		assert.Equal(t, http.StatusBadRequest, p.Admin.Post(path, wrong).Status, wrong)
	}
	p.Admin.Post(path, url.Values{"decision": {"approved"}, "answer.size": {"M"}, "answer.count": {"2"}})
	assert.JSONEq(t, `{"size": "M", "count": 2, "gift": false}`, p.Admin.Get("/api" + path).JSON()["note"].(string))
}

func TestAWebhooksSecretIsShownOnceAndItsAddressNever(t *testing.T) {
	p := newProduct(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	assert.Equal(t, http.StatusBadRequest, p.User.Post("/inbox/webhook", url.Values{"url": {"mailto:x"}}).Status)
	assert.Contains(t, p.User.Post("/inbox/webhook", url.Values{
		"url": {receiver.URL + "/private-path"},
	}).Body, "whsec_")

	page := p.User.Get("/inbox").Body
	assert.Contains(t, page, receiver.Listener.Addr().String())
	assert.NotRegexp(t, "whsec_|private-path", page)
	p.User.Post("/inbox/webhook/remove", nil)
	assert.NotContains(t, p.User.Get("/inbox").Body, receiver.Listener.Addr().String())
}
