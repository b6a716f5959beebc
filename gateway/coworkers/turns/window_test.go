package turns

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

// fill adds requests of four messages to a thread. In the first, the coworker takes a note.
func (w *world) fill(thread string, requests int) {
	require.NoError(w, w.channels.Change(w.Context(), w.channel, func(q *db.Queries) error {
		var messages []agui.Message
		for n := range requests {
			call := agui.ToolCall{ID: fmt.Sprint("call-", n), Function: agui.Function{Name: "order", Arguments: "{}"}}
			if n == 0 {
				call.Function = agui.Function{Name: "update_notes", Arguments: `{"note":"The till is 88."}`}
			}
			messages = append(messages,
				agui.Message{ID: fmt.Sprint("ask-", n), Role: agui.RoleUser, Content: "More"},
				agui.Message{ID: fmt.Sprint("do-", n), Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{call}},
				agui.Message{ID: fmt.Sprint("got-", n), Role: agui.RoleTool, ToolCallID: call.ID, Content: `{"ok":true}`},
				agui.Message{ID: fmt.Sprint("say-", n), Role: agui.RoleAssistant, Content: "Done"})
		}
		return channels.AppendHistory(w.Context(), q, thread, messages...)
	}))
}

func TestARemoteAgentGetsTheEndOfALongThreadAfterItsNotes(t *testing.T) {
	w := newWorld(t)
	exchange := func(text string) (db.Turn, []agui.Message) {
		turn := w.send(text)
		r := w.asked()
		r.say("Yes").finish()
		return w.reaches(turn, Succeeded), r.Messages
	}
	first, _ := exchange("Hello")
	w.fill(first.ThreadID, 600)

	_, sent := exchange("Go on")
	assert.InDelta(t, keptHistory, len(sent), 10)
	assert.Contains(t, sent[1].Content, "The till is 88.")
	assert.True(t, strings.HasPrefix(sent[2].ID, "ask-"), "it begins with a request, not with %s", sent[2].ID)
	assert.Contains(t, sent[len(sent)-2].Content, "Places orders.", "the standing instructions are given again")

	_, next := exchange("And on")
	assert.Equal(t, sent, next[:len(sent)], "the start stays where it is")

	all, _, err := w.channels.Messages(t.Context(), me, w.channel, channels.MessagePage{})
	require.NoError(t, err)
	assert.Len(t, all, 2406)
}

func TestABuiltInCoworkerLosesOnlyWhatItsSummaryCovers(t *testing.T) {
	inputs := make(chan agui.Input, 1)
	w := newWorld(t, func(c *Config) {
		c.Builtin = func(_ context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
			inputs <- in
			return func(yield func(agui.Event, error) bool) { yield(agui.Event{Type: agui.RunFinished}, nil) }
		}
	})
	w.open("inside")
	exchange := func() agui.Input {
		w.reaches(w.send("Go on"), Succeeded)
		return await(t, inputs)
	}
	has := func(in agui.Input, id string) bool {
		return slices.ContainsFunc(in.Messages, func(m agui.Message) bool { return m.ID == id })
	}
	thread := exchange().ThreadID
	w.fill(thread, 600)
	in := exchange()
	assert.True(t, has(in, "ask-0"))
	assert.Nil(t, in.Earlier)

	require.NoError(t, w.store.SummaryPut(t.Context(), db.SummaryPutParams{ThreadID: thread, Summary: "Much", SummaryThrough: "got-200"}))
	in = exchange()
	assert.False(t, has(in, "say-199"))
	assert.True(t, has(in, "ask-200"))
	assert.Equal(t, &agui.Notebook{Notes: []string{"The till is 88."}}, in.Earlier)
}

func TestAThreadIsNotCutBetweenACallAndItsResultOrASkillAndItsMessage(t *testing.T) {
	var stored []channels.StoredMessage
	for _, m := range []agui.Message{
		{Role: agui.RoleUser},
		{Role: agui.RoleSystem}, {Role: agui.RoleUser},
		{Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{{ID: "a"}}},
		{Role: agui.RoleUser},
		{Role: agui.RoleTool, ToolCallID: "a"},
		{Role: agui.RoleUser},
	} {
		stored = append(stored, channels.StoredMessage{Message: m})
	}
	assert.Equal(t, 6, requestStart(stored, 6))
	assert.Equal(t, 1, requestStart(stored, 5))
}
