//go:build kube

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// besideTheCluster runs the server as a process of this machine, with the chart's service account.
func besideTheCluster(t testing.TB, r release) host {
	data := filepath.Join(t.TempDir(), "data")
	return host{
		isolation: "Kubernetes pod", dataDir: data, memory: tooMuchMemory,
		command: func(env []string) *exec.Cmd {
			cmd := exec.Command(program, "serve", "--demo")
			cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "OPENBOT_DATA_DIR="+data, "PORT=0", "KUBECONFIG="+r.kubeconfig,
				"COMPUTER_DRIVER=kube", "COMPUTER_NAMESPACE="+r.computers, "COMPUTER_IMAGE="+firstImage, "COMPUTER_MEMORY_BYTES=800000000")
			return cmd
		},
		pid:        func(cmd *exec.Cmd) int { return cmd.Process.Pid },
		containers: func() []string { return r.names("pods") },
	}
}

// administer runs another command with the server's settings.
func (h host) administer(t *testing.T, args ...string) string {
	t.Helper()
	cmd := h.command(nil)
	cmd.Args = append(cmd.Args[:1], args...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestKubeConforms(t *testing.T) { conform(t, deploy(t, besideTheCluster(t, install(t)))) }

func TestKubeClearsAwayAfterAKilledServer(t *testing.T) {
	r := install(t)
	d := deploy(t, besideTheCluster(t, r))
	d.open(t, coworker, "/?login=ann")
	d.succeed(t, coworker, "echo kept >note")
	require.NoError(t, d.cmd.Process.Kill())
	require.Error(t, d.cmd.Wait())
	d.cmd = nil
	eventually(t, "both pods have ended by themselves", func() bool {
		return kubectl(t, "get", "pods", "-n", r.computers, "-o", "jsonpath={.items[*].status.phase}") == "Succeeded Succeeded"
	})
	d.start(t)
	eventually(t, "the next server has deleted them", func() bool { return len(d.containers()) == 0 })
	assert.Equal(t, "kept", d.succeed(t, coworker, "cat note"))
	assert.Contains(t, d.open(t, coworker, "/"), "user=ann")
}

func TestKubeBacksUpWhileItRunsAndRestoresElsewhere(t *testing.T) {
	d := deploy(t, besideTheCluster(t, install(t)))
	d.open(t, coworker, "/?login=ann")
	d.computer(t, "stop", coworker)
	sum := d.succeed(t, coworker, "head -c 5000000 /dev/urandom >file && sha256sum file")
	file := filepath.Join(t.TempDir(), "backup")
	assert.Contains(t, d.administer(t, "backup", "--with-key", file), "Workspaces and profiles: 2.")
	assert.Len(t, d.containers(), 1, "the shell runs on, and the backup's pods are gone")

	elsewhere := besideTheCluster(t, install(t))
	elsewhere.administer(t, "restore", file)
	elsewhere.administer(t, "resume")
	d = deploy(t, elsewhere)
	assert.Equal(t, sum, d.succeed(t, coworker, "sha256sum file"))
	assert.Contains(t, d.open(t, coworker, "/"), "user=ann")
}

func TestKubeDoctorLeavesNothing(t *testing.T) {
	r := install(t)
	found := besideTheCluster(t, r).administer(t, "doctor")
	assert.Regexp(t, `✓ Driver +Kubernetes pod\n✓ Shell`, found)
	assert.Empty(t, r.names("pods"))
	assert.Empty(t, r.names("persistentvolumeclaims"))
}

func BenchmarkKubeColdComputer(b *testing.B) {
	coldComputer(b, deploy(b, besideTheCluster(b, install(b))))
}
