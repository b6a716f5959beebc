// Package pause stops all work, one coworker's or one person's. A pause is stored and audited, and holds whatever
// the policy's mode. People who are removed or are auditors count as paused.
package pause

import (
	"context"
	"slices"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
)

var errBarred = fault.New(fault.Forbidden, "The person whom this work is for has been removed, or may only read.")

// Scope is what a pause covers. An empty field covers all; Person is an id or an email address.
type Scope struct{ Coworker, Person string }

// Service starts and ends pauses, and says whether work is paused.
type Service struct {
	store  *db.Store
	audit  *audit.Log
	pauses *db.Mirror[state]
}

type state struct {
	pauses []db.Pause
	barred []string // people's ids, sorted
}

// New reads the pauses in force.
func New(ctx context.Context, store *db.Store, log *audit.Log) (*Service, error) {
	pauses, err := db.NewMirror(ctx, store, "pauses", func(ctx context.Context) (h state, err error) {
		if h.pauses, err = store.PauseList(ctx); err == nil {
			h.barred, err = store.PeopleBarred(ctx)
		}
		return h, err
	})
	return &Service{store: store, audit: log, pauses: pauses}, err
}

// List returns the pauses in force, oldest first.
func (s *Service) List() []db.Pause { return s.pauses.Get().pauses }

// Refresh follows a committed change of who is removed or an auditor.
func (s *Service) Refresh(ctx context.Context) error { return s.pauses.Refresh(ctx) }

// Reason returns the error for a person's work that Covers reports as paused.
func (s *Service) Reason(person string) error {
	if s.isBarred(person) {
		return errBarred
	}
	return calls.ErrPaused
}

func (s *Service) isBarred(person string) bool {
	_, found := slices.BinarySearch(s.pauses.Get().barred, person)
	return found
}

// Next returns a channel that is closed when the pauses may have changed.
func (s *Service) Next() <-chan struct{} { return s.pauses.Next() }

// Covers reports whether the coworker's work for the person is paused.
func (s *Service) Covers(coworker, person string) bool {
	return s.isBarred(person) || slices.ContainsFunc(s.List(), func(p db.Pause) bool {
		return (p.CoworkerID == "" || p.CoworkerID == coworker) && (p.PersonID == "" || p.PersonID == person)
	})
}

// CancelOnPause returns a context that ends, with calls.ErrPaused as its cause, once a pause
// covers the coworker's work for the person.
func (s *Service) CancelOnPause(ctx context.Context, coworker, person string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for ctx.Err() == nil {
			changed := s.Next()
			if s.Covers(coworker, person) {
				cancel(calls.ErrPaused)
			}
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Start pauses the scope and voids its open approvals. Only administrators may call it.
func (s *Service) Start(ctx context.Context, by string, scope Scope, reason string) error {
	reason = db.Text(reason, 500)
	defer s.store.Publish(approvals.Topic)
	start := func(q *db.Queries, scope Scope) (int64, error) {
		err := q.ApprovalExpire(ctx, db.ApprovalExpireParams{
			CoworkerID: scope.Coworker, PersonID: scope.Person, Note: "An administrator paused this work.",
		})
		if err != nil {
			return 0, err
		}
		return q.PauseStart(ctx, db.PauseStartParams{
			CoworkerID: scope.Coworker, PersonID: scope.Person, Reason: reason, StartedBy: by,
		})
	}
	return s.change(ctx, by, scope, audit.PauseStarted, "Paused", reason, start)
}

// End lifts the pause that has exactly this scope. Only administrators may call it.
func (s *Service) End(ctx context.Context, by string, scope Scope) error {
	return s.change(ctx, by, scope, audit.PauseEnded, "Resumed", "", func(q *db.Queries, scope Scope) (int64, error) {
		ended, err := q.PauseEnd(ctx, db.PauseEndParams{CoworkerID: scope.Coworker, PersonID: scope.Person})
		if err == nil && ended == 0 {
			err = fault.New(fault.NotFound, "There is no pause of %s.", scope)
		}
		return ended, err
	})
}

func (s *Service) change(
	ctx context.Context, by string, asked Scope, event audit.Type,
	verb, reason string, write func(*db.Queries, Scope) (int64, error),
) error {
	found, err := s.store.PauseScopeResolve(ctx, db.PauseScopeResolveParams{
		Coworker: asked.Coworker, Person: asked.Person,
	})
	switch {
	case err != nil:
		return err
	case asked.Coworker != "" && found.CoworkerID == "":
		return fault.New(fault.NotFound, "There is no coworker with the id %q.", asked.Coworker)
	case asked.Person != "" && found.PersonID == "":
		return fault.New(fault.NotFound, "Nobody has the id or address %q.", asked.Person)
	}
	scope := Scope{Coworker: found.CoworkerID, Person: found.PersonID}
	err = s.store.Tx(ctx, func(q *db.Queries) error {
		if changed, err := write(q, scope); err != nil || changed == 0 {
			return err
		}
		return s.audit.RecordIn(ctx, q, audit.Entry{
			Type: event, Actor: by, Coworker: scope.Coworker, TargetType: "pause", TargetID: scope.Person,
			Payload: audit.Payload{Says: verb + " " + scope.String(), Reason: reason},
		})
	})
	if err != nil {
		return err
	}
	return s.pauses.Refresh(ctx)
}

func (s Scope) String() string {
	switch {
	case s.Coworker != "" && s.Person != "":
		return s.Coworker + " for " + s.Person
	case s.Person != "":
		return "all work for " + s.Person
	case s.Coworker != "":
		return s.Coworker
	}
	return "everything"
}
