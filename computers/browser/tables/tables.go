// Package tables joins the rows that were read from the pages of a table, and writes them as a file.
package tables

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// Table is rows of cells, of which the first may be headings.
type Table struct {
	Rows     [][]string
	Headings int
}

// Body is the rows below the headings.
func (t Table) Body() [][]string { return t.Rows[min(t.Headings, len(t.Rows)):] }

// Pages is a table that is being read page by page. Its zero value has no pages.
type Pages struct {
	Table
	pages [][][]string // the body of each
}

// Count is how many pages have been added.
func (p *Pages) Count() int { return len(p.pages) }

// Add appends a page, and reports false if that is one which it already has.
// A page that begins with all of the one before, as after "Load more", adds only the rest.
func (p *Pages) Add(page Table) bool {
	body := page.Body()
	if slices.ContainsFunc(p.pages, func(earlier [][]string) bool { return equal(earlier, body) }) {
		return false
	}
	if p.Count() == 0 {
		p.Table = Table{Rows: slices.Clone(page.Rows), Headings: page.Headings}
	} else if last := p.pages[p.Count()-1]; len(body) > len(last) && equal(body[:len(last)], last) {
		p.Rows = append(p.Rows, body[len(last):]...)
	} else {
		p.Rows = append(p.Rows, body...)
	}
	p.pages = append(p.pages, body)
	return true
}

func equal(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

// formula matches what a spreadsheet would run. A signed figure, a phone number or a lone dash is none.
var formula = regexp.MustCompile(`^\s*(?:[=@＝＠].|[-+－＋].*(?:[|!=]|\pL\())`)

// CSV writes the table with rows of one length. A cell that a spreadsheet would
// run as a formula gets an apostrophe before it, and those are counted.
func (t Table) CSV() (content []byte, defused int) {
	width := 0
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	var file bytes.Buffer
	writer := csv.NewWriter(&file)
	for _, row := range t.Rows {
		record := make([]string, width)
		for i, cell := range row {
			if formula.MatchString(cell) {
				cell = "'" + cell
				defused++
			}
			record[i] = cell
		}
		if width == 1 && record[0] == "" {
			// Readers pass over an empty line.
			writer.Flush()
			file.WriteString("\"\"\n")
			continue
		}
		_ = writer.Write(record) // a buffer takes everything
	}
	writer.Flush()
	return file.Bytes(), defused
}

// Text writes each row as a line.
func (t Table) Text() []byte {
	var file bytes.Buffer
	for _, row := range t.Rows {
		file.WriteString(Line(row) + "\n")
	}
	return file.Bytes()
}

// Line writes a row as it stands in a page's text.
func Line(row []string) string {
	if len(row) <= 1 {
		return strings.Join(row, "")
	}
	var line strings.Builder
	for _, cell := range row {
		line.WriteString("| ")
		if cell != "" {
			line.WriteString(strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
	}
	return line.String() + "|"
}
