package shell

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	maxDocumentText = 16 << 20
	maxUnpacked     = 256 << 20
	maxLoadedPart   = 16 << 20 // a workbook's part that is parsed whole, and not as a stream
	parseTimeout    = time.Minute
	parseMemory     = 1 << 30
)

var (
	loadedWhole    = regexp.MustCompile(`(?i)(workbook|styles|theme\d*|\[content_types\]|calcchain)\.xml$|\.rels$`)
	errTextTooLong = errors.New("the text is too long")
	errSlowParse   = fmt.Errorf("that takes longer than %.0f seconds", parseTimeout.Seconds())
)

// document is the text of the last document that was read, so that reading it in parts parses it once.
type document struct {
	sync.Mutex
	of         fs.FileInfo
	text, note string
}

func (w *workspace) documentText(
	ctx context.Context, file *os.File, info fs.FileInfo, kind string,
) (text, note string, err error) {
	last := &w.document
	last.Lock()
	defer last.Unlock()
	if os.SameFile(last.of, info) && last.of.ModTime().Equal(info.ModTime()) && last.of.Size() == info.Size() {
		return last.text, last.note, nil
	}
	if info.Size() > MaxFile {
		return "", "", errTooLarge
	}

	ctx, cancel := context.WithTimeoutCause(ctx, parseTimeout, errSlowParse)
	defer cancel()
	out := &textCollector{ctx: ctx}
	isPDF := kind == "application/pdf"
	if isPDF {
		err = w.pdfText(ctx, file, out)
	} else {
		err = officeText(file, info.Size(), out)
	}
	text = out.text.String()
	switch {
	case errors.Is(out.err, errTextTooLong):
		note = fmt.Sprintf("Only the first %d MiB of the document's text can be read this way.", maxDocumentText>>20)
	case err != nil || out.err != nil:
		return "", "", cmp.Or(context.Cause(ctx), err)
	case strings.TrimSpace(text) == "":
		text, note = "", "The document has no text; it may hold only pictures, as a scan does."
	case isPDF:
		text, note = w.markUnread(ctx, file, text)
		if ctx.Err() != nil {
			return "", "", context.Cause(ctx)
		}
	}
	last.of = info
	last.text = text
	last.note = note
	return text, note, nil
}

// textCollector collects a document's text until there is too much of it or time is up.
type textCollector struct {
	ctx  context.Context
	text strings.Builder
	err  error
	stop func() // if set, is called once there is an error
}

func (e *textCollector) Write(p []byte) (int, error) {
	e.err = cmp.Or(e.err, e.ctx.Err())
	if e.err == nil && e.text.Len()+len(p) > maxDocumentText {
		e.err = errTextTooLong
	}
	if e.err == nil {
		return e.text.Write(p)
	}
	if e.stop != nil {
		e.stop()
	}
	return 0, e.err
}

// officeText tells DOCX from XLSX by what the archive holds, whatever the file is called.
func officeText(file *os.File, size int64, out *textCollector) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return errors.New("it is a damaged zip archive")
	}
	var unpacked uint64
	parts := map[string]*zip.File{}
	for _, part := range archive.File {
		unpacked += min(part.UncompressedSize64, maxUnpacked+1)
		parts[part.Name] = part
		if part.UncompressedSize64 > maxLoadedPart && loadedWhole.MatchString(part.Name) {
			return fmt.Errorf("its part %.100q unpacks to more than %d MiB", part.Name, maxLoadedPart>>20)
		}
	}
	switch {
	case parts[wordBody] == nil && parts["xl/workbook.xml"] == nil:
		return errors.New("it is a zip archive, and neither DOCX nor XLSX; a command can unpack it")
	case unpacked > maxUnpacked:
		return fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
	case parts[wordBody] != nil:
		return wordText(parts, out)
	}
	return workbookText(out.ctx, file, out)
}
