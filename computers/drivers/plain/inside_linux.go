package plain

import (
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"openbot/computers/inside"
	"openbot/computers/proc"
	"openbot/computers/switchboard"
)

// Inside returns the options for inside.Run in a compartment that this driver started.
func Inside() ([]inside.Option, error) {
	proxy, err := switchboard.Proxy()
	if err != nil {
		return nil, err
	}
	// Files in /proc keep their Landlock rules only while somebody has them open.
	commands := systemView().grant(own, os.Getenv("HOME"), os.Getenv("TMPDIR")).grant(list, "/proc")
	for _, name := range []string{"cpuinfo", "meminfo", "stat", "loadavg", "uptime", "version", "filesystems", "sys"} {
		if _, err := unix.Open("/proc/"+name, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
			commands.grant(read, "/proc/"+name)
		}
	}
	// Commands cannot read about processes, since those of other computers are listed too.
	start := func(cmd *exec.Cmd) error {
		return proc.OnSpareThread(func() error {
			if err := commands.restrictThread(); err != nil {
				return err
			}
			return cmd.Start()
		})
	}
	return []inside.Option{proxy, inside.Starter(start)}, nil
}
