//go:build kubelet

package conformance

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nodeAddress, tooMuchMemory = "10.88.0.1", 1200

// joinNode has nothing to do, since .ci/kubelet has started a real one.
func joinNode() {}

func TestKubeletLimitsAPodThatHasTheTools(t *testing.T) {
	d := deploy(t, besideTheCluster(t, install(t)), "COMPUTER_CPUS=1.5")
	assert.Equal(t, "150000", d.succeed(t, coworker, "cat /sys/fs/cgroup/cpu*/cpu.cfs_quota_us"))
	assert.Equal(t, "closed", d.succeed(t, coworker, "touch /var/tmp/file 2>&- || ls /root/termination-log /run/secrets 2>&- || echo closed"))
	d.succeed(t, coworker, "git init -q && git status && rm -r .git")
	d.hasTheTools(t)
}

// database runs PostgreSQL in a pod, and returns its address but for a database's name.
func (r release) database(t *testing.T) string {
	kubectl(t, "run", r.namespace, "--image", firstImage, "--overrides", `{"spec": {"securityContext": {"runAsUser": 1000}}}`, "--command", "--", "sh", "-c",
		`cd /usr/lib/postgresql/*/bin && ./initdb -D /tmp/data && echo 'host all all all trust' >/tmp/data/pg_hba.conf && exec ./postgres -D /tmp/data -k /tmp -h '*'`)
	t.Cleanup(func() { kubectl(t, "delete", "pod", r.namespace, "--now") })
	eventually(t, "the database answers", func() bool {
		_, err := attempt("", "kubectl", "exec", r.namespace, "--", "psql", "-h", "127.0.0.1", "postgres", "-c", "CREATE DATABASE restored")
		return err == nil
	})
	return "postgres://bot@" + kubectl(t, "get", "pod", r.namespace, "-o", "jsonpath={.status.podIP}") + "/"
}

// inside runs a command in one of the server's pods.
func (r release) inside(t *testing.T, input string, args ...string) string {
	output, err := attempt(input, "kubectl", append([]string{"exec", "-i", "-n", r.namespace, "deploy/openbot", "--", "openbot"}, args...)...)
	require.NoError(t, err, output)
	return output
}

func TestKubeletRunsTheChart(t *testing.T) {
	r := install(t)
	site, err := net.Listen("tcp", nodeAddress+":0")
	require.NoError(t, err)
	defer site.Close()
	go func() {
		_ = http.Serve(site, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Welcome</p>") }))
	}()
	database := r.database(t)
	for _, name := range []string{"postgres", "restored"} {
		kubectl(t, "create", "secret", "generic", name, "-n", r.namespace, "--from-literal", "DATABASE_URL="+database+name,
			"--from-literal", "KEY_ENCRYPTION_KEY="+base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, 32)))
	}
	// rollOut returns the addresses of the server's pods, once there are only new ones.
	rollOut := func(pods int, values ...string) (addresses []string) {
		require.NoError(t, r.upgrade(append(values, "env.OPENBOT_SINGLE_USER=true", "env.AGENT_COMPUTER_ALLOWED_HOSTS="+site.Addr().String(), "resources.requests.cpu=100m",
			"env.KUBERNETES_SERVICE_HOST="+nodeAddress, "env.KUBERNETES_SERVICE_PORT="+os.Getenv("OPENBOT_TEST_API_PORT"))...))
		kubectl(t, "rollout", "status", "-n", r.namespace, "deploy/openbot", "--timeout", patience.String())
		eventually(t, "the old pods have gone", func() bool {
			addresses = strings.Fields(kubectl(t, "get", "pods", "-n", r.namespace, "-o", "jsonpath={.items[*].status.podIP}"))
			return len(addresses) == pods
		})
		return addresses
	}
	serve := func(values ...string) (a, b *deployment) {
		addresses := rollOut(2, values...)
		token := strings.TrimSpace(r.inside(t, "", "login", "--token"))
		at := func(address string) *deployment {
			return &deployment{site: "http://" + site.Addr().String(), url: "http://" + address + ":3001", token: token}
		}
		return at(addresses[0]), at(addresses[1])
	}
	defer rollOut(0, "replicas=0")

	a, b := serve("secret=postgres")
	assert.Contains(t, a.open(t, otherCoworker, "/"), "Welcome")
	assert.Contains(t, b.call(t, tool(otherCoworker, "read"), object{})["text"], "Welcome", "one replica reaches the other's computer")
	b.succeed(t, otherCoworker, "echo kept >note; echo passing >/tmp/note")
	assert.Equal(t, "passing", a.succeed(t, otherCoworker, "cat /tmp/note"))
	assert.Contains(t, r.inside(t, "", "doctor"), "✓ Browser")

	a, _ = serve("secret=postgres", "image="+secondImage)
	assert.Equal(t, "kept", a.succeed(t, otherCoworker, "cat note"))
	assert.Equal(t, secondImage, r.field(t, "spec.containers[0].image"))

	backup := r.inside(t, "", "backup", "-")
	a.succeed(t, otherCoworker, "echo later >note")
	rollOut(1, "secret=restored", "maintenance=true")
	r.inside(t, backup, "restore", "--overwrite-computers", "-")
	a, _ = serve("secret=restored")
	r.inside(t, "", "resume")
	assert.Equal(t, "kept", a.succeed(t, otherCoworker, "cat note"))
}
