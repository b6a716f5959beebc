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
	// signsIn is set by a control such as Log in.
	signsIn bool
	// isVerb is set if the control's name gives an order, and is not that of a place such as Trash.
	isVerb bool
	// mayOpen is set by a control such as Reply or Delete…, which often only opens a composer or a dialog.
	mayOpen bool
	// undoable is set by a control such as Remove filter.
	undoable bool
	// confirms is set if the gesture agrees to a dialog that names a deed.
	confirms bool
	// insists is set if it does, or if the control says Delete and not merely Remove.
	insists bool
}

var (
	fieldRoles   = []string{"textbox", "searchbox", "combobox", "spinbutton"}
	viewRoles    = []string{"tab", "columnheader", "treeitem"}
	switchRoles  = []string{"checkbox", "switch", "radio"}
	pressingKeys = []string{"Enter", "NumpadEnter", "Space", " "}
	buttonRoles  = []string{"button", "menuitem"}
	sentenceEnd  = regexp.MustCompile(`[.!?:]\s|[\n。！？]`)
	price        = regexp.MustCompile(`\p{Sc}\s?\d|\d\s?(\p{Sc}|USD|EUR|GBP|CHF|zł|руб|円|元|원)`)
	classNames   = regexp.MustCompile(`\b(icon|fa|bi|mdi|glyphicon|octicon|lucide)\b`)
	digits       = regexp.MustCompile(`\d+`)
	ellipsis     = regexp.MustCompile(`(…|\.\.\.)\s*$`)
)

func readGesture(e Evidence) gesture {
	label := ofLabel(e.Name)
	key := e.Key[strings.LastIndex(e.Key, "+")+1:]
	switch {
	case key == "Escape", key == "" && slices.Contains(viewRoles, e.Role):
		return gesture{preparing: true}
	case slices.Contains(fieldRoles, e.Role):
		return readTyping(e, label)
	case key == "Delete" || key == "Backspace":
		return gesture{stated: []Finding{{Delete, "the key is " + key}}}
	case key != "" && !slices.Contains(pressingKeys, key):
		return gesture{} // The control has the focus, but is not pressed.
	}
	return readControl(e, label)
}

func readControl(e Evidence, label words) (g gesture) {
	v := known()
	command := commandIn(label, e.Role)
	matches := v.named(command, label)
	if len(matches) == 0 && slices.Contains(buttonRoles, e.Role) {
		matches = v.each(func(d *deed) string { return d.labels.exactly(label) })
	}
	// Go to checkout only leads to a deed.
	if len(label) > 2 && v.preparing.begins(label) && !v.agreeing.in(label) {
		matches = nil
	}
	// A switch such as Send with Enter changes a setting.
	if slices.Contains(switchRoles, e.Role) {
		matches = slices.DeleteFunc(matches, func(m match) bool {
			return m.kind == Send || m.kind == Pay || m.kind == Delete
		})
	}
	// Cancel refuses, but Cancel subscription is a deed.
	cancelsSomething := slices.ContainsFunc(matches, func(m match) bool { return m.uses(v.refusing) })
	if v.refusing.in(command) && !cancelsSomething || len(matches) == 0 && v.preparing.in(command) {
		return gesture{preparing: true, signsIn: v.signingIn.in(label)}
	}
	g.undoable = v.undoable.hasNoun(label) || len(label) == 0 && v.undoable.hasNoun(ofName(e.Icon))
	g.isVerb = len(matches) > 0 && v.deeds[Delete].objects.exactly(label) == ""
	g.mayOpen = ellipsis.MatchString(e.Name) || len(matches) == 1 && matches[0].uses(v.opening)
	g.insists = slices.ContainsFunc(matches, func(m match) bool { return m.kind == Delete && !m.uses(v.removing) })
	g.stated = findings("the control", matches)
	if len(g.stated) == 0 {
		g.stated = findings("the icon", iconMatches(e.Icon, label))
	}
	if len(g.stated) == 0 && e.Role == "button" && price.MatchString(e.Name) && !v.creating.in(label) {
		g.stated = []Finding{{Pay, "the control shows a price"}}
	}
	answers := len(label) == 0 || slices.Contains(buttonRoles, e.Role) || v.agreeing.in(label.first(3))
	if len(matches) > 0 || answers && !v.closing.in(ofName(e.Icon)) {
		g.addDialog(e.Dialog)
	}
	return g
}

// addDialog reads a dialog's first sentences. The rest may be anything, such as a form's values.
func (g *gesture) addDialog(dialog string) {
	v := known()
	sentences := sentenceEnd.Split(dialog[:min(len(dialog), maxText)], 4)
	var matches []match
	for i, sentence := range sentences[:min(len(sentences), 3)] {
		text := ofLabel(sentence)
		// It will not be sent, or You can publish it later.
		putsOff := v.postponing.in(text) || i > 0 && v.refusing.in(text)
		if putsOff && !v.deeds[Delete].warnings.in(text) && !strings.Contains(dialog, sentence+"?") {
			continue
		}
		found := v.each(func(d *deed) string { return d.warnings.find(text) })
		if i == 0 || strings.Contains(dialog, sentence+"?") {
			found = append(v.named(text, text), found...)
		}
		if strings.Contains(dialog, sentence+"?") {
			found = append(found, v.each(func(d *deed) string { return d.labels.exactly(text.first(1)) })...)
		}
		if noun := v.deeds[Pay].objects.findNoun(text); noun != "" && len(found) == 0 && price.MatchString(dialog) {
			found = append(found, match{Pay, noun})
		}
		if i == 0 && len(found) == 0 && v.preparing.in(text) {
			return
		}
		g.undoable = g.undoable || i == 0 && v.undoable.hasNoun(text)
		matches = append(matches, found...)
	}
	if len(g.stated) == 0 {
		g.stated = findings("the dialog", matches)
	}
	g.confirms = len(matches) > 0
	g.insists = g.insists || g.confirms && !g.undoable
	g.mayOpen = g.mayOpen && !g.confirms
}

// commandIn returns the words of a label that can be its verb: the first, or the last in some languages.
// A long label on anything but a button is content, such as the subject of a mail.
func commandIn(label words, role string) words {
	isButton := slices.Contains(buttonRoles, role)
	text := label.String()
	switch {
	case !isButton && unspaced(text) && utf8.RuneCountInString(text) > 12:
		return nil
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
	if len(label) > 2 && !classNames.MatchString(label.String()) {
		return nil
	}
	names := ofName(digits.ReplaceAllString(icon, " "))
	if text := label.String(); unspaced(text) || classNames.MatchString(text) {
		names = append(names, label...)
	}
	return known().each(func(d *deed) string { return d.icons.find(names) })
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
	g.addDialog(e.Dialog)
	return g
}
