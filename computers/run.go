package computers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"openbot/computers/link"
)

const (
	startTimeout = 2 * time.Minute
	keptEndings  = 256
)

// run is a compartment from one start to its end. The supervisor's lock guards the fields that change.
type run struct {
	Spec
	ctx   context.Context         // ends when the run is told to stop
	stop  context.CancelCauseFunc // the cause is a clause for people, such as "it was reset"
	ready chan struct{}           // closed once conn or err is set
	gone  chan struct{}           // closed once no process is left

	compartment Compartment
	conn        *link.Conn
	err         error
	users       int
	tunnels     int
	released    time.Time
	idle        *time.Timer
}

// ending is why a link ended.
type ending struct{ link, cause string }

func (r *run) state() State {
	switch {
	case r.ctx.Err() != nil:
		return Stopping
	case r.conn == nil:
		return Starting
	}
	select {
	case <-r.conn.Done():
		return Stopping
	default:
		return Running
	}
}

func awaitGone(runs []*run) {
	for _, r := range runs {
		<-r.gone
	}
}

// begin starts a run as soon as the evicted ones are gone. It belongs to no caller,
// so that one who gives up does not fail the others.
func (s *Supervisor) begin(spec Spec, evicted []*run) *run {
	r := &run{Spec: spec, ready: make(chan struct{}), gone: make(chan struct{})}
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	r.idle = time.AfterFunc(s.config.Idle, func() { s.stopIfIdle(r) })
	s.runs[spec] = r
	go func() {
		awaitGone(evicted)
		s.finish(r, s.startAndServe(r))
	}()
	return r
}

// startAndServe starts the compartment, serves it until it is gone, and says why it ended.
func (s *Supervisor) startAndServe(r *run) error {
	slow := time.AfterFunc(startTimeout, func() { r.stop(fmt.Errorf("it gave no answer in %v", startTimeout)) })
	defer slow.Stop()
	var settings Settings
	if s.config.Settings != nil {
		var err error
		if settings, err = s.config.Settings(r.ctx, r.Key, r.Part); err != nil {
			return cmp.Or(context.Cause(r.ctx), err)
		}
	}
	compartment, err := s.config.Driver.Start(r.ctx, r.Spec)
	if err != nil {
		return cmp.Or(context.Cause(r.ctx), err)
	}

	conn := link.Server(nopCloser{compartment})
	greeted := sync.OnceFunc(func() {
		slow.Stop()
		s.started(r, compartment, conn)
	})
	Hello.Handle(conn, func(context.Context, struct{}) (Settings, error) {
		greeted()
		return settings.forPart(r.Part), nil
	})
	s.handleGateCalls(r, conn)
	conn.Serve(r.ctx)

	told := context.Cause(r.ctx)
	if err := compartment.Close(); err != nil {
		slog.Warn("closing a computer failed", "bot", r.Key.Coworker, "part", r.Part, "error", err)
	}
	if told != nil {
		return told
	}
	cause := strings.ToValidUTF8(strings.ReplaceAll(compartment.Cause(), "\x00", ""), "?")
	slog.Warn("a computer ended by itself", "bot", r.Key.Coworker, "part", r.Part, "cause", cause)
	return errors.New(cmp.Or(cause, "it ended unexpectedly"))
}

// nopCloser keeps the link from closing a compartment, which its run does.
type nopCloser struct{ io.ReadWriter }

func (nopCloser) Close() error { return nil }

func (s *Supervisor) started(r *run, compartment Compartment, conn *link.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ctx.Err() == nil {
		r.compartment = compartment
		r.conn = conn
		close(r.ready)
		s.notifyWatchers(r.Key)
	}
}

func (s *Supervisor) finish(r *run, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.stop(cause)
	r.idle.Stop()
	delete(s.runs, r.Spec)
	if r.conn == nil {
		r.err = fmt.Errorf("the computer's %s did not start: %w", r.Part, cause)
		close(r.ready)
	} else {
		s.endings = append(s.endings[max(0, len(s.endings)-keptEndings):], ending{r.conn.ID, cause.Error()})
	}
	close(r.gone)
	s.notifyWatchers(r.Key)
}

// Cause says why a link ended, as a clause such as "it was reset" or "it ran out
// of memory". It is empty while the link lasts.
func (s *Supervisor) Cause(conn *link.Conn) string {
	select {
	case <-conn.Done():
	default:
		return ""
	}
	s.mu.Lock()
	var closing []*run
	for _, r := range s.runs {
		if r.conn == conn {
			closing = append(closing, r)
		}
	}
	s.mu.Unlock()
	awaitGone(closing)

	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.endings, func(e ending) bool { return e.link == conn.ID }); i >= 0 {
		return s.endings[i].cause
	}
	return "it has ended"
}
