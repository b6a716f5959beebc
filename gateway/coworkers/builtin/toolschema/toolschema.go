// Package toolschema rewrites a tool's JSON Schema into forms that model providers accept. Connectors write
// schemas in any draft, and a provider refuses the whole request over one that it cannot read.
package toolschema

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
)

// Parse reads a schema as an object's, in draft 2020-12. Its required is a []string, as the model library needs.
func Parse(raw json.RawMessage) map[string]any {
	var schema map[string]any
	if json.Unmarshal(raw, &schema) != nil || schema == nil {
		schema = map[string]any{}
	}
	upgrade(schema)
	// Providers look for the properties at the top, and do not follow a reference there.
	if target, ok := lookUp(schema, schema["$ref"]).(map[string]any); ok {
		delete(schema, "$ref")
		for _, keyword := range []string{"properties", "required"} {
			if schema[keyword] == nil && target[keyword] != nil {
				schema[keyword] = target[keyword]
			}
		}
	}
	delete(schema, "$schema")
	// A call is checked here, so this would only cost tokens in every request.
	if schema["additionalProperties"] == false {
		delete(schema, "additionalProperties")
	}
	schema["type"] = "object"
	properties := map[string]any{}
	given, _ := schema["properties"].(map[string]any)
	maps.Copy(properties, given)
	schema["properties"] = properties
	if names, ok := schema["required"].([]any); ok {
		required := []string{}
		for _, name := range names {
			if name, ok := name.(string); ok {
				required = append(required, name)
			}
		}
		schema["required"] = required
	}
	return schema
}

var (
	// holdsSchemas are the keywords whose value is a schema or a list of them.
	holdsSchemas = []string{
		"items", "prefixItems", "additionalItems", "additionalProperties", "contains", "propertyNames",
		"anyOf", "oneOf", "allOf", "not", "if", "then", "else",
	}
	// namesSchemas are the keywords whose value is an object of schemas.
	namesSchemas = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)

// upgrade replaces, in place, what older drafts allow and 2020-12 does not.
func upgrade(node any) {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			upgrade(item)
		}
	}
	schema, ok := node.(map[string]any)
	if !ok {
		return
	}
	for _, keyword := range holdsSchemas {
		upgrade(schema[keyword])
	}
	for _, keyword := range namesSchemas {
		named, _ := schema[keyword].(map[string]any)
		for _, child := range named {
			upgrade(child)
		}
	}
	upgradeTuple(schema)
	upgradeBound(schema, "exclusiveMinimum", "minimum")
	upgradeBound(schema, "exclusiveMaximum", "maximum")
	if _, ok := schema["required"].(bool); ok {
		delete(schema, "required")
	}
}

// upgradeTuple turns a list under items into prefixItems. OpenAI wants items on every array, so one stays.
func upgradeTuple(schema map[string]any) {
	tuple, ok := schema["items"].([]any)
	if !ok {
		return
	}
	schema["items"] = map[string]any{}
	if len(tuple) > 0 {
		schema["prefixItems"] = tuple
	}
	switch rest := schema["additionalItems"].(type) {
	case map[string]any:
		schema["items"] = rest
	case bool:
		if !rest && schema["maxItems"] == nil {
			schema["maxItems"] = len(tuple)
		}
	}
	delete(schema, "additionalItems")
}

// upgradeBound turns draft 4's flag on a bound into a bound of its own.
func upgradeBound(schema map[string]any, flag, bound string) {
	exclusive, ok := schema[flag].(bool)
	if !ok {
		return
	}
	delete(schema, flag)
	if exclusive && schema[bound] != nil {
		schema[flag] = schema[bound]
		delete(schema, bound)
	}
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// lookUp returns what a $ref points at within root, or nil.
func lookUp(root map[string]any, ref any) any {
	pointer, _ := ref.(string)
	steps := strings.Split(pointer, "/")
	if steps[0] != "#" {
		return nil
	}
	var node any = root
	for _, step := range steps[1:] {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[unescapeStep.Replace(step)]
		case []any:
			at, err := strconv.Atoi(step)
			if err != nil || at < 0 || at >= len(parent) {
				return nil
			}
			node = parent[at]
		default:
			return nil
		}
	}
	return node
}
