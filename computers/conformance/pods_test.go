//go:build kube

package conformance

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/drivers/kube"
	"openbot/computers/drivers/kube/keeper"
	"openbot/computers/link"
	"openbot/computers/shell"
)

var shellSpec = computers.Spec{Key: key, Part: computers.Shell}

func (r release) config(t *testing.T) kube.Config {
	account, err := clientcmd.BuildConfigFromFlags("", r.kubeconfig)
	require.NoError(t, err)
	return kube.Config{Cluster: account, Deployment: uuid.NewString(), Namespace: r.computers, Image: firstImage,
		VolumeBytes: 1 << 30, Memory: 256 << 20, CPUs: 1.5, Processes: 300}
}

func newKube(t *testing.T, config kube.Config) *kube.Driver {
	d, err := kube.New(t.Context(), config)
	require.NoError(t, err)
	return d
}

// openShell returns a running shell, and a way to run commands in it.
func openShell(t *testing.T, d computers.Driver) (*computers.Supervisor, *link.Conn, func(line string) string) {
	supervisor := computertest.Supervisor(t, computers.Config{Driver: d})
	conn := computertest.Use(t, supervisor, key, computers.Shell)
	return supervisor, conn, func(line string) string {
		exit, err := shell.Run.Call(t.Context(), conn, shell.Command{Line: line})
		require.NoError(t, err)
		return exit.Stdout + exit.Stderr
	}
}

// field reads the namespace's one pod.
func (r release) field(t *testing.T, path string) string {
	require.Len(t, r.names("pods"), 1)
	return kubectl(t, "get", "pods", "-n", r.computers, "-o", "jsonpath={.items[0]."+path+"}")
}

func TestKubeConfinesAPodOnAnOpenNetwork(t *testing.T) {
	r := install(t)
	supervisor, conn, run := openShell(t, newKube(t, r.config(t)))
	assert.JSONEq(t, `{"cpu": "1500m", "memory": "268435456"}`, r.field(t, "spec.containers[0].resources.limits"))
	assert.Equal(t, "home tmp users", r.field(t, "spec.volumes[*].name"), "no token is mounted")
	assert.Equal(t, "CapEff:\t0000000000000000\nNoNewPrivs:\t1\n236\n", run(`grep -E 'CapEff|NoNewPrivs' /proc/self/status; ulimit -u`))

	site, err := net.Listen("tcp", nodeAddress+":0")
	require.NoError(t, err)
	defer site.Close()
	assert.Equal(t, "Network is unreachable\nProtocol not supported\nAddress family not supported by protocol\nInvalid argument\n", run(fmt.Sprintf(`python3 - <<'END'
from socket import *
for way in (lambda: create_connection((%q, %d)), lambda: socket(AF_INET, SOCK_DGRAM), lambda: socket(AF_INET6), lambda: socket().listen()):
    try:
        way()
    except OSError as refusal:
        print(refusal.strerror)
END`, nodeAddress, site.Addr().(*net.TCPAddr).Port)))

	assert.Empty(t, run(`{ head -c1 /proc/1/environ; ls /proc/1/fd; (: </proc/1/mem) && echo memory; } 2>&-`), "the keeper is closed to commands")
	_, err = net.Dial("tcp", net.JoinHostPort(r.field(t, "status.podIP"), keeper.Port))
	assert.ErrorContains(t, err, "connection refused", "once it has its link, a pod has no open port")

	kubectl(t, "delete", "pods", "--all", "-n", r.computers)
	<-conn.Done()
	assert.Equal(t, "its pod was deleted", supervisor.Cause(conn))
}

func TestKubePacksAClaimIntoAnother(t *testing.T) {
	r := install(t)
	from := newKube(t, r.config(t))
	to := newKube(t, r.config(t))
	packsIntoAnother(t, from, to)
	stored, err := to.List(t.Context())
	require.NoError(t, err)
	require.Len(t, stored, 1)
	assert.Equal(t, key, stored[0].Key)
	assert.InDelta(t, 32<<10, stored[0].Bytes, 28<<10, "what it holds, and not what it could")
	assert.Empty(t, r.names("pods"))
}

func TestKubeUsesTheRuntimeClassOrNothing(t *testing.T) {
	r := install(t)
	config := r.config(t)
	config.RuntimeClass = r.namespace
	_, err := kube.New(t.Context(), config)
	assert.ErrorContains(t, err, "COMPUTER_RUNTIME")

	_, err = attempt(fmt.Sprintf(`{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": %q}, "handler": "runc"}`, r.namespace), "kubectl", "create", "-f", "-")
	require.NoError(t, err)
	d := newKube(t, config)
	supervisor, _, _ := openShell(t, d)
	assert.Equal(t, r.namespace, r.field(t, "spec.runtimeClassName"))
	supervisor.Close()

	kubectl(t, "delete", "runtimeclass", r.namespace)
	eventually(t, "the API server has noticed", func() bool {
		_, err := kube.New(t.Context(), config)
		return err != nil
	})
	_, err = d.Start(t.Context(), shellSpec)
	assert.ErrorContains(t, err, "RuntimeClass")
	assert.Empty(t, r.names("pods"))
}

