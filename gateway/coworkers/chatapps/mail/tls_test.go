package mail

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveSMTP takes any password, and offers STARTTLS if it has a config.
func serveSMTP(conn net.Conn, config *tls.Config, sentInClear *atomic.Bool) {
	defer conn.Close()
	text := textproto.NewConn(conn)
	for reply := "220 ready"; text.PrintfLine("%s", reply) == nil; {
		line, err := text.ReadLine()
		if line == "STARTTLS" {
			_ = text.PrintfLine("220 go on")
			conn = tls.Server(conn, config)
			text = textproto.NewConn(conn)
			line, err = text.ReadLine()
		}
		_, encrypted := conn.(*tls.Conn)
		switch verb, _, _ := strings.Cut(line, " "); {
		case err != nil, verb == "QUIT":
			return
		case verb == "AUTH":
			sentInClear.Store(!encrypted)
			reply = "235 welcome"
		case config != nil && !encrypted:
			reply = "250-hello\r\n250 STARTTLS"
		default:
			reply = "250-hello\r\n250 AUTH PLAIN LOGIN"
		}
	}
}

func TestAPasswordLeavesOnlyOverTLSToTheServerThatWasNamed(t *testing.T) {
	// Its certificate is for example.com.
	issuer := httptest.NewTLSServer(nil)
	defer issuer.Close()
	certified := &tls.Config{Certificates: issuer.TLS.Certificates}
	users, user := imapmemserver.New(), imapmemserver.NewUser(account.Address, "password")
	require.NoError(t, user.Create("INBOX", nil))
	users.AddUser(user)

	var sentInClear atomic.Bool
	local := map[string]string{}
	for port, offered := range map[string]*tls.Config{"993": nil, "143": certified, "1143": nil, "465": nil, "587": certified, "25": nil} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		local[port] = listener.Addr().String()
		if port == "993" || port == "465" {
			listener = tls.NewListener(listener, certified)
		}
		go func() {
			if strings.HasSuffix(port, "3") {
				_ = imapserver.New(&imapserver.Options{
					TLSConfig: offered, InsecureAuth: true,
					NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
						return users.NewSession(), nil, nil
					},
				}).Serve(listener)
			}
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go serveSMTP(conn, offered, &sentInClear)
			}
		}()
	}
	network := Network{
		TLS: issuer.Client().Transport.(*http.Transport).TLSClientConfig,
		Dial: func(_ context.Context, server string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(server)
			return net.Dial("tcp", local[port])
		},
	}
	for _, c := range []struct{ imap, smtp, problem string }{
		{"example.com:993", "example.com:465", ""},
		{"example.com:143", "example.com:587", ""},
		{"example.com:1143", "example.com:587", "did not start TLS"},
		{"example.com:993", "example.com:25", "does not support STARTTLS"},
		{"other.test:993", "example.com:465", "certificate"},
		{"example.com:993", "other.test:587", "certificate"},
	} {
		a := adapter{mailbox: mailbox{Account{Address: account.Address, Password: "password", IMAP: c.imap, SMTP: c.smtp}, network}}
		if _, err := a.Test(t.Context()); c.problem == "" {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, c.problem, c)
		}
	}
	assert.False(t, sentInClear.Load())
}
