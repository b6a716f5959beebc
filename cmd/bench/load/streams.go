package main

import (
	"context"
	"fmt"
	"math"
	"time"
)

const (
	// The targets.
	targetDelay, targetShare = 250 * time.Millisecond, 99.0
	targetMemory             = 500
)

// streams keeps a turn going in each channel, and times every token at each of the channel's viewers.
func streams(ctx context.Context, d *deployment, size sizes) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	talks, viewers, err := openChannelsAndViewers(ctx, d, size)
	if err != nil {
		return err
	}
	// The turns begin one by one over a reply's time, so that their ends are spread too.
	every := time.Second / time.Duration(size.rate)
	ramp := every * time.Duration(size.reply)
	from := time.Now().Add(ramp + time.Second)
	to := from.Add(size.span)
	var times histogram
	for _, v := range viewers {
		go func() {
			fail(v.follow(func(_ int, written time.Time, delay time.Duration) {
				if !written.Before(from) && written.Before(to) {
					times.add(delay)
				}
			}))
		}()
	}
	for i, t := range talks {
		go func() {
			err := pause(ctx, ramp*time.Duration(i)/time.Duration(len(talks)))
			for err == nil && !d.agent.quiet.Load() {
				err = t.turn(ctx, d.server, size.reply)
			}
			if err != nil {
				fail(err)
			}
		}()
	}

	if err := pause(ctx, time.Until(from)); err != nil {
		return err
	}
	before, err := d.read(ctx)
	turns := -d.agent.turns.Load()
	sent := -received(viewers)
	least := int64(math.MaxInt64)
	sum := 0.0
	samples := 0.0
	for ; err == nil && time.Now().Before(to); err = pause(ctx, 100*time.Millisecond) {
		now := d.agent.streaming.Load()
		least = min(least, now)
		sum += float64(now)
		samples++
	}
	if err != nil {
		return err
	}
	after, err := d.read(ctx)
	turns += d.agent.turns.Load()
	sent += received(viewers)
	d.agent.quiet.Store(true)
	awaitDelivery(ctx, viewers...)

	var written, due int64
	for _, t := range talks {
		n := t.tokens(from, to)
		written += n
		due += n * int64(len(t.members))
	}
	seconds, used := after.since(before)
	share := 100 * float64(times.within(targetDelay)) / float64(due)
	table("%d channels, %d viewers, %s", size.turns, size.viewers, size.span)
	row("Turns streaming at once: mean, least", "%.0f, %d", sum/samples, least)
	row("Tokens written a second; turns ended", "%.0f; %d", float64(written)/size.span.Seconds(), turns)
	row("Tokens delivered", "%d of %d", times.count(), due)
	row("Delivered within "+targetDelay.String(), "%.3f%%", share)
	row("Delay: median, 99th percentile", "%s", &times)
	row("Server's peak memory; PostgreSQL's at the end", "%.0f MiB; %.0f MiB", peak(d.pid), memory(d.postgres))
	row("Cores used: server, PostgreSQL, this program", "%.2f, %.2f, %.2f", used.server/seconds, used.postgres/seconds,
		used.load/seconds)
	row("For each token written: server's CPU; bytes to a viewer", "%.0f µs; %.0f", 1e6*used.server/float64(written),
		float64(sent)/float64(due))
	row("For each turn: PostgreSQL's CPU; rows, bytes stored", "%.1f ms; %.1f, %.0f", 1e3*used.postgres/float64(turns),
		used.rows/float64(turns), used.bytes/float64(turns))
	if err == nil && (!(share >= targetShare) || times.count() != due || peak(d.pid) >= targetMemory) {
		err = fmt.Errorf("the target is every token delivered, %v%% within %s, in under %d MiB", targetShare,
			targetDelay, targetMemory)
	}
	return err
}

// openChannelsAndViewers opens the channels, and connects each member as a viewer.
func openChannelsAndViewers(
	ctx context.Context, d *deployment, size sizes,
) (talks []*conversation, viewers []*viewer, err error) {
	people, err := d.people(ctx, size.viewers)
	if err != nil {
		return nil, nil, err
	}
	for i := range size.turns {
		t, err := d.openChannel(ctx, people[i*size.viewers/size.turns:(i+1)*size.viewers/size.turns],
			time.Second/time.Duration(size.rate))
		if err != nil {
			return nil, nil, err
		}
		for _, member := range t.members {
			v, err := t.view(ctx, d.server, member)
			if err != nil {
				return nil, nil, err
			}
			viewers = append(viewers, v)
		}
		talks = append(talks, t)
	}
	return talks, viewers, nil
}

func received(viewers []*viewer) (bytes int64) {
	for _, v := range viewers {
		bytes += v.read.Load()
	}
	return bytes
}
