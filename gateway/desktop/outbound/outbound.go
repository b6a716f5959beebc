// Package outbound judges the HTTP requests by which a computer can change something, whatever sends them.
//
// Admit decides a request and records that before it leaves. One that an ask rule matches is held instead, and
// becomes a step of the call that is under way, or else of a call of its own: see Collector. The approval of that
// step releases the very request. Holds and passes are in memory, on the replica that has the computer's lease,
// so a restart or a takeover lapses them unsent.
package outbound

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
	"openbot/gateway/policy/requests"
)

const (
	// rowCovers is how long one audit row stands for like requests that change nothing, or are refused.
	rowCovers = 5 * time.Minute
	// maxRemembered bounds each of a thread's tables.
	maxRemembered = 500
)

// Request is a request that has been stopped on its way out.
type Request struct {
	calls.Caller
	HTTP *requests.Request
	// Page is the page that sends it or, if there is none, its destination.
	Page policy.Page
	// Kinds are its data.kinds.
	Kinds []string
	// Hide takes out of a text the secrets that no approval may show.
	Hide func(string) string
	// Form is set if it sends a form, whose answer is the next page.
	Form bool
	// SignsIn is set if it takes a login to that login's own site.
	SignsIn bool
	// Gesture is the number of the gesture that may have caused it, or 0.
	// During is set if that gesture is still under way.
	Gesture int64
	During  bool
	// Command is the command that sends it, if no page does.
	Command *Gesture
}

// Sender is the source of a request, which keeps it until it is told what to do.
type Sender interface {
	// Hold says that the request waits for a person.
	Hold()
	// Send lets it go. It reports false if the source has given it up, and fails if that is not known.
	Send() (sent bool, err error)
	// Refuse says that it must never be sent.
	Refuse(reason string)
}

// Config is what the service uses.
type Config struct {
	Gateway   *gateway.Gateway
	Policy    *policy.Service
	Approvals *approvals.Service
	Store     *db.Store
	// CommandPatience is how long a command's request is held, if not for a minute.
	CommandPatience time.Duration
}

// Service judges and holds the requests of all computers on this replica.
type Service struct {
	config Config

	// mu guards threads, and all that they hold.
	mu          sync.Mutex
	threads     map[string]*thread
	lastGesture int64
}

// thread is what is remembered of one thread's requests.
type thread struct {
	// deciding is held while a gesture's request is decided, so that its requests are counted once.
	deciding sync.Mutex

	gestures []*Gesture         // the latest, oldest first
	polls    map[string]int     // by shape, how often a request has come with no gesture
	stopped  map[string]stopped // by identity
	rows     map[string]time.Time

	holds      []*hold
	hasHeld    bool
	passes     []pass
	collectors int
	news       []string
}

// stopped is a request that was not sent. A retry is judged with the same gesture, however late it comes.
type stopped struct {
	gesture *Gesture
	// declinedAt is the number of the thread's latest gesture when a person declined it, or else -1.
	declinedAt int64
}

// New returns a service that holds nothing.
func New(config Config) *Service {
	// Numbers do not start again with the process, in case a browser outlives its thread's state.
	return &Service{config: config, threads: map[string]*thread{}, lastGesture: time.Now().UnixMilli()}
}

func (s *Service) thread(id string) *thread {
	if s.threads[id] == nil {
		s.threads[id] = &thread{polls: map[string]int{}, stopped: map[string]stopped{}, rows: map[string]time.Time{}}
	}
	return s.threads[id]
}

// remember puts a value in one of a thread's tables, which starts afresh when it is full.
func remember[V any](table map[string]V, key string, value V) {
	if len(table) >= maxRemembered {
		clear(table)
	}
	table[key] = value
}

