package handlers

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/views"
)

// shellFeed serves the pages that have no news of their own, and tabs that are hidden.
type shellFeed struct{}

func (shellFeed) Routes(r *Router) {
	r.AnyRole.GET("/live", func(c echo.Context) error { return ServeLive(c) })
	r.AnyRole.GET("/live/inbox", func(c echo.Context) error {
		shell, err := r.shell(ctx(c), "")
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, shell.Inbox)
	})
}

// shellFeed keeps what surrounds the page up to date, and the connection alive while its sign-in lasts.
// It waits for all of that in one goroutine, since there is one of these for each open page.
func (r *Router) shellFeed(request *http.Request) Feed {
	return func(ctx context.Context, s *Stream) (err error) {
		beats, last := time.Tick(heartbeat), ""
		for err == nil && ctx.Err() == nil {
			round, end := context.WithCancel(ctx)
			waits := []reflect.SelectCase{receiving(beats), receiving(ctx.Done())}
			for _, f := range r.shellParts {
				waits = append(waits, Map(f.Changes(round), receiving)...)
			}
			err = r.sendShell(ctx, s, request.Header.Get("X-Page"), &last)
			for err == nil {
				// Only a heartbeat, which is the first case, leaves the shell as it is.
				if chosen, _, _ := reflect.Select(waits); chosen > 0 {
					break
				}
				if err = r.stillSignedIn(request); err == nil {
					err = s.write(": alive\n\n")
				}
			}
			end()
		}
		return err
	}
}

func receiving[T any](from <-chan T) reflect.SelectCase {
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(from)}
}

func (r *Router) sendShell(ctx context.Context, s *Stream, path string, last *string) error {
	shell, err := r.shell(ctx, path)
	if err != nil {
		return err
	}
	if err := s.SendJSON("inbox", shell.Inbox); err != nil {
		return err
	}
	return s.Refresh(ctx, last, views.ShellUpdate(shell))
}

// Subscribe returns a channel that is signalled after each publication of a topic, until the context ends.
func Subscribe(ctx context.Context, store *db.Store, topics ...string) <-chan struct{} {
	wake, cancel := store.Subscribe(topics...)
	context.AfterFunc(ctx, cancel)
	return wake
}
