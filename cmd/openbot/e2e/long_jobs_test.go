package e2e

import (
	"fmt"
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
	t.Logf("the first request has %d bytes: %s", len(first), first)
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
