// Package passages cuts a document's text into passages that can be found and cited one by
// one. It keeps paragraphs together where it can, and gives each passage its heading.
package passages

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"openbot/db"
)

// MaxBytes is the longest passage. It fits the window of a small embedding model.
const MaxBytes = 900

const maxHeading = 160

// Passage is a part of a document.
type Passage struct {
	// Heading is its section's title, its page, or its table's header.
	Heading string
	Text    string
}

// Anchor names a passage by its content, so that a link to it outlasts changes elsewhere in the document.
func (p Passage) Anchor() string {
	sum := sha256.Sum256([]byte(p.Heading + "\x00" + p.Text))
	return fmt.Sprintf("%x", sum[:4])
}

var (
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "")
	colourCode  = regexp.MustCompile(`\x1b\[[0-9;]*m`) // as in a terminal's log, where it would run into the next word
	headingLine = regexp.MustCompile(`^#{1,6} +(\S.*)`)
)

// Split cuts the text of the file with the given name. A form feed ends a page.
func Split(name, text string) (all []Passage) {
	extension := strings.ToLower(path.Ext(name))
	pages := strings.Split(lineEnds.Replace(strings.ToValidUTF8(colourCode.ReplaceAllString(text, ""), "\ufffd")), "\f")
	for number, page := range pages {
		var heading string
		if len(pages) > 1 {
			heading = fmt.Sprintf("Page %d", number+1)
		}
		for _, section := range sections(heading, page) {
			if slices.Contains([]string{".csv", ".tsv", ".xlsx", ".xls", ".ods"}, extension) {
				section.Heading = strings.TrimPrefix(section.Heading+" · "+headerOf(section.Text), " · ")
			}
			section.Heading = db.Text(section.Heading, maxHeading)
			for rest := section.Text; rest != ""; {
				at := breakIn(rest)
				all = append(all, Passage{section.Heading, strings.TrimSpace(rest[:at])})
				rest = strings.TrimSpace(rest[at:])
			}
		}
	}
	return all
}

var cellOfRow = regexp.MustCompile(`(?:"[^"]*"|[^,;\t\s])(?:"[^"]*"|[^,;\t])*`)

// headerOf returns the first of a table's top rows that is about as full as any, and so passes over a title.
func headerOf(table string) string {
	const top = 10
	rows := strings.SplitN(table, "\n", top+1)
	rows = rows[:min(len(rows), top)]
	cells := make([]int, len(rows))
	for i, row := range rows {
		cells[i] = len(cellOfRow.FindAllString(row, 100))
	}
	return rows[slices.IndexFunc(cells, func(count int) bool { return 4*count >= 3*slices.Max(cells) })]
}

// sections divides a page at its Markdown headings. A heading with nothing under it is kept as text.
func sections(heading, page string) (all []Passage) {
	var body strings.Builder
	var fenced, blank, titled bool
	end := func() {
		if text := strings.TrimSpace(body.String()); text != "" {
			all = append(all, Passage{heading, text})
		}
		body.Reset()
	}
	for line := range strings.Lines(page) {
		line = squeeze(line)
		fenced = fenced != strings.HasPrefix(line, "```")
		if strings.HasPrefix(line, "#") && !fenced && len(line) <= maxHeading {
			if match := headingLine.FindStringSubmatch(line); match != nil {
				if titled && strings.TrimSpace(body.String()) == "" {
					body.WriteString(heading + "\n")
				} else {
					end()
				}
				heading = match[1]
				titled = true
				continue
			}
		}
		if line != "" || !blank {
			body.WriteString(line + "\n")
		}
		blank = line == ""
	}
	if titled && strings.TrimSpace(body.String()) == "" {
		body.WriteString(heading)
	}
	end()
	return all
}

// squeeze shortens the runs of spaces by which a PDF's text is laid out.
func squeeze(line string) string {
	var cells []string
	for cell := range strings.SplitSeq(strings.TrimSpace(line), "  ") {
		cell = strings.Trim(cell, " ")
		if cell != "" {
			cells = append(cells, cell)
		}
	}
	return strings.Join(cells, "  ")
}

// breakIn returns where the first passage of text ends: after a paragraph, or else a line, a sentence or a word.
func breakIn(text string) int {
	if len(text) <= MaxBytes {
		return len(text)
	}
	for _, mark := range []string{"\n\n", ".\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:MaxBytes], mark); at > MaxBytes/3 {
			return at + len(mark)
		}
	}
	at := MaxBytes
	for !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// Searchable is text as PostgreSQL should index and look for it: in lower case, without accents, and without the
// punctuation that its parser takes for tags and paths. Scripts that use no spaces get one after each character.
func Searchable(text string) string {
	var out strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch {
		case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			out.WriteRune(unicode.ToLower(r))
		case r < utf8.RuneSelf:
			out.WriteByte(' ')
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			out.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mc):
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteByte(' ')
		}
	}
	return out.String()
}
