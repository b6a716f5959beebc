package consequence

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxText bounds the work on any one name, in bytes.
const maxText = 600

// words is a text in folded case, without accents, punctuation or filler words such as articles.
type words []string

var (
	caseChange = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	quotation  = regexp.MustCompile(`"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|‘[^’]*’|「[^」]*」|『[^』]*』|(^|\s)'[^']*'`)
)

func split(text string) words {
	text = norm.NFKD.String(cases.Fold().String(text[:min(len(text), maxText)]))
	text = norm.NFC.String(strings.Map(withoutAccent, text))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.So) })
}

func withoutAccent(r rune) rune {
	if r >= 0x300 && r <= 0x36f {
		return -1
	}
	return r
}

// ofName splits a name in a program, such as deleteUser or api_key.
func ofName(name string) words {
	return split(caseChange.ReplaceAllString(name[:min(len(name), maxText)], "$1$3 $2$4"))
}

// ofLabel splits what a person reads. What it quotes is somebody's free text, and is left out.
func ofLabel(label string) (kept words) {
	for _, word := range split(quotation.ReplaceAllString(label[:min(len(label), maxText)], " ")) {
		if !known().fillers.whole[word] {
			kept = append(kept, word)
		}
	}
	return kept
}

func (w words) String() string { return strings.Join(w, " ") }

func (w words) first(n int) words { return w[:min(n, len(w))] }

func (w words) last(n int) words { return w[max(0, len(w)-n):] }

// unspaced reports whether a text is in a script whose words are not set apart, or is a picture character.
func unspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.So)
	})
}

// phrases is a set of phrases of up to three words. In the vocabulary it is a list with commas.
type phrases struct {
	whole map[string]bool
	// parts are found anywhere in a word.
	parts []string
}

func (p *phrases) add(list string) {
	if p.whole == nil {
		p.whole = map[string]bool{}
	}
	for phrase := range strings.SplitSeq(list, ",") {
		switch phrase = split(phrase).String(); {
		case unspaced(phrase):
			p.parts = append(p.parts, phrase)
		case phrase != "":
			// Programs also write a phrase as one word.
			p.whole[strings.ReplaceAll(phrase, " ", "")] = true
			p.whole[phrase] = true
		}
	}
}

// find returns the first phrase that is among the words, or "".
func (p phrases) find(w words) string {
	for i := range w {
		for n := min(3, len(w)-i); n > 0; n-- {
			if phrase := w[i : i+n].String(); p.whole[phrase] {
				return phrase
			}
		}
	}
	if text := w.String(); unspaced(text) {
		for _, part := range p.parts {
			if strings.Contains(text, part) {
				return part
			}
		}
	}
	return ""
}

func (p phrases) in(w words) bool { return p.find(w) != "" }

// findNoun is find that also knows a plural in s.
func (p phrases) findNoun(w words) string {
	if phrase := p.find(w); phrase != "" {
		return phrase
	}
	singular := make(words, len(w))
	for i, word := range w {
		singular[i] = strings.TrimSuffix(word, "s")
	}
	return p.find(singular)
}

func (p phrases) hasNoun(w words) bool { return p.findNoun(w) != "" }

// begins reports whether the words start with one of the phrases.
func (p phrases) begins(w words) bool {
	return p.exactly(w.first(1)) != "" || p.exactly(w.first(2)) != "" || p.exactly(w.first(3)) != ""
}

// exactly returns the words as a phrase if they are one of the set, or else "".
func (p phrases) exactly(w words) string {
	if p.whole[strings.Join(w, "")] {
		return w.String()
	}
	return ""
}
