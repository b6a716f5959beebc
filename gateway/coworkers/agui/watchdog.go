package agui

import (
	"context"
	"io"
	"net/http"
	"time"
)

// WithStallLimit returns a copy of client for streamed answers. A request fails with a *StallError once
// the server has been silent for limit, before its headers or between chunks of its body. Time
// that the caller spends between reads does not count, and a limit of zero waits for ever.
func WithStallLimit(client *http.Client, limit time.Duration) *http.Client {
	watched := *client
	watched.Timeout = 0
	if watched.Transport == nil {
		watched.Transport = http.DefaultTransport
	}
	if limit > 0 {
		watched.Transport = watchdog{watched.Transport, limit}
	}
	return &watched
}

type watchdog struct {
	next  http.RoundTripper
	limit time.Duration
}

func (w watchdog) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	body := &watchedBody{limit: w.limit, cancel: cancel, timer: time.AfterFunc(w.limit, cancel)}
	resp, err := w.next.RoundTrip(req.WithContext(ctx))
	body.stalled = !body.timer.Stop()
	if err != nil {
		cancel()
		return nil, body.explain(err)
	}
	body.ReadCloser, resp.Body = resp.Body, body
	return resp, nil
}

type watchedBody struct {
	io.ReadCloser
	limit   time.Duration
	cancel  context.CancelFunc
	timer   *time.Timer
	chunks  int
	stalled bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	b.stalled = !b.timer.Stop() || b.stalled
	if n > 0 {
		b.chunks++
	}
	return n, b.explain(err)
}

func (b *watchedBody) explain(err error) error {
	if err != nil && b.stalled {
		return &StallError{Silence: b.limit, Chunks: b.chunks}
	}
	return err
}

func (b *watchedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
