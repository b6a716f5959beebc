package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnApprovalWithNoPageWaitsADayAndOneThatLapsedIsTakenUpOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	w := &world{server: s, db: s.database()}
	lasts := func(id string) string {
		return w.value("SELECT (expires_at - created_at)::text FROM approvals WHERE id = $1", id)
	}
	s.rules(`"ask": ["intent == 'run_command'", "form.submits"]`)
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, "run echo hello")
	id := s.waiting()
	assert.Equal(t, "1 day", lasts(id))
	page := "/approvals/" + id
	assert.Contains(t, s.must("GET", page, nil).Body, "Approve once")
	assert.Equal(t, http.StatusConflict, s.api("POST", page+"/again", nil).Status)

	w.value("UPDATE approvals SET expires_at = now() RETURNING id")
	s.await(turn, "succeeded")
	for _, path := range []string{page, "/channel/" + channel} {
		assert.Contains(t, s.must("GET", path, nil).Body, page+"/again")
	}
	s.must("POST", page+"/again", nil)
	assert.Equal(t, http.StatusConflict, s.api("POST", page+"/again", nil).Status)
	assert.Equal(t, "1", w.value("SELECT count(*)::text FROM items WHERE kind = 'user' AND text LIKE '%Take that work up again%'"))
	assert.NotContains(t, s.must("GET", page, nil).Body, page+"/again")
	again := s.waiting()
	assert.NotEqual(t, id, again)
	s.must("POST", "/api/approvals/"+again, object{"decision": "declined"})

	s.say(s.channel(remoteCoworker), s.order())
	assert.Equal(t, "00:30:00", lasts(s.waiting()))
}
