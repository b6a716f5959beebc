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
func (d *Desk) Decide(ctx context.Context, by db.Person, card Card, answer Answer, acting bool) error {
	_, offered := Chosen(card.Options, answer.Note)
	switch {
	case card.AdminOnly && by.Role != "admin" && answer.Approve:
		return fault.New(fault.Forbidden, "The rule says that an administrator must approve this.")
	case answer.Approve && card.Kind == Secret && answer.Secret == "":
		return fault.New(fault.Invalid, "Enter the value, or decline.")
	case answer.Approve && card.Kind == Question && answer.Note == "":
		return fault.New(fault.Invalid, "Write an answer, or decline.")
	case answer.Approve && card.Kind == Choice && card.Status == Pending && !offered:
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
	forTurn := answer.Approve && answer.ForTurn && card.Kind == Action && card.RunID != ""
	defer d.changed(card.PersonID, card.AdminOnly)
	return d.store.Tx(ctx, func(q *db.Queries) error {
		decided, err := q.ApprovalDecide(ctx, db.ApprovalDecideParams{ID: card.ID, Status: status, ForTurn: forTurn, Note: db.Text(answer.Note, maxNote), DecidedBy: by.ID})
		if err != nil {
			return err
		}
		if decided == 0 {
			return fault.New(fault.Conflict, "This has already been answered, or has lapsed.")
		}
		entry := trace(card.Approval, event, verb)
		entry.Actor, entry.Payload["forTurn"] = by.ID, forTurn
		return d.log.RecordIn(ctx, q, entry)
	})
}

// KeepActing keeps a card that is being carried out from lapsing, until done is called. If the server dies, it lapses within seconds.
func (d *Desk) KeepActing(id string) (done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for tick := time.Tick(renewal); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = d.store.ApprovalKeepActing(ctx, id) // the next may succeed
			}
		}
	}()
	return cancel
}

// Finish closes an approved card with the result of its call. One that could not be used has lapsed.
func (d *Desk) Finish(ctx context.Context, a db.Approval, used bool, result []byte) error {
	status := Approved
	if !used {
		status = Lapsed
		d.log.Note(trace(a, "approval.lapsed", "No longer applied: "))
	}
	defer d.changed(a.PersonID, a.AdminOnly)
	return d.store.ApprovalFinish(ctx, db.ApprovalFinishParams{ID: a.ID, Status: status, Result: result})
}

// Withdraw lets a turn's open approvals lapse now. The note says why.
func (d *Desk) Withdraw(ctx context.Context, run, note string) error {
	if run == "" {
		return nil
	}
	return d.expire(ctx, db.ApprovalExpireParams{RunID: run, Note: note})
}

// Void lets one approval lapse now. The note says why.
func (d *Desk) Void(ctx context.Context, id, note string) error {
	return d.expire(ctx, db.ApprovalExpireParams{ID: cmp.Or(id, "none"), Note: note})
}

func (d *Desk) expire(ctx context.Context, which db.ApprovalExpireParams) error {
	if err := d.store.ApprovalExpire(ctx, which); err != nil {
		return err
	}
	return d.lapse(ctx)
}

// Latest returns the approval of a call's furthest step, if it has one. One that has run out or was voided has lapsed by then.
func (d *Desk) Latest(ctx context.Context, thread, run, call string) (db.Approval, error) {
	if err := d.lapse(ctx); err != nil {
		return db.Approval{}, err
	}
	last, err := d.store.ApprovalLatest(ctx, db.ApprovalLatestParams{ThreadID: thread, RunID: run, CallID: call})
	if db.Missing(err) {
		err = nil
	}
	return last, err
}

// Run closes approvals as their time runs out, until ctx ends.
func (d *Desk) Run(ctx context.Context) error {
	wake, cancel := d.store.Subscribe(Topic)
	defer cancel()
	for tick := time.Tick(renewal); ; {
		if err := d.lapse(ctx); err != nil && ctx.Err() == nil {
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

func (d *Desk) lapse(ctx context.Context) error {
	var lapsed []db.Approval
	err := d.store.Tx(ctx, func(q *db.Queries) (err error) {
		lapsed, err = q.ApprovalLapse(ctx)
		for i := 0; i < len(lapsed) && err == nil; i++ {
			err = d.log.RecordIn(ctx, q, trace(lapsed[i], "approval.lapsed", "Lapsed: "))
		}
		return err
	})
	for _, a := range lapsed {
		d.changed(a.PersonID, a.AdminOnly)
	}
	return err
}

func trace(a db.Approval, event, verb string) audit.Entry {
	entry := audit.Entry{Type: event, Actor: a.PersonID, Bot: a.BotID, Thread: a.ThreadID, Run: a.RunID, Tool: a.Tool, Host: a.Host,
		TargetType: "approval", TargetID: a.ID, Payload: map[string]any{"says": verb + a.Says, "kind": a.Kind}}
	if len(a.Rules) > 0 {
		entry.Payload["rules"] = a.Rules
	}
	return entry
}
