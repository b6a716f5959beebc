package desktop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/computers/shell/reader"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/pictures"
	"openbot/gateway/ops/replicas"
)

// These are the deployment's own computers. No coworker can have their ids, and since nobody ever begins a session
// on them, the gate refuses all their connections. Previews have their own, so that they wait for no long scan.
var (
	documentReader = Key{Coworker: "(document reader)"}
	previewer      = Key{Coworker: "(previewer)"}
)

var (
	documentPlace = shell.Place{Path: "document", Real: "document"}
	// aroundReason matches the words of a refusal that are for a coworker, and not for a person.
	aroundReason = regexp.MustCompile(`^"document" cannot be [a-z ]+: |; a command.*`)
)

// Documents reads files from outside, in confinement. Each is parsed in a new compartment, which is then erased.
// A fault.Invalid blames the file; any other error may pass.
type Documents struct {
	supervisor *computers.Supervisor
	extract    replicas.Work[int, shell.Text]
	draw       replicas.Work[int, reader.Picture]
	sheets     replicas.Work[int, []reader.Sheet]
	rows       replicas.Work[int, []reader.Sheet]
	excerpt    replicas.Work[int, shell.Text]
	// inUse gives each document its computer to itself.
	inUse map[Key]chan struct{}
}

func newDocuments(m *replicas.Member, supervisor *computers.Supervisor) *Documents {
	d := &Documents{
		supervisor: supervisor,
		inUse:      map[Key]chan struct{}{documentReader: make(chan struct{}, 1), previewer: make(chan struct{}, 1)},
	}
	d.extract = replicas.Share(m, "extract", confined(d, documentReader, extractText))
	d.draw = replicas.Share(m, "draw", confined(d, previewer, previewBy(shell.Draw)))
	d.sheets = replicas.Share(m, "sheets", confined(d, previewer, previewBy(shell.Sheets)))
	d.rows = replicas.Share(m, "rows", confined(d, previewer, previewBy(shell.Rows)))
	d.excerpt = replicas.Share(m, "excerpt", confined(d, previewer, extractText))
	return d
}

// Extract returns a document's text, or a little more than limit bytes of it, and a note on what was not read.
func (d *Documents) Extract(ctx context.Context, content io.Reader, limit int) (shell.Text, error) {
	return d.extract.One(ctx, replicas.Key(documentReader), limit, content)
}

// Draw returns a page of a PDF or of a picture, counted from 1. The server encodes the JPEG, so it is safe to serve.
func (d *Documents) Draw(ctx context.Context, content io.Reader, page int) (reader.Picture, error) {
	drawn, err := d.draw.One(ctx, replicas.Key(previewer), page, content)
	if err != nil {
		return drawn, err
	}
	if drawn.JPEG, err = pictures.ToJPEG(drawn.JPEG); err != nil {
		return reader.Picture{}, fault.New(fault.Invalid, "It cannot be read: %v.", err)
	}
	return drawn, nil
}

// Sheets returns the first rows of each sheet of a workbook.
func (d *Documents) Sheets(ctx context.Context, content io.Reader, rows int) ([]reader.Sheet, error) {
	return d.sheets.One(ctx, replicas.Key(previewer), rows, content)
}

// documentWork is something to do with the file at documentPlace.
type documentWork[Out any] func(ctx context.Context, conn *link.Conn, number int) (Out, error)

// confined returns work that puts its content in a new compartment, and calls do there.
func confined[Out any](d *Documents, key Key, do documentWork[Out]) replicas.Work[int, Out] {
	return replicas.Once(func(ctx context.Context, number int, content io.Reader) (out Out, err error) {
		select {
		case d.inUse[key] <- struct{}{}:
			defer func() { <-d.inUse[key] }()
		case <-ctx.Done():
			return out, ctx.Err()
		}
		conn, release, err := d.supervisor.Use(ctx, key, computers.Shell)
		if err != nil {
			return out, fmt.Errorf("no computer could be started to read it: %w", err)
		}
		defer func() {
			release()
			if err := d.supervisor.Erase(context.WithoutCancel(ctx), key, computers.Shell); err != nil {
				slog.Warn("could not erase the document reader's workspace", "error", err)
			}
		}()
		if _, err = shell.Put(ctx, conn, shell.Upload{Place: documentPlace}, content); err == nil {
			out, err = do(ctx, conn, number)
		}
		return out, documentFault(err)
	})
}

// documentFault words the reader's refusal for a person. A file that needs a missing program is worth trying again.
func documentFault(err error) error {
	failure, ok := errors.AsType[*link.Error](err)
	if !ok || failure.Code != link.Invalid {
		return err
	}
	reason := aroundReason.ReplaceAllString(failure.Message, "")
	code := fault.Invalid
	if strings.HasSuffix(reason, reader.NotInstalled) {
		code = fault.Unavailable
	}
	return fault.New(code, "It cannot be read: %.300s.", reason)
}

func previewBy[Out any](method link.Method[shell.Preview, Out]) documentWork[Out] {
	return func(ctx context.Context, conn *link.Conn, number int) (Out, error) {
		return method.Call(ctx, conn, shell.Preview{Place: documentPlace, Number: number})
	}
}

func extractText(ctx context.Context, conn *link.Conn, limit int) (shell.Text, error) {
	var text strings.Builder
	var part shell.Text
	for more := true; more && text.Len() <= limit; more = part.NextOffset > 0 && part.Text != "" {
		var err error
		part, err = shell.Read.Call(ctx, conn, shell.Reading{Place: documentPlace, Offset: part.NextOffset})
		if err != nil {
			return shell.Text{}, err
		}
		text.WriteString(part.Text)
	}
	return shell.Text{Text: text.String(), Note: part.Note}, nil
}
