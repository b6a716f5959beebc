package turns

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

func TestATurnRunsCallsAndAnswers(t *testing.T) {
	w := newWorld(t)
	turn, err := w.Send(t.Context(), me, w.channel, Message{
		Text: "Buy\x00 paint", Attachments: []string{"uploads/list.csv"},
	})
	require.NoError(t, err)

	first := w.asked()
	assert.Equal(t, "standing-role:clerk", first.Messages[0].ID)
	assert.Contains(t, first.Messages[0].Content, "Places orders.")
	assert.Contains(t, first.Messages[1].Content, first.Messages[0].Content)
	assert.Equal(t, "order", first.Tools[0].Name)
	assert.Equal(t, "clerk", first.ForwardedProps["openbotBotId"])
	assert.Contains(t, first.last().Content, "uploads/list.csv")
	first.say("On ").order("blue", "pink").say("it.").emit(
		agui.Event{Type: agui.TextMessageContent, MessageID: "later", Delta: "Wait."},
		agui.Event{Type: agui.StateSnapshot, Snapshot: json.RawMessage(`{"n":"\u0000"}`)},
	).finish()

	second := w.asked()
	assert.Equal(t, first.ThreadID, second.ThreadID)
	assert.NotEqual(t, first.RunID, second.RunID)
	var roles []agui.Role
	for _, m := range second.Messages {
		roles = append(roles, m.Role)
	}
	assert.Equal(t, []agui.Role{"system", "user", "user", "assistant", "tool", "tool", "assistant"}, roles)
	assert.JSONEq(t, `{"ok":true,"ordered":"blue"}`, second.results()[0])
	assert.Contains(t, second.results()[1], `"rule":"No pink"`)
	second.say("Done.").finish()

	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{"blue"}, w.orders())
	assert.ElementsMatch(t, []string{
		"user done: Buy\uFFFD paint", "reply done: On it.", "call done: Ordered blue",
		"call refused: Order pink", "reply done: Wait.", "progress done: n", "reply done: Done.",
	}, w.lines())
	stored, _, err := w.channels.Messages(t.Context(), me, w.channel, channels.MessagePage{})
	require.NoError(t, err)
	assert.Equal(t, second.Messages[2:], stored[:len(stored)-1])
	listed, err := w.channels.List(t.Context(), me)
	require.NoError(t, err)
	assert.Equal(t, "Buy\uFFFD paint", listed[0].Title)

	w.send("More")
	assert.Contains(t, string(w.asked().State), `"n"`)
}

func TestTheManagedTokenGoesOnlyToItsEndpoint(t *testing.T) {
	w := newWorld(t)
	for managed, want := range map[string]string{w.endpoint: "token", w.endpoint + "/other": ""} {
		w.shutDown()
		w.server = w.newServer(func(c *Config) {
			c.ManagedURL = managed
			c.ManagedToken = "token"
		})
		w.start()
		turn := w.send("Hello")
		r := w.asked()
		assert.Equal(t, want, r.header.Get("X-Openbot-Agent-Token"))
		r.finish()
		w.reaches(turn, Succeeded)
		assert.Equal(t, "Clerk finished without saying anything.", w.lastItem().Text)
	}
}

func TestABuiltInCoworkerUsesTheSameLoop(t *testing.T) {
	inputs := make(chan agui.Input, 2)
	w := newWorld(t, func(c *Config) {
		c.Builtin = func(_ context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
			inputs <- in
			return func(yield func(agui.Event, error) bool) {
				event := agui.Event{
					Type: agui.ToolCallChunk, ToolCallID: "1", ToolCallName: "order", Delta: `{"what":"photo"}`,
				}
				if len(in.Messages) > 4 {
					event = agui.Event{Type: agui.TextMessageChunk, Delta: "Nice."}
				}
				_ = yield(event, nil) && yield(agui.Event{Type: agui.RunFinished}, nil)
			}
		}
	})
	w.open("inside")
	w.reaches(w.send("Look"), Succeeded)
	assert.Equal(t, "Be brief.", (<-inputs).Messages[1].Content)
	assert.Equal(t, []agui.Part{agui.Image("image/jpeg", []byte("a picture"))}, (<-inputs).Messages[5].Parts)
	picture, err := w.channels.Image(t.Context(), me, w.items()[1].ID)
	require.NoError(t, err)
	assert.Equal(t, "a picture", string(picture.Data))
}

