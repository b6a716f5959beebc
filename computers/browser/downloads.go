package browser

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

const (
	maxFileBytes = 200 << 20
	// maxDownloads is how many of a thread's downloads may wait to be reported.
	maxDownloads = 20
)

var errBrokeOff = link.Errorf(link.Failed, "It broke off.")

var errTooLarge = link.Errorf(link.Invalid, "The file is larger than the limit of %d MB.", maxFileBytes>>20)

// transfer is a download, or a file staged for an upload.
type transfer struct {
	File
	path   string
	done   bool
	thread *thread // of a download
	source string  // the address by which a download is judged
	began  time.Time
	// promised is the size that the site announced, if it did.
	promised int64
	failure  error
}

func (b *browser) followDownloads() {
	devtools.On(b.Conn, cdpbrowser.DownloadWillBegin, func(_ devtools.Session, e *cdpbrowser.EventDownloadWillBegin) {
		f := b.frames[e.FrameID]
		if f == nil || f.tab.thread == nil {
			b.cancelDownload(e.GUID)
			return
		}
		source := e.URL
		if !isWeb(source) {
			source = f.address()
		}
		d := b.addDownload(f.tab.thread, e.GUID, e.SuggestedFilename, source)
		if len(d.thread.downloads) > maxDownloads {
			b.dropDownload(d, link.Errorf(link.Failed, "%d others are under way, which is the limit.", maxDownloads))
		} else {
			b.follow(d)
		}
		f.endLoad()
		f.popupArrived()
		if f.parent == nil {
			b.closeIfEmpty(f.tab)
		}
	})
	devtools.On(b.Conn, cdpbrowser.DownloadProgress, func(_ devtools.Session, e *cdpbrowser.EventDownloadProgress) {
		switch d := b.files[e.GUID]; {
		case d == nil && e.State == cdpbrowser.DownloadProgressStateCompleted:
			_ = os.Remove(filepath.Join(b.transfers(), filepath.Base(e.GUID)))
		case d == nil:
		case max(e.TotalBytes, e.ReceivedBytes) > maxFileBytes:
			b.dropDownload(d, errTooLarge)
		case e.State == cdpbrowser.DownloadProgressStateCanceled:
			b.dropDownload(d, errBrokeOff)
		case e.State != cdpbrowser.DownloadProgressStateCompleted:
			d.promised = max(d.promised, int64(e.TotalBytes))
		case int64(e.ReceivedBytes) < d.promised:
			// Chromium calls a short file complete unless it could resume it.
			b.dropDownload(d, errBrokeOff)
		default:
			d.done = true
			d.Bytes = int64(e.ReceivedBytes)
		}
	})
}

func (b *browser) addDownload(th *thread, id, name, source string) *transfer {
	d := &transfer{
		File:   File{ID: id, Name: name},
		path:   filepath.Join(b.transfers(), filepath.Base(id)),
		thread: th,
		source: source,
		began:  time.Now(),
	}
	b.files[id] = d
	th.downloads = append(th.downloads, d)
	th.arrivals++
	return d
}

func (b *browser) dropDownload(d *transfer, why error) {
	if !d.done {
		b.cancelDownload(d.ID)
	}
	d.failure = why
	d.thread.warn(Miscarried, "A download was not kept. %v", why)
	d.thread.status = "A download was not kept. " + why.Error()
	b.forgetFile(d)
}

func (b *browser) cancelDownload(id string) {
	devtools.Send(b.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: id})
}

func (b *browser) forgetFile(file *transfer) {
	delete(b.files, file.ID)
	_ = os.RemoveAll(filepath.Join(b.transfers(), filepath.Base(file.ID)))
	if th := file.thread; th != nil {
		th.downloads = slices.DeleteFunc(th.downloads, func(each *transfer) bool { return each == file })
	}
}

// awaitDownloads waits for the downloads that this action began.
func (a *action) awaitDownloads(ctx context.Context) {
	finished := func() bool {
		return !slices.ContainsFunc(a.thread.downloads, func(d *transfer) bool {
			return !d.done && d.began.After(a.began)
		})
	}
	if !finished() && !a.Within(ctx, a.NavigationTimeout, finished) {
		a.thread.note("A download is still under way. It is saved when it ends, and a later result will name it.")
	}
}

// finishedDownloads hands over the downloads that are complete and come from a permitted address.
// A quiet action leaves them, since the call that it belongs to may end with no result.
func (a *action) finishedDownloads(ctx context.Context) (files []File) {
	for _, d := range slices.Clone(a.thread.downloads) {
		if d.done && !a.Quiet && !a.Changes && a.handOver(ctx, d) {
			files = append(files, d.File)
		}
	}
	return files
}

// handOver readies a finished download for Take, and reports whether it is this caller's to save.
func (b *browser) handOver(ctx context.Context, d *transfer) bool {
	th := d.thread
	err := b.judgeShown(ctx, th, d.source)
	if !slices.Contains(th.downloads, d) {
		return false
	}
	if err != nil {
		b.dropDownload(d, err)
		return false
	}
	th.downloads = slices.DeleteFunc(th.downloads, func(each *transfer) bool { return each == d })
	th.status = ""
	d.Name = b.secrets.Hide(d.Name)
	d.URL = b.secrets.HideInURL(d.source)
	return true
}

func (b *browser) take(_ context.Context, id string) (File, func(net.Conn), error) {
	b.Lock()
	defer b.Unlock()
	d := b.files[id]
	if d == nil || !d.done || d.thread == nil || slices.Contains(d.thread.downloads, d) {
		return File{}, nil, link.Errorf(link.Invalid, "The browser no longer has that download. Fetch it again.")
	}
	content, err := os.Open(d.path)
	b.forgetFile(d)
	if err != nil {
		return File{}, nil, err
	}
	return d.File, func(stream net.Conn) {
		defer content.Close()
		_, _ = io.Copy(stream, content)
	}, nil
}

func (b *browser) discard(_ context.Context, id string) (struct{}, error) {
	if file := b.files[id]; file != nil {
		b.forgetFile(file)
	}
	return struct{}{}, nil
}

// The calls by which a download arrives that ends outside any action: a slow one, or a person's.
const (
	// Downloading is the browser's call to the server when a download begins. The server calls Collect before it
	// answers.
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
