package replicas

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"math/big"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const peerName = "replica.openbot.invalid"

// peers is this member's end of the network between members. It does nothing until it is needed.
type peers struct {
	secret  []byte
	handler http.HandlerFunc

	once      sync.Once
	server    *http.Server
	transport *http.Transport
	bound     atomic.Pointer[string]
}

// credential is the one certificate that every member shows and accepts. Only the secret yields its key.
func credential(secret []byte) *tls.Config {
	seed := sha256.Sum256(secret)
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{peerName},
		NotAfter:  time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
		NotBefore: time.Unix(0, 0), ExtKeyUsage: []x509.ExtKeyUsage{
			x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth,
		}}
	// Ed25519 needs no randomness, and so all make the same.
	signed, _ := x509.CreateCertificate(nil, template, template, key.Public(), key)
	certificate, err := x509.ParseCertificate(signed)
	if err != nil {
		panic(err) // only a bad template fails, and ours is constant
	}
	pool := x509.NewCertPool()
	pool.AddCert(certificate)
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{
		{Certificate: [][]byte{signed}, PrivateKey: key},
	},
		ServerName: peerName, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

func (p *peers) prepare() {
	p.once.Do(func() {
		var protocols http.Protocols
		protocols.SetHTTP2(true)
		// Pings end the exchanges with a frozen member as its lease runs out. A small window keeps a slow viewer's
		// frames fresh.
		h2 := &http.HTTP2Config{SendPingTimeout: renewEvery, PingTimeout: lease - renewEvery,
			MaxConcurrentStreams:      1000,
			MaxReceiveBufferPerStream: 256 << 10, MaxReceiveBufferPerConnection: 4<<20 - 1}
		p.server = &http.Server{Handler: p.handler, TLSConfig: credential(p.secret), Protocols: &protocols, HTTP2: h2,
			ReadHeaderTimeout: lease,
			ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug)}
		// The window of a connection is left large here, since many screens share it.
		asking := *h2
		asking.MaxReceiveBufferPerConnection = 0
		p.transport = &http.Transport{
			TLSClientConfig:     credential(p.secret),
			Protocols:           &protocols,
			HTTP2:               &asking,
			DialContext:         (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
			TLSHandshakeTimeout: 2 * time.Second,
			IdleConnTimeout:     time.Minute,
		}
	})
}

func (p *peers) post(ctx context.Context, url string, body io.Reader) (*http.Response, error) {
	p.prepare()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return nil, err
	}
	return p.transport.RoundTrip(request)
}

// address is where this member listens, or "" while it does not.
func (p *peers) address() string {
	if bound := p.bound.Load(); bound != nil {
		return *bound
	}
	return ""
}

func (p *peers) close(ctx context.Context) {
	if p.address() != "" {
		p.transport.CloseIdleConnections()
		_ = p.server.Shutdown(ctx) // lets the last replies out
		_ = p.server.Close()
	}
}

func (m *Member) listen(ctx context.Context) error {
	p, address := m.peers, m.config.Address
	if p.address() != "" {
		return nil
	}
	own, err := m.ownHost(ctx)
	if err != nil {
		return err
	}
	if address == "" {
		address = net.JoinHostPort(own, "0")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("OPENBOT_PEER_ADDRESS: %w", err)
	}
	p.prepare()
	go func() { _ = p.server.ServeTLS(listener, "", "") }()
	p.bound.Store(new(onHostOf(net.JoinHostPort(own, "0"), listener.Addr().String())))
	slog.Info("listening for other replicas", "address", p.address())
	return nil
}

// ownHost is the address by which this server reaches the database, and so most likely one by which the others reach
// it.
func (m *Member) ownHost(ctx context.Context) (string, error) {
	conn, err := m.store.Pool.Acquire(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Release()
	if local, ok := conn.Conn().PgConn().Conn().LocalAddr().(*net.TCPAddr); ok {
		return local.IP.String(), nil
	}
	return "127.0.0.1", nil
}

// onHostOf gives an address that names no interface, such as 0.0.0.0:3001, the host of another.
func onHostOf(other, address string) string {
	host, _, _ := net.SplitHostPort(other)
	if bound, err := netip.ParseAddrPort(address); err == nil && bound.Addr().IsUnspecified() && host != "" {
		return net.JoinHostPort(host, fmt.Sprint(bound.Port()))
	}
	return address
}
