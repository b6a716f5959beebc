package outbound

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

const (
	// maxBatch is how many requests of one gesture a person is asked about at once.
	maxBatch = 100
	// gatherFor is how long a request that no call takes up waits for those that are sent with it.
	gatherFor = 100 * time.Millisecond
)

var (
	errLapsed = &calls.Stop{
		Status: calls.Failed, More: calls.Fields{"lapsed": true},
		Reason: "The request that waited is gone, as after a restart, so it was not sent and its approval " +
			"has lapsed. " +
			mayPretend + " Look again before you go on.",
	}
	errGivenUp = &calls.Stop{
		Status: calls.Failed, More: calls.Fields{"approved": true, "sent": false},
		Reason: "This was approved, but the page gave up its request while it waited, so it was not sent. " +
			"Do it once more: the approval holds for one request with the same values, for ten minutes.",
	}
	errUnknown = calls.Stopf(calls.Unknown, "The computer stopped as the approved request was being sent. "+
		"It may or may not have taken effect: check before you do it again.")
)

// Held names the requests of a step that waits. A tool keeps it in the step's Plan.Rest, under the name "Held".
type Held struct {
	IDs []string
	// Late is set if the step has a call of its own, which ends once they are sent.
	Late bool
}

// Collector is a call that is under way in a thread, and takes up the requests that are held meanwhile.
type Collector struct {
	service *Service
	thread  *thread
}

// Collect begins that. The caller must call End.
func (s *Service) Collect(ctx context.Context, thread string) *Collector {
	s.mu.Lock()
	t := s.thread(thread)
	t.collectors++
	waiting := map[string][]*hold{}
	for _, h := range t.holds {
		if h.approval != "" {
			waiting[h.approval] = append(waiting[h.approval], h)
		}
	}
	s.mu.Unlock()
	// The call must find the page as a decline has left it, also if the news of that is still on its way.
	for approval, batch := range waiting {
		s.dropIfClosed(ctx, batch, approval)
	}
	return &Collector{s, t}
}

// End gives each request that the call has not taken up a call of its own.
func (c *Collector) End() {
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	c.thread.collectors--
	c.service.askSoon(c.thread)
}

// Next takes the held requests of one gesture, for Step. It returns nil if there are none.
func (c *Collector) Next() *Held {
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	held, _ := c.thread.next(false)
	return held
}

// next leaves the requests of a gesture about which a person is being asked: their answer may cover these too.
func (t *thread) next(late bool) (held *Held, first *hold) {
	for _, h := range t.holds {
		asked := func(other *hold) bool { return other.taken && other.gesture == h.gesture }
		switch {
		case h.taken, h.Command != nil && !late:
			continue
		case first == nil && h.gesture != nil && slices.ContainsFunc(t.holds, asked):
			continue
		case first == nil:
			first = h
			held = &Held{Late: late}
		case h.gesture != first.gesture || h.facts.Page.Host != first.facts.Page.Host || len(held.IDs) >= maxBatch:
			continue
		}
		h.taken = true
		h.late = late
		held.IDs = append(held.IDs, h.id)
	}
	return held, first
}

// News returns, once, what the coworker has yet to hear of its thread's requests, and whether any still waits.
func (c *Collector) News() (notes []string, waiting bool) {
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	t := c.thread
	for _, h := range t.holds {
		t.tell(h.waits())
	}
	notes = t.news
	t.news = nil
	return notes, slices.ContainsFunc(t.holds, func(h *hold) bool { return h.Command == nil })
}

// Step makes held requests the call's next step, and sends them if it is permitted. amend completes its plan,
// and must give it a Rest from which the tool, when the call resumes, calls Step again with the same requests.
func (c *Collector) Step(ctx context.Context, call *gateway.Call, held *Held, amend func(*calls.Plan)) error {
	return c.service.step(ctx, call, c.thread, held, amend)
}

