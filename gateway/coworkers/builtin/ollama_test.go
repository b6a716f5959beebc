//go:build vendors

package builtin_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

// smallModel declares tools to Ollama in the ChatML of SmolLM2.
const smallModel = `
TEMPLATE """{{ if .Tools }}<|im_start|>system
Tools: {{ .Tools }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", ` +
	`"arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER temperature 0
PARAMETER num_thread 1
`

// startOllama runs Ollama until the test ends. It returns its address, and a function that runs its other commands.
func startOllama(t *testing.T) (string, func(args ...string)) {
	home := t.TempDir()
	server := exec.Command("ollama", "serve")
	server.Env = []string{"HOME=" + home, "OLLAMA_HOST=127.0.0.1:0", "OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=4608"}
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start(), ".ci/vendors installs Ollama")
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	var listening []string
	for lines := bufio.NewScanner(log); listening == nil && lines.Scan(); {
		listening = regexp.MustCompile(`Listening on (\S+)`).FindStringSubmatch(lines.Text())
	}
	require.NotNil(t, listening, "Ollama did not start")
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return "http://" + listening[1], func(args ...string) {
		command := exec.Command("ollama", args...)
		command.Env = []string{"HOME=" + home, "OLLAMA_HOST=" + listening[1]}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

// lastSize is a transport that keeps the size of the last request.
type lastSize struct{ bytes int64 }

func (l *lastSize) RoundTrip(req *http.Request) (*http.Response, error) {
	l.bytes = req.ContentLength
	return http.DefaultTransport.RoundTrip(req)
}

func TestVendorOllama(t *testing.T) {
	weights := os.Getenv("SMALL_MODEL_DIR")
	require.DirExists(t, weights, ".ci/vendors fetches the model")
	address, ollama := startOllama(t)
	create := func(name, definition string) {
		file := filepath.Join(t.TempDir(), "Modelfile")
		require.NoError(t, os.WriteFile(file, []byte(definition), 0o600))
		ollama("create", name, "-f", file)
	}
	create("small", "FROM "+weights+smallModel+"PARAMETER num_predict 8")
	create("cramped", "FROM small\nPARAMETER num_ctx 2048")

	sent := &lastSize{}
	config := deployment(t)
	config.Client = &http.Client{Transport: sent}
	models := open(t, config)
	choice := builtin.Choice{Provider: "ollama", BaseURL: address}
	names, err := models.List(t.Context(), choice)
	require.NoError(t, err)
	assert.Equal(t, []string{"cramped:latest", "small:latest"}, names)
	for model, want := range map[string]string{"absent": `has no model "absent"`, "cramped": "context of 2048 tokens"} {
		choice.Model = model
		assert.ErrorContains(t, models.Test(t.Context(), choice), want)
	}

	// The size given here is far more than Ollama runs with, so only asking it keeps the prompt whole.
	choice.Model = "small"
	choice.ContextTokens = 100_000
	require.NoError(t, models.Save(t.Context(), admin, choice))
	in := asked("Read the pages, then say in one word whether you are done.")
	for _, id := range strings.Split("a b c d e f g h i j k l", " ") {
		call := agui.ToolCall{ID: id, Function: agui.Function{Name: "computer_select", Arguments: `{"values":["a"]}`}}
		in.Messages = append(in.Messages,
			agui.Message{ID: id, Role: agui.RoleAssistant, ToolCalls: []agui.ToolCall{call}},
			agui.Message{Role: agui.RoleTool, ToolCallID: id, Content: strings.Repeat("The order is ready. ", 150)})
	}
	result, err := reply(t, models, in)
	if err != nil {
		// So small a model may go on until its limit. Its tokens are counted all the same.
		require.ErrorContains(t, err, "reached its limit for one answer")
	}
	require.Len(t, result.Usage, 1)
	assert.NotEmpty(t, result.Messages)
	assert.False(t, result.Usage[0].Estimated)
	assert.Greater(t, result.Usage[0].InputTokens, sent.bytes/6, "Ollama read all that was sent")
	assert.Less(t, result.Usage[0].InputTokens, int64(4608*7/8), "Ollama's own count leaves room for the answer")
}
