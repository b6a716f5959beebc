package approvals

import (
	"context"
	"time"

	"openbot/db"
)

// Await returns a card once it no longer waits, or as it stands when patience runs out.
func (s *Service) Await(ctx context.Context, viewer db.Person, id string, patience time.Duration) (Approval, error) {
	wake, unsubscribe := s.store.Subscribe(Topic)
	defer unsubscribe()
	for timeout := time.After(patience); ; {
		approval, err := s.Get(ctx, viewer, id)
		if err != nil || !Waiting(approval.Approval) {
			return approval, err
		}
		select {
		case <-wake:
		case <-timeout:
			return approval, nil
		case <-ctx.Done():
			return approval, ctx.Err()
		}
	}
}
