package consequence

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// gesture is what a gesture's control, dialog and key say.
type gesture struct {
	stated []Finding
	// preparing is set by a gesture such as Save draft, Cancel or plain typing.
	preparing bool
	// undoable is set by a control such as Remove filter.
	undoable bool
	// confirms is set if the gesture agrees to a dialog that names a deed.
	confirms bool
	// insists is set if it does, or if the control says Delete and not merely Remove.
	insists bool
}

var (
	fieldRoles  = []string{"textbox", "searchbox", "combobox", "spinbutton"}
	buttonRoles = []string{"button", "menuitem"}
	sentenceEnd = regexp.MustCompile(`[.!\n。！]\s|[\n。！]`)
)

func readGesture(e Evidence) (g gesture) {
	v := known()
	label := ofLabel(e.Name)
	if slices.Contains(fieldRoles, e.Role) {
		return readTyping(e, label)
	}
	if key := e.Key[strings.LastIndex(e.Key, "+")+1:]; key == "Delete" || key == "Backspace" {
		return gesture{stated: []Finding{{Delete, "the key is " + key}}}
	}
	if e.Key == "Escape" {
		return gesture{preparing: true}
	}
	command := commandIn(label, e.Role)
	matches := v.named(command, label)
	if len(command) > 0 && v.preparing.in(label.first(2)) && !v.agreeing.in(label) && len(label) > 2 {
		matches = nil // such as Go to checkout
	}
	// Cancel refuses, but Cancel subscription is a deed.
	if v.refusing.in(command) && !slices.ContainsFunc(matches, func(m match) bool {
		return v.refusing.in(split(m.phrase))
	}) {
		return gesture{preparing: true}
	}
	g.stated = findings("the control", matches)
	g.preparing = len(matches) == 0 && v.preparing.in(command)
	g.undoable = v.undoable.hasNoun(label)
	g.insists = slices.ContainsFunc(matches, func(m match) bool {
		return m.kind == Delete && !v.removing.in(split(m.phrase))
	})
	if len(matches) == 0 && !g.preparing {
		g.stated = findings("the icon", iconMatches(e.Icon, label))
	}
	if g.preparing || len(matches) == 0 && len(label) > 0 && !v.agreeing.in(command) {
		return g
	}
	asked := findings("the dialog", dialogMatches(e.Dialog))
	if len(g.stated) == 0 {
		g.stated = asked
	}
	g.confirms = len(asked) > 0
	g.insists = g.insists || g.confirms && !v.undoable.hasNoun(ofLabel(e.Dialog))
	return g
}

// commandIn returns the words of a label that can be its verb: the first, or the last in some languages.
// A long label on anything but a button is content, such as the subject of a mail.
func commandIn(label words, role string) words {
	isButton := slices.Contains(buttonRoles, role)
	if text := label.String(); unspaced(text) && !isButton && utf8.RuneCountInString(text) > 12 {
		return nil
	}
	switch {
	case len(label) <= 3 || isButton && len(label) <= 6:
		return label
	case isButton:
		return slices.Concat(label.first(3), label.last(1))
	case len(label) <= 5:
		return label.first(1)
	}
	return nil
}

// iconMatches reads an icon where the control has no name, or only one made from its class names.
func iconMatches(icon string, label words) []match {
	names := ofName(icon)
	if len(label) > 2 {
		return nil
	}
	names = append(names, label...)
	return known().each(func(d *deed) string { return d.icons.find(names) })
}

// dialogMatches reads a dialog's first sentence and its questions. The rest may be anything, such as a form's values.
func dialogMatches(dialog string) (matches []match) {
	for i, sentence := range sentenceEnd.Split(dialog[:min(len(dialog), maxText)], -1) {
		question, _, isQuestion := strings.Cut(strings.ReplaceAll(sentence, "？", "?"), "?")
		if text := ofLabel(question); i == 0 || isQuestion {
			matches = append(matches, known().named(text, text)...)
		}
	}
	return matches
}

// readTyping reads a gesture in a field, whose label says what is typed and not what is done.
func readTyping(e Evidence, label words) (g gesture) {
	v := known()
	if !strings.HasSuffix(e.Key, "Enter") || e.Key == "Shift+Enter" || e.Role == "searchbox" {
		return gesture{preparing: true}
	}
	g.preparing = v.preparing.in(label)
	if box := v.messageBoxes.findNoun(label); box != "" && !g.preparing {
		g.stated = []Finding{{Send, "Enter is pressed in a field for “" + box + "”"}}
	}
	g.stated = append(g.stated, findings("the dialog", dialogMatches(e.Dialog))...)
	return g
}
