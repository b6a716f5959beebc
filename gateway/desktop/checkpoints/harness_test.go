package checkpoints_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
)

func TestMain(m *testing.M) { computertest.Main(func() { dbtest.Main(m) }) }

type args = map[string]any

// fixture is one real computer behind a real gateway.
type fixture struct {
	*desktop.Desktop
	t       testing.TB
	gateway *gatewaytest.Gateway
	guard   *egress.Guard
}

func newFixture(t testing.TB, limits checkpoints.Limits) *fixture {
	store := dbtest.New(t)
	f := &fixture{t: t, gateway: gatewaytest.New(t, store)}
	var err error
	f.guard, err = egress.New(t.Context(), store, f.gateway.Audit, egress.Config{})
	require.NoError(t, err)
	f.Desktop = desktoptest.NewWithDriver(t, f.gateway, f.guard, computertest.Driver(t), computers.Settings{},
		func(c *desktop.Config) { c.Checkpoints = limits })
	return f
}

// thread is a conversation on the fixture's computer.
type thread struct {
	*fixture
	calls.Caller
}

func (f *fixture) thread() thread {
	return thread{f, gatewaytest.Caller(f.t, f.gateway.Store, "clerk")}
}

// turn is a new thread's turn, which counts as ended so that it can be rewound at any time.
func (f *fixture) turn() thread {
	c := f.thread()
	c.Turn = uuid.NewString()
	f.count(`INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind, status, ended_at)
		VALUES ($1, $2, $2, $3, 'clerk', false, 'succeeded', now()) RETURNING 1`, c.Turn, c.Thread, c.Person.ID)
	return c
}

func (f *fixture) count(query string, values ...any) (n int) {
	f.t.Helper()
	require.NoError(f.t, f.gateway.Store.Pool.QueryRow(f.t.Context(), query, values...).Scan(&n))
	return n
}

func (f *fixture) storedBytes() int {
	return f.count("SELECT coalesce(sum(octet_length(data)), 0) FROM workspace_chunks")
}

func (c thread) call(tool string, with args) calls.Result {
	encoded, _ := json.Marshal(with)
	request := calls.Request{Caller: c.Caller, Tool: toolname.Name("computer_" + tool), Args: encoded}
	return c.gateway.Do(c.t.Context(), request)
}

func (c thread) must(tool string, with args) calls.Result {
	c.t.Helper()
	result := c.call(tool, with)
	require.Equal(c.t, calls.Done, result.Status, "%s", result.Body)
	return result
}

func (c thread) run(command string) string {
	c.t.Helper()
	var exit struct {
		ExitCode       int
		Stdout, Stderr string
	}
	require.NoError(c.t, json.Unmarshal(c.must("run_command", args{"command": "set -e; " + command}).Body, &exit))
	require.Zero(c.t, exit.ExitCode, exit.Stderr)
	return exit.Stdout
}

func (c thread) write(path, contents string) {
	c.t.Helper()
	c.must("write_file", args{"path": path, "contents": contents})
}

// picture is every entry's type, mode, name, target and content, as find and sha256sum see them.
func (f *fixture) picture() string {
	return f.thread().run(`find . -mindepth 1 ! -type p -printf '%y %m %p %l\0' | sort -z | cat -v
		find . -type f -readable -print0 | sort -z | xargs -0r sha256sum | cat -v`)
}

func (c thread) checkpoint() checkpoints.Checkpoint {
	checkpoint, err := c.Rewinds.Get(c.t.Context(), c.Person.ID, c.Turn)
	require.NoError(c.t, err)
	return checkpoint
}

func (c thread) changes() (lines []string) {
	for _, change := range c.checkpoint().Changes {
		lines = append(lines, change.Kind()+" "+change.Path)
	}
	return lines
}

func (c thread) rewind(request checkpoints.Request) checkpoints.Outcome {
	c.t.Helper()
	outcome, err := c.Rewinds.Restore(c.t.Context(), c.Caller, c.checkpoint(), request)
	require.NoError(c.t, err)
	return outcome
}

func (c thread) having(hosts ...string) thread {
	require.NoError(c.t, seen.Add(c.t.Context(), c.gateway.Store, c.Thread, new(policy.Seen), policy.Seen{Hosts: hosts}))
	return c
}

func (c thread) hosts() []string {
	read, err := seen.Load(c.t.Context(), c.gateway.Store, c.Thread)
	require.NoError(c.t, err)
	return read.Hosts
}

// hostsAfter is what a new thread has seen once it has made one call.
func (f *fixture) hostsAfter(tool string, with args) []string {
	f.t.Helper()
	reader := f.thread()
	reader.must(tool, with)
	return reader.hosts()
}

func (f *fixture) hostsOf(path string) []string { return f.hostsAfter("read_file", args{"path": path}) }

// during runs a command in two halves, with meanwhile between them, and returns how it ended.
func (c thread) during(first string, meanwhile func(), second string) calls.Result {
	reached := make(chan struct{})
	proceed := make(chan struct{})
	release := sync.OnceFunc(func() { close(proceed) })
	defer release()
	c.serve("pause.test", func(http.ResponseWriter, *http.Request) {
		close(reached)
		<-proceed
	})
	result := make(chan calls.Result, 1)
	go func() { result <- c.call("run_command", args{"command": first + "; curl -s pause.test; " + second}) }()
	select {
	case <-reached:
	case early := <-result:
		c.t.Fatalf("the command did not pause: %s", early.Body)
	}
	meanwhile()
	release()
	return <-result
}

func (f *fixture) serve(host string, handler http.HandlerFunc) {
	site := httptest.NewServer(handler)
	f.t.Cleanup(site.Close)
	f.guard.Alias(host, site.Listener.Addr().String())
}
