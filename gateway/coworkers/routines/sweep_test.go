package routines

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/pause"
)

func TestASlotRunsOnceAcrossReplicasRestartsAndClockChanges(t *testing.T) {
	w := newWorld(t, "01-04 08:00")
	r := w.create("say Hello", "daily at 9")
	w.sweepAt("01-04 08:59")
	assert.Empty(t, w.history(r))

	w.set("01-04 09:00")
	var sweeps sync.WaitGroup
	for _, s := range []*Service{w.Service, w.replica(), w.Service, w.replica()} {
		sweeps.Go(func() { assert.NoError(t, s.Sweep(t.Context())) })
	}
	sweeps.Wait()
	w.settle()
	require.NoError(t, w.replica().Sweep(t.Context()))
	w.sweepAt("01-04 07:00", "01-04 09:00", "01-04 09:01")
	assert.Equal(t, []string{"01-04 09:00 schedule succeeded×1"}, w.history(r))

	// A clock that was far ahead for a moment does not hold the routine up until then.
	w.sweepAt("02-01 12:00", "01-04 12:00", "01-05 09:02")
	assert.Equal(t, []string{"01-05 09:00 schedule missed×28", "01-05 09:00 schedule succeeded×1"}, w.history(r)[1:])
	assert.Equal(t, "2", w.value("SELECT count(*)::text FROM runs"))
}

func TestDowntimeIsShownOrMadeUpOnce(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	plain := w.create("say Hello", "hourly")
	eager := w.create("say Hello", "hourly", func(e *Edit) { e.CatchUp = new(true) })
	w.set("01-04 12:20")
	stalled, err := w.Get(t.Context(), me, plain.ID)
	require.NoError(t, err)
	assert.True(t, stalled.Stalled)

	w.sweepAt("01-04 12:20", "01-04 12:21", "01-04 14:03")
	after := []string{"01-04 13:00 schedule missed×1", "01-04 14:00 schedule succeeded×1"}
	assert.Equal(t, append([]string{"01-04 09:00 schedule missed×4"}, after...), w.history(plain))
	assert.Equal(t, append([]string{"01-04 09:00 schedule missed×3", "01-04 12:00 late succeeded×1"}, after...),
		w.history(eager))
}

func TestDaylightSavingGivesOneRunADay(t *testing.T) {
	w := newWorld(t, "03-27 12:00")
	r := w.create("say Hello", "daily at 02:30", func(e *Edit) { e.Zone = new("Europe/Berlin") })
	w.sweepAt("03-28 00:30", "03-28 01:00", "03-28 01:30", "03-29 00:30")
	w.save(Edit{ID: r.ID, Enabled: new(false)})
	w.sweepAt("03-30 00:30", "10-30 12:00")
	w.save(Edit{ID: r.ID, Enabled: new(true)})
	w.sweepAt("10-31 00:30", "10-31 01:30", "11-01 00:30", "11-01 01:30")
	assert.Equal(t, []string{"03-28 01:00 schedule succeeded×1", "03-29 00:30 schedule succeeded×1",
		"10-31 00:30 schedule succeeded×1", "11-01 01:30 schedule succeeded×1"}, w.history(r))
	assert.Equal(t, "{3}", w.value("SELECT array_agg(DISTINCT n)::text FROM (SELECT "+
		"count(*) n FROM messages GROUP BY thread_id) t"), "no run gets another's messages")
}

func TestRunsDoNotPileUpBehindOneThatWaits(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	r := w.create("ask me Which one?", "hourly")
	w.sweepAt("01-04 09:00", "01-04 10:00", "01-04 11:00")
	assert.Equal(t, []string{"01-04 09:00 schedule waiting×1", "01-04 10:00 schedule skipped×2"}, w.history(r))
	_, err := w.RunNow(t.Context(), me, r.ID)
	assert.Equal(t, fault.Conflict, fault.CodeOf(err))
	assert.Equal(t,
		"1", w.value("SELECT count(*)::text FROM audit_events WHERE event_type = 'routines.dispatch_refused'"))

	require.NoError(t, w.Delete(t.Context(), me, r.ID))
	w.settle()
	assert.Equal(t, "stopped lapsed", w.value("SELECT runs.status || ' ' || approvals.status FROM runs, approvals"))
}

func TestNothingRunsUnderAPauseOrForARemovedPerson(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	r := w.create("say Hello", "hourly")
	pauses := w.Pauses
	require.NoError(t, pauses.Start(t.Context(), me, pause.Scope{Coworker: "clerk"}, ""))
	w.sweepAt("01-04 09:00")
	require.NoError(t, pauses.End(t.Context(), me, pause.Scope{Coworker: "clerk"}))
	w.sweepAt("01-04 10:00")
	w.value("UPDATE people SET removed_at = now() RETURNING id")
	require.NoError(t, pauses.Refresh(t.Context()))
	w.sweepAt("01-04 11:00")
	assert.Equal(t, []string{
		"01-04 09:00 schedule skipped×1", "01-04 10:00 schedule succeeded×1", "01-04 11:00 schedule skipped×1",
	}, w.history(r))
}

