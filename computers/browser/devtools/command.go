package devtools

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ErrInterrupted means that the caller's own condition ended a wait before the answer came.
var ErrInterrupted = errors.New("interrupted")

// Session addresses one target. Sessions are comparable with ==.
type Session struct {
	conn *Conn
	id   target.SessionID
}

type pending struct {
	session Session
	answer  *cdproto.Message
	err     error
}

// Reply is the answer to a command, once it comes. It need not be waited for.
type Reply[R any] struct{ *pending }

// Send sends a command without waiting. A session starts its commands in order.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) Reply[R] {
	c, p := s.conn, &pending{session: s}
	c.lastID++
	message := cdproto.Message{ID: c.lastID, SessionID: s.id, Method: cdproto.MethodType(command.Method)}
	message.Params, p.err = jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if p.err != nil {
		return Reply[R]{p}
	}
	if c.pipe.Write(context.Background(), &message) != nil {
		p.err = ErrClosed
	} else {
		c.waiting[message.ID] = p
	}
	return Reply[R]{p}
}

// Call sends a command and waits for its answer.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx, nil)
}

// Wait waits for the answer, unless interrupted, which may be nil, comes to hold first.
func (r Reply[R]) Wait(ctx context.Context, interrupted func() bool) (result R, err error) {
	err = r.session.conn.Until(ctx, func() bool {
		return r.answer != nil || r.err != nil || interrupted != nil && interrupted()
	})
	switch {
	case err != nil:
		return result, err
	case r.err != nil:
		return result, r.err
	case r.answer == nil:
		return result, ErrInterrupted
	case r.answer.Error != nil:
		return result, r.answer.Error
	}
	err = jsonv2.Unmarshal(r.answer.Result, &result, chromedp.DefaultUnmarshalOptions)
	return result, err
}

// Detached interrupts the commands that a target will now never answer.
func (s Session) Detached() {
	for id, p := range s.conn.waiting {
		if p.session == s {
			p.err = ErrInterrupted
			delete(s.conn.waiting, id)
		}
	}
}
