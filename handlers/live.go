package handlers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"
)

const (
	heartbeat    = 15 * time.Second
	writeTimeout = 30 * time.Second
)

// Stream is a page's one connection for server-sent events. It is safe for concurrent use.
type Stream struct {
	// Cursor is the last one that the page got, from its HTML or from an earlier connection.
	Cursor string

	mu       sync.Mutex
	response *echo.Response
}

// Feed sends one kind of news until its context ends.
type Feed func(context.Context, *Stream) error

// ServeLive answers with an event stream that carries the feeds and keeps the sidebar and banners
// up to date. It ends when a feed fails, the sign-in ends or the server stops; the page then connects again.
func ServeLive(c echo.Context, feeds ...Feed) error {
	router := routerOf(c)
	request := c.Request()
	s := &Stream{Cursor: request.Header.Get("Last-Event-ID"), response: c.Response()}
	c.Response().Header().Set("Content-Type", "text/event-stream")
	c.Response().Header().Set("X-Accel-Buffering", "no")

	open, cancel := context.WithCancel(request.Context())
	defer cancel()
	group, ctx := errgroup.WithContext(open)
	for _, f := range append(feeds, router.shellFeed(request)) {
		group.Go(func() (err error) {
			defer recoverAs(&err)
			return f(ctx, s)
		})
	}
	select {
	case <-ctx.Done():
	case <-router.config.Draining:
		cancel()
		_ = group.Wait() // whatever was cut off, the page gets from the next server
		return nil
	}
	return group.Wait()
}

// ServeRedrawn answers with an event stream that draws a part of the page now and after each change.
func ServeRedrawn(c echo.Context, changes <-chan struct{}, draw func(context.Context) (templ.Component, error)) error {
	return ServeLive(c, func(ctx context.Context, s *Stream) error {
		var last string
		return Follow(ctx, changes, func() error {
			part, err := draw(ctx)
			if err != nil {
				return err
			}
			return s.Refresh(ctx, &last, part)
		})
	})
}

// Follow runs step now and after each wake-up, until it fails or the context ends.
func Follow[T any](ctx context.Context, wake <-chan T, step func() error) error {
	for {
		if err := step(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		}
	}
}

// Swap sends views.Partial components. A cursor, if given, comes back when the page reconnects.
func (s *Stream) Swap(ctx context.Context, cursor string, partials ...templ.Component) error {
	html, err := templ.ToGoHTML(ctx, templ.Join(partials...))
	if err != nil {
		return err
	}
	return s.event("html", cursor, string(html))
}

// Refresh sends a part of the page unless it is what was sent last, whose hash it keeps in *last.
func (s *Stream) Refresh(ctx context.Context, last *string, partial templ.Component) error {
	html, err := templ.ToGoHTML(ctx, partial)
	hash := sha256.Sum256([]byte(html))
	if err != nil || string(hash[:]) == *last {
		return err
	}
	*last = string(hash[:])
	return s.event("html", "", string(html))
}

// SendJSON sends a value to the page's scripts.
func (s *Stream) SendJSON(name string, value any) error { return s.SendJSONAt(name, "", value) }

// SendJSONAt is json with a cursor.
func (s *Stream) SendJSONAt(name, cursor string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.event(name, cursor, string(data))
}

var dataLines = strings.NewReplacer("\r\n", "\ndata: ", "\n", "\ndata: ", "\r", "\ndata: ")

func (s *Stream) event(name, cursor, data string) error {
	head := "event: " + name + "\n"
	if cursor != "" {
		head += "id: " + cursor + "\n"
	}
	return s.write(head + "data: " + dataLines.Replace(data) + "\n\n")
}

func (s *Stream) write(text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	control := http.NewResponseController(s.response.Writer)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has deadlines
	if _, err := s.response.Write([]byte(text)); err != nil {
		return err
	}
	return control.Flush()
}
