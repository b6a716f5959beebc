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
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/page"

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
			d.done, d.Bytes = true, int64(e.ReceivedBytes)
		}
	})
}

func (b *browser) addDownload(th *thread, id, name, source string) *transfer {
	d := &transfer{File: File{ID: id, Name: name}, path: filepath.Join(b.transfers(), filepath.Base(id)), thread: th, source: source, began: time.Now()}
	b.files[id], th.downloads = d, append(th.downloads, d)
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
		return !slices.ContainsFunc(a.thread.downloads, func(d *transfer) bool { return !d.done && d.began.After(a.began) })
	}
	if !finished() && !a.Within(ctx, a.NavigationTimeout, finished) {
		a.thread.note("A download is still under way. It is saved when it ends, and a later result will name it.")
	}
}

// finishedDownloads hands over the downloads that are complete and come from a permitted address.
// A quiet action leaves them, since the call that it belongs to may end with no result.
func (a *action) finishedDownloads(ctx context.Context) (files []File) {
	for _, d := range slices.Clone(a.thread.downloads) {
		if d.done && !a.Quiet && a.handOver(ctx, d) {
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
	d.Name, d.URL = b.secrets.Hide(d.Name), b.secrets.HideInURL(d.source)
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
	if b.forgetFile(d); err != nil {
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

func (a *action) savePDF(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	// Nothing can be painted over in a PDF.
	if hidden, err := a.hiddenBoxes(ctx, t, &view{}); err != nil {
		return err
	} else if len(hidden) > 0 {
		return link.Errorf(link.Invalid, "This page shows a secret, or a frame that the rules refuse, so it cannot be saved as a PDF.")
	}
	ctx, cancel := context.WithTimeout(ctx, a.NavigationTimeout)
	defer cancel()
	address := t.main.address()
	printed, err := devtools.Call(ctx, t.session, page.PrintToPDF, page.PrintToPDFParams{PrintBackground: new(true), TransferMode: page.PrintToPDFTransferModeReturnAsStream})
	if err != nil {
		return link.Errorf(link.Failed, "The page could not be printed: %v", err)
	}
	defer devtools.Send(t.session, cdpio.Close, cdpio.CloseParams{Handle: printed.Stream})
	if t.main.address() != address {
		return errMoved
	}
	d := a.addDownload(a.thread, rand.Text(), a.pdfName(t), address)
	if d.Bytes, err = saveStream(ctx, t.session, printed.Stream, d.path); err != nil {
		a.forgetFile(d)
		return err
	}
	d.done = true
	return nil
}

func (a *action) pdfName(t *tab) string {
	if t.title == "" {
		return "page.pdf"
	}
	return a.shown(t.title, 80) + ".pdf"
}

func saveStream(ctx context.Context, s devtools.Session, stream cdpio.StreamHandle, path string) (size int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for chunk := (cdpio.ReadResult{}); !chunk.EOF; {
		if chunk, err = devtools.Call(ctx, s, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 1 << 20}); err != nil {
			return 0, err
		}
		if size += int64(len(chunk.Data)); size > maxFileBytes {
			return 0, errTooLarge
		}
		if _, err := file.Write(chunk.Data); err != nil {
			return 0, err
		}
	}
	return size, file.Close()
}
