package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted"
	"openbot/examples/scripted/modeltest"
	"openbot/gateway/coworkers/agui"
)

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Attributes                          []struct {
		Key   string
		Value struct{ StringValue string }
	}
}

func TestATurnIsMeasuredAndTracedWithoutItsContent(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-the-metrics"
	var mu sync.Mutex
	var spans []span
	var posted transcript
	collector := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/traces Bearer x application/json", r.URL.Path+" "+r.Header.Get("Authorization")+" "+r.Header.Get("Content-Type"))
		var body struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		assert.NoError(t, json.NewDecoder(io.TeeReader(r.Body, &posted)).Decode(&body))
		mu.Lock()
		defer mu.Unlock()
		spans = append(spans, body.ResourceSpans[0].ScopeSpans[0].Spans...)
	}))
	s := startServer(t, "OPENBOT_METRICS_TOKEN="+token, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector, "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20x")
	s.rules(`"deny": ["tool.name == 'computer_list_files'"]`)
	s.converse(s.channel(remoteCoworker), "run echo "+private+"\ncall computer_list_files {}")

	for _, stranger := range []string{"", s.token, token + "x"} {
		assert.Equal(t, http.StatusUnauthorized, s.apiAs(stranger, "GET", "/metrics", nil).Status)
	}
	eventually(t, "the turn's count", func() bool {
		return strings.Contains(s.apiAs(token, "GET", "/metrics", nil).Body, `openbot_turn_seconds_count{outcome="succeeded"} 1`+"\n")
	})
	assert.Subset(t, strings.Split(s.apiAs(token, "GET", "/metrics", nil).Body, "\n"), []string{
		`openbot_decision_seconds_count{outcome="permitted"} 1`, `openbot_decision_seconds_count{outcome="refused"} 1`,
		`openbot_action_seconds_bucket{outcome="done",le="600"} 1`, "openbot_turns_running 0", "openbot_database_up 1",
	})

	s.signal(syscall.SIGINT)
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, spans, 4)
	turn := spans[3]
	assert.Equal(t, []string{"decision", "action", "decision", "turn"}, []string{spans[0].Name, spans[1].Name, spans[2].Name, turn.Name})
	assert.Regexp(t, `(?i)^[0-9a-f]{32} [0-9a-f]{16} $`, turn.TraceID+" "+turn.SpanID+" "+turn.ParentSpanID)
	assert.False(t, slices.ContainsFunc(spans[:3], func(s span) bool { return s.TraceID != turn.TraceID || s.ParentSpanID != turn.SpanID }))
	assert.Contains(t, posted.String(), "computer_run_command")
	assert.NotContains(t, posted.String(), private)
}

func TestTheLogIsJSONAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "a-stored-secret"
	s := startServer(t)
	s.must("POST", "/api/admin/credentials", object{"kind": "mcp", "provider": "a", "keyId": "b", "plaintext": secret})
	_, err := s.database().Exec(t.Context(), `CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN RAISE 'told `+secret+` to https://ann:her-password@example.test/?key=in-a-query'; END $$;
		CREATE TRIGGER tell BEFORE INSERT ON channels EXECUTE FUNCTION tell()`)
	require.NoError(t, err)
	require.Equal(t, http.StatusInternalServerError, s.api("POST", "/api/channels", object{"agentIds": []string{remoteCoworker}}).Status)
	assert.Equal(t, http.StatusNotFound, s.api("GET", "/metrics", nil).Status)
	s.signal(syscall.SIGINT)

	lines := strings.Split(s.log.String(), "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "request failed") })
	require.GreaterOrEqual(t, i, 0)
	var line struct{ Level, Route, Error string }
	require.NoError(t, json.Unmarshal([]byte(lines[i]), &line))
	assert.Equal(t, "ERROR /api/channels", line.Level+" "+line.Route)
	assert.Contains(t, line.Error, "told [REDACTED] to https://example.test/")
	assert.NotRegexp(t, secret+"|her-password|in-a-query", s.log.String())
}

