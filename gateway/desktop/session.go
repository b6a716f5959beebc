package desktop

import (
	"context"
	"errors"
	"slices"
	"strings"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/policy"
)

// Sessions begins uses of computers. It works only on the replica that holds the computer's lease.
type Sessions struct {
	supervisor *computers.Supervisor
	store      *db.Store
	audit      *audit.Log
	states     *states
	drivers    drivers
	gate       *gate

	checkpoints *checkpoints.Service

	startEarly command
}

// StartBrowserEarly has the caller's browser start while their agent is still thinking, if there is room for it.
// One that runs makes a tab ready. It opens no page. A failure is left for the first call to meet.
func (p *Sessions) StartBrowserEarly(ctx context.Context, caller calls.Caller) {
	if !slices.Contains(caller.Coworker.Withheld, BrowserFamily) {
		_ = p.startEarly(ctx, caller)
	}
}

// BrowserFamily names the family of the browser's tools.
const BrowserFamily = "browser"

func (p *Sessions) startEarlyHere(ctx context.Context, caller calls.Caller) error {
	if conn, running := p.supervisor.Peek(keyOf(caller), computers.Browser); running {
		_, err := browser.Expect.Call(ctx, conn, caller.Thread)
		return err
	}
	if ctx.Err() == nil {
		p.supervisor.StartEarly(keyOf(caller), computers.Browser)
	}
	return nil
}

// Session is one use of a compartment. It collects what the gate refuses meanwhile.
type Session struct {
	Caller calls.Caller
	// Conn is the link to the compartment, once the session is open.
	Conn *link.Conn

	pool     *Sessions
	computer *state
	part     computers.Part
	release  func()
	writes   bool      // it has located a file to write
	refused  []refusal // guarded by computer.mu

	// byPerson is set if what it changes is a person's doing, and no turn's. brings are the marks of what they add.
	byPerson bool
	brings   policy.Seen
}

type refusal struct {
	*calls.Stop
	host     string
	document bool // the load of one, or a connection to where one was permitted
}

// Begin starts a use of the caller's compartment, which runs only once it is opened. The caller must End it.
func (p *Sessions) Begin(caller calls.Caller, part computers.Part) *Session {
	return &Session{Caller: caller, pool: p, computer: p.states.of(keyOf(caller)), part: part}
}

// Open starts the compartment if need be, unless a person has the wheel. It keeps running until End.
func (s *Session) Open(ctx context.Context) error {
	if err := s.CheckWheel(); err != nil {
		return err
	}
	return s.openForPerson(ctx)
}

// openForPerson is Open, whoever has the wheel.
func (s *Session) openForPerson(ctx context.Context) (err error) {
	if s.Conn != nil {
		return nil
	}
	c := s.computer
	s.Conn, s.release, err = s.pool.supervisor.Use(ctx, c.key, s.part)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions = append(c.sessions, s)
	c.lastUser[s.part] = s.Caller
	c.thread(s.Caller.Thread).caller = s.Caller
	return nil
}

// CheckWheel refuses a coworker's step while a person drives.
func (s *Session) CheckWheel() error {
	if !s.pool.drivers.driven(s.computer.key) {
		return nil
	}
	s.computer.changeWheelUse(func(u *wheelUse) { u.heldOff = withThread(u.heldOff, s.Caller.Thread) })
	return calls.Stopf(calls.Held, "A person is driving this computer, so nothing was done. "+waitForWheel)
}

const waitForWheel = "Call computer_request_help to wait until they hand it back."

// ErrDriven ends a command when a person takes the wheel.
var ErrDriven = calls.Stopf(calls.Held,
	"A person took the wheel, which ended this command. It may have taken effect in part. "+waitForWheel)

// UntilDriven returns a context that ends, with ErrDriven as its cause, when a person takes the wheel.
func (s *Session) UntilDriven(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if s.pool.drivers.await(ctx, s.computer.key, true) == nil {
			cancel(ErrDriven)
		}
	}()
	return ctx, func() { cancel(nil) }
}

// End lets the compartment stop when it is idle.
func (s *Session) End() {
	if s.Conn == nil {
		return
	}
	c := s.computer
	c.mu.Lock()
	c.sessions = slices.DeleteFunc(c.sessions, func(other *Session) bool { return other == s })
	c.mu.Unlock()
	s.release()
	if s.writes {
		s.FilesChanged()
	}
}

// PolicyVersion is the epoch that goes with each request to a browser.
func (s *Session) PolicyVersion() int64 { return s.pool.gate.policy.Current().Version() }

