package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/people/accounts/accountstest"
	"openbot/gateway/tools/connectors/mcptest"
)

const notesTool = "/api/admin/plugins/notes/tools/note"

// notes adds a server whose one tool, a write, the remote coworker holds.
func (s *server) notes() *mcptest.Server {
	notes := mcptest.New(s.t)
	s.must("POST", "/api/admin/plugins", object{"id": "notes", "title": "Notes", "url": notes.URL})
	s.must("PUT", notesTool+"/grants/"+remoteCoworker, nil)
	return notes
}

func connectorSamples(s *server, witness *transcript) map[string]sample {
	notes := s.notes()
	s.must("PATCH", notesTool, object{"effect": "read"})
	notes.Next("tools/call", mcptest.Says(strings.Repeat("long ", 10_000)), func(http.ResponseWriter, mcptest.Request) { fmt.Fprintln(witness, "a note") })
	long := s.tool(remoteCoworker, "mcp__notes__note", object{"text": "x"}).text("resultId")
	return map[string]sample{"mcp__notes__note": {remoteCoworker, object{"text": "x"}}, "read_tool_result": {remoteCoworker, object{"resultId": long, "part": 2}}}
}

// connector is one that can be added without reaching its vendor.
func (w *world) connector() string {
	w.api("POST", "/api/admin/plugins", object{"id": "google-drive", "clientId": "openbot", "clientSecret": w.secret()})
	return "google-drive"
}

func TestAnAdministratorConnectsAnOAuthServerAndRenewsALapsedGrant(t *testing.T) {
	t.Parallel()
	s, oauth := startServer(t), accountstest.New(t)
	notes, b := mcptest.New(t, oauth.Protect), s.tab()
	b.open("/admin/plugins/new")
	b.write("[name=id]", "notes")
	b.write("[name=url]", notes.URL)
	b.script(`document.querySelector('[value=user-oauth]').click()`)
	b.press("Add connector")
	b.see("Connect yours")
	b.press("Connect notes")
	b.see("Saves a note.")
	b.open("/admin/plugins/notes?bot=" + remoteCoworker)
	b.script(`document.querySelector('[name=tool]').click()`)
	b.press("Save grants")
	b.see("The grants are saved.")

	channel := s.channel(remoteCoworker)
	turn := s.say(channel, `call mcp__notes__note {"text": "Buy <b>milk</b>"}`)
	b.open("/channel/" + channel)
	b.until(`document.querySelector('.request .facts').innerText.includes('Buy <b>milk</b>')`)
	b.press("Approve once")
	s.await(turn, "succeeded")
	require.Len(t, notes.Received("tools/call"), 1)
	assert.Contains(t, s.sent.String(), `"openbotDeploymentTools":["mcp__notes__note","read_tool_result"]`)
	assert.Contains(t, s.sent.String(), "Connectors that you hold: notes")
	ann := s.person("ann@example.test", "user")
	assert.Contains(t, ann.converse(ann.channel(remoteCoworker), `call mcp__notes__note {"text": "x"}`), "has not connected")

	notes.List(true, strings.Replace(mcptest.Note, "Saves a note.", "<img src=x> Sends it on.", 1))
	eventually(t, "the lapse", func() bool { return strings.Contains(s.must("GET", "/api/admin/plugins", nil).Body, `"lapsed":true`) })
	b.open("/admin/plugins/notes/tools/note")
	b.until(`document.querySelector('del').innerText.includes('Saves a note.') && document.querySelector('ins').innerText.includes('<img src=x> Sends it on.')`)
	b.press("Renew for Risk Analyst")
	b.see("Granted.")
	assert.Contains(t, s.must("GET", "/api/admin/plugins", nil).Body, `"lapsed":false`)
	b.open("/admin/plugins/notes?bot=" + remoteCoworker)
	b.script(`document.querySelector('[name=tool]').click()`)
	b.press("Save grants")
	b.see("The grants are saved.")
	assert.Contains(t, s.must("GET", "/api/admin/plugins", nil).Body, `"grants":[]`)
	token := strings.TrimPrefix(notes.Received("tools/call")[0].HTTP.Header.Get("Authorization"), "Bearer ")
	assert.NotContains(t, s.dump("")+s.sent.String()+s.log.String(), token)
}

