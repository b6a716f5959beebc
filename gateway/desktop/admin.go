package desktop

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// Admin lists, watches and stops anybody's computer. Its callers check that an administrator asks.
type Admin struct {
	sessions *Sessions
	wheels   *Wheels
	screens  *Screens

	stop          replicas.Work[computers.Part, none]
	list          replicas.Work[none, []computers.Status]
	disk          replicas.Work[none, int64]
	usedElsewhere func(context.Context) [][]computers.Status
}

func newAdmin(m *replicas.Member, sessions *Sessions, wheels *Wheels, screens *Screens) *Admin {
	a := &Admin{sessions: sessions, wheels: wheels, screens: screens}
	a.stop = replicas.Share(m, "stop", a.stopHere)
	a.list = replicas.Share(m, "list", replicas.Once(a.listHere))
	a.disk = replicas.Share(m, "disk", replicas.Once(a.diskHere))
	a.usedElsewhere = replicas.Poll(m, "used", sessions.supervisor.Used)
	return a
}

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
func (a *Admin) Isolation() string { return a.sessions.supervisor.Isolation() }

// List describes every computer that runs or has data, the last used first.
func (a *Admin) List(ctx context.Context) ([]Status, error) {
	// The replica that holds the document reader can reach the computers' folders.
	found, err := a.list.One(ctx, replicas.Key(documentReader), none{}, nil)
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(found))
	for i, status := range found {
		keys[i] = status.Key
	}
	names, err := a.names(ctx, keys...)
	if err != nil {
		return nil, err
	}
	list := make([]Status, len(found))
	for i, status := range found {
		list[i] = Status{status, names[i].CoworkerName, names[i].PersonEmail, a.sessions.drivers.driven(status.Key)}
	}
	return list, nil
}

func (a *Admin) listHere(ctx context.Context, _ none, _ io.Reader) ([]computers.Status, error) {
	return a.sessions.supervisor.List(ctx, slices.Concat(a.usedElsewhere(ctx)...)...)
}

// Disk is the bytes that all computers take.
func (a *Admin) Disk(ctx context.Context) (int64, error) {
	return a.disk.One(ctx, replicas.Key(documentReader), none{}, nil)
}

func (a *Admin) diskHere(ctx context.Context, _ none, _ io.Reader) (int64, error) {
	return a.sessions.supervisor.Disk(ctx)
}

// halt stops a computer, and deletes the lasting folder of the part to erase, if one is named.
func (a *Admin) halt(ctx context.Context, key Key, erase computers.Part) error {
	_, err := a.stop.One(ctx, replicas.Key(key), erase, nil)
	return err
}

func (a *Admin) stopHere(
	ctx context.Context, key replicas.Key, erase computers.Part, _ io.Reader, _ func(none) bool,
) error {
	if erase == "" {
		return forPeople(a.sessions.supervisor.Stop(ctx, Key(key)))
	}
	err := a.sessions.supervisor.Erase(ctx, Key(key), erase)
	if err != nil || erase != computers.Shell {
		return forPeople(err)
	}
	return a.sessions.checkpoints.Of(Key(key)).Erase(ctx)
}

// Stop ends a computer's processes, and keeps its logins and files.
func (a *Admin) Stop(ctx context.Context, by db.Person, key Key) error {
	if err := a.checkKey(ctx, key); err != nil {
		return err
	}
	if err := a.record(ctx, by, key, audit.ComputerStopped, "Stopped"); err != nil {
		return err
	}
	return a.halt(ctx, key, "")
}

// Reset stops a computer and deletes its browser's profile, and so its logins. Its files stay.
func (a *Admin) Reset(ctx context.Context, by db.Person, key Key) error {
	if err := a.checkKey(ctx, key); err != nil {
		return err
	}
	return a.reset(ctx, by, key)
}

func (a *Admin) reset(ctx context.Context, by db.Person, key Key) error {
	if err := a.record(ctx, by, key, audit.ComputerReset, "Reset"); err != nil {
		return err
	}
	return a.halt(ctx, key, computers.Browser)
}

