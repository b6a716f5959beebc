package builtin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/google"
)

// simplifier prepares a schema for Google. The library sends only single types and descriptions,
// and calls anything else a string, which the tool would then refuse.
type simplifier struct {
	root   map[string]any
	budget int // of subschemas, since references can multiply them
}

const maxSchemaDepth = 10

// properties replaces a schema's properties with simple copies.
func (s *simplifier) properties(schema map[string]any, depth int) {
	all, _ := schema["properties"].(map[string]any)
	simple := map[string]any{}
	for name, property := range all {
		simple[name] = s.simple(property, depth+1)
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
			simple["items"] = s.simple(schema["items"], depth+1)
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
	ref, _ := schema["$ref"].(string)
	if steps := strings.Split(ref, "/"); len(steps) == 3 && steps[0] == "#" {
		definitions, _ := s.root[steps[1]].(map[string]any)
		return definitions[steps[2]]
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

// skipSignatures marks each reply's first unsigned call, such as another model's, so that Google accepts it.
func (p *prompt) skipSignatures() {
	skip := fantasy.ReasoningPart{
		ProviderOptions: fantasy.ProviderOptions{
			google.Name: &google.ReasoningMetadata{Signature: "skip_thought_signature_validator"},
		},
	}
	for i, m := range p.messages {
		at := slices.IndexFunc(m.Content, func(part fantasy.MessagePart) bool {
			return part.GetType() == fantasy.ContentTypeToolCall
		})
		if at == 0 || at > 0 && m.Content[at-1].Options()[google.Name] == nil {
			p.messages[i].Content = slices.Insert(m.Content, at, fantasy.MessagePart(skip))
		}
	}
}
