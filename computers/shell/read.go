package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"openbot/computers/link"
	"openbot/computers/mask"
	"openbot/computers/shell/charset"
	"openbot/computers/shell/reader"
)

func (w *workspace) read(ctx context.Context, asked Reading) (Text, error) {
	if asked.Offset < 0 || asked.Limit < 0 {
		return Text{}, link.Errorf(link.Invalid, "an offset or a limit cannot be negative")
	}
	file, info, err := w.open(asked.Place, os.O_RDONLY)
	if err != nil {
		return Text{}, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.NewSectionReader(file, 0, reader.HeadBytes))
	if err != nil {
		return Text{}, explain(asked.Place, err)
	}
	var result Text
	limit := min(cmp.Or(asked.Limit, MaxRead), MaxRead)
	// A mail is text too, and naming an encoding asks for it as such.
	if reader.IsDocument(head) && (asked.Encoding == "" || !reader.IsMail(head)) {
		result, err = w.readDocument(ctx, asked, info, limit)
	} else {
		result, err = readText(asked, io.NewSectionReader(file, 0, info.Size()), http.DetectContentType(head), limit)
	}
	result.Bytes = info.Size()
	switch {
	case err == nil && result.Text == "" && asked.Offset > 0 && result.NextOffset == 0:
		result.Note = cmp.Or(result.Note, "The offset is at or past the end of the text.")
	case result.Note == "" && strings.ContainsRune(result.Text, utf8.RuneError):
		result.Note = "Each \ufffd stands for something that could not be read as a character."
	}
	return result, explain(asked.Place, err)
}

// readText gives a part of a file that is no document.
func readText(asked Reading, content *io.SectionReader, kind string, limit int) (result Text, err error) {
	named, err := namedCharset(asked.Encoding)
	if err != nil {
		return result, err
	}
	found, err := charsetToRead(content, named, min(asked.Offset, content.Size())+MaxRead)
	switch {
	case errors.Is(err, charset.ErrBinary):
		return result, link.Errorf(link.Invalid,
			"%q is not text but %d bytes of %s; a command may be able to read it",
			asked.Path, content.Size(), kind)
	case errors.Is(err, charset.ErrUnknown):
		return result, askForEncoding(asked.Place, "was not read")
	case err != nil:
		return result, err
	case !found.Is(charset.UTF8):
		result.Encoding = found.Name
	}
	err = result.cut(found.Decode(content), asked.Offset, limit)
	return result, err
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
	from := min(len(data), int(offset-start))
	to := len(data)
	if to-from > limit {
		to = characterStart(data, from+limit)
		t.NextOffset = start + int64(to)
	}
	if offset > 0 {
		from = to - len(fromWholeCharacter(data[from:to]))
	}
	t.Before = printable(data[:from])
	t.Text = printable(data[from:to])
	t.After = printable(data[to:])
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
