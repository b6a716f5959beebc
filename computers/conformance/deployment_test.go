package conformance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/db"
)

const (
	coworker, otherCoworker = "scripted", "general-assistant"
	patience                = 3 * time.Minute
	// serverSecret is in the server's environment, where no command should find it.
	serverSecret = "only-the-server-knows"
)

// host is a way to run the server. What it keeps must outlast each run.
type host struct {
	isolation string // part of the name that the driver gives its confinement
	dataDir   string // as the server sees it
	memory    int    // a number of MiB that no command may have
	// command runs `openbot serve --demo` with these variables.
	command func(env []string) *exec.Cmd
	// pid is the first process of the server that cmd runs.
	pid func(cmd *exec.Cmd) int
	// containers lists those that the deployment has made.
	containers func() []string
}

// deployment is a running server, and a site of the test's own that its computers may reach.
type deployment struct {
	host
	site string
	// untrusted is an https site whose certificate the server does not trust.
	untrusted  string
	env        []string
	cmd        *exec.Cmd
	log        bytes.Buffer
	url, token string
}

type object = map[string]any

func deploy(t testing.TB, h host, env ...string) *deployment {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := r.FormValue("login"); name != "" {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: name, MaxAge: 3600})
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<p>Cookies: (%s)</p><p>%s</p>", r.Header.Get("Cookie"), r.UserAgent())
	}))
	t.Cleanup(site.Close)
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(untrusted.Close)
	d := &deployment{host: h, site: site.URL, untrusted: untrusted.URL}
	allowed := site.Listener.Addr().String() + "," + untrusted.Listener.Addr().String()
	d.env = append(env, "AGENT_COMPUTER_ALLOWED_HOSTS="+allowed, "SERVER_SECRET="+serverSecret)
	t.Cleanup(func() {
		if d.cmd != nil {
			d.stop(t)
		}
		if t.Failed() {
			t.Log(d.log.String())
		}
	})
	d.start(t)
	return d
}

// start returns when the server is ready, having taken the token from the link that it prints.
func (d *deployment) start(t testing.TB) {
	cmd := d.command(d.env)
	cmd.Stderr = &d.log
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if printed, ok := strings.CutPrefix(lines.Text(), "Open "); ok {
			link, err := url.Parse(printed)
			require.NoError(t, err)
			d.cmd = cmd
			d.url = "http://" + link.Host
			d.token = link.Query().Get("token")
			d.call(t, "GET /readyz", nil)
			return
		}
	}
	require.Fail(t, "the server did not start", "%v", cmd.Wait())
}

func (d *deployment) stop(t testing.TB) {
	cmd := d.cmd
	d.cmd = nil
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	require.NoError(t, cmd.Wait(), "the server stops cleanly")
}

// try makes a request such as "GET /readyz", whatever its status. A body of bytes is sent as it is.
func (d *deployment) try(t testing.TB, route string, body any) (status int, answer object) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	encoded, isRaw := body.([]byte)
	if !isRaw {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, d.url+path, bytes.NewReader(encoded))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + d.token}, "Content-Type": {"application/json"}}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	_ = json.Unmarshal(text, &answer) // Some answers have no body.
	return response.StatusCode, answer
}

func (d *deployment) call(t testing.TB, route string, body any) object {
	t.Helper()
	status, answer := d.try(t, route, body)
	require.Less(t, status, 300, "%s: %v", route, answer)
	return answer
}

func tool(coworker, name string) string {
	return "POST /api/bots/" + coworker + "/tools/computer_" + name
}

// open returns the text of a page of the site.
func (d *deployment) open(t testing.TB, coworker, path string) string {
	t.Helper()
	return d.call(t, tool(coworker, "navigate"), object{"url": d.site + path})["text"].(string)
}

// run returns all that a command printed, and whether it succeeded.
func (d *deployment) run(t testing.TB, coworker, command string) (string, bool) {
	t.Helper()
	exit := d.call(t, tool(coworker, "run_command"), object{"command": command})
	return strings.TrimSpace(fmt.Sprint(exit["stdout"], exit["stderr"])), exit["exitCode"] == 0.0
}

// succeed returns what a command printed, which must succeed.
func (d *deployment) succeed(t testing.TB, coworker, command string) string {
	t.Helper()
	output, ok := d.run(t, coworker, command)
	require.True(t, ok, "%s: %s", command, output)
	return output
}

// computer stops or resets a coworker's computer.
func (d *deployment) computer(t testing.TB, verb, coworker string) {
	t.Helper()
	d.call(t, "POST /api/admin/computers/"+coworker+"/"+verb+"?person="+db.LocalAdmin, nil)
}

// eventually polls on the test's own goroutine, so that done may fail the test.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for poll := time.Tick(50 * time.Millisecond); !done(); {
		select {
		case <-poll:
		case <-deadline:
			require.Fail(t, "waited in vain until "+what)
		}
	}
}
