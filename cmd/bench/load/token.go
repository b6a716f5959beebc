package main

import (
	"context"
	"errors"
	"time"
)

// token times the first and the last tenth of one long reply, at a viewer of the server that runs the turn and at one
// of another.
func token(ctx context.Context, d *deployment, size sizes) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	people, err := d.people(ctx, 1)
	if err != nil {
		return err
	}
	t, err := d.openChannel(ctx, people, 5*time.Millisecond)
	if err != nil {
		return err
	}
	other, err := d.replica()
	if err != nil {
		return err
	}
	var viewers []*viewer
	var early, late [2]histogram
	for i, s := range []*server{d.server, other} {
		v, err := t.view(ctx, s, people[0])
		if err != nil {
			return err
		}
		viewers = append(viewers, v)
		go func() {
			fail(v.follow(func(token int, _ time.Time, delay time.Duration) {
				if token < size.long/10 {
					early[i].add(delay)
				} else if token >= size.long-size.long/10 {
					late[i].add(delay)
				}
			}))
		}()
	}
	if err := t.turn(ctx, d.server, size.long); err != nil {
		return err
	}
	awaitDelivery(ctx, viewers...)
	if min(viewers[0].next.Load(), viewers[1].next.Load()) < int64(size.long) {
		return errors.New("a viewer did not get every token")
	}
	near := 0
	if t.caller.Load() == other.token {
		near = 1
	}
	table("A token of a reply of %d: median, 99th percentile", size.long)
	row("In the first tenth", "%s", &early[near])
	row("In the last tenth", "%s", &late[near])
	row("In the first tenth, at another replica", "%s", &early[1-near])
	row("In the last tenth, at another replica", "%s", &late[1-near])
	row("Bytes to a viewer, for each token", "%d", viewers[near].read.Load()/int64(size.long))
	return nil
}
