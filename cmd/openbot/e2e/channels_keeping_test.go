package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
