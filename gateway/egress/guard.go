// Package egress is the address guard: the one dialer for computers and for what
// the server itself calls. No policy overrides it. It resolves a name once and
// dials the address that it checked. Private addresses need to be allowed; cloud
// metadata addresses, and for a computer the product itself, are always refused.
package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const dialTimeout = 30 * time.Second

// Config holds the guard's settings. Its zero value permits public addresses only.
type Config struct {
	ComputerHosts []string // AGENT_COMPUTER_ALLOWED_HOSTS
	EndpointHosts []string // AGENT_ENDPOINT_ALLOWED_HOSTS
	AllowPrivate  bool     // AGENT_COMPUTER_ALLOW_PRIVATE_HOSTS
	// Own lists, as host:port, where the product listens and where its database does.
	Own     []string
	Proxy   string // HTTPS_PROXY
	NoProxy string // NO_PROXY
	// ComputerProxies holds each EGRESS_PROXY_* by the rest of its name, such as DEFAULT.
	ComputerProxies map[string]string
	CA              []byte // the contents of OPENBOT_CA_FILE
}

// Caller says who connects: a coworker's computer, or else the server.
type Caller struct {
	Computer bool
	Coworker string
	provider bool
}

// Refusal is the error for an address that the guard refuses. If it is Allowable, an administrator can Allow its Host.
type Refusal struct {
	Host      string // with its port
	Reason    string
	Allowable bool
}

func (r *Refusal) Error() string { return r.Reason }

// Unwrap marks the reason as fit for a person to read.
func (r *Refusal) Unwrap() error { return &fault.Error{Code: fault.Forbidden, Message: r.Reason} }

// Guard checks and dials addresses.
type Guard struct {
	store        *db.Store
	audit        *audit.Log
	allowPrivate bool
	listed       map[permit]bool
	allowances   *db.Mirror[allowances]
	exemptions   *db.Mirror[[]db.ExemptHost]
	own          []target
	replicas     func() []string
	aliases      sync.Map // target to address
	proxies      proxies
	tls          *tls.Config

	client, providerClient *http.Client

	lookup     func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial       func(ctx context.Context, network, address string) (net.Conn, error)
	interfaces func() ([]net.Addr, error)
}

// New checks the settings, naming a bad one, and follows the stored allowances.
func New(ctx context.Context, store *db.Store, auditLog *audit.Log, config Config) (*Guard, error) {
	g := &Guard{
		store: store, audit: auditLog, allowPrivate: config.AllowPrivate, listed: map[permit]bool{},
		lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, interfaces: net.InterfaceAddrs,
	}
	err := errors.Join(
		g.addListed("AGENT_COMPUTER_ALLOWED_HOSTS", config.ComputerHosts, true),
		g.addListed("AGENT_ENDPOINT_ALLOWED_HOSTS", config.EndpointHosts, false),
		g.addOwn(config.Own), g.proxies.read(config), g.addRootCAs(config.CA),
	)
	if err != nil {
		return nil, err
	}
	g.client, g.providerClient = g.newClient(Caller{}), g.newClient(Caller{provider: true})
	if g.allowances, err = db.NewMirror(ctx, store, "allowed-hosts", g.allowanceLoader()); err != nil {
		return nil, err
	}
	if g.exemptions, err = db.NewMirror(ctx, store, "exempt-hosts", store.ExemptHostList); err != nil {
		return nil, err
	}
	return g, nil
}

// TLS has the authorities that the server trusts. The caller must not change it.
func (g *Guard) TLS() *tls.Config { return g.tls }

// Alias sends connections for a host, or a host:port, to a server that the product
// itself runs. The host is a constant of the program, so a bad one panics.
func (g *Guard) Alias(hostport, address string) {
	t, err := parseTarget(hostport)
	if err != nil {
		panic(err)
	}
	g.aliases.Store(t, address)
}

// Reserve adds to Config.Own the addresses that the function gives at each connection. Call it before the first.
func (g *Guard) Reserve(addresses func() []string) { g.replicas = addresses }

// Check reports, without connecting, the error that Dial would meet before it connects.
func (g *Guard) Check(ctx context.Context, who Caller, hostport string) error {
	_, err := g.route(ctx, who, hostport)
	return err
}

// Dial opens a TCP connection, or returns a *Refusal. A connection that rests on an
// administrator's allowance is closed when that is revoked.
func (g *Guard) Dial(ctx context.Context, who Caller, hostport string) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	r, err := g.route(ctx, who, hostport)
	if err != nil {
		return nil, err
	}
	if r.proxy != nil {
		conn, err = g.tunnel(ctx, r.proxy, r.target)
	} else {
		conn, err = g.dialFirst(ctx, r.addresses)
	}
	if err != nil || r.allowance == nil {
		return conn, err
	}
	return &revocable{conn, context.AfterFunc(r.allowance.valid, func() { conn.Close() })}, nil
}

// dialFirst starts on the next address when one fails or is slow, and keeps the first that connects.
func (g *Guard) dialFirst(ctx context.Context, addresses []string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won := make(chan net.Conn)
	failed := make(chan error, len(addresses))
	attempt := func(address string) {
		conn, err := g.dial(ctx, "tcp", address)
		if err != nil {
			failed <- err
			return
		}
		select {
		case won <- conn:
		case <-ctx.Done():
			conn.Close()
			failed <- ctx.Err()
		}
	}
	var failures []error
	for started := 0; len(failures) < len(addresses); {
		var slow <-chan time.Time
		if started < len(addresses) {
			go attempt(addresses[started])
			started++
			slow = time.After(250 * time.Millisecond)
		}
		select {
		case conn := <-won:
			return conn, nil
		case err := <-failed:
			failures = append(failures, err)
		case <-slow:
		}
	}
	return nil, failures[0]
}

func (g *Guard) addListed(setting string, hosts []string, computer bool) error {
	for _, host := range hosts {
		host = strings.TrimSpace(host)
		if host == "" {
			continue
		}
		t, err := parseTarget(host)
		if err != nil {
			return fmt.Errorf("%s takes no URL and no *: %w", setting, err)
		}
		g.listed[permit{t, computer}] = true
	}
	return nil
}

func (g *Guard) addOwn(own []string) error {
	for _, hostport := range own {
		if strings.HasPrefix(hostport, "/") {
			continue // A Unix socket, which no connection through the guard can reach.
		}
		if strings.HasPrefix(hostport, ":") {
			hostport = "localhost" + hostport
		}
		t, err := parseTarget(hostport)
		if err != nil {
			return fmt.Errorf("the product's own address: %w", err)
		}
		g.own = append(g.own, t)
	}
	return nil
}

func (g *Guard) addRootCAs(ca []byte) error {
	g.tls = &tls.Config{}
	if len(ca) == 0 {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(ca), "\ufeff"))) {
		return errors.New(
			"OPENBOT_CA_FILE holds no PEM certificate; convert a binary one with `openssl x509 -inform der`")
	}
	g.tls.RootCAs = roots
	return nil
}
