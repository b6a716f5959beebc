// Package mail lets people write to coworkers by mail. It reads one mailbox over IMAP and answers over SMTP.
// A From line proves nothing, so a message counts as its sender's only if the receiving server says that it passed
// DMARC. Nothing is ever approved by mail.
package mail

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	netmail "net/mail"
	"net/netip"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

// Account is the mailbox, as an administrator has set it up.
type Account struct {
	Address string
	// IMAP and SMTP are a host and a port each.
	IMAP, SMTP string
	// Verifier is the name with which the receiving server begins its Authentication-Results header.
	Verifier string
	Username string
	Password string
	// With a TokenURL it signs in by OAuth: with the RefreshToken if there is one, and else as the client itself.
	TokenURL, ClientID, ClientSecret, RefreshToken, Scope string
}

// Network is how the mail servers are reached.
type Network struct {
	// Dial and Client must go through the address guard.
	Dial   func(ctx context.Context, hostport string) (net.Conn, error)
	Client *http.Client
	TLS    *tls.Config
}

// mailbox is an account that is ready to use.
type mailbox struct {
	Account
	network Network
}

func (a Account) check() error {
	if parsed, err := netmail.ParseAddress(a.Address); err != nil || parsed.Address != a.Address ||
		strings.Contains(a.Address, "+") {
		return fault.Field(AddressField, "Give the mailbox's address alone, with no name and no +.")
	}
	if !hasPort(a.IMAP) {
		return fault.Field("imap", "Give the server with its port, such as imap.example.com:993.")
	}
	if !hasPort(a.SMTP) {
		return fault.Field("smtp", "Give the server with its port, such as smtp.example.com:587.")
	}
	if a.Verifier == "" || strings.ContainsAny(a.Verifier, " ;=") {
		return fault.Field("verifier",
			"Give only the first word of the Authentication-Results header, such as mx.google.com.")
	}
	if a.TokenURL == "" && a.Password == "" {
		return fault.Field("password", "Give a password, or fill in the fields for OAuth.")
	}
	address, ok := web.Parse(a.TokenURL)
	if a.TokenURL != "" && (!ok || a.ClientID == "" || address.Scheme != "https" && !isLoopback(address.Hostname())) {
		return fault.Field("tokenUrl", "OAuth needs a token address that starts with https://, and a client id.")
	}
	return nil
}

func hasPort(server string) bool {
	host, port, err := net.SplitHostPort(server)
	return err == nil && host != "" && port != ""
}

func (a Account) username() string {
	if a.Username == "" {
		return a.Address
	}
	return a.Username
}

// secret returns the password, or a new access token.
func (m mailbox) secret(ctx context.Context) (string, error) {
	if m.TokenURL == "" {
		return m.Password, nil
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, m.network.Client)
	client := clientcredentials.Config{
		ClientID: m.ClientID, ClientSecret: m.ClientSecret, TokenURL: m.TokenURL, Scopes: strings.Fields(m.Scope),
		AuthStyle: oauth2.AuthStyleInParams,
	}
	if m.RefreshToken != "" {
		client.EndpointParams = map[string][]string{"grant_type": {"refresh_token"}, "refresh_token": {m.RefreshToken}}
	}
	token, err := client.Token(ctx)
	if err != nil {
		return "", fault.New(fault.Unavailable,
			"No OAuth token was given: %.300v. Check the client's id, its secret and the refresh token.",
			web.Cause(err))
	}
	return token.AccessToken, nil
}

// security is how a connection is encrypted.
type security int

const (
	startTLS security = iota
	implicitTLS
	plain
)

// securityOf requires TLS of every server but one on this machine.
func securityOf(server string) security {
	host, port, _ := net.SplitHostPort(server)
	switch {
	case port == "993" || port == "465":
		return implicitTLS
	case isLoopback(host):
		return plain
	}
	return startTLS
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (n Network) tlsFor(server string) *tls.Config {
	config := n.TLS.Clone()
	config.ServerName, _, _ = net.SplitHostPort(server)
	return config
}

func (n Network) connect(ctx context.Context, server string) (net.Conn, error) {
	conn, err := n.Dial(ctx, server)
	if err != nil || securityOf(server) != implicitTLS {
		return conn, err
	}
	secured := tls.Client(conn, n.tlsFor(server))
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}
