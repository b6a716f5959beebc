//go:build vendors

package builtin_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

// recorded is a request that a vendor's server accepted, and its answer.
type recorded struct {
	Request  struct{ URL, Body string }
	Response struct {
		Body    any // text, or bytes for Bedrock
		Headers map[string][]string
	}
}

func (r recorded) answer() string {
	if binary, ok := r.Response.Body.([]byte); ok {
		return string(binary)
	}
	return r.Response.Body.(string)
}

func (r recorded) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header()["Content-Type"] = r.Response.Headers["Content-Type"]
	_, _ = io.WriteString(w, r.answer())
}

// TestVendorRecordings replays the streamed exchanges that the fantasy module recorded with real vendors. Our
// requests are compared with the ones that the vendor accepted, and our counts with the vendor's own.
func TestVendorRecordings(t *testing.T) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "charm.land/fantasy").Output()
	require.NoError(t, err)
	root := filepath.Join(strings.TrimSpace(string(module)), "providertests", "testdata")
	files, err := filepath.Glob(filepath.Join(root, "*", "*", "*streaming.yaml"))
	require.NoError(t, err)
	config := deployment(t)
	replayed := map[string]int{}
	for _, file := range files {
		name, _ := filepath.Rel(root, file)
		if !regexp.MustCompile(`^Test\w*(Common|Thinking)`).MatchString(name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			var cassette struct{ Interactions []recorded }
			require.NoError(t, yaml.Unmarshal(data, &cassette))
			replayed[replay(t, config, cassette.Interactions)]++
		})
	}
	t.Log(replayed)
	assert.Len(t, replayed, len(builtin.Providers)-1, "only Ollama has no recording")
}

var recordedProviders = map[string]string{
	"api.openai.com": "openai", "api.anthropic.com": "anthropic", "generativelanguage.googleapis.com": "google",
	"api.x.ai": "xai", "openai.azure.com": "azure", "amazonaws.com": "bedrock", "aiplatform.googleapis.com": "vertex",
	"openrouter.ai": "openrouter",
}

var (
	afterBase   = regexp.MustCompile(`/chat/completions|/responses|/v1/messages|/v1beta/models|/model/|/publishers/`)
	modelInPath = regexp.MustCompile(`/models?/(.+?)(/invoke-with-response-stream|:stream\w+)$`)
)

// replay has a built-in coworker go through one recorded conversation, and returns its provider.
func replay(t *testing.T, config builtin.Config, exchanges []recorded) string {
	address, err := url.Parse(exchanges[0].Request.URL)
	require.NoError(t, err)
	choice := builtin.Choice{
		Provider: "compatible", Key: "the-key", Model: gjson.Get(exchanges[0].Request.Body, "model").Str,
	}
	for host, provider := range recordedProviders {
		if strings.HasSuffix(address.Host, host) {
			choice.Provider = provider
		}
	}
	if named := modelInPath.FindStringSubmatch(address.Path); named != nil {
		choice.Model = named[1]
	}
	var answers []http.HandlerFunc
	config.ResponsesAPI = strings.HasSuffix(address.Path, "/responses")
	if choice.Provider == "azure" && !config.ResponsesAPI {
		answers = append(answers, status(400, `{"error":{"message":"The requested operation is unsupported."}}`))
	}
	for _, exchange := range exchanges {
		answers = append(answers, exchange.ServeHTTP)
	}
	server := serve(t, answers...)
	choice.BaseURL = server.URL + address.Path[:afterBase.FindStringIndex(address.Path)[0]]
	models := open(t, config)
	require.NoError(t, models.Save(t.Context(), admin, choice))

	in := asked("Go.")
	for i, exchange := range exchanges {
		result, err := reply(t, models, in)
		require.NoError(t, err)
		assert.Equal(t, address.Path, server.last().path)
		compareRequests(t, exchange.Request.Body, server.last().body)
		compareUsage(t, exchange.answer(), result.Usage)
		if i == len(exchanges)-1 {
			assert.Empty(t, result.Pending)
			assert.NotEmpty(t, textOf(result.Messages))
			break
		}
		require.NotEmpty(t, result.Pending)
		require.Len(t, callsIn(exchanges[i+1].Request.Body), len(callsIn(exchange.Request.Body))+2*len(result.Pending))
		in.Messages = append(in.Messages, result.Messages...)
		for _, call := range result.Pending {
			in.Messages = append(in.Messages, agui.Message{Role: agui.RoleTool, ToolCallID: call.ID, Content: "40 C"})
		}
		in.Messages = stored(t, in.Messages)
	}
	return choice.Provider
}

