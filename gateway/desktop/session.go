package computer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/gateway"
	"openbot/gateway/base/calls"
)

// machine is what the server remembers of one computer: who uses it, so that
// what it reaches for can be judged as theirs, and what has been judged.
type machine struct {
	key computers.Key

	mu      sync.Mutex
	threads map[string]*thread
	last    map[computers.Part]calls.Caller
	visits  []*visit
	origins map[string]origin
	rows    map[string]*row
	typed   typing

	wheelUse wheelUse
	judgedAt seenMark // when its open connections were last judged for an action

	recording *recording
}

func (s *Service) machine(key computers.Key) *machine {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.machines[key] == nil {
		s.machines[key] = &machine{key: key, threads: map[string]*thread{}, last: map[computers.Part]calls.Caller{},
			origins: map[string]origin{}, rows: map[string]*row{}}
	}
	return s.machines[key]
}

// callers returns those who use the part now, or else whoever used it last.
func (m *machine) callers(part computers.Part) (callers []calls.Caller) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, v := range m.visits {
		if v.part == part && !slices.ContainsFunc(callers, func(c calls.Caller) bool { return c.Thread == v.caller.Thread }) {
			callers = append(callers, v.caller)
		}
	}
	if last, ok := m.last[part]; ok && len(callers) == 0 {
		callers = append(callers, last)
	}
	return callers
}

// visit is one use of a compartment. It collects what the gate refuses meanwhile.
type visit struct {
	service *Service
	machine *machine
	caller  calls.Caller
	part    computers.Part

	conn    *link.Conn
	release func()
	refused []refusal // guarded by machine.mu
}

type refusal struct {
	*calls.Stop
	host     string
	document bool // the load of one, or a connection to where one was permitted
}

// visit begins a use of the caller's compartment, which is started only by open. The caller must end it.
func (s *Service) visit(caller calls.Caller, part computers.Part) *visit {
	return &visit{service: s, machine: s.machine(keyOf(caller)), caller: caller, part: part}
}

// open starts the compartment if need be, and keeps it running until the visit ends.
func (v *visit) open(ctx context.Context) (err error) {
	if v.conn != nil {
		return nil
	}
	if v.conn, v.release, err = v.service.supervisor.Use(ctx, v.machine.key, v.part); err != nil {
		return err
	}
	m := v.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visits, m.last[v.part] = append(m.visits, v), v.caller
	m.thread(v.caller.Thread).caller = v.caller
	return nil
}

// openForCoworker is open, unless a person has the wheel.
func (v *visit) openForCoworker(ctx context.Context) error {
	if err := v.unlessDriven(); err != nil {
		return err
	}
	return v.open(ctx)
}

func (v *visit) unlessDriven() error {
	if _, held := v.service.wheel(v.machine.key); held {
		v.machine.changeWheelUse(func(u *wheelUse) { u.heldOff = withThread(u.heldOff, v.caller.Thread) })
		return calls.Stopf(calls.Held, "A person is driving this computer, so nothing was done. Call computer_request_help to wait until they hand it back.")
	}
	return nil
}

func (v *visit) end() {
	if v.conn == nil {
		return
	}
	v.machine.mu.Lock()
	v.machine.visits = slices.DeleteFunc(v.machine.visits, func(other *visit) bool { return other == v })
	v.machine.mu.Unlock()
	v.release()
}

// tell passes a refusal to the visits that may have caused it.
func (m *machine) tell(part computers.Part, thread string, r refusal) {
	const most = 10
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, v := range m.visits {
		known := slices.ContainsFunc(v.refused, func(other refusal) bool { return other.host == r.host && other.document == r.document })
		if v.part == part && (thread == "" || thread == v.caller.Thread) && !known && (r.document || len(v.refused) < most) && len(v.refused) < 2*most {
			v.refused = append(v.refused, r)
		}
	}
}

// worst returns the refusal that matters most: the last of a document, or else the first of a connection.
func (v *visit) worst() (worst refusal) {
	v.machine.mu.Lock()
	defer v.machine.mu.Unlock()
	for _, r := range v.refused {
		if worst.Stop == nil || r.document {
			worst = r
		}
	}
	return worst
}

// nameRefused adds the refused hosts to a result.
func (v *visit) nameRefused(call *gateway.Call, result calls.Fields) {
	if call.Blocked = v.worst().Stop; call.Blocked == nil {
		return
	}
	v.machine.mu.Lock()
	defer v.machine.mu.Unlock()
	var blocked []calls.Fields
	for _, r := range v.refused {
		blocked = append(blocked, calls.Fields{"host": r.host, "rule": r.Rule, "reason": r.Reason})
	}
	result["blocked"] = blocked
}

// explain turns an error from the link into the end of a call. acting is whether the call could change anything.
func (v *visit) explain(err error, acting bool) error {
	if errors.Is(err, link.ErrBroken) {
		cause := v.service.supervisor.Cause(v.conn)
		if acting {
			return calls.Stopf(calls.Unknown, "The computer's %s ended in the middle of this (%s). It may or may not have taken effect: check before you do it again.", v.part, cause)
		}
		return calls.Stopf(calls.Failed, "The computer's %s ended (%s), and nothing was done. It starts again with the next call.", v.part, cause)
	}
	failure, ok := errors.AsType[*link.Error](err)
	if !ok {
		return err
	}
	status := calls.Failed
	switch failure.Code {
	case link.Stale:
		status = calls.Stale
	case link.Unknown:
		status = calls.Unknown
	case link.Invalid:
		status = calls.Invalid
	case link.Refused:
		if refused := v.worst(); refused.document {
			stop := *refused.Stop
			if strings.Contains(failure.Message, stop.Reason) {
				stop.Reason = failure.Message // which also says how far the action got
			}
			return &stop
		}
		status = calls.Refused
	}
	return calls.Stopf(status, "%.2000s", failure.Message)
}
