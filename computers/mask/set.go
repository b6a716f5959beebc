package mask

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Shortest is the number of characters below which a secret is not looked for: it would match by chance.
	Shortest = 3
	// Distinctive is the number of characters from which a secret is found inside a longer word or number too.
	Distinctive = 6
)

// Set is some secrets, as an Aho-Corasick automaton that finds them all in one pass. It never changes.
type Set struct {
	// nodes is a trie of the secrets. The first is its root, so 0 also stands for no node.
	nodes    []node
	fromRoot [256]int32
	uses     [256]bool
	shortest int
}

type node struct {
	child, sibling int32
	// fallback is the node of the longest proper suffix of this one's text, and match
	// that of the longest suffix, proper or not, that is a whole secret.
	fallback, match int32
	length          int32
	last            byte
	// short marks a secret that is not Distinctive.
	short bool
}

// NewSet returns the set of those secrets that are long enough, less the space around them.
func NewSet(secrets ...string) *Set {
	s := &Set{nodes: make([]node, 1)}
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		characters := utf8.RuneCountInString(secret)
		if characters < Shortest {
			continue
		}
		for _, spelling := range spellings(secret) {
			s.add(spelling, characters < Distinctive)
		}
	}
	s.link()
	return s
}

// spellings lists the changes to a secret that no decoding can undo, since the result does not show that it was
// changed: spaces run together as on a page, quotes doubled as in CSV and SQL, and Latin-1 as from btoa.
func spellings(secret string) []string {
	all := []string{
		secret,
		strings.Join(strings.Fields(secret), " "),
		strings.ReplaceAll(secret, `"`, `""`),
		strings.ReplaceAll(secret, `'`, `''`),
	}
	var latin1 []byte
	for _, r := range secret {
		if r > unicode.MaxLatin1 {
			return all
		}
		latin1 = append(latin1, byte(r))
	}
	return append(all, string(latin1))
}

// isLineBreak tells the bytes that matching passes over, so that a secret is found where it is wrapped.
func isLineBreak(b byte) bool { return b == '\n' || b == '\r' }

// fold makes a plus equal to a space, which it stands for in a form's data.
func fold(b byte) byte {
	if b == '+' {
		return ' '
	}
	return b
}

func (s *Set) add(secret string, short bool) {
	var at int32
	for _, b := range []byte(secret) {
		if isLineBreak(b) {
			continue
		}
		s.uses[b] = true
		b = fold(b)
		next := s.child(at, b)
		if next == 0 {
			next = int32(len(s.nodes))
			s.nodes = append(s.nodes, node{sibling: s.nodes[at].child, length: s.nodes[at].length + 1, last: b})
			s.nodes[at].child = next
		}
		if at == 0 {
			s.fromRoot[b] = next
		}
		at = next
	}
	end := &s.nodes[at]
	end.match = at
	end.short = short
	s.shortest = min(int(end.length), cmp.Or(s.shortest, int(end.length)))
}

// link sets each node's fallback and match, shallowest first.
func (s *Set) link() {
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for at := s.nodes[parent].child; at != 0; at = s.nodes[at].sibling {
			n := &s.nodes[at]
			if parent != 0 {
				n.fallback = s.step(s.nodes[parent].fallback, n.last)
			}
			n.match = cmp.Or(n.match, s.nodes[n.fallback].match)
			queue = append(queue, at)
		}
	}
}

func (s *Set) child(parent int32, b byte) int32 {
	at := s.nodes[parent].child
	for at != 0 && s.nodes[at].last != b {
		at = s.nodes[at].sibling
	}
	return at
}

func (s *Set) step(at int32, b byte) int32 {
	for ; at != 0; at = s.nodes[at].fallback {
		if next := s.child(at, b); next != 0 {
			return next
		}
	}
	return s.fromRoot[b]
}

// scan finds the secrets that are in the text as it stands.
func (s *Set) scan(text string) []Span {
	// These spans do not count line breaks.
	var found []Span
	var at int32
	read := 0
	for i := range len(text) {
		if isLineBreak(text[i]) {
			continue
		}
		at = s.step(at, fold(text[i]))
		read++
		for match := s.nodes[at].match; match != 0; match = s.nodes[s.nodes[match].fallback].match {
			length := int(s.nodes[match].length)
			if !s.nodes[match].short || standsAlone(text, Span{i + 1 - length, i + 1}) {
				found = appendMerged(found, Span{read - length, read})
				break
			}
		}
	}
	return countLineBreaks(text, found)
}

// appendMerged adds a span that ends after all the others, in place of those that it overlaps.
func appendMerged(spans []Span, span Span) []Span {
	for len(spans) > 0 && spans[len(spans)-1].To > span.From {
		span.From = min(span.From, spans[len(spans)-1].From)
		spans = spans[:len(spans)-1]
	}
	return append(spans, span)
}

// countLineBreaks turns spans of the text without its line breaks into spans of the text.
func countLineBreaks(text string, spans []Span) []Span {
	at, read := 0, 0
	after := func(bytes int) int {
		for ; read < bytes; at++ {
			if !isLineBreak(text[at]) {
				read++
			}
		}
		return at
	}
	for i, span := range spans {
		spans[i] = Span{after(span.From+1) - 1, after(span.To)}
	}
	return spans
}

// standsAlone reports whether a span is on one line, and is not part of a longer word, number or row of one sign.
func standsAlone(text string, span Span) bool {
	own := text[span.From:span.To]
	before, _ := utf8.DecodeLastRuneInString(text[:span.From])
	first, _ := utf8.DecodeRuneInString(own)
	last, _ := utf8.DecodeLastRuneInString(own)
	after, _ := utf8.DecodeRuneInString(text[span.To:])
	return !alike(before, first) && !alike(last, after) && !strings.ContainsAny(own, "\r\n")
}

func alike(a, b rune) bool {
	return a == b && a != utf8.RuneError ||
		unicode.IsLetter(a) && unicode.IsLetter(b) ||
		unicode.IsDigit(a) && unicode.IsDigit(b)
}
