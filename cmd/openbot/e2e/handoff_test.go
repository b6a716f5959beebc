package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/examples/scripted"
)

// helper is the demo's coworker, which is scripted as well.
var helper = scripted.Coworker

func asking(coworker, task string) string {
	return calling("message_bot", object{"bot": coworker, "task": task})
}

func (s *server) grantHandoff(from, to string) {
	s.t.Helper()
	s.must("POST", "/api/admin/handoffs", object{"from": from, "to": to})
}

// handedOver returns the newest run that a run has asked for, once there is one.
func (s *server) handedOver(turn string) (other string) {
	s.t.Helper()
	eventually(s.t, "a handoff", func() bool {
		other = s.text("SELECT coalesce(max(run_id), '') FROM handoffs WHERE asker_run = $1", turn)
		return other != ""
	})
	return other
}

func (s *server) handoffEvents() string {
	s.t.Helper()
	return s.text("SELECT string_agg(substr(event_type, 15), ' ' ORDER BY id) FROM audit_events WHERE starts_with(event_type, 'agent.handoff_')")
}

func TestAHandoffNeedsItsGrantAndKeepsToItsLimits(t *testing.T) {
	t.Parallel()
	s := startServer(t, "BOT_HANDOFF_MAX_PER_RUN=2")
	ask := func(steps string) string { return s.converse(s.channel(remoteCoworker), steps) }
	s.grantHandoff(helper.ID, remoteCoworker)
	assert.Contains(t, ask(asking(helper.Name, "say One")), "No administrator has let you")
	assert.NotContains(t, s.sent.String(), `"name":"message_bot","description"`)

	s.grantHandoff(remoteCoworker, helper.ID)
	said := ask(strings.Repeat(asking(strings.ToUpper(helper.Name), "say Forty-two"), 3))
	assert.Contains(t, said, `\"text\":\"Forty-two`)
	assert.Contains(t, said, "limit of 2 handoffs")
	assert.Contains(t, ask(asking(helper.ID, asking(remoteCoworker, "say Back"))), "ends at a depth of 1")

	s.rules(`"deny": [{"name": "Not that one", "when": "handoff.to == '` + helper.ID + `'"}]`)
	assert.Contains(t, ask(asking(helper.ID, "say One")), "Not that one")
	s.must("POST", "/api/admin/handoffs/revoke", object{"from": remoteCoworker, "to": helper.ID})
	assert.Contains(t, ask(asking(helper.ID, "say One")), "No administrator has let you")
	assert.Equal(t, "granted refused granted offered delivered offered delivered refused offered refused delivered refused revoked refused", s.handoffEvents())
}

func TestWhatEitherThreadHasSeenCrossesAHandoff(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.grantHandoff(remoteCoworker, helper.ID)
	s.rules(`"deny": [
		{"name": "Inherited", "when": "intent == 'write_file' && initiator.kind == 'handoff' && initiator.id == '` + remoteCoworker + `' && 'email' in seen.kinds"},
		{"name": "Returned", "when": "intent == 'write_file' && initiator.kind == 'person' && 'practice.test' in seen.hosts"}]`)
	turn := s.say(s.channel(remoteCoworker), "write jo@example.test to mine.txt\nshow mine.txt\n"+asking(helper.ID, "open practice.test\nlist files\nwrite x to a.txt")+"write x to b.txt")
	s.await(turn, "succeeded")
	other := s.shown(s.handedOver(turn))
	assert.Contains(t, other, "| Inherited |")
	assert.NotContains(t, other, "mine.txt", "it has a computer of its own")
	assert.Contains(t, s.shown(turn), "| Returned |")
}

func TestAnAskerWaitsThroughACrashAndItsStopReachesTheOther(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.grantHandoff(remoteCoworker, helper.ID)
	begin := func() (turn, other string) {
		turn = s.say(s.channel(remoteCoworker), asking(helper.ID, "ask me Which one?"))
		s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved"})
		other = s.handedOver(turn)
		s.await(other, "waiting")
		s.await(turn, "waiting")
		return turn, other
	}
	s.rules(`"ask": ["intent == 'handoff'"]`)
	turn, _ := begin()
	s.signal(syscall.SIGKILL)
	s.start()
	s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved", "note": "The blue one"})
	s.await(turn, "succeeded")
	assert.Contains(t, s.shown(turn), "The blue one")

	turn, other := begin()
	s.must("POST", "/api/runs/"+turn+"/stop", nil)
	s.await(other, "stopped")
	assert.Contains(t, s.shown(turn), "is stopped too")

	turn, other = begin()
	s.must("POST", "/api/runs/"+other+"/stop", nil)
	s.await(turn, "succeeded")
	assert.Contains(t, s.shown(turn), "did not finish. The person stopped this turn.")
	assert.Equal(t, "granted offered delivered offered failed offered failed", s.handoffEvents())
}

func TestAHandoffThatCouldNotBeginIsTriedAgainAndThenReported(t *testing.T) {
	t.Parallel()
	var failures atomic.Int32
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if failures.Add(-1) < 0 {
			scripted.Agent{}.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, "away", http.StatusBadRequest)
	})))
	s.grantHandoff(helper.ID, remoteCoworker)
	ask := func(failing int32) string {
		failures.Store(failing)
		turn := s.say(s.channel(helper.ID), asking(remoteCoworker, "say Here"))
		eventually(t, "the asker's end", func() bool {
			s.text("WITH hurried AS (UPDATE runs SET due_at = now() WHERE status = 'queued') SELECT ''")
			return s.must("GET", "/api/runs/"+turn, nil).text("status") == "succeeded"
		})
		return s.shown(turn)
	}
	assert.Contains(t, ask(1), `"text":"Here`)
	assert.Contains(t, ask(3), "did not finish")
	assert.Equal(t, "granted offered failed retried delivered offered failed retried failed retried failed", s.handoffEvents())
}
