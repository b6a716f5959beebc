package desktop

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

// thread is a thread's share of a computer's state, guarded by its lock.
type thread struct {
	caller calls.Caller
	// No ref or snapshot id is ever given twice: both stay below reserved, which is stored first.
	nextRef, snapshot, reserved int
	// lateDownloads are those that were saved after their calls had ended, for the next result.
	lateDownloads []calls.Fields
	// unpictured is the decision that awaits a picture for the replay.
	unpictured *audit.Entry
}

func (c *state) thread(id string) *thread {
	if c.threads[id] == nil {
		c.threads[id] = &thread{}
	}
	return c.threads[id]
}

// FirstRef returns the lowest number that the thread has not been given.
func (s *Session) FirstRef(ctx context.Context) (int, error) {
	c := s.computer
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.thread(s.Caller.Thread)
	if t.reserved == 0 {
		if err := s.reserve(ctx, t, 1); err != nil {
			return 0, err
		}
		t.nextRef = t.reserved
		t.snapshot = t.reserved - 1
	}
	return t.nextRef, nil
}

// CountRefs notes the refs that an outcome gives out, and returns its snapshot id.
func (s *Session) CountRefs(ctx context.Context, nextRef int, newLook bool) (snapshot int, err error) {
	c := s.computer
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.thread(s.Caller.Thread)
	t.nextRef = max(t.nextRef, nextRef)
	if newLook {
		t.snapshot++
	}
	if need := max(t.nextRef, t.snapshot+1); need > t.reserved {
		err = s.reserve(ctx, t, need+refsAhead)
	}
	return t.snapshot, err
}

func (s *Session) reserve(ctx context.Context, t *thread, upTo int) error {
	bound, err := s.pool.store.MarksReserveRefs(ctx, db.MarksReserveRefsParams{
		ThreadID: s.Caller.Thread, Refs: int64(upTo),
	})
	if err == nil {
		t.reserved = int(bound)
	}
	return err
}

// Photograph has the page pictured for a turn's replay when it is next idle. Of
// several actions in quick succession, only the last gets a picture.
func (s *Session) Photograph(decision int64) {
	entry := s.Caller.Entry("", audit.Payload{})
	entry.Decision = decision
	c := s.computer
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.thread(s.Caller.Thread)
	if t.unpictured == nil {
		go s.pool.takePictures(c, t, s.Caller.Thread)
	}
	t.unpictured = &entry
}

func (p *Sessions) takePictures(c *state, t *thread, id string) {
	for done := false; !done; {
		c.mu.Lock()
		wanted := t.unpictured
		c.mu.Unlock()
		picture := p.picture(c.key, id)
		c.mu.Lock()
		done = t.unpictured == wanted
		if done {
			t.unpictured = nil
		}
		c.mu.Unlock()
		if done && picture != nil {
			p.audit.AttachPicture(*wanted, picture)
		}
	}
}

func (p *Sessions) picture(key Key, thread string) []byte {
	conn, running := p.supervisor.Peek(key, computers.Browser)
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