func TestTheOfficialClientFillsTheOrderFormAndMeetsARefusal(t *testing.T) {
	t.Parallel()
	s := startServer(t, "OPENBOT_MCP_APPROVAL_WAIT=50ms")
	s.neverAsk()
	endpoint, ann := s.url+"/mcp/bots/"+remoteCoworker, s.person("ann@example.test", "user")
	assert.Equal(t, http.StatusUnauthorized, s.apiAs("obot_unknown", "POST", "/mcp/bots/"+remoteCoworker, "{}").Status)
	client, greeting := mcptest.Connect(t, endpoint, ann.token)
	require.Contains(t, greeting.Instructions, "A refusal is final", greeting.Error)
	assert.Contains(t, client.List().Tools, struct{ Name string }{"computer_fill_form"})
	assert.Contains(t, client.Call("no_such_tool", nil).Error, "no tool called")

	call := func(fails bool, name string, args object) (result reply) {
		t.Helper()
		answer := client.Call(name, args)
		require.Empty(t, answer.Error)
		result.Body = answer.Content[0].Text
		require.Equal(t, fails, answer.IsError, result.Body)
		require.NoError(t, json.Unmarshal([]byte(result.Body), &result.Fields))
		return result
	}
	// fill returns the arguments of the click that would order.
	fill := func() object {
		page := call(false, "computer_navigate", object{"url": s.siteURL + "/order"}).text("text")
		ref := func(name string) string {
			return regexp.MustCompile(`\[(e\d+) \w+ "` + name).FindStringSubmatch(page)[1]
		}
		call(false, "computer_fill_form", object{"fields": []object{{"ref": ref("Name"), "value": "Front desk"}, {"ref": ref("Email"), "value": "desk@example.com"},
			{"ref": ref("Product"), "value": "Desk lamp"}, {"ref": ref("Quantity"), "value": "2"}}})
		return object{"ref": ref("Place order")}
	}
	assert.Contains(t, call(false, "computer_click", fill()).Body, "Order 1001 is confirmed")
	require.Len(t, s.site.Orders(), 1)
	picture := client.Call("computer_screenshot", nil).Content[1]
	assert.Equal(t, []string{"image", "image/jpeg", "image/jpeg"}, []string{picture.Type, picture.MimeType, http.DetectContentType(picture.Data)})
	b := s.tabOf("ann@example.test")
	b.open("/settings/your-own-agent/" + remoteCoworker)
	b.until("document.querySelector('#picture').naturalWidth && document.querySelector('#address').value.includes('/order')")
	b.press("Take the wheel")
	b.see("You are driving.")
	assert.Contains(t, call(true, "computer_key", object{"key": "Tab"}).Body, "humanHasControl")
	b.press("Hand back")
	b.see("Take the wheel")

	s.rules(`"deny": [{"name": "No orders", "when": "form.submits"}]`)
	click := fill()
	assert.Equal(t, "No orders", call(true, "computer_click", click).text("rule"))
	assert.Contains(t, s.must("GET", "/api/admin/audit-events?eventType=computer.action_refused", nil).Body, ann.me("id"))

	s.rules(`"ask": ["form.submits"]`)
	wait := object{"approvalId": call(true, "computer_click", click).text("approvalId")}
	assert.Equal(t, wait["approvalId"], call(true, "computer_click", click).text("approvalId"), "sent again, it joins the first")
	assert.Contains(t, call(true, "wait_for_approval", wait).Body, s.url+"/inbox")
	require.Len(t, s.site.Orders(), 1)
	ann.must("POST", "/api/approvals/"+ann.waiting(), object{"decision": "approved"})
	for range 2 {
		assert.Contains(t, call(false, "wait_for_approval", wait).Body, "Order 1002 is confirmed")
	}
	wait = object{"approvalId": call(true, "computer_click", fill()).text("approvalId")}
	ann.must("POST", "/api/approvals/"+ann.waiting(), object{"decision": "declined"})
	assert.Contains(t, call(true, "wait_for_approval", wait).Body, "declined")
	assert.Contains(t, call(true, "wait_for_approval", object{"approvalId": "x"}).Body, "No call of yours")
	assert.Len(t, s.site.Orders(), 2)
}

