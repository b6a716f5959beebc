package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"openbot/gateway/base/fault"
)

var (
	proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	notInName  = regexp.MustCompile(`[^A-Z0-9]`)
)

// proxies are the upstream proxies: one for everything, and those for computers by coworker.
type proxies struct {
	general   *url.URL
	computers map[string]*url.URL
	exempt    func(target) bool
}

func (p *proxies) read(config Config) (err error) {
	// The library answers with this stand-in unless NO_PROXY or loopback exempts the target.
	match := (&httpproxy.Config{HTTPSProxy: "proxy", NoProxy: config.NoProxy}).ProxyFunc()
	p.exempt = func(t target) bool {
		through, _ := match(&url.URL{Scheme: "https", Host: t.String()})
		return through == nil
	}
	p.computers = map[string]*url.URL{}
	for name, value := range config.ComputerProxies {
		if p.computers[name], err = parseProxy("EGRESS_PROXY_"+name, value); err != nil {
			return err
		}
	}
	p.general, err = parseProxy("HTTPS_PROXY", config.Proxy)
	return err
}

func parseProxy(setting, value string) (*url.URL, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil, nil
	}
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	u, err := url.Parse(value)
	if err != nil || u.Hostname() == "" || proxyPorts[u.Scheme] == "" {
		// The value is left out, since it may hold a password.
		return nil, fmt.Errorf("%s must look like http://user:password@host:port (or https, or socks5), "+
			"with the password URL-encoded", setting)
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), proxyPorts[u.Scheme]))
	return u, nil
}

func (p *proxies) choose(who Caller, t target) *url.URL {
	through := p.general
	if who.Computer {
		name := notInName.ReplaceAllString(strings.ToUpper(who.Coworker), "_")
		through = cmp.Or(p.computers[name], p.computers["DEFAULT"], through)
	}
	if through == nil || p.exempt(t) {
		return nil
	}
	return through
}

// tunnel connects through a proxy. It passes the name, not the address, since proxies admit by name.
func (g *Guard) tunnel(ctx context.Context, through *url.URL, t target) (net.Conn, error) {
	if strings.HasPrefix(through.Scheme, "socks") {
		socks, err := proxy.FromURL(through, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", t.String())
	}
	conn, err := g.dialProxy(ctx, through)
	if err != nil {
		return nil, err
	}
	unwatch := context.AfterFunc(ctx, func() { conn.Close() })
	status, err := connect(conn, through, t)
	if !unwatch() {
		return nil, ctx.Err()
	}
	if err == nil && status/100 == 2 {
		return conn, nil
	}
	conn.Close()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the proxy %s: %w", through.Host, err)
	case status == http.StatusProxyAuthRequired:
		return nil, fault.New(fault.Unavailable,
			"The proxy %s did not accept OpenBot's user name and password.", through.Host)
	case t.port == 80 && (status == http.StatusForbidden || status == http.StatusMethodNotAllowed):
		// Many proxies tunnel to port 443 only, and expect plain HTTP as whole requests.
		if conn, err = g.dialProxy(ctx, through); err != nil {
			return nil, err
		}
		return forward(conn, through, t), nil
	}
	return nil, fault.New(fault.Unavailable, "The proxy %s answered %d %s for %s.",
		through.Host, status, http.StatusText(status), t)
}

func (g *Guard) dialProxy(ctx context.Context, through *url.URL) (net.Conn, error) {
	conn, err := g.dial(ctx, "tcp", through.Host)
	if err != nil || through.Scheme != "https" {
		return conn, err
	}
	return tls.Client(conn, &tls.Config{RootCAs: g.tls.RootCAs, ServerName: through.Hostname()}), nil
}

func connect(conn net.Conn, through *url.URL, t target) (status int, err error) {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{},
	}
	authorize(request, through)
	if err := request.Write(conn); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{io.LimitReader(conn, 64<<10)}), request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, nil
}

// byteByByte keeps a buffer from taking what the far end says right after the proxy's answer.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

// forward returns a connection whose HTTP requests are passed to the proxy, each addressed
// to the checked target whatever host it names.
func forward(upstream net.Conn, through *url.URL, t target) net.Conn {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, upstream)
	}()
	go func() {
		defer upstream.Close()
		head := &io.LimitedReader{R: far}
		for requests := bufio.NewReader(head); ; {
			head.N = http.DefaultMaxHeaderBytes
			request, err := http.ReadRequest(requests)
			if err != nil || request.Method == http.MethodConnect || request.URL.Opaque != "" {
				return
			}
			head.N = 1 << 62
			request.URL.Scheme = "http"
			request.Host = strings.TrimSuffix(t.String(), ":80")
			authorize(request, through)
			if request.WriteProxy(upstream) != nil {
				return
			}
		}
	}()
	return near
}

func authorize(request *http.Request, through *url.URL) {
	if through.User != nil {
		password, _ := through.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(through.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
}
