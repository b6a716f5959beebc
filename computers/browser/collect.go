package browser

import (
	"context"
	"slices"
	"time"

	"openbot/computers/link"
)

// The calls by which a download arrives that ends outside any action: a slow one, or a person's.
const (
	// Downloading is the browser's call to the server when a download begins. The server calls Collect before it answers.
	Downloading link.Method[Download, struct{}] = "browser.downloading"
	// Collect waits for the end of a download by id. It returns the file for Take, an empty
	// one if an action's outcome has had it, or an error that says why it was not kept.
	Collect link.Method[string, File] = "browser.collect"
	// Tell shows a line on a thread's screen.
	Tell link.Method[Status, struct{}] = "browser.tell"
)

// Download names a download that has begun.
type Download struct{ Thread, ID string }

// Status is a line for a thread's screen.
type Status struct{ Thread, Text string }

// downloadLimit is how long a download may keep its browser running.
const downloadLimit = time.Hour

// follow has the server wait for a download.
func (b *browser) follow(d *transfer) {
	b.followed[d.ID] = d
	d.thread.status = "Downloading " + d.Name + "…"
	begun := Download{Thread: d.thread.id, ID: d.ID}
	go func() {
		_, _ = Downloading.Call(b.life, b.server, begun) // if it fails, the thread's next outcome has the file
		b.Do(func() { delete(b.followed, begun.ID) })
	}()
}

func (b *browser) collect(ctx context.Context, id string) (File, error) {
	d := b.followed[id]
	if d == nil {
		return File{}, nil
	}
	unclaimed := func() bool { return slices.Contains(d.thread.downloads, d) }
	// An action that is under way reports the download itself.
	ended := b.Within(ctx, downloadLimit, func() bool { return !unclaimed() || d.done && !d.thread.busy })
	switch {
	case ctx.Err() != nil:
		return File{}, ctx.Err()
	case !ended:
		b.dropDownload(d, link.Errorf(link.Failed, "It did not end within an hour."))
	case unclaimed() && b.handOver(ctx, d):
		b.Wake()
		return d.File, nil
	}
	b.Wake()
	if d.failure != nil {
		return File{}, link.Errorf(link.Failed, "The download %s was not kept. %v", d.Name, d.failure)
	}
	return File{}, nil
}

func (b *browser) tell(_ context.Context, status Status) (struct{}, error) {
	if th := b.threads[status.Thread]; th != nil {
		th.status = status.Text
		b.Wake()
	}
	return struct{}{}, nil
}
