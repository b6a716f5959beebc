package local

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A compartment ends with its server, but outlives one that is frozen. It would then keep the
// profile's databases locked, so whoever starts on the folder next on this machine ends it.

func writePIDFile(folder string, pid int) {
	_ = os.WriteFile(folder+".pid", []byte(identity(pid)), 0o600) // a full disk must not keep a computer from starting
}

func killPrevious(folder string) {
	noted, _ := os.ReadFile(folder + ".pid")
	var pid int
	_, _ = fmt.Sscan(string(noted), &pid)
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return
	}
	defer unix.Close(process)
	if identity(pid) == string(noted) && unix.PidfdSendSignal(process, unix.SIGKILL, nil, 0) == nil {
		awaitExit(process, 10*time.Second)
	}
}

// identity tells a process from any other that has had its id, here or on another machine.
func identity(pid int) string {
	const startTime = 19 // among the fields after the name
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, _ := os.Readlink("/proc/self/ns/pid")
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime {
		return ""
	}
	return fmt.Sprintf("%d %s %s %s", pid, fields[startTime], space, boot)
}
