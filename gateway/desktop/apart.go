package desktop

import (
	"context"
	"slices"

	"openbot/computers"
	"openbot/gateway/base/calls"
)

// A connection is judged as that of every thread whose call is using its compartment. A background job lasts too
// long for that, and so stands apart: its connections are its thread's alone, and no other connection is.

// OpenApart is Open for a session that will run a background job.
func (s *Session) OpenApart(ctx context.Context) error {
	if err := s.Open(ctx); err != nil {
		return err
	}
	s.computer.mu.Lock()
	defer s.computer.mu.Unlock()
	s.computer.sessions = slices.DeleteFunc(s.computer.sessions, func(other *Session) bool { return other == s })
	return nil
}

// jobOn returns the session of the background job whose connections take a route, or nil.
func (c *state) jobOn(r route) *Session {
	if cmd := c.command(r.command); cmd != nil && r.part == computers.Shell {
		return cmd.apart
	}
	return nil
}

// makersOf returns the callers who may have made a connection.
func (c *state) makersOf(r route) []calls.Caller {
	if job := c.jobOn(r); job != nil {
		return []calls.Caller{job.Caller}
	}
	callers := c.callers(r.part)
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.part != computers.Shell || c.commands[r.command] != nil {
		return callers
	}
	// One that does not say which command it is from may be any job's.
	for _, cmd := range c.commands {
		if cmd.apart != nil {
			callers = append(callers, cmd.Caller)
		}
	}
	return callers
}

func (c *state) tellMakers(way route, r refusal) {
	if job := c.jobOn(way); job != nil {
		job.tell(r)
		return
	}
	c.tell(way.part, "", r)
}

// rowName is what the connections that share an audit row have in common.
func (c *state) rowName(r route) string {
	name := string(r.part) + " " + r.hostport
	if job := c.jobOn(r); job != nil {
		return name + " " + job.Caller.Thread
	}
	return name
}