func TestTenFailuresInARowSwitchItOff(t *testing.T) {
	w := newWorld(t, "01-04 00:30")
	r := w.create("say Hello", "hourly")
	notices := func(text string) string {
		return w.value("SELECT count(*)::text FROM items WHERE kind = 'notice' AND strpos(text, $1) > 0", text)
	}
	for hour := 1; hour <= 14; hour++ {
		w.broken.Store(hour != 3)
		w.sweepAt(fmt.Sprintf("01-04 %02d:00", hour))
	}
	assert.Len(t, w.history(r), 13)
	assert.Equal(t, []string{"2", "1"}, []string{notices("It stays on"), notices("switched off")})
	r, err := w.Get(t.Context(), me, r.ID)
	require.NoError(t, err)
	assert.True(t, r.SwitchedOff())
	assert.Zero(t, w.save(Edit{ID: r.ID, Enabled: new(true)}).Failures)
}

func TestASlotWhoseChannelWasLeftFails(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	r := w.create("say Hello", "hourly")
	w.value("DELETE FROM channel_members RETURNING person_id")
	w.sweepAt("01-04 09:00")
	assert.Equal(t, []string{"01-04 09:00 schedule failed×1"}, w.history(r))
	assert.False(t, w.save(Edit{ID: r.ID, Enabled: new(false)}).Enabled)
}

func TestLimits(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	elsewhere, err := w.Channels.Direct(t.Context(), me, "other")
	require.NoError(t, err)
	for want, e := range map[string]Edit{
		"Say what":     {Coworker: "clerk", Instruction: new(" \n"), Schedule: new("hourly")},
		"2,000":        {Coworker: "clerk", Instruction: new(strings.Repeat("é", 2001)), Schedule: new("hourly")},
		"Say when":     {Coworker: "clerk", Instruction: new("x")},
		"no coworker":  {Coworker: "nobody", Instruction: new("x"), Schedule: new("hourly")},
		"you share":    {Coworker: "clerk", Instruction: new("x"), Schedule: new("hourly"), Channel: &elsewhere.ID},
		"such routine": {ID: "\x00"},
	} {
		_, err := w.Save(t.Context(), me, e)
		assert.ErrorContains(t, err, want)
	}

	paused := w.create(strings.Repeat("é", 2000), "hourly", func(e *Edit) { e.Enabled = new(false) })
	var saves sync.WaitGroup
	for range maxEnabled + 5 {
		saves.Go(func() {
			_, _ = w.Save(t.Context(), me, Edit{Coworker: "clerk", Instruction: new("x"), Schedule: new("hourly")})
		})
	}
	saves.Wait()
	assert.Equal(t, "20", w.value("SELECT count(*)::text FROM routines WHERE enabled"))
	_, err = w.Save(t.Context(), me, Edit{ID: paused.ID, Enabled: new(true)})
	assert.ErrorContains(t, err, "20 routines switched on")
}

func TestReplicasThatStartAtOnceRunADueSlotOnce(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	r := w.create("say Hello", "hourly")
	w.set("01-04 09:00")
	for _, s := range []*Service{w.replica(), w.replica(), w.replica()} {
		w.background(s.Run)
	}
	w.until("SELECT EXISTS (SELECT FROM runs WHERE status = 'succeeded')")
	assert.Equal(t, []string{"01-04 09:00 schedule succeeded×1"}, w.history(r))
}

func TestARoutineStopsWhenItsCoworkerLeavesThePackage(t *testing.T) {
	w := newWorld(t, "01-04 08:30")
	r := w.create("say Hello", "hourly")
	coworkers := roster.New(w.Store, w.Audit)
	w.sweepAt("01-04 09:00")
	require.NoError(t, coworkers.Sync(t.Context(), "test", &tenant.Package{}))
	w.sweepAt("01-04 10:00")
	r, err := w.Get(t.Context(), me, r.ID)
	require.NoError(t, err)
	assert.False(t, r.Enabled)
	assert.Equal(t, "Its coworker, Clerk, was removed from the tenant package.", r.WhyOff())
	assert.Equal(t, []string{"01-04 09:00 schedule succeeded×1"}, w.history(r))
	_, err = w.RunNow(t.Context(), me, r.ID)
	assert.ErrorContains(t, err, r.WhyOff())
	_, err = w.Save(t.Context(), me, Edit{ID: r.ID, Enabled: new(true)})
	assert.ErrorContains(t, err, r.WhyOff())

	require.NoError(t, coworkers.Sync(t.Context(), "test", &tenant.Package{
		Coworkers: []tenant.Coworker{{ID: "clerk"}},
	}))
	assert.False(t, w.save(Edit{ID: r.ID, Enabled: new(true)}).SwitchedOff())
}
