package shell_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
	"openbot/computers/shell"
)

// escapees leaves sleepers in the background, in a session of their own, and orphaned with no environment.
const escapees = `sleep 1001 & setsid sleep 1002 & (setsid env -i bash -c 'ulimit -x 5; sleep 1003 &' &)
until [ "$(cat /proc/[0-9]*/comm 2>&- | grep -c '^sleep$')" -ge 3 ]; do :; done; `

const countSleepers = `cat /proc/[0-9]*/comm 2>&- | grep -c '^sleep$' || true`

func (c *computer) awaitFile(name string) {
	c.Helper()
	require.Eventually(c, func() bool {
		_, err := os.Stat(filepath.Join(c.folder, name))
		return err == nil
	}, 2*time.Minute, 5*time.Millisecond)
}

func TestRunReportsOutputAndStatus(t *testing.T) {
	c := plain(t)
	exit := c.try(`pwd; cat; echo oops >&2; printf 'a\0\377b'; exit 3`)
	assert.Equal(t, 3, exit.Code)
	assert.Equal(t, "/workspace\na\ufffd\ufffdb", exit.Stdout)
	assert.Equal(t, "oops\n", exit.Stderr)
	assert.False(t, exit.Truncated || exit.TimedOut)
	assert.Equal(t, 127, c.try("--version").Code)
	assert.Equal(t, 143, c.try("kill $$").Code)
	assert.Equal(t, "y\n", c.run("yes | head -1"))
}

func TestRunKeepsTheEndOfLongOutput(t *testing.T) {
	exit := plain(t).try(`yes € | head -c 4000000; echo -n last!!`)
	assert.True(t, exit.Truncated)
	assert.True(t, strings.HasSuffix(exit.Stdout, "€\nlast!!"))
	assert.InDelta(t, shell.MaxOutput-1, len(exit.Stdout), 1)
	assert.NotContains(t, exit.Stdout, "\ufffd")
}

func TestRunRefusesBadCommands(t *testing.T) {
	c := plain(t)
	for words, command := range map[string]shell.Command{
		"write a script": {Line: strings.Repeat("x", shell.MaxCommand+1)},
		"NUL":            {Line: "echo \x00"},
		"600 seconds":    {Line: "true", Timeout: time.Hour},
	} {
		_, err := shell.Run.Call(t.Context(), c.conn, command)
		assertFails(t, err, link.Invalid, words)
	}
	c.run(": " + strings.Repeat("x", shell.MaxCommand-2))
}

func TestTheWholeTreeEnds(t *testing.T) {
	t.Run("when the command finishes", func(t *testing.T) {
		c := plain(t)
		c.run(escapees + "true")
		assert.Equal(t, "0\n", c.run(countSleepers))
	})
	t.Run("at the timeout", func(t *testing.T) {
		c := plain(t)
		exit, err := shell.Run.Call(t.Context(), c.conn, shell.Command{Line: escapees + "yes", Timeout: time.Second})
		require.NoError(t, err)
		assert.True(t, exit.TimedOut)
		assert.Equal(t, -1, exit.Code)
		assert.LessOrEqual(t, len(exit.Stdout), shell.MaxOutput)
		assert.Equal(t, "0\n", c.run(countSleepers))
	})
	t.Run("on stop", func(t *testing.T) {
		c := plain(t)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() {
			_, err := shell.Run.Call(ctx, c.conn, shell.Command{Line: escapees + "touch started; wait", Timeout: shell.MaxTimeout})
			stopped <- err
		}()
		c.awaitFile("started")
		stop()
		require.ErrorIs(t, <-stopped, context.Canceled)
		require.Eventually(t, func() bool { return c.run(countSleepers) == "0\n" }, time.Minute, 10*time.Millisecond)
	})
}

func TestACommandStoppedBeforeItStartsNeverRuns(t *testing.T) {
	c := plain(t)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	_, err := shell.Run.Call(ctx, c.conn, shell.Command{Line: "touch ran"})
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, c.run("ls"))
}