func TestMessagesAreRefusedPastTheRateAndTheDiskIsShown(t *testing.T) {
	t.Parallel()
	s := startServer(t, "OPENBOT_MESSAGES_PER_MINUTE=1")
	other := s.person("other@example.test", "user")
	messages := "/api/channels/" + s.channel(remoteCoworker) + "/messages"
	eventually(t, "a refusal", func() bool {
		return s.api("POST", messages, object{"text": "say Hello"}).Status == http.StatusTooManyRequests
	})
	other.converse(other.channel(remoteCoworker), "run head -c 3000000 /dev/urandom >large")
	eventually(t, "the computers' size", func() bool {
		return regexp.MustCompile(`(?s)holds at most 5.4 GB.{1,90}3.0 MB.*Kept for 30 days`).MatchString(s.must("GET", "/admin", nil).Body)
	})
	assert.NotContains(t, s.must("GET", "/admin", nil).Body, "nearly full")
}

func TestANearlyFullDiskRefusesNewWorkAndHoldsWhatWasAccepted(t *testing.T) {
	t.Parallel()
	asked, answering := make(chan struct{}), make(chan struct{})
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-answering:
			scripted.Agent{}.ServeHTTP(w, r)
		default:
			_, _ = io.Copy(io.Discard, r.Body)
			close(asked)
			<-r.Context().Done()
		}
	})))
	channel, routine := s.channel(remoteCoworker), s.routine("say Hello", "never")
	accepted := s.say(channel, "write kept to note.txt")
	<-asked
	restart := func(reserve string) {
		s.signal(syscall.SIGKILL)
		s.env = append(s.env, "OPENBOT_DISK_RESERVE_BYTES="+reserve)
		s.start()
		s.text("UPDATE runs SET due_at = now() WHERE id = $1 RETURNING id", accepted) // in place of waiting for its lease
	}

	restart("1000000000000000000")
	close(answering)
	for path, body := range map[string]any{
		"/api/channels/" + channel + "/messages": object{"text": "say Hello"}, "/api/routines/" + routine + "/run": nil,
		"/api/bots/" + remoteCoworker + "/tools/computer_list_files": "{}", "/api/bots/" + remoteCoworker + "/file?path=a.txt": "text",
	} {
		refused := s.api("POST", path, body)
		assert.Equal(t, http.StatusServiceUnavailable, refused.Status, path)
		assert.Contains(t, refused.text("error"), "nearly full", path)
	}
	deleted := s.must("POST", "/api/bots/"+remoteCoworker+"/tools/computer_run_command", object{"command": "rm -f old; echo deleted"})
	assert.Equal(t, "deleted\n", deleted.text("stdout"), "a command can still make room")
	assert.Contains(t, s.must("GET", "/admin", nil).Body, "nearly full")
	eventually(t, "the turn's notice", func() bool {
		return strings.Contains(s.must("GET", "/channel/"+channel, nil).Body, "goes on when there is room")
	})

	restart("0")
	s.await(accepted, "succeeded")
	assert.Equal(t, "kept", s.must("GET", "/api/bots/"+remoteCoworker+"/file?path=note.txt", nil).Body)
}

func TestTheServerOutlivesItsDatabase(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	s.converse(channel, "say Before")
	id := postmaster(filepath.Join(s.dir, "data", "postgres"))
	require.Positive(t, id)
	require.NoError(t, syscall.Kill(id, syscall.SIGKILL))
	eventually(t, "the database's return", func() bool {
		return strings.Contains(s.log.String(), "PostgreSQL is running again") && s.api("GET", "/readyz", nil).Status == http.StatusOK
	})
	var turn string
	eventually(t, "a message to be taken", func() bool {
		turn = s.api("POST", "/api/channels/"+channel+"/messages", object{"text": "say After"}).text("runId")
		return turn != ""
	})
	eventually(t, "the answer", func() bool { return s.api("GET", "/api/runs/"+turn, nil).text("status") == "succeeded" })
	eventually(t, "the conversation", func() bool {
		return regexp.MustCompile(`Before.*After`).MatchString(s.api("GET", "/api/channels/"+channel+"/messages", nil).Body)
	})
	s.signal(syscall.SIGINT)
	assert.True(t, s.cmd.ProcessState.Success())
}

