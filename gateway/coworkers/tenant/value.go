package tenant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// value is a place in a YAML file. Its readers record a mistake at its line and return a zero
// value, so a caller reads straight on and the package's mistakes are all reported together.
type value struct {
	*loader
	file   string
	root   ast.Node
	parent *value
	step   any // the key or index under parent
	data   any
	// broken means that a mistake was reported for this value or one that holds it.
	broken bool
}

func (v *value) fail(format string, args ...any) {
	if !v.broken && !v.full() {
		_, line := v.locate()
		v.mistake(v.file, line, "%s %s", v.name(), fmt.Sprintf(format, args...))
	}
	v.broken = true
}

// locate finds the value's node and line, or the line of the nearest value that is written out.
func (v *value) locate() (ast.Node, int) {
	if v.parent == nil {
		return v.root, 1
	}
	node, line := v.parent.locate()
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			if key := pair.Key.GetToken(); key.Value == v.step {
				return pair.Value, key.Position.Line
			}
		}
	case *ast.SequenceNode:
		if i, ok := v.step.(int); ok && i < len(node.Values) {
			return node.Values[i], node.Values[i].GetToken().Position.Line
		}
	}
	return nil, line
}

func (v *value) name() string {
	switch step := v.step.(type) {
	case string:
		return step
	case int:
		return "an entry of " + v.parent.name()
	}
	return "the file"
}

func (v *value) child(step, data any) *value {
	return &value{loader: v.loader, file: v.file, root: v.root, parent: v, step: step, data: data, broken: v.broken}
}

func (v *value) key(name string) *value {
	mapping, ok := v.data.(map[string]any)
	if !ok && (v.data != nil || v.parent != nil) {
		v.expect("a set of keys, such as " + name)
	}
	return v.child(name, mapping[name])
}

func (v *value) has(name string) bool {
	mapping, _ := v.data.(map[string]any)
	_, ok := mapping[name]
	return ok
}

func (v *value) expect(what string) {
	if v.data == nil {
		v.fail("is missing or empty; it must be %s", what)
	} else {
		v.fail("must be %s", what)
	}
}

// maxEntries bounds what YAML aliases can multiply a file into.
const maxEntries = MaxFile

func (v *value) list() []*value {
	items, ok := v.data.([]any)
	if !ok {
		v.expect("a list ([] for none)")
	}
	v.entries += len(items)
	if v.entries > maxEntries {
		v.fail("takes the package past the limit of %d list entries", maxEntries)
		return nil
	}
	var list []*value
	for i, item := range items {
		list = append(list, v.child(i, item))
	}
	return list
}

func (v *value) optionalText() string {
	text, ok := v.data.(string)
	if !ok && v.data != nil {
		v.fail("must be text; put it in quotes")
	}
	if strings.Contains(text, "\x00") {
		v.fail("may not hold a NUL character")
	}
	return strings.TrimSpace(text)
}

func (v *value) text() string {
	text := v.optionalText()
	if text == "" {
		v.fail("is missing or empty")
	}
	return text
}

func (v *value) oneOf(choices ...string) string {
	text := v.text()
	if !slices.Contains(choices, text) {
		v.fail("is %.80q; it must be one of: %s", text, strings.Join(choices, ", "))
	}
	return text
}

func (v *value) optionalOneOf(choices ...string) string {
	if v.data == nil {
		return ""
	}
	return v.oneOf(choices...)
}

// optionalList reads a list that may be absent. It refuses a misspelling of the list's key.
func (v *value) optionalList() []*value {
	if v.data != nil {
		return v.list()
	}
	mapping, _ := v.parent.data.(map[string]any)
	for key, data := range mapping {
		if key != v.name() && normalizeKey(key) == normalizeKey(v.name()) {
			v.parent.child(key, data).fail("is not a key; write %s", v.name())
		}
	}
	return nil
}

// restrictionList reads an optional list whose misspellings refuseMisspelt has already reported.
func (v *value) restrictionList() []string {
	if v.data == nil {
		return []string{}
	}
	return texts(v.list())
}

func texts(list []*value) []string {
	out := []string{}
	for _, item := range list {
		out = append(out, item.text())
	}
	return out
}

// unique reads an id that seen must not have yet.
func (v *value) unique(seen map[string]*value) string {
	id := v.text()
	if first, ok := seen[id]; !ok {
		seen[id] = v
	} else if !v.full() {
		_, line := first.locate()
		v.fail("%.80q is already used at %s:%d", id, first.file, line)
	}
	return id
}
