package desktop

import (
	"context"
	"io"
	"iter"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/wait"
	"openbot/gateway/ops/replicas"
)

type (
	// Frame is the picture and the state of the active tab.
	Frame = browser.Frame
	// Tab is one of a thread's tabs.
	Tab = browser.Tab
	// Dialog is a page's open alert, confirm or prompt.
	Dialog = browser.Dialog
	// Choice is an option of an open select.
	Choice = browser.Choice
)

// The size of the screen, in CSS pixels.
const (
	Width  = browser.Width
	Height = browser.Height
)

// Screen is what a viewer sees of a computer. JPEG is empty when the picture has not changed since the last Screen.
type Screen struct {
	Frame
	// Running is false while the browser is not started. Watching does not start it.
	Running bool    `json:"running"`
	Control Control `json:"control"`
}

// Screens streams what browsers show.
type Screens struct {
	sessions *Sessions
	replicas *replicas.Member
	watch    replicas.Work[viewer, Screen]
}

func newScreens(m *replicas.Member, sessions *Sessions) *Screens {
	s := &Screens{sessions: sessions, replicas: m}
	s.watch = replicas.Share(m, "watch", s.watchHere)
	return s
}

// Watch gives the screen of the caller's thread now and after each change, until
// ctx ends. A slow viewer gets only the newest, and slows nobody.
func (s *Screens) Watch(ctx context.Context, caller calls.Caller) iter.Seq[Screen] {
	return s.follow(ctx, keyOf(caller), viewer{caller.Person.ID, caller.Thread})
}

// viewer is who watches which thread. With none, it is the one that last used the browser.
type viewer struct{ Person, Thread string }

// follow watches a computer, from one replica to the next as its lease moves.
func (s *Screens) follow(ctx context.Context, key Key, v viewer) iter.Seq[Screen] {
	return func(yield func(Screen) bool) {
		wanted := true
		show := func(screen Screen) bool {
			wanted = yield(screen)
			return wanted
		}
		for {
			_ = s.watch(ctx, replicas.Key(key), v, nil, show) // however it ends, the browser is not to be seen
			if !wanted || ctx.Err() != nil || !show(Screen{Control: s.sessions.drivers.control(key, v.Person)}) {
				return
			}
			if wait.For(ctx, time.Second) != nil {
				return
			}
		}
	}
}

func (s *Screens) watchHere(
	ctx context.Context, lease replicas.Key, v viewer, _ io.Reader, yield func(Screen) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	key := Key(lease)
	if callers := s.sessions.states.of(key).callers(computers.Browser); v.Thread == "" && len(callers) > 0 {
		v.Thread = callers[0].Thread
	}
	started, stop := s.sessions.supervisor.Changes(key)
	defer stop()
	var (
		screen   Screen
		watching *link.Conn
		frames   chan Frame
	)
	for {
		wheels := s.sessions.drivers.Next()
		if conn, running := s.sessions.supervisor.Peek(key, computers.Browser); conn != watching {
			watching = conn
			frames = make(chan Frame, 1)
			screen = Screen{Running: running}
			if running {
				go receiveFrames(ctx, conn, v.Thread, frames)
			}
		}
		screen.Control = s.sessions.control(key, v.Person)
		if !yield(screen) {
			return nil
		}
		screen.JPEG = nil
		select {
		case <-ctx.Done():
			return nil
		case <-s.replicas.Draining().Done():
			return nil
		case screen.Frame = <-frames:
		case <-started:
		case <-wheels:
		}
	}
}

// receiveFrames leaves the newest frame in frames, until ctx or the link ends.
func receiveFrames(ctx context.Context, conn *link.Conn, thread string, frames chan Frame) {
	_, stream, err := browser.Watch.Open(ctx, conn, thread)
	if err != nil {
		return
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	for {
		var frame Frame
		if link.ReadAnswer(stream, &frame) != nil {
			return
		}
		select {
		case unseen := <-frames:
			if frame.JPEG == nil {
				frame.JPEG = unseen.JPEG
			}
		default:
		}
		frames <- frame
	}
}
