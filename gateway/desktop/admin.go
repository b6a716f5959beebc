package computer

import (
	"context"
	"io"
	"iter"
	"slices"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// Only administrators may call the methods in this file.

// Key names a computer: a Bot's id, and a person's unless it is shared.
type Key = computers.Key

// Status describes a computer.
type Status struct {
	computers.Status
	CoworkerName string
	// PersonEmail is empty for a shared computer.
	PersonEmail string
	Driven      bool
}

// Running reports whether either compartment runs.
func (s Status) Running() bool { return s.Browser != computers.Stopped || s.Shell != computers.Stopped }

// Isolation names the driver's confinement in a few words.
func (s *Service) Isolation() string { return s.supervisor.Isolation() }

// List describes every computer that runs or has data, the last used first.
func (s *Service) List(ctx context.Context) ([]Status, error) {
	// Whoever holds the reader reaches the files.
	found, err := s.holder.list.One(ctx, replicas.Key(reader), none{}, nil)
	list := make([]Status, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		var names db.ComputerNamesRow
		names, err = s.core.Store.ComputerNames(ctx, db.ComputerNamesParams{CoworkerID: found[i].Key.Coworker, PersonID: found[i].Key.Person})
		_, driven := s.wheel(found[i].Key)
		list[i] = Status{found[i], names.CoworkerName, names.PersonEmail, driven}
	}
	return list, err
}

func (s *Service) list(ctx context.Context, _ none, _ io.Reader) ([]computers.Status, error) {
	return s.supervisor.List(ctx, slices.Concat(s.holder.usedElsewhere(ctx)...)...)
}

// halt stops a computer, and deletes the lasting folder of the part to erase, if one is named.
func (s *Service) halt(ctx context.Context, key Key, erase computers.Part) error {
	_, err := s.holder.stop.One(ctx, replicas.Key(key), erase, nil)
	return err
}

func (s *Service) stop(ctx context.Context, key replicas.Key, erase computers.Part, _ io.Reader, _ func(none) bool) error {
	if erase == "" {
		return forPeople(s.supervisor.Stop(ctx, Key(key)))
	}
	return forPeople(s.supervisor.Erase(ctx, Key(key), erase))
}

// Stop ends a computer's processes, and keeps its logins and files.
func (s *Service) Stop(ctx context.Context, by db.Person, key Key) error {
	if err := s.checkKey(ctx, key); err != nil {
		return err
	}
	if err := s.recordAbout(ctx, by, key, audit.ComputerStopped, "Stopped"); err != nil {
		return err
	}
	return s.halt(ctx, key, "")
}

// Reset stops a computer and deletes its browser's profile, and so its logins. Its files stay.
func (s *Service) Reset(ctx context.Context, by db.Person, key Key) error {
	if err := s.checkKey(ctx, key); err != nil {
		return err
	}
	return s.reset(ctx, by, key)
}

func (s *Service) reset(ctx context.Context, by db.Person, key Key) error {
	if err := s.recordAbout(ctx, by, key, audit.ComputerReset, "Reset"); err != nil {
		return err
	}
	return s.halt(ctx, key, computers.Browser)
}

// EmptyShared deletes the logins and files of a Bot's shared computer.
func (s *Service) EmptyShared(ctx context.Context, by db.Person, coworker string) error {
	key := keyFor(coworker, by.ID, true)
	if err := s.reset(ctx, by, key); err != nil {
		return err
	}
	return s.halt(ctx, key, computers.Shell)
}

// View is Watch for whichever thread last used a computer. The look is recorded.
func (s *Service) View(ctx context.Context, by db.Person, key Key) (iter.Seq[Screen], error) {
	if err := s.recordAbout(ctx, by, key, audit.ComputerViewed, "Viewed"); err != nil {
		return nil, err
	}
	return s.watch(ctx, key, viewer{Person: by.ID}), nil
}

// checkKey refuses a key without a person for a coworker whose computers are personal, and the reverse.
// A computer that is left from before the coworker's sharing changed can still be named.
func (s *Service) checkKey(ctx context.Context, key Key) error {
	coworker, err := s.core.Store.CoworkerGet(ctx, db.Text(key.Coworker, 64))
	if db.Missing(err) {
		return errNoComputer
	}
	if err != nil || coworker.SharedComputer == (key.Person == "") {
		return err
	}
	all, err := s.List(ctx)
	if err != nil || slices.ContainsFunc(all, func(each Status) bool { return each.Key == key }) {
		return err
	}
	if coworker.SharedComputer {
		return fault.New(fault.Invalid, `%s has one shared computer. Leave out "person".`, coworker.Name)
	}
	return fault.New(fault.Invalid, `%s has a computer for each person. Name one with "person" in the query.`, coworker.Name)
}

var errNoComputer = fault.New(fault.NotFound, "There is no such computer.")

func (s *Service) recordAbout(ctx context.Context, by db.Person, key Key, event audit.Type, verb string) error {
	names, err := s.core.Store.ComputerNames(ctx, db.ComputerNamesParams{CoworkerID: db.Text(key.Coworker, 64), PersonID: db.Text(key.Person, 64)})
	if err != nil {
		return err
	}
	says := verb + " the computer of " + names.CoworkerName + " for " + names.PersonEmail
	switch {
	case names.CoworkerName == "" || (key.Person != "" && names.PersonEmail == ""):
		return errNoComputer
	case key.Person == "":
		says = verb + " the shared computer of " + names.CoworkerName
	}
	_, err = s.core.Audit.Record(ctx, audit.Entry{Type: event, Actor: by.ID, Coworker: key.Coworker, TargetType: "computer", TargetID: key.Coworker,
		Payload: audit.Payload{Says: says, Coworker: key.Coworker, Actor: by.ID, Person: key.Person}})
	return err
}
