package local_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/drivers/local"
	"openbot/computers/link"
	"openbot/computers/proc"
	"openbot/computers/shell"
)

func TestMain(m *testing.M) { computertest.Main(func() { os.Exit(m.Run()) }) }

var key, other = computers.Key{Coworker: "../clerk", Person: "p1"}, computers.Key{Coworker: "../clerk", Person: "p2"}

func run(t testing.TB, conn *link.Conn, line string) shell.Exit {
	t.Helper()
	exit, err := shell.Run.Call(t.Context(), conn, shell.Command{Line: line})
	require.NoError(t, err)
	return exit
}

func newShell(t *testing.T, config computers.Config) *link.Conn {
	return computertest.Use(t, computertest.Supervisor(t, config), key, computers.Shell)
}

func TestACommandSeesNothingOfTheHostButItsPrograms(t *testing.T) {
	t.Setenv("SERVER_SECRET", "canary")
	driver := computertest.Driver(t)
	supervisor := computertest.Supervisor(t, computers.Config{Driver: driver})
	profile, err := driver.Make(key, computers.Browser)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(profile, "canary"), nil, 0o644))
	require.Zero(t, run(t, computertest.Use(t, supervisor, other, computers.Shell), "touch canary /tmp/canary /dev/shm/canary").Code)
	conn := computertest.Use(t, supervisor, key, computers.Shell)

	cwd, _ := os.Getwd()
	for _, path := range []string{profile, string(driver.Folders), cwd, "/profile", "/home", "/root", "/sys", "/etc/shadow", "/etc/ssl/private"} {
		assert.NotZero(t, run(t, conn, "test -e "+path).Code, path)
	}
	assert.Empty(t, run(t, conn, `find / \( -path /usr -o -path /proc \) -prune -o \( -name canary -o -type s \) -print`).Stdout)
	assert.NotContains(t, run(t, conn, "env; cat /proc/*/environ /proc/*/cmdline").Stdout, "canary")
	assert.Equal(t, "bot\n2\n", run(t, conn, "whoami; set -- /proc/[0-9]*; echo $#").Stdout)
}

func TestACommandWritesOnlyWhereThereIsABound(t *testing.T) {
	driver := computertest.Driver(t)
	conn := newShell(t, computers.Config{Driver: driver})
	assert.Equal(t, "/workspace /tmp /dev/shm ", run(t, conn, `for d in / /etc /usr /run /dev /var /workspace /tmp /dev/shm; do test -w $d && echo -n "$d "; done`).Stdout)
	assert.Equal(t, []string{"Size", "1.0G", "512M"}, strings.Fields(run(t, conn, "df -h --output=size /tmp /dev/shm").Stdout))
	assert.NotZero(t, run(t, conn, "unshare --user true").Code, "a namespace would allow further mounts")
	assert.Contains(t, run(t, conn, "fallocate -l 1M reserved").Stderr, "not supported")

	run(t, conn, "touch made")
	info, err := os.Stat(filepath.Join(driver.Path(key, computers.Shell), "made"))
	require.NoError(t, err)
	assert.NotZero(t, info.Sys().(*syscall.Stat_t).Uid, "a compartment is never the host's root")
}

func TestACommandCannotReachTheLink(t *testing.T) {
	inherited, err := syscall.Open(t.TempDir(), syscall.O_RDONLY, 0) // not closed on exec, as a careless parent's would be
	require.NoError(t, err)
	defer syscall.Close(inherited)
	conn := newShell(t, computers.Config{})
	assert.Equal(t, "0 1 2 3\n", run(t, conn, "cd /proc/self/fd; echo *").Stdout, "the last is the listing's own")
	for _, line := range []string{"ls /proc/1/fd", "cat /proc/1/environ", ": </proc/1/mem"} {
		assert.Contains(t, run(t, conn, line).Stderr, "Permission denied", line)
	}
	assert.Equal(t, "alive\n", run(t, conn, "kill -9 1; echo alive").Stdout)
}

func TestACommandReachesAnAddressOnlyThroughTheGate(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address := server.Listener.Addr().String()
	conn := newShell(t, computers.Config{Gate: &computertest.Gate{Hosts: map[string]string{"shop.test:80": address}}})

	assert.NotZero(t, run(t, conn, "curl -f --noproxy '*' "+server.URL).Code)
	assert.Equal(t, "no rule allows "+address+"\n403", run(t, conn, "curl -w '%{http_code}' "+server.URL).Stdout)
	assert.Zero(t, requests.Load())
	assert.Zero(t, run(t, conn, "curl -f http://shop.test/").Code)
	assert.EqualValues(t, 1, requests.Load())

	assert.Contains(t, run(t, conn, `perl -e 'socket(S, 40, 1, 0) or print $!'`).Stdout, "not supported", "vsock is in no namespace")
}

