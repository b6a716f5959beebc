package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"openbot/computers"
)

const orDocker = "; or set COMPUTER_DRIVER=docker"

// namespaceSysctls are the kernel's settings that forbid user namespaces, with their fixes.
var namespaceSysctls = []struct{ file, forbids, fix string }{
	{
		"/proc/sys/user/max_user_namespaces", "0",
		"user namespaces are off: run `sudo sysctl user.max_user_namespaces=15000`",
	},
	{
		"/proc/sys/kernel/unprivileged_userns_clone", "0",
		"user namespaces are for root only: run `sudo sysctl kernel.unprivileged_userns_clone=1`",
	},
	{"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
		"AppArmor restricts user namespaces, as on Ubuntu 24.04: write " +
			"`abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, " +
			"}` to /etc/apparmor.d/bwrap and run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`"},
}

// Probe runs a program in a shell's sandbox. Its error says why that failed and how to mend it.
func Probe(ctx context.Context) error {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("computers cannot be confined without bubblewrap: install the bubblewrap package" + orDocker)
	}
	c, err := launch(sandbox{
		part:    computers.Shell,
		view:    view{system: existing(systemPaths)},
		command: []string{"true"},
	})
	if err != nil {
		return confinementError(err.Error())
	}
	defer context.AfterFunc(ctx, func() { _ = c.stdout.Close() })()
	_, _ = io.Copy(io.Discard, c)
	_ = c.Close()
	if !c.cmd.ProcessState.Success() {
		return confinementError(c.Cause())
	}
	probed.Store(true)
	return nil
}

func confinementError(cause string) error {
	return fmt.Errorf("computers cannot be confined (%s). To mend that: %s%s", cause, diagnose(cause, os.ReadFile),
		orDocker)
}

func diagnose(cause string, read func(string) ([]byte, error)) string {
	if strings.Contains(cause, "Unknown option") {
		return "install bubblewrap 0.8 or later"
	}
	for _, s := range namespaceSysctls {
		if value, _ := read(s.file); strings.TrimSpace(string(value)) == s.forbids {
			return s.fix
		}
	}
	return "allow user namespaces, which a container or a hardened service unit forbids by default"
}
