package computer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
)

// Control says who drives a computer.
type Control struct {
	Holder string     `json:"holder"` // "bot" or "human"
	Since  *time.Time `json:"since,omitempty"`
	// Mine is set if the person who asked is the one who drives.
	Mine bool `json:"mine"`
	// Recording is set while that person records a playbook, and Recorded until they save or discard it.
	Recording bool `json:"-"`
	Recorded  bool `json:"-"`
}

func (s *Service) wheel(key computers.Key) (db.Wheel, bool) {
	wheels := s.wheels.Get()
	at := slices.IndexFunc(wheels, func(w db.Wheel) bool { return w.CoworkerID == key.Coworker && w.OwnerID == key.Person })
	if at < 0 {
		return db.Wheel{}, false
	}
	return wheels[at], true
}

// Control says who drives the caller's computer.
func (s *Service) Control(caller calls.Caller) Control {
	// Only the holder knows of a recording, but a page must not wait for one that has died.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	control, err := s.holder.control(ctx, caller, none{}, nil)
	if err != nil {
		return s.driver(keyOf(caller), caller.Person.ID)
	}
	return control
}

func (s *Service) controlHere(_ context.Context, caller calls.Caller) (Control, error) {
	return s.control(keyOf(caller), caller.Person.ID), nil
}

func (s *Service) control(key computers.Key, viewer string) Control {
	control := s.driver(key, viewer)
	control.Recording, control.Recorded = s.machine(key).records(viewer)
	return control
}

func (s *Service) driver(key computers.Key, viewer string) Control {
	if wheel, held := s.wheel(key); held {
		return Control{Holder: "human", Since: &wheel.Since, Mine: wheel.HolderID == viewer}
	}
	return Control{Holder: "bot"}
}

// untilDriven returns a context that ends, with errDriven as its cause, when a person takes the wheel.
func (s *Service) untilDriven(ctx context.Context, key computers.Key) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for ctx.Err() == nil {
			turned := s.wheels.Next()
			if _, held := s.wheel(key); held {
				cancel(errDriven)
			}
			select {
			case <-ctx.Done():
			case <-turned:
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

var errDriven = calls.Stopf(calls.Held, "A person took the wheel, which ended this command. It may have taken effect in part. Call computer_request_help to wait until they hand it back.")

// Take gives the caller's person the wheel, and ends the Bot's commands. Until Release, every call of the Bot on that computer is refused.
func (s *Service) Take(ctx context.Context, caller calls.Caller) error {
	return s.holder.take.do(ctx, caller, none{})
}

func (s *Service) take(ctx context.Context, caller calls.Caller) error {
	key := keyOf(caller)
	_, wasHeld := s.wheel(key)
	m := s.machine(key)
	m.changeWheelUse(func(u *wheelUse) {
		if !wasHeld {
			*u = wheelUse{}
		}
		u.takenIn = caller.Thread
		// A command that the wheel ends is told to wait for it too.
		for _, v := range m.visits {
			if v.part == computers.Shell {
				u.heldOff = withThread(u.heldOff, v.caller.Thread)
			}
		}
	})
	err := s.turnWheel(ctx, caller, audit.ComputerControlTaken, "Took the wheel", func(q *db.Queries) (int64, error) {
		return q.WheelTake(ctx, db.WheelTakeParams{CoworkerID: key.Coworker, OwnerID: key.Person, HolderID: caller.Person.ID})
	})
	if err != nil {
		return err
	}
	v := s.visit(caller, computers.Browser)
	defer v.end()
	return forPeople(v.open(ctx))
}

// Release hands the computer back to the Bot, and so answers the requests for help that the person dealt with.
func (s *Service) Release(ctx context.Context, caller calls.Caller) error {
	return s.holder.release.do(ctx, caller, none{})
}

func (s *Service) release(ctx context.Context, caller calls.Caller) error {
	key := keyOf(caller)
	s.machine(key).endRecording()
	_, wasHeld := s.wheel(key)
	err := s.turnWheel(ctx, caller, audit.ComputerControlReleased, "Handed the wheel back", func(q *db.Queries) (int64, error) {
		return q.WheelRelease(ctx, db.WheelReleaseParams{CoworkerID: key.Coworker, OwnerID: key.Person})
	})
	if err != nil || !wasHeld {
		return err
	}
	var use wheelUse
	s.machine(key).changeWheelUse(func(u *wheelUse) { use, *u = *u, wheelUse{} })
	return s.settleRequests(ctx, caller, use)
}

func (s *Service) turnWheel(ctx context.Context, caller calls.Caller, event audit.Type, says string, write func(*db.Queries) (int64, error)) error {
	s.recordTyping(s.machine(keyOf(caller))) // or the next driver's typing would be added to it
	err := s.core.Store.Tx(ctx, func(q *db.Queries) error {
		if changed, err := write(q); err != nil || changed == 0 {
			return err
		}
		return s.core.Audit.RecordIn(ctx, q, caller.Entry(event, audit.Payload{Says: says}))
	})
	if err != nil {
		return err
	}
	return s.wheels.Refresh(ctx)
}

// holdWaiting keeps running the browsers that a person drives or that a waiting call will need.
func (s *Service) holdWaiting(ctx context.Context) {
	wake, cancel := s.core.Store.Subscribe(approvals.Topic)
	defer cancel()
	holds := map[*link.Conn]func(){}
	for tick := time.Tick(time.Minute); ; {
		wheels := s.wheels.Next()
		if wanted, err := s.awaited(ctx); err == nil {
			s.hold(ctx, holds, wanted)
		} else if ctx.Err() == nil {
			slog.Warn("could not list what waits for people", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-wheels:
		case <-tick:
		}
	}
}

func (s *Service) awaited(ctx context.Context) (keys []computers.Key, err error) {
	for _, wheel := range s.wheels.Get() {
		keys = append(keys, computers.Key{Coworker: wheel.CoworkerID, Person: wheel.OwnerID})
	}
	waiting, err := s.core.Store.ApprovalListPending(ctx)
	for _, a := range waiting {
		key := keyFor(a.CoworkerID, a.PersonID, a.SharedComputer)
		keys = append(keys, key)
		// Nothing lapses while somebody drives: help may be under way, and an approval could not be used.
		if _, held := s.wheel(key); held && err == nil {
			err = s.core.Store.ApprovalExtend(ctx, a.ID)
		}
	}
	return keys, err
}

func (s *Service) hold(ctx context.Context, holds map[*link.Conn]func(), wanted []computers.Key) {
	needed := map[*link.Conn]bool{}
	for _, key := range wanted {
		conn, running := s.supervisor.Peek(key, computers.Browser)
		if running && holds[conn] == nil {
			if used, release, err := s.supervisor.Use(ctx, key, computers.Browser); err == nil {
				conn, holds[used] = used, release
			}
		}
		needed[conn] = true
	}
	for conn, release := range holds {
		if !needed[conn] {
			release()
			delete(holds, conn)
		}
	}
}