// Locate resolves a workspace path and adds it to the plan. Behind a symbolic link, both names are judged.
// Unless the intent is to write, the plan also gets the marks of what is there.
func (s *Session) Locate(ctx context.Context, typed, intent string, plan *calls.Plan) (shell.Place, error) {
	s.writes = s.writes || intent == "write_file"
	asked := len(plan.Effects)
	plan.Effects = append(plan.Effects, policy.Facts{Intent: intent, File: policy.FileAt(typed)})
	if err := s.Open(ctx); err != nil {
		return shell.Place{}, err
	}
	place, err := shell.Resolve.Call(ctx, s.Conn, typed)
	if err != nil {
		return place, s.Explain(err, false)
	}
	plan.Effects[asked].File = policy.FileAt(place.Path)
	if place.Real != place.Path {
		plan.Effects = append(plan.Effects, policy.Facts{Intent: intent, File: policy.FileAt(place.Real)})
	}
	if intent == "write_file" {
		return place, nil
	}
	marks, err := s.Marks(ctx, place)
	plan.Seen = plan.Seen.With(marks)
	return place, err
}

// tell passes a refusal to the sessions that may have caused it. With no thread, those are all on the part.
func (c *state) tell(part computers.Part, thread string, r refusal) {
	c.mu.Lock()
	sessions := slices.Clone(c.sessions)
	c.mu.Unlock()
	for _, s := range sessions {
		if s.part == part && (thread == "" || thread == s.Caller.Thread) {
			s.tell(r)
		}
	}
}

func (s *Session) tell(r refusal) {
	most := 10
	if r.document {
		most = 20
	}
	alike := func(other refusal) bool { return other.host == r.host && other.document == r.document }
	s.computer.mu.Lock()
	defer s.computer.mu.Unlock()
	if len(s.refused) < most && !slices.ContainsFunc(s.refused, alike) {
		s.refused = append(s.refused, r)
	}
}

// worstRefusal returns the one that matters most: the last of a document, or else the first of a connection.
func (s *Session) worstRefusal() (worst refusal) {
	s.computer.mu.Lock()
	defer s.computer.mu.Unlock()
	for _, r := range s.refused {
		if worst.Stop == nil || r.document {
			worst = r
		}
	}
	return worst
}

// RefusedDocument returns the gate's last refusal of a document during the session, or nil.
func (s *Session) RefusedDocument() *calls.Stop {
	if worst := s.worstRefusal(); worst.document {
		return worst.Stop
	}
	return nil
}

// ReportRefused adds to a result what the gate has refused during the session.
func (s *Session) ReportRefused(call *gateway.Call, result calls.Fields) {
	call.Blocked = s.worstRefusal().Stop
	if call.Blocked != nil {
		result["blocked"] = s.Blocked()
	}
}

// Blocked lists what the gate has refused during the session, for a result.
func (s *Session) Blocked() (blocked []calls.Fields) {
	s.computer.mu.Lock()
	defer s.computer.mu.Unlock()
	for _, r := range s.refused {
		blocked = append(blocked, calls.Fields{"host": r.host, "rule": r.Rule, "reason": r.Reason})
	}
	return blocked
}

// Cause says why the session's link has ended, as a clause such as "it was reset".
func (s *Session) Cause() string { return s.pool.supervisor.Cause(s.Conn) }

// Explain turns an error from the link into the end of a call. acting is whether the call could change anything.
func (s *Session) Explain(err error, acting bool) error {
	if errors.Is(err, link.ErrBroken) {
		cause := s.Cause()
		if acting {
			return calls.Stopf(calls.Unknown, "The computer's %s ended in the middle of this (%s). "+
				"It may or may not have taken effect: check before you do it again.", s.part, cause)
		}
		return calls.Stopf(calls.Failed,
			"The computer's %s ended (%s), and nothing was done. It starts again with the next call.", s.part, cause)
	}
	failure, ok := errors.AsType[*link.Error](err)
	if !ok {
		return err
	}
	status := calls.Failed
	switch failure.Code {
	case link.Stale:
		status = calls.Stale
	case link.Overtaken:
		return calls.ErrOvertaken
	case link.Unknown:
		status = calls.Unknown
	case link.Invalid:
		status = calls.Invalid
	case link.Refused:
		if refused := s.RefusedDocument(); refused != nil {
			stop := *refused
			if strings.Contains(failure.Message, stop.Reason) {
				stop.Reason = failure.Message // which also says how far the action got
			}
			return &stop
		}
		status = calls.Refused
	}
	stop := calls.Stopf(status, "%.2000s", failure.Message)
	// A shell refuses only a path or a size, and says what it would take.
	stop.Mendable = s.part == computers.Shell
	return stop
}

// Locale is the time zone and the languages of the person whom the session is for.
func (s *Session) Locale() browser.Locale {
	return browser.Locale{Zone: s.Caller.Person.TimeZone, Languages: s.Caller.Person.Languages}
}
