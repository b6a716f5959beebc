package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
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

func TestStopKeepsQueuedMessagesOnThePage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	s.await(s.say(channel, "run sleep 600"), "running")
	for _, text := range []string{"say Unwanted", "say Wanted"} {
		s.say(channel, text)
	}
	b := s.tab()
	b.open("/channel/" + channel)
	b.press("Stop")
	b.see("Not sent")
	b.see("Try again")
	assert.Contains(t, s.must("GET", "/api/channels/"+channel+"/queue", nil).Body, `"kept":true`)

	const remove = "document.querySelector('.queued:last-child [title=Remove]')"
	x, y := b.point("document.querySelector('.queued [title=Remove]')")
	b.clickAt(x, y, 1)
	b.until("document.querySelectorAll('.queued').length == 1")
	x, y = b.point(remove)
	b.clickAt(x, y, 2)
	b.press("Send this kept message")
	b.until("document.querySelector('.reply')?.innerText.includes('Wanted') && !document.querySelector('.queued')")
	assert.NotContains(t, s.sent.String(), "Unwanted")
}

func TestAttachmentsKeepTheirNamesAndGoWithARefusedMessage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	b := s.tab()
	b.open("/channel/" + channel)
	attach := func(names string) {
		b.script(`(files => {
			for (const name of ` + names + `) files.items.add(new File(['text'], name))
			document.querySelector('#composer').dispatchEvent(new DragEvent('drop', {dataTransfer: files}))
		})(new DataTransfer())`)
	}
	stored := func() (paths []any) {
		for _, entry := range s.must("GET", "/api/bots/"+remoteCoworker+"/files?path=attachments", nil).Fields["entries"].([]any) {
			paths = append(paths, entry.(object)["path"])
		}
		return paths
	}
	want := []any{"attachments/.env", `attachments/a"b.txt`, "attachments/9.41\u202fAM.png"}
	attach(`['.env', 'a"b.txt', '9.41\u202fAM.png']`)
	b.send("say Thanks")
	b.until("document.querySelector('.reply')")
	assert.ElementsMatch(t, want, stored())

	attach(`Array.from({length: 51}, (_, i) => i + '.txt')`)
	b.send("say Too many")
	b.see("50 attachments")
	assert.ElementsMatch(t, want, stored())
}

func TestAPauseKeepsAMessageOnHomeFromTheModel(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	model := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			calls.Add(1)
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	s := startServer(t, "OPENAI_BASE_URL="+model, "BOT_MODEL=any")
	s.must("POST", "/api/route", object{"text": "Hello"})
	require.Positive(t, calls.Swap(0))

	s.run("pause")
	eventually(t, "the pause", func() bool { return len(s.must("GET", "/api/pauses", nil).Fields["pauses"].([]any)) > 0 })
	assert.Equal(t, http.StatusConflict, s.api("POST", "/api/route", object{"text": "Hello"}).Status)
	b := s.tab()
	b.send("Hello")
	b.until("document.querySelector('.toast')?.innerText.includes('paused')")
	b.holds("textarea[name=text]", "Hello")
	assert.Zero(t, calls.Load())
}

func TestAColleagueCanWriteBesideAPrivateCoworker(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob := s.person("ann@example.test", "user"), s.person("bob@example.test", "user")
	own := ann.make("/api/agents", object{"name": "Scout", "title": "Research", "roleDescription": "Finds things."})
	channel := ann.share([]string{own}, "bob@example.test")
	api := "/api/channels/" + channel
	assert.Contains(t, ann.must("GET", "/channel/"+channel+"/details", nil).Body, "cannot use what is private: Scout")
	assert.Contains(t, ann.must("GET", api, nil).Body, `"unusableAgentIds":["`+own)

	bobs := s.tabOf("bob@example.test")
	bobs.open("/channel/" + channel)
	bobs.send("Glad to be here")
	bobs.until("document.querySelector('.bubble')")
	assert.Contains(t, ann.messages(channel), "Glad to be here")
	assert.Contains(t, bob.api("POST", api+"/messages", object{"text": "@Scout look"}).Body, "Scout is private")
	assert.Empty(t, s.sent.String())

	ann.must("POST", api+"/members", object{"agentId": remoteCoworker})
	assert.Contains(t, s.sentBy(func() { bob.converse(channel, "say Hello") }), `"openbotBotId":"`+remoteCoworker)
}

func TestChannelsAndSkillsOutlastTheirOwners(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	ann, bob, cat := s.person("ann@example.test", "user"), s.person("bob@example.test", "user"), s.person("cat@example.test", "user")
	annAt := "/api/admin/people/" + ann.me("id")
	api := "/api/channels/" + ann.share([]string{remoteCoworker}, "bob@example.test", "cat@example.test")
	for _, slug := range []string{"shared", "diary"} {
		ann.must("POST", "/api/skills", object{"slug": slug, "title": slug, "instructions": "The words of " + slug})
	}
	coworker := ann.make("/api/agents", object{
		"name": "Scout", "title": "Research", "roleDescription": "Finds things.", "visibility": "public", "skills": []string{"shared"},
	})

	s.must("POST", annAt+"/remove", nil)
	assert.Equal(t, bob.me("id"), cat.must("GET", api, nil).text("ownerId"))
	s.must("PUT", "/api/skills/shared", object{"title": "Edited", "instructions": "The new words"})
	assert.Contains(t, s.sentBy(func() { bob.converse(bob.channel(coworker), "/shared go") }), "The new words")

	s.must("POST", annAt+"/restore", nil)
	assert.Equal(t, http.StatusNotFound, s.api("GET", "/api/skills/diary", nil).Status, "it is Ann's again")
	s.must("POST", annAt+"/remove", nil)
	s.must("GET", "/api/skills/diary", nil)
	s.run("person", "erase", "ann@example.test", "--yes")
	assert.NotContains(t, s.dump(""), "The words of diary")
	assert.Contains(t, s.must("GET", "/api/skills/shared", nil).Body, "The new words")

	bob.must("POST", api+"/members/remove", object{"person": bob.me("id")})
	assert.Equal(t, http.StatusConflict, cat.api("POST", api+"/members/remove", object{"person": cat.me("id")}).Status)
	cat.must("DELETE", api, nil)
}

func TestADeletedChannelLeavesNoTextOutsideTheAuditLog(t *testing.T) {
	t.Parallel()
	const word = "quokka"
	s := startServer(t)
	s.rules(`"ask": ["intent == 'run_command'"]`)
	channel := s.channel(remoteCoworker)
	for _, step := range []struct{ text, decision string }{
		{"run echo " + word, "approved"},
		{"run echo no " + word, "declined"},
		{fmt.Sprintf(`call ask_person {"question": "Which %s?"}`, word), "approved"},
	} {
		turn := s.say(channel, step.text)
		s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": step.decision, "note": "The " + word})
		s.await(turn, "succeeded")
	}
	_, err := s.database().Exec(t.Context(), "UPDATE runs SET error = $1", "The agent said: "+word)
	require.NoError(t, err)
	open := s.say(channel, "run echo still "+word)
	s.await(open, "waiting")

	s.must("DELETE", "/api/channels/"+channel, nil)
	assert.NotContains(t, s.dump("audit.*"), word)
	s.await(open, "stopped")
	assert.NotContains(t, s.dump("audit.*"), word)
	assert.Empty(t, s.must("GET", "/api/approvals", nil).Fields["approvals"])
}
