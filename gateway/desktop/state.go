package desktop

import (
	"maps"
	"slices"
	"sync"

	"openbot/computers"
	"openbot/gateway/base/calls"
)

// states is what this replica remembers of the computers whose leases it holds.
type states struct {
	mu    sync.Mutex
	byKey map[Key]*state
}

// state says who uses one computer, so that its traffic can be judged as theirs, and what has been judged.
type state struct {
	key Key

	mu       sync.Mutex
	threads  map[string]*thread
	lastUser map[computers.Part]calls.Caller
	sessions []*Session
	commands map[string]*runningCommand // those that run, by id
	origins  map[string]origin
	rows     map[string]*connectionRow
	judgedAt seenMark // when its open connections were last judged for an action

	entered   []enteredSecret
	typed     typing
	wheelUse  wheelUse
	recording *recording
}

func (s *states) of(key Key) *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey[key] == nil {
		s.byKey[key] = &state{
			key:      key,
			threads:  map[string]*thread{},
			lastUser: map[computers.Part]calls.Caller{},
			commands: map[string]*runningCommand{},
			origins:  map[string]origin{},
			rows:     map[string]*connectionRow{},
		}
	}
	return s.byKey[key]
}

func (s *states) all() []*state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byKey))
}

func (s *states) forget(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKey, key)
}

// callers returns those who use the part now, or else whoever used it last.
func (c *state) callers(part computers.Part) (callers []calls.Caller) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, session := range c.sessions {
		sameThread := func(other calls.Caller) bool { return other.Thread == session.Caller.Thread }
		if session.part == part && !slices.ContainsFunc(callers, sameThread) {
			callers = append(callers, session.Caller)
		}
	}
	if last, ok := c.lastUser[part]; ok && len(callers) == 0 {
		callers = append(callers, last)
	}
	return callers
}

// browserUser returns the caller of a thread or, if that is unknown, whoever used the browser last.
func (c *state) browserUser(thread string) (caller calls.Caller, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	caller, known = c.lastUser[computers.Browser]
	if t := c.threads[thread]; t != nil {
		caller = t.caller
	}
	return caller, known
}

func (c *state) threadIDs() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.threads))
}
