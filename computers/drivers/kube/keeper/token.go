package keeper

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"net"
	"time"

	"openbot/computers/link"
)

const handshakeTimeout = 10 * time.Second

// Token proves one side of one pod's link to the other. It is a private key that stays in the
// memory of the process that made it: the other side, and the cluster, learn only its Name.
// The server's Name goes in the pod's arguments, and the keeper's is read from the pod's log.
type Token struct {
	Name        string
	certificate tls.Certificate
}

// NewToken makes a token.
func NewToken() (Token, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Token{}, err
	}
	blank := &x509.Certificate{}
	signed, err := x509.CreateCertificate(rand.Reader, blank, blank, public, private)
	return Token{hex.EncodeToString(public), tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}}, err
}

// tlsConfig is TLS with none but the holder of the token that has that name.
func (t Token) tlsConfig(name string) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{t.certificate}, SessionTicketsDisabled: true,
		// The key is compared, in place of a chain of certificates.
		ClientAuth: tls.RequireAnyClientCert, InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			key, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey)
			if !ok || hex.EncodeToString(key) != name {
				return errors.New("the other side does not have the pod's token")
			}
			return nil
		},
	}
}

// Dial connects to the keeper whose token has that name. ctx covers the dialling only.
func (t Token) Dial(ctx context.Context, address, name string) (*link.Conn, error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: handshakeTimeout}, Config: t.tlsConfig(name)}
	secured, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn := link.Server(secured)
	go serveWithPings(context.Background(), conn)
	return conn, nil
}

// accept returns the first connection from the holder of the token that has that name, and closes the listener.
func (t Token) accept(ctx context.Context, listener net.Listener, name string) (net.Conn, error) {
	defer listener.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	proved := make(chan net.Conn)
	greet := func(conn *tls.Conn) {
		limited, cancel := context.WithTimeout(ctx, handshakeTimeout)
		defer cancel()
		if conn.HandshakeContext(limited) == nil {
			select {
			case proved <- conn:
				return
			case <-ctx.Done():
			}
		}
		_ = conn.Close()
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				cancel()
				return
			}
			go greet(tls.Server(conn, t.tlsConfig(name)))
		}
	}()
	select {
	case conn := <-proved:
		return conn, nil
	case <-ctx.Done():
		return nil, errors.New("the server did not come")
	}
}
