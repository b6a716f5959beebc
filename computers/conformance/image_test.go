//go:build containers

package conformance

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var image = cmp.Or(os.Getenv("OPENBOT_TEST_IMAGE"), "openbot")

func docker(t testing.TB, args ...string) string {
	t.Helper()
	var complaint bytes.Buffer
	cmd := exec.Command("docker", args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	require.NoError(t, err, "docker %v: %s", args, &complaint)
	return strings.TrimSpace(string(output))
}

// newName returns a prefix, and removes the containers and volumes that have it when the test ends.
func newName(t testing.TB) string {
	name := "openbot-test-" + strings.ToLower(rand.Text()[:10])
	t.Cleanup(func() {
		for _, kind := range [][]string{{"container", "ls", "-a"}, {"volume", "ls"}} {
			for id := range strings.FieldsSeq(docker(t, append(kind, "-q", "-f", "name="+name)...)) {
				assert.NoError(t, exec.Command("docker", kind[0], "rm", "-f", id).Run())
			}
		}
	})
	return name
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// inTheImage runs the server by `docker run` with default confinement. Each run is a new
// container on the same volume. It shares this machine's network, where the test's servers are.
func inTheImage(t testing.TB, name string, flags ...string) host {
	return host{
		isolation: "Landlock", dataDir: "/data", memory: 1200,
		command: func(env []string) *exec.Cmd {
			args := append([]string{"run", "--rm", "--name", name, "--network", "host", "-v", name + ":/data"}, flags...)
			for _, variable := range append(env, "OPENBOT_SINGLE_USER=true", "PORT="+freePort(t), "COMPUTER_MEMORY_BYTES=800000000", "COMPUTER_NAMESPACE="+name+"-computer") {
				args = append(args, "-e", variable)
			}
			return exec.Command("docker", append(args, image, "serve", "--demo")...)
		},
		pid: func(*exec.Cmd) int {
			pid, _ := strconv.Atoi(docker(t, "inspect", "--type", "container", "-f", "{{.State.Pid}}", name))
			return pid
		},
		containers: func() []string { return strings.Fields(docker(t, "ps", "-aq", "-f", "name="+name+"-computer")) },
	}
}

func withTheSocket(t testing.TB, name string) host {
	socket := strings.TrimPrefix(docker(t, "context", "inspect", "-f", "{{.Endpoints.docker.Host}}"), "unix://")
	h := inTheImage(t, name, "-v", socket+":/var/run/docker.sock")
	h.isolation = "container"
	return h
}

func TestImage(t *testing.T) {
	name := newName(t)
	d := deploy(t, inTheImage(t, name))
	conform(t, d)
	t.Run("it has the tools", d.hasTheTools)
	t.Run("it is healthy", func(t *testing.T) {
		eventually(t, "the health check passes", func() bool {
			return docker(t, "inspect", "--type", "container", "-f", "{{.State.Health.Status}}", name) == "healthy"
		})
	})
}

func TestImageWithDockerDriver(t *testing.T) {
	name := newName(t)
	d := deploy(t, withTheSocket(t, name))
	conform(t, d)
	t.Run("it has the tools", d.hasTheTools)
	t.Run("a killed server leaves no container", func(t *testing.T) {
		d.open(t, coworker, "/")
		d.succeed(t, coworker, "echo kept >note")
		docker(t, "kill", name)
		require.Error(t, d.cmd.Wait())
		d.cmd = nil
		eventually(t, "the computers have gone", func() bool { return len(d.containers()) == 0 })
		d.start(t)
		assert.Equal(t, "kept", d.succeed(t, coworker, "cat note"))
	})
}

func TestImageWithOutsideDatabase(t *testing.T) {
	name, port := newName(t), freePort(t)
	docker(t, "run", "-d", "--name", name+"-database", "--network", "host", "--no-healthcheck", "--user", "postgres", "--entrypoint", "sh", image, "-c",
		`cd /usr/lib/postgresql/*/bin && ./initdb -D /tmp/data -A trust && exec ./postgres -D /tmp/data -k /tmp -h 127.0.0.1 -p `+port)
	address := fmt.Sprintf("postgres://postgres@127.0.0.1:%s/postgres", port)
	eventually(t, "the database answers and has pgvector", func() bool {
		return exec.Command("docker", "exec", name+"-database", "psql", address, "-c", "CREATE EXTENSION vector").Run() == nil
	})
	key := base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, 32))
	d := deploy(t, inTheImage(t, name), "DATABASE_URL="+address, "KEY_ENCRYPTION_KEY="+key, "AGENT_COMPUTER_ALLOW_PRIVATE_HOSTS=true")

	d.placesAnOrder(t)
	assert.NotEqual(t, "0", docker(t, "exec", name+"-database", "psql", address, "-Atc", "SELECT count(*) FROM audit_events"))
	assert.NotContains(t, docker(t, "exec", name, "ls", "/data"), "postgres")
	assert.Equal(t, "403", d.succeed(t, coworker, "curl -s -o /dev/null -w '%{http_code}' http://localhost:"+port))
	assert.Empty(t, d.succeed(t, coworker, fmt.Sprintf(reach, "tcp=127.0.0.1:"+port)))
}

func BenchmarkColdComputerInImage(b *testing.B) {
	coldComputer(b, deploy(b, inTheImage(b, newName(b))))
}

func BenchmarkColdComputerDocker(b *testing.B) {
	coldComputer(b, deploy(b, withTheSocket(b, newName(b))))
}

// BenchmarkFirstRun times `docker run` on an empty volume until /readyz answers.
func BenchmarkFirstRun(b *testing.B) {
	for b.Loop() {
		d := deploy(b, inTheImage(b, newName(b)))
		b.StopTimer()
		d.stop(b)
		b.StartTimer()
	}
}
