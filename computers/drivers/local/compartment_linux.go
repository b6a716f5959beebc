package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"openbot/computers"
	"openbot/computers/proc"
)

// compartment is a running bubblewrap.
type compartment struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	stderr        computers.StderrTail
	exited        chan struct{}
	killed        bool
}

func launch(s sandbox) (*compartment, error) {
	c := &compartment{exited: make(chan struct{})}
	started := make(chan error, 2)
	// Bubblewrap dies with the thread that started it, so that thread does nothing else.
	go func() {
		defer close(c.exited)
		started <- proc.OnSpareThread(func() error {
			info, err := c.start(s)
			if err == nil {
				started <- nil
				c.wait(info)
			}
			return err
		})
	}()
	if err := <-started; err != nil {
		_, _ = c.stdin.Close(), c.stdout.Close()
		return nil, err
	}
	return c, nil
}

// start returns the pipe on which bubblewrap names the sandbox's first process.
func (c *compartment) start(s sandbox) (info *os.File, err error) {
	reach, err := stage(s.folder, s.binary, s.view.browser)
	if err != nil {
		return nil, fmt.Errorf("preparing its mounts: %w", err)
	}
	args, contents, err := s.arguments(reach)
	if err != nil {
		return nil, err
	}
	theirs := make([]*os.File, 3+len(contents)) // stdin, stdout, info, contents
	defer func() {
		for _, file := range theirs {
			_ = file.Close()
		}
	}()
	failures := make([]error, len(theirs))
	theirs[0], c.stdin, failures[0] = os.Pipe()
	c.stdout, theirs[1], failures[1] = os.Pipe()
	info, theirs[2], failures[2] = os.Pipe()
	for i, content := range contents {
		theirs[3+i], failures[3+i] = pipeOf(content)
	}

	// What the server inherited from its own parent would otherwise pass into the sandbox.
	failures = append(failures, unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC))

	c.cmd = exec.Command("bwrap", args...)
	c.cmd.Dir = "/"
	c.cmd.Env = []string{}
	c.cmd.Stdin = theirs[0]
	c.cmd.Stdout = theirs[1]
	c.cmd.Stderr = &c.stderr
	c.cmd.ExtraFiles = theirs[2:]
	c.cmd.WaitDelay = time.Second
	// A session of its own keeps Ctrl-C from killing Chromium before it has saved its cookies.
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: credential(), Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err = errors.Join(failures...); err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		_ = info.Close()
	}
	return info, err
}

// wait returns when bubblewrap and the sandbox's first process have ended.
// The kernel lets that process end only after all others in the sandbox.
func (c *compartment) wait(info *os.File) {
	defer info.Close()
	var sandbox struct {
		First int `json:"child-pid"`
	}
	_ = json.NewDecoder(info).Decode(&sandbox)
	first, err := unix.PidfdOpen(sandbox.First, 0)
	_ = c.cmd.Wait()
	if err != nil {
		return
	}
	defer unix.Close(first)
	_ = unix.PidfdSendSignal(first, unix.SIGKILL, nil, 0)
	awaitExit(first, time.Minute)
}

func awaitExit(pidfd int, patience time.Duration) {
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, int(patience.Milliseconds()))
	}
}

func (c *compartment) Read(p []byte) (int, error)  { return c.stdout.Read(p) }
func (c *compartment) Write(p []byte) (int, error) { return c.stdin.Write(p) }

func (c *compartment) Close() error {
	_ = c.stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(computers.Grace):
		c.killed = true
		_ = c.cmd.Process.Kill()
		<-c.exited
	}
	return c.stdout.Close()
}

func (c *compartment) Memory(context.Context) (int64, error) {
	return proc.ResidentWithin(c.cmd.Process.Pid), nil
}

func (c *compartment) Cause() string {
	code := c.cmd.ProcessState.ExitCode()
	switch {
	case c.killed:
		return "it stopped answering"
	case code == -1 || code == 128+int(syscall.SIGKILL):
		return "it was killed, most likely because the machine ran out of memory"
	}
	return c.stderr.Exit(code)
}
