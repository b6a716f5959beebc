package desktop

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/ops/replicas"
)

// Janitor frees the tabs and leases that are no longer needed, and keeps running the browsers that are.
type Janitor struct {
	sessions  *Sessions
	replicas  *replicas.Member
	log       activityLog
	outbound  *outbound.Service
	approvals *approvals.Service

	hasHeld query[bool]
}

func newJanitor(
	m *replicas.Member, sessions *Sessions, requests *outbound.Service, waiting *approvals.Service, log activityLog,
) *Janitor {
	hasHeld := shareQuery(m, "has held", func(_ context.Context, caller calls.Caller) (bool, error) {
		return requests.HasHeld(caller.Thread), nil
	})
	return &Janitor{sessions: sessions, replicas: m, log: log, outbound: requests, approvals: waiting, hasHeld: hasHeld}
}

// lapseLostRequests closes the approvals of requests that were held by a server that has since stopped.
func (j *Janitor) lapseLostRequests(ctx context.Context) {
	tick := time.Tick(5 * time.Second)
	for {
		waiting, _ := j.sessions.store.ApprovalListPending(ctx) // the next round may succeed
		for _, a := range waiting {
			if !a.HeldRequest {
				continue
			}
			coworker := db.Coworker{ID: a.CoworkerID, SharedComputer: a.SharedComputer}
			caller := calls.Caller{Thread: a.ThreadID, Coworker: coworker, Person: db.Person{ID: a.PersonID}}
			if held, err := j.hasHeld(ctx, caller); err == nil && !held {
				_ = j.approvals.Expire(ctx, a.ID, "The server that held the request has stopped.")
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (j *Janitor) keepTidy(ctx context.Context) {
	tick := time.Tick(time.Minute)
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := j.Tidy(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not close the tabs of finished work", "error", err)
		}
		j.replicas.Shed(ctx, j.spare)
	}
}

// Tidy forgets the threads that are over and closes their tabs,
// so that a routine's turns fill neither the server nor its browser.
func (j *Janitor) Tidy(ctx context.Context) (err error) {
	for _, c := range j.sessions.states.all() {
		if !j.sessions.drivers.driven(c.key) {
			err = errors.Join(err, j.tidy(ctx, c))
		}
	}
	return err
}

func (j *Janitor) tidy(ctx context.Context, c *state) error {
	c.mu.Lock()
	threads := slices.Collect(maps.Keys(c.threads))
	maps.DeleteFunc(c.rows, func(_ string, r *connectionRow) bool { return time.Since(r.at) > rowCovers })
	c.mu.Unlock()
	if len(threads) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	store := j.sessions.store
	supervisor := j.sessions.supervisor
	// A browser is not idle while one of its threads waits for a person, who needs its page.
	if inUse, _ := store.ThreadsInUse(ctx, threads); len(inUse) > 0 {
		supervisor.Touch(c.key, computers.Browser)
	}
	over, err := store.ThreadsOver(ctx, threads)
	for _, id := range over {
		if conn, running := supervisor.Peek(c.key, computers.Browser); running {
			if _, err := browser.Leave.Call(ctx, conn, id); err != nil {
				return err
			}
		}
		j.outbound.Forget(ctx, id)
		c.mu.Lock()
		delete(c.threads, id)
		c.mu.Unlock()
	}
	return err
}

// forget stops a computer whose lease ends. What was known of it would be stale by the time that it came back.
func (j *Janitor) forget(lease replicas.Key) {
	key := Key(lease)
	j.log.flushTyping(j.sessions.states.of(key))
	_ = j.sessions.supervisor.Stop(context.Background(), key) // fails only when its context ends
	for _, thread := range j.sessions.states.of(key).threadIDs() {
		j.outbound.Forget(context.Background(), thread)
	}
	j.sessions.states.forget(key)
	j.sessions.checkpoints.Forget(key)
}

// spare reports whether nothing would be lost with a computer's lease.
func (j *Janitor) spare(lease replicas.Key) bool {
	c := j.sessions.states.of(Key(lease))
	c.mu.Lock()
	recorded := c.recording != nil
	c.mu.Unlock()
	return !recorded && !j.sessions.supervisor.Runs(c.key) && !slices.ContainsFunc(c.threadIDs(), j.outbound.Remembers)
}

// keepAwaitedBrowsers keeps running the browsers that a person drives or that a waiting call will need.
func (j *Janitor) keepAwaitedBrowsers(ctx context.Context) {
	wake, cancel := j.sessions.store.Subscribe(approvals.Topic)
	defer cancel()
	releases := map[*link.Conn]func(){}
	tick := time.Tick(time.Minute)
	for {
		wheelChanged := j.sessions.drivers.Next()
		if wanted, err := j.awaited(ctx); err == nil {
			j.keepRunning(ctx, releases, wanted)
		} else if ctx.Err() == nil {
			slog.Warn("could not list what waits for people", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-wheelChanged:
		case <-tick:
		}
	}
}

func (j *Janitor) awaited(ctx context.Context) (keys []Key, err error) {
	for _, wheel := range j.sessions.drivers.Get() {
		keys = append(keys, Key{Coworker: wheel.CoworkerID, Person: wheel.OwnerID})
	}
	waiting, err := j.sessions.store.ApprovalListPending(ctx)
	for _, a := range waiting {
		key := keyFor(a.CoworkerID, a.PersonID, a.SharedComputer)
		// One that needs no page may wait for a day, which is too long to keep a browser for the steps after it.
		if approvals.HoldsPage(a.Tool, a.HeldRequest) || time.Since(a.CreatedAt) < approvals.PageLifetime {
			keys = append(keys, key)
		}
		// Nothing lapses while somebody drives: help may be under way, and an approval could not be used.
		if err == nil && j.sessions.drivers.driven(key) {
			err = j.sessions.store.ApprovalExtend(ctx, a.ID)
		}
	}
	return keys, err
}

// keepRunning uses the wanted browsers that run, and releases all others.
func (j *Janitor) keepRunning(ctx context.Context, releases map[*link.Conn]func(), wanted []Key) {
	supervisor := j.sessions.supervisor
	needed := map[*link.Conn]bool{}
	for _, key := range wanted {
		conn, running := supervisor.Peek(key, computers.Browser)
		if running && releases[conn] == nil {
			if used, release, err := supervisor.Use(ctx, key, computers.Browser); err == nil {
				conn = used
				releases[used] = release
			}
		}
		needed[conn] = true
	}
	for conn, release := range releases {
		if !needed[conn] {
			release()
			delete(releases, conn)
		}
	}
}
