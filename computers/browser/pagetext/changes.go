package pagetext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Unchanged is the report of no change.
const Unchanged = "(Nothing on the page changed.)"

// Changes reports the lines that are new or altered, and in short those that went
// with nothing in their place. It gives up, with ok false, where the page itself
// says it better: nothing was kept, the order changed, or the report would not fit in a part.
func Changes(before, after []Line) (report string, ok bool) {
	total := len(before)
	for len(before) > 0 && len(after) > 0 && before[0].substance() == after[0].substance() {
		before = before[1:]
		after = after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1].substance() == after[len(after)-1].substance() {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	if len(before)+len(after) == 0 {
		return Unchanged, true
	}
	anchors := anchorsOf(before, after)
	inOrder := slices.IsSortedFunc(anchors, func(a, b anchor) int { return a.before - b.before })
	if len(anchors) == 0 && len(before) == total && total > 1 || !inOrder {
		return "", false
	}
	var changed []Line
	last := anchor{-1, -1}
	for _, next := range append(anchors, anchor{len(before), len(after)}) {
		changed = append(changed, between(before[last.before+1:next.before], after[last.after+1:next.after])...)
		last = next
	}
	report, more := Part(changed, 0)
	return report, more == 0
}

// anchor is the two places of a line that occurs once before and once after.
type anchor struct{ before, after int }

func anchorsOf(before, after []Line) []anchor {
	was := onlyPlaces(before)
	is := onlyPlaces(after)
	var anchors []anchor
	for i, line := range after {
		if from, kept := was[line.substance()]; kept && from >= 0 && is[line.substance()] >= 0 {
			anchors = append(anchors, anchor{from, i})
		}
	}
	return anchors
}

// onlyPlaces maps each text to its index, or to -1 if it occurs more than once.
func onlyPlaces(lines []Line) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, repeated := places[line.substance()]; repeated {
			i = -1
		}
		places[line.substance()] = i
	}
	return places
}

// between compares two stretches that lie between the same anchors.
func between(before, after []Line) []Line {
	if len(before) == len(after) {
		var altered []Line
		for i, line := range after {
			if line.substance() != before[i].substance() {
				altered = append(altered, line)
			}
		}
		return altered
	}
	if len(before) < len(after) {
		return after
	}
	return append(slices.Clone(after), gone(before[len(after):]))
}

var controlStart = regexp.MustCompile(`\[e\d+ `)

// gone names lines that went, without their refs, which are no longer of use.
func gone(lines []Line) Line {
	const shown = 3
	var texts []string
	for _, line := range lines[:min(len(lines), shown)] {
		texts = append(texts, goneText(line))
	}
	if len(lines) > shown {
		texts = append(texts, fmt.Sprintf("and %d more lines", len(lines)-shown))
	}
	return Line{Text: "(Gone: " + strings.Join(texts, " / ") + ")"}
}

// goneText quotes nothing that is cut. The server finds the start of a secret only by the whole, which has gone too.
func goneText(line Line) string {
	const most = MaxName / 2
	text := controlStart.ReplaceAllString(line.Text, "[")
	if utf8.RuneCountInString(text) < most {
		return text
	}
	for _, c := range line.Controls {
		if c.Name != "" && len(c.Name) < most {
			return "a line with " + c.Role + " " + quote(c.Name)
		}
	}
	return "a long line"
}
