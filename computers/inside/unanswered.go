package inside

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"openbot/computers/browser"
)

// When a connection that it has used before ends with no answer, Chromium sends the request again
// on another, also a POST that the site has acted on. It does not after an answer that it cannot read.
const (
	unreadableHTTP = "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
	unreadableTLS  = "\xff\xff\xff\xff\xff\xff\xff\xff"
	// maxControlBytes is the most that a site sends short of an answer, such as HTTP/2's acknowledgements.
	maxControlBytes = 128
)

func unanswered(hostport string) error {
	return fmt.Errorf("the connection to %s ended with no answer, and %w", hostport, browser.ErrUnanswered)
}

// failLoad ends a browser's plain request so that it counts as a failed load, where a 502 would be shown as the site's
// page.
func (p *proxy) failLoad(w http.ResponseWriter, r *http.Request) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer client.Close()
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return
	}
	if hostport := addressOf(r, "80"); p.failure(hostport) == nil && r.Context().Err() == nil {
		p.recordFailure(hostport, unanswered(hostport))
	}
	_, _ = io.WriteString(client, unreadableHTTP)
}

// browserTunnel is a browser's tunnel. If the site ends it while a write is unanswered, by closing or by
// TLS's alert for that, it ends in unreadable bytes instead. Only the records' headers are read.
type browserTunnel struct {
	net.Conn
	proxy    *proxy
	hostport string

	// heard counts what the site has sent since the browser last did, at the time spoke.
	heard atomic.Int64
	spoke atomic.Pointer[time.Time]

	site   *bufio.Reader
	begun  bool
	plain  bool // it carries no TLS
	left   int  // of the record that is being passed on
	ending io.Reader
}

// What is visible of a TLS record.
const (
	recordHeader    = 5
	maxRecord       = recordHeader + 1<<14 + 2048
	recordAlert     = 21
	recordHandshake = 22
	recordData      = 23
	// hiddenAlert is the size of an alert in TLS 1.3, which looks like two bytes of data.
	hiddenAlert = recordHeader + 2 + 1 + 16
)

const (
	// closeFollows is how soon after its alert a site closes, unless it waits for the browser's.
	closeFollows = 200 * time.Millisecond
	// eventLag is how long the browser may take to report a request or its answer.
	eventLag = 2 * time.Second
)

func (p *proxy) newBrowserTunnel(remote net.Conn, hostport string) *browserTunnel {
	g := &browserTunnel{Conn: remote, proxy: p, hostport: hostport, site: bufio.NewReaderSize(remote, maxRecord)}
	g.spoke.Store(new(time.Time))
	return g
}

func (g *browserTunnel) Write(p []byte) (int, error) {
	g.heard.Store(0)
	g.spoke.Store(new(time.Now()))
	return g.Conn.Write(p)
}

func (g *browserTunnel) Read(p []byte) (int, error) {
	if g.left == 0 && g.ending == nil && !g.plain {
		if err := g.nextRecord(); err != nil {
			return 0, err
		}
	}
	switch {
	case g.ending != nil:
		return g.ending.Read(p)
	case g.plain:
		return g.site.Read(p)
	}
	n, err := g.site.Read(p[:min(len(p), g.left)])
	g.left -= n
	return n, err
}

// nextRecord waits for a whole record, and sets left, plain or ending.
func (g *browserTunnel) nextRecord() error {
	if !g.begun {
		first, err := g.site.Peek(1)
		if err != nil {
			return err
		}
		g.begun = true
		g.plain = first[0] != recordHandshake
	}
	if g.plain {
		return nil
	}
	record, err := g.site.Peek(recordHeader)
	if err == nil {
		record, err = g.site.Peek(recordHeader + int(binary.BigEndian.Uint16(record[3:])))
	}
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		g.plain = true
	case errors.Is(err, io.EOF) && g.cutsWrite(true), err == nil && g.isCuttingAlert(record):
		g.proxy.recordFailure(g.hostport, unanswered(g.hostport))
		g.ending = strings.NewReader(unreadableTLS)
	case err != nil:
		return err
	default:
		g.left = len(record)
		g.heard.Add(int64(len(record)))
	}
	return nil
}

// isCuttingAlert reports whether a record ends the session while a write is unanswered.
func (g *browserTunnel) isCuttingAlert(record []byte) bool {
	size := len(record)
	certain := record[0] == recordAlert
	if !certain && (record[0] != recordData || size != hiddenAlert) {
		return false
	}
	if !g.awaitsWrite(0) && !g.mayHideWrite() {
		return false
	}
	_ = g.SetReadDeadline(time.Now().Add(closeFollows))
	_, err := g.site.Peek(size + 1)
	_ = g.SetReadDeadline(time.Time{})
	return err != nil && g.cutsWrite(certain || errors.Is(err, io.EOF))
}

// cutsWrite reports whether the end of the tunnel, which may be only likely, leaves a write unanswered.
func (g *browserTunnel) cutsWrite(certain bool) bool {
	heard := g.heard.Load()
	if !certain && heard > maxControlBytes {
		return false
	}
	// What the site has sent may be the answer, which the browser has yet to report.
	patience := eventLag
	if heard == 0 {
		patience = 0
	}
	if g.awaitsWrite(0) {
		return g.awaitsWrite(patience)
	}
	return certain && g.mayHideWrite()
}

// awaitsWrite reports whether a write that may have gone through this tunnel stays unanswered while patience lasts.
func (g *browserTunnel) awaitsWrite(patience time.Duration) bool {
	return g.proxy.traffic.UnansweredWrite(g.hostport, g.spoke.Load().Add(eventLag), patience)
}

// mayHideWrite reports whether an answer is due to a request that the browser has not reported, such as
// a worker's. If it has reported one, that is a read, which Chromium should be left to repeat.
func (g *browserTunnel) mayHideWrite() bool {
	return g.heard.Load() <= maxControlBytes && !g.proxy.traffic.Open(g.hostport)
}
