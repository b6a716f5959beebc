package turns

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/pause"
)

func (w *world) queue() []db.Item {
	queue, err := w.channels.Queue(w.Context(), me, w.channel)
	require.NoError(w, err)
	return queue
}

func TestQueuedMessagesAreKeptWhenATurnIsStopped(t *testing.T) {
	for name, stop := range map[string]func(*world, db.Turn, *request){
		"by its person": func(w *world, turn db.Turn, _ *request) { w.stop(turn) },
		"by a limit": func(_ *world, _ db.Turn, r *request) {
			r.order(slices.Repeat([]string{"pink"}, maxRepeats)...).finish()
		},
		"by a pause": func(w *world, turn db.Turn, _ *request) {
			require.NoError(w, w.config.Pauses.Start(w.Context(), me, pause.Scope{}, ""))
			w.reaches(turn, Stopped)
			require.NoError(w, w.config.Pauses.End(w.Context(), me, pause.Scope{}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, ctx := newWorld(t), t.Context()
			turn := w.send("One")
			r := w.asked()
			behind := w.send("Two")
			w.send("Three")
			_, err := w.SendKept(ctx, me, w.channel, w.queue()[0].ID)
			assert.Equal(t, fault.Conflict, fault.CodeOf(err))
			stop(w, turn, r)
			w.reaches(turn, Stopped)
			assert.Equal(t, notSent, w.reaches(behind, Stopped).Error)

			again, err := w.Retry(ctx, me, turn.ID)
			require.NoError(t, err)
			r = w.asked()
			assert.NotContains(t, r.last().Content, "Two")
			r.say("Done.").finish()
			w.reaches(again, Succeeded)
			kept := w.queue()
			require.Equal(t, []string{"user queued: Two", "user queued: Three"}, lines(kept))
			assert.True(t, channels.IsKept(kept[0]))

			require.NoError(t, w.Remove(ctx, me, w.channel, kept[0].ID))
			_, err = w.SendKept(ctx, me, w.channel, kept[1].ID)
			require.NoError(t, err)
			assert.Equal(t, "Three", w.asked().last().Content)
			_, err = w.SendKept(ctx, me, w.channel, kept[1].ID)
			assert.ErrorIs(t, err, errNotWaiting)
			assert.Empty(t, w.queue())
		})
	}
}

func TestAMessageWrittenWhileATurnStopsIsSent(t *testing.T) {
	w := newWorld(t)
	turn := w.send("One")
	w.asked()
	w.shutDown()
	w.exec(`UPDATE runs SET stop_reason = $1`, stoppedByPerson)
	w.send("Do this instead")
	w.restart()
	w.reaches(turn, Stopped)
	assert.Equal(t, "Do this instead", w.asked().last().Content)
}