func TestKubeSaysWhatIsMissing(t *testing.T) {
	r := install(t)
	config := r.config(t)
	config.Image = "Not A Name"
	_, err := newKube(t, config).Start(t.Context(), shellSpec)
	assert.ErrorContains(t, err, "Not A Name")
	eventually(t, "the pod has gone", func() bool { return len(r.names("pods")) == 0 })
	config.Namespace = r.namespace
	_, err = kube.New(t.Context(), config)
	assert.ErrorContains(t, err, "COMPUTER_NAMESPACE")
}

func TestKubeReplicaWithANewImageTakesOver(t *testing.T) {
	r := install(t)
	config := r.config(t)
	old := newKube(t, config)
	runOnce(t, old, "echo kept >note")
	late, err := old.Start(t.Context(), shellSpec)
	require.NoError(t, err)
	first := r.field(t, "metadata.uid")

	config.Image = secondImage
	next := newKube(t, config)
	assert.Equal(t, first, r.field(t, "metadata.uid"), "a replica that starts leaves the others' pods alone")
	_, _, run := openShell(t, next)
	assert.Equal(t, secondImage, r.field(t, "spec.containers[0].image"))
	_, _ = io.Copy(io.Discard, late)
	require.NoError(t, late.Close())
	assert.Equal(t, "kept\n", run("cat note"), "the old replica did not take the new pod for its own")
}

func TestKubeLeavesWhatIsForeignAlone(t *testing.T) {
	r := install(t)
	config := r.config(t)
	_, _, run := openShell(t, newKube(t, config))
	run("echo kept >note")

	// Only the start of an id is in a name, so this deployment wants the first one's names.
	config.Deployment += "-twin"
	twin := newKube(t, config)
	_, err := twin.Start(t.Context(), shellSpec)
	assert.ErrorContains(t, err, "did not make")
	assert.ErrorContains(t, twin.Wipe(t.Context(), key, computers.Shell), "did not make")
	assert.ErrorContains(t, twin.Pack(t.Context(), key, computers.Shell, io.Discard), "did not make")
	stored, err := twin.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, stored)
	assert.Equal(t, "kept\n", run("cat note"))
}

func TestKubeChartGrantsLittle(t *testing.T) {
	r := install(t)
	rights := func(namespace string) (granted []string) {
		for line := range strings.Lines(kubectl(t, "--kubeconfig", r.kubeconfig, "auth", "can-i", "--list", "--no-headers", "-n", namespace)) {
			// Every account may ask about itself, and read the cluster's version.
			if words := strings.Fields(line); words[0][0] != '[' && !strings.HasPrefix(words[0], "selfsubject") {
				granted = append(granted, words[0]+" "+strings.Join(words[3:], " "))
			}
		}
		return granted
	}
	assert.Empty(t, rights(r.namespace))
	assert.ElementsMatch(t, []string{"pods [create get list watch delete]", "pods/log [get]", "persistentvolumeclaims [create get list watch patch delete]"}, rights(r.computers))
	_, err := attempt("", "kubectl", "--kubeconfig", r.kubeconfig, "-n", r.computers, "run", "ordinary", "--dry-run=server", "--image", firstImage,
		"--overrides", `{"spec": {"serviceAccountName": "openbot-computer"}}`)
	assert.ErrorContains(t, err, `violates PodSecurity "restricted`)
}

func TestKubeChartMakesRestrictedReplicasAndRefusesMistakes(t *testing.T) {
	r := install(t)
	require.NoError(t, r.upgrade("ingress.enabled=true", "ingress.tlsSecret=tls", "imagePullSecrets={registry}", "env.COMPUTER_WORKSPACE_BYTES=4000000000",
		"allowFrom[0].ipBlock.cidr=10.0.0.0/8", "volumes[0].name=ca", "volumes[0].configMap.name=ca", "volumeMounts[0].name=ca", "volumeMounts[0].mountPath=/ca"))
	eventually(t, "two servers are admitted", func() bool {
		return kubectl(t, "get", "pods", "-n", r.namespace, "-o", `jsonpath={.items[*].spec.containers[0].env[?(@.name=="COMPUTER_WORKSPACE_BYTES")].value}`) == "4000000000 4000000000"
	})
	for mistake, complaint := range map[string]string{
		"computers.runtimeClassName=gvisor":  "runtimeClassName",
		"computers.namespace=" + r.namespace: "must not be the server's",
		"env.COMPUTER_RUNTIME=gvisor":        "must not be in env",
		"env.KEY_ENCRYPTION_KEY=secret":      "belongs in the Secret",
		"secret=":                            "names a Secret",
	} {
		assert.ErrorContains(t, r.upgrade(mistake), complaint)
	}
	_, err := attempt("", "helm", "uninstall", "-n", r.namespace, "openbot")
	require.NoError(t, err)
	assert.Equal(t, "Active", kubectl(t, "get", "namespace", r.computers, "-o", "jsonpath={.status.phase}"), "the claims outlast the release")
	assert.NoError(t, r.upgrade("replicas=0"), "and the next one takes them up")
}
