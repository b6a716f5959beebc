package computers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Program is the name of what runs inside a compartment. It is built from cmd/computer.
const Program = "openbot-computer"

// Version is that of the server and of its Program. The Makefile sets it.
var Version = "unknown"

// TestProgram is the path of a test binary that serves as the Program, or empty.
var TestProgram string

// FindProgram returns the path of the Program that lies beside this executable, if it is of the same version.
func FindProgram() (string, error) {
	if TestProgram != "" {
		return TestProgram, nil
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(self), Program)
	return path, CheckProgram(path)
}

// CheckProgram says why the file at a path cannot serve as the Program, and how to mend that.
func CheckProgram(path string) error {
	const fix = "keep openbot and " + Program + " of one release in one folder, or build both with `make build`"
	output, err := exec.Command(path, "--version").Output()
	version := strings.TrimSpace(string(output))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("computers need %s, which is missing: %s", path, fix)
	case err != nil:
		return fmt.Errorf("computers need %s, which does not run (%w): %s", path, err, fix)
	case version != Version:
		return fmt.Errorf("%s is of version %.100s, and the server of %s: %s", path, version, Version, fix)
	}
	return nil
}
