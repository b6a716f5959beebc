package computer_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
)

// awaitStatus returns the first line on the screen that has the text.
func (d *fixture) awaitStatus(text string) string {
	for screen := range d.Screens.Watch(d.t.Context(), d.caller) {
		if strings.Contains(screen.Status, text) {
			return screen.Status
		}
	}
	return ""
}

func TestReloadingTheResultOfAFormDoesNotSendItAgain(t *testing.T) {
	d := newFixture(t)
	d.rules("")
	const buttons = `<p>Thanks</p><a href="/next">Next</a> <button onclick="location.reload()">Reload</button>
		<button onclick="history.go(0)">Go</button>`
	shop := d.serve("shop.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch {
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `<form method="post" action="/plain"><button>Plain</button><button formaction="/self">Self</button>
				<button formaction="/meta">Meta</button><button formaction="/unstored">Unstored</button>
				<button formaction="/framed" formtarget="f">Framed</button><button formaction="/popup" formtarget="_blank">Popup</button>
				<button formaction="/unstored-frame" formtarget="f">Hidden</button></form><iframe name="f"></iframe><button onclick="history.back()">Return</button>`)
		case r.URL.Path == "/self":
			fmt.Fprint(w, `<body onload="location.reload()">Thanks`)
		case r.URL.Path == "/meta":
			fmt.Fprint(w, `<meta http-equiv="refresh" content="0">Thanks`)
		case strings.HasPrefix(r.URL.Path, "/unstored"):
			w.Header().Set("Cache-Control", "no-store")
			fallthrough
		default:
			fmt.Fprint(w, buttons)
		}
	}))
	click := func(page answer, name string) answer { return d.call("click", `{"ref": %q}`, page.ref(name)) }
	order := func(name string) answer { return click(d.open("http://shop.test"), name) }
	const stopped = "the reload was stopped"

	assert.Contains(t, string(order("Self").Body)+string(d.must("read", `{}`).Body), stopped)
	order("Meta")
	d.must("wait", `{"text": "Plain"}`)
	for _, form := range []string{"Framed", "Popup", "Plain"} {
		result := order(form)
		for _, button := range []string{"Reload", "Go"} {
			assert.Contains(t, string(click(result, button).Body), stopped, "%s %s", form, button)
		}
		d.must("key", `{"key": "F5"}`)
		assert.Contains(t, d.must("read", `{}`).Text, "Thanks")
	}

	click(d.must("read", `{}`), "Next")
	assert.Contains(t, d.must("back", `{}`).Text, "Thanks")
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "reload"}}))
	d.awaitStatus(stopped)
	require.NoError(t, d.Wheels.Release(t.Context(), d.caller))
	assert.Contains(t, d.open("http://shop.test/plain").Text, "Plain", "its address can be opened")

	order("Hidden")
	d.open("http://shop.test/next")
	d.must("back", `{}`)

	assert.Contains(t, string(click(click(order("Unstored"), "Next"), "Return").Body), "was not sent again")
	require.NoError(t, d.Wheels.Take(t.Context(), d.caller))
	require.NoError(t, d.Inputs.Drive(t.Context(), d.caller, []desktop.Input{{Type: "reload"}}))
	d.awaitStatus(stopped)

	for _, path := range []string{"/self", "/meta", "/framed", "/popup", "/plain", "/unstored", "/unstored-frame"} {
		assert.Equal(t, 1, strings.Count(shop.got()+"\n", "POST "+path+"\n"), path)
	}
}

