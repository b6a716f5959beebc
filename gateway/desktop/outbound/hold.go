package outbound

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"time"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
)

const (
	maxHolds = 200 // of one thread
	// maxWaiters is how many sendings of one request a hold keeps: the first, and the latest retries.
	maxWaiters = 4
	// passLife is how long an approval lasts whose request was given up.
	passLife = 10 * time.Minute
)

const mayPretend = "The page may show it as done all the same."

var (
	errDeclined = calls.Stopf(calls.Refused, "The person declined.")
	errTooMany  = calls.Stopf(calls.Refused, "Too many requests wait for a person already.")
)

// hold is a request that waits for a person, with its retries. Whoever takes it out of its thread ends its waiters.
type hold struct {
	*judged
	id      string
	thread  *thread
	life    context.Context // ends with its source
	waiters []*waiter
	// taken is set once it is a step of a call, and approval once that step waits.
	taken    bool
	approval string
	// late is set if that call is its own, so that the coworker hears of its end only by news.
	late  bool
	ended chan struct{}
}

// waiter is one sending of a held request.
type waiter struct {
	Sender
	hold *hold
	// told is closed once the sender knows that it waits, and done once it has had its verdict.
	told, done chan struct{}
}

// pass lets one request through that is like an approved one, which was never sent.
type pass struct {
	identity string
	rules    []policy.Rule
	until    time.Time
}

func (t *thread) takePass(identity string) *pass {
	t.passes = slices.DeleteFunc(t.passes, func(p pass) bool { return time.Now().After(p.until) })
	at := slices.IndexFunc(t.passes, func(p pass) bool { return p.identity == identity })
	if at < 0 {
		return nil
	}
	taken := t.passes[at]
	t.passes = slices.Delete(t.passes, at, at+1)
	return &taken
}

// join adds a retry to the hold of its request, if there is one.
func (t *thread) join(j *judged, sender Sender) *waiter {
	at := slices.IndexFunc(t.holds, func(h *hold) bool { return h.identity == j.identity })
	if at < 0 {
		return nil
	}
	return t.holds[at].add(sender)
}

func (h *hold) add(sender Sender) *waiter {
	if len(h.waiters) >= maxWaiters {
		go h.waiters[1].refuse("A later retry waits in its place.")
		h.waiters = slices.Delete(h.waiters, 1, 2)
	}
	w := &waiter{Sender: sender, hold: h, told: make(chan struct{}), done: make(chan struct{})}
	h.waiters = append(h.waiters, w)
	return w
}

func (w *waiter) refuse(reason string) {
	<-w.told
	w.Refuse(reason)
	close(w.done)
}

func (w *waiter) send() (bool, error) {
	<-w.told
	defer close(w.done)
	return w.Send()
}

// hold keeps a request for a person, unless they have just declined it or its gesture.
func (s *Service) hold(ctx context.Context, t *thread, j *judged, sender Sender) (*waiter, *calls.Stop) {
	if w := t.join(j, sender); w != nil {
		return w, nil
	}
	earlier, isRetry := t.stopped[j.identity]
	switch latest := t.latest(); {
	case isRetry && earlier.declinedAt == t.moment(j), j.gesture == latest && latest != nil && latest.declined:
		return nil, errDeclined
	case len(t.holds) >= maxHolds:
		return nil, errTooMany
	}
	j.pass = nil
	h := &hold{judged: j, id: rand.Text(), thread: t, life: ctx, ended: make(chan struct{})}
	t.holds = append(t.holds, h)
	t.hasHeld = true
	s.askSoon(t)
	return h.add(sender), nil
}

// moment is what a decline lasts for: a request's own command, or else the thread's latest gesture.
func (t *thread) moment(j *judged) int64 {
	if j.Command != nil {
		return j.Command.Number
	}
	return t.latestNumber()
}

// await returns when a waiter has had its verdict, or its source is gone.
func (s *Service) await(ctx context.Context, w *waiter) {
	w.Hold()
	close(w.told)
	select {
	case <-w.done:
	case <-ctx.Done():
		s.lapse(context.WithoutCancel(ctx), []*hold{w.hold}, "The page or command that was sending it has ended.")
	}
}

