//go:build containers && keeper

package conformance

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/computertest"
	"openbot/computers/drivers/kube/keeper"
	"openbot/computers/link"
	"openbot/computers/shell"
)

// keepers runs what a pod would under gVisor, with the sandbox's own loopback in the place of a cluster's network.
type keepers struct {
	computers.Driver
	t    *testing.T
	name string
}

type kept struct {
	net.Conn
	keeper *link.Conn
}

func (k keepers) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	t, name := k.t, k.name+"-"+string(spec.Part)
	token, err := keeper.NewToken()
	require.NoError(t, err)
	docker(t, "run", "-d", "--name", name, "--runtime", "runsc", "--network", "none", "--user", "1000:1000", "--cap-drop", "ALL", "--security-opt", "no-new-privileges",
		"--no-healthcheck", "--entrypoint", computers.Program, image, string(spec.Part), "--home", "/"+spec.Part.Folder(), "--keep-for", token.Name)
	eventually(t, "the keeper listens", func() bool { return docker(t, "logs", name) != "" })

	relay, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer relay.Close()
	go func() {
		if conn, err := relay.Accept(); err == nil {
			defer conn.Close()
			cmd := exec.Command("docker", "exec", "-i", name, "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/"+keeper.Port+"; cat <&3 & exec cat >&3")
			cmd.Stdin, cmd.Stdout = struct{ io.Reader }{conn}, conn
			_ = cmd.Run()
		}
	}()
	conn, err := token.Dial(ctx, relay.Addr().String(), docker(t, "logs", name))
	if err != nil {
		return nil, err
	}
	_, stdio, err := keeper.Run.Open(ctx, conn, keeper.Serve)
	return kept{stdio, conn}, err
}

func (k kept) Memory(ctx context.Context) (int64, error) {
	return keeper.Memory.Call(ctx, k.keeper, struct{}{})
}

func (k kept) Cause() string {
	ending, _ := keeper.Wait.Call(context.Background(), k.keeper, struct{}{})
	return ending.Cause
}

func (keepers) List(context.Context) ([]computers.Stored, error) { return nil, nil }
func (keepers) Isolation() string                                { return "" }

// It needs a newer gVisor than Debian 12 has, and so a tag of its own.
func TestGVisorKeeperClosesTheNetwork(t *testing.T) {
	name := newName(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "through the gate") }))
	defer site.Close()
	gate := &computertest.Gate{Hosts: map[string]string{"site.test:80": site.Listener.Addr().String()}}
	supervisor := computertest.Supervisor(t, computers.Config{Driver: keepers{t: t, name: name}, Gate: gate})

	page, err := browser.Perform.Call(t.Context(), computertest.Use(t, supervisor, key, computers.Browser),
		browser.Request{Action: browser.Action{Kind: browser.Navigate, URL: "http://site.test/"}, Thread: "test", FirstRef: 1})
	assert.NoError(t, err)
	assert.Contains(t, fmt.Sprint(page), "through the gate")
	listed, err := supervisor.List(t.Context())
	require.NoError(t, err)
	assert.Positive(t, listed[0].Memory)

	conn := computertest.Use(t, supervisor, key, computers.Shell)
	docker(t, "exec", "-d", name+"-shell", "python3", "-m", "http.server", "--bind", "127.0.0.1", "8000")
	eventually(t, "the pod's network has a server", func() bool {
		return exec.Command("docker", "exec", name+"-shell", "curl", "-s", "http://127.0.0.1:8000").Run() == nil
	})
	exit, err := shell.Run.Call(t.Context(), conn, shell.Command{Line: `curl -s site.test; curl -s --noproxy '*' http://127.0.0.1:8000; echo " $?"
		nsenter --net=/proc/1/ns/net true 2>&- && echo entered; (: </proc/1/mem) 2>&- && echo memory; id -u; grep CapEff /proc/self/status`})
	require.NoError(t, err)
	assert.Equal(t, "through the gate 7\n1000\nCapEff:\t0000000000000000\n", exit.Stdout+exit.Stderr)
}
