package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *server) share(coworkers []string, people ...string) string {
	s.t.Helper()
	return s.make("/api/channels", object{"agentIds": coworkers, "people": people})
}

// sentBy returns what the agent is sent while f runs.
func (s *server) sentBy(f func()) string {
	before := len(s.sent.String())
	f()
	return s.sent.String()[before:]
}

func TestTwoPeopleInOneChannelShareMessagesAndNothingElse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob := s.person("ann@example.test", "user"), s.person("bob@example.test", "user")
	channel := ann.share([]string{remoteCoworker}, "Bob@example.test")
	at, api := "/channel/"+channel, "/api/channels/"+channel
	bobs := s.tabOf("bob@example.test")
	bobs.open(at)

	// The attachment's name and the page's text are in no message.
	const attachment, pageText = "payroll", "Download statement"
	ann.must("POST", "/api/bots/"+remoteCoworker+"/tools/computer_write_file", object{"path": "payroll.txt", "contents": "4821"})
	turn := ann.must("POST", api+"/messages", object{"attachments": []string{"payroll.txt"},
		"text": "open " + s.siteURL + "\ncall computer_screenshot {}\nsay The Zürich figures are ready"}).text("runId")
	ann.await(turn, "succeeded")
	require.Contains(t, ann.messages(channel), attachment)
	require.Contains(t, ann.messages(channel), pageText)
	const hers = attachment + "|" + pageText + "|/replay"

	bobs.see("figures are ready")
	assert.Equal(t, "true", bobs.eval("!document.querySelector('#items .call, #items .chip, #activities .card')"))
	for _, path := range []string{at, at + "?tab=activity", at + "/activity", at + "/export", api + "/export", api + "/messages", "/channels?q=zürich", "/api/search?q=ZÜRICH"} {
		body := bob.must("GET", path, nil).Body
		assert.NotRegexp(t, hers, body, path)
		assert.Equal(t, !strings.HasSuffix(path, "/activity"), strings.Contains(body, "figures are ready"), path)
	}
	assert.Empty(t, bob.must("GET", "/api/search?q=payroll", nil).Fields["messages"])
	assert.Contains(t, ann.must("GET", api+"/export", nil).Body, "payroll")
	var picture string
	require.NoError(t, s.database().QueryRow(t.Context(), "SELECT id FROM items WHERE has_image").Scan(&picture))
	for _, path := range []string{"/items/" + picture + "/image", "/runs/" + turn + "/replay", "/api/runs/" + turn} {
		assert.Equal(t, http.StatusOK, ann.api("GET", path, nil).Status, path)
		assert.Equal(t, http.StatusNotFound, bob.api("GET", path, nil).Status, path)
	}

	assert.Equal(t, "4821", ann.must("GET", at+"/file?path=payroll.txt", nil).Body)
	assert.GreaterOrEqual(t, bob.api("GET", at+"/file?path=payroll.txt", nil).Status, http.StatusBadRequest)

	// Bob's thread hears the words, and inherits what Ann's had seen.
	s.rules(`"deny": [{"name": "no-shell-after-reading", "when": "intent == 'run_command' && size(seen.hosts) > 0"}]`)
	sent := s.sentBy(func() { bobs.send("run echo hello"); bobs.see("no-shell-after-reading") })
	assert.Contains(t, sent, "figures are ready")
	assert.Contains(t, sent, `\"from\":\"`+ann.me("name"))
	assert.NotRegexp(t, hers, sent)
	assert.NotContains(t, bob.converse(bob.channel(remoteCoworker), "run echo hello"), "no-shell-after-reading")

	// A request waits for its own person, and holds up nobody else.
	waiting := ann.say(channel, `call ask_person {"question": "Which?"}`)
	ann.await(waiting, "waiting")
	bobs.see("is working for")
	assert.Equal(t, "true", bobs.eval("!document.querySelector('.request')"))
	assert.Equal(t, http.StatusNotFound, bob.api("POST", "/api/approvals/"+ann.waiting(), object{"decision": "declined"}).Status)
	assert.Equal(t, http.StatusNotFound, bob.api("POST", "/api/runs/"+waiting+"/stop", nil).Status)
	assert.Empty(t, s.sentBy(func() { bob.converse(channel, "@ann@example.test thank you") }))
	assert.Contains(t, ann.must("GET", "/api/channels", nil).Body, `"unread":true`)

	assert.Equal(t, http.StatusForbidden, bob.api("DELETE", api, nil).Status)
	ann.must("POST", api+"/members/remove", object{"person": "bob@example.test"})
	bobs.see("no longer available to you")
	assert.Equal(t, http.StatusNotFound, bob.api("GET", api+"/messages", nil).Status)
	assert.Empty(t, bob.must("GET", "/api/search?q=figures", nil).Fields["messages"])

	ann.must("DELETE", api, nil)
	ann.await(waiting, "stopped")
	assert.NotContains(t, s.dump("audit.*"), "figures are ready")
}

func TestTheComposerCompletesNamesAndSkillsAndRoutes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	coworker := func(name string) string {
		return s.make("/api/agents", object{"name": name, "title": "Operations", "roleDescription": "Keeps things running."})
	}
	ops, lead := coworker("Ops"), coworker("Ops Lead")
	s.must("POST", "/api/skills/import", "\ufeff---\r\nname: Weekly Report\r\ndescription: Five lines.\r\n---\r\nAlways end with a haiku.\r\n")

	b := s.tab()
	b.write("textarea[name=text]", "@lead")
	b.until("document.querySelector('#completions [aria-selected=true]')?.innerText.includes('Ops Lead')")
	b.do(chromedp.KeyEvent("\r"), chromedp.KeyEvent("/week"))
	b.see("Five lines.")
	b.do(chromedp.KeyEvent("\t"), chromedp.KeyEvent("for the quarter\r"))
	b.see("With the skill /weekly-report")
	eventually(t, "the skill", func() bool { return strings.Contains(s.sent.String(), "Always end with a haiku.") })
	assert.Contains(t, s.sent.String(), `"openbotBotId":"`+lead)
	routed := s.must("GET", "/api/admin/audit-events?eventType=channel.routed", nil).Body
	assert.Contains(t, routed, lead)
	assert.NotContains(t, routed, "quarter")
	assert.Equal(t, remoteCoworker, s.must("POST", "/api/route", object{"text": "write to jo@ops.com"}).text("agentId"))

	// Within a channel, @ picks who answers from then on, and each hears the other.
	channel := s.share([]string{lead, ops})
	s.converse(channel, "say The first word")
	for _, text := range []string{"@ops, are you there?", "say Still you"} {
		sent := s.sentBy(func() { s.converse(channel, text) })
		assert.Contains(t, sent, `"openbotBotId":"`+ops)
		assert.NotContains(t, sent, `"openbotBotId":"`+lead)
		assert.Contains(t, sent, `\"from\":\"Ops Lead\",\"kind\":\"coworker\"`)
	}
}
