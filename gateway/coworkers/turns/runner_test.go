package turns

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
)

func TestATurnGoesOnAndRepeatsNoAction(t *testing.T) {
	for name, interrupt := range map[string]func(*world){"crash": (*world).crash, "shutdown": (*world).restart} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			turn := w.send("Buy")

			// While the agent answers, with some of its text already stored.
			w.asked().say("First try").order("lost")
			elsewhere := &world{TB: t, server: w.newServer(), channel: w.channel}
			elsewhere.sees("First try")
			interrupt(w)
			r := w.asked()
			assert.Equal(t, "Buy", r.last().Content)
			assert.Equal(t, []string{"user done: Buy"}, w.lines())

			// After an action, before its result is stored.
			r.say("Again").order("blue", "slow", "unsure").finish()
			await(t, w.blocked)
			interrupt(w)

			// Before a decision is recorded.
			await(t, w.blocked)
			interrupt(w)
			await(t, w.blocked)
			close(w.unblock)

			// After the results are stored.
			w.asked()
			interrupt(w)
			r = w.asked()
			require.Len(t, r.results(), 3)
			assert.Contains(t, r.results()[1], `"outcomeUnknown":true`)
			assert.Contains(t, r.results()[2], `"ok":true`)
			r.say("Done").finish()

			w.reaches(turn, Succeeded)
			assert.Equal(t, []string{"blue", "slow", "unsure"}, w.orders())
			assert.Equal(t, []string{"user done: Buy", "reply done: Again", "call done: Ordered blue"}, w.lines()[:3])
		})
	}
}

func TestStopAfterACrashSaysThatTheOutcomeIsUnknown(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	w.asked().order("slow", "green").finish()
	await(t, w.blocked)
	w.store.Urgent.Close()
	w.store.Pool.Close()
	require.NoError(t, w.root.TurnAskStop(t.Context(), db.TurnAskStopParams{ID: turn.ID, Reason: stoppedByPerson}))
	w.crash()
	w.reaches(turn, Stopped)
	w.send("Well?")
	results := w.asked().results()
	assert.Contains(t, results[0], `"outcomeUnknown":true`)
	assert.Contains(t, results[1], "was not run")
}

func TestAQueuedTurnThatIsStoppedNeverReachesTheAgent(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	turn := w.send("Buy")
	require.NoError(t, w.root.TurnAskStop(t.Context(), db.TurnAskStopParams{ID: turn.ID, Reason: stoppedByPerson}))
	w.start()
	w.reaches(turn, Stopped)
	w.send("Next")
	assert.Equal(t, "Next", w.asked().last().Content)
}

func TestARunnerThatLostItsLeaseStoresAndRunsNothing(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	turn := w.send("Buy")
	// This runner stands still: it renews nothing, so it never learns that its lease ran out.
	frozen := &runner{Service: w.Service, held: map[claim]context.CancelCauseFunc{}}
	require.NoError(t, frozen.claim(t.Context()))
	late := w.asked()

	w.exec(`UPDATE runs SET due_at = now()`)
	w.restart()
	current := w.asked()
	late.say("Too late").order("twice").finish()
	frozen.working.Wait()
	current.say("In time").finish()
	w.reaches(turn, Succeeded)
	assert.Empty(t, w.orders())
	assert.Equal(t, []string{"user done: Buy", "reply done: In time"}, w.lines())
}

func TestRenewalKeepsALeaseAndNoticesItsLoss(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	turn := w.send("Buy")
	r := &runner{Service: w.Service, held: map[claim]context.CancelCauseFunc{}}
	require.NoError(t, r.claim(t.Context()))
	request := w.asked()
	before := w.reaches(turn, Running)
	require.NoError(t, r.renew(t.Context(), r.holding()))
	assert.True(t, w.reaches(turn, Running).DueAt.After(before.DueAt))

	w.exec(`UPDATE runs SET lease = lease + 1`)
	require.NoError(t, r.renew(t.Context(), r.holding()))
	await(t, request.hungUp)
	r.working.Wait()
	w.reaches(turn, Running)
}

func TestAnOverloadedRunnerKeepsItsTurns(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	turn := w.send("Buy")
	r := &runner{Service: w.Service, held: map[claim]context.CancelCauseFunc{}}
	require.NoError(t, r.claim(t.Context()))
	request := w.asked()
	w.exec(`UPDATE runs SET due_at = now()`)

	var busy []*pgxpool.Conn
	for range w.store.Pool.Config().MaxConns {
		conn, err := w.store.Pool.Acquire(t.Context())
		require.NoError(t, err)
		busy = append(busy, conn)
	}
	assert.NoError(t, r.claim(t.Context()))
	assert.NoError(t, r.renew(t.Context(), r.holding()))
	for _, conn := range busy {
		conn.Release()
	}
	request.say("Done").finish()
	assert.EqualValues(t, 1, w.reaches(turn, Succeeded).Lease)
	r.working.Wait()
}

func TestARunnerThatHasNotRenewedAsksBeforeItActs(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	w.send("Buy")
	runs, err := w.store.TurnsClaim(t.Context(), db.TurnsClaimParams{Most: 1, LeaseSeconds: lease.Seconds()})
	require.NoError(t, err)
	r := &runner{Service: w.Service}
	r.renewed.Store(new(time.Now().Add(-lease)))
	ctx, cancel := context.WithCancelCause(t.Context())
	fence := r.fence(&activeTurn{row: runs[0], cancel: cancel})
	assert.NoError(t, fence(ctx))
	w.exec(`UPDATE runs SET lease = lease + 1`)
	assert.Error(t, fence(ctx))
	assert.ErrorIs(t, context.Cause(ctx), errLeaseLost)
}

func TestTwoRunnersTakeEachTurnOnce(t *testing.T) {
	w := newWorld(t)
	w.server = w.newServer()
	w.start()
	var runs []db.Turn
	for range 20 {
		w.open("clerk")
		runs = append(runs, w.send("Buy"))
	}
	for range 2 * len(runs) {
		if r := w.asked(); len(r.results()) == 0 {
			r.order("nail").finish()
		} else {
			r.finish()
		}
	}
	for _, turn := range runs {
		assert.EqualValues(t, 1, w.reaches(turn, Succeeded).Lease)
	}
	assert.Len(t, w.orders(), len(runs))
}

func TestATurnThatKeepsCrashingIsGivenUp(t *testing.T) {
	w := newWorld(t)
	turn := w.send("Buy")
	for range maxCrashes {
		w.asked()
		w.crash()
	}
	assert.Contains(t, w.reaches(turn, Failed).Error, "given up")
}
