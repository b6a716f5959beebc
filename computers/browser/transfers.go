package browser

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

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

// stage receives a file into a folder of its own, so that the page sees it under its name.
func (b *browser) stage(_ context.Context, file File) (string, func(net.Conn), error) {
	if file.Bytes < 0 || file.Bytes > maxFileBytes {
		return "", nil, errTooLarge
	}
	name := filepath.Base(file.Name)
	if !filepath.IsLocal(name) || name == "." {
		name = "file"
	}
	file.ID = rand.Text()
	staged := &transfer{File: file, path: filepath.Join(b.transfers(), file.ID, name), done: true}
	return file.ID, func(stream net.Conn) {
		err := receive(staged.path, stream, file.Bytes)
		b.Do(func() {
			b.files[file.ID] = staged
			if err != nil {
				b.forgetFile(staged)
			}
		})
		_ = link.WriteAnswer(stream, struct{}{}, err)
	}, nil
}

func receive(path string, from io.Reader, size int64) error {
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.CopyN(file, from, size); err != nil {
		return err
	}
	return file.Close()
}

func (b *browser) stagedPaths(ids []string) ([]string, error) {
	paths := make([]string, len(ids))
	for i, id := range ids {
		file := b.files[id]
		if file == nil || file.thread != nil {
			return nil, link.Errorf(link.Invalid, "A file for this upload has not arrived in the browser.")
		}
		paths[i] = file.path
	}
	return paths, nil
}

// giveFiles puts staged files into a file input. The tab then keeps them: a page reads them only when it sends them.
func (b *browser) giveFiles(
	t *tab, s devtools.Session, input dom.SetFileInputFilesParams, ids []string,
) (_ sent, err error) {
	if input.Files, err = b.stagedPaths(ids); err != nil {
		return sent{}, err
	}
	for i, id := range ids {
		delete(b.files, id)
		t.uploads = append(t.uploads, filepath.Dir(input.Files[i]))
	}
	return devtools.Send(s, dom.SetFileInputFiles, input), nil
}

// answerPicker gives files to the picker that is waiting.
func (b *browser) answerPicker(t *tab, ids []string) (sent, error) {
	p := t.picker
	t.picker = nil
	if len(ids) > 1 && !p.multiple {
		return sent{}, link.Errorf(link.Failed, "This picker takes only one file.")
	}
	return b.giveFiles(t, p.session, dom.SetFileInputFilesParams{BackendNodeID: p.input}, ids)
}

func (t *tab) removeUploads() {
	for _, folder := range t.uploads {
		_ = os.RemoveAll(folder)
	}
	t.uploads = nil
}

func (a *action) upload(ctx context.Context) error {
	if _, err := a.stagedPaths(a.Values); err != nil {
		return err
	}
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	give := a.uploadByPicker
	if p.By == "files" {
		give = a.uploadToInput
	}
	given, err := give(ctx, p)
	if err != nil {
		return err
	}
	if err := a.settleAfter(ctx, p.in, given); err != nil {
		return err
	}
	return a.report(ctx)
}

func (a *action) uploadToInput(ctx context.Context, p plan) (sent, error) {
	doc := p.in.document
	if doc == nil {
		return sent{}, errMoved
	}
	ctx, cancel := context.WithTimeout(ctx, a.ActionTimeout)
	defer cancel()
	input, err := devtools.Call(ctx, doc.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression:      "openbot.guardedElement()",
		UniqueContextID: doc.context.UniqueID,
	})
	if err != nil {
		return sent{}, errMoved
	}
	return a.giveFiles(p.in.tab, doc.session, dom.SetFileInputFilesParams{ObjectID: input.Result.ObjectID}, a.Values)
}

func (a *action) uploadByPicker(ctx context.Context, p plan) (sent, error) {
	t := p.in.tab
	if err := a.clickOn(ctx, p, singleClick); err != nil {
		return sent{}, err
	}
	if !a.Within(ctx, announceLimit, func() bool { return t.picker != nil }) {
		return sent{}, link.Errorf(link.Failed, "%s was clicked, but it opened no file picker.", a.Ref)
	}
	if a.secrets.HideInFact(t.picker.frame.address()) != p.Effects[0].URL {
		return sent{}, link.Errorf(link.Failed,
			"%s was clicked, but the file picker belongs to another page, which got no files.", a.Ref)
	}
	a.acted = p.in
	return a.answerPicker(t, a.Values)
}
