package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/practice"
)

func routineSamples(s *server, _ *transcript) map[string]sample {
	id := s.routine("say Hello", "never")
	return map[string]sample{
		"create_routine": {remoteCoworker, object{"instruction": "x", "cron": "0 9 * * *"}}, "list_routines": {remoteCoworker, object{}},
		"update_routine": {remoteCoworker, object{"id": id, "enabled": false}}, "delete_routine": {remoteCoworker, object{"id": id}},
		"message_bot": {remoteCoworker, object{"bot": "knowledge", "task": "x"}},
	}
}

func (s *server) routine(instruction, cron string) (id string) {
	s.t.Helper()
	return s.make("/api/routines", object{"agentId": remoteCoworker, "instruction": instruction, "cron": cron})
}

func (s *server) runNow(routine string) (turn string) {
	s.t.Helper()
	turn = s.must("POST", "/api/routines/"+routine+"/run", nil).text("runId")
	s.await(turn, "succeeded")
	return turn
}

// calling is the step by which the scripted agent calls a tool.
func calling(tool string, args object) string {
	encoded, _ := json.Marshal(args)
	return fmt.Sprintf("call %s %s\n", tool, encoded)
}

// text runs a query that gives one text.
func (s *server) text(query string, args ...any) (text string) {
	s.t.Helper()
	conn := s.database()
	defer conn.Close(s.t.Context())
	require.NoError(s.t, conn.QueryRow(s.t.Context(), query, args...).Scan(&text), query)
	return text
}

// shown is all that a run put in its channel.
func (s *server) shown(turn string) string {
	s.t.Helper()
	return s.text("SELECT string_agg(concat_ws(' | ', status, text, rule, result), E'\n' ORDER BY position) FROM items WHERE run_id = $1", turn)
}

func TestARoutineSignsInTotalsAStatementAndPostsAChartWithNobodyWatching(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("POST", "/api/logins", object{"site": s.siteURL, "username": practice.Username, "password": practice.Password, "totp": practice.TOTPSeed, "bots": []string{remoteCoworker}})
	id := s.routine(fmt.Sprintf(`open %[1]s/signin
sign in
open %[1]s
click Download statement
run awk -F, 'NR > 1 { total += $4 } END { printf "Total: %%.2f", total }' $(find . -name 'statement*.csv')
call showBarChart {"title": "Statement", "points": [{"label": "September", "value": 801}]}
`, s.siteURL), "on the 29th of February at 8")
	s.must("PATCH", "/api/routines/"+id, object{"catchUp": true})

	// Its slot passes while the server is away.
	s.text("UPDATE routines SET next_at = '2024-02-29 08:00Z' RETURNING id")
	s.signal(syscall.SIGINT)
	s.start()
	var turn string
	eventually(t, "the routine's run", func() bool {
		if entries := s.must("GET", "/api/routines/"+id+"/history", nil).Fields["entries"].([]any); len(entries) > 0 {
			turn = entries[0].(object)["runId"].(string)
		}
		return turn != ""
	})
	s.await(turn, "succeeded")
	assert.Equal(t, 1, s.site.SignIns())
	assert.Contains(t, s.shown(turn), "Total: 801.00")
	assert.Equal(t, "done", s.text("SELECT status FROM items WHERE run_id = $1 AND tool = 'showBarChart'", turn))
	assert.Contains(t, s.messages(s.text("SELECT channel_id FROM routines")), "**Done.**")
	assert.NotContains(t, s.sent.String(), practice.Password)
	assert.Equal(t, "routine "+id, s.text("SELECT string_agg(DISTINCT initiator_kind || ' ' || initiator_id, ',') FROM audit_events WHERE run_id = $1", turn))
	assert.Contains(t, s.must("GET", "/routines/"+id, nil).Body, "/runs/"+turn+"/replay")
}

