package knowledge_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/knowledge"
)

func TestAWholeQuestionFindsItsPassageAmongCommonWords(t *testing.T) {
	w := newWorld(t)
	var filler strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&filler, "# Note\nThe company %s.\n", []string{"policy", "travel", "budget"}[i%3])
	}
	id := w.add(knowledge.Uploads, "Handbook", "all")
	w.upload(id, map[string]string{"filler.md": filler.String()})
	w.upload(id, map[string]string{
		"leave.md":  "Parents get sixteen weeks of leave.",
		"travel.md": "A policy on travel.", "ja.txt": "東京の事務所は九時に開きます。",
	})

	assert.Equal(t, "leave.md", w.finds(user, "What is the company's policy on how many weeks a new parent gets?")[0])
	assert.Equal(t, "travel.md", w.finds(user, "Which policy is there for travel?")[0])
	assert.Len(t, w.search(user, "company").Passages, knowledge.MaxResults)
	assert.Equal(t, []string{"ja.txt"}, w.finds(user, "東京"))
	assert.Empty(t, w.finds(user, "what is the"))
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([]string{
			"'", `\`, "&", "|", "!", ":*", "(", "@handbook", "<->", "\x00", "\xff", "é", " ", "travel",
		})
		assert.Contains(t,
			w.finds(user, strings.Join(rapid.SliceOfN(marks, 0, 8).Draw(t, "marks"), "")+" sixteen"), "leave.md")
	})
}

func TestOnlyThoseWhomASourceNamesNowFindAndOpenIt(t *testing.T) {
	w := newWorld(t)
	_, err := w.Add(t.Context(), admin, knowledge.Draft{Kind: knowledge.Uploads, Name: "Board", Readers: []string{"Bord"}})
	require.ErrorContains(t, err, "Nobody has the address or is in the group")
	id := w.add(knowledge.Uploads, "Board", "Board, Someone@example.test")
	w.upload(id, map[string]string{"plan.md": "The merger is in <script>May</script>."})
	assert.Empty(t, w.finds(admin, "merger"), "an administrator is not a reader")
	assert.Contains(t, w.search(user, "merger").Notes[0], "https://bots.example/admin/connectors")

	w.value("UPDATE people SET groups = '{board}' WHERE id = 'user' RETURNING id")
	passage := w.search(user, "merger").Passages[0]
	assert.Contains(t, w.User.Get(passage.Link()).Body, "&lt;script&gt;May")
	assert.Contains(t, w.User.Get("/knowledge?q=merger").Body, passage.Link())
	assert.False(t, w.opens(w.Admin, passage.Link()))

	w.Admin.Post("/admin/connectors/sources/board/readers", url.Values{"readers": {"DEV@openbot.local"}})
	assert.Empty(t, w.finds(user, "merger"))
	assert.False(t, w.opens(w.User, passage.Link()))
	assert.True(t, w.opens(w.Admin, passage.Link()))

	assert.Equal(t, http.StatusNoContent,
		w.Admin.Do("DELETE", "/api/admin/connectors/board/files/"+passage.Document.ID, "").Status)
	assert.Empty(t, w.finds(admin, "merger"))
	assert.False(t, w.opens(w.Admin, passage.Link()))
	assert.EqualValues(t, 0,
		w.value("SELECT (SELECT count(*) FROM knowledge_uploads) + (SELECT count(*) FROM knowledge_words)"))
}

func TestTheToolsAreJudgedMarkTheThreadAndReadOn(t *testing.T) {
	w := newWorld(t)
	var long strings.Builder
	for i := range 30 {
		fmt.Fprintf(&long, "# Part\nchapter%d, from a@example.com\n", i)
	}
	w.upload(w.add(knowledge.Uploads, "Books", "all"), map[string]string{"book.md": long.String()})
	caller := gatewaytest.Caller(t, w.config.Store, "clerk")
	var body struct {
		Untrusted, Next string
		Passages        []struct{ Link, Text string }
	}
	call := func(tool, name, value string) calls.Status {
		body.Passages = nil
		body.Next = ""
		result := w.gateway.Do(t.Context(), calls.Request{
			Caller: caller, Tool: toolname.Name(tool), Args: fmt.Appendf(nil, "{%q: %q}", name, value),
		})
		require.NoError(t, json.Unmarshal(result.Body, &body))
		return result.Status
	}

	require.Equal(t, calls.Done, call("knowledge_search", "query", "chapter12"))
	assert.Equal(t, calls.Untrusted, body.Untrusted)
	marks, err := w.config.Store.MarksGet(t.Context(), caller.Thread)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"knowledge", "knowledge:books"}, marks.Servers)
	assert.Equal(t, []string{"email"}, marks.Kinds)

	link := body.Passages[0].Link
	require.Equal(t, calls.Done, call("knowledge_read", "link", link))
	assert.Contains(t, body.Passages[0].Text, "chapter11")
	require.Equal(t, calls.Done, call("knowledge_read", "link", body.Next))
	assert.Contains(t, body.Passages[len(body.Passages)-1].Text, "chapter29")
	assert.Empty(t, body.Next)
	assert.Equal(t, calls.Invalid, call("knowledge_read", "link", "book.md"))

	require.Error(t, w.SetReaders(t.Context(), admin, "books", []string{"others"}))
	require.NoError(t, w.SetReaders(t.Context(), admin, "books", []string{"board"}))
	assert.Equal(t, calls.Failed, call("knowledge_read", "link", link))
	assert.Empty(t, body.Passages)
	gatewaytest.SetPolicy(t, w.gateway, `"deny": ["intent == 'read_knowledge'"]`)
	assert.Equal(t, calls.Refused, call("knowledge_search", "query", "chapter12"))
}

func TestSpellingIsForgivenPhrasesAreKeptAndMarkdownIsFormatted(t *testing.T) {
	w := newWorld(t)
	w.upload(w.add(knowledge.Uploads, "Office", "all"), map[string]string{
		"a.md": "The **Wi-Fi** is free.", "b.md": "Spend up to 2,500 euros.", "c.md": "We are at Hauptstraße 4.",
		"d.md": "Ask IT for a laptop.", "e.md": "Travel needs a budget, so plan it.", "f.txt": "A travel budget is **set**.",
		"g.md": "Das Büro in der Bahnhofstrasse hat wlan.",
	})
	for question, want := range map[string]string{
		"wifi": "a.md", "2500": "b.md", "hauptstrasse": "c.md", "IT": "d.md", "it": "d.md", `"Travel budget"`: "f.txt",
		"Bahnhofstraße": "g.md", "buro": "g.md", "W-LAN": "g.md",
	} {
		assert.Equal(t, []string{want}, w.finds(user, question), question)
	}
	loose := w.search(user, `"budget travel"`)
	assert.Len(t, loose.Passages, 2)
	assert.Contains(t, loose.Notes[0], "No passage has the quoted words")
	assert.Contains(t, w.User.Get(w.search(user, "wifi").Passages[0].Link()).Body, "<strong>Wi-Fi</strong>")
	assert.Contains(t, w.User.Get("/knowledge?q=budget").Body, "**set**")
}
