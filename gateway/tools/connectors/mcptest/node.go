// Package mcptest gives tests MCP's reference server and TypeScript client, which `make test`
// installs, and a server of its own that misbehaves on request.
package mcptest

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// node runs a script of testdata until the test ends, which closes its input.
func node(t testing.TB, script string, args ...string) (io.Writer, *bufio.Reader) {
	here, err := exec.Command("go", "list", "-f", "{{.Dir}}", "openbot/gateway/tools/connectors/mcptest").Output()
	require.NoError(t, err)
	path := filepath.Join(strings.TrimSpace(string(here)), "testdata", script)
	cmd := exec.Command("node", append([]string{path}, args...)...)
	cmd.Env = []string{}
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		_ = cmd.Wait()
	})
	return in, bufio.NewReader(out)
}

// Everything starts @modelcontextprotocol/server-everything on loopback, and returns its address.
func Everything(t testing.TB) string {
	_, out := node(t, "everything.js")
	address, err := out.ReadString('\n')
	require.NoError(t, err, "run make test, which installs the server")
	return strings.TrimSpace(address)
}

// Client is the official TypeScript client.
type Client struct {
	t   testing.TB
	in  io.Writer
	out *bufio.Reader
}

// Reply is the client's answer to a connection, a listing or a call. Error is what it threw.
type Reply struct {
	Instructions, Error string
	Authorize           string
	Tools               []struct{ Name string }
	IsError             bool
	Content             []struct {
		Type, Text, MimeType string
		Data                 []byte
	}
}

// Connect starts the client with a bearer token.
func Connect(t testing.TB, url, token string) (*Client, Reply) {
	client := &Client{t: t}
	client.in, client.out = node(t, "client.js", url, token)
	return client, client.read()
}

// Authorize starts the client with no token. The reply's Authorize is where it sends the person.
func Authorize(t testing.TB, url, redirect string) (*Client, Reply) {
	client := &Client{t: t}
	client.in, client.out = node(t, "client.js", url, "", redirect)
	return client, client.read()
}

// Finish gives the client the code with which the person came back, and it connects.
func (c *Client) Finish(code string) Reply {
	require.NoError(c.t, json.NewEncoder(c.in).Encode(map[string]string{"code": code}))
	return c.read()
}

// List lists the tools.
func (c *Client) List() Reply { return c.Call("", nil) }

// Call calls a tool.
func (c *Client) Call(name string, arguments map[string]any) Reply {
	require.NoError(c.t, json.NewEncoder(c.in).Encode(map[string]any{"name": name, "arguments": arguments}))
	return c.read()
}

func (c *Client) read() (reply Reply) {
	line, err := c.out.ReadBytes('\n')
	require.NoError(c.t, err, "run make test, which installs the client")
	require.NoError(c.t, json.Unmarshal(line, &reply))
	return reply
}
