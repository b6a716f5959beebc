package computers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"openbot/computers/browser"
	"openbot/computers/link"
)

// ErrBusy means that the cap on running computers is reached and each of them is in use.
var ErrBusy = errors.New("all computers are busy")

// ErrClosed means that the supervisor has been closed.
var ErrClosed = errors.New("the server is shutting down")

// SettingsFunc gives the settings of a compartment.
type SettingsFunc func(ctx context.Context, key Key, part Part) (Settings, error)

// Config is what a Supervisor needs.
type Config struct {
	Driver Driver
	Gate   Gate
	// Tunnels, if set, lists the connections that pass the Gate, so that it can close them.
	Tunnels *Tunnels
	// Settings is asked at each start of a compartment. Nil means the defaults.
	Settings   SettingsFunc
	MaxRunning int           // computers that run at once; 8 by default
	Idle       time.Duration // how long an unused compartment keeps running; 30 minutes by default

	// InUse answers browser.InUse. Nil means that no thread is.
	InUse func(ctx context.Context, threads []string) ([]string, error)
}

// Supervisor starts compartments when they are needed and stops them when they are not.
type Supervisor struct {
	config Config

	mu         sync.Mutex
	closed     bool
	runs       map[Spec]*run
	held       map[Key]chan struct{} // computers being stopped or reset; closed when that is over
	lastUse    map[Key]time.Time
	sizes      map[Spec]folderSize
	endings    []ending
	watchers   map[chan struct{}]Key
	onDownload func(context.Context, Key, browser.Download)
}

// New returns a supervisor with nothing running.
func New(config Config) *Supervisor {
	config.MaxRunning = cmp.Or(config.MaxRunning, 8)
	config.Idle = cmp.Or(config.Idle, 30*time.Minute)
	config.Tunnels = cmp.Or(config.Tunnels, new(Tunnels))
	return &Supervisor{
		config:   config,
		runs:     map[Spec]*run{},
		held:     map[Key]chan struct{}{},
		lastUse:  map[Key]time.Time{},
		sizes:    map[Spec]folderSize{},
		watchers: map[chan struct{}]Key{},
	}
}

// Use returns the link to a compartment, which it starts if need be. Until release
// is called the compartment is neither stopped as idle nor evicted. Errors are fit for people.
func (s *Supervisor) Use(ctx context.Context, key Key, part Part) (_ *link.Conn, release func(), err error) {
	if part != Browser && part != Shell {
		return nil, nil, fmt.Errorf("a computer has no part called %q", part)
	}
	for ctx.Err() == nil {
		r, obstacle, err := s.claim(Spec{key, part})
		if err != nil {
			return nil, nil, err
		}
		if r == nil {
			_ = await(ctx, obstacle)
			continue
		}
		release := sync.OnceFunc(func() { s.release(r) })
		if err = await(ctx, r.ready); err == nil {
			err = r.err
		}
		if err != nil {
			release()
			return nil, nil, err
		}
		return r.conn, release, nil
	}
	return nil, nil, ctx.Err()
}

// unusedLife is how long a compartment that was started early waits for its first use.
const unusedLife = 2 * time.Minute

// StartEarly begins to start a compartment that is likely to be used soon, and does not wait.
// It takes no other computer's place, and does not count as use.
func (s *Supervisor) StartEarly(key Key, part Part) {
	s.mu.Lock()
	defer s.mu.Unlock()
	spec := Spec{key, part}
	if s.closed || s.held[key] != nil || s.runs[spec] != nil {
		return
	}
	others := map[Key]bool{}
	for other := range s.runs {
		if other.Key != key {
			others[other.Key] = true
		}
	}
	if len(others) < s.config.MaxRunning {
		s.begin(spec, nil).idle.Reset(min(unusedLife, s.config.Idle))
	}
}

// claim counts the caller as a user of the compartment's run, or says what to wait for first.
func (s *Supervisor) claim(spec Spec) (_ *run, obstacle <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.runs[spec]
	switch {
	case s.closed:
		return nil, nil, ErrClosed
	case s.held[spec.Key] != nil:
		return nil, s.held[spec.Key], nil
	case r != nil && r.state() == Stopping:
		return nil, r.gone, nil
	case r == nil:
		evicted, err := s.makeRoom(spec.Key)
		if err != nil {
			return nil, nil, err
		}
		r = s.begin(spec, evicted)
	}
	r.users++
	s.lastUse[spec.Key] = time.Now()
	return r, nil, nil
}

