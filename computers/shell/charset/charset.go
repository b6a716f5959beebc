// Package charset finds a text file's encoding from what the file itself shows: a byte order mark,
// valid UTF-8, or an HTML or XML declaration. It never guesses; somebody must name any other.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Examples are names of encodings, for a message that asks for one.
const Examples = "windows-1252 (Western), windows-1251 (Cyrillic), shift_jis, gbk or euc-kr"

// sampleBytes is how much of a file is looked at in one piece.
const sampleBytes = 64_000

// The reasons why a file has no encoding.
var (
	ErrUnknown = errors.New("it is not UTF-8 and does not say what it is, so its encoding cannot be known")
	ErrBinary  = errors.New("it is not text")
)

// Charset is an encoding. The zero value is none.
type Charset struct {
	Name     string
	encoding encoding.Encoding
	mark     string // the byte order mark with which the file begins
}

// UTF8 is the encoding of a file that shows no other.
var UTF8 = Charset{Name: "utf-8", encoding: encoding.Nop}

// UTF-32's little-endian mark begins like UTF-16's, and so comes first.
var marked = []Charset{
	{"utf-8", encoding.Nop, "\ufeff"},
	{"utf-32le", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "\xff\xfe\x00\x00"},
	{"utf-32be", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "\x00\x00\xfe\xff"},
	{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "\xff\xfe"},
	{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\xfe\xff"},
}

// Named returns the encoding that browsers or IANA know by a name, or none for an empty name.
func Named(name string) (Charset, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" {
		return Charset{}, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	switch found {
	case nil, encoding.Replacement:
		return Charset{}, fmt.Errorf("%.50q is not a known encoding; use a name such as %s", name, Examples)
	case unicode.UTF8:
		return UTF8, nil
	}
	return Charset{Name: name, encoding: found}, nil
}

// None reports whether this is the zero value.
func (c Charset) None() bool { return c.encoding == nil }

// Is reports whether two names stand for one encoding.
func (c Charset) Is(other Charset) bool { return c.encoding == other.encoding }

// Marked reports whether the encoding comes from a byte order mark.
func (c Charset) Marked() bool { return c.mark != "" }

// Wide reports whether the encoding writes ASCII in more than one byte.
func (c Charset) Wide() bool {
	letter, _ := c.Encode("a")
	return len(letter) > 1
}

// Decode returns a file's text as UTF-8, without its byte order mark.
func (c Charset) Decode(file *io.SectionReader) io.Reader {
	mark := int64(len(c.mark))
	body := io.NewSectionReader(file, mark, file.Size()-mark)
	if c.Is(UTF8) {
		return body // which can seek
	}
	return transform.NewReader(body, c.encoding.NewDecoder())
}

// Encode returns text in the encoding, without a byte order mark. Its error names a character that has no place in it.
func (c Charset) Encode(text string) (string, error) {
	target := c.encoding
	// Browsers read ISO-8859-1 and its like as larger sets, but other programs do not.
	if strings.HasPrefix(c.Name, "iso-8859") || c.Name == "us-ascii" {
		if strict, _ := ianaindex.IANA.Encoding(c.Name); strict != nil {
			target = strict
		}
	}
	encoded, done, err := transform.String(target.NewEncoder(), text)
	if err != nil {
		character, _ := utf8.DecodeRuneInString(text[done:])
		return "", fmt.Errorf("%s has no character %q", c.Name, character)
	}
	return encoded, nil
}

// Detect returns the encoding that a file shows, or none if it is ASCII for at least its first within bytes.
// Valid UTF-8 outweighs a declaration, which an editor that converts a file leaves as it was.
func Detect(file *io.SectionReader, within int64) (Charset, error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, sampleBytes))
	if err != nil {
		return Charset{}, err
	}
	for _, c := range marked {
		if bytes.HasPrefix(head, []byte(c.mark)) {
			return c, nil
		}
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return Charset{}, ErrBinary
	}
	start, err := asciiLength(io.NewSectionReader(file, 0, within))
	if err != nil {
		return Charset{}, err
	}
	sample, err := io.ReadAll(io.NewSectionReader(file, start, sampleBytes))
	if err != nil {
		return Charset{}, err
	}
	ascii := start >= min(within, file.Size())
	if declared := Declared(head); !declared.None() && !declared.Is(UTF8) && (isASCII(sample) || !isUTF8(sample)) {
		return declared, nil
	}
	switch {
	case ascii && bytes.Contains(head, []byte("\x1b$")): // ISO 2022 shifts to another set by this escape.
		return Charset{}, ErrUnknown
	case ascii:
		return Charset{}, nil
	case isUTF8(sample):
		return UTF8, nil
	}
	return Charset{}, ErrUnknown
}

// Text decodes a whole file. fallback, which may be none, is the encoding of a file that does not show its own.
func Text(content []byte, fallback Charset) (io.Reader, error) {
	file := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	found, err := Detect(file, file.Size())
	switch {
	case errors.Is(err, ErrUnknown) && !fallback.None() && !fallback.Wide() && !fallback.Is(UTF8):
		found = fallback
	case errors.Is(err, ErrBinary) && !fallback.None() && fallback.Wide():
		found = fallback
	case err != nil:
		return nil, err
	case found.None():
		found = UTF8
	}
	return found.Decode(file), nil
}

// asciiLength is the number of bytes before the first that is not ASCII.
func asciiLength(file io.Reader) (length int64, err error) {
	for buffered := bufio.NewReaderSize(file, sampleBytes); ; length++ {
		b, err := buffered.ReadByte()
		if errors.Is(err, io.EOF) || b >= utf8.RuneSelf {
			return length, nil
		} else if err != nil {
			return 0, err
		}
	}
}

func isASCII(sample []byte) bool {
	return !bytes.ContainsFunc(sample, func(r rune) bool { return r >= utf8.RuneSelf })
}

// isUTF8 lets a damaged byte pass among several characters that only UTF-8 explains.
func isUTF8(sample []byte) bool {
	const soundForEachDamaged = 4
	cut := len(sample) == sampleBytes
	sound, damaged := 0, 0
	for len(sample) > 0 && (!cut || utf8.FullRune(sample)) {
		character, size := utf8.DecodeRune(sample)
		if size > 1 {
			sound++
		} else if character == utf8.RuneError {
			damaged++
		}
		sample = sample[size:]
	}
	return sound >= soundForEachDamaged*damaged
}
