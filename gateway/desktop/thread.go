package computer

import (
	"context"
	"log/slog"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
)

// refsAhead is how many refs are reserved at a time, so that few calls need a write.
const refsAhead = 1000

// thread is a thread's share of a machine, guarded by the machine's lock.
type thread struct {
	caller calls.Caller
	// No ref or snapshot id is ever given twice: both stay below reserved, which is stored first.
	nextRef, snapshot, reserved int
	// lateDownloads are those that were saved after their calls had ended, for the next result.
	lateDownloads []calls.Fields
	// unpictured is the decision that awaits a picture for the replay.
	unpictured *audit.Entry
}

func (m *machine) thread(id string) *thread {
	if m.threads[id] == nil {
		m.threads[id] = &thread{}
	}
	return m.threads[id]
}

// firstRef returns the lowest number that the thread has not been given.
func (v *visit) firstRef(ctx context.Context) (int, error) {
	m := v.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.thread(v.caller.Thread)
	if t.reserved == 0 {
		if err := v.reserve(ctx, t, 1); err != nil {
			return 0, err
		}
		t.nextRef, t.snapshot = t.reserved, t.reserved-1
	}
	return t.nextRef, nil
}

// countRefs notes the refs that an outcome gives out, and returns its snapshot id.
func (v *visit) countRefs(ctx context.Context, nextRef int, newLook bool) (snapshot int, err error) {
	m := v.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.thread(v.caller.Thread)
	t.nextRef = max(t.nextRef, nextRef)
	if newLook {
		t.snapshot++
	}
	if need := max(t.nextRef, t.snapshot+1); need > t.reserved {
		err = v.reserve(ctx, t, need+refsAhead)
	}
	return t.snapshot, err
}

func (v *visit) reserve(ctx context.Context, t *thread, upTo int) error {
	bound, err := v.service.core.Store.MarksReserveRefs(ctx, db.MarksReserveRefsParams{ThreadID: v.caller.Thread, Refs: int64(upTo)})
	if err == nil {
		t.reserved = int(bound)
	}
	return err
}

// photograph has the page pictured for a turn's replay when it is next idle. Of
// several actions in quick succession, only the last gets a picture.
func (v *visit) photograph(decision int64) {
	entry := v.caller.Entry("", audit.Payload{})
	entry.Decision = decision
	m := v.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.thread(v.caller.Thread)
	if t.unpictured == nil {
		go v.service.takePictures(m, t, v.caller.Thread)
	}
	t.unpictured = &entry
}

func (s *Service) takePictures(m *machine, t *thread, id string) {
	for done := false; !done; {
		m.mu.Lock()
		wanted := t.unpictured
		m.mu.Unlock()
		picture := s.picture(m.key, id)
		m.mu.Lock()
		if done = t.unpictured == wanted; done {
			t.unpictured = nil
		}
		m.mu.Unlock()
		if done && picture != nil {
			s.core.Audit.AttachPicture(*wanted, picture)
		}
	}
}

func (s *Service) picture(key computers.Key, thread string) []byte {
	conn, running := s.supervisor.Peek(key, computers.Browser)
	if !running {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	picture, err := browser.Picture.Call(ctx, conn, thread)
	if err != nil {
		slog.Debug("no picture for the replay", "error", err)
	}
	return picture
}
