package outbound

import (
	"slices"
	"time"

	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

const (
	maxGestures = 8
	// delayLimit is how long a gesture that has sent nothing stays a likely cause, though others have followed.
	delayLimit = 15 * time.Second
)

// Gesture is something that was done to a page, whose facts the requests that it causes have too.
type Gesture struct {
	// Number is set by Begin.
	Number int64
	// Facts are those by which it was judged.
	Facts policy.Facts
	// Control is what its control, dialog and key say of its consequences.
	Control consequence.Evidence
	// Did says it in words, such as: Clicked “Delete” on shop.example. Row is the text beside its control.
	Did, Row string
	// Manual is set for a person at the wheel.
	Manual bool
	// Counted are the tallies that it has added to.
	Counted []string
	// Approved are the ask rules that people have approved for it. Answered is set if one was shown the gesture.
	Approved []policy.Rule
	Answered bool

	at time.Time
	// agreed are the consequences that were approved before it was made.
	agreed []string
	// inherited is set if its approval is that of the gesture before it.
	inherited bool
	sent      bool
	declined  bool
	refusal   *calls.Stop
}

// Begin notes a gesture that is about to be made, and gives it its number.
func (s *Service) Begin(thread string, g *Gesture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.thread(thread)
	s.lastGesture++
	g.Number = s.lastGesture
	g.at = time.Now()
	if len(g.Approved) > 0 {
		g.agreed = g.Facts.Consequences
	}
	if before := t.latest(); before.isConfirmedBy(g) {
		g.Approved = slices.Concat(g.Approved, before.Approved)
		g.agreed = policy.Union(g.agreed, before.agreed)
		g.inherited = true
	}
	t.gestures = append(t.gestures[max(0, len(t.gestures)+1-maxGestures):], g)
}

// Accept notes that the browser's own dialog, which the thread's latest gesture opened, is about to be accepted.
// That gesture then goes on, with the dialog as further evidence. Any other dialog's answer is a gesture of its own.
func (s *Service) Accept(thread string, answer *Gesture) {
	s.mu.Lock()
	if before := s.thread(thread).latest(); before != nil && before.Manual == answer.Manual && !before.sent {
		dialog := answer.Control.Dialog
		consequences := answer.Facts.Consequences
		answer.Facts = before.Facts
		answer.Facts.Consequences = consequences
		if len(consequence.Of(answer.Control)) == 0 {
			answer.Control = before.Control
			answer.Control.Dialog = dialog
		}
		answer.Did = before.Did + ", and accepted the dialog"
		answer.Row = before.Row
		answer.Counted = policy.Union(answer.Counted, before.Counted)
		answer.Approved = slices.Concat(answer.Approved, before.Approved)
		answer.Answered = answer.Answered || before.Answered
	}
	s.mu.Unlock()
	s.Begin(thread, answer)
}

// Confirms returns the test of which ask rules were approved for the thread's latest gesture, if g only confirms that.
func (s *Service) Confirms(thread string, g *Gesture) (covered func(policy.Rule) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.thread(thread).latest()
	if !before.isConfirmedBy(g) || !within(g.Facts.Consequences, before.agreed) {
		return nil
	}
	approved := before.Approved
	return func(rule policy.Rule) bool { return slices.Contains(approved, rule) }
}

// isConfirmedBy reports whether next is the second half of an approved deed: it answers the dialog that g
// opened, or sends a form back to the address that g's link led to.
func (g *Gesture) isConfirmedBy(next *Gesture) bool {
	if g == nil || len(g.agreed) == 0 || g.sent || g.inherited || g.Manual != next.Manual {
		return false
	}
	link := g.Facts.Element.Href
	if g.Facts.Intent == "navigate" {
		link = g.Facts.Page.URL
	}
	sendsBack := next.Facts.Form.Submits && next.Facts.Form.Action == link
	return sendsBack || next.Control.Dialog != "" && next.Control.Dialog != g.Control.Dialog
}

// Refusal returns why a gesture came to nothing: a request that it caused was refused, and none was sent.
func (s *Service) Refusal(g *Gesture) *calls.Stop {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g.refusal == nil || g.sent {
		return nil
	}
	stop := *g.refusal
	stop.Reason += " The gesture was made, but its request was not sent. " + mayPretend
	return &stop
}

func (t *thread) latest() *Gesture {
	if len(t.gestures) == 0 {
		return nil
	}
	return t.gestures[len(t.gestures)-1]
}

func (t *thread) latestNumber() int64 {
	if g := t.latest(); g != nil {
		return g.Number
	}
	return 0
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}
