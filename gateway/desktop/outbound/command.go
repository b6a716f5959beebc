package outbound

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

// commandPatience is how long a command's request waits for a person, unless the service is given another time.
const commandPatience = time.Minute

var (
	errUnanswered = calls.Stopf(calls.Pending, "This request needs a person's approval, which has not come yet, "+
		"so it was not sent. It waits in their inbox. Once they approve it, make the same request again: "+
		"the approval holds for one request with the same values, for ten minutes.")
	errCommandGaveUp = &calls.Stop{
		Status: calls.Failed, More: calls.Fields{"approved": true, "sent": false},
		Reason: "This was approved, but the command had stopped waiting, so its request was not sent. " +
			"Make it once more: the approval holds for one request with the same values, for ten minutes.",
	}
)

// BeginCommand numbers a command that is about to run, which is then the Command of its requests.
func (s *Service) BeginCommand(command *Gesture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastGesture++
	command.Number = s.lastGesture
}

// AdmitFromCommand is Admit for a command's request, which cannot wait long. If it may leave, the caller must report
// whether it did. A request that is given up stays held, so that a later approval leaves a pass.
func (s *Service) AdmitFromCommand(ctx context.Context, request Request) (report func(sent bool), stop *calls.Stop) {
	sender := &commandSender{
		held: make(chan struct{}), released: make(chan struct{}), gone: make(chan struct{}), sent: make(chan bool, 1),
	}
	refused := make(chan *calls.Stop, 1)
	go func() {
		stop := s.Admit(context.WithoutCancel(ctx), request, sender)
		refused <- cmp.Or(stop, calls.Stopf(calls.Refused, "This request was not sent. %s", sender.reason))
	}()
	defer close(sender.gone)
	held := sender.held
	var patience <-chan time.Time
	for {
		select {
		case <-held:
			held = nil
			patience = time.After(cmp.Or(s.config.CommandPatience, commandPatience))
		case <-sender.released:
			return func(sent bool) { sender.sent <- sent }, nil
		case stop := <-refused:
			return nil, stop
		case <-patience:
			return nil, errUnanswered
		case <-ctx.Done():
			return nil, errUnanswered
		}
	}
}

// commandSender is the Sender of a request that AdmitFromCommand waits for, until gone is closed.
type commandSender struct {
	held, released, gone chan struct{}
	sent                 chan bool
	reason               string
}

func (c *commandSender) Hold() { close(c.held) }

func (c *commandSender) Refuse(reason string) { c.reason = reason }

func (c *commandSender) Send() (bool, error) {
	select {
	case c.released <- struct{}{}:
		return <-c.sent, nil
	case <-c.gone:
		return false, nil
	}
}

// fromCommand gives a command's request its facts. Each request is a deed of its own: approving one covers no other.
func fromCommand(request Request) *judged {
	const apart = "command " // from a page's requests, whose holds and passes are not a command's
	command := *request.Command
	j := &judged{
		Request: request, gesture: &command,
		identity: apart + request.HTTP.Identity(), shape: apart + request.HTTP.Shape(),
	}
	j.facts = j.factsWith(j.gesture)
	j.facts.Page = request.Page
	if j.isTunnel() {
		j.facts.Evidence = nil
		for _, kind := range consequence.Kinds {
			possible := consequence.Finding{Kind: kind, Because: "it cannot be ruled out"}
			j.facts.Evidence = append(j.facts.Evidence, possible)
		}
		j.facts.Consequences = consequence.Names(j.facts.Evidence)
	}
	j.own = j.facts.Consequences
	return j
}

// isTunnel reports whether it stands for a connection that is not HTTP, which could do anything.
func (j *judged) isTunnel() bool { return j.facts.Request.Method == http.MethodConnect }

// Tell keeps a sentence for a thread's next result.
func (s *Service) Tell(thread, news string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.thread(thread).tell(news)
}

// Remembers reports whether a thread has a held request or a pass, which Forget would lose.
func (s *Service) Remembers(thread string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.threads[thread]
	valid := func(p pass) bool { return time.Now().Before(p.until) }
	return t != nil && (len(t.holds) > 0 || slices.ContainsFunc(t.passes, valid))
}

// describeCommand is describe for a command's request.
func describeCommand(j *judged, do string) (string, string) {
	host := policy.PageAt(j.facts.Request.URL).Host
	if j.isTunnel() {
		return "Let a command connect to " + host + " in a way that cannot be read", "Let a command connect to " + host
	}
	return do + ", by a command", "Let a command send " + j.name()
}
