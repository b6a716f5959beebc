package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"

	"openbot/computers"
	"openbot/computers/seccomp"
)

const (
	program        = "/run/" + computers.Program
	tmpBytes       = 1 << 30
	shmBytes       = 512 << 20
	insideID       = "1000"
	searchPath     = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
	oomScore       = 200 // the kernel ends a compartment before the server or its database
	shellThreads   = 1024
	browserThreads = 4096
)

var homes = map[computers.Part]string{computers.Browser: "/profile", computers.Shell: "/workspace"}

// probed is set once confinement has worked, which spares later starts the check.
var probed atomic.Bool

// Start runs a compartment, or says how to make confinement work.
func (d *Driver) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	if !probed.Load() {
		if err := Probe(ctx); err != nil {
			return nil, err
		}
	}
	folder, err := d.Make(spec.Key, spec.Part)
	if err == nil && credential() != nil {
		err = computers.ChownFolder(folder, unprivileged)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing its folder: %w", err)
	}
	killPrevious(folder)
	home := homes[spec.Part]
	c, err := launch(sandbox{
		part: spec.Part, view: d.views[spec.Part], folder: folder, binary: d.binary,
		command: []string{program, string(spec.Part), "--home", home},
	})
	if err != nil {
		return nil, cmp.Or(Probe(ctx), err)
	}
	writePIDFile(folder, c.cmd.Process.Pid)
	return c, nil
}

// sandbox is a command and its surroundings. folder and binary may be empty.
type sandbox struct {
	part           computers.Part
	view           view
	folder, binary string
	command        []string
}

// arguments are bubblewrap's. The files that they name by number follow info, which is descriptor 3.
func (s sandbox) arguments(reach func(path string) string) (args []string, files [][]byte, err error) {
	home := homes[s.part]
	file := func(content []byte) string {
		files = append(files, content)
		return strconv.Itoa(3 + len(files))
	}
	filter, err := seccomp.Common(s.part).Bytes()
	if err != nil {
		return nil, nil, err
	}
	args = []string{
		"--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--info-fd", "3", "--seccomp",
		file(filter),
		"--uid", insideID, "--gid", insideID, "--hostname", "computer",
		"--clearenv", "--setenv", "PATH", searchPath +
			s.view.search, "--setenv", "HOME", home, "--setenv", "LANG", "C.UTF-8",
		"--proc", "/proc", "--dev", "/dev",
		"--size", strconv.Itoa(shmBytes), "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--size", strconv.Itoa(tmpBytes), "--tmpfs", "/tmp", "--symlink", "/tmp", "/var/tmp",
		"--file", file(fmt.Appendf(nil, "bot:x:%[1]s:%[1]s:Bot:%s:/bin/bash\n", insideID, home)), "/etc/passwd",
		"--file", file(fmt.Appendf(nil, "bot:x:%s:\n", insideID)), "/etc/group",
		"--file", file([]byte("127.0.0.1 localhost computer\n::1 localhost\n")), "/etc/hosts",
	}
	args = append(args, s.view.arguments(reach(s.view.browser))...)
	if s.folder != "" {
		args = append(args, "--bind", reach(s.folder), home, "--chdir", home, "--ro-bind", reach(s.binary), program)
	}
	threads := browserThreads
	if s.part == computers.Shell {
		// Bubblewrap's own first process would hold the link open to tracing. Chromium, unlike
		// a command, needs namespaces for its sandbox.
		args = append(args, "--as-pid-1", "--disable-userns")
		threads = shellThreads
	}
	// Set in here, the limit on threads counts this compartment's and not all of the user's.
	limits := fmt.Sprintf(`{ ulimit -u %d; ulimit -c 0; echo %d >/proc/self/oom_score_adj; } 2>&-; exec "$@"`, threads,
		oomScore)
	return append(append(args, "--remount-ro", "/", "bash", "-c", limits, "bash"), s.command...), files, nil
}

// pipeOf returns a pipe that holds content, which must be smaller than a page.
func pipeOf(content []byte) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	_, err = writer.Write(content)
	return reader, err
}
