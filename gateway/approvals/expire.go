package approvals

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
)

const renewal = 2 * time.Second

// ExpireTurn lets a turn's open approvals lapse now. The note says why.
func (s *Service) ExpireTurn(ctx context.Context, turn, note string) error {
	if turn == "" {
		return nil
	}
	return s.expire(ctx, db.ApprovalExpireParams{TurnID: turn, Note: note})
}

// Expire lets one approval lapse now. The note says why.
func (s *Service) Expire(ctx context.Context, id, note string) error {
	return s.expire(ctx, db.ApprovalExpireParams{ID: cmp.Or(id, "none"), Note: note})
}

func (s *Service) expire(ctx context.Context, which db.ApprovalExpireParams) error {
	if err := s.store.ApprovalExpire(ctx, which); err != nil {
		return err
	}
	return s.lapse(ctx)
}

// Latest returns the approval of a call's last step that has one. It first closes the approvals that have expired.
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
		if err != nil {
			return err
		}
		for _, a := range lapsed {
			if err := s.audit.RecordIn(ctx, q, auditEntry(a, audit.ApprovalLapsed, "Lapsed: ")); err != nil {
				return err
			}
		}
		return nil
	})
	for _, a := range lapsed {
		s.changed(a.PersonID, a.AdminOnly)
	}
	return err
}

func auditEntry(a db.Approval, event audit.Type, verb string) audit.Entry {
	rules := append([]string(nil), a.Rules...) // nil leaves the key out
	return audit.Entry{
		Type: event, Actor: a.PersonID, Coworker: a.CoworkerID, Thread: a.ThreadID,
		Turn: a.TurnID, Tool: a.Tool, Host: a.Host,
		TargetType: "approval", TargetID: a.ID, Payload: audit.Payload{Says: verb + a.Says, Kind: a.Kind, Rules: rules},
	}
}