func TestARoutineThatACoworkerMakesIsShownAndKeepsWhatItHadSeen(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.rules(`"deny": [{"name": "Tainted", "when": "intent == 'write_file' && size(seen.hosts) > 0"}]`)
	channel := s.channel(remoteCoworker)
	asked := s.say(channel, "open "+s.siteURL+"\n"+calling("create_routine", object{"instruction": "write <b> to a.txt", "cron": "0 9 29 2 *"}))
	s.await(asked, "succeeded")
	id := s.text("SELECT id FROM routines WHERE channel_id = $1", channel)
	assert.Regexp(t, `(?s)has created a routine.*at 09:00 on the 29th in February.*write <b> to a.txt.*It had read 127.0.0.1`, s.shown(asked))
	assert.Regexp(t, `(?s)after reading 127.0.0.1.*write &lt;b&gt; to`, s.must("GET", "/routines/"+id, nil).Body)
	assert.Contains(t, s.shown(s.runNow(id)), "| Tainted |")
	assert.Contains(t, s.converse(s.channel(remoteCoworker), "call list_routines\nwrite x to b.txt"), "Tainted", "reading it passes the mark on")

	assert.Equal(t, http.StatusBadRequest, s.api("POST", "/api/bots/knowledge/tools/delete_routine", object{"id": id}).Status, "it is another coworker's")
	s.tool(remoteCoworker, "delete_routine", object{"id": id})
	assert.Equal(t, http.StatusNotFound, s.api("GET", "/api/routines/"+id, nil).Status)

	// Unattended work can pause itself, and no more.
	id = s.routine(calling("create_routine", object{"instruction": "say More", "cron": "0 9 * * *"}), "never")
	assert.Contains(t, s.shown(s.runNow(id)), "only in a turn that the person began")
	s.must("PATCH", "/api/routines/"+id, object{"instruction": calling("update_routine", object{"id": id, "enabled": false})})
	s.runNow(id)
	assert.Equal(t, "{f}", s.text("SELECT array_agg(enabled)::text FROM routines"))
}

func TestAWebhookStartsARoutineWhoseApprovalGoesToTheInbox(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.rules(`"ask": ["initiator.kind == 'routine' && 'webhook' in seen.servers"]`)
	id := s.routine("call list_routines", "never")
	hook := s.must("POST", "/api/routines/"+id+"/webhook", nil)
	deliver := func(secret, event, body string) int {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		request, err := http.NewRequestWithContext(t.Context(), "POST", hook.text("url"), strings.NewReader(body))
		require.NoError(t, err)
		request.Header = http.Header{"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))}, "X-Github-Event": {event}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	secret := hook.text("secret")
	assert.Equal(t, []int{401, 413, 204, 202, 202}, []int{deliver("wrong", "push", "{}"), deliver(secret, "push", strings.Repeat("x", 1<<20+1)),
		deliver(secret, "ping", "{}"), deliver(secret, "push", `{"order": 71}`), deliver(secret, "push", `{"order": 71}`)})
	s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved"})
	s.await(s.text("SELECT string_agg(id, ' ') FROM runs"), "succeeded")
	assert.Contains(t, s.sent.String(), `{\"order\": 71}`)
	assert.NotContains(t, s.dump(""), secret)

	s.must("DELETE", "/api/routines/"+id+"/webhook", nil)
	assert.Equal(t, http.StatusUnauthorized, deliver(secret, "push", "[]"))
}

func TestARoutineIsMadeRunAndPausedInThePages(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.tab()
	b.open("/routines/new")
	b.write("textarea[name=instruction]", "say Good morning")
	b.script("document.querySelector('select[name=place]').value = '" + remoteCoworker + "/'")
	b.write("#schedule", "29th of feb at 9am")
	b.see("At 09:00 on the 29th in February")
	b.press("Save routine")
	b.see("It has not run yet")
	b.until("document.querySelector('#routine form[hx-post]') != null && document.readyState == 'complete'")
	b.press("Run now")
	b.see("Replay")
	b.press("Pause")
	b.see("Resume")
}

func TestAPersonWhoHelpsARoutineDrivesItsPage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	turn := s.must("POST", "/api/routines/"+s.routine("open "+s.siteURL+"/signin\nask for help: Please sign in.", "never")+"/run", nil).text("runId")
	s.waiting()
	b := s.tab()
	b.open("/inbox")
	b.press("Take the wheel")
	b.until("[...document.querySelectorAll('#window-top input')].some(e => e.value.includes('/signin'))")
	b.press("Hand back")
	s.await(turn, "succeeded")
}
