// Package refill puts a refused form back into its page: what was typed goes into the controls, and the message
// goes beside the field that it is about. It works on rendered HTML, so a page needs no code of its own for this.
package refill

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Refusal is a form that was not accepted.
type Refusal struct {
	// Action is the path that the form was posted to, and Values is what it sent.
	Action string
	Values url.Values
	// Field is the name or the label of the control that Message is about, if that is known.
	Field, Message string
}

// Page restores the form's input in a page that knows nothing of the refusal, and adds notice, which is the
// message as HTML. Passwords and controls marked data-secret stay empty.
func Page(page, notice []byte, r Refusal) ([]byte, error) {
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	parsed, err := html.Parse(bytes.NewReader(notice))
	if err != nil {
		return nil, err
	}
	problem := first(parsed, isProblem)
	form := findForm(document, r)
	if form != nil && len(r.Values) > 0 {
		restore(controlsOf(document, form), r.Values)
	}
	place(document, form, problem, r)
	return render(document)
}

// Point is for a page that shows the input and the message by itself. It moves the message beside its field.
func Point(page []byte, r Refusal) ([]byte, error) {
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	problem, form := first(document, isProblem), findForm(document, r)
	if problem == nil || form == nil {
		return page, nil
	}
	if control := culprit(document, form, r); control != nil {
		placeBeside(control, problem)
	}
	return render(document)
}

func render(document *html.Node) ([]byte, error) {
	var page bytes.Buffer
	err := html.Render(&page, document)
	return page.Bytes(), err
}

// findForm returns the form that was sent. Of several with one action, hidden fields and names tell which.
func findForm(document *html.Node, r Refusal) (best *html.Node) {
	bestScore := 0
	for form := range document.Descendants() {
		if !is(form, "form") || first(form, func(n *html.Node) bool { return postsTo(n, r.Action) }) == nil {
			continue
		}
		score := 0
		for _, control := range controlsOf(document, form) {
			sent, ok := r.Values[attr(control, "name")]
			switch {
			case attr(control, "type") == "hidden" && !slices.Contains(sent, attr(control, "value")):
				score -= 100
			case ok:
				score++
			}
		}
		if best == nil || score > bestScore {
			best, bestScore = form, score
		}
	}
	return best
}

func postsTo(n *html.Node, path string) bool {
	target := attr(n, "formaction")
	if is(n, "form") && attr(n, "method") == "post" {
		target = attr(n, "action")
	}
	address, err := url.Parse(target)
	return err == nil && address.Path == path
}

// controlsOf returns a form's named controls, with those that join it from outside.
func controlsOf(document, form *html.Node) (controls []*html.Node) {
	for n := range document.Descendants() {
		if !is(n, "input", "select", "textarea") || !has(n, "name") || has(n, "disabled") {
			continue
		}
		if has(n, "form") && attr(n, "form") == attr(form, "id") || !has(n, "form") && closest(n, "form") == form {
			controls = append(controls, n)
		}
	}
	return controls
}

// restore gives each control what it sent. Controls that share a name take their values in order.
func restore(controls []*html.Node, values url.Values) {
	taken := map[string]int{}
	for _, control := range controls {
		name, kind := attr(control, "name"), attr(control, "type")
		sent := values[name]
		if kind == "checkbox" || kind == "radio" {
			value := "on"
			if has(control, "value") {
				value = attr(control, "value")
			}
			toggle(control, "checked", slices.Contains(sent, value))
			continue
		}
		if is(control, "select") && has(control, "multiple") {
			choose(control, sent)
			continue
		}
		taken[name]++
		if taken[name] > len(sent) || kind == "hidden" || kind == "file" || isSecret(control) {
			continue
		}
		setValue(control, strings.ToValidUTF8(strings.ReplaceAll(sent[taken[name]-1], "\x00", ""), "\ufffd"))
	}
}

func setValue(control *html.Node, value string) {
	switch control.Data {
	case "select":
		choose(control, []string{value})
	case "textarea":
		for control.FirstChild != nil {
			control.RemoveChild(control.FirstChild)
		}
		control.AppendChild(&html.Node{Type: html.TextNode, Data: strings.ReplaceAll(value, "\r\n", "\n")})
	default:
		set(control, "value", value)
	}
}

func choose(list *html.Node, values []string) {
	for option := range list.Descendants() {
		if !is(option, "option") {
			continue
		}
		value := text(option)
		if has(option, "value") {
			value = attr(option, "value")
		}
		toggle(option, "selected", slices.Contains(values, value))
	}
}

func isSecret(control *html.Node) bool {
	completes := attr(control, "autocomplete")
	return attr(control, "type") == "password" || has(control, "data-secret") ||
		strings.HasSuffix(completes, "password") || completes == "one-time-code"
}
