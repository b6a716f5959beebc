package shellproxy

import (
	"bytes"
	"net"
	"regexp"
	"sync"
)

// protocol is what a connection's first bytes show it to carry.
type protocol int

const (
	nothing protocol = iota // it ended first
	plainHTTP
	tlsHello
	other
)

const maxRequestLine = 64 << 10

var (
	requestLine = regexp.MustCompile(`^[A-Za-z_-]{1,32} [^\x00-\x20]+ HTTP/1\.[01]\r?\n`)
	// requestStart matches what more bytes could make into a requestLine.
	requestStart = regexp.MustCompile(`^[A-Za-z_-]{1,32}( [^\x00-\x20]*( [HTP/.01]{0,8}\r?)?)?$`)
)

// sniff waits until either side has spoken. In HTTP and TLS that is the client.
func sniff(client, remote *peeker) protocol {
	select {
	case <-client.spoke:
	case <-remote.spoke:
		// A web server may answer a connection that stays idle with a 408.
		if len(remote.first) == 0 || bytes.HasPrefix(remote.first, []byte("HTTP/1.")) {
			return nothing
		}
		return other
	}
	for len(client.first) > 0 {
		if spoken, known := classify(client.first); known {
			return spoken
		}
		if !client.readMore() {
			break
		}
	}
	return nothing
}

// classify tells a protocol by a client's first bytes, unless it needs more of them.
func classify(first []byte) (spoken protocol, known bool) {
	const handshakeRecord = 0x16
	switch {
	case first[0] == handshakeRecord:
		return tlsHello, true
	case requestLine.Match(first):
		return plainHTTP, true
	}
	return other, len(first) > maxRequestLine || !requestStart.Match(first)
}

// peeker is a connection whose first bytes can be looked at before they are read.
type peeker struct {
	net.Conn
	// spoke is closed when first has bytes, or the connection has ended.
	spoke chan struct{}

	reading sync.Mutex
	first   []byte
	err     error
}

func newPeeker(conn net.Conn) *peeker {
	p := &peeker{Conn: conn, spoke: make(chan struct{})}
	go func() {
		defer close(p.spoke)
		p.readMore()
	}()
	return p
}

func (p *peeker) readMore() bool {
	if p.err != nil {
		return false
	}
	more := make([]byte, 4096)
	var n int
	for n == 0 && p.err == nil {
		n, p.err = p.Conn.Read(more)
	}
	p.first = append(p.first, more[:n]...)
	return n > 0
}

func (p *peeker) silent() bool {
	select {
	case <-p.spoke:
		return false
	default:
		return true
	}
}

func (p *peeker) Read(into []byte) (int, error) {
	<-p.spoke
	p.reading.Lock()
	defer p.reading.Unlock()
	if len(p.first) > 0 {
		n := copy(into, p.first)
		p.first = p.first[n:]
		return n, nil
	}
	if p.err != nil {
		return 0, p.err
	}
	return p.Conn.Read(into)
}
