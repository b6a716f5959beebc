//go:build !containers && !kube

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func onThisMachine(t testing.TB) host {
	dir := t.TempDir()
	binary, data := filepath.Join(dir, "openbot"), filepath.Join(dir, "data")
	require.NoError(t, build(dir))
	return host{
		isolation: "bubblewrap", dataDir: data, memory: 5000,
		command: func(env []string) *exec.Cmd {
			cmd := exec.Command(binary, "serve", "--demo")
			cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "OPENBOT_DATA_DIR="+data, "PORT=0", "COMPUTER_DRIVER=local")
			return cmd
		},
		pid:        func(cmd *exec.Cmd) int { return cmd.Process.Pid },
		containers: func() []string { return nil },
	}
}

func TestLocal(t *testing.T) { conform(t, deploy(t, onThisMachine(t))) }

func BenchmarkColdComputerLocal(b *testing.B) { coldComputer(b, deploy(b, onThisMachine(b))) }
