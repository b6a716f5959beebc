package browser

import (
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"openbot/computers/browser/devtools"
)

// Traffic is the requests that pages have under way. The proxy, which cannot read TLS, learns
// from it what is at stake when a connection ends. The zero value is ready for use.
type Traffic struct {
	mu       sync.Mutex
	requests map[network.RequestID]*openRequest
	changed  chan struct{}
}

type openRequest struct {
	hostport string
	began    time.Time
	// unansweredWrite is set for a method such as POST, until the answer begins.
	unansweredWrite bool

	frame    *frame
	commits  int // the frame's count when the request began
	document bool
}

// Open reports whether any request to hostport is under way.
func (t *Traffic) Open(hostport string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.requests {
		if r.hostport == hostport {
			return true
		}
	}
	return false
}

// UnansweredWrite reports whether a write to hostport that began before a time
// is unanswered, and stays so for as long as patience lasts.
func (t *Traffic) UnansweredWrite(hostport string, before time.Time, patience time.Duration) bool {
	for timeout := time.After(patience); ; {
		unanswered, changed := t.unansweredWrite(hostport, before)
		if !unanswered {
			return false
		}
		select {
		case <-changed:
		case <-timeout:
			return true
		}
	}
}

func (t *Traffic) unansweredWrite(hostport string, before time.Time) (bool, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.requests {
		if r.unansweredWrite && r.hostport == hostport && r.began.Before(before) {
			return true, t.changed
		}
	}
	return false, nil
}

// changeTraffic applies an event, and forgets the requests of documents that are gone, whose end is never announced.
func (b *browser) changeTraffic(change func(requests map[network.RequestID]*openRequest)) {
	t := b.Traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests == nil {
		t.requests = map[network.RequestID]*openRequest{}
	} else {
		close(t.changed)
	}
	t.changed = make(chan struct{})
	change(t.requests)
	maps.DeleteFunc(t.requests, func(_ network.RequestID, r *openRequest) bool {
		since := r.frame.commits - r.commits
		return b.frames[r.frame.id] != r.frame || since > 1 || since == 1 && !r.document
	})
}

// trafficEvent is the little that Traffic needs of the network's events.
type trafficEvent struct {
	request
	Request struct {
		URL    string `json:"url"`
		Method string `json:"method"`
	} `json:"request"`
	StatusCode int `json:"statusCode"`
}

func (b *browser) followTraffic() {
	on := func(event string, handle func(*trafficEvent)) {
		devtools.On(b.Conn, cdp.Event[trafficEvent]{Method: event}, func(_ devtools.Session, e *trafficEvent) { handle(e) })
	}
	on(network.RequestWillBeSent.Method, func(e *trafficEvent) {
		if f := b.frames[e.FrameID]; f != nil && e.Type != network.ResourceTypeDocument {
			b.beginRequest(e.ID, f, e.Request.Method, e.Request.URL, false)
		}
	})
	on(network.ResponseReceived.Method, b.answerRequest)
	// This one comes even while the page is too busy to hear the answer.
	on(network.ResponseReceivedExtraInfo.Method, func(e *trafficEvent) {
		redirect := e.StatusCode >= http.StatusMultipleChoices && e.StatusCode < http.StatusBadRequest
		if !redirect {
			b.answerRequest(e)
		}
	})
	on(network.LoadingFinished.Method, b.endRequest)
	on(network.LoadingFailed.Method, b.endRequest)
}

func (b *browser) beginRequest(id network.RequestID, f *frame, method, address string, document bool) {
	r := &openRequest{hostport: hostPort(address), began: time.Now(), frame: f, commits: f.commits, document: document}
	r.unansweredWrite = isWrite(method)
	b.changeTraffic(func(requests map[network.RequestID]*openRequest) { requests[id] = r })
}

func (b *browser) answerRequest(e *trafficEvent) {
	b.changeTraffic(func(requests map[network.RequestID]*openRequest) {
		if r := requests[e.ID]; r != nil {
			r.unansweredWrite = false
		}
	})
}

func (b *browser) endRequest(e *trafficEvent) {
	b.changeTraffic(func(requests map[network.RequestID]*openRequest) { delete(requests, e.ID) })
}

func isWrite(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

func hostPort(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), portOf(u))
}
