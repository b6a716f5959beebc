package link

import (
	"context"
	"encoding/json"
	"net"
)

// Method names a call and fixes its types for both sides.
type Method[In, Out any] string

// Call sends in and waits for the answer. Ending ctx cancels the handler.
func (m Method[In, Out]) Call(ctx context.Context, c *Conn, in In) (Out, error) {
	out, stream, err := m.Open(ctx, c, in)
	if err == nil {
		_ = stream.Close()
	}
	return out, err
}

// Open is Call for a method that goes on as a byte stream after its answer.
// ctx covers the answer only. Closing the stream closes both ways.
func (m Method[In, Out]) Open(ctx context.Context, c *Conn, in In) (out Out, _ net.Conn, err error) {
	if err := ctx.Err(); err != nil {
		return out, nil, err
	}
	opened, err := c.session.OpenStream()
	if err != nil {
		return out, nil, ErrBroken
	}
	stream := &stream{Conn: opened}
	stop := context.AfterFunc(ctx, func() { _ = stream.Close() })
	if err = writeMessage(stream, string(m), in); err == nil {
		err = ReadAnswer(stream, &out)
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = stream.Close()
		return out, nil, err
	}
	return out, stream, nil
}

// Handle answers the method with f, whose context ends when the caller gives up.
func (m Method[In, Out]) Handle(c *Conn, f func(context.Context, In) (Out, error)) {
	m.register(c, func(ctx context.Context, stream net.Conn, in In) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = stream.Read(make([]byte, 1))
			cancel()
		}()
		out, err := f(ctx, in)
		_ = reply(stream, out, err)
	})
}

// HandleStream answers a method that is called with Open. If f succeeds, its
// second result is always run, with the stream, which is closed when it returns.
func (m Method[In, Out]) HandleStream(c *Conn, f func(context.Context, In) (Out, func(net.Conn), error)) {
	m.register(c, func(ctx context.Context, stream net.Conn, in In) {
		out, use, err := f(ctx, in)
		_ = reply(stream, out, err)
		if err == nil {
			use(stream)
		}
	})
}

func (m Method[In, Out]) register(c *Conn, f func(context.Context, net.Conn, In)) {
	c.handlers[string(m)] = func(ctx context.Context, stream net.Conn, request []byte) {
		var in In
		if err := json.Unmarshal(request, &in); err != nil {
			_ = reply(stream, nil, Errorf(Invalid, "malformed %s: %v", m, err))
			return
		}
		f(ctx, stream, in)
	}
}
