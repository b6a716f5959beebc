// Package local is the driver that runs compartments on this machine, each in a
// bubblewrap sandbox: namespaces of its own, no network, a read-only view of the
// system's programs, and one writable folder. It needs Linux with user namespaces.
package local

import (
	"fmt"
	"os"
	"path/filepath"

	"openbot/computers"
)

// Config is what a Driver needs.
type Config struct {
	Dir     string // holds the profiles and workspaces
	Binary  string // what runs in a compartment; the one beside this program by default
	Browser string // the browser's name or path, if it is not the system's Chromium or Chrome
	// files and folders that no compartment may see, wherever they lie; Dir and the working folder are always hidden
	Hide []string
}

// Driver starts compartments with bubblewrap.
type Driver struct {
	computers.Folders
	binary string
	views  map[computers.Part]view
}

// New makes the driver's folder. It does not check that confinement works: Probe and Start do.
func New(config Config) (_ *Driver, err error) {
	if config.Binary == "" {
		if config.Binary, err = computers.FindProgram(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the computers' folder: %w", err)
	}
	d := &Driver{
		Folders: computers.Folders(resolved(config.Dir)),
		binary:  resolved(config.Binary),
		views:   map[computers.Part]view{},
	}
	for _, part := range []computers.Part{computers.Browser, computers.Shell} {
		if d.views[part], err = newView(config, part); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Isolation names the confinement.
func (*Driver) Isolation() string { return "bubblewrap namespaces" }

// resolved is a path made absolute, without symbolic links as far as it exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