func TestAWorkspaceRestoredFromACopyIsUsable(t *testing.T) {
	driver := computertest.Driver(t)
	folder, err := driver.Make(key, computers.Shell)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "notes"), []byte("old\n"), 0o600))
	assert.Equal(t, "old\nnew\n", run(t, newShell(t, computers.Config{Driver: driver}), "echo new >>notes; cat notes").Stdout)
}

func TestAKilledCompartmentIsExplained(t *testing.T) {
	supervisor := computertest.Supervisor(t, computers.Config{})
	conn := computertest.Use(t, supervisor, key, computers.Shell)
	list, err := supervisor.List(t.Context())
	require.NoError(t, err)
	assert.Greater(t, list[0].Memory, int64(1<<20))

	processes := proc.Descendants(os.Getpid())
	require.Len(t, processes, 2, "bubblewrap and the compartment")
	require.NoError(t, syscall.Kill(processes[1].ID, syscall.SIGKILL))
	<-conn.Done()
	assert.Contains(t, supervisor.Cause(conn), "out of memory")
	assert.Zero(t, run(t, computertest.Use(t, supervisor, key, computers.Shell), "true").Code)
}

func TestACompartmentThatCannotStartSaysWhy(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "openbot")
	require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\necho broken >&2; exit 3"), 0o755))
	driver, err := local.New(local.Config{Dir: t.TempDir(), Binary: binary})
	require.NoError(t, err)
	_, _, err = computertest.Supervisor(t, computers.Config{Driver: driver}).Use(t.Context(), key, computers.Shell)
	assert.EqualError(t, err, "the computer's shell did not start: it exited with status 3: broken")
}

// busy starts a command that does not end, and returns when it runs.
func busy(t *testing.T, driver *local.Driver, supervisor *computers.Supervisor) {
	conn := computertest.Use(t, supervisor, key, computers.Shell)
	go func() {
		_, _ = shell.Run.Call(t.Context(), conn, shell.Command{Line: "setsid sleep 1000 & touch busy; wait"})
	}()
	require.Eventually(t, func() bool {
		return os.Remove(filepath.Join(driver.Path(key, computers.Shell), "busy")) == nil
	}, time.Minute, time.Millisecond)
}

func alive(processes []proc.Process) (ids []int) {
	for _, process := range processes {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.ID)); err == nil && !strings.Contains(string(stat), ") Z ") {
			ids = append(ids, process.ID)
		}
	}
	return ids
}

func TestStoppingLeavesNothing(t *testing.T) {
	driver := computertest.Driver(t)
	supervisor := computertest.Supervisor(t, computers.Config{Driver: driver})
	descriptors := func() int {
		open, _ := os.ReadDir("/proc/self/fd")
		return len(open)
	}
	before := descriptors()
	for range 50 {
		busy(t, driver, supervisor)
		processes := proc.Descendants(os.Getpid())
		require.GreaterOrEqual(t, len(processes), 4)
		require.NoError(t, supervisor.Stop(t.Context(), key))
		require.Empty(t, alive(processes))
	}
	assert.Less(t, descriptors(), before+5)
}

func TestKillingTheServerLeavesNothing(t *testing.T) {
	if dir := os.Getenv("SERVE_COMPUTERS_IN"); dir != "" {
		driver, err := local.New(local.Config{Dir: dir})
		require.NoError(t, err)
		busy(t, driver, computertest.Supervisor(t, computers.Config{Driver: driver}))
		fmt.Println("busy")
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	server := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	server.Env = append(os.Environ(), "SERVE_COMPUTERS_IN="+t.TempDir())
	_, _ = server.StdinPipe()
	output, _ := server.StdoutPipe()
	require.NoError(t, server.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	require.Equal(t, "busy\n", line)

	processes := proc.Descendants(server.Process.Pid)
	require.GreaterOrEqual(t, len(processes), 4)
	require.NoError(t, syscall.Kill(processes[1].ID, syscall.SIGSTOP), "frozen, it cannot see its link close")
	require.NoError(t, server.Process.Kill())
	_ = server.Wait()
	assert.Eventually(t, func() bool { return len(alive(processes)) == 0 }, time.Minute, 5*time.Millisecond)
}

func BenchmarkColdShell(b *testing.B) {
	supervisor := computertest.Supervisor(b, computers.Config{})
	for b.Loop() {
		run(b, computertest.Use(b, supervisor, key, computers.Shell), "true")
		b.StopTimer()
		require.NoError(b, supervisor.Stop(b.Context(), key))
		b.StartTimer()
	}
}