// EmptyShared deletes the logins and files of a coworker's shared computer.
func (a *Admin) EmptyShared(ctx context.Context, by db.Person, coworker string) error {
	key := Key{Coworker: coworker}
	if err := a.reset(ctx, by, key); err != nil {
		return err
	}
	return a.halt(ctx, key, computers.Shell)
}

// Evict takes every wheel from a person who may no longer work, and stops their own computers. Their files stay.
func (a *Admin) Evict(ctx context.Context, by string, person db.Person) error {
	wheels, err := a.sessions.store.WheelList(ctx)
	for _, wheel := range wheels {
		if wheel.HolderID != person.ID {
			continue
		}
		caller := calls.Caller{Coworker: db.Coworker{ID: wheel.CoworkerID}, Person: db.Person{ID: by}}
		key := Key{Coworker: wheel.CoworkerID, Person: wheel.OwnerID}
		err = errors.Join(err, a.wheels.free(ctx, caller, key, "Took the wheel from "+person.Email))
	}
	coworkers, unlisted := a.sessions.store.LeasesOfOwner(ctx, person.ID)
	for _, coworker := range coworkers {
		err = errors.Join(err, a.halt(ctx, Key{Coworker: coworker, Person: person.ID}, ""))
	}
	return errors.Join(err, unlisted)
}

// View is Screens.Watch for whichever thread last used a computer. The look is recorded.
func (a *Admin) View(ctx context.Context, by db.Person, key Key) (iter.Seq[Screen], error) {
	if err := a.record(ctx, by, key, audit.ComputerViewed, "Viewed"); err != nil {
		return nil, err
	}
	return a.screens.follow(ctx, key, viewer{Person: by.ID}), nil
}

// checkKey refuses a key without a person for a coworker whose computers are personal, and the reverse.
// A computer that is left from before the coworker's sharing changed can still be named.
func (a *Admin) checkKey(ctx context.Context, key Key) error {
	coworker, err := a.sessions.store.CoworkerGet(ctx, db.Text(key.Coworker, 64))
	if db.Missing(err) {
		return errNoComputer
	}
	if err != nil || coworker.SharedComputer == (key.Person == "") {
		return err
	}
	all, err := a.List(ctx)
	if err != nil || slices.ContainsFunc(all, func(each Status) bool { return each.Key == key }) {
		return err
	}
	if coworker.SharedComputer {
		return fault.New(fault.Invalid, `%s has one shared computer. Leave out "person".`, coworker.Name)
	}
	return fault.New(fault.Invalid,
		`%s has a computer for each person. Name one with "person" in the query.`, coworker.Name)
}

var errNoComputer = fault.New(fault.NotFound, "There is no such computer.")

func (a *Admin) names(ctx context.Context, keys ...Key) ([]db.ComputerNamesRow, error) {
	var ids db.ComputerNamesParams
	for _, key := range keys {
		ids.CoworkerIds = append(ids.CoworkerIds, db.Text(key.Coworker, 64))
		ids.PersonIds = append(ids.PersonIds, db.Text(key.Person, 64))
	}
	return a.sessions.store.ComputerNames(ctx, ids)
}

func (a *Admin) record(ctx context.Context, by db.Person, key Key, event audit.Type, verb string) error {
	found, err := a.names(ctx, key)
	if err != nil {
		return err
	}
	names := found[0]
	says := verb + " the computer of " + names.CoworkerName + " for " + names.PersonEmail
	switch {
	case names.CoworkerName == "" || (key.Person != "" && names.PersonEmail == ""):
		return errNoComputer
	case key.Person == "":
		says = verb + " the shared computer of " + names.CoworkerName
	}
	_, err = a.sessions.audit.Record(ctx, audit.Entry{
		Type: event, Actor: by.ID, Coworker: key.Coworker, TargetType: "computer", TargetID: key.Coworker,
		Payload: audit.Payload{Says: says, Coworker: key.Coworker, Actor: by.ID, Person: key.Person},
	})
	return err
}
