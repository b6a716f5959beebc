package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	maxScans = 200
	pageTime = 45 * time.Second
)

var errSlowPage = errors.New("recognition takes too long")

func (d *Document) addScan(scan piece) {
	d.scans++
	if d.scans > maxScans {
		d.remark(scan.name, fmt.Sprintf("not read: the limit is %d scanned pages.", maxScans), scan.page)
		return
	}
	d.rest = append(d.rest, scan)
}

// Recognise reads the next scan, which makes Text longer or the document whole. A page that cannot be read is named
// in the note. It fails only if ctx ends, and can then be called again.
func (d *Document) Recognise(ctx context.Context) error {
	next := d.rest[0]
	pageCtx, cancel := context.WithTimeoutCause(ctx, pageTime, errSlowPage)
	defer cancel()
	var found part
	err := d.reader.convert(pageCtx, next.file, pictures("recognise"), next.page, func(p part) error {
		found = p
		return nil
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil && strings.TrimSpace(found.Text) == "" {
		err = errors.New("no text could be recognised there")
	}
	subject := "The picture"
	remark := func(text string) { d.remark(next.name, "The picture was "+text) }
	if next.paged {
		subject = fmt.Sprintf("Page %d", next.page)
		remark = func(text string) { d.remark(next.name, text, next.page) }
	}
	switch {
	case err != nil && !next.paged:
		remark(fmt.Sprintf("not read as text: %v.", err))
	case err != nil:
		remark(fmt.Sprintf("not read: %v.", err))
		fmt.Fprintf(&d.text, "\n[%s was not read: it is a scan or a picture.]\n", subject)
	case found.Unsure:
		remark("hard to recognise, so expect mistakes.")
		fallthrough
	default:
		fmt.Fprintf(&d.text, "[%s was read by text recognition, which can mistake a character.]\n%s\n",
			subject, found.Text)
	}
	d.text.Write(next.after)
	d.rest = d.rest[1:]
	if d.Whole() {
		d.Close()
	}
	return nil
}
