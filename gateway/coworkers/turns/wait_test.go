package turns

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

func TestATurnWaitsForAnApprovalAcrossARestart(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	r := w.asked()
	w.send("And hurry")
	r.order("gold", "blue").finish()
	waiting := w.reaches(turn, Waiting)
	card := w.items()[2]
	assert.Equal(t, []string{channels.Waiting, "Ask for gold", waiting.WaitsFor}, []string{
		card.Status, card.Rule, card.ApprovalID,
	})

	w.crash()
	assert.Equal(t, waiting.Lease, w.reaches(turn, Waiting).Lease)
	assert.Empty(t, w.orders())
	w.answer(turn, approvals.Answer{Approve: true})
	r = w.asked()
	assert.Equal(t, []string{"gold", "blue"}, w.orders())

	r.order("gold").finish()
	w.answer(turn, approvals.Answer{Note: "One is enough"})
	assert.Contains(t, w.asked().last().Content, "One is enough")
	assert.Len(t, w.orders(), 2)
}

func TestATurnGoesOnWhenItsApprovalLapses(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	w.asked().order("gold").finish()
	require.NoError(t, w.config.Approvals.Expire(t.Context(), w.reaches(turn, Waiting).WaitsFor, ""))
	assert.Contains(t, w.asked().last().Content, `"lapsed":true`)
	assert.Empty(t, w.orders())
}

func TestStopOrAnotherMessageWithdrawsTheRequest(t *testing.T) {
	w := newWorld(t)
	person, err := w.store.PersonGet(t.Context(), me)
	require.NoError(t, err)
	turn := w.send("Buy")
	r := w.asked()
	for _, pressStop := range []bool{true, false} {
		r.order("gold", "blue").finish()
		approval := w.reaches(turn, Waiting).WaitsFor
		if pressStop {
			w.stop(turn)
		}
		next := w.send("Something else")
		w.reaches(turn, Stopped)
		turn = next
		r = w.asked()
		assert.Equal(t, "Something else", r.last().Content)
		for _, result := range r.results() {
			assert.Contains(t, result, `"ok":false`)
		}
		_, err = w.config.Gateway.Answer(t.Context(), person, approval, approvals.Answer{Approve: true})
		assert.Error(t, err)
	}
	assert.Len(t, r.results(), 4)
	assert.Empty(t, w.orders())
}

func interrupted(interrupts ...agui.Interrupt) agui.Event {
	return agui.Event{Type: agui.RunFinished, Outcome: agui.Outcome{Type: "interrupt", Interrupts: interrupts}}
}

func TestInterruptsAreAnsweredByResume(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Mail them")
	w.asked().call("own", "mail", `{}`).call("other", "mail", `{}`).end(interrupted(
		agui.Interrupt{ID: "a", Reason: "tool_call", Message: "Send it?", ToolCallID: "own"},
		agui.Interrupt{ID: "b", Reason: "tool_call", ToolCallID: "other"}))
	first := w.reaches(turn, Waiting)
	assert.Contains(t, w.lines(), "call waiting: Send it?")
	w.answer(turn, approvals.Answer{Approve: true})
	for update, err := range w.channels.Follow(t.Context(), me, w.channel, 0) {
		require.NoError(t, err)
		if update.Turn.Status == Waiting && update.Turn.WaitsFor != first.WaitsFor {
			break
		}
	}
	w.restart()
	w.answer(turn, approvals.Answer{Note: "No"})

	r := w.asked()
	assert.Equal(t, []agui.Resume{
		{InterruptID: "a", Status: agui.Resolved, Payload: json.RawMessage(`{"approved":true}`)},
		{InterruptID: "b", Status: agui.Resolved, Payload: json.RawMessage(`{"approved":false,"note":"No"}`)},
	}, r.Resume)
	assert.Empty(t, r.results())
	r.emit(agui.Event{
		Type: agui.ToolCallResult, MessageID: "late", ToolCallID: "own", Content: json.RawMessage(`"sent"`),
	}).say("Sent one.").finish()
	w.reaches(turn, Succeeded)

	w.send("Thanks")
	r = w.asked()
	assert.Empty(t, r.Resume)
	require.Len(t, r.results(), 2)
	assert.Equal(t, "sent", r.results()[0])
}

func TestAnOlderAgentsInterruptIsAnsweredAndAnAbandonedOneCancelled(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Paint")
	w.asked().emit(agui.Event{
		Type: agui.Custom, Name: "on_interrupt", Value: json.RawMessage(`"Which colour?"`),
	}).finish()
	w.answer(turn, approvals.Answer{Approve: true, Note: "Green"})
	r := w.asked()
	assert.Equal(t, `"Green"`, string(r.Resume[0].Payload))
	assert.Equal(t, map[string]any{"resume": "Green"}, r.ForwardedProps["command"])

	r.end(interrupted(agui.Interrupt{ID: "a", Reason: "confirmation"}, agui.Interrupt{ID: "b", Reason: "confirmation"}))
	w.reaches(turn, Waiting)
	w.send("Forget it")
	assert.Equal(t, []agui.Resume{
		{InterruptID: "a", Status: agui.Cancelled}, {InterruptID: "b", Status: agui.Cancelled},
	}, w.asked().Resume)
}

func TestAnAnswerTakesTheShapeOfItsSchema(t *testing.T) {
	for _, c := range []struct{ schema, answer, payload string }{
		{`{"type":"string"}`, "42", `"42"`},
		{`{"type":"number"}`, "42", `42`},
		{`{"type":"boolean"}`, "", `true`},
		{`{"type":"object"}`, `{"size":"M"}`, `{"size":"M"}`},
		{`{"type":"object"}`, "go on", `{"approved":true,"note":"go on"}`},
	} {
		body, err := json.Marshal(map[string]string{"answer": c.answer})
		require.NoError(t, err)
		resume := resumeOf(agui.Interrupt{ResponseSchema: json.RawMessage(c.schema)}, calls.Result{
			Status: calls.Done, Body: body,
		})
		assert.JSONEq(t, c.payload, string(resume.Payload))
	}
}
