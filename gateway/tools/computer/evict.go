package computer

import (
	"context"
	"errors"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
)

// Evict takes every wheel from a person who may no longer work, and stops their own computers. Their files stay.
func (s *Service) Evict(ctx context.Context, by string, person db.Person) error {
	wheels, err := s.core.Store.WheelList(ctx)
	for _, wheel := range wheels {
		if wheel.HolderID != person.ID {
			continue
		}
		caller := calls.Caller{Coworker: db.Coworker{ID: wheel.CoworkerID}, Person: db.Person{ID: by}}
		err = errors.Join(err, s.turnWheel(ctx, caller, audit.ComputerControlReleased, "Took the wheel from "+person.Email, func(q *db.Queries) (int64, error) {
			return q.WheelRelease(ctx, db.WheelReleaseParams{CoworkerID: wheel.CoworkerID, OwnerID: wheel.OwnerID})
		}))
	}
	coworkers, unlisted := s.core.Store.LeasesOfOwner(ctx, person.ID)
	for _, coworker := range coworkers {
		err = errors.Join(err, s.halt(ctx, Key{Coworker: coworker, Person: person.ID}, ""))
	}
	return errors.Join(err, unlisted)
}
