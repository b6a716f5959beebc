package browser_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

var loginPages = pages{
	"/in": func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Set-Cookie", "lasting=1; Max-Age=3600")
		w.Header().Add("Set-Cookie", "session="+r.URL.RawQuery+"; HttpOnly; SameSite=Lax")
		file("text/html", `<script>localStorage.name = "Ada"</script>`)(w, r)
	},
	"/out": file("text/html", "", "Set-Cookie", "lasting=; Max-Age=0"),
	"/": func(w http.ResponseWriter, r *http.Request) {
		file("text/html", r.Header.Get("Cookie")+` <script>document.write(localStorage.name)</script>`)(w, r)
	},
}

// traceable returns a browser that writes down its process id, and a function that reads it.
func traceable(t testing.TB) (executable string, pid func() int) {
	actual, err := browser.Find("", false)
	require.NoError(t, err)
	executable = filepath.Join(t.TempDir(), filepath.Base(actual))
	require.NoError(t, os.WriteFile(executable, fmt.Appendf(nil, "#!/bin/sh\necho $$ > \"$0.pid\"\nexec %q \"$@\"\n", actual), 0o700))
	return executable, func() int {
		written, _ := os.ReadFile(executable + ".pid")
		id, err := strconv.Atoi(strings.TrimSpace(string(written)))
		require.NoError(t, err)
		return id
	}
}

func TestLoginsSurviveAStopAndACrash(t *testing.T) {
	executable, pid := traceable(t)
	s := newSite(t, loginPages)
	config := browser.Config{Profile: t.TempDir(), Executable: executable}
	r := ownRig(t, config)
	r.coworker(t, s).open("/in?first")
	require.NoError(t, r.stop())
	assert.ErrorIs(t, syscall.Kill(pid(), 0), syscall.ESRCH)

	require.NoError(t, os.Symlink("another-host-4242", filepath.Join(config.Profile, "SingletonLock")))
	r = ownRig(t, config)
	b := r.coworker(t, s)
	text := b.open("/").Text
	for _, want := range []string{"lasting=1", "session=first", "Ada"} {
		assert.Contains(t, text, want)
	}
	b.open("/in?second")
	b.open("/out")
	require.Eventually(t, func() bool {
		jar, _ := os.ReadFile(filepath.Join(config.Profile, "Cookies.json"))
		return strings.Contains(string(jar), "second") && !strings.Contains(string(jar), "lasting")
	}, patience, 20*time.Millisecond)
	require.NoError(t, syscall.Kill(pid(), syscall.SIGKILL))
	<-r.conn.Done()
	assert.ErrorContains(t, r.stop(), "the browser exited")

	assert.Equal(t, "session=second Ada", ownRig(t, config).coworker(t, s).open("/").Text)
}

func TestBrowserThatCannotStartSaysWhy(t *testing.T) {
	_, err := browser.Find("no-such-browser", false)
	assert.ErrorContains(t, err, "COMPUTER_BROWSER")

	broken := filepath.Join(t.TempDir(), "broken")
	require.NoError(t, os.WriteFile(broken, []byte("#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n"), 0o700))
	r := ownRig(t, browser.Config{Executable: broken})
	<-r.conn.Done()
	assert.ErrorContains(t, r.stop(), "libnss3.so is missing")
}

func TestPrivateAuthorityIsTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(file("text/html", "Intranet")))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	port := openPort(t, server)
	server.TLS = &tls.Config{}
	server.StartTLS()
	s := &site{url: "https://127.0.0.1:" + port}
	assert.Contains(t, shared.coworker(t, s).fails(link.Failed, action{Kind: browser.Navigate, URL: s.url}), "ERR_CERT")

	b := ownRig(t, browser.Config{CA: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}).coworker(t, s)
	assert.Equal(t, "Intranet", b.open("/").Text)
	assert.Contains(t, b.rig.hostsDialed(), "127.0.0.1:"+port, "loopback too goes through the proxy")
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Navigate, URL: "https://wrong-name.test:" + port}), "ERR_CERT")
}

