package routines

import (
	"context"
	"fmt"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/policy"
)

// The causes of an entry in a routine's history.
const (
	OnSchedule = "schedule"
	Late       = "late"
	ByPerson   = "person"
	ByWebhook  = "webhook"
	ByMail     = "mail"
)

// The statuses of an entry that has no turn. It may also be turns.Failed.
const (
	Missed  = "missed"
	Skipped = "skipped"
)

// HandedOver is the status of a run whose playbook stopped, and whose coworker then carried on by itself.
const HandedOver = "handed"

// Judge returns turns.Failed or HandedOver for a run that fell short although its turn succeeded, or else "".
type Judge func(ctx context.Context, q *db.Queries, turn db.Turn) (status, reason string, err error)

// SetJudge sets the judge of every run. Call it before turns run.
func (s *Service) SetJudge(judge Judge) { s.judge = judge }

const maxFailures = 10

func describeCause(cause string) string {
	switch cause {
	case OnSchedule:
		return "on schedule"
	case Late:
		return "late, for a slot that was missed"
	case ByPerson:
		return "by hand"
	case ByWebhook:
		return "by its webhook"
	case ByMail:
		return "by a mail"
	}
	return ""
}

const background = `This is one run of a routine, started %s at %s (%s). ` +
	`The next message is its instruction. Nobody is watching, and you ` +
	`remember no earlier run: keep what the next one needs in workspace files. ` +
	`Ask the person only if you cannot go on. End with a short report.`

// trigger is one reason to run a routine.
type trigger struct {
	cause string
	at    time.Time
	// key, if set, keeps the same trigger from starting two turns.
	key string
	// more is added to what the agent is told, and seen to what its thread has seen.
	more string
	seen policy.Seen
}

// RunNow starts a routine by hand, even a paused one, unless it is running already.
func (s *Service) RunNow(ctx context.Context, person, id string) (turn db.Turn, err error) {
	r, err := s.Get(ctx, person, id)
	if err != nil {
		return turn, err
	}
	err = s.withLock(ctx, r.Routine, func(q *db.Queries, r db.Routine) error {
		turn, err = s.begin(ctx, q, r, trigger{cause: ByPerson, at: s.Now()})
		return err
	})
	return turn, err
}

// begin starts a locked routine's turn, or returns the one that has the key. A fault says why it may not run now.
func (s *Service) begin(ctx context.Context, q *db.Queries, r db.Routine, t trigger) (db.Turn, error) {
	if t.key != "" {
		t.key = r.ID + "/" + t.key
		params := db.TurnGetParams{ID: turns.TurnID(Initiator, t.key), PersonID: r.PersonID}
		if turn, err := q.TurnGet(ctx, params); !db.Missing(err) {
			return turn, err
		}
	}
	if err := s.checkCanStart(ctx, q, r, t); err != nil {
		return db.Turn{}, err
	}
	read, err := s.read(r)
	if err != nil {
		return db.Turn{}, err
	}
	turn, err := turns.Begin(ctx, q, turns.Task{
		Key:       t.key,
		Person:    r.PersonID,
		Coworker:  r.CoworkerID,
		Channel:   r.ChannelID,
		Initiator: policy.Initiator{Kind: Initiator, ID: r.ID},
		Aside:     true,
		Seen: policy.Seen{
			Hosts: r.SeenHosts, Servers: append(r.SeenServers, t.seen.Servers...),
			Kinds: append(r.SeenKinds, t.seen.Kinds...),
		},
		Notice:     fmt.Sprintf("Routine started %s: %s", describeCause(t.cause), title(r)),
		Background: fmt.Sprintf(background, describeCause(t.cause), read.Schedule.Show(s.Now()), r.TimeZone) + t.more,
		Prompt:     r.Instruction,
		Skills:     skills.InvokedSlug(r.Instruction),
	})
	if err != nil {
		return turn, err
	}
	delivery := db.ChatTurnAddForRoutineParams{TurnID: turn.ID, RoutineID: r.ID}
	if err := q.ChatTurnAddForRoutine(ctx, delivery); err != nil {
		return turn, err
	}
	return turn, q.RoutineEntryAdd(ctx, db.RoutineEntryAddParams{
		RoutineID: r.ID, Cause: t.cause, DueAt: t.at, Slots: 1, TurnID: &turn.ID,
	})
}

