//go:build !containers

package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"openbot/computers"
)

// build puts openbot and the computers' program in a folder.
func build(dir string) error {
	output, err := exec.Command("go", "build", "-o", dir+"/", "openbot/cmd/openbot", "openbot/cmd/computer").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	inside := filepath.Join(dir, computers.Program)
	return errors.Join(os.Rename(filepath.Join(dir, "computer"), inside), os.Chmod(inside, 0o755))
}
