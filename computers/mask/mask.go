// Package mask finds secrets in text and puts a mask in their place. It decodes the text rather than
// encoding the secrets, so it finds them under backslash escapes, HTML entities, percent-encoding, base64
// and hex, and under several of these at once. The server and the browser both use it; it imports neither.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// The two masks.
const (
	// Stored stands for a secret that the server holds.
	Stored = "[REDACTED]"
	// Entered stands for a secret that a browser knows from a page.
	Entered = "•••"
)

// Margin is how many bytes to keep from each side of a cut, so that HidePart finds a secret that lies across it.
const Margin = 16 << 10

// maxLayers is how many encodings may lie on top of each other. It keeps the work linear in the text.
const maxLayers = 4

// Span is the bytes of a text from From up to To.
type Span struct{ From, To int }

// Matcher finds the secrets of several sets, and decodes the text once for all of them. A set may be nil.
type Matcher []*Set

// Find returns where secrets are, in order. Secrets that overlap or touch make one span.
func (m Matcher) Find(text string) []Span {
	var s search
	for _, set := range m {
		s.include(set)
	}
	if len(s.sets) == 0 {
		return nil
	}
	return s.find(text, maxLayers)
}

// Holds reports whether the text has a secret in it.
func (m Matcher) Holds(text string) bool { return len(m.Find(text)) > 0 }

// Spellings returns the secrets as the text writes them.
func (m Matcher) Spellings(text string) []string {
	var found []string
	for _, span := range m.Find(text) {
		found = append(found, text[span.From:span.To])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Hide replaces each secret with the mask.
func (m Matcher) Hide(text, mask string) string { return Replace(text, m.Find(text), mask) }

// HidePart is Hide for a part that was cut from between before and after. It also masks what the part
// holds of a secret that lies across a cut. Text that only begins like a secret is never masked,
// since a secret could then be guessed one character at a time.
func (m Matcher) HidePart(before, part, after, mask string) string {
	var within []Span
	for _, span := range m.Find(before + part + after) {
		from := max(span.From-len(before), 0)
		to := min(span.To-len(before), len(part))
		if from < to {
			within = append(within, Span{from, to})
		}
	}
	return Replace(part, within, mask)
}

// Replace puts the mask in place of each of the spans, which are in order and do not overlap.
func Replace(text string, spans []Span, mask string) string {
	if len(spans) == 0 {
		return text
	}
	var hidden strings.Builder
	done := 0
	for _, span := range spans {
		hidden.WriteString(text[done:span.From])
		hidden.WriteString(mask)
		done = span.To
	}
	hidden.WriteString(text[done:])
	return hidden.String()
}

var masks = Matcher{NewSet(Stored, Entered)}

// In reports whether the text has a mask in it, in any encoding. A longer row of dots, as in "•••• 4242", is none.
func In(text string) bool { return masks.Holds(text) }

// search is one use of a Matcher.
type search struct {
	sets []*Set
	// shortest is the length in bytes of the shortest secret.
	shortest int
	// possible has the bytes that can be part of a secret or of an encoding of one.
	possible [256]bool
}

func (s *search) include(set *Set) {
	if set == nil || set.shortest == 0 {
		return
	}
	s.sets = append(s.sets, set)
	s.shortest = min(set.shortest, cmp.Or(s.shortest, set.shortest))
	for b, used := range set.uses {
		s.possible[b] = s.possible[b] || used || b >= ' ' && b <= '~' || b == '\t' || isLineBreak(byte(b))
	}
}

// find searches each stretch of possible bytes by itself, which leaves little to decode in binary data.
func (s *search) find(text string, layers int) []Span {
	var found []Span
	for from := 0; from < len(text); {
		to := from
		for to < len(text) && s.possible[text[to]] {
			to++
		}
		if to-from >= s.shortest {
			for _, span := range s.findInStretch(text[from:to], layers) {
				found = append(found, Span{from + span.From, from + span.To})
			}
		}
		from = to + 1
	}
	return merge(found)
}

func (s *search) findInStretch(text string, layers int) []Span {
	var found []Span
	for _, set := range s.sets {
		found = append(found, set.scan(text)...)
	}
	if layers == 0 {
		return found
	}
	for _, encoding := range encodings {
		var decoded strings.Builder
		encoding.decode(s, text, func(piece string, _ Span) { decoded.WriteString(piece) })
		if inner := s.find(decoded.String(), layers-1); len(inner) > 0 {
			found = append(found, s.origins(encoding, text, inner)...)
		}
	}
	return found
}

// origins turns spans of the decoded text into spans of the text. It decodes again, since most texts never need it.
func (s *search) origins(encoding encoding, text string, spans []Span) []Span {
	origins := make([]Span, len(spans))
	i, at := 0, 0
	encoding.decode(s, text, func(piece string, source Span) {
		end := at + len(piece)
		unchanged := piece == text[source.From:source.To]
		for ; i < len(spans) && spans[i].From < end; i++ {
			origin := source
			if unchanged {
				origin = Span{source.From + spans[i].From - at, source.From + spans[i].To - at}
			}
			if spans[i].From >= at {
				origins[i].From = origin.From
			}
			if spans[i].To > end {
				break
			}
			origins[i].To = origin.To
		}
		at = end
	})
	return origins
}

func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.From <= merged[last].To {
			merged[last].To = max(merged[last].To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