func (s *Service) checkCanStart(ctx context.Context, q *db.Queries, r db.Routine, t trigger) error {
	_, err := q.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: r.CoworkerID, PersonID: r.PersonID})
	if db.Missing(err) && r.OffReason != "" {
		return fault.New(fault.Conflict, "This routine cannot run. %s", r.OffReason)
	} else if err != nil && !db.Missing(err) {
		return err
	}
	if s.Pauses.Covers(r.CoworkerID, r.PersonID) {
		return fault.New(fault.Conflict, "%v", s.Pauses.Reason(r.PersonID))
	}
	if err := s.Disk.Check(); err != nil {
		return err
	}
	open, err := q.RoutineLoad(ctx, r.ID)
	switch {
	case err != nil:
		return err
	case t.cause == ByWebhook || t.cause == ByMail:
		return checkDelivery(ctx, q, r, open.Deliveries, t.at)
	case open.Turns > 0:
		return fault.New(fault.Conflict, "The run before has not ended: it is working, or waits for you in the inbox.")
	}
	return nil
}

// onTurnEnd updates the count of failures. It posts a notice at the first, and when they switch the routine off.
func (s *Service) onTurnEnd(ctx context.Context, q *db.Queries, turn db.Turn) error {
	r, err := q.RoutineHold(ctx, turn.InitiatorID)
	switch {
	case db.Missing(err), err == nil && turn.Status == turns.Stopped:
		return nil
	case err != nil:
		return err
	}
	status, err := s.outcome(ctx, q, turn)
	switch {
	case err != nil, status == HandedOver:
		return err
	case status == turns.Succeeded:
		return q.RoutineSetFailures(ctx, db.RoutineSetFailuresParams{ID: r.ID, Enabled: r.Enabled})
	}
	notice, err := s.countFailure(ctx, q, r)
	if err != nil || notice == "" {
		return err
	}
	return turns.PostNotice(ctx, q, turn, channels.Done, notice)
}

// outcome returns the status of a run that has ended, and stores it where it is not its turn's.
func (s *Service) outcome(ctx context.Context, q *db.Queries, turn db.Turn) (string, error) {
	if turn.Status != turns.Succeeded || s.judge == nil {
		return turn.Status, nil
	}
	status, reason, err := s.judge(ctx, q, turn)
	if err != nil || status == "" {
		return turn.Status, err
	}
	return status, q.RoutineEntryJudge(ctx, db.RoutineEntryJudgeParams{
		TurnID: &turn.ID, Outcome: status, Reason: reason,
	})
}

// countFailure counts a failure, and returns the notice for the person, if any.
func (s *Service) countFailure(ctx context.Context, q *db.Queries, r db.Routine) (notice string, err error) {
	r.Failures++
	off := r.Enabled && r.Failures >= maxFailures
	r.Enabled = r.Enabled && !off
	params := db.RoutineSetFailuresParams{ID: r.ID, Failures: r.Failures, Enabled: r.Enabled}
	if err := q.RoutineSetFailures(ctx, params); err != nil {
		return "", err
	}
	switch {
	case off:
		notice = fmt.Sprintf("The routine “%s” failed %d times in a row, so it is switched off. "+
			"Mend the cause, then resume it under Routines.", title(r), maxFailures)
		err = s.record(ctx, q, r, audit.RoutineSwitchedOff,
			fmt.Sprintf("A routine was switched off after %d failures in a row", maxFailures))
	case r.Failures == 1 && r.Enabled:
		notice = fmt.Sprintf("The routine “%s” failed. It stays on, unless it fails %d times in a row.",
			title(r), maxFailures)
	}
	return notice, err
}
