package shell_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
	"openbot/computers/shell"
)

func TestAWorkspaceOutlivesWhatCommandsDoToIt(t *testing.T) {
	c := start(t, computers.Settings{CA: []byte("our authority")}, nil)
	for _, harm := range []string{
		"chmod -R 644 .", "chmod -R 000 .", "find . -depth -exec chmod 000 {} +", "chmod -R a-w .", "chmod 000 /tmp",
		"find /tmp -mindepth 1 -delete", "touch .openbot-parts", "ln -s /etc .openbot-parts", "mkdir -m 500 .openbot-parts",
	} {
		c.run("chmod -R u+rwX . && mkdir -p docs/old && echo kept >docs/old/note")
		c.try(harm)
		assert.Equal(t, "kept\n", c.text("docs/old/note"), harm)
		assert.NoError(t, c.write("new", "text", false), harm)
		_, err := c.put("docs/attached", strings.NewReader("text"), true)
		assert.NoError(t, err, harm)
		c.run(`ls docs/old && mktemp && grep -q 'our authority' "$SSL_CERT_FILE"`)
	}

	// As if the compartment had been killed in the middle of such a command.
	require.NoError(t, c.supervisor.Stop(t.Context(), key))
	require.NoError(t, os.Chmod(c.folder, 0))
	c.conn = computertest.Use(t, c.supervisor, key, computers.Shell)
	assert.Equal(t, "kept\n", c.run("cat docs/old/note"))
}

func TestCommandsShareOneLimitOnMemory(t *testing.T) {
	c := start(t, computers.Settings{CommandMemory: 128 << 20}, nil)
	const hold = `python3 -c 'import time; held = b"x" * (50 << 20); time.sleep(1000)'`
	bystander := make(chan shell.Exit)
	go func() {
		line := "mkfifo go; touch started; read <go"
		exit, _ := shell.Run.Call(t.Context(), c.conn, shell.Command{Line: line, Timeout: shell.MaxTimeout})
		bystander <- exit
	}()
	c.awaitFile("started")
	for _, line := range []string{
		"for i in 1 2 3 4; do " + hold + " & done; wait",
		"for i in 1 2 3 4; do (setsid " + hold + " &); done; sleep 1000",
		`python3 -c 'import mmap, time
shared = mmap.mmap(-1, 200 << 20)
for _ in range(200): shared.write(b"x" * (1 << 20))
time.sleep(1000)'`,
		`python3 -c 'import os, time
file = os.memfd_create("x")
for _ in range(200): os.write(file, b"x" * (1 << 20))
time.sleep(1000)'`,
	} {
		exit := c.try(line)
		assert.Equal(t, -1, exit.Code, line)
		assert.Contains(t, exit.Note, "128 MiB of memory", line)
	}
	c.run("echo >go")
	assert.Zero(t, (<-bystander).Code)
	// Forked processes share their pages.
	c.run(`python3 -c 'import os, time; held = b"x" * (50 << 20); os.fork(); os.fork(); time.sleep(0.5)'`)
}

func TestDeletedFilesThatAreHeldOpenCountTowardsTheQuota(t *testing.T) {
	c := start(t, computers.Settings{Quota: 4 << 20}, nil)
	exit := c.try("exec 3>a 4>b; rm a b; head -c 3M /dev/zero >&3; head -c 3M /dev/zero >&4; sleep 1000")
	assert.Contains(t, exit.Note, "no more than 4 MiB")
}

const smallDisk = 256 << 20

// onSmallDisk reports whether temporary folders are on a small disk of the test's own. If not, it runs the test on one.
func onSmallDisk(t *testing.T) bool {
	dir := t.TempDir()
	if os.Getenv("ON_SMALL_DISK") != "" {
		var disk syscall.Statfs_t
		require.NoError(t, syscall.Statfs(dir, &disk))
		require.EqualValues(t, smallDisk, disk.Blocks*uint64(disk.Bsize), "the test fills no disk but its own")
		return true
	}
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command("bwrap", "--dev-bind", "/", "/", "--size", "268435456", "--tmpfs", dir, "--die-with-parent",
		self, "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "ON_SMALL_DISK=1", "TMPDIR="+dir)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}

func TestAComputerIsStoppedShortOfTheReserve(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	const reserve = 100 << 20
	c := start(t, computers.Settings{Reserve: reserve}, nil)
	other := start(t, computers.Settings{Reserve: reserve}, nil)
	assertRoom := func(after string) {
		var disk syscall.Statfs_t
		require.NoError(t, syscall.Statfs(c.folder, &disk))
		assert.Greater(t, disk.Bavail*uint64(disk.Bsize), uint64(reserve), after)
		assert.NoError(t, other.write("note", "small", false), after)
		other.run("echo small >log")
	}
	for _, line := range []string{
		"cat /dev/zero >big",
		"for i in {1..300}; do head -c 1M /dev/zero >$i; done; sleep 1000",
		"mkdir -m 300 hidden; for i in {1..300}; do head -c 1M /dev/zero >hidden/$i; done; sleep 1000",
	} {
		exit := c.try(line)
		assert.Equal(t, -1, exit.Code, line)
		assert.Contains(t, exit.Note, "disk is nearly full", line)
		assertRoom(line)
		c.run("rm -r ./*")
	}
	_, err := c.put("upload", bytes.NewReader(make([]byte, 180<<20)), false)
	assertFails(t, err, link.Refused, "disk is nearly full")
	assertRoom("an upload")
}