func TestOneCommandsEndSparesAnothersDaemon(t *testing.T) {
	c := plain(t)
	first := make(chan shell.Exit)
	go func() {
		exit, _ := shell.Run.Call(t.Context(), c.conn, shell.Command{Timeout: shell.MaxTimeout, Line: `mkfifo go
			(setsid env -i bash -c 'echo $$ >pid; touch started; exec tail -f /dev/null' &); read <go; kill -0 $(<pid) && echo alive`})
		first <- exit
	}()
	c.awaitFile("started")
	c.run(escapees + "true")
	assert.Equal(t, "0\n", c.run(countSleepers))
	c.run("echo >go")
	assert.Equal(t, "alive\n", (<-first).Stdout)
}

func TestRunawaysMeetTheirLimits(t *testing.T) {
	c := start(t, computers.Settings{CommandMemory: 128 << 20}, nil)
	assert.Equal(t, "1000\n", c.run("cat /proc/self/oom_score_adj"))
	assert.Contains(t, c.try(`python3 -c 'bytearray(256 << 20)'`).Stderr, "MemoryError")

	// The loop is bounded, so that a broken limit fails the test and not the machine.
	forked := c.run(`perl -e 'for (1..1500) { $p = fork; last unless defined $p; unless ($p) { sleep 1000; exit } $n++ } print $n'`)
	assert.Regexp(t, `^9\d\d$`, forked)
	assert.Equal(t, "0\n", c.run(`cat /proc/[0-9]*/comm | grep -c perl || true`))
}

func TestEnvironment(t *testing.T) {
	server := []string{"DATABASE_URL=secret", "LC_TIME=C", "TEAM=ops", "BASH_ENV=/workspace/x", "LD_PRELOAD=x.so", "HOME=/root", "NO_PROXY=*"}
	named := []string{"TEAM", "BASH_ENV", "LD_PRELOAD", "HOME", "NO_PROXY"}
	env := strings.Split(start(t, computers.Settings{Env: computers.ShellEnv(server, named)}, nil).run("env"), "\n")
	assert.Subset(t, env, []string{"LC_TIME=C", "TEAM=ops", "HOME=/workspace", "DEBIAN_FRONTEND=noninteractive", "LANG=C.UTF-8"})
	assert.NotRegexp(t, "DATABASE_URL|BASH_ENV|LD_PRELOAD|NO_PROXY", strings.Join(env, "\n"))
}

func TestQuota(t *testing.T) {
	c := start(t, computers.Settings{Quota: 4 << 20}, nil)
	megabyte := strings.Repeat("x", 1_000_000)
	for _, name := range []string{"a", "b", "c", "d"} {
		require.NoError(t, c.write(name, megabyte, false))
	}
	assertFails(t, c.write("e", megabyte, false), link.Refused, "no more than 4 MiB")
	assertFails(t, c.write("a", megabyte, true), link.Refused, "no more than 4 MiB")
	require.NoError(t, c.write("a", strings.Repeat("y", 1_000_000), false), "replacing a file takes no further room")
	assert.Equal(t, "a\nb\nc\nd\n", c.run("ls -A"))

	for _, line := range []string{"rm ?; yes >big", "rm big; for i in {1..9}; do head -c 1000000 /dev/zero >$i; done; sleep 1000"} {
		exit := c.try(line)
		assert.Equal(t, -1, exit.Code, line)
		assert.Contains(t, exit.Note, "no more than 4 MiB", line)
	}
	assertFails(t, c.write("note", "x", false), link.Refused, "delete files")
	c.run("sleep 0.5; rm ?") // long enough for the watch to look at the full workspace
	require.NoError(t, c.write("note", "x", false))
}

func TestACommandThatWritesIsStoppedAtTheDisksReserve(t *testing.T) {
	c := start(t, computers.Settings{Reserve: 1 << 62}, nil)
	assert.Contains(t, c.try("head -c 3000000 /dev/urandom >large; sleep 1000").Note, "disk is nearly full")
	c.run("sleep 0.5; rm large") // long enough for the watch to look
}

func BenchmarkRun(b *testing.B) {
	conn := computertest.Use(b, computertest.Supervisor(b, computers.Config{}), key, computers.Shell)
	for b.Loop() {
		_, err := shell.Run.Call(b.Context(), conn, shell.Command{Line: "true"})
		require.NoError(b, err)
	}
}
