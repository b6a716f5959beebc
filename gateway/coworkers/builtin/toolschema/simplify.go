package toolschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Simplify leaves a schema's properties with only single types and descriptions, and writes out their references.
// Google's library calls anything else a string, which the tool would then refuse, and Ollama drops references.
func Simplify(schema map[string]any) {
	s := simplifier{root: schema, budget: 2000}
	s.properties(schema, 0)
	delete(schema, "$defs")
	delete(schema, "definitions")
}

type simplifier struct {
	root   map[string]any
	budget int // of subschemas, since references can multiply them
}

const maxSchemaDepth = 10

// properties replaces a schema's properties with simple copies.
func (s *simplifier) properties(schema map[string]any, depth int) {
	all, _ := schema["properties"].(map[string]any)
	simple := map[string]any{}
	// The order is fixed so that a schema over the budget is cut the same way each time, as a cache needs.
	for _, name := range slices.Sorted(maps.Keys(all)) {
		simple[name] = s.simple(all[name], depth+1)
	}
	schema["properties"] = simple
}

func (s *simplifier) simple(node any, depth int) map[string]any {
	schema, _ := node.(map[string]any)
	s.budget--
	if s.budget < 0 || depth > maxSchemaDepth {
		return map[string]any{}
	}
	simple := map[string]any{"type": schema["type"], "properties": schema["properties"]}
	if other := s.resolveSchema(schema); other != nil {
		simple = s.simple(other, depth+1)
	} else {
		if types, ok := schema["type"].([]any); ok {
			simple["type"] = first(types, func(t any) bool { return t != "null" })
		}
		s.properties(simple, depth)
		if simple["type"] == "array" {
			items := schema["items"]
			if tuple, _ := schema["prefixItems"].([]any); len(tuple) > 0 {
				items = tuple[0]
			}
			simple["items"] = s.simple(items, depth+1)
		}
	}
	description, _ := schema["description"].(string)
	if choices, ok := schema["enum"]; ok {
		list, _ := json.Marshal(choices)
		description = strings.TrimSpace(fmt.Sprintf("%s One of %s.", description, list))
	}
	if description != "" {
		simple["description"] = description
	}
	return simple
}

// resolveSchema returns the target of an untyped schema's $ref, or its first alternative that is not null.
func (s *simplifier) resolveSchema(schema map[string]any) any {
	if schema["type"] != nil {
		return nil
	}
	if target := lookUp(s.root, schema["$ref"]); target != nil {
		return target
	}
	var choices []any
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		more, _ := schema[keyword].([]any)
		choices = append(choices, more...)
	}
	return first(choices, func(choice any) bool {
		object, _ := choice.(map[string]any)
		return object["type"] != "null"
	})
}

func first(list []any, fits func(any) bool) any {
	if at := slices.IndexFunc(list, fits); at >= 0 {
		return list[at]
	}
	return nil
}