func TestARequestThatBrokeOrWasRefusedSaysWhatHappened(t *testing.T) {
	d := newFixture(t)
	d.rules(`"deny": ["page.host == 'barred.test'"]`)
	d.serve("shop.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, `<!doctype html><form method="post"><button>Form</button></form>
			<button onclick="fetch('/', {method: 'POST'})">Script</button>
			<button onclick="fetch('https://barred.test/', {method: 'POST'})">Barred</button>`)
	}))
	for button, want := range map[string]string{
		"Form": "the connection ended before the site answered", "Script": "the connection ended before the site answered",
		"Barred": "efused",
	} {
		said := string(d.call("click", `{"ref": %q}`, d.open("http://shop.test").ref(button)).Body)
		for reads := 0; !strings.Contains(said, want) && reads < 500; reads++ {
			said += string(d.must("read", `{}`).Body)
		}
		assert.Contains(t, said, want, button)
		assert.NotContains(t, said, "net::ERR", button)
	}
}

// closingShop is an https site that takes each order and then ends its session in good order, with no answer.
type closingShop struct {
	*httptest.Server
	orders, reads atomic.Int32
}

func newClosingShop(t *testing.T, version uint16, http2, waitsForPeer bool) *closingShop {
	s := &closingShop{}
	var conns sync.Map
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		stored, _ := conns.Load(r.RemoteAddr)
		conn := stored.(*tls.Conn)
		switch {
		case r.URL.Path == "/brief":
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\nThanks")
			_ = conn.Close()
			return
		case r.Method == http.MethodPost:
			s.orders.Add(1)
			if r.ProtoMajor == 2 { // where other traffic may come between a request and the end
				w.Header().Set("Link", "</"+strings.Repeat("style", 100)+">; rel=help")
				w.WriteHeader(http.StatusEarlyHints)
			}
		case r.URL.Path != "/flaky" || s.reads.Add(1) > 1:
			fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,"><form method="post" action="/orders"><button>Order</button>
				<button formaction="/brief">Brief</button></form>
				<button onclick="fetch('/orders', {method: 'POST', body: 'tea'}).catch(() => this.append(' failed'))">Script</button>
				<button onclick="fetch('/orders', {method: 'POST', body: 'tea'}).catch(() => this.append(' failed'));
					for (const end = Date.now() + 300; Date.now() < end;);">Busy</button>`)
			return
		}
		if waitsForPeer {
			_ = conn.CloseWrite()
		} else {
			_ = conn.Close()
		}
		<-r.Context().Done()
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(conn net.Conn, _ http.ConnState) { conns.Store(conn.RemoteAddr().String(), conn) }
	s.EnableHTTP2 = http2
	s.TLS = &tls.Config{MaxVersion: version}
	s.StartTLS()
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s
}

func TestAnOrderThatGetsNoAnswerIsSentOnce(t *testing.T) {
	shops := map[string]*closingShop{
		"tls12":   newClosingShop(t, tls.VersionTLS12, false, false),
		"tls13":   newClosingShop(t, tls.VersionTLS13, false, false),
		"http2":   newClosingShop(t, tls.VersionTLS13, true, false),
		"waiting": newClosingShop(t, tls.VersionTLS13, false, true),
	}
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: shops["tls13"].Certificate().Raw})
	d := newFixtureWith(t, computers.Settings{CA: ca})
	d.rules("")
	for name, shop := range shops {
		host := name + ".example.com" // as in the test certificate; the alias leads to loopback
		d.guard.Alias(host, shop.Listener.Addr().String())
		click := func(button string) answer { return d.call("click", `{"ref": %q}`, d.open("https://"+host).ref(button)) }

		ordered := click("Order")
		assert.Equal(t, calls.Unknown, ordered.Status, "%s %s", name, ordered.Body)
		assert.EqualValues(t, 1, shop.orders.Load(), name)
		assert.Contains(t, string(click("Script").Body), "whether it took effect is not known", name)
		assert.EqualValues(t, 2, shop.orders.Load(), name)
		if shop.EnableHTTP2 {
			// A busy page reports its request only after the connection has ended.
			assert.Contains(t, string(click("Busy").Body), "whether it took effect is not known")
			assert.EqualValues(t, 3, shop.orders.Load(), "from a busy page")
		}

		d.open("https://" + host)
		assert.Contains(t, d.open("https://"+host+"/flaky").Text, "Order", "a read is tried again")
		if !shop.EnableHTTP2 {
			assert.Equal(t, "Thanks", click("Brief").Text, "an answer may end with its connection")
		}
	}
}

func TestAFormWhoseResultIsLostHasAnUnknownOutcome(t *testing.T) {
	d := newFixture(t)
	shop := d.serve("shop.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<!doctype html><form method="post" action="/orders"><button>Order</button><button formaction="/moved">Moved</button>`)
		case "/moved":
			http.Redirect(w, r, "/receipt", http.StatusSeeOther)
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	assert.Equal(t, calls.Unknown, d.approve(d.click(d.open("http://shop.test"), "Order"), "").Status, "after it was held")
	assert.Equal(t, calls.Unknown, d.click(d.open("http://shop.test"), "Moved").Status)
	assert.Equal(t, 2, strings.Count(shop.got(), "POST"))
}
