// Package e2e tests openbot as its users meet it: real processes, PostgreSQL and Chromium, driven through the
// commands, the JSON API and the pages.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db/embedded"
	"openbot/examples/practice"
	"openbot/examples/scripted"
)

// programs is the folder that openbot and openbot-computer are built into.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "openbot-e2e-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programs)
	// The tests that wire a server in this process need a program for its computers.
	computertest.Main(func() { m.Run() })
}

// build compiles both programs once, and returns the path of openbot.
var build = sync.OnceValues(func() (string, error) {
	// The test cache notes the folders that a test reads, so an edit to a command runs these tests again.
	for _, folder := range []string{"..", "../internal/evaluation", "../internal/system"} {
		if _, err := os.ReadDir(folder); err != nil {
			return "", err
		}
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", programs+"/", "openbot/cmd/openbot", "openbot/cmd/computer")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	err := os.Rename(filepath.Join(programs, "computer"), filepath.Join(programs, computers.Program))
	return filepath.Join(programs, "openbot"), err
})

func readText(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// commandNames are all that can follow "openbot", such as "audit verify", as the help lists them.
func (s *server) commandNames() (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `).FindAllStringSubmatch(s.run("--help"), -1) {
		names = append(names, match[1])
	}
	return names
}

// patience is how long a test waits for something that must happen.
const patience = 90 * time.Second

// transcript is a buffer that one goroutine may write while another reads.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// eventually waits until the condition holds.
func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for tick := time.Tick(20 * time.Millisecond); !condition(); {
		select {
		case <-tick:
		case <-deadline:
			require.FailNow(t, "waited in vain", what)
		}
	}
}

// server is `openbot serve` in a process of its own, with a practice site and a scripted
// agent that outlive it. The coworker "risk-analyst" is that agent.
type server struct {
	t     testing.TB
	dir   string
	env   []string
	log   transcript
	cmd   *exec.Cmd
	ended chan struct{}

	url, link, token string

	site    *practice.Site
	siteURL string
	// sent is every request to the agent.
	sent transcript
}

const remoteCoworker = "risk-analyst"

// newServer prepares a server with further settings, as NAME=value, and does not start it.
func newServer(t testing.TB, settings ...string) *server {
	s := &server{t: t, dir: t.TempDir(), site: practice.New()}
	s.siteURL = serve(t, s.site)
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = io.NopCloser(io.TeeReader(r.Body, &s.sent))
		scripted.Agent{}.ServeHTTP(w, r)
	}))
	s.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "OPENBOT_DATA_DIR=" + filepath.Join(s.dir, "data"), "PORT=0", "COMPUTER_DRIVER=local",
		"AGENT_COMPUTER_ALLOWED_HOSTS=127.0.0.1", "AGENT_ENDPOINT_ALLOWED_HOSTS=127.0.0.1",
		"MANAGED_AGENT_AG_UI_URL=" + agent, "MANAGED_AGENT_TOKEN=managed-token",
	}, settings...)
	return s
}

// startServer runs `openbot serve --demo` until the test ends.
func startServer(t testing.TB, settings ...string) *server {
	s := newServer(t, settings...)
	s.start()
	return s
}

func serve(t testing.TB, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL
}

// command is openbot with the server's settings.
func (s *server) command(args ...string) *exec.Cmd {
	program, err := build()
	require.NoError(s.t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// run returns what a command prints, which must succeed.
func (s *server) run(args ...string) string {
	s.t.Helper()
	output, err := s.command(args...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}

var greeting = regexp.MustCompile(`Open ((http://[^/\s]+)(?:/sign\?token=(\w+))?)\s`)

// start starts the server. Started again, it keeps its port.
func (s *server) start() {
	s.t.Helper()
	cmd, ended, before := s.command("serve", "--demo"), make(chan struct{}), len(s.log.String())
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &s.log, &s.log, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(s.t, cmd.Start())
	go func() { _ = cmd.Wait(); close(ended) }()
	s.cmd, s.ended = cmd, ended
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGINT)
		if <-ended; s.t.Failed() {
			s.t.Log(s.log.String()[before:])
		}
	})
	eventually(s.t, "the greeting", func() bool {
		select {
		case <-ended:
			require.FailNow(s.t, "the server ended")
		default:
		}
		match := greeting.FindStringSubmatch(s.log.String()[before:])
		if match != nil {
			s.link, s.url, s.token = match[1], match[2], match[3]
		}
		return match != nil
	})
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(s.url, "http://"))
	s.env = append(s.env, "PORT="+port)
}

// signal sends the server a signal and waits for it to end.
func (s *server) signal(signal syscall.Signal) {
	require.NoError(s.t, s.cmd.Process.Signal(signal))
	<-s.ended
}

// reply is an answer of the JSON API.
type reply struct {
	Status int
	Body   string
	Fields map[string]any
}

func (r reply) text(field string) string {
	text, _ := r.Fields[field].(string)
	return text
}

// api calls the server as the administrator. A body that is not a string is sent as JSON.
func (s *server) api(method, path string, body any) reply {
	s.t.Helper()
	return s.apiAs(s.token, method, path, body)
}

func (s *server) apiAs(token, method, path string, body any) reply {
	s.t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		require.NoError(s.t, err)
		text = string(encoded)
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(text))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	r := reply{Status: response.StatusCode, Body: string(answer)}
	_ = json.Unmarshal(answer, &r.Fields)
	return r
}

