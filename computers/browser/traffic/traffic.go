// Package traffic follows the requests that pages have under way. The proxy, which
// cannot read TLS, learns from it what is at stake when a connection ends.
package traffic

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"openbot/computers/browser/devtools"
)

// Table is the requests that are under way. The zero value is ready for use.
type Table struct {
	mu       sync.Mutex
	requests map[network.RequestID]*openRequest
	changed  chan struct{}
}

type openRequest struct {
	hostport string
	began    time.Time
	// unansweredWrite is set for a method such as POST, until the answer begins.
	unansweredWrite bool
	abandoned       func() bool
}

// Has reports whether a request is under way.
func (t *Table) Has(id network.RequestID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests[id] != nil
}

// Open reports whether any request to hostport is under way.
func (t *Table) Open(hostport string) bool {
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
func (t *Table) UnansweredWrite(hostport string, before time.Time, patience time.Duration) bool {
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

func (t *Table) unansweredWrite(hostport string, before time.Time) (bool, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.requests {
		if r.unansweredWrite && r.hostport == hostport && r.began.Before(before) {
			return true, t.changed
		}
	}
	return false, nil
}

// change applies an event, and forgets the requests of documents that are gone, whose end is never announced.
func (t *Table) change(apply func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests == nil {
		t.requests = map[network.RequestID]*openRequest{}
	} else {
		close(t.changed)
	}
	t.changed = make(chan struct{})
	apply()
	maps.DeleteFunc(t.requests, func(_ network.RequestID, r *openRequest) bool { return r.abandoned() })
}

// Begin adds a request. Abandoned reports whether its document has gone, and is called under the connection's lock.
func (t *Table) Begin(id network.RequestID, hostport string, write bool, abandoned func() bool) {
	r := &openRequest{hostport: hostport, began: time.Now(), unansweredWrite: write, abandoned: abandoned}
	t.change(func() { t.requests[id] = r })
}

// event is the little that is needed of the network's events.
type event struct {
	ID         network.RequestID `json:"requestId"`
	StatusCode int               `json:"statusCode"`
}

// Follow keeps up with the answers to the requests, and their ends.
func (t *Table) Follow(conn *devtools.Conn) {
	on := func(name string, handle func(*event)) {
		devtools.On(conn, cdp.Event[event]{Method: name}, func(_ devtools.Session, e *event) { handle(e) })
	}
	on(network.ResponseReceived.Method, t.answer)
	// This one comes even while the page is too busy to hear the answer.
	on(network.ResponseReceivedExtraInfo.Method, func(e *event) {
		redirect := e.StatusCode >= http.StatusMultipleChoices && e.StatusCode < http.StatusBadRequest
		if !redirect {
			t.answer(e)
		}
	})
	on(network.LoadingFinished.Method, t.end)
	on(network.LoadingFailed.Method, t.end)
}

func (t *Table) answer(e *event) {
	t.change(func() {
		if r := t.requests[e.ID]; r != nil {
			r.unansweredWrite = false
		}
	})
}

func (t *Table) end(e *event) { t.End(e.ID) }

// End forgets a request that is over, or has not left.
func (t *Table) End(id network.RequestID) {
	t.change(func() { delete(t.requests, id) })
}
