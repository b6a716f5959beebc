package scim

import (
	"slices"

	"github.com/elimity-com/scim"
	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/elimity-com/scim/filter"
	"github.com/elimity-com/scim/schema"
	parser "github.com/scim2/filter-parser/v2"
)

// apply makes one change, which has a path and which the library has validated. A removal has no value.
func (a attributes) apply(o scim.PatchOperation) error {
	definition, _ := definitionOf(o.Path.AttributePath)
	name := definition.Name()
	if o.Value == nil && definition.Required() {
		return badRequest(scimerrors.ScimTypeMutability, name+" is required, and cannot be removed.")
	}
	part := o.Path.SubAttributeName() + o.Path.AttributePath.SubAttributeName()
	if _, isEnterprise := enterpriseSchema.Attributes.ContainsAttribute(name); isEnterprise {
		a = a.child(enterpriseSchema.ID)
	}
	items, _ := a.get(name).([]any)
	added, isList := o.Value.([]any)
	switch {
	case definition.MultiValued() && (o.Path.ValueExpression != nil || part != ""):
		items, err := patchItems(items, definition, o, part)
		a.set(name, items)
		return err
	case part != "":
		key, _ := definition.SubAttributes().ContainsAttribute(part)
		a.child(name).set(key.Name(), o.Value)
	case object(o.Value) != nil:
		a.child(name).merge(o.Value)
	case isList && o.Op == scim.PatchOperationAdd:
		a.set(name, append(items, added...))
	default:
		a.set(name, o.Value)
	}
	return nil
}

// patchItems changes or removes the items of a list that the path's filter selects.
// If it selects none, Entra expects an item to be added that it would select.
func patchItems(items []any, list schema.CoreAttribute, o scim.PatchOperation, part string) ([]any, error) {
	selector := o.Path.ValueExpression
	unescape(selector)
	validator := filter.NewFilterValidator(selector, schema.Schema{Attributes: list.SubAttributes()})
	selected := func(item any) bool {
		return object(item) != nil && (selector == nil || passes(validator, object(item)))
	}
	if o.Value == nil && part == "" {
		return slices.DeleteFunc(items, selected), nil
	}
	if o.Value != nil && !slices.ContainsFunc(items, selected) {
		item := map[string]any{}
		if test, ok := selector.(*parser.AttributeExpression); ok {
			key, _ := list.SubAttributes().ContainsAttribute(test.AttributePath.AttributeName)
			item[key.Name()] = test.CompareValue
		}
		if !selected(item) {
			return items, badRequest(scimerrors.ScimTypeNoTarget, "The path selects no item of "+list.Name()+".")
		}
		items = append(items, item)
	}
	change := o.Value
	if values, isList := change.([]any); isList && len(values) > 0 {
		change = values[0]
	}
	for _, item := range items {
		if !selected(item) {
			continue
		}
		if key, isPart := list.SubAttributes().ContainsAttribute(part); isPart {
			object(item).set(key.Name(), change)
		} else {
			object(item).merge(change)
		}
	}
	return items, nil
}
