// Package pagetext turns what the page script saw into what a model reads: lines
// of text with their controls inline, in parts, by query, or as what has changed.
package pagetext

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The page script removes these from a page's own text, and uses them so: a control
// is its six fields between two controlMarks; a frame is a line of frameMark and its id;
// cellMarks part the cells of a row; indentMarks are the spaces that begin a line. A value is a JSON string.
const (
	controlMark = "\x01"
	fieldMark   = "\x02"
	optionMark  = "\x03"
	frameMark   = "\x04"
	cellMark    = "\x05"
	indentMark  = "\x06"
)

// Limits in characters, but for maxLine, which is in bytes.
const (
	MaxName    = 200
	maxValue   = 2000
	maxOptions = 30
	maxLine    = 1500
)

// Line is a heading, a paragraph, a table row or the like.
type Line struct {
	Text     string
	Controls []Control
	Frame    string // set if the line only holds the place of this frame
	// unshown has the values and options that Text cuts or escapes, so that they can be found and compared.
	unshown string
}

// ScrollBox is the role of a box that scrolls. Its value says how much of it is out of view.
const ScrollBox = "scrollbox"

var scrollState = regexp.MustCompile(` value="\d+ px above, \d+ px below"`)

// substance is the line's content but for how far its boxes are scrolled, which is not a change in the page.
func (l Line) substance() string {
	if slices.ContainsFunc(l.Controls, func(c Control) bool { return c.Role == ScrollBox }) {
		return scrollState.ReplaceAllString(l.content(), "")
	}
	return l.content()
}

// Plain reads a rendering that has no controls, for a file: nothing in it is cut or changed.
func Plain(rendering string) []Line {
	var lines []Line
	for raw := range strings.SplitSeq(rendering, "\n") {
		if id, ok := strings.CutPrefix(raw, frameMark); ok {
			lines = append(lines, Line{Frame: id})
			continue
		}
		if strings.Contains(raw, cellMark) {
			raw = cellWriter.Replace(raw)
		}
		raw = strings.TrimSpace(raw)
		if raw != "" {
			lines = append(lines, Line{Text: strings.ReplaceAll(raw, indentMark, " ")})
		}
	}
	return lines
}

// Lines makes plain text fit for a model to read. It keeps spaces and empty lines.
func Lines(texts []string) []Line {
	var lines []Line
	for _, text := range texts {
		text = Defuse(text)
		for len(text) > PartSize {
			end := breakAt(text, PartSize)
			lines = append(lines, Line{Text: text[:end]})
			text = text[end:]
		}
		lines = append(lines, Line{Text: text})
	}
	return lines
}

// content is all that the line stands for.
func (l Line) content() string { return l.Text + l.unshown }

// Parse reads the page script's rendering of one frame. All of the page's own text
// passes through hide before any of it is cut or quoted.
func Parse(rendering string, hide func(string) string) []Line {
	var lines []Line
	for raw := range strings.SplitSeq(rendering, "\n") {
		if id, ok := strings.CutPrefix(raw, frameMark); ok {
			lines = append(lines, Line{Frame: id})
		} else {
			lines = appendLine(lines, raw, hide)
		}
	}
	return lines
}

// cellWriter keeps a bar in a cell from passing for the start of the next.
var cellWriter = strings.NewReplacer("|", `\|`, cellMark, "|")

// appendLine adds raw as one line, or as several if it is long.
func appendLine(lines []Line, raw string, hide func(string) string) []Line {
	var text strings.Builder
	var controls []Control
	var unshown, spilt string
	isRow := strings.Contains(raw, cellMark)
	flush := func() {
		if line := strings.TrimSpace(text.String()); line != "" {
			lines = append(lines, Line{
				Text:     strings.ReplaceAll(line, indentMark, " "),
				Controls: controls,
				unshown:  unshown,
			})
		}
		text.Reset()
		controls = nil
		unshown = ""
	}
	for i, piece := range strings.Split(raw, controlMark) {
		if i%2 == 0 {
			piece = Defuse(spilt + hide(piece))
			spilt = ""
			if isRow {
				piece = cellWriter.Replace(piece)
			}
			for ; text.Len()+len(piece) > maxLine; flush() {
				end := breakAt(piece, max(0, maxLine-text.Len()))
				text.WriteString(piece[:end])
				piece = piece[end:]
			}
			text.WriteString(piece)
		} else if control, ok := parseControl(piece, hide); ok {
			spilt = control.takeSpill()
			if spilt != "" {
				unshown += " " + control.Name
			}
			short, cut := control.Abridged()
			text.WriteString(short.marker(cut))
			if cut != "" || strings.ContainsAny(control.Value, "\n\t\"\\[") {
				unshown += " " + control.Value + " " + strings.Join(control.Options, " ")
			}
			controls = append(controls, control)
		}
	}
	flush()
	return lines
}

// breakAt finds the last space, or else the last start of a character, up to limit.
func breakAt(text string, limit int) int {
	if space := strings.LastIndexByte(text[:limit], ' '); space > 0 {
		return space
	}
	for end := limit; end > 0; end-- {
		if utf8.RuneStart(text[end]) {
			return end
		}
	}
	return limit
}

// lookalike matches the start of a control as a model might take it, in any alphabet and with invisible characters.
var lookalike = regexp.MustCompile(`[\[［]([\s\p{Cf}\pM]*\pL[\p{Cf}\pM]*\pN[\pN\p{Cf}\pM]*(?:[\s"]|$))`)

// Defuse keeps a page's text from passing for a control.
func Defuse(text string) string {
	if !strings.Contains(text, "[") && !strings.Contains(text, "［") {
		return text
	}
	return lookalike.ReplaceAllString(text, "($1")
}

// Clip cuts text to at most limit characters, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}
