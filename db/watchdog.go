package db

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrFrozen is how every query fails while the database accepts bytes and answers nothing.
var ErrFrozen = errors.New("the database does not answer")

const (
	pingEvery = time.Second
	// A ping that is this many ticks late means a frozen database. Ticks, unlike a deadline, do not
	// run on while this process is itself suspended.
	silentTicks = 4
)

// watchdog pings the database on a connection of its own. While a ping goes unanswered it breaks all
// other connections and refuses new ones, so that queries fail instead of waiting for ever.
type watchdog struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn

	mu sync.Mutex
	// answering ends when the database freezes, and is replaced when it answers again.
	answering context.Context
	freeze    context.CancelFunc
}

// newWatchdog makes every connection that is opened with config a watched one.
func newWatchdog(config *pgx.ConnConfig) *watchdog {
	w := &watchdog{config: config.Copy()}
	w.answering, w.freeze = context.WithCancel(context.Background())
	config.DialFunc = w.dial
	return w
}

func (w *watchdog) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	answering := w.answering
	w.mu.Unlock()
	if answering.Err() != nil {
		return nil, ErrFrozen
	}
	conn, err := w.config.DialFunc(ctx, network, address)
	if err != nil {
		return nil, err
	}
	forget := context.AfterFunc(answering, func() { _ = conn.Close() })
	return &watchedConn{Conn: conn, answering: answering, forget: forget}, nil
}

// run watches until ctx ends.
func (w *watchdog) run(ctx context.Context) {
	ticks := time.Tick(pingEvery)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticks:
			w.check(ctx, ticks)
		}
	}
	if w.conn != nil {
		_ = w.conn.Close(ctx)
	}
}

// check sends one ping. A quick error is no freeze: the other connections get their own.
func (w *watchdog) check(ctx context.Context, ticks <-chan time.Time) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error)
	go func() { ended <- w.ping(ctx) }()
	for range silentTicks {
		select {
		case err := <-ended:
			if !pgconn.Timeout(err) {
				w.setFrozen(false)
			}
			return
		case <-ticks:
		}
	}
	w.setFrozen(true)
	cancel()
	<-ended //nolint:errcheck // It was cancelled.
}

func (w *watchdog) ping(ctx context.Context) (err error) {
	if w.conn == nil || w.conn.IsClosed() {
		w.conn, err = pgx.ConnectConfig(ctx, w.config)
		return err
	}
	return w.conn.Ping(ctx)
}

func (w *watchdog) setFrozen(frozen bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	wasFrozen := w.answering.Err() != nil
	switch {
	case frozen && !wasFrozen:
		slog.Error("the database does not answer; refusing work until it does")
		w.freeze()
	case !frozen && wasFrozen:
		slog.Info("the database answers again")
		w.answering, w.freeze = context.WithCancel(context.Background())
	}
}

// watchedConn is a connection that the watchdog can break. It then fails with ErrFrozen.
type watchedConn struct {
	net.Conn
	answering context.Context
	forget    func() bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	return n, c.explain(err)
}

func (c *watchedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}

func (c *watchedConn) Close() error {
	c.forget()
	return c.Conn.Close()
}

func (c *watchedConn) explain(err error) error {
	if err != nil && c.answering.Err() != nil {
		return ErrFrozen
	}
	return err
}
