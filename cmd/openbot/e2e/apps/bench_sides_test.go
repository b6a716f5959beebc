//go:build apps && bench

package apps

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// playwright is Playwright MCP over stdio, set to wait least and to say least.
type playwright struct {
	session *mcp.ClientSession
	tools   string
}

func startPlaywright(t *testing.T, chromium string) toolset {
	server := command(t.TempDir(), "node", peerFile(t, "node_modules/@playwright/mcp/cli.js"),
		"--headless", "--isolated", "--no-sandbox", "--viewport-size", "1280x800", "--executable-path", chromium,
		"--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none", "--timeout-action", "20000")
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var tools []object
	for _, tool := range listed.Tools {
		tools = append(tools, declared(tool.Name, tool.Description, tool.InputSchema))
	}
	encoded, err := json.Marshal(tools)
	require.NoError(t, err)
	return &playwright{session: session, tools: session.InitializeResult().Instructions + string(encoded)}
}

func (p *playwright) instructions() string { return p.tools }

func (p *playwright) signIn(t *testing.T, site string, form loginForm) {
	p.answer(t, []string{
		fmt.Sprintf(`navigate {"url": %q}`, site+form.path),
		fmt.Sprintf(`type {"target": "#%s", "text": "desk"}`, form.username),
		fmt.Sprintf(`type {"target": "#%s", "text": %q, "submit": true}`, form.password, password),
		`wait_for {"time": 2}`,
	})
}

func (p *playwright) begin(t *testing.T, _ string) {
	p.answer(t, []string{`tabs {"action": "new"}`, `tabs {"action": "close", "index": 0}`})
}

// answer takes each line as a tool's name and its arguments.
func (p *playwright) answer(t *testing.T, lines []string) (exchanges []exchange) {
	for _, line := range lines {
		tool, args, _ := strings.Cut(line, " ")
		compact, err := json.Marshal(json.RawMessage(args))
		require.NoError(t, err, line)
		call := &mcp.CallToolParams{Name: "browser_" + tool, Arguments: json.RawMessage(compact)}
		result, err := p.session.CallTool(t.Context(), call)
		require.NoError(t, err, line)
		var text string
		for _, content := range result.Content {
			if part, ok := content.(*mcp.TextContent); ok {
				text += part.Text
			}
		}
		require.False(t, result.IsError, "%s\n%s", line, text)
		exchanges = append(exchanges, exchange{call.Name + " " + string(compact), text})
	}
	return exchanges
}

func (*playwright) refPattern(role, name string) string {
	return role + quotedOrNone(name) + `[^\n"]*?\[ref=(\w+)\]`
}

// agentBrowser is agent-browser's own binary, which a model calls through a shell.
type agentBrowser struct {
	binary, dir, guide string
	env                []string
	closedTabs         int
}

const shellTool = `[{"type":"function","function":{"name":"bash","description":"Run a command.",` +
	`"parameters":{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}}}]`

func startAgentBrowser(t *testing.T, chromium string) toolset {
	root := peerFile(t, "node_modules/agent-browser")
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	a := &agentBrowser{
		binary: filepath.Join(root, "bin/agent-browser-"+platform),
		dir:    openFolder(t),
		guide:  readFile(t, filepath.Join(root, "skill-data/core/SKILL.md")),
		env: []string{
			"AGENT_BROWSER_EXECUTABLE_PATH=" + chromium, "AGENT_BROWSER_ARGS=--no-sandbox",
			"AGENT_BROWSER_SESSION=bench",
		},
	}
	// Its installation script, which is not run, does the same.
	require.NoError(t, os.Chmod(a.binary, 0o755))
	t.Cleanup(func() { _ = a.command("close").Run() })
	return a
}

func (a *agentBrowser) command(args ...string) *exec.Cmd {
	cmd := command(a.dir, a.binary, args...)
	cmd.Env = append(cmd.Env, a.env...)
	return cmd
}

func (a *agentBrowser) instructions() string { return a.guide + shellTool }

func (a *agentBrowser) signIn(t *testing.T, site string, form loginForm) {
	a.answer(t, []string{
		"open " + site + form.path, "fill #" + form.username + " desk", "fill #" + form.password + " " + password,
		"press Enter", "wait 2000",
	})
}

func (a *agentBrowser) begin(t *testing.T, _ string) {
	a.closedTabs++
	a.answer(t, []string{"tab new", fmt.Sprint("tab close t", a.closedTabs), "set viewport 1280 800"})
}

// answer takes each line as a command of one batch. A \n in it is a line break.
func (a *agentBrowser) answer(t *testing.T, lines []string) []exchange {
	args := []string{"batch", "--bail"}
	for _, line := range lines {
		args = append(args, strings.ReplaceAll(line, `\n`, "\n"))
	}
	output, err := a.command(args...).CombinedOutput()
	require.NoError(t, err, "%q\n%s", lines, output)
	call := `bash {"command":"agent-browser batch --bail '` + strings.Join(lines, "' '") + `'"}`
	return []exchange{{call, string(output)}}
}

func (*agentBrowser) refPattern(role, name string) string {
	return role + quotedOrNone(name) + `[^\n"]*?\bref=(\w+)`
}

// quotedOrNone matches a name as the peers write it. They leave out an empty one.
func quotedOrNone(name string) string {
	if name == "" {
		return ""
	}
	return ` "` + name + `\s*"`
}
