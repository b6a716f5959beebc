package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
)

//go:embed page.html
var page []byte

func servePage(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) }

var addButton = regexp.MustCompile(`\[(e\d+) button \\"Add`)

// browser is one person's computer, on the page.
type browser struct {
	who    person
	button string
	clicks int
}

const tools = "/api/bots/" + coworker + "/tools/computer_"

// click counts only if the page's answer shows that this browser has stayed open.
func (b *browser) click(ctx context.Context, s *server, times *histogram) error {
	begun := time.Now()
	answer, err := s.post(ctx, b.who, tools+"click", object{"ref": b.button})
	times.add(time.Since(begun))
	b.clicks++
	if err == nil && !bytes.Contains(answer, fmt.Append(nil, b.clicks, " in the basket")) {
		err = fmt.Errorf("click %d was answered with %s", b.clicks, answer)
	}
	return err
}

// browsers opens one for each of so many people, and clicks in them: one after another, and then in all at once.
func browsers(ctx context.Context, d *deployment, size sizes) error {
	const rounds = 10
	people, err := d.people(ctx, size.browsers)
	if err != nil {
		return err
	}
	empty := memory(d.pid)
	var opening, alone, together histogram
	var open []*browser
	for _, who := range people {
		begun := time.Now()
		answer, err := d.post(ctx, who, tools+"navigate", object{"url": d.site + "/page"})
		opening.add(time.Since(begun))
		button := addButton.FindSubmatch(answer)
		if button == nil {
			return cmp.Or(err, fmt.Errorf("the page was shown as %s", answer))
		}
		open = append(open, &browser{who: who, button: string(button[1])})
	}
	for i := range rounds * len(open) {
		if err := open[i%len(open)].click(ctx, d.server, &alone); err != nil {
			return err
		}
	}

	// The outcome and the picture of a click are stored after its answer.
	const settle = 2 * time.Second
	_ = pause(ctx, settle) // the reading fails if this does
	before, err := d.read(ctx)
	if err != nil {
		return err
	}
	var clicking errgroup.Group
	for _, b := range open {
		clicking.Go(func() (err error) {
			for i := 0; i < rounds && err == nil; i++ {
				err = b.click(ctx, d.server, &together)
			}
			return err
		})
	}
	if err := clicking.Wait(); err != nil {
		return err
	}
	clicks := float64(together.count())
	took := time.Since(before.at)
	_ = pause(ctx, settle)
	after, err := d.read(ctx)
	if err != nil {
		return err
	}
	_ = pause(ctx, settle)
	rested, err := d.read(ctx)
	_, used := after.since(before)
	seconds, idle := rested.since(after)

	all := memory(d.pid)
	table("%d open browsers", len(open))
	row("Memory with the server's; for each browser", "%.0f MiB; %.0f MiB", all, (all-empty)/float64(len(open)))
	row("Server's peak memory", "%.0f MiB", peak(d.pid))
	row("Cores used by them all at rest", "%.2f", idle.computers/seconds)
	row("Start and first page: median, 99th percentile", "%s", &opening)
	row("A click, one browser at a time", "%s", &alone)
	row("A click, all at once", "%s", &together)
	row("Clicks a second, all at once", "%.0f", clicks/took.Seconds())
	row("CPU for each click: browser, server, PostgreSQL", "%.1f, %.1f, %.1f ms", 1e3*used.computers/clicks,
		1e3*used.server/clicks, 1e3*used.postgres/clicks)
	row("Stored for each click: rows, bytes", "%.1f, %.0f", used.rows/clicks, used.bytes/clicks)
	return err
}
