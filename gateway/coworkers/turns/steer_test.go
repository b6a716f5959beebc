package turns

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

func (w *world) steer(text string) db.Turn {
	w.Helper()
	turn, err := w.Send(w.Context(), me, w.channel, Message{Text: text, Steer: true})
	require.NoError(w, err)
	return turn
}

func TestAMessageThatSteersReachesTheNextStepOfTheSameTurn(t *testing.T) {
	w := newWorld(t)
	turn := w.steer("Order")
	w.asked().order("slow").finish()
	await(t, w.blocked)
	w.steer("A slip")
	require.NoError(t, w.Remove(t.Context(), me, w.channel, w.queue()[0].ID))
	later := w.send("Later")
	assert.Equal(t, turn.ID, w.steer("In blue").ID)
	w.unblock <- struct{}{}

	r := w.asked()
	assert.Equal(t, "In blue", r.last().Content)
	assert.Equal(t, agui.RoleTool, r.Messages[len(r.Messages)-2].Role)
	w.steer("And two")
	r.say("Done.").finish()
	r = w.asked()
	assert.Equal(t, "And two", r.last().Content)
	w.reaches(turn, Running)
	r.say("Two it is.").finish()
	w.reaches(turn, Succeeded)

	r = w.asked()
	assert.Equal(t, "Later", r.last().Content)
	r.finish()
	w.reaches(later, Succeeded)
}

func TestAMessageThatCameTooLateToSteerIsNotLost(t *testing.T) {
	w := newWorld(t)
	turn := w.send("One")
	r := w.asked()
	w.steer("Two")
	r.end(agui.Event{Type: agui.RunError, Message: "Broken."})
	w.reaches(turn, Failed)
	r = w.asked()
	assert.Equal(t, "Two", r.last().Content)

	r.order("gold").finish()
	w.sees("Order gold")
	second, err := w.store.TurnLatest(t.Context(), turn.ThreadID)
	require.NoError(t, err)
	w.reaches(db.Turn{ID: second}, Waiting)
	turn = w.steer("Not gold")
	assert.Equal(t, "Not gold", w.asked().last().Content)

	w.steer("Four")
	w.stop(turn)
	require.Len(t, w.queue(), 1)
	assert.True(t, channels.IsKept(w.queue()[0]))
	assert.Empty(t, w.orders())
}
