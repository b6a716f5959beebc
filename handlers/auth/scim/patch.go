package scim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

const maxOperations = 200

// Operation is one change of a PATCH.
type Operation struct {
	Op, Path string
	Value    any
}

// pathForm matches such as active, name.givenName, emails[type eq "work"].value and any of these after a schema's URN.
var pathForm = regexp.MustCompile(`(?i)^(?:(urn:[^\[]+):)?([\w$-]+)(?:\[(\w+) eq "?([^"\]]*)"?\])?(?:\.([\w$-]+))?$`)

func (r Resource) patch(operations []Operation) error {
	var each []Operation
	for _, o := range operations {
		switch o.Op = strings.ToLower(o.Op); {
		case !slices.Contains([]string{"add", "replace", "remove"}, o.Op):
			return fault.New(fault.Invalid, "An operation is add, replace or remove, not %.20q.", o.Op)
		case o.Path == "" && (o.Op == "remove" || object(o.Value) == nil):
			return fault.New(fault.Invalid, "An operation needs a path, or an object as its value.")
		case o.Op == "remove":
			each = append(each, Operation{Op: o.Op, Path: o.Path})
		case o.Path != "":
			each = append(each, o)
		default: // Okta leaves out the path, and Entra then puts paths among the keys.
			for path, value := range object(o.Value) {
				each = append(each, Operation{o.Op, path, value})
			}
		}
	}
	if len(each) == 0 || len(each) > maxOperations {
		return fault.New(fault.Invalid, "A PATCH has from 1 to %d Operations.", maxOperations)
	}
	for _, o := range each {
		if err := r.apply(o); err != nil {
			return err
		}
	}
	return nil
}

func (r Resource) apply(o Operation) error {
	parts := pathForm.FindStringSubmatch(o.Path)
	if parts == nil {
		return fault.New(fault.Invalid, "The path %.100q cannot be read.", o.Path)
	}
	schema, name, by, equal, part := parts[1], parts[2], parts[3], parts[4], parts[5]
	if strings.EqualFold(name, "User") && schema != "" { // an extension as a whole
		name = o.Path
	} else if schema != "" && !strings.EqualFold(schema, userSchema) {
		r = r.child(schema)
	}
	items, _ := r.get(name).([]any)
	switch {
	case by != "":
		r.set(name, patchItem(items, by, equal, part, o.Value))
	case part != "":
		r.child(name).set(part, o.Value)
	case object(o.Value) != nil:
		r.child(name).merge(o.Value)
	default:
		if more, ok := o.Value.([]any); ok && o.Op == "add" {
			o.Value = append(items, more...)
		}
		r.set(name, o.Value)
	}
	return nil
}

// patchItem changes, adds or removes the item of a list whose attribute has a value.
func patchItem(items []any, by, equal, part string, value any) []any {
	at := slices.IndexFunc(items, func(item any) bool {
		return object(item) != nil && strings.EqualFold(fmt.Sprint(object(item).get(by)), equal)
	})
	switch {
	case at < 0 && value == nil:
		return items
	case at < 0:
		at, items = len(items), append(items, map[string]any{by: equal})
	case value == nil && part == "":
		return slices.Delete(items, at, at+1)
	}
	if part != "" {
		object(items[at]).set(part, value)
	} else {
		object(items[at]).merge(value)
	}
	return items
}

func (r Resource) child(name string) Resource {
	if object(r.get(name)) == nil {
		r.set(name, map[string]any{})
	}
	return object(r.get(name))
}

func (r Resource) merge(value any) {
	for name, part := range object(value) {
		r.set(name, part)
	}
}
