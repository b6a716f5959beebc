package desktop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// documentReader is the deployment's own computer. No coworker can have its id, and
// since nobody ever begins a session on it, the gate refuses all its connections.
var documentReader = Key{Coworker: "(document reader)"}

// Documents reads the text of files from outside, in confinement.
type Documents struct {
	supervisor *computers.Supervisor
	extract    replicas.Work[int, shell.Text]
	// reading gives each document the reader to itself.
	reading sync.Mutex
}

func newDocuments(m *replicas.Member, supervisor *computers.Supervisor) *Documents {
	d := &Documents{supervisor: supervisor}
	d.extract = replicas.Share(m, "extract", replicas.Once(d.extractHere))
	return d
}

// Extract returns the text of a PDF, DOCX or XLSX file, or a little more than limit bytes of it, and a note
// on what was not read. Each file is parsed in a new compartment, which is then erased.
// A fault.Invalid blames the file; any other error may pass.
func (d *Documents) Extract(ctx context.Context, content io.Reader, limit int) (shell.Text, error) {
	return d.extract.One(ctx, replicas.Key(documentReader), limit, content)
}

func (d *Documents) extractHere(ctx context.Context, limit int, content io.Reader) (shell.Text, error) {
	d.reading.Lock()
	defer d.reading.Unlock()
	conn, release, err := d.supervisor.Use(ctx, documentReader, computers.Shell)
	if err != nil {
		return shell.Text{}, fmt.Errorf("no computer could be started to read it: %w", err)
	}
	defer func() {
		release()
		if err := d.supervisor.Erase(context.WithoutCancel(ctx), documentReader, computers.Shell); err != nil {
			slog.Warn("could not erase the document reader's workspace", "error", err)
		}
	}()

	place := shell.Place{Path: "document", Real: "document"}
	_, err = shell.Put(ctx, conn, shell.Upload{Place: place}, content)
	var text strings.Builder
	var note string
	for part := (shell.Text{}); err == nil && text.Len() <= limit; {
		part, err = shell.Read.Call(ctx, conn, shell.Reading{Place: place, Offset: part.NextOffset})
		text.WriteString(part.Text)
		note = part.Note
		if part.NextOffset == 0 || part.Text == "" {
			break
		}
	}
	if failure, ok := errors.AsType[*link.Error](err); ok && failure.Code == link.Invalid {
		reason := strings.TrimPrefix(failure.Message, `"document" cannot be read as text: `)
		reason, _, _ = strings.Cut(reason, "; a command")
		return shell.Text{}, fault.New(fault.Invalid, "It cannot be read: %.300s.", reason)
	}
	return shell.Text{Text: text.String(), Note: note}, err
}