// Admit judges a request, and returns once it has been sent or refused, which may take a person.
// If ctx ends first, the source is taken to be gone, and the approval lapses. It returns the rules' refusal, if any.
func (s *Service) Admit(ctx context.Context, request Request, sender Sender) *calls.Stop {
	s.mu.Lock()
	t := s.thread(request.Thread)
	j := t.attribute(request)
	s.mu.Unlock()

	w, refusal := s.decide(ctx, t, j, sender)
	switch {
	case refusal != nil:
		sender.Refuse(refusal.Reason)
	case w != nil:
		s.await(ctx, w)
	default:
		_, _ = sender.Send() // the page learns how its request ends, and the browser reports that
	}
	return refusal
}

var errUnrecorded = calls.Stopf(calls.Refused, "The server could not record this request, so it was not sent.")

// decide returns a request's place in a hold, or its refusal, or neither once its permission is recorded.
func (s *Service) decide(ctx context.Context, t *thread, j *judged, sender Sender) (*waiter, *calls.Stop) {
	if j.gesture != nil && j.facts.Request.Writes {
		t.deciding.Lock()
		defer t.deciding.Unlock()
	}
	s.mu.Lock()
	if w := t.join(j, sender); w != nil {
		s.mu.Unlock()
		return w, nil
	}
	j.pass = t.takePass(j.identity)
	plan := s.planFor(j)
	s.mu.Unlock()

	call := calls.Request{Caller: j.Caller, Tool: toolname.Name(j.facts.Tool)}
	ruling := s.config.Gateway.JudgeRequest(ctx, call, plan)
	if !ruling.Waits() {
		if err := s.record(ctx, t, j, ruling); err != nil {
			ruling.Overrule(errUnrecorded)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	refusal := ruling.Refusal()
	switch {
	case ruling.Acts():
		j.noteSent(ruling.Approved)
		delete(t.stopped, j.identity)
		return nil, nil
	case ruling.Waits():
		var w *waiter
		if w, refusal = s.hold(ctx, t, j, sender); w != nil {
			return w, nil
		}
	}
	t.noteRefused(j, refusal)
	return nil, refusal
}

// record commits a ruling's row, unless the request changes nothing and a like one has just had one.
func (s *Service) record(ctx context.Context, t *thread, j *judged, ruling *gateway.Ruling) error {
	if ruling.Acts() && (j.facts.Request.Writes || j.facts.Form.Submits) {
		return ruling.Record(ctx)
	}
	like := j.shape + " " + ruling.Verdict + " " + ruling.Label()
	if ruling.Refuses() && j.gesture != nil {
		like += fmt.Sprint(" ", j.gesture.Number, " ", j.identity)
	}
	s.mu.Lock()
	covered := time.Since(t.rows[like]) < rowCovers
	s.mu.Unlock()
	if covered {
		return nil
	}
	if err := ruling.Record(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	remember(t.rows, like, time.Now())
	return nil
}

func (t *thread) noteRefused(j *judged, refusal *calls.Stop) {
	if !j.facts.Request.Writes && !j.Form {
		return
	}
	if _, known := t.stopped[j.identity]; !known {
		remember(t.stopped, j.identity, stopped{gesture: j.gesture, declinedAt: -1})
	}
	if j.gesture != nil {
		j.gesture.refusal = refusal
	}
	if !j.Form { // the browser tells of a page that was not opened
		t.tell(j.notSent(refusal.Reason))
	}
}

// tell keeps a sentence for the thread's next result.
func (t *thread) tell(news string) {
	const most = 10
	if len(t.news) < most && !slices.Contains(t.news, news) {
		t.news = append(t.news, news)
	}
}

// Forget drops all that is known of a thread, and lapses its holds.
func (s *Service) Forget(ctx context.Context, thread string) {
	s.Lapse(ctx, thread, "Its page was closed.")
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threads, thread)
}

// HasHeld reports whether a request of the thread has been held here. If not, its approvals are left from before.
func (s *Service) HasHeld(thread string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.threads[thread] != nil && s.threads[thread].hasHeld
}
