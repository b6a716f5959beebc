package turns

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/pause"
)

func TestMessagesWaitAndAreSentAsOne(t *testing.T) {
	w := newWorld(t)
	first := w.send("One")
	r := w.asked()
	next := w.send("Two")
	w.send("Never mind")
	unwanted := w.lastItem().ID
	assert.Equal(t, next.ID, w.send("Three").ID)
	require.NoError(t, w.Remove(t.Context(), me, w.channel, unwanted))
	assert.Equal(t, fault.Conflict, fault.CodeOf(w.Remove(t.Context(), me, w.channel, unwanted)))
	assert.Equal(t, []string{"user done: One", "user queued: Two", "user queued: Three"}, w.lines())

	r.say("Yes.").finish()
	w.reaches(first, Succeeded)
	r = w.asked()
	assert.Equal(t, "Two\nThree", r.last().Content)
	assert.Equal(t, []string{"user done: One", "reply done: Yes.", "user done: Two\nThree"}, w.lines())

	emptied := w.send("Four")
	require.NoError(t, w.Remove(t.Context(), me, w.channel, w.lastItem().ID))
	w.reaches(emptied, Stopped)
	w.stop(w.send("Five"))
	r.finish()
	w.reaches(next, Succeeded)
	assert.NotContains(t, strings.Join(w.lines(), " "), "Five")
}

func TestMessagesSentAtOnceOnTwoReplicasAreAllAnsweredOneTurnAtATime(t *testing.T) {
	w := newWorld(t)
	replicas := []*server{w.server, w.newServer()}
	w.server = replicas[1]
	w.start()
	var senders sync.WaitGroup
	for i := range 10 {
		senders.Go(func() {
			_, err := replicas[i%2].Send(t.Context(), me, w.channel, Message{Text: "x"})
			assert.NoError(t, err)
		})
	}
	senders.Wait()
	w.asked().say("First.").finish()
	r := w.asked()
	require.Len(t, r.Messages, 5)
	assert.Equal(t, 9, strings.Count(r.last().Content, "x"))
}

func TestBadMessagesAndStrangersAreRefused(t *testing.T) {
	w := newWorld(t)
	w.exec(`INSERT INTO people (id, email, name, role) VALUES ('other', 'other@example.com', 'Other', 'admin')`)
	code := func(_ db.Turn, err error) fault.Code { return fault.CodeOf(err) }
	ctx := t.Context()
	assert.Equal(t, fault.Invalid, code(w.Send(ctx, me, w.channel, Message{Text: " \n"})))
	assert.Equal(t, fault.TooLarge, code(w.Send(ctx, me, w.channel, Message{Text: strings.Repeat("é", MaxMessage+1)})))
	turn := w.send(strings.Repeat("é", MaxMessage))
	w.send(strings.Repeat("é", MaxMessage))
	assert.Equal(t, fault.TooLarge, code(w.Send(ctx, me, w.channel, Message{Text: "more"})))

	assert.Equal(t, fault.NotFound, code(w.Send(ctx, "other", w.channel, Message{Text: "Hello"})))
	assert.Equal(t, fault.NotFound, code(w.Continue(ctx, "other", w.channel)))
	assert.Equal(t, fault.NotFound, code(w.Get(ctx, "other", turn.ID)))
	assert.Equal(t, fault.NotFound, code(w.Stop(ctx, "other", turn.ID)))
	assert.Equal(t, fault.NotFound, code(w.Get(ctx, me, "\x00")))
	assert.Equal(t, fault.NotFound, fault.CodeOf(w.Remove(ctx, "other", w.channel, w.lastItem().ID)))
}

func TestACoworkerThatGoesTakesNoMoreActions(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	r := w.asked()
	w.exec(`UPDATE bots SET deleted_at = now()`)
	r.order("blue").finish()
	w.reaches(turn, Failed)
	assert.Empty(t, w.orders())
	_, err := w.Send(t.Context(), me, w.channel, Message{Text: "Hello?"})
	assert.ErrorIs(t, err, errCoworkerGone)
}

func TestStopFromAnotherReplicaKeepsWhatWasSaid(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Talk")
	r := w.asked().say("Once upon").order("blue")
	w.sees("Once upon")
	w.server = w.newServer()
	w.stop(turn)
	await(t, r.hungUp)
	assert.Equal(t, []string{
		"user done: Talk", "reply done: Once upon", "notice stopped: " + stoppedByPerson,
	}, w.lines())
	assert.Empty(t, w.orders())
	assert.Equal(t, Stopped, w.stop(turn).Status)
}

func TestStopGivesEachOpenCallATruthfulResult(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	w.asked().order("blue", "slow", "green").finish()
	await(t, w.blocked)
	w.stop(turn)
	w.send("What happened?")
	r := w.asked()
	require.Len(t, r.results(), 3)
	assert.Contains(t, r.results()[0], `"ok":true`)
	assert.Contains(t, r.results()[1], "may have taken effect")
	assert.Contains(t, r.results()[2], "was not run")
	assert.Equal(t, agui.RoleUser, r.last().Role)
	assert.Equal(t, []string{"blue", "slow"}, w.orders())
}

func TestAPauseEndsTurnsAndRefusesNewOnes(t *testing.T) {
	w := newWorld(t)
	waiting := w.send("Buy")
	w.asked().order("gold").finish()
	w.reaches(waiting, Waiting)
	w.open("clerk")
	streaming := w.send("Talk")
	w.asked()

	scope := pause.Scope{Coworker: "clerk"}
	require.NoError(t, w.config.Pauses.Start(t.Context(), me, scope, ""))
	assert.Contains(t, w.reaches(streaming, Stopped).Error, "paused")
	assert.Contains(t, w.reaches(waiting, Stopped).Error, "paused")
	_, err := w.Send(t.Context(), me, w.channel, Message{Text: "Hello?"})
	assert.ErrorIs(t, err, calls.ErrPaused)

	require.NoError(t, w.config.Pauses.End(t.Context(), me, scope))
	w.send("Hello?")
	assert.Equal(t, "Hello?", w.asked().last().Content)
	assert.Empty(t, w.orders())
}