func (s *Service) step(ctx context.Context, call *gateway.Call, t *thread, held *Held, amend func(*calls.Plan)) error {
	batch := s.find(t, held)
	err := call.Step(ctx, gateway.Step{
		Resolve: func(_ context.Context, plan *calls.Plan) error {
			if len(batch) < len(held.IDs) {
				return errLapsed
			}
			*plan = s.planOf(batch)
			plan.Digest = strings.Join(held.IDs, " ")
			amend(plan)
			return nil
		},
		Act: func(context.Context) error { return s.send(batch, call.Approved) },
	})
	stop, isStop := errors.AsType[*calls.Stop](err)
	switch {
	case err == nil || len(batch) == 0:
	case isStop && stop.Status == calls.Pending:
		s.noteAsked(ctx, batch, stop.Approval)
	case len(s.drop(batch, calls.StopOf(ctx, err, false).Reason, false)) > 0 && isStop && stop != errLapsed:
		unsent := *stop
		unsent.Reason += " The request was not sent." + batch[0].caveat()
		return &unsent
	}
	return err
}

func (s *Service) find(t *thread, held *Held) []*hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.holds), func(h *hold) bool { return !slices.Contains(held.IDs, h.id) })
}

func (s *Service) planOf(batch []*hold) calls.Plan {
	all := make([]*judged, len(batch))
	for i, h := range batch {
		all[i] = h.judged
	}
	s.mu.Lock()
	plan := s.planFor(all...)
	s.mu.Unlock()
	plan.Shows = shownOf(all)
	return plan
}

func (s *Service) noteAsked(ctx context.Context, batch []*hold, approval string) {
	s.mu.Lock()
	for _, h := range batch {
		h.approval = approval
	}
	gone := !slices.Contains(batch[0].thread.holds, batch[0])
	s.mu.Unlock()
	if gone {
		s.expire(ctx, approval, "The request was withdrawn.")
		return
	}
	go s.watch(batch, approval)
}

// send releases the requests of a step whose permission is recorded.
func (s *Service) send(batch []*hold, approved []policy.Rule) error {
	holds := s.remove(batch)
	var failure error
	sent := 0
	for _, h := range holds {
		left, err := s.release(h, approved)
		news := "has been approved and sent"
		switch {
		case err != nil:
			failure = errUnknown
			news = "was approved, but whether it left is not known"
		case left:
			sent++
		default:
			news = "was approved, but not sent, since it had been given up. " +
				"For ten minutes the approval holds for one request with the same values"
		}
		if h.late || !left && len(batch) > 1 {
			s.mu.Lock()
			h.thread.tell(fmt.Sprintf("%s %s.", h.subject(), news))
			s.mu.Unlock()
		}
	}
	switch {
	case failure != nil || sent == len(batch):
		return failure
	case len(holds) == 0:
		return errLapsed
	case sent == 0 && holds[0].Command != nil:
		return errCommandGaveUp
	case sent == 0:
		return errGivenUp
	}
	return calls.Stopf(calls.Failed, "This was approved, but the page had given up some of its requests: "+
		"%d of %d were sent. Read the page to see which were not.", sent, len(batch))
}

// askSoon has the thread's held requests asked about, unless a call takes them up. The caller holds the lock.
func (s *Service) askSoon(t *thread) {
	if t.collectors == 0 && slices.ContainsFunc(t.holds, func(h *hold) bool { return !h.taken }) {
		time.AfterFunc(gatherFor, func() { s.askLate(t) })
	}
}

// askLate gives held requests a call of their own. If it waits, it resumes in computer_read or computer_run_command.
func (s *Service) askLate(t *thread) {
	for {
		var held *Held
		var first *hold
		s.mu.Lock()
		if t.collectors == 0 {
			held, first = t.next(true)
		}
		s.mu.Unlock()
		if held == nil {
			return
		}
		request := calls.Request{Caller: first.Caller, ID: first.id, Tool: toolname.Read}
		if first.Command != nil {
			// The call has no command, so that resuming it could never run one.
			request.Tool = toolname.RunCommand
			request.Args = json.RawMessage(`{"command": ""}`)
		}
		request.Turn = "" // the turn has gone on or is over, and could not take up an approval
		stepped := false
		result := s.config.Gateway.Continue(first.life, request,
			func(ctx context.Context, call *gateway.Call) (calls.Fields, error) {
				stepped = true
				keep := func(plan *calls.Plan) { plan.Rest = struct{ Held *Held }{held} }
				return nil, s.step(ctx, call, t, held, keep)
			})
		if !stepped {
			s.drop(append(s.find(t, held), first), result.Reason, false)
		}
	}
}
