//go:build !linux

package shell

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
)

var errNeedsLinux = errors.New("a computer's shell runs only on Linux")

type processes struct{}

func adoptProcesses(func(*exec.Cmd) error) (*processes, error) { return nil, errNeedsLinux }

func (*processes) run(context.Context, job) (syscall.WaitStatus, error) { return 0, errNeedsLinux }

func (*processes) close() {}

func (*processes) byJob() map[int][]int { return nil }

func (*processes) stop(int, error) {}

func (*processes) freeze() (thaw func()) { return func() {} }

func machineMemory() int64 { return 0 }

func onDisk(string) bool { return false }
