package plain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"openbot/computers"
)

// Driver is a computers.Driver that confines by user id.
type Driver struct {
	computers.Folders
	config Config
	binary string
	memory memoryCache

	choosing sync.Mutex
	homes    map[int]string // each user's lasting folder
}

// New returns the driver. What the kernel lacks is reported when a compartment is started.
func New(config Config) (computers.Driver, error) {
	binary, err := computers.FindProgram()
	if err != nil {
		return nil, err
	}
	d := &Driver{Folders: computers.Folders(config.Dir), config: config, binary: binary, homes: map[int]string{}}
	existing, _ := filepath.Glob(filepath.Join(config.Dir, "*", "*"))
	for _, home := range existing {
		d.homes[computers.Owner(home)] = home
	}
	return d, nil
}

// Isolation names the confinement.
func (d *Driver) Isolation() string { return "own user, Landlock and seccomp" }

// Start runs a compartment as the user that owns its lasting folder.
func (d *Driver) Start(_ context.Context, spec computers.Spec) (computers.Compartment, error) {
	if landlockVersion() == 0 {
		return nil, errors.New("this container has neither user namespaces nor Landlock (Linux 5.14 or later) to " +
			"confine it: " +
			"mount the Docker socket and use the docker driver")
	}
	home, err := d.Make(spec.Key, spec.Part)
	if err != nil {
		return nil, err
	}
	user, err := d.userFor(home)
	if err != nil {
		return nil, err
	}
	c := &compartment{driver: d, user: user, temp: filepath.Join(os.TempDir(), fmt.Sprint("openbot-", user))}
	if err := errors.Join(c.sweep(), allowTraversal(filepath.Dir(home)), os.Mkdir(c.temp, 0o700),
		os.Chown(c.temp, user, user)); err != nil {
		return nil, err
	}
	addToPasswd(user, home)
	// Should the machine run out of memory, the kernel takes a computer before the database.
	cmd := exec.Command("choom", "-n", "500", "--", "prlimit", fmt.Sprint("--nproc=", d.config.Processes), "--core=0",
		"--",
		d.binary, string(spec.Part), "--home", home, "--plain")
	cmd.Dir = home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + c.temp, "XDG_RUNTIME_DIR=" + c.temp}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: credential(user), Setsid: true}
	sees := systemView().grant(read, d.binary).grant(use, "/proc").grant(own, home, c.temp)
	if spec.Part == computers.Browser {
		sees.grant(scratch, "/var/lib/xkb") // Xvfb's only other place for its keymap is /tmp.
	}
	if err := c.launch(cmd, sees); err != nil {
		return nil, errors.Join(err, c.sweep())
	}
	return c, nil
}

// allowTraversal lets every user pass through a folder and those above it, but not list them.
func allowTraversal(dir string) error {
	info, err := os.Stat(dir)
	if err == nil && info.Mode()&0o001 == 0 {
		err = os.Chmod(dir, info.Mode()|0o001)
	}
	if parent := filepath.Dir(dir); err == nil && parent != dir {
		return allowTraversal(parent)
	}
	return err
}
