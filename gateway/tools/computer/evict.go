package computer

import (
	"context"
	"errors"

	"openbot/db"
	"openbot/gateway"
)

// Evict takes every wheel from a person who may no longer work, and stops their own computers. Their files stay.
func (s *Service) Evict(ctx context.Context, by string, person db.Person) error {
	wheels, err := s.gateway.Store.WheelList(ctx)
	for _, wheel := range wheels {
		if wheel.HolderID != person.ID {
			continue
		}
		caller := gateway.Caller{Coworker: db.Coworker{ID: wheel.CoworkerID}, Person: db.Person{ID: by}}
		err = errors.Join(err, s.turnWheel(ctx, caller, "computer.control_released", "Took the wheel from "+person.Email, func(q *db.Queries) (int64, error) {
			return q.WheelRelease(ctx, db.WheelReleaseParams{CoworkerID: wheel.CoworkerID, OwnerID: wheel.OwnerID})
		}))
	}
	coworkers, unlisted := s.gateway.Store.LeasesOfOwner(ctx, person.ID)
	for _, coworker := range coworkers {
		err = errors.Join(err, s.halt(ctx, Key{Coworker: coworker, Person: person.ID}, ""))
	}
	return errors.Join(err, unlisted)
}