// postmaster is the id of the PostgreSQL that runs in a folder, or 0.
func postmaster(dir string) (id int) {
	lock, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	_, _ = fmt.Sscan(string(lock), &id)
	return id
}

// freezeDatabase suspends every process of the server's own PostgreSQL.
func (s *server) freezeDatabase() (thaw func()) {
	var postmaster int
	_, err := fmt.Sscan(s.read("data/postgres/data/postmaster.pid"), &postmaster)
	require.NoError(s.t, err)
	conn := s.database()
	require.NoError(s.t, syscall.Kill(postmaster, syscall.SIGSTOP))
	rows, _ := conn.Query(s.t.Context(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
	pids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	assert.NoError(s.t, err)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGSTOP) // It may have ended since.
	}
	return func() {
		for _, pid := range append(pids, postmaster) {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
}

func TestAFrozenDatabaseIsA503AndWorkGoesOnAfterIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	channel := s.channel(remoteCoworker)
	write := "/api/bots/" + remoteCoworker + "/tools/computer_write_file"
	func() {
		defer s.freezeDatabase()()
		for _, r := range []reply{
			s.api("GET", "/api/channels", nil),
			s.api("POST", write, object{"path": "frozen.txt", "contents": "x"}),
			s.api("GET", "/channel/"+channel, nil),
			s.api("GET", "/readyz", nil),
		} {
			assert.Equal(t, http.StatusServiceUnavailable, r.Status, r.Body)
			assert.Contains(t, r.Body, "database")
		}
		s.must("GET", "/healthz", nil)
	}()
	eventually(t, "the database", func() bool { return s.api("GET", "/readyz", nil).Status == http.StatusOK })
	eventually(t, "a call", func() bool {
		return s.api("POST", write, object{"path": "thawed.txt", "contents": "x"}).Status == http.StatusOK
	})
	listed := s.converse(channel, "run ls")
	assert.Contains(t, listed, "thawed.txt")
	assert.NotContains(t, listed, "frozen.txt")
}

// usageOf returns the sum with that id in one of the report's lists.
func (s *server) usageOf(list, id string) object {
	for _, row := range s.must("GET", "/api/admin/usage", nil).Fields[list].([]any) {
		if row.(object)["id"] == id {
			return row.(object)
		}
	}
	require.FailNow(s.t, "no usage", "of %s among %s", id, list)
	return nil
}

func TestTokensAreCountedPricedAndCapped(t *testing.T) {
	reporting := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = agui.Event{Type: agui.RunStarted}.WriteTo(w)
		_, _ = agui.Event{Type: agui.RunFinished, Usage: []agui.Usage{
			{Model: "<theirs>", InputTokens: 3_000_000, CachedInputTokens: 2_000_000, OutputTokens: 500_000}, {Model: "odd\x00", InputTokens: -5, TotalTokens: 7},
		}}.WriteTo(w)
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+reporting, "OPENAI_BASE_URL="+modeltest.Start(t, ""), "BOT_MODEL="+modeltest.Model)
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "No tokens in this month")
	ann := s.person("ann@example.test", "user")
	remote, builtin := ann.channel(remoteCoworker), ann.channel("general-assistant")
	ann.converse(remote, "Hello")
	assert.Equal(t, object{"id": remoteCoworker, "calls": 2.0, "inputTokens": 3_000_007.0, "cachedTokens": 2e6, "outputTokens": 5e5}, s.usageOf("bots", remoteCoworker))

	assert.Equal(t, http.StatusBadRequest, s.api("PUT", "/api/admin/usage/prices", object{"model": "<theirs>", "input": -1, "output": 1}).Status)
	s.must("PUT", "/api/admin/usage/prices", object{"model": "<theirs>", "input": 2, "cached": 0.25, "output": 10})
	assert.InDelta(t, 2+0.5+5, s.usageOf("people", ann.me("id"))["cost"], 1e-9)
	page := s.must("GET", "/admin/usage", nil).Body
	for _, want := range []string{"$7.50+", "ann@example.test", "&lt;theirs&gt;", `<rect class="usage-output" width="1" height="100">`} {
		assert.Contains(t, page, want)
	}
	assert.Contains(t, s.must("GET", "/admin/usage?month=2020-02", nil).Body, "No tokens in this month")

	// What an agent says that it used does not count towards the cap, and the cap does not stop it.
	s.must("PUT", "/api/admin/usage/cap", object{"tokens": 1})
	turn := ann.say(builtin, "say hello")
	ann.await(turn, "succeeded")
	assert.Positive(t, s.usageOf("turns", turn)["outputTokens"])
	turn = ann.say(builtin, "say more")
	ann.await(turn, "failed")
	assert.Contains(t, ann.must("GET", "/api/runs/"+turn, nil).text("error"), "cap on model use is reached")
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "cap is reached")
	ann.converse(remote, "Hello again")

	s.must("PUT", "/api/admin/usage/cap", object{"cost": 1})
	turn = ann.say(builtin, "say unpriced")
	ann.await(turn, "failed")
	assert.Contains(t, ann.must("GET", "/api/runs/"+turn, nil).text("error"), "has no prices")
	s.must("PUT", "/api/admin/usage/prices", object{"model": modeltest.Model, "input": 0, "output": 0})
	ann.converse(builtin, "say at no cost")
	s.must("PUT", "/api/admin/usage/prices", object{"model": modeltest.Model, "input": 1e6, "output": 1e6})
	ann.await(ann.say(builtin, "say priced"), "failed")
	s.must("PUT", "/api/admin/usage/cap", object{})
	ann.converse(builtin, "say free")

	s.must("PUT", "/api/admin/usage/cap", object{"tokens": 0})
	assert.Equal(t, object{"tokens": 0.0, "cost": nil, "share": 1.0}, s.must("GET", "/api/admin/usage", nil).Fields["cap"])
	assert.Contains(t, s.must("GET", "/admin/usage", nil).Body, "Remove the cap")
	ann.await(ann.say(builtin, "say nothing"), "failed")
	s.must("DELETE", "/api/admin/usage/cap", nil)
	ann.converse(builtin, "say free again")
}