// makeRoom ends the least recently used computer that is not in use, if key would be one too many.
func (s *Supervisor) makeRoom(key Key) (evicted []*run, err error) {
	users := map[Key]int{}
	for spec, r := range s.runs {
		if r.state() != Stopping {
			users[spec.Key] += r.users
		}
	}
	if _, running := users[key]; running || len(users) < s.config.MaxRunning {
		return nil, nil
	}
	var oldest *Key
	for other, n := range users {
		if n == 0 && (oldest == nil || s.lastUse[other].Before(s.lastUse[*oldest])) {
			oldest = &other
		}
	}
	if oldest == nil {
		return nil, fmt.Errorf("%w: %d may run at once (COMPUTER_MAX_BROWSERS), so try again when one has finished",
			ErrBusy, s.config.MaxRunning)
	}
	return s.end(*oldest, "it was stopped to make room for another computer"), nil
}

func (s *Supervisor) release(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.users--
	r.released = time.Now()
	s.lastUse[r.Key] = r.released
	if r.users == 0 && r.state() != Stopping {
		r.idle.Reset(s.config.Idle)
	}
}

func (s *Supervisor) stopIfIdle(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.users == 0 && time.Since(r.released) >= s.config.Idle {
		r.stop(errors.New("it was stopped after lying idle"))
	}
}

// end tells both compartments of a computer to stop, and returns their runs.
func (s *Supervisor) end(key Key, why string) (runs []*run) {
	for _, part := range []Part{Browser, Shell} {
		if r := s.runs[Spec{key, part}]; r != nil {
			r.stop(errors.New(why))
			runs = append(runs, r)
		}
	}
	return runs
}

// Peek returns the link to a compartment only if it is running. That does not count as use.
func (s *Supervisor) Peek(key Key, part Part) (*link.Conn, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.runs[Spec{key, part}]; r != nil && r.state() == Running {
		return r.conn, true
	}
	return nil, false
}

// Touch counts as a use of a compartment, if that is running. It starts nothing.
func (s *Supervisor) Touch(key Key, part Part) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.runs[Spec{key, part}]
	if r == nil || r.state() != Running || r.users > 0 {
		return
	}
	r.released = time.Now()
	s.lastUse[key] = r.released
	r.idle.Reset(s.config.Idle)
}

// Changes signals after a compartment of the computer has started or ended. Signals may merge.
func (s *Supervisor) Changes(key Key) (_ <-chan struct{}, cancel func()) {
	changes := make(chan struct{}, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers[changes] = key
	return changes, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers, changes)
	}
}

func (s *Supervisor) notifyWatchers(key Key) {
	for changes, watched := range s.watchers {
		if watched == key && len(changes) == 0 {
			changes <- struct{}{}
		}
	}
}

// Stop ends both compartments, also while they are in use. The next Use starts them again.
func (s *Supervisor) Stop(ctx context.Context, key Key) error {
	return s.stopAndThen(ctx, key, "it was stopped", func() error { return nil })
}

// Erase is Stop, and also deletes one part's lasting folder.
func (s *Supervisor) Erase(ctx context.Context, key Key, part Part) error {
	return s.stopAndThen(ctx, key, "it was reset", func() error {
		return s.config.Driver.Wipe(context.WithoutCancel(ctx), key, part)
	})
}

// stopAndThen ends a computer and runs then before anybody can start it again.
// Once begun it goes through, even if the caller stops waiting.
func (s *Supervisor) stopAndThen(ctx context.Context, key Key, why string, then func() error) (err error) {
	s.mu.Lock()
	earlier := s.held[key]
	over := make(chan struct{})
	s.held[key] = over
	runs := s.end(key, why)
	s.mu.Unlock()

	var failure error
	go func() {
		defer close(over)
		if earlier != nil {
			<-earlier
		}
		awaitGone(runs)
		failure = then()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.held[key] == over {
			delete(s.held, key)
		}
	}()
	if err := await(ctx, over); err != nil {
		return err
	}
	return failure
}

// Close stops every computer and returns when they are gone.
func (s *Supervisor) Close() {
	s.mu.Lock()
	s.closed = true
	var runs []*run
	for _, r := range s.runs {
		r.stop(ErrClosed)
		runs = append(runs, r)
	}
	s.mu.Unlock()
	awaitGone(runs)
}

func await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
