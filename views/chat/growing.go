package chat

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
)

const (
	// blockEnd follows the HTML of blocks that will not change again. static/js/growing.js splits at it.
	blockEnd = "<!---->"
	// blockPrefixLength is how much of a line shows which kind of block it begins: a list's number has up to nine
	// digits.
	blockPrefixLength = 12
	// An open block is folded once so much of it is rendered each time, down to its last lines or bytes.
	foldAt, foldTo = 768, 200
	// Past maxOpen, a block that will not fold is rendered each time that it has grown by a sixteenth.
	maxOpen = 4000
)

// Grows reports whether an item's text is best sent through a Growing.
func Grows(item db.Item) bool {
	return item.Status == channels.Streaming && (item.Kind != channels.Progress || item.Tool == channels.OfSubagentText)
}

// Growing renders a text that streams, at a cost that follows what is new. Each block is rendered
// for good when the next begins. Of a long one, such as a table, only the first and last lines are
// rendered again. So a reference to a link in another block shows only once the text is whole.
type Growing struct {
	text     string
	rendered Rendered
	closed   strings.Builder
	// The open block begins at start. What is rendered of it is head and the text after from.
	start, from int
	head        string
	// folded is its HTML up to from, which takes the place of lead at the start of what is rendered.
	folded strings.Builder
	lead   string
	// last is the HTML of the text up to lastAt, and triedAt is where the text ended when folding was last tried.
	last            string
	lastAt, triedAt int
}

// Rendered is HTML in three parts. The first only grows, and the second only grows while the first does not.
type Rendered struct{ closed, folded, open string }

// Render returns the HTML of an item's text, or of a longer one that it has been given.
func (g *Growing) Render(item db.Item) Rendered {
	text := item.Text
	if strings.HasPrefix(g.text, text) {
		return g.rendered
	}
	if !strings.HasPrefix(text, g.text) {
		*g = Growing{}
	}
	g.text = text
	switch {
	case item.Kind == channels.Reasoning:
		g.rendered.open = html.EscapeString(truncate(text))
		return g.rendered
	case len(text)-g.from < maxOpen || len(text)-g.lastAt > (len(text)-g.from)/16:
		g.advance()
	}
	g.rendered = Rendered{g.closed.String(), g.folded.String(), g.last}
	if rest := text[g.lastAt:]; rest != "" {
		end := len(g.last) - len(closingTags.FindString(g.last[max(0, len(g.last)-200):]))
		g.rendered.open = g.last[:end] + html.EscapeString(rest) + g.last[end:]
	}
	return g.rendered
}

var closingTags = regexp.MustCompile(`(</\w+>\n?)*$`)

func (g *Growing) advance() {
	whole, split := format(g.head + g.text[g.from:])
	switch {
	case split > len(g.head):
		end := g.from + split - len(g.head)
		blocks, _ := format(g.text[g.start:end])
		g.closed.WriteString(blocks + blockEnd)
		g.open(end)
	case !strings.HasPrefix(whole, g.lead):
		g.open(g.start)
	default:
		g.last = whole[len(g.lead):]
		g.lastAt = len(g.text)
		if len(g.text)-g.from > foldAt && len(g.text)-g.triedAt > foldTo {
			g.fold(whole)
		}
	}
}

// open starts afresh with the block at a place.
func (g *Growing) open(start int) {
	g.start = start
	g.from = start
	g.head = ""
	g.lead = ""
	g.folded.Reset()
	g.advance()
}

// fold leaves out the middle of the open block from now on, if that changes neither end of its HTML.
// A paragraph needs none of its first lines for that, code or a list needs one, and a table two.
func (g *Growing) fold(whole string) {
	g.triedAt = len(g.text)
	from := len(g.text) - foldTo
	if line := strings.LastIndexByte(g.text[g.from:from], '\n'); line >= 0 {
		from = g.from + line + 1
	}
	for from > g.from && !utf8.RuneStart(g.text[from]) {
		from--
	}
	head := ""
	for range 3 {
		short, _ := format(head + g.text[from:])
		same := 0
		for same < min(len(short), len(g.last)) && short[len(short)-1-same] == g.last[len(g.last)-1-same] {
			same++
		}
		for same > 0 && !utf8.RuneStart(short[len(short)-same]) {
			same--
		}
		// A rest of closing tags alone would prove nothing.
		lead := short[:len(short)-same]
		startsAlike := strings.HasPrefix(whole, lead) || strings.HasPrefix(g.folded.String(), lead)
		if same > foldTo/4 && startsAlike {
			g.folded.WriteString(g.last[:len(g.last)-same])
			g.head = head
			g.from = from
			g.lead = lead
			g.last = short[len(lead):]
			return
		}
		line := strings.IndexByte(g.text[g.start+len(head):min(from, g.start+foldAt)], '\n')
		if line < 0 {
			return
		}
		head = g.text[g.start : g.start+len(head)+line+1]
	}
}

// Splice says that a page is to keep so much of an item's HTML, in UTF-16 units, and add some.
type Splice struct {
	ID   string `json:"id"`
	Keep int    `json:"keep"`
	HTML string `json:"html"`
}

// Sent is what one page has of a growing text.
type Sent struct {
	has   Rendered
	units int
}

// Update returns what brings the page up to date.
func (s *Sent) Update(id string, now Rendered) Splice {
	var old, next string
	switch was := s.has; {
	case !strings.HasPrefix(now.closed, was.closed):
		s.units = 0
		next = now.closed + now.folded + now.open
	case len(now.closed) == len(was.closed) && strings.HasPrefix(now.folded, was.folded):
		old = was.open
		next = now.folded[len(was.folded):] + now.open
	default:
		old = was.folded + was.open
		next = now.closed[len(was.closed):] + now.folded + now.open
	}
	same := 0
	for same < min(len(old), len(next)) && old[same] == next[same] {
		same++
	}
	for same > 0 && same < len(next) && !utf8.RuneStart(next[same]) {
		same--
	}
	keep := s.units - utf16Length(old[same:])
	s.has = now
	s.units = keep + utf16Length(next[same:])
	return Splice{id, keep, next[same:]}
}

func utf16Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