func TestASmallModelFillsTheFormAndHearsOfBadArguments(t *testing.T) {
	s := startServer(t)
	s.neverAsk()
	s.must("PUT", "/api/admin/model", object{"provider": "compatible", "baseUrl": modeltest.Start(t, ""), "model": modeltest.Model, "contextTokens": 8000})
	assert.Contains(t, s.must("GET", "/admin/model", nil).Body, "8,000 tokens")
	channel := s.channel("general-assistant")
	assert.Contains(t, s.converse(channel, s.order()), "**Done.**")
	assert.Len(t, s.site.Orders(), 1)
	assert.Regexp(t, `I stopped at step.*arguments do not fit`, s.converse(channel, `call computer_navigate {"url": 7}`))
}

func TestTheListOfComputersHasPages(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.fillComputers(130)
	rows := func(page string) int { return strings.Count(page, `data-label="Disk">82 KB`) }
	first := s.must("GET", "/admin/computers", nil).Body
	assert.Equal(t, 100, rows(first))
	assert.Contains(t, first, `href="/admin/computers?from=100"`)
	second := s.must("GET", "/admin/computers?from=100", nil).Body
	assert.Equal(t, 30, rows(second))
	assert.NotContains(t, second, "Show more")
	assert.Len(t, s.must("GET", "/api/admin/computers", nil).Fields["computers"], 130)
}
