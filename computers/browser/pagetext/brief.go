package pagetext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// fewestRepeated is how many controls a page must repeat before they are abridged,
	// and shortestRun how many of them in a row.
	fewestRepeated = 10
	shortestRun    = 3
	// maxNamed is how many of a run's links are named. Its other controls all are.
	maxNamed = 20
)

// FirstPart returns the lines that Part gives at offset 0.
func FirstPart(lines []Line) []Line {
	size := 0
	for i, line := range lines {
		size += utf8.RuneCountInString(line.Text) + 1
		if size > PartSize && i > 0 {
			return lines[:i]
		}
	}
	return lines
}

// Navigation is the lines of a page that hold nothing but links and buttons, without their refs.
type Navigation map[string]bool

var navigationRoles = []string{"link", "button", "menuitem"}

// navigationText returns a line without its refs, if it could be a part of a site's navigation.
func navigationText(line Line) (text string, ok bool) {
	rest := line.Text
	for _, c := range line.Controls {
		if !slices.Contains(navigationRoles, c.Role) || c.Name == "" || c.Value != "" {
			return "", false
		}
		rest = strings.Replace(rest, c.marker(""), "", 1)
	}
	if line.Controls == nil || strings.Trim(rest, " -/·") != "" {
		return "", false
	}
	return controlStart.ReplaceAllString(line.Text, "["), true
}

// NavigationOf returns what a later page of the site need not repeat.
func NavigationOf(lines []Line) Navigation {
	found := Navigation{}
	for _, line := range lines {
		if text, ok := navigationText(line); ok {
			found[text] = true
		}
	}
	return found
}

// Abridge replaces each run of lines that the earlier page had too with one line, which says so and gives their names.
func (earlier Navigation) Abridge(lines []Line) []Line {
	var short, run []Line
	repeated := 0
	endRun := func() {
		if controls := Controls(run, ""); len(controls) >= shortestRun {
			repeated += len(controls)
			run = []Line{{Text: "(As on the last page, usable by name: " + namesOf(controls) + ")"}}
		}
		short = append(short, run...)
		run = nil
	}
	for _, line := range lines {
		if text, ok := navigationText(line); ok && earlier[text] {
			run = append(run, line)
			continue
		}
		endRun()
		short = append(short, line)
	}
	endRun()
	if repeated < fewestRepeated {
		return lines
	}
	return short
}

func namesOf(controls []Control) string {
	var names []string
	more := 0
	for _, c := range controls {
		if c.Role == "link" && len(names) >= maxNamed {
			more++
		} else {
			names = append(names, Defuse(c.Name))
		}
	}
	if more > 0 {
		names = append(names, fmt.Sprintf("and %d more links, which computer_read shows", more))
	}
	return strings.Join(names, "; ")
}

// fewestAlike is how many controls a line of nothing else must have before it is condensed.
const fewestAlike = 12

// Condense shortens each line that only repeats one control, as the squares of a heat map do.
func Condense(lines []Line) []Line {
	short := slices.Clone(lines)
	for i, line := range lines {
		if len(line.Controls) >= fewestAlike && repeatsOneControl(line) {
			first, others := line.Controls[0], line.Controls[1:]
			short[i].Text = fmt.Sprintf("%s (and %d more of the same: %s to %s)",
				first.marker(""), len(others), others[0].Ref, others[len(others)-1].Ref)
		}
	}
	return short
}

// repeatsOneControl reports whether a line is its first control over and over, under refs that count up.
func repeatsOneControl(line Line) bool {
	c := line.Controls[0]
	number, _ := strconv.Atoi(strings.TrimPrefix(c.Ref, "e"))
	markers := make([]string, len(line.Controls))
	for i := range markers {
		c.Ref = "e" + strconv.Itoa(number+i)
		markers[i] = c.marker("")
	}
	return line.Text == strings.Join(markers, " ")
}

const (
	// maxOutline is the most entries of an outline, and maxHeadings the most headings in one.
	maxOutline  = 12
	maxHeadings = 6
)

var headingStart = regexp.MustCompile(`^#{1,6} `)

// Outline says what lies in a page from an offset on. Each entry is about a part, or several if there are many.
func Outline(lines []Line, offset int) []string {
	var starts []int
	var parts [][]Line
	at := 0
	for _, line := range lines {
		length := utf8.RuneCountInString(line.Text) + 1
		if at >= offset {
			if parts == nil || at+length-starts[len(starts)-1] > PartSize {
				starts = append(starts, at)
				parts = append(parts, nil)
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], line)
		}
		at += length
	}
	var entries []string
	each := (len(parts) + maxOutline - 1) / maxOutline
	for i := 0; i < len(parts); i += each {
		stretch := slices.Concat(parts[i:min(i+each, len(parts))]...)
		entries = append(entries, fmt.Sprintf("From offset %d: %s", starts[i], summaryOf(stretch)))
	}
	return entries
}

// summaryOf gives the first words of some lines, their headings, and how many rows and controls they have.
func summaryOf(lines []Line) string {
	var headings []string
	counts := map[string]int{}
	for _, line := range lines {
		if headingStart.MatchString(line.Text) {
			headings = append(headings, wordsOf(line))
		} else if strings.HasPrefix(line.Text, "|") {
			counts["row"]++
		}
		for _, c := range line.Controls {
			counts[c.Role]++
		}
	}
	said := slices.Clone(headings[:min(len(headings), maxHeadings)])
	if more := len(headings) - maxHeadings; more > 0 {
		said = append(said, fmt.Sprintf("and %d more, the last %s", more, headings[len(headings)-1]))
	}
	if !headingStart.MatchString(lines[0].Text) {
		said = slices.Insert(said, 0, wordsOf(lines[0]))
	}
	var amounts []string
	for kind, count := range counts {
		amounts = append(amounts, fmt.Sprintf("%s ×%d", kind, count))
	}
	slices.Sort(amounts)
	if amounts == nil {
		return strings.Join(said, " / ")
	}
	return strings.Join(said, " / ") + " (" + strings.Join(amounts, ", ") + ")"
}

// wordsOf is the beginning of a line, with its controls' names in their places. It is cut between words.
func wordsOf(line Line) string {
	const most = 60
	text := line.Text
	for _, c := range line.Controls {
		short, cut := c.Abridged()
		text = strings.Replace(text, short.marker(cut), Defuse(short.Name), 1)
	}
	if len(text) > most {
		text = text[:max(0, strings.LastIndexByte(text[:most], ' '))] + " …"
	}
	return text
}

// Candidates lists some of a page's controls, each with the text that tells it from the others.
func Candidates(lines []Line, refs []string) string {
	const shown = 8
	var listed []string
	before := ""
	for _, line := range lines {
		for _, c := range line.Controls {
			if !slices.Contains(refs, c.Ref) || len(listed) == shown {
				continue
			}
			entry := c.Ref + " " + c.Role + " " + quote(Clip(c.Name, MaxName/2))
			if words := wordsOf(line); strings.Trim(words, "-# ") != Defuse(c.Name) {
				entry += " in “" + words + "”"
			} else if before != "" {
				entry += " after “" + before + "”"
			}
			listed = append(listed, entry)
		}
		before = wordsOf(line)
	}
	if more := len(refs) - len(listed); more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(listed, "; ") + "."
}
