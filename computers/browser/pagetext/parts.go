package pagetext

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// PartSize is the most characters in one part of a page.
const PartSize = 16000

// Part returns the whole lines from the one that holds the character at offset,
// and the offset of the rest, or 0 if there is none.
func Part(lines []Line, offset int) (text string, next int) {
	var part []string
	size := 0
	for _, line := range lines {
		length := utf8.RuneCountInString(line.Text) + 1
		if next+length > offset {
			size += length
			if size > PartSize && part != nil {
				return strings.Join(part, "\n"), next
			}
			part = append(part, line.Text)
		}
		next += length
	}
	return strings.Join(part, "\n"), 0
}

// fewMatches is how many matches are still shown with the lines around them.
const fewMatches = 10

// Find returns the lines that match a query. A few matches come with their
// neighbours, where a label's value or an item's button often is; a table row stands alone.
func Find(lines []Line, query string) []Line {
	found := Matching(lines, query, Line.content)
	var result []Line
	next := 0
	for _, i := range found {
		from, to := i, i+1
		if len(found) <= fewMatches && !strings.HasPrefix(lines[i].Text, "|") {
			from = i - 1
			to = min(i+4, len(lines))
		}
		from = max(from, next)
		if from < to {
			result = append(result, lines[from:to]...)
			next = to
		}
	}
	return result
}

// Controls lists the controls in reading order. A query keeps those that match it,
// or if there are none, those on the lines that Find gives.
func Controls(lines []Line, query string) []Control {
	var all []Control
	for _, line := range lines {
		all = append(all, line.Controls...)
	}
	if strings.TrimSpace(query) == "" {
		return all
	}
	var kept []Control
	for _, i := range Matching(all, query, func(c Control) string { return c.Role + " " + c.Name + " " + c.Value }) {
		kept = append(kept, all[i])
	}
	if kept == nil {
		return Controls(Find(lines, query), "")
	}
	return kept
}

// Contains says whether a phrase is on the page, whatever its case and spacing.
func Contains(lines []Line, phrase string) bool {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.content()
	}
	page := fold(strings.Join(texts, " "))
	return strings.Contains(page, fold(phrase)) || strings.Contains(unmarked(page), fold(phrase))
}

// marks matches what the page script adds to raised, lowered, struck and inserted text.
var marks = regexp.MustCompile(`~~|(?:[\^_]\(|\(inserted: )([^()]*)\)|\^|_(\pN)`)

// unmarked is text as somebody would type it into a search, such as H2O for H_(2)O.
func unmarked(text string) string {
	if !strings.ContainsAny(text, "~^_") && !strings.Contains(text, "(inserted: ") {
		return text
	}
	return marks.ReplaceAllString(text, "$1$2")
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// Matching returns the indexes of the items that hold the query as a phrase, or if none does, all of its words.
func Matching[T any](items []T, query string, text func(T) string) []int {
	phrase := fold(query)
	words := strings.Fields(phrase)
	var whole, scattered []int
	for i, item := range items {
		have := strings.ToLower(text(item))
		if strings.Contains(have, phrase) || strings.Contains(unmarked(have), phrase) {
			whole = append(whole, i)
		} else if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(have, word) }) {
			scattered = append(scattered, i)
		}
	}
	if whole == nil {
		return scattered
	}
	return whole
}

// ControlAt finds the control that has a ref.
func ControlAt(lines []Line, ref string) (Control, bool) {
	for _, c := range Controls(lines, "") {
		if c.Ref == ref {
			return c, true
		}
	}
	return Control{}, false
}
