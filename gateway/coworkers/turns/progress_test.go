package turns

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/coworkers/agui"
)

func (r *request) step(name string, inside ...agui.Event) *request {
	return r.emit(agui.Event{Type: agui.StepStarted, StepName: name}).emit(inside...).emit(agui.Event{
		Type: agui.StepFinished, StepName: name,
	})
}

func words(id, subagent, text string) agui.Event {
	return agui.Event{Type: agui.TextMessageChunk, MessageID: id, SubagentRunID: subagent, Delta: text}
}

func TestAnAgentsProgressIsShownWhileItWorksAndAfterwards(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Research lamps")
	r := w.asked()
	r.step("plan\x00")
	w.sees("plan\uFFFD")
	r.emit(
		agui.Event{
			Type: agui.ActivitySnapshot, MessageID: "a",
			ActivityType: "SEARCH", Content: json.RawMessage(`{"found":0}`),
		},
		agui.Event{Type: agui.SubagentStarted, SubagentRunID: "s1", Name: "Reader"},
	)
	w.sees("Reader")
	r.emit(
		words("m1", "s1", "Three lamps."),
		agui.Event{Type: agui.SubagentFinished, SubagentRunID: "s1", Result: json.RawMessage(`3`)},
		agui.Event{Type: agui.SubagentStarted, SubagentRunID: "s2", Name: "Pricer"},
		agui.Event{Type: agui.SubagentError, SubagentRunID: "s2", Message: "No prices."},
		agui.Event{Type: agui.SubagentStarted, SubagentRunID: "s3", Name: "Idler"},
		agui.Event{
			Type: agui.ActivityDelta, MessageID: "a",
			Patch: json.RawMessage(`[{"op":"replace","path":"/found","value":3}]`),
		},
		agui.Event{
			Type:     agui.StateSnapshot,
			Snapshot: json.RawMessage(`{"messages":[1],"openbot_run":"x","draft":"","lamps":3,"shop":{"a":1,"b":2}}`),
		},
	).step("answer", words("m2", "", "I found three.")).finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{
		"user done: Research lamps", "progress done: plan\uFFFD\nanswer",
		"progress done: SEARCH", "progress done: Reader", "progress done: Three lamps.",
		"progress failed: Pricer", "progress stopped: Idler",
		"reply done: I found three.", "progress done: lamps, shop",
	}, w.lines())
	assert.JSONEq(t, `{"found":3}`, w.items()[2].Result)

	turn = w.send("Again")
	r = w.asked()
	assert.Equal(t, "s1", r.Messages[3].SubagentRunID)
	r.emit(agui.Event{Type: agui.StateSnapshot, Snapshot: json.RawMessage(`{"lamps":4,"shop":{"b":2,"a":1}}`)}).finish()
	w.reaches(turn, Succeeded)
	assert.JSONEq(t, `{"lamps":4}`, w.lastItem().Result)
}

func TestAStepAroundTheModelLeavesNoLineAndASubagentCanGiveTheAnswer(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Hello")
	w.asked().emit(agui.Event{Type: agui.SubagentStarted, SubagentRunID: "s", Name: "Greeter"}).
		step("chat", words("m", "s", "Hello to you.")).emit(agui.Event{
		Type: agui.SubagentFinished, SubagentRunID: "s",
	}).finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{"user done: Hello", "progress done: Greeter", "reply done: Hello to you."}, w.lines())
}

func TestWordsThatAnAgentSendsTwiceInARowAreShownOnce(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Hello")
	w.asked().emit(words("m1", "", "One"), words("m1", "", " moment."),
		words("m2", "", "One moment."), words("m3", "", "There.")).finish()
	w.reaches(turn, Succeeded)
	assert.Equal(t, []string{"user done: Hello", "reply done: One moment.", "reply done: There."}, w.lines())
}
