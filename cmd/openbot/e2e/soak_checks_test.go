//go:build soak && linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/proc"
)

// permits are the rows, from before a time, that let the turn of an order in a channel click the button.
const permits = `items i JOIN audit_events e ON e.thread_id = i.thread_id AND e.thread_id <> '' AND NOT e.folded AND e.run_id = i.run_id
	JOIN audit_contents c ON c.event_id = e.id
	WHERE i.channel_id = $1 AND i.kind = 'user' AND strpos(i.text, $2) > 0 AND e.created_at < $3
	AND e.tool = 'computer_fill_form' AND e.verdict = 'allow' AND c.payload->'element'->>'name' = 'Place order'`

// texts runs a query whose rows are one text each.
func (s *soak) texts(query string, args ...any) []string {
	rows, _ := s.pool.Query(s.Context(), query, args...)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(s, err)
	return texts
}

// checkTurns finds each accepted message once in its conversation, answered or failed with a reason, and nothing half done.
func (s *soak) checkTurns() {
	s.pool.Reset()
	assert.Empty(s, s.texts("SELECT text FROM items WHERE status IN ('queued', 'running', 'waiting', 'streaming')"), "items that never ended")
	assert.Empty(s, s.texts("SELECT text FROM items WHERE kind = 'call' AND result = ''"), "calls with no result")
	assert.Empty(s, s.texts("SELECT status || error FROM runs WHERE status <> 'succeeded' AND NOT (status = 'failed' AND error <> '')"), "turns that ended with no reason")
	failures := s.texts("SELECT id FROM runs WHERE status = 'failed'")

	said := map[string]int{}
	for i, c := range s.clerks {
		var conversation reply
		eventually(s, "a conversation", func() bool {
			conversation = s.try(i%2, "GET", "/api/channels/"+c.channel+"/messages", nil)
			return conversation.Status == 200
		})
		for _, m := range conversation.Fields["messages"].([]any) {
			if m := m.(object); m["role"] == "user" {
				for _, name := range orderName.FindAllString(fmt.Sprint(m["content"]), -1) {
					said[name]++
				}
			}
		}
	}
	for _, o := range s.orders {
		if o.turn == "" {
			assert.LessOrEqual(s, said[o.name], 1, "%s is in the conversation twice", o.name)
		} else if assert.Equal(s, 1, said[o.name], "%s was accepted, and must be in the conversation once", o.name) {
			assert.True(s, o.asked || slices.Contains(failures, o.turn), "%s was accepted and never reached the agent", o.name)
		}
	}
}

var deniesActing = regexp.MustCompile(`(?i)nothing was done|was not run|not carried out`)

// checkOrders holds what the site received against the audit log, and against what the agent was told.
func (s *soak) checkOrders() {
	for _, o := range s.orders {
		assert.LessOrEqual(s, len(o.arrivals), 1, "%s arrived more than once, at %v", o.name, o.arrivals)
		results := s.texts("SELECT result FROM items WHERE channel_id = $1 AND tool = 'computer_fill_form' AND strpos(args, $2) > 0 ORDER BY position", o.channel, o.name)
		if len(o.arrivals) == 0 {
			assert.NotContains(s, strings.Join(results, ""), s.siteURL+"/orders/", "%s was confirmed and never arrived", o.name)
			continue
		}
		// Orders that waited together share a turn, and each needs a row of its own.
		sharing := 0
		for _, text := range s.texts("SELECT text FROM items WHERE channel_id = $1 AND kind = 'user' AND strpos(text, $2) > 0", o.channel, o.name) {
			for _, other := range s.named(text) {
				if len(other.arrivals) > 0 && !other.arrivals[0].After(o.arrivals[0]) {
					sharing++
				}
			}
		}
		assert.GreaterOrEqual(s, s.count(permits, o.channel, o.name, o.arrivals[0]), max(sharing, 1), "%s has no row from before it arrived", o.name)
		// An agent that is told so would send the order again.
		assert.True(s, slices.ContainsFunc(results, func(result string) bool { return !deniesActing.MatchString(result) }), "%s arrived, but the agent was told %q", o.name, results)
	}
}

var goroutineGauge = regexp.MustCompile(`(?m)^openbot_goroutines (\d+)$`)

func (s *soak) goroutines() (counts [2]int) {
	for i := range counts {
		gauge := goroutineGauge.FindStringSubmatch(s.replica(i).apiAs(soakToken, "GET", "/metrics", nil).Body)
		require.NotNil(s, gauge)
		counts[i], _ = strconv.Atoi(gauge[1])
	}
	return counts
}

// checkGoroutines wants no more goroutines at rest than before the faults, but for a few that come and go with timers and pools.
func (s *soak) checkGoroutines(before [2]int) {
	const slack = 8
	now := s.goroutines()
	for deadline := time.Now().Add(2 * patience); slices.Max(now[:]) > slices.Max(before[:])+slack; now = s.goroutines() {
		if time.Now().After(deadline) {
			for i := range now {
				s.replica(i).signal(syscall.SIGQUIT) // which puts them in its log
			}
			require.FailNow(s, "goroutines are left", "%v before the faults, and %v after", before, now)
		}
		linger(s.Context(), 200*time.Millisecond)
	}
	s.Logf("Goroutines of the replicas at rest: %v before the faults, %v after", before, now)
}

// checkShutdown stops all that the soak started, verifies the audit log, and wants nothing left running.
func (s *soak) checkShutdown() {
	eventually(s, "the audit log to be sealed", func() bool { return s.count("audit_unsealed") == 0 })
	for i := range s.replicas {
		replica := s.replica(i)
		require.NoError(s, replica.cmd.Process.Signal(syscall.SIGTERM))
		s.awaitEnd(replica)
		assert.True(s, replica.cmd.ProcessState.Success())
	}
	verdict, _, _ := strings.Cut(s.replica(0).run("audit", "verify"), "\n")
	assert.Contains(s, verdict, "The audit log is intact")
	s.Log(verdict)
	s.cluster.Stop()
	s.checkProcesses()
}

// checkProcesses waits until the soak has no descendant but these and the running PostgreSQL. A computer's sandbox is one too.
func (s *soak) checkProcesses(expected ...int) {
	var left []string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); linger(s.Context(), 100*time.Millisecond) {
		reap()
		if id := postmaster(s.postgres); id > 0 {
			expected = append(expected, id)
			for _, p := range proc.Descendants(id) {
				expected = append(expected, p.ID)
			}
		}
		left = nil
		for _, p := range proc.Descendants(os.Getpid()) {
			if !slices.Contains(expected, p.ID) {
				left = append(left, fmt.Sprintf("%d %.200s", p.ID, procFile(p.ID, "cmdline")))
			}
		}
		if len(left) == 0 {
			return
		}
	}
	assert.Empty(s, left, "processes are left")
}
