package approvals

import (
	"context"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
)

// PageLifetime is how long an approval that a person's own message led to may hold a page or a request.
const PageLifetime = 30 * time.Minute

// HoldsPage reports whether an approval is of use only while its page, or the request that it holds, is still there.
func HoldsPage(tool toolname.Name, heldRequest bool) bool {
	return heldRequest || tool.UsesBrowser() && tool != toolname.Navigate
}

func lifetime(row db.ApprovalOpenParams, startedBy string) time.Duration {
	switch {
	case startedBy != "person":
		return 24 * time.Hour
	case row.Kind == Help || row.Kind == Secret:
		return 10 * time.Minute
	case HoldsPage(row.Tool, row.HeldRequest):
		return PageLifetime
	}
	return 24 * time.Hour
}

// CanTakeUp reports whether the viewer may still ask for the work of a lapsed approval to be taken up again.
func (a Approval) CanTakeUp(viewer db.Person) bool {
	return a.Status == Lapsed && !a.TakenUp && a.ChannelID != "" && a.PersonID == viewer.ID
}

// TakeUp calls ask, which sets the coworker to work again, at most once for a lapsed approval. It approves nothing.
func (s *Service) TakeUp(ctx context.Context, by db.Person, a Approval, ask func() error) error {
	errOver := fault.New(fault.Conflict, "This has not lapsed, or has already been taken up again.")
	if !a.CanTakeUp(by) {
		return errOver
	}
	claimed, err := s.store.ApprovalSetTakenUp(ctx, db.ApprovalSetTakenUpParams{ID: a.ID, TakenUp: true})
	if err != nil {
		return err
	}
	if claimed == 0 {
		return errOver
	}
	if err = ask(); err != nil {
		// The person is told of the first failure, whatever becomes of this.
		_, _ = s.store.ApprovalSetTakenUp(context.WithoutCancel(ctx), db.ApprovalSetTakenUpParams{ID: a.ID})
	}
	return err
}