func textOf(messages []agui.Message) (text string) {
	for _, m := range messages {
		if m.Role == agui.RoleAssistant {
			text += m.Content
		}
	}
	return text
}

// callPaths find the name and the arguments of each call in a request, in each format.
var callPaths = []string{
	`messages.#.tool_calls|@flatten|#.function.[name,arguments]`,
	`input.#(type=="function_call")#.[name,arguments]`,
	`messages.#.content|@flatten|#(type=="tool_use")#.[name,input]`,
	`contents.#.parts|@flatten|#.functionCall.[name,args]`,
}

func callsIn(body string) (calls []any) {
	for _, path := range callPaths {
		for _, call := range gjson.Get(body, path).Array() {
			var arguments any
			if json.Unmarshal([]byte(call.Get("1").String()), &arguments) == nil {
				calls = append(calls, call.Get("0").Str, arguments)
			}
		}
	}
	return calls
}

var signatures = regexp.MustCompile(`"(?:signature|thoughtSignature|data)":"([^"]+)"`)

func compareRequests(t *testing.T, accepted, ours string) {
	assert.ElementsMatch(t, callsIn(accepted), callsIn(ours))
	for _, signature := range signatures.FindAllStringSubmatch(accepted, -1) {
		assert.True(t, strings.Contains(ours, signature[1]), "a signature was not sent back")
	}
	for _, field := range gjson.Get(ours, "@keys").Array() {
		assert.True(t, field.Str == "tools" || gjson.Get(accepted, field.Str).Exists(), "%s is unconfirmed", field.Str)
	}
	for _, path := range []string{"anthropic_version", "model"} {
		assert.Equal(t, gjson.Get(accepted, path).String(), gjson.Get(ours, path).String())
	}
}

var bedrockChunk = regexp.MustCompile(`"bytes":"([^"]+)"`)

func compareUsage(t *testing.T, answer string, counted []agui.Usage) {
	for _, chunk := range bedrockChunk.FindAllStringSubmatch(answer, -1) {
		event, err := base64.StdEncoding.DecodeString(chunk[1])
		require.NoError(t, err)
		answer += string(event)
	}
	last := func(field string) (tokens int64) {
		for _, figure := range regexp.MustCompile(`"`+field+`": ?(\d+)`).FindAllStringSubmatch(answer, -1) {
			tokens, _ = strconv.ParseInt(figure[1], 10, 64)
		}
		return tokens
	}
	total := cmp.Or(last("total_tokens"), last("totalTokenCount"))
	if last("reasoning_tokens") > last("completion_tokens") {
		// A gateway's total may leave out reasoning that Google's own count, which it passes on, includes.
		total = max(total, last("totalTokenCount"))
	}
	if total == 0 {
		total = last("input_tokens") + last("output_tokens") +
			last("cache_read_input_tokens") + last("cache_creation_input_tokens")
	}
	require.Len(t, counted, 1)
	require.Equal(t, total == 0, counted[0].Estimated)
	if total > 0 {
		assert.Equal(t, total, counted[0].TotalTokens)
		assert.Equal(t, total, counted[0].InputTokens+counted[0].OutputTokens)
	}
}
