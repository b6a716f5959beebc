package chatapps

import (
	"context"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// Destination is a place to which a routine's results can go.
type Destination struct {
	ID, Label string
	// Chosen marks the one to which they go now.
	Chosen bool
	row    db.ChatDestinationsRow
}

// Destinations returns where a person's routine can deliver: to them directly, and to the rooms in which they have
// written to a coworker.
func (s *Service) Destinations(ctx context.Context, person, routine string) (all []Destination, err error) {
	if len(s.configured.Get()) == 0 {
		return nil, nil
	}
	rows, err := s.store.ChatDestinations(ctx, db.ChatDestinationsParams{PersonID: person, RoutineID: routine})
	for _, row := range rows {
		app, err := s.App(row.App)
		if err != nil {
			continue
		}
		label := app.Title + ": only to me"
		if row.Shared {
			label = app.Title + ": " + row.RoomName + ", which others can read"
		}
		all = append(all, Destination{ID: digest(row.App, row.Address), Label: label, Chosen: row.Chosen, row: row})
	}
	return all, err
}

// SetDestination chooses where a routine that the caller has read for the person delivers. An empty id is nowhere.
func (s *Service) SetDestination(ctx context.Context, person, routine, id string) error {
	if id == "" {
		return s.store.Tx(ctx, func(q *db.Queries) error {
			if err := q.ChatRoutineDelete(ctx, routine); err != nil {
				return err
			}
			return s.record(ctx, q, person, "routine_delivery_removed", "Had a routine deliver to no chat app")
		})
	}
	all, err := s.Destinations(ctx, person, routine)
	if err != nil {
		return err
	}
	for _, to := range all {
		if to.ID != id {
			continue
		}
		return s.store.Tx(ctx, func(q *db.Queries) error {
			err := q.ChatRoutinePut(ctx, db.ChatRoutinePutParams{
				RoutineID: routine, App: to.row.App, PersonID: person,
				Address: to.row.Address, Shared: to.row.Shared, RoomName: to.row.RoomName,
			})
			if err != nil {
				return err
			}
			return s.record(ctx, q, person, "routine_delivery_set", "Had a routine deliver to "+to.Label)
		})
	}
	return fault.New(fault.Invalid, "That place is no longer on offer. Choose another.")
}
