package routines

import (
	"context"
	"errors"
	"fmt"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/routines/schedule"
	"openbot/gateway/coworkers/turns"
)

// grace is how late a slot may start before it counts as missed, and how far replicas' clocks may differ.
const grace = 5 * time.Minute

// Sweep handles every slot that is due. Any number of sweeps may run at once, since a
// routine's turn is stored in the transaction that moves the routine to its next slot.
func (s *Service) Sweep(ctx context.Context) error {
	now := s.Now()
	due, err := s.Store.RoutinesDue(ctx, db.RoutinesDueParams{Now: now, Soon: now.Add(grace)})
	for _, r := range due {
		problem := s.withLock(ctx, r, func(q *db.Queries, r db.Routine) error { return s.advance(ctx, q, r, now) })
		if problem != nil && !errors.Is(problem, errMissing) {
			err = errors.Join(err, fmt.Errorf("routine %s: %w", r.ID, problem))
		}
	}
	return err
}

// advance moves a routine past its slots up to now, of which at most the last runs.
func (s *Service) advance(ctx context.Context, q *db.Queries, r db.Routine, now time.Time) error {
	if r.NextAt == nil || (r.NextAt.After(now) && !r.PlannedAt.After(now.Add(grace))) {
		return nil
	}
	when, err := schedule.Parse(r.Cron, r.TimeZone)
	if err != nil {
		return err
	}
	params := db.RoutinePlanParams{ID: r.ID, NextAt: orNil(when.Next(now)), PlannedAt: now}
	if err := q.RoutinePlan(ctx, params); err != nil {
		return err
	}
	var last time.Time
	var missed int32
	for slot := *r.NextAt; !slot.IsZero() && !slot.After(now); slot = when.Next(slot) {
		last = slot
		missed++
	}
	t := trigger{cause: OnSchedule, at: last, key: fmt.Sprint("slot/", last.Unix())}
	if now.Sub(last) > grace {
		t.cause = Late
	}
	runs := missed > 0 && (t.cause == OnSchedule || r.CatchUp)
	if runs {
		missed--
	}
	if missed > 0 {
		err = q.RoutineEntryAdd(ctx, db.RoutineEntryAddParams{
			RoutineID: r.ID, Cause: OnSchedule, DueAt: *r.NextAt, Slots: missed,
			Outcome: Missed, Reason: "The server was not running.",
		})
	}
	if err != nil || !runs {
		return err
	}
	if _, err = s.begin(ctx, q, r, t); fault.CodeOf(err) != fault.Internal {
		return s.recordSkip(ctx, q, r, t, err)
	}
	return err
}

// recordSkip records a slot that could not start: as a skip if the cause is temporary, and otherwise as a failure.
func (s *Service) recordSkip(ctx context.Context, q *db.Queries, r db.Routine, t trigger, why error) error {
	entry := db.RoutineEntryAddParams{
		RoutineID: r.ID, Cause: t.cause, DueAt: t.at, Slots: 1, Outcome: Skipped, Reason: why.Error(),
	}
	if code := fault.CodeOf(why); code != fault.Conflict && code != fault.Unavailable {
		entry.Outcome = turns.Failed
		if _, err := s.countFailure(ctx, q, r); err != nil {
			return err
		}
	} else {
		extended, err := q.RoutineEntryExtend(ctx, db.RoutineEntryExtendParams{RoutineID: r.ID, Reason: entry.Reason})
		if err != nil || extended > 0 {
			return err
		}
	}
	if err := q.RoutineEntryAdd(ctx, entry); err != nil {
		return err
	}
	return s.record(ctx, q, r, audit.RoutineDispatchRefused, "A routine did not start. "+entry.Reason)
}
