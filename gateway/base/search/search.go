// Package search reads what a person types into a search, so that accents, letter case and punctuation do not
// matter. Both the text and the query are folded, and then compared as they are. The database's search_fold is the
// same folding, for text that it holds.
package search

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// joiners are left out, so that Wi-Fi is wifi and 2,500 is 2500. Separators become a space.
	joiners    = "-‐'’‘.,_*`\u00ad\u200b\u200c\u200d\ufeff"
	separators = "/\\:;!?\"“”„«»()[]{}<>|=–—、。¿¡"
)

// plainLetters spells the letters that have no accent to take off.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'þ': "th", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ı': "i", 'ς': "σ",
}

// Fold returns text in lower case and without accents or punctuation, with one space before, between and after
// its words.
func Fold(text string) string {
	folded, _ := fold(text, false)
	return folded
}

// fold also returns, if asked, the span of text that each byte of the result came from.
func fold(text string, trace bool) (folded string, origins []Span) {
	out := make([]byte, 0, len(text)+2)
	write := func(part string, from Span) {
		if part == " " && len(out) > 0 && out[len(out)-1] == ' ' {
			return
		}
		out = append(out, part...)
		for trace && len(origins) < len(out) {
			origins = append(origins, from)
		}
	}
	write(" ", Span{})
	var letters norm.Iter
	letters.InitString(norm.NFKD, text)
	for start := 0; !letters.Done(); {
		decomposed := letters.Next()
		from := Span{start, letters.Pos()}
		for _, r := range string(decomposed) {
			write(foldRune(unicode.ToLower(r)), from)
		}
		start = from.End
	}
	write(" ", Span{len(text), len(text)})
	return string(out), origins
}

func foldRune(r rune) string {
	switch {
	case 'a' <= r && r <= 'z':
		return string(r)
	case 0x300 <= r && r <= 0x36f || strings.ContainsRune(joiners, r):
		return ""
	case r <= ' ' || strings.ContainsRune(separators, r):
		return " "
	case plainLetters[r] != "":
		return plainLetters[r]
	}
	return string(r)
}

// Query is what a text must hold, folded: each word, whole or in part, and each phrase as whole words.
type Query struct{ Words, Phrases []string }

var phraseOrWord = regexp.MustCompile(`["“”„«»]([^"“”„«»]*)["“”„«»]|[^\s\p{Z}"“”„«»]+`)

// nothing is in no folded text. It stands for a query of punctuation alone.
const nothing = "-"

// Parse reads words, and phrases in quotation marks.
func Parse(typed string) (q Query) {
	for _, match := range phraseOrWord.FindAllStringSubmatch(strings.ToValidUTF8(typed, "\ufffd"), -1) {
		folded := Fold(match[0])
		switch {
		case folded == " ":
		case match[1] == "":
			q.Words = append(q.Words, strings.TrimSpace(folded))
		case strings.ContainsFunc(folded, writtenWithoutSpaces):
			q.Phrases = append(q.Phrases, strings.TrimSpace(folded))
		default:
			q.Phrases = append(q.Phrases, folded)
		}
	}
	if len(q.Terms()) == 0 && strings.TrimSpace(typed) != "" {
		q.Words = []string{nothing}
	}
	return q
}

func writtenWithoutSpaces(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Terms are the phrases and the words.
func (q Query) Terms() []string { return append(append([]string{}, q.Phrases...), q.Words...) }

// Longest is the term that is likely to be the rarest.
func (q Query) Longest() (longest string) {
	for _, term := range q.Terms() {
		if len(term) > len(longest) {
			longest = term
		}
	}
	return longest
}

// Patterns are for SQL's LIKE ALL on folded text. An empty query has none, and so matches everything.
func (q Query) Patterns() []string {
	patterns := q.Terms()
	for i, term := range patterns {
		patterns[i] = "%" + strings.ReplaceAll(term, "%", `\%`) + "%"
	}
	return patterns
}

// Matches reports whether a text holds every term. An empty query matches everything.
func (q Query) Matches(text string) bool {
	folded := Fold(text)
	for _, term := range q.Terms() {
		if !strings.Contains(folded, term) {
			return false
		}
	}
	return true
}

// Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Find returns the parts of a text that match any term, in order and apart from each other.
func (q Query) Find(text string) (spans []Span) {
	folded, origins := fold(text, true)
	matched := make([]bool, len(folded))
	for _, term := range q.Terms() {
		for from := 0; ; from++ {
			at := strings.Index(folded[from:], term)
			if at < 0 {
				break
			}
			from += at
			for i := range len(term) {
				matched[from+i] = matched[from+i] || term[i] != ' ' || i > 0 && i < len(term)-1
			}
		}
	}
	for i, origin := range origins {
		last := len(spans) - 1
		switch {
		case !matched[i]:
		case last >= 0 && (matched[i-1] || origin.Start <= spans[last].End):
			spans[last].End = origin.End
		default:
			spans = append(spans, origin)
		}
	}
	return spans
}
