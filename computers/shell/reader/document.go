package reader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"openbot/computers/shell/charset"
)

const (
	maxAttachments = 50
	maxNesting     = 3 // of mail that is attached to mail
	maxRemarks     = 20
)

// Document is a file's text. Scanned pages take seconds each, so they are recognised only as the text is read.
type Document struct {
	reader Reader
	text   strings.Builder // as far as it is known
	rest   []piece         // begins with a scan
	size   int             // of the text here and in rest
	scans  int
	// files have scans in rest.
	files       []*os.File
	attachments int
	remarks     []remark
}

// piece is a scanned page, and the text between it and the next.
type piece struct {
	source
	page  int
	paged bool
	after []byte
}

// source is the file itself, or an attachment.
type source struct {
	file  *os.File
	name  string // of an attachment
	depth int
}

// remark is a sentence of the note. If it has pages, it follows "Page 2" or "Pages 2-3".
type remark struct {
	about, text string
	pages       []int
}

// Open reads all of a document that needs no recognition. The Document closes the file, even after an error.
func (r Reader) Open(ctx context.Context, file *os.File) (*Document, error) {
	d := &Document{reader: r, files: []*os.File{file}}
	err := d.add(ctx, source{file: file})
	if errors.Is(err, errTooMuch) && d.size > 0 {
		d.remark("", fmt.Sprintf("Only the first %d MiB of the document's text can be read this way.", maxText>>20))
		err = nil
	}
	if err != nil || d.Whole() {
		d.Close()
	}
	return d, err
}

// Close gives up the files that scans have yet to be read from.
func (d *Document) Close() {
	for _, file := range d.files {
		_ = file.Close()
	}
	d.files = nil
}

// Text is the text up to the first scan that has not been recognised.
func (d *Document) Text() string { return d.text.String() }

// Whole reports whether Text is all that there will be.
func (d *Document) Whole() bool { return len(d.rest) == 0 }

// Note names what could not be read so far.
func (d *Document) Note() string {
	var sentences []string
	for _, r := range d.remarks[:min(len(d.remarks), maxRemarks)] {
		sentence := r.text
		if len(r.pages) == 1 {
			sentence = fmt.Sprintf("Page %d was %s", r.pages[0], r.text)
		} else if len(r.pages) > 1 {
			sentence = fmt.Sprintf("Pages %s were %s", pageList(r.pages), r.text)
		}
		if r.about != "" {
			sentence = fmt.Sprintf("Attachment %.100q: %s", r.about, sentence)
		}
		sentences = append(sentences, sentence)
	}
	if len(d.remarks) > maxRemarks {
		sentences = append(sentences, fmt.Sprintf("%d more things were not read.", len(d.remarks)-maxRemarks))
	}
	if len(sentences) == 0 && d.Whole() && strings.TrimSpace(d.Text()) == "" {
		return "The document has no text."
	}
	return strings.Join(sentences, " ")
}

func (d *Document) remark(about, text string, pages ...int) {
	i := slices.IndexFunc(d.remarks, func(r remark) bool { return r.about == about && r.text == text })
	if i < 0 {
		d.remarks = append(d.remarks, remark{about, text, pages})
	} else {
		d.remarks[i].pages = append(d.remarks[i].pages, pages...)
	}
}

// write adds text to the end, as far as there is room.
func (d *Document) write(text string) (err error) {
	if room := maxText - d.size; len(text) > room {
		text = text[:room]
		err = errTooMuch
	}
	d.size += len(text)
	if d.Whole() {
		d.text.WriteString(text)
	} else {
		last := &d.rest[len(d.rest)-1]
		last.after = append(last.after, text...)
	}
	return err
}

// add writes a file's parts as text. A sheet becomes CSV.
func (d *Document) add(ctx context.Context, from source) error {
	var line bytes.Buffer
	table := csv.NewWriter(&line)
	// Empty rows are kept so that lines match row numbers, but not those after the last value.
	emptyRows := 0
	return d.reader.parts(ctx, from.file, 0, func(next part) error {
		switch {
		case next.Sheet != "":
			emptyRows = 0
			return d.write("# Sheet: " + next.Sheet + "\n")
		case len(next.Row) > 0:
			line.Reset()
			line.WriteString(strings.Repeat("\n", emptyRows))
			emptyRows = 0
			_ = table.WriteAll([][]string{next.Row})
			return d.write(line.String())
		case next.Row != nil:
			emptyRows++
		case next.Scan > 0 && !d.reader.SkipScans:
			d.addScan(piece{source: from, page: next.Scan, paged: next.Paged})
		case next.Unread != "":
			d.remark(from.name, next.Unread)
		case next.Attachment != nil:
			return d.attach(ctx, *next.Attachment, from.depth+1)
		}
		if from.depth > 0 { // An attachment's pages are not the document's.
			return d.write(strings.ReplaceAll(next.Text, "\f", "\n"))
		}
		return d.write(next.Text)
	})
}

// attach adds an attachment under a heading. One that cannot be read is named, and does not fail the mail.
func (d *Document) attach(ctx context.Context, file attachment, depth int) error {
	if err := d.write(fmt.Sprintf("\n# Attachment: %s (%d bytes)\n", file.Name, len(file.Content))); err != nil {
		return err
	}
	d.attachments++
	var err error
	switch {
	case d.attachments > maxAttachments || depth > maxNesting:
		err = errors.New("the mail holds too many attachments")
	case IsDocument(file.Content):
		err = d.attachDocument(ctx, file, depth)
	default:
		err = d.attachText(file.Content)
	}
	if err == nil || d.size == maxText || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	d.remark(file.Name, fmt.Sprintf("It was not read: %v.", err))
	return d.write("[It was not read.]\n")
}

func (d *Document) attachDocument(ctx context.Context, attached attachment, depth int) error {
	file, err := os.CreateTemp("", "attachment")
	if err != nil {
		return err
	}
	d.files = append(d.files, file)
	_ = os.Remove(file.Name())
	if _, err := file.Write(attached.Content); err != nil {
		return err
	}
	return d.add(ctx, source{file: file, name: attached.Name, depth: depth})
}

func (d *Document) attachText(content []byte) error {
	decoded, err := charset.Text(content, charset.Charset{})
	if errors.Is(err, charset.ErrUnknown) {
		return errors.New("its encoding cannot be known")
	} else if err != nil {
		return errors.New("it is of no kind that can be read")
	}
	text, err := io.ReadAll(decoded)
	return cmp.Or(err, d.write(string(text)+"\n"))
}
