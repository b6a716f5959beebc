//go:build soak && linux

package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"openbot/computers/proc"
	"openbot/db"
	"openbot/db/embedded"
	"openbot/gateway/vault"
)

var (
	soakSeed   = flag.Uint64("seed", 0, "chooses the faults and their order; 0 is any")
	soakFaults = flag.Int("faults", 200, "how many faults to deal, rounded up to whole rounds")
)

const (
	soakClerks = 20
	// soakDisk is the size of the memory file system that holds all that the soak writes.
	soakDisk, soakReserve = 1 << 30, 64 << 20
	soakToken             = "the-soaks-metrics-token"
)

// soak is two replicas on one database, their coworkers, and what was seen of them from outside.
type soak struct {
	*testing.T
	// dice is for the goroutine that deals faults.
	dice     *rand.Rand
	postgres string // the cluster's folder
	cluster  *embedded.Cluster
	pool     *pgxpool.Pool
	filler   string
	token    string

	siteURL, agentURL string
	clerks            []clerk
	// atSite and atAgent hand over a request, which waits until it is let go, to a fault that asks for one.
	atSite, atAgent chan *moment

	mu        sync.Mutex
	replicas  [2]*server
	orders    []*order
	refusals  int // of a message, for a full disk
	takeovers []time.Duration
}

// TestSoak has twenty coworkers place orders while things break, and then checks what became of each: every
// order has an earlier audit row, none arrives twice, no accepted message is lost, every turn ends, the audit log
// verifies, and nothing leaks. Its files are in memory, so it shows what killed processes do and not a power cut.
// It uses the local driver. The seed fixes the faults and their order, but not what each one meets.
func TestSoak(t *testing.T) {
	if !onOwnDisk(t) {
		return
	}
	seed := *soakSeed
	if seed == 0 {
		seed = uint64(rand.Uint32())
	}
	t.Logf("Seed %d", seed)
	s := startSoak(t, seed)
	approving, stopApproving := context.WithCancel(t.Context())
	var approver sync.WaitGroup
	defer approver.Wait()
	defer stopApproving()
	approver.Go(func() { s.keepApproving(approving, rand.New(rand.NewPCG(seed, 1))) })

	// The first orders start all that starts only once, so that it does not count as left behind.
	s.work(func() { s.awaitOrderFromEach() })
	s.rest()
	idle := s.goroutines()

	began, hits := time.Now(), map[string]int{}
	s.work(func() {
		for _, card := range s.shuffle(*soakFaults) {
			s.deal(card)
			hits[card.name]++
		}
		s.awaitOrderFromEach()
	})
	took := time.Since(began)

	s.rest()
	stopApproving()
	approver.Wait()
	s.checkTurns()
	s.checkOrders()
	s.report(hits, took)
	s.checkProcesses(s.replica(0).cmd.Process.Pid, s.replica(1).cmd.Process.Pid)
	s.checkGoroutines(idle)
	s.checkShutdown()
}