// remove takes holds out of their thread, and returns those that were still in it.
func (s *Service) remove(holds []*hold) (removed []*hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range holds {
		if at := slices.Index(h.thread.holds, h); at >= 0 {
			h.thread.holds = slices.Delete(h.thread.holds, at, at+1)
			close(h.ended)
			removed = append(removed, h)
		}
	}
	return removed
}

// release sends one waiter of an approved hold: the earliest that its source has not given up.
// If there is none, it leaves a pass.
func (s *Service) release(h *hold, approved []policy.Rule) (sent bool, err error) {
	s.mu.Lock()
	h.noteSent(approved)
	delete(h.thread.stopped, h.identity)
	s.mu.Unlock()
	for _, w := range h.waiters {
		if sent || err != nil {
			w.refuse("An earlier sending of this request has gone in its place.")
		} else {
			sent, err = w.send()
		}
	}
	if !sent && err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		h.thread.passes = append(h.thread.passes, pass{h.identity, approved, time.Now().Add(passLife)})
	}
	return sent, err
}

// drop refuses held requests, and those of the same gesture that waited for their answer.
func (s *Service) drop(holds []*hold, reason string, declined bool) (dropped []*hold) {
	s.mu.Lock()
	all := slices.Clone(holds)
	for _, other := range holds[0].thread.holds {
		if !other.taken && other.gesture != nil && other.gesture == holds[0].gesture {
			all = append(all, other)
		}
	}
	s.mu.Unlock()
	dropped = s.remove(all)

	s.mu.Lock()
	for _, h := range dropped {
		t := h.thread
		record := stopped{gesture: h.gesture, declinedAt: -1}
		if declined {
			record.declinedAt = t.moment(h.judged)
		}
		if declined && h.gesture != nil {
			h.gesture.declined = true
		}
		remember(t.stopped, h.identity, record)
		if h.late && !h.Form {
			t.tell(h.notSent(reason))
		}
	}
	s.mu.Unlock()
	for _, h := range dropped {
		for _, w := range h.waiters {
			w.refuse(reason)
		}
	}
	return dropped
}

// Lapse refuses the thread's held requests, closes their approvals, and withdraws its passes. why is a sentence.
func (s *Service) Lapse(ctx context.Context, thread, why string) {
	var holds []*hold
	s.mu.Lock()
	if t := s.threads[thread]; t != nil {
		holds = slices.Clone(t.holds)
		t.passes = nil
	}
	s.mu.Unlock()
	if len(holds) > 0 {
		s.lapse(ctx, holds, why)
	}
}

func (s *Service) lapse(ctx context.Context, holds []*hold, why string) {
	for _, id := range s.approvalsOf(s.drop(holds, why, false)) {
		s.expire(ctx, id, why)
	}
}

func (s *Service) expire(ctx context.Context, approval, why string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := s.config.Approvals.Expire(ctx, approval, why); err != nil {
		slog.Debug("the approval of a held request will lapse only when it is answered", "error", err)
	}
}

func (s *Service) approvalsOf(holds []*hold) (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range holds {
		ids = policy.Union(ids, []string{h.approval})
	}
	return ids
}

// watch drops a step's requests as soon as its approval is closed without sending them.
func (s *Service) watch(batch []*hold, approval string) {
	first := batch[0]
	wake, cancel := s.config.Store.Subscribe(approvals.Topic)
	defer cancel()
	tick := time.Tick(time.Minute)
	for {
		s.dropIfClosed(first.life, batch, approval)
		select {
		case <-first.ended:
			return
		case <-wake:
		case <-tick:
		}
	}
}

func (s *Service) dropIfClosed(ctx context.Context, batch []*hold, id string) {
	approval, err := s.config.Approvals.Get(ctx, batch[0].Person, id)
	switch {
	case err != nil && fault.CodeOf(err) != fault.NotFound:
	case approval.Status == approvals.Declined:
		s.drop(batch, strings.TrimSpace(errDeclined.Reason+" "+approval.Note), true)
	case err != nil, approval.Status == approvals.Lapsed, approval.Result != nil:
		s.drop(batch, "Its approval has lapsed.", false)
	}
}
