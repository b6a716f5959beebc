package scripted

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// page is what the results so far have shown of the browser.
type page struct {
	URL      string
	controls []control // latest first
}

type control struct{ Ref, Role, Name string }

// inline matches a control in a page's text, such as [e12 button "Place order" disabled].
var inline = regexp.MustCompile(`\[(\w*\d) (\w+) ("(?:[^"\\]|\\.)*")(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]`)

func (p *page) see(r result) {
	if r.URL == "" {
		return
	}
	if r.URL != p.URL {
		*p = page{URL: r.URL}
	}
	var seen []control
	for _, match := range inline.FindAllStringSubmatch(r.Text, -1) {
		name, _ := strconv.Unquote(match[3])
		seen = append(seen, control{match[1], match[2], name})
	}
	p.controls = slices.Concat(r.Elements, seen, p.controls)
}

// The roles to prefer, where several controls have the name that a step gives.
var (
	fields  = []string{"textbox", "searchbox", "spinbutton", "combobox", "checkbox", "radio", "switch"}
	lists   = []string{"combobox", "listbox"}
	buttons = []string{"button", "link"}
)

// find returns the ref of the control whose name matches, in the first of roles that has one.
func (p *page) find(roles []string, matches func(name string) bool) string {
	for _, role := range roles {
		for _, c := range p.controls {
			if (c.Role == role || role == anyRole) && matches(strings.ToLower(strings.Trim(c.Name, " :*"))) {
				return c.Ref
			}
		}
	}
	return ""
}

const anyRole = ""

// ref finds a control among those seen, or else in a snapshot, where part of a name is enough.
func (r *replay) ref(name string, roles []string) (string, error) {
	lower := strings.ToLower(name)
	roles = append(slices.Clip(roles), anyRole)
	exact := func(n string) bool { return n == lower }
	if ref := r.page.find(roles, exact); ref != "" {
		return ref, nil
	}
	if err := r.do("computer_snapshot", args{"query": name}); err != nil {
		return "", err
	}
	for _, matches := range []func(string) bool{exact, func(n string) bool { return strings.Contains(n, lower) }} {
		if ref := r.page.find(roles, matches); ref != "" {
			return ref, nil
		}
	}
	return "", fmt.Errorf("the page has nothing called %s", code(name))
}

// fresh tries once more, looking at the page afresh, if an action's refs were stale.
func (r *replay) fresh(act func() error) error {
	err := act()
	if err != nil && r.last.StaleRefs {
		r.page.controls = nil
		return act()
	}
	return err
}

// on calls a tool on the control of that name.
func (r *replay) on(name string, roles []string, tool string, arguments args) error {
	return r.fresh(func() (err error) {
		if arguments["ref"], err = r.ref(name, roles); err != nil {
			return err
		}
		return r.do(tool, arguments)
	})
}

// fill sets fields by name in one call, and then clicks submit unless that is empty.
func (r *replay) fill(values [][2]string, submit string) error {
	return r.fresh(func() (err error) {
		var list []args
		for _, pair := range values {
			ref, err := r.ref(pair[0], fields)
			if err != nil {
				return err
			}
			list = append(list, args{"ref": ref, "value": pair[1]})
		}
		arguments := args{"fields": list}
		if submit != "" {
			if arguments["submitRef"], err = r.ref(submit, buttons); err != nil {
				return err
			}
		}
		return r.do("computer_fill_form", arguments)
	})
}

var loginFields = map[string]*regexp.Regexp{
	"usernameRef": regexp.MustCompile(`user|e-?mail`),
	"passwordRef": regexp.MustCompile(`^password`),
	"codeRef":     regexp.MustCompile(`code|one-time`),
}

// signIn uses a saved login on the page, and again on the next if that asks for a code.
func (r *replay) signIn() error {
	r.page.controls = nil
	if err := r.do("computer_snapshot", args{}); err != nil {
		return err
	}
	arguments := args{"submit": true}
	for key, pattern := range loginFields {
		if ref := r.page.find(fields[:1], pattern.MatchString); ref != "" {
			arguments[key] = ref
		}
	}
	if len(arguments) == 1 {
		return errors.New("the page has no fields for signing in")
	}
	if err := r.do("computer_sign_in", arguments); err != nil || arguments["codeRef"] != nil {
		return err
	}
	if ref := r.page.find(fields[:1], loginFields["codeRef"].MatchString); ref != "" {
		return r.do("computer_sign_in", args{"codeRef": ref, "submit": true})
	}
	return nil
}

// withoutControls leaves a page's words: controls become their names, and a line of nothing else, such as a menu, goes.
func withoutControls(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(inline.ReplaceAllString(line, "")) != "" {
			kept.WriteString(inline.ReplaceAllStringFunc(line, func(c string) string {
				return strings.Trim(inline.FindStringSubmatch(c)[3], `"`)
			}))
		}
	}
	return kept.String()
}
