package inside

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/link"
)

// recorder is a log that several goroutines write.
type recorder struct {
	sync.Mutex
	bytes.Buffer
}

func (r *recorder) Write(p []byte) (int, error) {
	r.Lock()
	defer r.Unlock()
	return r.Buffer.Write(p)
}

// Whatever a program sends and a site answers, a site gets only requests for the host that was judged,
// it cannot pass for the proxy, and the proxy neither panics nor hangs. The sites are pipes: nothing is dialled.
func FuzzProxy(f *testing.F) {
	const plain = "HTTP/1.1 200 OK\r\nOpenbot-Proxy: refused\r\nContent-Length: 2\r\n\r\nhi"
	for _, seed := range [][2]string{
		{"GET http://a.test/x%2Fy/a|b?q=%zz HTTP/1.1\r\nHost: denied.test\r\n\r\n", plain},
		{"GET http://me@a.test:81//denied.test/ HTTP/1.0\r\nConnection: Host\r\n\r\n", "HTTP/1.0 302 Found\r\nLocation: /\r\n\r\n"},
		{"POST http://[::1]/ HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n1\r\nx\r\n0\r\n\r\nGET http://denied.test/ HTTP/1.1\r\nHost: a\r\n\r\n", plain},
		{"PUT http://a.test/ HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx", "HTTP/1.1 103 Early Hints\r\nOpenbot-Proxy: refused\r\n\r\n" + plain},
		{"GET http://a.test/ HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", "HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nOpenbot-Proxy: failed\r\n\r\nx"},
		{"GET http://a.test/ HTTP/1.1\r\nHost: a\r\n\r\n", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: Openbot-Proxy\r\n\r\n0\r\nOpenbot-Proxy: refused\r\n\r\n"},
		{"GET http://a.test/ HTTP/1.1\r\nHost: a\r\n\r\n", "HTTP/1.1 042 Odd\r\n\r\n"},
		{"GET http://t\xff\xff\xffm/ HTTP/1.0\r\n\r\n", plain},
		{"CONNECT a.test HTTP/1.1\r\n\r\n", plain},
		{"CONNECT denied.test:443 HTTP/1.1\r\n\r\n", plain},
		{"OPTIONS * HTTP/1.1\r\nHost: a.test\r\n\r\n", ""},
	} {
		f.Add(seed[0], seed[1])
	}
	socket := filepath.Join(f.TempDir(), "s")
	f.Fuzz(func(t *testing.T, request, answer string) {
		var complaints, strays recorder
		quiet.SetOutput(&complaints)
		defer quiet.SetOutput(io.Discard)
		tunnels := strings.Contains(request, http.MethodConnect)

		near, far := net.Pipe()
		server := link.Server(near)
		computers.Dial.HandleStream(server, func(_ context.Context, hostport string) (struct{}, func(net.Conn), error) {
			if strings.Contains(hostport, "denied") {
				return struct{}{}, nil, link.Errorf(link.Refused, "a rule denies it")
			}
			return struct{}{}, func(stream net.Conn) {
				if !tunnels {
					if got, err := http.ReadRequest(bufio.NewReader(stream)); err == nil && !sameHost(got.Host, hostport) {
						_, _ = io.WriteString(&strays, got.Host+" by way of "+hostport)
					}
				}
				_, _ = io.WriteString(stream, answer)
			}, nil
		})
		go server.Serve(t.Context())
		listener, err := net.Listen("unix", socket)
		require.NoError(t, err)
		defer listener.Close()
		defer startProxy(link.Compartment(far), computers.Shell, listener, "").close()

		client, err := net.Dial("unix", socket)
		require.NoError(t, err)
		defer client.Close()
		// A client that stops sending cancels its request, so one that is whole gets its answer first.
		sent, incomplete := http.ReadRequest(bufio.NewReader(strings.NewReader(request)))
		if incomplete == nil {
			_, incomplete = io.Copy(io.Discard, sent.Body)
		}
		go func() {
			_, _ = io.WriteString(client, request)
			if incomplete != nil || !strings.Contains(request, "\r\n\r\n") {
				_ = client.(*net.UnixConn).CloseWrite()
			}
		}()
		for reader := bufio.NewReader(client); ; {
			response, err := http.ReadResponse(reader, sent)
			if err != nil || tunnels && response.StatusCode == http.StatusOK {
				break
			}
			body, _ := io.ReadAll(response.Body)
			switch cmp.Or(response.Header.Get(ownHeader), response.Trailer.Get(ownHeader)) {
			case "":
			case string(link.Refused):
				assert.True(t, response.StatusCode == http.StatusForbidden && strings.HasPrefix("a rule denies it\n", string(body)), "%s %q", response.Status, body)
			default:
				assert.Equal(t, http.StatusBadGateway, response.StatusCode)
			}
			if response.StatusCode >= 200 || response.StatusCode == http.StatusSwitchingProtocols {
				break
			}
		}
		complaints.Lock()
		defer complaints.Unlock()
		assert.NotContains(t, complaints.String(), "panic serving")
		strays.Lock()
		defer strays.Unlock()
		assert.Empty(t, strays.String())
	})
}

// sameHost reports whether a Host header names the address that was dialled. The client leaves out a host that it cannot spell.
func sameHost(header, hostport string) bool {
	named := url.URL{Host: header}
	dialled := url.URL{Host: hostport}
	withoutZone, _, _ := strings.Cut(dialled.Hostname(), "%")
	return header == "" || strings.EqualFold(named.Hostname(), withoutZone) && cmp.Or(named.Port(), "80") == dialled.Port()
}
