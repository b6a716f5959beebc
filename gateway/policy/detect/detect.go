// Package detect recognises sensitive values in text: card numbers, IBANs, US social
// security numbers, email addresses and keys of known formats. It reads the text once,
// and checks each candidate (check digits, issuer, length) so that ordinary order and
// phone numbers pass. It finds values as they are written, not ones that were encoded.
package detect

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// The kinds of value, as rules see them in data.kinds.
const (
	Card   = "card"
	Email  = "email"
	IBAN   = "iban"
	Secret = "secret"
	SSN    = "ssn"
)

// Kinds returns the kinds of value in the text, sorted.
func Kinds(text string) []string { return collect(nil, text, 0, len(text)) }

// Scan is Kinds for a stream of any length, in constant memory.
func Scan(r io.Reader) ([]string, error) {
	// A value is judged in the window where it starts, with a margin in view on both sides.
	const window, margin = 64 << 10, 4 << 10
	var kinds []string
	var text string
	from := 0
	var chunk bytes.Buffer
	for {
		chunk.Reset()
		_, err := io.CopyN(&chunk, r, window)
		// Without its NULs, UTF-16 reads like ASCII.
		text += strings.ReplaceAll(chunk.String(), "\x00", "")
		if errors.Is(err, io.EOF) {
			return collect(kinds, text, from, len(text)), nil
		}
		if err != nil {
			return nil, err
		}
		if len(text) > 2*margin {
			kinds = collect(kinds, text, from, len(text)-margin)
			text = text[len(text)-2*margin:]
			from = margin
		}
	}
}

// Scrub replaces each value but an email address with its kind in brackets, such as "[card]".
func Scrub(text string) string {
	var out strings.Builder
	done := 0
	find(text, 0, len(text), func(kind string, start, end int) {
		if kind != Email {
			out.WriteString(text[done:start] + "[" + kind + "]")
			done = end
		}
	})
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func collect(kinds []string, text string, from, to int) []string {
	find(text, from, to, func(kind string, _, _ int) {
		if at, known := slices.BinarySearch(kinds, kind); !known {
			kinds = slices.Insert(kinds, at, kind)
		}
	})
	return kinds
}

// Classes of byte. A cue is a byte that ordinary prose has few of and that every value has near its start.
const (
	digit = 1 << iota
	upper
	lower
	joiner
	cue

	letter = upper | lower
	alnum  = letter | digit
)

var classes = func() (table [256]uint8) {
	for c := range byte(26) {
		table['A'+c], table['a'+c] = upper, lower
	}
	for c := range byte(10) {
		table['0'+c] = digit | cue
	}
	table['-'], table['_'], table['@'] = joiner|cue, joiner|cue, cue
	table['I'] |= cue // AKIA, ASIA, AIza
	table['J'] |= cue // eyJ
	table['G'] |= cue // SG.
	return table
}()

// is reports whether the text has a byte of the class at i.
func is(text string, i int, class uint8) bool {
	return uint(i) < uint(len(text)) && classes[text[i]]&class != 0
}

// skip returns the end of the bytes of the class that begin at i.
func skip(text string, i int, class uint8) int {
	for is(text, i, class) {
		i++
	}
	return i
}

// find reports, in order, the values whose first cue lies in text[from:to].
func find(text string, from, to int, found func(kind string, start, end int)) {
	done := 0 // the end of the last value
	for i := from; i < to; {
		if classes[text[i]]&cue == 0 {
			i++
			continue
		}
		if text[i] == '@' {
			if isEmail(text, i) {
				found(Email, i, i)
			}
			i++
			continue
		}
		kind, start, end := valueAt(text, i, done)
		if kind != "" {
			found(kind, start, end)
			done = end
		}
		i = max(end, i+1)
	}
}

// valueAt examines the word around the cue at i. With no kind, end is where to go on.
func valueAt(text string, i, done int) (kind string, start, end int) {
	if end := privateKeyEnd(text, i); end > 0 {
		return Secret, i, end
	}
	if i > 0 && text[i-1] == '%' && is(text, i+1, alnum) && !startsNumber(text, i) {
		return "", i, i + 2
	}
	const longestLead = 10
	for start = i; !startsWord(text, start); start-- {
		if i-start == longestLead || start == done {
			return "", i, skip(text, i, alnum)
		}
	}
	if is(text, start, digit) {
		if end := cardEnd(text, start, done); end > 0 {
			return Card, start, end
		}
		if end := ssnEnd(text, start); end > 0 {
			return SSN, start, end
		}
	} else if end := ibanEnd(text, start); end > 0 {
		return IBAN, start, end
	} else if end := keyEnd(text, start); end > 0 {
		return Secret, start, end
	}
	return "", i, skip(text, i, alnum)
}

// startsNumber tells "%4111111111111111" from an escape such as "%20".
func startsNumber(text string, i int) bool { return cardEnd(text, i, i) > 0 }

// startsWord also sees a word begin after an escape, as in "%20word" and `\nword`.
func startsWord(text string, i int) bool {
	return !is(text, i-1, alnum) ||
		i >= 2 && text[i-2] == '\\' && strings.IndexByte("nrt", text[i-1]) >= 0 ||
		i >= 3 && text[i-3] == '%' && is(text, i-2, digit)
}

// isEmail reports whether the @ at i has a name before it and a domain after it.
func isEmail(text string, at int) bool {
	if !is(text, at-1, alnum|joiner) {
		return false
	}
	labels, start, end := 0, 0, at
	for is(text, end+1, alnum) && (end == at || text[end] == '.') {
		labels++
		start = end + 1
		end = skip(text, start, alnum|joiner)
	}
	if labels < 2 || end-start < 2 || skip(text, start, letter) < end {
		return false
	}
	// "logo@2x.png" and "git@host.example:repo" are not addresses.
	return !slices.Contains([]string{"png", "jpg", "jpeg", "gif", "svg", "webp"}, text[start:end]) &&
		(!strings.HasSuffix(text[:at], "git") || !strings.HasPrefix(text[end:], ":"))
}