func TestOnlyTheNewestPicturesGoAndNoneToAnOldAgent(t *testing.T) {
	for version, want := range map[string][]int{"1.0": {0, 0, 1, 1, 1}, "": {0, 0, 0, 0, 0}} {
		w := newWorld(t)
		w.send("Look")
		w.asked().emit(agui.Event{
			Type: agui.RunStarted, ProtocolVersion: version,
		}).order(slices.Repeat([]string{"photo"}, 5)...).finish()
		for range 2 {
			var parts []int
			for _, m := range w.asked().Messages[4:] {
				parts = append(parts, len(m.Parts))
				assert.True(t, json.Valid([]byte(m.Content)))
				assert.Equal(t, version == "", strings.Contains(m.Content, "cannot be sent to you"))
			}
			assert.Equal(t, want, parts)
			w.restart()
		}
	}
}

func TestUntidyStreamsAreRead(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Hello")
	r := w.asked()
	r.chunks <- ": ping\r\n\r\ndata:{\"type\":\"TEXT_MESSAGE_START\",\"messageId\":\"m\",\"name\":null}\r\n\r\n"
	r.chunks <- "data:{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"\"}\r\n\r\n"
	r.chunks <- "data:{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"Hi\"}\r\n\r\n"
	r.finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{"user done: Hello", "reply done: Hi"}, w.lines())
}

func TestCallsOfAnAnswerThatBreaksOffNeverRun(t *testing.T) {
	w := newWorld(t)
	for reason, breakOff := range map[string]func(*request){
		"broke off":    func(r *request) { close(r.chunks) },
		"out of ideas": func(r *request) { r.end(agui.Event{Type: agui.RunError, Message: "out of ideas"}) },
	} {
		turn := w.send("Buy")
		breakOff(w.asked().say("Buying.").order("whole").emit(
			agui.Event{Type: agui.ToolCallStart, ToolCallID: "half", ToolCallName: "order"},
			agui.Event{Type: agui.ToolCallArgs, ToolCallID: "half", Delta: `{"what":"ha`}))
		assert.Contains(t, w.reaches(turn, Failed).Error, reason)
		assert.Equal(t, channels.Failed, w.lastItem().Status)
	}
	w.send("Again")
	r := w.asked()
	assert.Len(t, r.Messages, 7)
	for _, m := range r.Messages {
		assert.Empty(t, m.ToolCalls)
	}
	assert.Empty(t, w.orders())
}

func TestSilenceFailsTheTurnAndIsRecorded(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Stall = 50 * time.Millisecond })
	turn := w.send("Hello")
	assert.Contains(t, w.reaches(turn, Failed).Error, "stalled")
	require.NoError(t, w.config.Audit.Flush(t.Context()))
	var recorded string
	require.NoError(t, w.root.Pool.QueryRow(t.Context(),
		`SELECT run_id FROM audit_events WHERE event_type = 'agent.stream_stalled'`).Scan(&recorded))
	assert.Equal(t, turn.ID, recorded)
}

func TestARepeatedIDRunsOnlyIfItIsANewCall(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	w.asked().call("call_0", "order", `{"what":"red"}`).finish()
	w.asked().call("call_0", "order", `{"what":"red"}`).order("green").finish()
	w.asked().call("call_0", "order", `{"what":"blue"}`).finish()
	r := w.asked()
	assert.Len(t, r.results(), 3)
	r.finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{"red", "green", "blue"}, w.orders())
}

func TestAnAgentsOwnToolsAreShownInOrderAndBadCallsGoBack(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Weather?")
	w.asked().call("own", "weather", `{}`).emit(
		agui.Event{
			Type: agui.ToolCallResult, MessageID: "result", ToolCallID: "own", Content: json.RawMessage(`"rain"`),
		},
		agui.Event{Type: agui.TextMessageContent, MessageID: "after", Delta: "Rain."},
	).call("bad", "order", `{"what":`).call("unknown", "fly", `{}`).finish()
	r := w.asked()
	require.Len(t, r.results(), 3)
	r.finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, "call own: Used its own tool weather", w.lines()[1])
	assert.Equal(t, "rain", w.items()[1].Result)
	assert.Contains(t, strings.Join(r.results(), " "), "must be one JSON object")
	assert.Contains(t, strings.Join(r.results(), " "), "There is no tool")
}

func TestRulesSeeWhatTheTurnHasSpentAlsoAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.send("Buy")
	w.asked().order("dear").end(agui.Event{Type: agui.RunFinished, Usage: []agui.Usage{{TotalTokens: 101}}})
	w.asked()
	w.restart()
	w.asked().order("dear").finish()
	assert.Contains(t, w.asked().last().Content, `"rule":"Budget"`)
	assert.Equal(t, []string{"dear"}, w.orders())
}
