package refill

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const problemID = "problem"

func isProblem(n *html.Node) bool { return has(n, "data-problem") }

// place puts the message beside its field, or else at the head of its form, or else at the head of the page.
func place(document, form, problem *html.Node, r Refusal) {
	if form == nil || len(fieldsOf(document, form)) == 0 {
		placeOnPage(document, problem)
		return
	}
	// Only script can open a dialog again, so the page has the message too.
	if dialog := closest(form, "dialog"); dialog != nil {
		set(dialog, "data-reopen", "")
		placeOnPage(document, clone(problem))
	}
	if control := culprit(document, form, r); control != nil {
		placeBeside(control, problem)
		return
	}
	detach(problem)
	if hasClass(form, "stack") {
		form.InsertBefore(problem, form.FirstChild)
	} else {
		form.Parent.InsertBefore(problem, form)
	}
	reveal(problem)
}

func placeOnPage(document, problem *html.Node) {
	detach(problem)
	page := first(document, func(n *html.Node) bool { return hasClass(n, "page") && is(n.Parent, "main") })
	if page == nil {
		page = first(document, func(n *html.Node) bool { return is(n, "main") })
	}
	page.InsertBefore(problem, page.FirstChild)
}

// placeBeside marks a control as the one at fault, and gives it the focus and the message.
func placeBeside(control, problem *html.Node) {
	detach(problem)
	root := closest(control, "html")
	for n := range root.Descendants() {
		toggle(n, "autofocus", n == control)
	}
	toggle(problem, "autofocus", false)
	set(problem, "id", problemID)
	set(control, "aria-invalid", "true")
	set(control, "aria-describedby", problemID)

	// In a row of controls, the message gets a line of its own below the row.
	after := control
	for n := range control.Ancestors() {
		if is(n, "label") || is(n, "div", "form") && hasClass(n, "row") {
			after = n
		}
		if is(n, "form", "fieldset") || hasClass(n, "stack") {
			break
		}
	}
	after.Parent.InsertBefore(problem, after.NextSibling)
	reveal(control)
}

func reveal(n *html.Node) {
	for outer := range n.Ancestors() {
		if is(outer, "details") {
			set(outer, "open", "")
		}
	}
}

// fieldsOf returns the controls that a person sees, one for each name.
func fieldsOf(document, form *html.Node) (fields []*html.Node) {
	for _, control := range controlsOf(document, form) {
		sameName := func(n *html.Node) bool { return attr(n, "name") == attr(control, "name") }
		if attr(control, "type") != "hidden" && !has(control, "hidden") && !slices.ContainsFunc(fields, sameName) {
			fields = append(fields, control)
		}
	}
	return fields
}

// culprit returns the control that a refusal is about: the one that it names as its field, or the only one,
// or the first whose label, name or input the message's first sentence mentions.
func culprit(document, form *html.Node, r Refusal) (found *html.Node) {
	fields := fieldsOf(document, form)
	for _, field := range fields {
		if r.Field != "" && (attr(field, "name") == r.Field || strings.EqualFold(labelOf(document, field), r.Field)) {
			return field
		}
	}
	if len(fields) == 1 {
		return fields[0]
	}
	sentence, _, _ := strings.Cut(r.Message, ". ")
	earliest := len(sentence)
	for _, field := range fields {
		words := []string{labelOf(document, field), attr(field, "name")}
		if typed := r.Values.Get(attr(field, "name")); len(typed) > 3 && isTyped(field) {
			words = append(words, typed)
		}
		for _, word := range words {
			if at := mention(sentence, word); at >= 0 && at < earliest {
				found, earliest = field, at
			}
		}
	}
	return found
}

func isTyped(field *html.Node) bool {
	return !is(field, "select") && attr(field, "type") != "radio" && attr(field, "type") != "checkbox"
}

// mention returns where a sentence has the words, or -1.
func mention(sentence, words string) int {
	if words == "" || len(words) > len(sentence) {
		return -1
	}
	pattern, err := regexp.Compile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(words) + `($|[^\pL\pN])`)
	if err != nil {
		return -1
	}
	if at := pattern.FindStringIndex(sentence); at != nil {
		return at[0]
	}
	return -1
}

// labelOf returns what a field is called, less any remark in brackets.
func labelOf(document, field *html.Node) string {
	label := closest(field, "label")
	if group := closest(field, "fieldset"); group != nil && !is(field, "select") && !isTyped(field) {
		label = first(group, func(n *html.Node) bool { return is(n, "legend") })
	} else if label == nil && has(field, "id") {
		label = first(document, func(n *html.Node) bool { return attr(n, "for") == attr(field, "id") })
	}
	words := attr(field, "aria-label")
	if label != nil {
		if inner := first(label, func(n *html.Node) bool { return hasClass(n, "label") }); inner != nil {
			label = inner
		}
		words = text(label)
	}
	words, _, _ = strings.Cut(words, " (")
	return words
}
