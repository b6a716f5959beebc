//go:build apps

package apps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// control describes something on a page as a person would: by its role, its name, and the text that it comes after.
type control struct {
	role   string
	name   string // a * stands for any text
	value  string
	anchor string
}

func role(role, name string) control { return control{role: role, name: name} }
func button(name string) control     { return role("button", name) }
func link(name string) control       { return role("link", name) }
func textbox(name string) control    { return role("textbox", name) }
func checkbox(name string) control   { return role("checkbox", name) }
func combobox(name string) control   { return role("combobox", name) }
func menuitem(name string) control   { return role("menuitem", name) }
func option(name string) control     { return role("option", name) }
func cell(name string) control       { return role("gridcell", name) }
func tab(name string) control        { return role("tab", name) }

// named is a control of any role, for those that a page gives none.
func named(name string) control { return role(`\w+`, name) }

// after is the first such control that follows a text.
func (c control) after(text string) control {
	c.anchor = text
	return c
}

// showing is the first such control with this value.
func (c control) showing(value string) control {
	c.value = value
	return c
}

func (c control) String() string {
	return fmt.Sprintf("%s %q with the value %q after %q", c.role, c.name, c.value, c.anchor)
}

// in returns the control's ref in the text of a result, where it looks like [e12 button "Save"], or "".
func (c control) in(text string) string {
	_, text, found := strings.Cut(text, c.anchor)
	if !found {
		return ""
	}
	name := ` "` + strings.ReplaceAll(regexp.QuoteMeta(c.name), `\*`, `(?:[^"\\]|\\.)*`) + `"`
	if c.value != "" {
		name += regexp.QuoteMeta(" value=" + strconv.Quote(c.value))
	}
	match := regexp.MustCompile(`\[(e\d+) ` + c.role + name).FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// find returns a control's ref from the latest result that shows it. If none does, it reads the page until it is there.
func (c *coworker) find(target control) string {
	c.t.Helper()
	for _, text := range slices.Backward(c.seen) {
		if ref := target.in(text); ref != "" {
			return ref
		}
	}
	ref := target.in(c.read())
	if ref == "" {
		longest := slices.MaxFunc(strings.Split(target.name, "*"), func(a, b string) int { return len(a) - len(b) })
		c.call("wait", object{"text": cmp.Or(longest, target.value, target.anchor), "timeoutMs": longestWait})
		ref = target.in(c.read())
	}
	// The text may have come before the control.
	for ms := 500; ref == "" && ms <= 8000; ms *= 2 {
		c.call("wait", object{"ms": ms})
		ref = target.in(c.read())
	}
	if ref == "" {
		c.t.Fatalf("The page has no %s.", target)
	}
	return ref
}
