package pagetext

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Control is an element that has a ref. Its name, value and options are whole: Abridged gives what a page shows.
type Control struct {
	Ref, Role, Name, Value string
	States                 []string // such as "checked" or "type=date"
	Options                []string
}

// Is says whether the control is in a state.
func (c Control) Is(state string) bool { return slices.Contains(c.States, state) }

// HasLongValue says whether Abridged cuts the control's value.
func (c Control) HasLongValue() bool { return utf8.RuneCountInString(c.Value) > maxValue }

func parseControl(raw string, hide func(string) string) (Control, bool) {
	f := strings.Split(raw, fieldMark)
	if len(f) != 6 {
		return Control{}, false
	}
	var value string
	if f[3] != "" && json.Unmarshal([]byte(f[3]), &value) != nil {
		return Control{}, false
	}
	c := Control{Ref: f[0], Role: f[1], Name: hide(f[2]), Value: hide(value), States: strings.Fields(f[4])}
	if f[5] != "" {
		for option := range strings.SplitSeq(f[5], optionMark) {
			c.Options = append(c.Options, hide(option))
		}
	}
	return c, true
}

// takeSpill returns the text that goes on after the marker, if the control's name is the page's
// text and is cut. It begins at the word that is cut, so that a secret there is whole and can be masked.
func (c *Control) takeSpill() string {
	const state = "spills"
	if !c.Is(state) {
		return ""
	}
	c.States = slices.DeleteFunc(c.States, func(each string) bool { return each == state })
	shown := Clip(c.Name, MaxName)
	if shown == c.Name {
		return ""
	}
	return " …" + c.Name[strings.LastIndexByte(shown, ' ')+1:]
}

// Abridged returns the control within the limits of a page. If its value or its options
// had to be cut, cut says so, and how to get the rest. A name that is cut ends in "…".
func (c Control) Abridged() (short Control, cut string) {
	short = c
	short.Name = Clip(c.Name, MaxName)
	short.Value = Clip(c.Value, maxValue)
	short.Options = nil
	for _, option := range c.Options[:min(len(c.Options), maxOptions)] {
		short.Options = append(short.Options, Clip(option, MaxName/2))
	}
	if more := len(c.Options) - maxOptions; more > 0 {
		short.Options = append(short.Options, fmt.Sprintf("… and %d more", more))
	}
	switch {
	case short.Value != c.Value:
		cut = fmt.Sprintf("computer_read with ref %s gives all %d characters", c.Ref, utf8.RuneCountInString(c.Value))
	case !slices.Equal(short.Options, c.Options):
		cut = fmt.Sprintf("computer_read with ref %s gives all %d options", c.Ref, len(c.Options))
	}
	return short, cut
}

// marker writes the control as it stands in a page's text.
func (c Control) marker(cut string) string {
	text := "[" + c.Ref + " " + c.Role + " " + quote(c.Name)
	if c.Value != "" && c.Role == "link" {
		text += " href=" + quoteExactly(c.Value)
	} else if c.Value != "" {
		text += " value=" + quoteExactly(c.Value)
	}
	for _, state := range c.States {
		text += " " + state
	}
	if c.Options != nil {
		text += " options=" + quote(strings.Join(c.Options, " | "))
	}
	if cut != "" {
		text += " (cut: " + cut + ")"
	}
	return text + "]"
}

// Whole returns the control with nothing cut, from the character at offset, and the offset of the
// rest, or 0 if there is none. A query keeps only the options that match it.
func (c Control) Whole(query string, offset int) (text string, next int) {
	if query != "" && c.Options != nil {
		kept := []string{}
		for _, i := range Matching(c.Options, query, func(option string) string { return option }) {
			kept = append(kept, c.Options[i])
		}
		c.Options = kept
	}
	rest := []rune(c.marker(""))
	rest = rest[min(offset, len(rest)):]
	if len(rest) <= PartSize {
		return string(rest), 0
	}
	// A part ends between words or lines where it can, so that each can be searched for secrets.
	end := PartSize
	for i := PartSize; i > PartSize/2; i-- {
		if rest[i-1] == ' ' || rest[i-2] == '\\' && rest[i-1] == 'n' {
			end = i
			break
		}
	}
	return string(rest[:end]), offset + end
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func quote(text string) string { return `"` + escaper.Replace(Defuse(text)) + `"` }

// quoteExactly writes text as a JSON string, in which nothing is invisible or passes for a control.
func quoteExactly(text string) string {
	escaped := lookalike.ReplaceAllStringFunc(escaper.Replace(text), func(match string) string {
		bracket, size := utf8.DecodeRuneInString(match)
		return fmt.Sprintf(`\u%04x`, bracket) + match[size:]
	})
	var quoted strings.Builder
	for _, r := range escaped {
		if !isInvisible(r) {
			quoted.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&quoted, `\u%04x`, unit)
		}
	}
	return `"` + quoted.String() + `"`
}

// isInvisible leaves out the two joiners, which are part of the spelling of Persian, Indic scripts and emoji.
func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}