func TestFullBrowser(t *testing.T) {
	b := ownRig(t, browser.Config{Full: true}).coworker(t, newSite(t, pages{
		"/": `<body bgcolor=red><script>document.write(navigator.userAgent, innerWidth, "x", innerHeight)</script><a href=/blue target=_blank>Open</a><a href=/invoice.pdf>Invoice</a>
<button onclick="print(); this.textContent = 'Printed'">Print</button>`,
		"/locked":      locked,
		"/blue":        colorPages["/blue"],
		"/invoice.pdf": file("application/pdf", pdf),
	}))
	v := b.watch()
	text := b.open("/").Text
	assert.NotContains(t, text, "Headless")
	assert.Contains(t, text, "1280x800")
	v.sees("red")
	b.click("Open")
	v.sees("blue")
	b.click("Close")
	_, content := b.take(b.click("Invoice"))
	assert.Equal(t, pdf, content)
	assert.NotEmpty(t, b.do(action{Kind: browser.Screenshot}).Picture)

	assert.Contains(t, b.click("Print").Text, "Printed")
	assert.Len(t, b.do(action{Kind: browser.SavePDF}).Downloads, 1)
	assert.Contains(t, notes(b.open("/locked")), "status 401")

	require.NoError(t, b.closeTab())
	assert.Contains(t, b.open("/").Text, "Open", "the browser outlives its last window")
	for _, host := range b.rig.hostsDialed() {
		assert.Equal(t, "shop.test:"+b.port, host)
	}
}

func TestPageThatNeverAnswersIsGivenUp(t *testing.T) {
	s := newSite(t, pages{
		"/":      `<button onclick="for (;;);">Spin</button>`,
		"/never": never,
	})
	b := ownRig(t, browser.Config{NavigationTimeout: 5 * time.Second, ActionTimeout: 3 * time.Second}).coworker(t, s)
	// The short limits may also cut off an honest page on a loaded machine, so those steps are tried until they pass.
	eventually := func(a action) {
		require.Eventually(t, func() bool {
			out, _ := b.try(a)
			return strings.Contains(out.Text, "Spin")
		}, patience, time.Millisecond)
	}
	eventually(action{Kind: browser.Navigate, URL: s.url})
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Navigate, URL: s.url + "/never"}), "did not load within 5s")
	assert.Contains(t, b.fails(link.Failed, action{Kind: browser.Click, Ref: b.ref("Spin")}), "not responding")
	eventually(action{Kind: browser.Read})
}

func TestProxySaysWhyASiteIsOutOfReach(t *testing.T) {
	s := newSite(t, pages{"/": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }})
	failures := map[string]error{
		"inside.test:443":     link.Errorf(link.Refused, "That is a private address."),
		"shop.test:" + s.port: link.Errorf(link.Refused, "That is a private address too."),
		"gone.test:80":        link.Errorf(link.Failed, "No such host."),
	}
	b := ownRig(t, browser.Config{Failure: func(hostport string) error { return failures[hostport] }}).coworker(t, s)
	for address, hostport := range map[string]string{"https://inside.test/": "inside.test:443", s.url: "shop.test:" + s.port, "http://gone.test/": "gone.test:80"} {
		want := failures[hostport]
		assert.Equal(t, want.Error(), b.fails(link.CodeOf(want), action{Kind: browser.Navigate, URL: address}))
	}
}

func TestWebRTCSendsNothingPastTheProxy(t *testing.T) {
	b, _ := visit(t, pages{"/": output + `<script>
		const peer = new RTCPeerConnection(), found = [];
		peer.onicecandidate = ({candidate}) => candidate ? found.push(candidate.protocol) : say("Gathered: " + found.length);
		peer.createDataChannel("x"); peer.setLocalDescription();
		</script>`})
	b.await("Gathered")
	assert.Contains(t, b.seen, "Gathered: 0")
}
