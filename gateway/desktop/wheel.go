package desktop

import (
	"context"
	"time"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/pause"
)

// Control says who drives a computer.
type Control struct {
	Holder string     `json:"holder" enum:"human,bot"`
	Since  *time.Time `json:"since,omitempty"`
	// Mine is set if the person who asked is the one who drives.
	Mine bool `json:"mine" doc:"Whether you are the one who drives."`
	// Recording is set while that person records a playbook, and Recorded until they save or discard it.
	Recording bool `json:"-"`
	Recorded  bool `json:"-"`
}

// Wheels passes computers between their coworkers and people.
type Wheels struct {
	sessions  *Sessions
	gateway   *gateway.Gateway
	approvals *approvals.Service
	pauses    *pause.Service
	log       activityLog

	control       query[Control]
	pageLost      query[bool]
	take, release command
}

func newWheels(
	m *replicas.Member, sessions *Sessions, g *gateway.Gateway,
	waiting *approvals.Service, pauses *pause.Service, log activityLog,
) *Wheels {
	w := &Wheels{sessions: sessions, gateway: g, approvals: waiting, pauses: pauses, log: log}
	w.control = shareQuery(m, "control", w.controlHere)
	w.pageLost = shareQuery(m, "page lost", w.pageLostHere)
	w.take = shareCommand(m, "take", w.takeHere)
	w.release = shareCommand(m, "release", w.releaseHere)
	return w
}

// Control says who drives the caller's computer.
func (w *Wheels) Control(caller calls.Caller) Control {
	// Only the replica with the lease knows of a recording, but a page must not wait for one that has died.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	control, err := w.control(ctx, caller)
	if err != nil {
		return w.sessions.drivers.control(keyOf(caller), caller.Person.ID)
	}
	return control
}

func (w *Wheels) controlHere(_ context.Context, caller calls.Caller) (Control, error) {
	return w.sessions.control(keyOf(caller), caller.Person.ID), nil
}

func (p *Sessions) control(key Key, person string) Control {
	control := p.drivers.control(key, person)
	control.Recording, control.Recorded = p.states.of(key).records(person)
	return control
}

// SetHolder takes the wheel for "human", and hands it back for "bot".
func (w *Wheels) SetHolder(ctx context.Context, caller calls.Caller, holder string) error {
	switch holder {
	case "human":
		return w.Take(ctx, caller)
	case "bot":
		return w.Release(ctx, caller)
	}
	return fault.New(fault.Invalid, `The holder is "human" or "bot".`)
}

// Take gives the caller's person the wheel, and ends the coworker's commands.
// Until Release, every call of the coworker on that computer is refused.
func (w *Wheels) Take(ctx context.Context, caller calls.Caller) error { return w.take(ctx, caller) }

func (w *Wheels) takeHere(ctx context.Context, caller calls.Caller) error {
	key := keyOf(caller)
	wasDriven := w.sessions.drivers.driven(key)
	c := w.sessions.states.of(key)
	c.changeWheelUse(func(u *wheelUse) {
		if !wasDriven {
			*u = wheelUse{}
		}
		u.takenIn = caller.Thread
		// A command that the wheel ends is told to wait for it too.
		for _, s := range c.sessions {
			if s.part == computers.Shell {
				u.heldOff = withThread(u.heldOff, s.Caller.Thread)
			}
		}
	})
	wheel := db.WheelTakeParams{CoworkerID: key.Coworker, OwnerID: key.Person, HolderID: caller.Person.ID}
	err := w.change(ctx, caller, audit.ComputerControlTaken, "Took the wheel", func(q *db.Queries) (int64, error) {
		return q.WheelTake(ctx, wheel)
	})
	if err != nil {
		return err
	}
	if !wasDriven {
		for _, thread := range c.threadIDs() {
			w.sessions.gate.outbound.Lapse(ctx, thread, "A person took the wheel.")
		}
	}
	s := w.sessions.Begin(caller, computers.Browser)
	defer s.End()
	return forPeople(s.openForPerson(ctx))
}

// Release hands the computer back to the coworker, and so answers the requests for help that the person dealt with.
func (w *Wheels) Release(ctx context.Context, caller calls.Caller) error {
	return w.release(ctx, caller)
}

func (w *Wheels) releaseHere(ctx context.Context, caller calls.Caller) error {
	key := keyOf(caller)
	c := w.sessions.states.of(key)
	c.endRecording()
	wasDriven := w.sessions.drivers.driven(key)
	if err := w.free(ctx, caller, key, "Handed the wheel back"); err != nil || !wasDriven {
		return err
	}
	var use wheelUse
	c.changeWheelUse(func(u *wheelUse) {
		use = *u
		*u = wheelUse{}
	})
	return w.settleRequests(ctx, caller, use)
}

func (w *Wheels) free(ctx context.Context, by calls.Caller, key Key, says string) error {
	return w.change(ctx, by, audit.ComputerControlReleased, says, func(q *db.Queries) (int64, error) {
		return q.WheelRelease(ctx, db.WheelReleaseParams{CoworkerID: key.Coworker, OwnerID: key.Person})
	})
}

// change writes to the table of wheels, and records that if a row changed.
func (w *Wheels) change(
	ctx context.Context, by calls.Caller, event audit.Type, says string, write func(*db.Queries) (int64, error),
) error {
	w.log.flushTyping(w.sessions.states.of(keyOf(by))) // or the next driver's typing would be added to it
	err := w.sessions.store.Tx(ctx, func(q *db.Queries) error {
		if changed, err := write(q); err != nil || changed == 0 {
			return err
		}
		return w.log.audit.RecordIn(ctx, q, by.Entry(event, audit.Payload{Says: says}))
	})
	if err != nil {
		return err
	}
	return w.sessions.drivers.Refresh(ctx)
}

// drive opens a session in the browser for the person who has its wheel.
func (w *Wheels) drive(ctx context.Context, caller calls.Caller) (*Session, error) {
	if w.pauses.Covers(caller.Coworker.ID, caller.Person.ID) {
		return nil, calls.ErrPaused
	}
	if !w.sessions.drivers.control(keyOf(caller), caller.Person.ID).Mine {
		return nil, fault.New(fault.Conflict, "Take the wheel first.")
	}
	s := w.sessions.Begin(caller, computers.Browser)
	return s, forPeople(s.openForPerson(ctx))
}
