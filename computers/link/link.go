// Package link is the one connection between the server and a compartment of a
// computer: typed calls in both directions over a byte stream, each on a yamux
// stream of its own. Either side may be hostile, so every message is bounded.
package link

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime/debug"
	"time"

	"github.com/hashicorp/yamux"
)

// maxOpen bounds the calls that the other side may have open, and so the memory that it can claim.
const maxOpen = 1024

// ErrBroken means that the link ended before the answer came: the call may or may not have taken effect.
var ErrBroken = errors.New("the link to the computer broke")

// Conn is one end of a link.
type Conn struct {
	// ID is new for each link, and so tells one run of a compartment from the next.
	ID       string
	session  *yamux.Session
	handlers map[string]handler
	limit    uint32 // of a request from the other side
}

type handler func(ctx context.Context, stream net.Conn, request []byte)

// Server returns the server's end of a link over pipe. Register handlers, then call Serve.
func Server(pipe io.ReadWriteCloser) *Conn { return open(yamux.Client, pipe, maxCompartmentRequest) }

// Compartment returns the computer's end of a link over pipe. Register handlers, then call Serve.
func Compartment(pipe io.ReadWriteCloser) *Conn { return open(yamux.Server, pipe, maxRequest) }

func config() *yamux.Config {
	c := yamux.DefaultConfig()
	c.LogOutput = io.Discard
	c.EnableKeepAlive = false
	c.ConnectionWriteTimeout = time.Minute
	c.MaxStreamWindowSize = 512 << 10
	// The reset that follows this timeout would drop what a slow reader has yet to read.
	c.StreamCloseTimeout = 0
	return c
}

func open(
	side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error), pipe io.ReadWriteCloser, limit uint32,
) *Conn {
	session, err := side(detached(pipe), config())
	if err != nil {
		panic(err) // only a bad config fails, and ours is constant
	}
	return &Conn{ID: rand.Text(), session: session, handlers: map[string]handler{}, limit: limit}
}

// Serve answers the other side's calls until the link closes or ctx ends, and then closes it.
func (c *Conn) Serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.Close()
	context.AfterFunc(ctx, func() { _ = c.Close() }) // the loop may be held up by a side that does not read
	slots := make(chan struct{}, maxOpen)
	for {
		accepted, err := c.session.AcceptStreamWithContext(ctx)
		if err != nil || c.session.NumStreams() > 4*maxOpen {
			return
		}
		call := &stream{Conn: accepted}
		select {
		case slots <- struct{}{}:
			go func() {
				defer func() { <-slots }()
				c.answer(ctx, call)
			}()
		default:
			_ = reply(call, nil, Errorf(Invalid, "the link already has %d open calls, which is the limit", maxOpen))
			_ = call.Close()
		}
	}
}

func (c *Conn) answer(ctx context.Context, stream net.Conn) {
	defer stream.Close()
	defer func() {
		if failure := recover(); failure != nil {
			slog.Error("a call over a computer's link panicked", "panic", failure, "stack", string(debug.Stack()))
			_ = reply(stream, nil, errors.New("the call failed with an internal error"))
		}
	}()
	name, body, err := readMessage(stream, c.limit)
	if err != nil {
		_ = reply(stream, nil, Errorf(Invalid, "%v", err))
		return
	}
	if handle := c.handlers[name]; handle != nil {
		handle(ctx, stream, body)
	} else {
		_ = reply(stream, nil, Errorf(Failed, "this computer does not know %.100q; it may run an older image", name))
	}
}

// Close ends the link and every call on it.
func (c *Conn) Close() error { return c.session.Close() }

// Done is closed when the link has ended.
func (c *Conn) Done() <-chan struct{} { return c.session.CloseChan() }
