// Package reader reads documents inside a compartment: their text, a page as a picture, a workbook's first rows.
// The formats are parsed by others' programs and libraries: Poppler, Tesseract, libarchive, excelize, and those that
// the scripts in python call. Its errors blame the file, in words that follow "it cannot be read: ".
package reader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/mail"
	"os"
	"regexp"
	"strings"
)

// HeadBytes is how much of a file's beginning tells its kind. A mail's headers can be long.
const HeadBytes = 64 << 10

const (
	maxText   = 16 << 20
	maxOutput = 96 << 20 // from one program; a mail's attachments pass through it
)

var errTooMuch = errors.New("it holds too much")

// NotInstalled ends the error for a file that needs a program which the machine lacks. The file is not to blame.
const NotInstalled = "which is not installed; `openbot doctor` tells an administrator how to add it"

// missingError names what the machine lacks.
type missingError string

func (e missingError) Error() string { return "that needs " + string(e) + ", " + NotInstalled }

// Reader reads documents with the programs that it is given the means to run.
type Reader struct {
	// Run runs a program within limits, and returns its exit code.
	Run func(ctx context.Context, args []string, stdin *os.File, stdout, stderr io.Writer) (int, error)
	// SkipScans leaves scanned pages out of a Document, without a remark.
	SkipScans bool
}

type kind int

const (
	other kind = iota
	pdf
	zipped   // an archive, or an Office or OpenDocument file
	compound // XLS, Outlook's MSG, and Office files that have a password
	archive
	message
	picture
)

var (
	archiveStart = regexp.MustCompile(`^(1f8b08|425a683.314159|fd377a585a00|28b52ffd|377abcaf271c|526172211a07)`)
	pictureStart = regexp.MustCompile(`(?s)^(II\*\x00|MM\x00\*|....ftyp(heic|heix|mif1|avif))`)
)

// kindOf goes by content, since a name may be wrong.
func kindOf(head []byte) kind {
	head = head[:min(len(head), HeadBytes)]
	start := string(head[:min(len(head), 512)])
	switch {
	case strings.HasPrefix(strings.TrimLeft(start, "\ufeff\r\n\t "), "%PDF-"):
		return pdf
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return zipped
	case strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return compound
	case archiveStart.MatchString(fmt.Sprintf("%.8x", start)):
		return archive
	case !strings.Contains(start, "\x00"): // so that text which begins with "BM" is no bitmap
		if isMail(head) {
			return message
		}
	case len(start) > 262 && start[257:262] == "ustar":
		return archive
	case pictureStart.MatchString(start), strings.HasPrefix(http.DetectContentType(head), "image/"):
		return picture
	}
	return other
}

// isMail reports whether text is a MIME message. Any other mail reads well as the text that it is.
func isMail(head []byte) bool {
	parsed, err := mail.ReadMessage(bytes.NewReader(bytes.TrimPrefix(head, []byte("\ufeff"))))
	if err != nil {
		return false
	}
	get := parsed.Header.Get
	return cmp.Or(get("From"), get("Subject")) != "" && cmp.Or(get("Mime-Version"), get("Content-Type")) != ""
}

// IsDocument reports whether a file that begins with head is one for a Reader, and so for a compartment.
func IsDocument(head []byte) bool { return kindOf(head) != other }

// IsMail reports whether a file that begins with head is a document that is also text.
func IsMail(head []byte) bool { return kindOf(head) == message }

func kindOfFile(file *os.File) (kind, error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, HeadBytes))
	return kindOf(head), err
}

// failure is a program's exit with an error, and what it complained of.
type failure string

func (f failure) Error() string { return "it is damaged" }

// run gives a program the file as its stdin. It returns the output so far even with an error, which is errTooMuch
// if there is more than limit.
func (r Reader) run(ctx context.Context, file *os.File, limit int, args ...string) ([]byte, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &capped{limit: limit, full: func() { stop(errTooMuch) }}
	complaints := &capped{limit: 16 << 10, full: func() {}}
	code, err := r.Run(ctx, args, file, output, complaints)
	switch err = cmp.Or(context.Cause(ctx), err); {
	case err != nil:
	case code == 127:
		err = missingError(args[0])
	case code != 0:
		err = failure(complaints.kept)
	}
	return output.kept, err
}

// capped keeps the beginning of what is written to it.
type capped struct {
	kept  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.kept)
	c.kept = append(c.kept, p[:min(len(p), room)]...)
	if len(p) > room {
		c.full()
	}
	return len(p), nil
}
