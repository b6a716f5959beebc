// Package shellproxy reads a command's connections on the server. It opens their TLS with an authority that only
// shell compartments trust, verifies the site's real certificate, and has each HTTP request judged before it
// leaves. It puts API keys in place of their placeholders, and takes them out of answers. It knows no policy.
package shellproxy

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"time"

	"openbot/computers/link"
	"openbot/computers/mask"
	"openbot/gateway/policy/requests"
)

const (
	http1            = "http/1.1"
	handshakeTimeout = 30 * time.Second
)

// Judge decides what one connection may carry. Its methods may wait for a person.
// The message of an error is for the command to read.
type Judge interface {
	Request(ctx context.Context, request requests.Raw) (Permit, error)
	// Tunnel is asked before a connection carries anything but HTTP. The address is a URL.
	Tunnel(ctx context.Context, address string) (Permit, error)
	// Failed is told why the site could not be reached securely.
	Failed(reason string)
}

// Permit lets one request or tunnel leave.
type Permit struct {
	// Keys are those for the host that was dialled.
	Keys []Key
	// Secrets must not be in the part of the body that the judge has not read.
	Secrets mask.Matcher
	// Report, if set, is called once, with whether anything was sent.
	Report func(sent bool)
}

func (p Permit) report(sent bool) {
	if p.Report != nil {
		p.Report(sent)
	}
}

// Site is the far end of a command's connection.
type Site struct {
	HostPort string
	// Dial makes a connection to it.
	Dial func(context.Context) (net.Conn, error)
	// TLS has the authorities by which its certificate is verified.
	TLS *tls.Config
}

func (s Site) name() string {
	host, _, _ := net.SplitHostPort(s.HostPort)
	return strings.TrimRight(strings.ToLower(host), ".")
}

// handshake begins TLS on a connection to the site, and closes that if it fails.
func (s Site) handshake(ctx context.Context, conn net.Conn, protocols []string) (*tls.Conn, error) {
	config := s.TLS.Clone()
	config.ServerName = s.name()
	config.NextProtos = protocols
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

// Open connects to a site, and returns the command's end of the connection. ctx bounds only the connecting.
func Open(ctx context.Context, authority *Authority, site Site, judge Judge) (net.Conn, error) {
	remote, err := site.Dial(ctx)
	if err != nil {
		return nil, err
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	near, far := net.Pipe()
	end := func() {
		cancel()
		_ = remote.Close()
		_ = far.Close()
	}
	c := &connection{authority: authority, site: site, judge: judge}
	go func() {
		defer end()
		c.serve(life, newPeeker(far), newPeeker(remote))
	}()
	return &closeHook{near, end}, nil
}

// closeHook is a connection that calls closed when it is closed.
type closeHook struct {
	net.Conn
	closed func()
}

func (c *closeHook) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

// connection is one connection of a command.
type connection struct {
	authority *Authority
	site      Site
	judge     Judge
	// secure is set once its TLS has been opened.
	secure bool
}

func (c *connection) serve(ctx context.Context, client, remote *peeker) {
	switch spoken := sniff(client, remote); {
	case spoken == nothing:
	case spoken == plainHTTP:
		c.serveHTTP(ctx, client, remote)
	case spoken == tlsHello && !c.secure:
		c.openTLS(ctx, client, remote)
	default:
		c.tunnel(ctx, client, remote)
	}
}

// openTLS shakes hands with both sides, and serves what is inside.
func (c *connection) openTLS(ctx context.Context, client, remote *peeker) {
	var site *tls.Conn
	var siteErr error
	command := tls.Server(client, &tls.Config{
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			// A program that can speak HTTP/1.1 must. Any other agrees on its protocol with the site.
			protocols := hello.SupportedProtos
			if slices.Contains(protocols, http1) {
				protocols = []string{http1}
			}
			site, siteErr = c.site.handshake(ctx, remote, protocols)
			certificate, err := c.authority.Issue(c.site.name())
			config := &tls.Config{Certificates: []tls.Certificate{*certificate}, SessionTicketsDisabled: true}
			if siteErr == nil && site.ConnectionState().NegotiatedProtocol != "" {
				config.NextProtos = []string{site.ConnectionState().NegotiatedProtocol}
			}
			return config, err
		},
	})
	if command.HandshakeContext(ctx) != nil {
		if ctx.Err() == nil {
			c.judge.Failed("A program broke off its TLS handshake. It must trust the authorities in $SSL_CERT_FILE. " +
				"If it pins a certificate, an administrator can exempt the host.")
		}
		return
	}
	defer command.Close()
	c.secure = true
	if siteErr != nil {
		c.explainTLS(ctx, command, siteErr)
		return
	}
	c.serve(ctx, newPeeker(command), newPeeker(site))
}

func (c *connection) tunnel(ctx context.Context, client, remote net.Conn) {
	permit, err := c.judge.Tunnel(ctx, c.origin()+"/")
	if err != nil {
		return
	}
	permit.report(ctx.Err() == nil)
	link.Join(ctx, client, remote)
}

func (c *connection) scheme() string {
	if c.secure {
		return "https"
	}
	return "http"
}

func (c *connection) origin() string { return c.scheme() + "://" + c.site.HostPort }
