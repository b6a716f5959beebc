package mask

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// encoding is a way of writing text that a search can undo.
type encoding interface {
	// decode passes the decoded text to emit in pieces, each with the span that it comes from.
	// It passes nothing if the text has nothing in this encoding.
	decode(s *search, text string, emit func(piece string, source Span))
}

// Each is undone by itself, since a secret that is escaped in one way may look like an escape of another.
var encodings = []encoding{
	escapes{'\\', backslashEscape},
	escapes{'&', entity},
	escapes{'%', percentEscape},
	newDigits(6, base64Letters+"+/", base64Letters+"-_"),
	newDigits(4, "0123456789abcdef", "0123456789ABCDEF"),
}

// escapes is an encoding that leaves most characters as they are, and begins the others with a mark.
type escapes struct {
	mark byte
	// read decodes the escape at the start of a text, and gives its length, or 0 if it is none.
	read func(text string) (decoded string, length int)
}

func (e escapes) decode(_ *search, text string, emit func(string, Span)) {
	done := 0
	for at := 0; ; {
		next := strings.IndexByte(text[at:], e.mark)
		if next < 0 {
			break
		}
		at += next
		decoded, length := e.read(text[at:])
		if length > 0 {
			emit(text[done:at], Span{done, at})
			done = at + length
			emit(decoded, Span{at, done})
		}
		at += max(length, 1)
	}
	if done > 0 {
		emit(text[done:], Span{done, len(text)})
	}
}

// backslashEscape reads the escapes of JSON, and those of JavaScript, Python, C and shells.
func backslashEscape(text string) (string, int) {
	if first, ok := hexAfter(text, `\u`, 4); ok {
		second, _ := hexAfter(text[6:], `\u`, 4)
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return string(pair), 12
		}
		return string(first), 6
	}
	if len(text) > 1 && strings.IndexByte(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", text[1]) >= 0 {
		return text[1:2], 2
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return "", 0
	case multibyte:
		return string(r), len(text) - len(rest)
	}
	return string([]byte{byte(r)}), len(text) - len(rest)
}

func entity(text string) (string, int) {
	const longest = 33
	length := strings.IndexAny(text[1:min(len(text), longest)], "&;") + 2
	if text[length-1] != ';' {
		return "", 0
	}
	if decoded := html.UnescapeString(text[:length]); decoded != text[:length] {
		return decoded, length
	}
	return "", 0
}

// percentEscape reads %XX, and the %uXXXX of JavaScript's escape.
func percentEscape(text string) (string, int) {
	if b, ok := hexAfter(text, "%", 2); ok {
		return string([]byte{byte(b)}), 3
	}
	if r, ok := hexAfter(text, "%u", 4); ok {
		return string(r), 6
	}
	return "", 0
}

func hexAfter(text, prefix string, digits int) (rune, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	value, err := strconv.ParseUint(rest[:digits], 16, 16)
	return rune(value), err == nil
}

const base64Letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// digits is an encoding in which every character gives the same number of bits, as base64 and hex do.
type digits struct {
	bits int
	// values is -1 for a byte that is no digit.
	values [256]int8
}

func newDigits(bits int, alphabets ...string) *digits {
	d := &digits{bits: bits}
	for b := range d.values {
		d.values[b] = -1
	}
	for _, alphabet := range alphabets {
		for value, b := range []byte(alphabet) {
			d.values[b] = int8(value)
		}
	}
	return d
}

// decode reads each run of digits from every bit at which a byte could begin, since a run does not show
// where the encoded text starts in it. A run goes on over line breaks.
func (d *digits) decode(s *search, text string, emit func(string, Span)) {
	for from := 0; from < len(text); {
		to := from
		for to < len(text) && (d.values[text[to]] >= 0 || isLineBreak(text[to])) {
			to++
		}
		if (to-from)*d.bits >= s.shortest*8 {
			for skipped := 0; skipped == 0 || skipped*d.bits%8 != 0; skipped++ {
				d.decodeRun(s, text, Span{from, to}, skipped, emit)
			}
		}
		from = to + 1
	}
}

// decodeRun emits only stretches that could hold a secret, each with a NUL after it, so ordinary words give next to
// nothing. It passes over the first digits, as many as skip says.
func (d *digits) decodeRun(s *search, text string, run Span, skip int, emit func(string, Span)) {
	type decoded struct {
		value  byte
		source Span
	}
	// held is the start of a stretch that is not yet long enough.
	held := make([]decoded, 0, 16)
	stretch := 0
	bits := 0
	pending := 0
	from := 0
	for at := run.From; at < run.To; at++ {
		if isLineBreak(text[at]) {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		if bits == 0 {
			from = at
		}
		pending = pending<<d.bits | int(d.values[text[at]])
		bits += d.bits
		if bits < 8 {
			continue
		}
		bits -= 8
		next := decoded{byte(pending >> bits), Span{from, at + 1}}
		from = at
		if !s.possible[next.value] {
			if stretch >= s.shortest {
				emit("\x00", next.source)
			}
			held = held[:0]
			stretch = 0
			continue
		}
		held = append(held, next)
		stretch++
		if stretch >= s.shortest {
			for _, each := range held {
				emit(string([]byte{each.value}), each.source)
			}
			held = held[:0]
		}
	}
	if stretch >= s.shortest {
		emit("\x00", Span{run.To, run.To})
	}
}