// must is api for a call that must succeed.
func (s *server) must(method, path string, body any) reply {
	s.t.Helper()
	r := s.api(method, path, body)
	require.Less(s.t, r.Status, 300, "%s %s: %s", method, path, r.Body)
	return r
}

type object = map[string]any

func (s *server) channel(coworker string) (id string) {
	s.t.Helper()
	return s.must("POST", "/api/channels", object{"agentIds": []string{coworker}}).text("id")
}

func (s *server) say(channel, text string) (turn string) {
	s.t.Helper()
	return s.must("POST", "/api/channels/"+channel+"/messages", object{"text": text}).text("runId")
}

// await waits until the run has the status, and fails if it ends with another.
func (s *server) await(turn, status string) {
	s.t.Helper()
	eventually(s.t, "a run that is "+status, func() bool {
		r := s.must("GET", "/api/runs/"+turn, nil)
		now := r.text("status")
		require.True(s.t, now == status || now == "queued" || now == "running" || now == "waiting", r.Body)
		return now == status
	})
}

// converse sends a message, waits for the turn to succeed, and returns the channel's messages as JSON.
func (s *server) converse(channel, text string) string {
	s.t.Helper()
	s.await(s.say(channel, text), "succeeded")
	return s.messages(channel)
}

func (s *server) messages(channel string) string {
	s.t.Helper()
	return s.must("GET", "/api/channels/"+channel+"/messages", nil).Body
}

// rules puts in force a policy that allows all that the lists, such as `"deny": ["true"]`, do not hold back.
func (s *server) rules(lists string) {
	s.t.Helper()
	s.must("PUT", "/api/computers/policy", `{"mode": "enforce", "allow": ["true"], `+lists+`}`)
}

// waiting returns the id of the first approval in the inbox, once there is one.
func (s *server) waiting() (id string) {
	s.t.Helper()
	eventually(s.t, "an approval", func() bool {
		if list := s.must("GET", "/api/approvals", nil).Fields["approvals"].([]any); len(list) > 0 {
			id = list[0].(object)["id"].(string)
		}
		return id != ""
	})
	return id
}

// database connects to the running server's own PostgreSQL.
func (s *server) database() *pgx.Conn {
	conn, err := pgx.ConnectConfig(s.t.Context(), embedded.ClusterConfig(filepath.Join(s.dir, "data", "postgres")).ConnConfig)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close(s.t.Context()) })
	return conn
}

// dump is every row of every table, as text, but for the tables whose names match except.
func (s *server) dump(except string) string {
	conn := s.database()
	defer conn.Close(s.t.Context())
	_, err := conn.Exec(s.t.Context(), "SET bytea_output = escape")
	require.NoError(s.t, err)
	rows, _ := conn.Query(s.t.Context(), "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname !~ '^(pg_|information_)' AND tablename !~ $1 ORDER BY 1", "^("+except+")$")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(s.t, err)
	var all strings.Builder
	for _, table := range tables {
		_, err := conn.PgConn().CopyTo(s.t.Context(), &all, "COPY (SELECT t::text FROM "+table+" t ORDER BY 1) TO STDOUT")
		require.NoError(s.t, err)
	}
	return all.String()
}

// order is the steps by which the scripted agent orders on the test's practice site.
func (s *server) order() string {
	return fmt.Sprintf("open %s/order\nfill Name = Front desk; Email = desk@example.com; Product = Desk lamp; Quantity = 2; click Place order", s.siteURL)
}

// endsSoon runs a command that should end by itself, and stops it if it starts to serve.
func endsSoon(cmd *exec.Cmd) (output string, err error) {
	var log transcript
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		return "", err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-ended:
			return log.String(), err
		case <-tick:
			if greeting.MatchString(log.String()) {
				_ = cmd.Process.Signal(syscall.SIGINT)
				err := <-ended
				return log.String(), err
			}
		}
	}
}

// neverAsk puts in force a policy that holds nothing, for a journey that orders and is about something else.
func (s *server) neverAsk() { s.rules(`"ask": []`) }