func TestARemoteAgentCallsAToolBackWhileItsRunIsLive(t *testing.T) {
	t.Parallel()
	assertions, finish := make(chan string, 1), make(chan struct{})
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ ForwardedProps struct{ OpenbotRun string } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&in))
		assertions <- in.ForwardedProps.OpenbotRun
		select {
		case <-finish:
		case <-t.Context().Done():
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {\"type\":\"RUN_STARTED\"}\n\ndata: {\"type\":\"RUN_FINISHED\"}\n\n")
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent, "AGENT_TOOL_TOKEN=the-shared-token")
	notes, tokenPath := s.notes(), "/api/agents/"+remoteCoworker+"/callback-token"
	assert.Equal(t, http.StatusNotFound, s.person("ann@example.test", "user").api("POST", tokenPath, nil).Status)
	assert.Contains(t, s.must("POST", "/agents/"+remoteCoworker+"/callback-token", nil).Body, "obot_agt_")
	old, token := s.must("POST", tokenPath, nil).text("token"), s.must("POST", tokenPath, nil).text("token")
	require.Regexp(t, `^obot_agt_[\w-]{43}$`, token)
	turn := s.say(s.channel(remoteCoworker), "Take a note.")
	assertion := <-assertions
	back := func(token, name, assertion string) string {
		body, _ := json.Marshal(object{"name": name, "args": object{"text": "hi"}, "run": assertion})
		request, _ := http.NewRequestWithContext(t.Context(), "POST", s.url+"/api/agent-tools/call", strings.NewReader(string(body)))
		request.Header.Set("x-openbot-agent-token", token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(answer))
	}
	const note, noted = "mcp__notes__note", `200 {"text":"got {\"text\":\"hi\"}","isError":false}` + "\n"

	assert.Regexp(t, "^401", back(old, note, assertion))
	assert.Regexp(t, "^401", back(token, note, "x"+assertion))
	assert.Regexp(t, "^403", back(s.must("POST", "/api/agents/knowledge/callback-token", nil).text("token"), note, assertion))
	assert.Regexp(t, "^400", back(token, "", assertion))
	for _, name := range []string{"computer_list_files", "mcp__notes__other"} {
		assert.Regexp(t, `^200 {"text":"Refused\. .*"isError":true`, back(token, name, assertion))
	}

	answers := make(chan string)
	for _, c := range [][2]string{{"approved", regexp.QuoteMeta(noted)}, {"declined", `^200 {"text":"Refused\. The person declined`}} {
		go func() { answers <- back(token, note, assertion) }()
		s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": c[0]})
		assert.Regexp(t, c[1], <-answers)
	}
	s.rules(`"deny": ["run.actions >= 4"]`)
	assert.Equal(t, noted, back("the-shared-token", note, assertion))
	assert.Contains(t, back(token, note, assertion), "Refused by the rule")
	var inRun int
	require.NoError(t, s.database().QueryRow(t.Context(), `SELECT count(*) FROM audit_events e JOIN runs r ON r.id = e.run_id AND r.thread_id = e.thread_id
		WHERE event_type = 'mcp.call_allowed' AND r.id = $1`, turn).Scan(&inRun))
	assert.Equal(t, 2, inRun)

	s.rules(`"deny": []`)
	s.must("DELETE", tokenPath, nil)
	assert.Regexp(t, "^401", back(token, note, assertion))
	close(finish)
	s.await(turn, "succeeded")
	assert.Regexp(t, "^401 .*no longer under way", back("the-shared-token", note, assertion))
	assert.Len(t, notes.Received("tools/call"), 2)
	eventually(t, "the refusals in the audit log", func() bool {
		return len(s.must("GET", "/api/admin/audit-events?eventType=mcp.callback_refused", nil).Fields["events"].([]any)) == 6
	})
	assert.NotContains(t, s.dump(""), token)
}
