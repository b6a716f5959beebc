package local_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/computertest"
	"openbot/computers/proc"
)

// shop gives computers a site that greets whoever has been to /login, and a host that is down.
func shop(t testing.TB, settings computers.Settings) *computers.Supervisor {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/login" {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: "ada", MaxAge: 3600})
		}
		if r.URL.Path == "/hoard" {
			http.ServeFile(w, r, "testdata/hoard.html")
			return
		}
		fmt.Fprintf(w, "<h1>Hello %s!</h1>", r.Header.Get("Cookie"))
	}))
	t.Cleanup(server.Close)
	hosts := map[string]string{"shop.test:80": server.Listener.Addr().String(), "down.test:80": "nowhere"}
	return computertest.Supervisor(t, computers.Config{Gate: &computertest.Gate{Hosts: hosts}, Settings: computertest.Settings(settings)})
}

func open(t testing.TB, supervisor *computers.Supervisor, url string) (string, error) {
	outcome, err := perform(t, supervisor, browser.Action{Kind: browser.Navigate, URL: url})
	return outcome.Text, err
}

func perform(t testing.TB, supervisor *computers.Supervisor, action browser.Action) (browser.Outcome, error) {
	conn := computertest.Use(t, supervisor, key, computers.Browser)
	request := browser.Request{Action: action, Thread: "thread", FirstRef: 1}
	target, err := browser.Inspect.Call(t.Context(), conn, request)
	require.NoError(t, err)
	request.Judged = target.Effects
	return browser.Perform.Call(t.Context(), conn, request)
}

func TestASiteThatHoardsLosesItsDataAndKeepsItsLogin(t *testing.T) {
	const limit = 20 << 20
	supervisor := shop(t, computers.Settings{ProfileQuota: limit})
	_, err := open(t, supervisor, "http://shop.test/login")
	require.NoError(t, err)
	conn := computertest.Use(t, supervisor, key, computers.Browser)
	_, _ = open(t, supervisor, "http://shop.test/hoard") // which the stop may cut short
	<-conn.Done()
	assert.Contains(t, supervisor.Cause(conn), "limit of 20 MiB")
	list, err := supervisor.List(t.Context())
	require.NoError(t, err)
	assert.Less(t, list[0].Disk, int64(limit))

	text, err := open(t, supervisor, "http://shop.test/")
	require.NoError(t, err)
	assert.Contains(t, text, "Hello user=ada!")
}

func TestAFormWhoseAnswerIsLostIsNotSentAgain(t *testing.T) {
	type connKey struct{}
	var orders atomic.Int32
	gate := &computertest.Gate{Hosts: map[string]string{}}
	settings := computers.Settings{NavigationTimeout: time.Minute, ActionTimeout: time.Minute}
	sites := []string{"http://example.com:80", "https://example.com:1443", "https://example.com:2443"}
	for i, site := range sites {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><form method=post><button name=item value=lamp>Order</button></form>`)
			if r.PostFormValue("item") != "" {
				orders.Add(1)
				_ = r.Context().Value(connKey{}).(net.Conn).Close()
			}
		}))
		server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			return context.WithValue(ctx, connKey{}, conn)
		}
		server.EnableHTTP2 = i == 2
		if i == 0 {
			server.Start()
		} else {
			server.StartTLS()
			settings.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		}
		t.Cleanup(server.Close)
		_, hostport, _ := strings.Cut(site, "//")
		gate.Hosts[hostport] = server.Listener.Addr().String()
	}
	supervisor := computertest.Supervisor(t, computers.Config{Gate: gate, Settings: computertest.Settings(settings)})
	for _, site := range sites {
		text, err := open(t, supervisor, site)
		require.NoError(t, err)
		_, err = perform(t, supervisor, browser.Action{Kind: browser.Click, Ref: regexp.MustCompile(`e\d+`).FindString(text)})
		assert.ErrorContains(t, err, "may or may not have taken effect", site)
		assert.EqualValues(t, 1, orders.Swap(0), site)
	}
}

func TestALoginSurvivesAStopButNotAReset(t *testing.T) {
	supervisor := shop(t, computers.Settings{})
	assertShows := func(path, want string) {
		text, err := open(t, supervisor, "http://shop.test"+path)
		require.NoError(t, err)
		assert.Contains(t, text, want)
	}
	assertShows("/login", "Hello !")
	processes := proc.Descendants(os.Getpid())
	require.NoError(t, supervisor.Stop(t.Context(), key))
	assert.Empty(t, alive(processes))
	assertShows("/", "Hello user=ada!")
	require.NoError(t, supervisor.Erase(t.Context(), key, computers.Browser))
	assertShows("/", "Hello !")
}

func TestChromiumKeepsItsOwnSandbox(t *testing.T) {
	t.Run("headless", func(t *testing.T) { assertSandboxed(t, computers.Settings{}) })
	t.Run("full", func(t *testing.T) { assertSandboxed(t, computers.Settings{Full: true}) })
}

func assertSandboxed(t *testing.T, settings computers.Settings) {
	_, err := open(t, shop(t, settings), "http://shop.test/")
	require.NoError(t, err)
	processes := proc.Descendants(os.Getpid())
	namespace := func(p proc.Process) string {
		name, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", p.ID))
		return name
	}
	renderers := 0
	for _, process := range processes {
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process.ID)); strings.Contains(string(line), "--type=renderer") {
			renderers++
			assert.NotEqual(t, namespace(processes[1]), namespace(process))
		}
	}
	assert.NotZero(t, renderers)
}

func TestAPageThatCannotBeReachedIsAFailureWithItsReason(t *testing.T) {
	supervisor := shop(t, computers.Settings{})
	for url, reason := range map[string]string{
		"http://down.test/":    "address nowhere",
		"http://denied.test/":  "no rule allows denied.test:80",
		"https://denied.test/": "no rule allows denied.test:443",
	} {
		_, err := open(t, supervisor, url)
		assert.ErrorContains(t, err, reason, url)
	}
}

func BenchmarkColdBrowser(b *testing.B) {
	supervisor := shop(b, computers.Settings{})
	for b.Loop() {
		_, err := open(b, supervisor, "http://shop.test/")
		require.NoError(b, err)
		b.StopTimer()
		require.NoError(b, supervisor.Stop(b.Context(), key))
		b.StartTimer()
	}
}
