package approvals

import (
	"cmp"
	"context"
	"log/slog"
	"time"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const (
	maxNote = 10_000
	renewal = 2 * time.Second
)

// Answer is what a person says to a card.
type Answer struct {
	Approve bool
	// ForTurn approves, for the rest of the turn, whatever the same rules hold on the same host or, with no host, in the same tool.
	ForTurn bool
	// Note goes to the Bot: the reason for declining, or the answer to a question.
	Note string
	// Secret is the value for a Secret card. It is never stored.
	Secret string
}

// Decide records a person's answer, if the card still waits for one. With acting,
// the caller carries the action out under KeepActing, and must then call Finish. Use Gateway.Answer.
func (s *Service) Decide(ctx context.Context, by db.Person, approval Approval, answer Answer, acting bool) error {
	_, offered := Chosen(approval.Options, answer.Note)
	switch {
	case approval.AdminOnly && by.Role != "admin" && answer.Approve:
		return fault.New(fault.Forbidden, "The rule says that an administrator must approve this.")
	case answer.Approve && approval.Kind == Secret && answer.Secret == "":
		return fault.New(fault.Invalid, "Enter the value, or decline.")
	case answer.Approve && approval.Kind == Question && answer.Note == "":
		return fault.New(fault.Invalid, "Write an answer, or decline.")
	case answer.Approve && approval.Kind == Choice && approval.Status == Pending && !offered:
		return fault.New(fault.Invalid, "Pick one of the options, by giving its id as the note, or decline.")
	case utf8.RuneCountInString(answer.Note) > maxNote || len(answer.Secret) > maxNote:
		return fault.New(fault.TooLarge, "An answer may have at most %d characters.", maxNote)
	}
	status, event, verb := Declined, "approval.declined", "Declined: "
	if answer.Approve {
		status, event, verb = Approved, "approval.approved", "Approved: "
	}
	if answer.Approve && acting {
		status = Acting
	}
	forTurn := answer.Approve && answer.ForTurn && approval.Kind == Action && approval.TurnID != ""
	defer s.changed(approval.PersonID, approval.AdminOnly)
	return s.store.Tx(ctx, func(q *db.Queries) error {
		decided, err := q.ApprovalDecide(ctx, db.ApprovalDecideParams{ID: approval.ID, Status: status, ForTurn: forTurn, Note: db.Text(answer.Note, maxNote), DecidedBy: by.ID})
		if err != nil {
			return err
		}
		if decided == 0 {
			return fault.New(fault.Conflict, "This has already been answered, or has lapsed.")
		}
		entry := trace(approval.Approval, event, verb)
		entry.Actor, entry.Payload["forTurn"] = by.ID, forTurn
		return s.audit.RecordIn(ctx, q, entry)
	})
}

// KeepActing keeps a card that is being carried out from lapsing, until done is called. If the server dies, it lapses within seconds.
func (s *Service) KeepActing(id string) (done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for tick := time.Tick(renewal); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = s.store.ApprovalKeepActing(ctx, id) // the next may succeed
			}
		}
	}()
	return cancel
}

// Finish closes an approved card with the result of its call. One that could not be used has lapsed.
func (s *Service) Finish(ctx context.Context, a db.Approval, used bool, result []byte) error {
	status := Approved
	if !used {
		status = Lapsed
		s.audit.Note(trace(a, "approval.lapsed", "No longer applied: "))
	}
	defer s.changed(a.PersonID, a.AdminOnly)
	return s.store.ApprovalFinish(ctx, db.ApprovalFinishParams{ID: a.ID, Status: status, Result: result})
}

// Withdraw lets a turn's open approvals lapse now. The note says why.
func (s *Service) Withdraw(ctx context.Context, turn, note string) error {
	if turn == "" {
		return nil
	}
	return s.expire(ctx, db.ApprovalExpireParams{TurnID: turn, Note: note})
}

// Void lets one approval lapse now. The note says why.
func (s *Service) Void(ctx context.Context, id, note string) error {
	return s.expire(ctx, db.ApprovalExpireParams{ID: cmp.Or(id, "none"), Note: note})
}

func (s *Service) expire(ctx context.Context, which db.ApprovalExpireParams) error {
	if err := s.store.ApprovalExpire(ctx, which); err != nil {
		return err
	}
	return s.lapse(ctx)
}

// Latest returns the approval of a call's furthest step, if it has one. One that has run out or was voided has lapsed by then.
func (s *Service) Latest(ctx context.Context, thread, turn, call string) (db.Approval, error) {
	if err := s.lapse(ctx); err != nil {
		return db.Approval{}, err
	}
	last, err := s.store.ApprovalLatest(ctx, db.ApprovalLatestParams{ThreadID: thread, TurnID: turn, CallID: call})
	if db.Missing(err) {
		err = nil
	}
	return last, err
}

// Run closes approvals as their time runs out, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	wake, cancel := s.store.Subscribe(Topic)
	defer cancel()
	for tick := time.Tick(renewal); ; {
		if err := s.lapse(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not close lapsed approvals", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-tick:
		}
	}
}

func (s *Service) lapse(ctx context.Context) error {
	var lapsed []db.Approval
	err := s.store.Tx(ctx, func(q *db.Queries) (err error) {
		lapsed, err = q.ApprovalLapse(ctx)
		for i := 0; i < len(lapsed) && err == nil; i++ {
			err = s.audit.RecordIn(ctx, q, trace(lapsed[i], "approval.lapsed", "Lapsed: "))
		}
		return err
	})
	for _, a := range lapsed {
		s.changed(a.PersonID, a.AdminOnly)
	}
	return err
}

func trace(a db.Approval, event, verb string) audit.Entry {
	entry := audit.Entry{Type: event, Actor: a.PersonID, Coworker: a.CoworkerID, Thread: a.ThreadID, Turn: a.TurnID, Tool: a.Tool, Host: a.Host,
		TargetType: "approval", TargetID: a.ID, Payload: map[string]any{"says": verb + a.Says, "kind": a.Kind}}
	if len(a.Rules) > 0 {
		entry.Payload["rules"] = a.Rules
	}
	return entry
}
