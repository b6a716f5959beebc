package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"openbot/examples/scripted/modeltest"
	"openbot/gateway/tools/connectors/mcptest"
	"openbot/handlers"
)

// takesAway matches the forms that remove what others need.
var takesAway = regexp.MustCompile(`/(delete|remove|revoke|reset|stop|leave|uninvite|forget|dismiss|end|out)(\?|$)`)

// answers is what a person would type into an empty field, by its name or by its form's route and its name.
func (w *stopwatch) answers() map[string]string {
	return map[string]string{
		"text": "say Hello", "instruction": "say Hello", "schedule": "0 9 * * 1-5", "fact": "Likes tea.",
		"host": "timed.example", "site": "https://timed.example", "domains": "timed.example",
		"email": "timed@example.test", "person": "1@example.test", "people": "2@example.test",
		"username": "timed", "password": "a-timed-password", "plaintext": "a-timed-secret", "key": "a-timed-key-of-some-length",
		"slug": "timed", "id": "timed", "providerId": "timed", "variable": "TIMED_KEY",
		"tokens": "1,000,000,000,000", "input": "1", "output": "2", "contextTokens": "32000",
		"model": modeltest.Model, "baseUrl": modeltest.Start(w.t, ""), "url": mcptest.New(w.t).URL,
		"clientId": "timed", "clientSecret": "a-timed-secret", "keyId": "timed",
	}
}

// timeForms sends each form as its page draws it, with what is empty filled in. Some forms appear only
// once another has been sent, so the pages are read twice.
func (w *stopwatch) timeForms(routes []handlers.Route) {
	answers, taken := w.answers(), map[string]bool{}
	pages := w.pages(routes)
	for _, last := range []bool{false, true} {
		var forms []call
		for _, page := range pages {
			_, body := w.send(call{method: "GET", path: page, header: bearer(w.token)})
			forms = append(forms, w.formsIn(body, answers)...)
		}
		slices.SortStableFunc(forms, func(a, b call) int {
			return cmp.Compare(len(takesAway.FindString(a.path)), len(takesAway.FindString(b.path)))
		})
		for _, form := range forms {
			name := routeOf(routes, form.path)
			if name == "" || taken[name] || name == "POST /sign/out" || takesAway.MatchString(form.path) && !last {
				continue
			}
			earlier := w.costs[name]
			w.request(name, 1, form)
			taken[name] = w.costs[name].status < http.StatusBadRequest
			if !taken[name] && earlier.status < http.StatusBadRequest {
				w.costs[name] = earlier
			}
			if form.path == "/admin/pauses" {
				form.path += "/end"
				w.request("POST "+form.path, 1, form)
				taken["POST "+form.path] = w.costs["POST "+form.path].status < http.StatusBadRequest
			}
		}
	}
}

// routeOf names the route that takes a form, preferring one with no parameter.
func routeOf(routes []handlers.Route, action string) (name string) {
	path, _, _ := strings.Cut(action, "?")
	for _, route := range routes {
		pattern := regexp.MustCompile(`:\w+`).ReplaceAllString(regexp.QuoteMeta(route.Path), `[^/]+`)
		if route.Method == "POST" && (route.Path == path || name == "" && regexp.MustCompile("^"+pattern+"$").MatchString(path)) {
			name = nameOf(route)
		}
	}
	return name
}

func (w *stopwatch) formsIn(page string, answers map[string]string) (forms []call) {
	document, err := html.Parse(strings.NewReader(page))
	require.NoError(w.t, err)
	for form := range document.Descendants() {
		if method, _ := attribute(form, "method"); form.Data != "form" || method != "post" {
			continue
		}
		values, pressed := url.Values{}, false
		for control := range form.Descendants() {
			name, _ := attribute(control, "name")
			if value, sent := drawnValue(control, answers); name != "" && sent {
				values.Add(name, value)
			} else if name != "" && control.Data == "button" && !pressed {
				value, _ = attribute(control, "value")
				values.Add(name, value)
				pressed = true
			}
		}
		action, _ := attribute(form, "action")
		header := bearer(w.token)
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		forms = append(forms, call{method: "POST", path: action, header: header, body: values.Encode()})
	}
	return forms
}

// drawnValue is what a control sends once it is filled in, and whether it sends anything.
func drawnValue(control *html.Node, answers map[string]string) (string, bool) {
	name, _ := attribute(control, "name")
	kind, _ := attribute(control, "type")
	value, _ := attribute(control, "value")
	_, required := attribute(control, "required")
	switch {
	case control.Data == "select":
		for option := range control.Descendants() {
			given, _ := attribute(option, "value")
			if _, selected := attribute(option, "selected"); option.Data == "option" && (selected && given != "" || value == "") {
				value = given
			}
		}
		return value, true
	case kind == "checkbox" || kind == "radio":
		_, checked := attribute(control, "checked")
		return cmp.Or(value, "on"), checked || name == "bot" || name == "agent"
	case control.Data == "textarea" && control.FirstChild != nil:
		return control.FirstChild.Data, true
	case control.Data != "input" && control.Data != "textarea", kind == "file":
		return "", false
	case kind == "hidden":
		return value, true
	case required:
		return cmp.Or(value, answers[name], "Timed"), true
	}
	return cmp.Or(value, answers[name]), true
}

// refusedForms lists the forms that were timed only as far as a refusal.
func refusedForms(costs map[string]cost) string {
	var refused []string
	forms := 0
	for name, c := range costs {
		if regexp.MustCompile(`^POST /`).MatchString(name) && !regexp.MustCompile(`^POST /(api|mcp|oauth|scim)/`).MatchString(name) {
			forms++
			if c.status >= http.StatusBadRequest {
				refused = append(refused, fmt.Sprint(name, " ", c.status))
			}
		}
	}
	slices.Sort(refused)
	return fmt.Sprintf("\nOf %d forms, %d were timed only as far as a refusal:\n%s\n", forms, len(refused), strings.Join(refused, "\n"))
}
