package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
)

const builtInCoworker = "general-assistant"

// startWithModel starts a server whose model is scripted. What the model is sent joins s.sent, a request to a line.
func startWithModel(t *testing.T) *server {
	s := newServer(t)
	model, err := url.Parse(strings.TrimSuffix(modeltest.Start(t, ""), "/v1"))
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(model)
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(&s.sent, strings.TrimSpace(string(body)))
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		proxy.ServeHTTP(w, r)
	}))
	s.env = append(s.env, "OPENAI_BASE_URL="+address+"/v1", "BOT_MODEL="+modeltest.Model)
	s.start()
	return s
}

func TestACoworkerStartsWithFewToolsAndFindsTheRest(t *testing.T) {
	t.Parallel()
	s := startWithModel(t)
	tools := []string{`{"name":"refund","description":"Pays a customer back for an order."}`}
	for i := range 998 {
		tools = append(tools, fmt.Sprintf(`{"name":"t%d","description":"Lists the orders of branch %d."}`, i, i))
	}
	notes := s.notes()
	notes.List(false, tools...)
	s.must("POST", "/api/admin/plugins/notes/refresh", nil)
	for _, tool := range []string{"refund", "t1", "t997"} {
		s.must("PUT", "/api/admin/plugins/notes/tools/"+tool+"/grants/"+builtInCoworker, nil)
	}

	first := s.sentBy(func() { s.converse(s.channel(builtInCoworker), "say Hello") })
	t.Logf("the first request has %d bytes", len(first))
	assert.Less(t, len(first), 9000)
	assert.NotContains(t, first, "mcp__notes__refund")

	searching := calling("find_tools", object{"query": "pay back a customer"})
	sent := s.sentBy(func() { s.converse(s.channel(builtInCoworker), searching) })
	assert.Contains(t, sent, `"name":"mcp__notes__refund"`)
	assert.NotContains(t, sent, "mcp__notes__t997")

	// The step does not name computer_write_file, so the model is not sent it before it calls it.
	sent = s.sentBy(func() { s.converse(s.channel(builtInCoworker), "write Hello to a.txt") })
	assert.NotContains(t, strings.Split(sent, "\n")[0], `"name":"computer_write_file"`)
	assert.Equal(t, "Hello", strings.TrimSpace(s.tool(builtInCoworker, "computer_read_file", object{"path": "a.txt"}).text("text")))

	for withheld, whole := range map[string]bool{"shell": true, "whole-tool-list": false} {
		remote := s.make("/api/agents", object{
			"name": "Clerk", "title": "Clerk", "roleDescription": "Files.", "withheld": []string{withheld},
		})
		sent := s.sentBy(func() { s.converse(s.channel(remote), "say Hello") })
		assert.Equal(t, whole, strings.Contains(sent, `"name":"computer_drag"`))
		assert.Equal(t, !whole, strings.Contains(sent, `"name":"find_tools"`))
	}
}

func TestAPlanShowsAsAChecklist(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	plan := []object{{"step": "Count the <b>stock</b>", "done": true}, {"step": "Order what is short"}}
	said := s.converse(channel, calling("update_notes", object{"plan": plan, "note": "Toner is short."})+
		calling("update_notes", object{}))
	assert.Contains(t, said, "Give a note, a plan or both.")
	b := s.tab()
	b.open("/channel/" + channel)
	b.see("Plan: 1 of 2 done")
	b.until("document.querySelector('.plan li:has([aria-label=Done])').innerText.trim() == 'Count the <b>stock</b>'")
}

func TestAnAttachedPictureReachesTheModelIfTheRulesLetItBeRead(t *testing.T) {
	t.Parallel()
	s := startWithModel(t)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	s.tool(builtInCoworker, "computer_run_command", object{
		"command": "echo " + encoded + " | base64 -d | tee a.png > private.png; echo text > broken.png",
	})
	s.rules(`"deny": [{"name": "Private", "when": "intent == 'read_file' && file.path.contains('private')"}]`)
	const shown = "data:image/jpeg;base64,"
	sent := s.sentBy(func() {
		turn := s.must("POST", "/api/channels/"+s.channel(builtInCoworker)+"/messages", object{
			"text": "say Seen", "attachments": []string{"private.png", "a.png", "broken.png"},
		})
		s.await(turn.text("runId"), "succeeded")
	})
	assert.Equal(t, 1, strings.Count(sent, shown))

	said := s.converse(s.channel(builtInCoworker), calling("computer_read_file", object{"path": "broken.png"}))
	assert.Contains(t, said, "cannot be shown")
	s.converse(s.channel(builtInCoworker), calling("computer_read_file", object{"path": "a.png"}))
	assert.Contains(t, s.sent.String(), "The picture from the tool call")
}

func TestCopiesWorkAtOnceUnderTheSameRulesAndBudget(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	splitting := func(tasks ...string) string { return calling("split_work", object{"tasks": tasks}) }
	running := func(command string) string { return calling("computer_run_command", object{"command": command}) }
	writing := func(path string) string { return calling("computer_write_file", object{"path": path, "contents": "x"}) }
	s.rules(`"deny": [{"name": "Shared", "when": "file.path.contains('late') && initiator.kind == 'person' && ` +
		`'practice.test' in seen.hosts && run.actions >= 3"}]`)

	// The first copy ends only once the second has run beside it.
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, splitting(
		running("until [ -e opened ]; do sleep 0.1; done")+writing("late"),
		calling("computer_navigate", object{"url": "http://practice.test"})+writing("other")+writing("opened"),
		splitting("say A", "say B"),
		"say Forty-two"))
	s.await(turn, "succeeded")
	result := s.text("SELECT result FROM items WHERE run_id = $1 AND tool = 'split_work'", turn)
	assert.Regexp(t, `(?s)^\{"ok":true.*Shared.*cannot be split again.*Forty-two`, result)
	assert.Equal(t, "5", s.text("SELECT count(DISTINCT thread_id)::text FROM runs WHERE channel_id = $1", channel))
	b := s.tab()
	b.open("/channel/" + channel)
	b.see("Copy 4 of 4 takes: say Forty-two")

	assert.Contains(t, s.converse(channel, splitting("a", "b", "c", "d", "e")), "from 2 to 4 tasks")
	turn = s.say(channel, splitting(running("sleep 600"), running("sleep 600")))
	child := s.handedOver(turn)
	s.must("POST", "/api/runs/"+turn+"/stop", nil)
	s.await(child, "stopped")
}
