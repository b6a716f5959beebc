package browser

import (
	"context"
	"crypto/rand"
	"os"

	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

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
