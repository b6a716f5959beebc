package chatapps

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"sync"
	"time"

	"openbot/gateway/approvals"
	"openbot/gateway/base/wait"
)

const (
	poll = time.Second
	// rest is the least time between two rounds of an app's work.
	rest = 25 * time.Millisecond
	// maxJobs is how many events and messages of one app are worked on at once, each for at most jobTimeout.
	maxJobs    = 16
	jobTimeout = 5 * time.Minute
)

// Run keeps each app that is set up connected, until ctx ends. With none, it only waits.
func (s *Service) Run(ctx context.Context) error {
	var running sync.WaitGroup
	for _, app := range s.config.Apps {
		running.Go(func() { appService{s, app}.run(ctx) })
	}
	running.Wait()
	return nil
}

// run connects one app anew whenever its settings change.
func (a appService) run(ctx context.Context) {
	for ctx.Err() == nil {
		version := a.configured.Get()[a.app.Name]
		current, outdated := context.WithCancel(ctx)
		var held sync.WaitGroup
		if version != "" {
			held.Go(func() { a.config.Replicas.Hold(current, "chat app "+a.app.Name, a.connect) })
		}
		for ctx.Err() == nil {
			changed := a.configured.Next()
			if a.configured.Get()[a.app.Name] != version {
				break
			}
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
		outdated()
		held.Wait()
	}
}

// connection is an app's work on the replica that holds its lease.
type connection struct {
	appService
	adapter Adapter
	// shown has an entry for each turn under way. Only rounds use it.
	shown map[string]*shownOfTurn

	working sync.WaitGroup
	mu      sync.Mutex
	busy    map[string]bool
}

func (a appService) connect(ctx context.Context) {
	adapter, err := a.Adapter(ctx, a.app.Name)
	if err != nil {
		a.Report(ctx, err)
		wait.Sleep(ctx, 5*poll)
		return
	}
	c := &connection{appService: a, adapter: adapter, shown: map[string]*shownOfTurn{}, busy: map[string]bool{}}
	defer c.working.Wait()
	c.working.Go(func() { c.listen(ctx) })
	wake, unsubscribe := c.store.Subscribe(workTopic, approvals.Topic)
	defer unsubscribe()
	turnsChanged, unsubscribeTurns := c.config.Turns.Changes()
	defer unsubscribeTurns()
	var swept time.Time
	for tick := time.Tick(poll); ctx.Err() == nil; {
		err := errors.Join(c.startEvents(ctx), c.followTurns(ctx), c.closeCards(ctx), c.startMessages(ctx))
		if time.Since(swept) > time.Hour {
			swept = time.Now()
			err = errors.Join(err, c.store.ChatSweep(ctx, c.app.Name))
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not do a chat app's work", "app", c.app.Name, "error", err)
		}
		wait.Sleep(ctx, rest)
		var ended <-chan struct{}
		if len(c.shown) > 0 {
			ended = turnsChanged
		}
		select {
		case <-ctx.Done():
		case <-ended:
		case <-wake:
		case <-tick:
		}
	}
}

// listen runs the adapter's listener again and again, with longer pauses while it keeps failing.
func (c *connection) listen(ctx context.Context) {
	for pause := poll; ctx.Err() == nil; pause = min(2*pause, time.Minute) {
		began := time.Now()
		if err := guarded(func() error { return c.adapter.Listen(ctx, c.appService) }); err != nil && ctx.Err() == nil {
			c.Report(ctx, err)
		}
		if time.Since(began) > time.Minute {
			pause = poll
		}
		wait.Sleep(ctx, pause)
	}
}

// startEvents takes up each person's oldest event, so that their messages keep their order.
func (c *connection) startEvents(ctx context.Context) error {
	rows, err := c.store.ChatEventsDue(ctx, c.app.Name)
	for _, row := range rows {
		c.start(ctx, "from "+row.PersonID, func(ctx context.Context) error { return c.handle(ctx, row.ID) })
	}
	return err
}

// startMessages takes up the oldest message to each address.
func (c *connection) startMessages(ctx context.Context) error {
	rows, err := c.store.ChatOutboxDue(ctx, c.app.Name)
	for _, row := range rows {
		c.start(ctx, "to "+row.Address, func(ctx context.Context) error { return c.deliver(ctx, row.ID) })
	}
	return err
}

func (c *connection) followTurns(ctx context.Context) error {
	rows, err := c.store.ChatTurnsOpen(ctx, c.app.Name)
	open := map[string]bool{}
	for _, row := range rows {
		if row.Turn.EndedAt == nil {
			open[row.Turn.ID] = true
			err = errors.Join(err, c.update(ctx, followed(row)))
			continue
		}
		c.start(ctx, "end in "+row.Turn.ChannelID, func(ctx context.Context) error {
			return c.finish(ctx, followed(row))
		})
	}
	maps.DeleteFunc(c.shown, func(turn string, _ *shownOfTurn) bool { return !open[turn] })
	return err
}

// start runs a job unless its lane is busy. A job that is passed over or fails is found again by a later round.
func (c *connection) start(ctx context.Context, lane string, job func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy[lane] || len(c.busy) >= maxJobs {
		return
	}
	c.busy[lane] = true
	c.working.Go(func() {
		limited, cancel := context.WithTimeout(ctx, jobTimeout)
		defer cancel()
		if err := guarded(func() error { return job(limited) }); err != nil && ctx.Err() == nil {
			slog.Warn("a chat app's work failed, and will be tried again", "app", c.app.Name, "error", err)
			wait.Sleep(ctx, 2*poll)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.busy, lane)
		c.store.Publish(workTopic)
	})
}

// guarded keeps a payload that a vendor's library cannot read from ending the server.
func guarded(f func() error) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("panic: %v\n%s", problem, debug.Stack())
		}
	}()
	return f()
}
