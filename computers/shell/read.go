package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"openbot/computers/link"
	"openbot/computers/mask"
)

var byteOrderMarks = []string{"\ufeff", "\xff\xfe", "\xfe\xff"}

func (w *workspace) read(ctx context.Context, asked Reading) (Text, error) {
	if asked.Offset < 0 || asked.Limit < 0 {
		return Text{}, link.Errorf(link.Invalid, "an offset or a limit cannot be negative")
	}
	file, info, err := w.open(asked.Place, os.O_RDONLY)
	if err != nil {
		return Text{}, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.NewSectionReader(file, 0, MaxRead))
	if err != nil {
		return Text{}, explain(asked.Place, err)
	}

	result := Text{Bytes: info.Size()}
	var text io.Reader
	if kind := http.DetectContentType(head); IsDocument(head) {
		var whole string
		if whole, result.Note, err = w.documentText(ctx, file, info, kind); err != nil {
			return Text{}, link.Errorf(link.Invalid, "%q cannot be read as text: %v", asked.Path, err)
		}
		text = strings.NewReader(whole)
	} else if text, result.Note = PlainText(head, file); text == nil {
		return Text{}, link.Errorf(link.Invalid, "%q is not text but %d bytes of %s; a command may be able to read it", asked.Path, info.Size(), kind)
	}
	err = result.cut(text, asked.Offset, min(cmp.Or(asked.Limit, MaxRead), MaxRead))
	if err == nil && result.Text == "" && asked.Offset > 0 {
		result.Note = "The offset is at or past the end of the text."
	}
	return result, explain(asked.Place, err)
}

// IsDocument reports whether a file that begins with head is a PDF or an archive, which only a compartment should parse.
func IsDocument(head []byte) bool {
	return bytes.HasPrefix(head, []byte("%PDF-")) || bytes.HasPrefix(head, []byte("PK\x03\x04"))
}

// PlainText decodes a file whose first MaxRead bytes are head, and notes a guess at its encoding. It returns nil if the file is not text.
func PlainText(head []byte, file io.Reader) (text io.Reader, note string) {
	switch {
	case slices.ContainsFunc(byteOrderMarks, func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }):
		return transform.NewReader(file, unicode.BOMOverride(transform.Nop)), ""
	case bytes.IndexByte(head, 0) >= 0:
		return nil, ""
	case !looksLikeUTF8(head):
		return charmap.Windows1252.NewDecoder().Reader(file), "The file is not UTF-8, and was read as Windows-1252."
	}
	return file, ""
}

// looksLikeUTF8 lets a few damaged bytes pass if there are more characters that only UTF-8 explains.
func looksLikeUTF8(head []byte) bool {
	if len(head) == MaxRead {
		head = head[:characterStart(head, len(head)-1)]
	}
	balance := 0
	for len(head) > 0 {
		character, size := utf8.DecodeRune(head)
		if size > 1 {
			balance++
		} else if character == utf8.RuneError {
			balance--
		}
		head = head[size:]
	}
	return balance >= 0
}

// cut takes whole characters from offset on, limit bytes at most, with the offset of the rest and the text around.
func (t *Text) cut(text io.Reader, offset int64, limit int) (err error) {
	limit = max(limit, utf8.UTFMax)
	start := max(0, offset-mask.Margin)
	if seeker, ok := text.(io.Seeker); ok {
		_, err = seeker.Seek(start, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, text, start)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(text, offset-start+int64(limit)+mask.Margin))
	from, to := min(len(data), int(offset-start)), len(data)
	if to-from > limit {
		to = characterStart(data, from+limit)
		t.NextOffset = start + int64(to)
	}
	if offset > 0 {
		from = to - len(fromWholeCharacter(data[from:to]))
	}
	t.Before, t.Text, t.After = printable(data[:from]), printable(data[from:to]), printable(data[to:])
	return err
}

// characterStart is the index at which the character that holds data[i] begins.
func characterStart(data []byte, i int) int {
	for start := i; start >= 0 && start > i-utf8.UTFMax; start-- {
		if utf8.RuneStart(data[start]) {
			return start
		}
	}
	return i
}

// fromWholeCharacter drops the end of a character whose beginning was cut off.
func fromWholeCharacter(data []byte) []byte {
	for n := 1; n < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); n++ {
		data = data[1:]
	}
	return data
}

// printable is valid UTF-8 without NUL, which any page or database takes.
func printable(data []byte) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(data), "\x00", "\ufffd"), "\ufffd")
}

func (w *workspace) get(_ context.Context, place Place) (int64, func(net.Conn), error) {
	file, info, err := w.open(place, os.O_RDONLY)
	if err != nil {
		return 0, nil, err
	}
	if info.Size() > MaxFile {
		_ = file.Close()
		return 0, nil, errTooLarge
	}
	return info.Size(), func(stream net.Conn) {
		defer file.Close()
		go func() { // the server sends nothing more, so this returns when it has given up
			_, _ = stream.Read(make([]byte, 1))
			_ = stream.Close()
		}()
		_, _ = io.CopyN(stream, file, info.Size())
	}, nil
}