// onOwnDisk reports whether temporary folders are on the soak's own disk. If not, it runs the test
// again where they are: bubblewrap mounts one for any user, and it goes with the last process.
func onOwnDisk(t *testing.T) bool {
	var disk unix.Statfs_t
	if os.Getenv("SOAK_DISK") != "" {
		require.NoError(t, unix.Statfs(t.TempDir(), &disk))
		require.True(t, disk.Type == unix.TMPFS_MAGIC && disk.Blocks*uint64(disk.Bsize) == soakDisk, "the soak fills no disk but its own")
		return true
	}
	self, err := os.Executable()
	require.NoError(t, err)
	dir := t.TempDir()
	cmd := exec.Command("bwrap", append([]string{"--dev-bind", "/", "/", "--size", strconv.Itoa(soakDisk), "--tmpfs", dir, "--die-with-parent", self}, os.Args[1:]...)...)
	cmd.Env = append(os.Environ(), "SOAK_DISK=1", "TMPDIR="+dir, "GOTMPDIR="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	require.NoError(t, cmd.Run())
	return false
}

func startSoak(t *testing.T, seed uint64) *soak {
	// What a killed process leaves behind becomes our child, and so can be found.
	require.NoError(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	s := &soak{T: t, dice: rand.New(rand.NewPCG(seed, 0)), postgres: t.TempDir(), filler: t.TempDir() + "/filler", atSite: make(chan *moment), atAgent: make(chan *moment)}
	var err error
	s.cluster, err = embedded.StartCluster(t.Context(), s.postgres, "max_wal_size=64MB", "wal_recycle=off")
	require.NoError(t, err)
	t.Cleanup(s.cluster.Stop)
	s.pool, err = pgxpool.NewWithConfig(t.Context(), embedded.ClusterConfig(s.postgres))
	require.NoError(t, err)
	t.Cleanup(s.pool.Close)

	s.siteURL, s.agentURL = serve(t, s.site()), serve(t, s.agent())
	for i := range s.replicas {
		s.replicas[i] = newServer(t, "DATABASE_URL=postgres:///postgres?user=openbot&host="+url.QueryEscape(s.postgres), "KEY_ENCRYPTION_KEY="+vault.Key{1}.Text(),
			"MANAGED_AGENT_AG_UI_URL="+s.agentURL, fmt.Sprint("MANAGED_AGENT_TOKEN=", replicaToken, i), "AGENT_STALL_TIMEOUT_MS=4000", "OPENBOT_METRICS_TOKEN="+soakToken,
			fmt.Sprint("COMPUTER_MAX_BROWSERS=", soakClerks), "OPENBOT_MESSAGES_PER_MINUTE=0", fmt.Sprint("OPENBOT_DISK_RESERVE_BYTES=", soakReserve))
		s.restart(i)
	}
	first := s.replica(0)
	s.token = strings.TrimSpace(first.run("login", "--token"))
	for i := range soakClerks {
		coworker := first.make("/api/agents", object{"name": fmt.Sprint("Clerk ", i), "title": "Buying", "roleDescription": "Places orders.", "endpoint": s.agentURL})
		s.clerks = append(s.clerks, clerk{coworker: coworker, channel: first.channel(coworker)})
	}
	return s
}

func (s *soak) replica(i int) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replicas[i]
}

// restart starts a replica that is not running, on its old folder. The old port may have been taken meanwhile.
func (s *soak) restart(i int) {
	s.awaitPostgres()
	old := s.replica(i)
	next := &server{t: s.T, dir: old.dir, env: append(old.env, "PORT=0")}
	next.start()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas[i] = next
}

// awaitPostgres waits until the database takes a write.
func (s *soak) awaitPostgres() {
	eventually(s, "PostgreSQL", func() bool { return s.count(anyWrite) == 1 })
}

const anyWrite = "pg_logical_emit_message(true, 'soak', '')"

// work has every clerk send orders for as long as meanwhile takes.
func (s *soak) work(meanwhile func()) {
	ctx, stop := context.WithCancel(s.Context())
	var clerks sync.WaitGroup
	defer clerks.Wait()
	defer stop()
	for _, c := range s.clerks {
		dice := rand.New(rand.NewPCG(s.dice.Uint64(), 0))
		clerks.Go(func() { s.keepOrdering(ctx, c, dice) })
	}
	meanwhile()
}

// rest waits for every turn to end, and stops every computer.
func (s *soak) rest() {
	eventually(s, "every turn to end", func() bool { return s.count("runs WHERE ended_at IS NULL") == 0 })
	for i := range s.replicas {
		for _, c := range s.clerks {
			eventually(s, "a computer to stop", func() bool {
				return s.try(i, "POST", "/api/admin/computers/"+c.coworker+"/stop?person="+db.LocalAdmin, nil).Status/100 == 2
			})
		}
	}
}

// count counts rows, or is -1 while the database does not answer.
func (s *soak) count(from string, args ...any) (rows int) {
	ctx, cancel := context.WithTimeout(s.Context(), 10*time.Second)
	defer cancel()
	if s.pool.QueryRow(ctx, "SELECT count(*) FROM "+from, args...).Scan(&rows) != nil {
		return -1
	}
	return rows
}

func (s *soak) report(hits map[string]int, took time.Duration) {
	var text strings.Builder
	total := 0
	for _, name := range slices.Sorted(maps.Keys(hits)) {
		total += hits[name]
		fmt.Fprintf(&text, "  %4d  %s\n", hits[name], name)
	}
	accepted, arrived, witnessed := 0, 0, 0
	for _, o := range s.orders {
		accepted, arrived, witnessed = accepted+min(len(o.turn), 1), arrived+len(o.arrivals), witnessed+o.witnessed
	}
	fmt.Fprintf(&text, "Messages: %d sent, %d accepted, %d refused for a full disk\n", len(s.orders), accepted, s.refusals)
	fmt.Fprintf(&text, "Turns: %d succeeded, %d failed, %d taken up again; %d calls with an unknown outcome\n", s.count("runs WHERE status = 'succeeded'"),
		s.count("runs WHERE status = 'failed'"), s.count("runs WHERE lease > 1"), s.count("items WHERE result LIKE '%outcomeUnknown%'"))
	fmt.Fprintf(&text, "Orders: %d reached the site, %d while the database could be asked for their row; %d rows in the audit log\n", arrived, witnessed, s.count("audit_events"))
	fmt.Fprintf(&text, "Requests: %d were held, and %d of them lapsed\n",
		s.count("approvals WHERE held_request"), s.count("approvals WHERE held_request AND status = 'lapsed'"))
	if n := len(s.takeovers); n > 0 {
		slices.Sort(s.takeovers)
		inTime, _ := slices.BinarySearch(s.takeovers, 15*time.Second)
		fmt.Fprintf(&text, "From the death of a replica that was left dead to each of its turns' next request to the agent: median %.1f s, longest %.1f s; %d of %d within 15 s",
			s.takeovers[n/2].Seconds(), s.takeovers[n-1].Seconds(), inTime, n)
	}
	s.Logf("%d faults in %s:\n%s", total, took.Round(time.Second), &text)
}

// linger waits for a time that is part of the trial, such as the length of a fault.
func linger(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// upTo is a random time.
func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(most)))
}

// reap collects the orphans that have ended.
func reap() {
	for id := 1; id > 0; {
		id, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
}

// permits are the rows, from before a time, that released the request of an order in a channel after its approval.
// A request that its call did not take up has a row with no turn.
const permits = `items i JOIN audit_events e ON e.thread_id = i.thread_id AND e.thread_id <> '' AND NOT e.folded AND e.run_id IN (i.run_id, '')
	JOIN audit_contents c ON c.event_id = e.id
	WHERE i.channel_id = $1 AND i.kind = 'user' AND strpos(i.text, $2) > 0 AND e.created_at < $3
	AND e.verdict = 'allow' AND c.payload->>'cause' = 'request' AND c.payload->'decision'->>'approved' = 'true'
	AND c.payload->'element'->>'name' = 'Place order'`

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
	// A turn that waits for an approval gives way to the person's next message.
	assert.Empty(s, s.texts(`SELECT status || error FROM runs WHERE status <> 'succeeded' AND NOT (status = 'failed' AND error <> '')
		AND NOT (status = 'stopped' AND error = 'The person wrote again instead of answering.')`), "turns that ended with no reason")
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

var deniesActing = regexp.MustCompile(`(?i)nothing was done|was not run|was not sent|not carried out`)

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
