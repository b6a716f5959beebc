//go:build vendors

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The suite's other scenarios need tools, prompts and resources of its own naming, or features that are not offered.
func TestVendorConformanceOfTheServer(t *testing.T) {
	t.Parallel()
	s := startServer(t, "OPENBOT_SINGLE_USER=true") // The suite sends no token.
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		report, err := exec.CommandContext(t.Context(),
			"conformance", "server", "--url", s.url+mcpEndpoint, "--scenario", scenario).CombinedOutput()
		assert.NoError(t, err, "%s", report)
		assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`, string(report))
	}
}

// standardWebhooks runs the reference library.
func standardWebhooks(t *testing.T, input object) (output string, err error) {
	encoded, err := json.Marshal(input)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "node", "testdata/standardwebhooks.cjs")
	cmd.Stdin = bytes.NewReader(encoded)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func TestVendorStandardWebhooksSignsWhatARoutineTakesAndVerifiesWhatTheInboxSends(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	w := &world{server: s}
	s.rules(`"ask": ["'webhook' in seen.servers"]`)
	sent := make(chan object, 2)
	receiver := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		headers := map[string]string{}
		for name := range r.Header {
			headers[name] = r.Header.Get(name)
		}
		sent <- object{"body": string(body), "headers": headers}
	}))
	page := s.must("POST", "/inbox/webhook?url="+url.QueryEscape(receiver), nil).Body
	inboxSecret := regexp.MustCompile(`whsec_[\w+/=]+`).FindString(page)

	hook := s.must("POST", "/api/routines/"+s.routine("call list_routines", "never")+"/webhook", nil)
	const payload = "{\"order\": \"Nº 71 🛒\"}\n"
	deliver := func(secret string, age int, body string) int {
		signed, err := standardWebhooks(t, object{"secret": secret, "body": payload, "id": "msg_1", "age": age})
		require.NoError(t, err, signed)
		var headers map[string]string
		require.NoError(t, json.Unmarshal([]byte(signed), &headers))
		request := call{method: "POST", path: strings.TrimPrefix(hook.text("url"), s.url), body: body}
		request.header = http.Header{"Content-Type": {"application/json"}}
		for name, value := range headers {
			request.header.Set(name, value)
		}
		response, _ := w.send(request)
		return response.StatusCode
	}
	secret := hook.text("secret")
	assert.Equal(t, http.StatusUnauthorized, deliver(inboxSecret, 0, payload), "another secret")
	assert.Equal(t, http.StatusUnauthorized, deliver(secret, 3600, payload), "an old time")
	assert.Equal(t, http.StatusUnauthorized, deliver(secret, 0, "{}"), "another body")
	for range 2 {
		assert.Equal(t, http.StatusAccepted, deliver(secret, 0, payload))
	}
	s.waiting()
	assert.Equal(t, 1, s.count("runs"))
	assert.Contains(t, s.sent.String(), "Nº 71 🛒")

	eventually(t, "the inbox's messages", func() bool { return len(sent) == 2 })
	for _, says := range []string{"will write here", "is waiting for you"} {
		message := <-sent
		message["secret"] = inboxSecret
		verified, err := standardWebhooks(t, message)
		require.NoError(t, err, verified)
		assert.Contains(t, verified, says)
		message["secret"] = secret
		refused, _ := standardWebhooks(t, message)
		assert.Contains(t, refused, "No matching signature")
	}
}

func TestVendorPrometheusScrapesWithTheManualsConfiguration(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-the-metrics"
	s := startServer(t, "OPENBOT_METRICS_TOKEN="+token)
	s.rules(`"deny": ["tool.name == 'computer_list_files'"]`)
	s.converse(s.channel(remoteCoworker), "call list_routines\ncall computer_list_files {}")

	dir := t.TempDir()
	manual := regexp.MustCompile("(?s)scrape_configs:.*?\n```").FindString(readText(t, "../../../docs/operations.md"))
	config := "global: {scrape_interval: 1s}\n" + strings.NewReplacer("```", "",
		"/etc/prometheus/openbot-token", "token", "localhost:3001", strings.TrimPrefix(s.url, "http://"),
	).Replace(manual)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "token"), []byte(token+"\n"), 0o600))

	// Prometheus does not say which port it took, so it is given one that was free.
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())
	var log transcript
	cmd := exec.CommandContext(t.Context(), "prometheus", "--web.listen-address="+address)
	cmd.Dir = dir
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test has killed it.
		if t.Failed() {
			t.Log(log.String())
		}
	})
	eventually(t, "Prometheus", func() bool { return strings.Contains(log.String(), "ready to receive") })

	prometheus := &server{t: t, url: "http://" + address}
	for _, query := range []string{
		`up{job="openbot"} == 1`, `openbot_database_up == 1`, `openbot_database_bytes > 0`,
		`openbot_turn_seconds_count{outcome="succeeded"} == 1`,
		`openbot_decision_seconds_count{outcome="refused"} == 1`,
		`histogram_quantile(0.5, openbot_action_seconds_bucket{outcome="done"}) > 0`,
	} {
		eventually(t, "a series with "+query, func() bool {
			answer := prometheus.must("GET", "/api/v1/query?query="+url.QueryEscape(query), nil)
			return strings.Contains(answer.Body, `"value"`)
		})
	}
}
