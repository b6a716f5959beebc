// Package devtools speaks Chromium's DevTools protocol over chromedp's pipe, with
// cdproto's typed commands. Unlike chromedp's sessions it pipelines commands and
// delivers the events of all targets in the order in which they happened.
//
// A Conn is a monitor. Event handlers run with its lock held, every function here
// must be called with it held, and only waiting lets go of it; so that one lock
// also guards whatever the caller keeps about the browser.
package devtools

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ErrClosed means that the browser closed its pipe.
var ErrClosed = errors.New("the browser has exited")

// Conn is the connection to one browser.
type Conn struct {
	sync.Mutex
	changed  sync.Cond
	pipe     *chromedp.PipeConn
	lastID   int64
	waiting  map[int64]*pending
	handlers map[string][]func(Session, jsonv2.Value)
	closed   bool
	done     chan struct{}
}

// Open starts to read the browser's messages from r.
func Open(r io.ReadCloser, w io.WriteCloser) *Conn {
	buffered := struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(r, 64<<10), r}
	c := &Conn{
		pipe:     chromedp.NewPipeConn(buffered, w),
		waiting:  map[int64]*pending{},
		handlers: map[string][]func(Session, jsonv2.Value){},
		done:     make(chan struct{}),
	}
	c.changed.L = c
	go c.read()
	return c
}

func (c *Conn) read() {
	defer close(c.done)
	for {
		var message cdproto.Message
		err := c.pipe.Read(context.Background(), &message)
		c.Lock()
		if err != nil {
			c.closed = true
			c.Wake()
			c.Unlock()
			return
		}
		c.deliver(&message)
		c.Unlock()
	}
}

func (c *Conn) deliver(message *cdproto.Message) {
	if p := c.waiting[message.ID]; p != nil {
		delete(c.waiting, message.ID)
		p.answer = message
		c.Wake()
	} else if handlers := c.handlers[string(message.Method)]; handlers != nil {
		for _, handle := range handlers {
			handle(c.Session(message.SessionID), message.Params)
		}
		c.Wake()
	}
}

// On adds a handler of an event, for all sessions. Handlers run in the order in which they were added,
// and must not wait.
func On[E any](c *Conn, event cdp.Event[E], handle func(Session, *E)) {
	c.handlers[event.Method] = append(c.handlers[event.Method], func(s Session, params jsonv2.Value) {
		var e E
		if jsonv2.Unmarshal(params, &e, chromedp.DefaultUnmarshalOptions) == nil {
			handle(s, &e)
		}
	})
}

// Until waits for a condition, which is checked after each answer, event and Wake.
func (c *Conn) Until(ctx context.Context, condition func() bool) error {
	if condition() {
		return nil
	}
	defer context.AfterFunc(ctx, func() { c.Do(c.Wake) })()
	for !condition() {
		if c.closed {
			return ErrClosed
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		c.changed.Wait()
	}
	return nil
}

// Within is Until with a time limit, and says whether the condition came to hold.
func (c *Conn) Within(ctx context.Context, limit time.Duration, condition func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return c.Until(ctx, condition) == nil
}

// Wake has every waiter check its condition again.
func (c *Conn) Wake() { c.changed.Broadcast() }

// Do takes the lock, which the caller must not hold, and runs f.
func (c *Conn) Do(f func()) {
	c.Lock()
	defer c.Unlock()
	f()
}

// Aside runs f without the lock, for slow work that touches nothing shared.
func (c *Conn) Aside(f func()) {
	c.Unlock()
	defer c.Lock()
	f()
}

// Done is closed when the browser has closed its pipe. It needs no lock.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close closes the pipe, at which the browser exits. It needs no lock.
func (c *Conn) Close() error { return c.pipe.Close() }

// Session returns the session of an attached target, or with no id the browser's own.
func (c *Conn) Session(id target.SessionID) Session { return Session{c, id} }
