package egress

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.Listener.Addr().String()
}

// redirectOrEcho follows ?to=, or else answers with the request's headers and body.
func redirectOrEcho(w http.ResponseWriter, r *http.Request) {
	if to, ok := strings.CutPrefix(r.URL.RawQuery, "to="); ok {
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		return
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintln(w, r.Header, string(body))
}

func post(g *Guard, url string) (string, error) {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader("the body"))
	request.Header = http.Header{"Authorization": {"hush"}, "X-Api-Key": {"hush"}, "Content-Type": {"application/json"}}
	response, err := g.Client().Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestRedirectsAreCheckedAndLoseTheirHeaders(t *testing.T) {
	g, n := newGuard(t, dbtest.New(t), Config{})
	site := serve(t, redirectOrEcho)
	n.servers = map[string]string{"203.0.113.1:80": site, "203.0.113.1:81": site, "203.0.113.2:80": site}

	for to, headersKept := range map[string]bool{
		"/moved": true, "http://shop.example:81/": false, "http://other.example/": false,
		"http://other.example/?to=http://shop.example/": false,
	} {
		seen, err := post(g, "http://shop.example/?to="+to)
		require.NoError(t, err)
		assert.Equal(t, headersKept, strings.Contains(seen, "hush"), to)
		assert.Equal(t, headersKept, strings.Contains(seen, "Referer"), to)
		assert.Contains(t, seen, "the body")
		assert.Contains(t, seen, "application/json")
	}

	_, err := post(g, "http://shop.example/?to=http://wiki.corp/")
	var refusal *Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "wiki.corp:80", refusal.Host)
	assert.NotContains(t, n.dialled, "10.0.0.5:80")

	_, err = post(g, "http://shop.example/"+strings.Repeat("?to=/", 20))
	assert.ErrorContains(t, err, "redirected 10 times")
}

// companyProxy wants a password, tunnels only to port 443, and answers plain requests with their URL.
func companyProxy(t *testing.T, site string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic YW5uOnBAc3M=":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			fmt.Fprint(w, r.URL)
		case r.Host != "example.com:443":
			w.WriteHeader(http.StatusForbidden)
		default:
			far, err := net.Dial("tcp", site)
			if !assert.NoError(t, err) {
				return
			}
			defer far.Close()
			near, _, _ := http.NewResponseController(w).Hijack()
			defer near.Close()
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(far, near) }()
			_, _ = io.Copy(near, far)
		}
	})
}

func TestACompanysProxyAndAuthority(t *testing.T) {
	store := dbtest.New(t)
	site := httptest.NewTLSServer(http.HandlerFunc(redirectOrEcho))
	t.Cleanup(site.Close)
	proxy := companyProxy(t, site.Listener.Addr().String())
	behind := func(user string, ca []byte) *Guard {
		g, n := newGuard(t, store, Config{Proxy: user + "@proxy.corp:3128", CA: ca})
		n.servers["proxy.corp:3128"] = proxy
		return g
	}
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})
	g := behind("ann:p%40ss", ca)

	seen, err := post(g, "https://example.com/")
	require.NoError(t, err)
	assert.Contains(t, seen, "the body")
	assert.NotContains(t, seen, "Proxy-Authorization")
	_, err = post(g, "https://example.com/?to=http://example.com/")
	assert.ErrorContains(t, err, "unencrypted")
	_, err = post(g, "https://other.example/")
	assert.ErrorContains(t, err, "answered 403")
	_, err = post(behind("ann:wrong", ca), "https://example.com/")
	assert.ErrorContains(t, err, "did not accept")
	_, err = post(behind("ann:p%40ss", nil), "https://example.com/")
	assert.ErrorContains(t, err, "certificate")

	conn, err := g.Dial(t.Context(), computer, "shop.example:80")
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "GET http://wiki.corp/page HTTP/1.1\r\nHost: wiki.corp\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	asked, _ := io.ReadAll(response.Body)
	assert.Equal(t, "http://shop.example/page", string(asked),
		"a request cannot choose another host than the checked one")
}

func TestTheChoiceOfProxy(t *testing.T) {
	var p proxies
	require.NoError(t, p.read(Config{
		Proxy: "general", NoProxy: ".corp,10.0.0.0/8",
		ComputerProxies: map[string]string{"DEFAULT": "socks5://computers", "RISK_ANALYST": "https://risk"},
	}))
	shop := target{"shop.example", 443}
	assert.Equal(t, "general:80", p.choose(server, shop).Host)
	assert.Equal(t, "computers:1080", p.choose(Caller{Computer: true, Coworker: "other"}, shop).Host)
	assert.Equal(t, "risk:443", p.choose(computer, shop).Host)
	for _, host := range []string{"wiki.corp", "10.0.0.5", "localhost", "::1"} {
		assert.Nil(t, p.choose(computer, target{host, 443}), host)
	}
}
