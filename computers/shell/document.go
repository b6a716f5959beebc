package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"openbot/computers/link"
	"openbot/computers/shell/reader"
)

const (
	parseTimeout = time.Minute
	parseMemory  = 1 << 30
	// scanTime is how long one Read goes on to further scanned pages once it has some text to give.
	scanTime      = 10 * time.Second
	keptDocuments = 3
)

var errSlowParse = fmt.Errorf("that takes longer than %.0f seconds", parseTimeout.Seconds())

// documents are the last that were read, so that reading one in parts parses it once.
type documents struct {
	sync.Mutex
	kept []keptDocument // the latest last
}

type keptDocument struct {
	*reader.Document
	of         fs.FileInfo
	skipsScans bool
}

// reader runs its programs with nothing of the workspace in their environment, so that reading runs no file of it.
func (w *workspace) reader() reader.Reader {
	env := []string{"PATH=" + cmp.Or(w.config.Path, systemPath), "LANG=C.UTF-8", "HOME=/", "TMPDIR=" + os.TempDir()}
	return reader.Reader{Run: func(ctx context.Context, args []string, in *os.File, out, errs io.Writer) (int, error) {
		status, err := w.processes.run(ctx, job{
			args: args, dir: "/", env: env, stdin: in, stdout: out, stderr: errs,
			memory: parseMemory, largestFile: leeway,
		})
		return status.ExitStatus(), err
	}}
}

// readDocument gives a part of a document's text, and recognises the scanned pages that lie in it.
func (w *workspace) readDocument(ctx context.Context, asked Reading, info fs.FileInfo, limit int) (Text, error) {
	w.documents.Lock()
	defer w.documents.Unlock()
	document, err := w.openDocument(ctx, asked, info)
	if err != nil {
		return Text{}, link.Errorf(link.Invalid, "%q cannot be read as text: %v", asked.Path, err)
	}
	for began := time.Now(); !document.Whole(); {
		ready := int64(len(document.Text())) - asked.Offset
		if ready > int64(limit) || ready > 0 && time.Since(began) > scanTime {
			break
		}
		if time.Since(began) > parseTimeout {
			return Text{NextOffset: asked.Offset, Note: "Its scanned pages are still being read. Ask again."}, nil
		}
		if err := document.Recognise(ctx); err != nil {
			return Text{}, err
		}
	}
	result := Text{Note: document.Note()}
	err = result.cut(strings.NewReader(document.Text()), asked.Offset, limit)
	if result.NextOffset == 0 && !document.Whole() {
		result.NextOffset = int64(len(document.Text()))
	}
	return result, err
}

func (w *workspace) openDocument(ctx context.Context, asked Reading, info fs.FileInfo) (*reader.Document, error) {
	kept := w.documents.kept
	i := slices.IndexFunc(kept, func(d keptDocument) bool {
		return os.SameFile(d.of, info) && d.of.ModTime().Equal(info.ModTime()) && d.of.Size() == info.Size() &&
			d.skipsScans == asked.SkipScans
	})
	if i >= 0 {
		found := kept[i]
		w.documents.kept = append(slices.Delete(kept, i, i+1), found)
		return found.Document, nil
	}
	file, info, err := w.openToParse(asked.Place)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, parseTimeout, errSlowParse)
	defer cancel()
	documentReader := w.reader()
	documentReader.SkipScans = asked.SkipScans
	document, err := documentReader.Open(ctx, file)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if len(kept) == keptDocuments {
		kept[0].Close()
		kept = slices.Delete(kept, 0, 1)
	}
	w.documents.kept = append(kept, keptDocument{document, info, asked.SkipScans})
	return document, nil
}

func (w *workspace) openToParse(place Place) (*os.File, fs.FileInfo, error) {
	file, info, err := w.open(place, os.O_RDONLY)
	if err == nil && info.Size() > MaxFile {
		_ = file.Close()
		return nil, nil, errTooLarge
	}
	return file, info, err
}

// preview makes a call's handler of a method of the reader's.
func preview[Out any](
	w *workspace, method func(reader.Reader, context.Context, *os.File, int) (Out, error),
) func(context.Context, Preview) (Out, error) {
	return func(ctx context.Context, asked Preview) (out Out, err error) {
		file, _, err := w.openToParse(asked.Place)
		if err != nil {
			return out, err
		}
		defer file.Close()
		ctx, cancel := context.WithTimeoutCause(ctx, parseTimeout, errSlowParse)
		defer cancel()
		if out, err = method(w.reader(), ctx, file, asked.Number); err != nil {
			return out, link.Errorf(link.Invalid, "%q cannot be shown: %v", asked.Path, cmp.Or(context.Cause(ctx), err))
		}
		return out, nil
	}
}
