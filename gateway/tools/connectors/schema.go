package connectors

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

type object = map[string]any

// schemas returns a tool's input schema in two forms:
// one that every model provider takes, and one to check arguments by.
func schemas(input json.RawMessage) (offered, checked json.RawMessage) {
	var root object
	_ = json.Unmarshal(input, &root) // What is not an object says nothing.
	l := loosener{root: root, budget: 2000}
	checked = encode(l.loosen(root, 0))

	top, properties := object{}, object{}
	maps.Copy(top, l.follow(root))
	maps.Copy(top, root)
	own, _ := top["properties"].(object)
	// Providers refuse a choice at the top, so the model is shown the properties of every branch.
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := top[keyword].([]any)
		for _, branch := range branches {
			more, _ := l.follow(branch)["properties"].(object)
			maps.Copy(properties, more)
		}
	}
	maps.Copy(properties, own)
	for _, keyword := range []string{"$schema", "$ref", "anyOf", "oneOf", "allOf", "not", "enum"} {
		delete(top, keyword)
	}
	top["type"], top["properties"] = "object", properties
	completeArrays(top)
	return encode(top), checked
}

// completeArrays gives every array its items, without which OpenAI refuses the whole request.
func completeArrays(node any) {
	switch node := node.(type) {
	case object:
		if node["type"] == "array" && node["items"] == nil {
			node["items"] = object{}
		}
		for _, child := range node {
			completeArrays(child)
		}
	case []any:
		for _, child := range node {
			completeArrays(child)
		}
	}
}

// loosener keeps only those parts of a schema that mean the same in every draft, from 4 to 2020-12. The result
// has no references, so checking terminates. It accepts all that the original does; the server checks the rest.
type loosener struct {
	root   object
	budget int // of subschemas, since references can multiply them
}

var jsonTypes = []any{"object", "array", "string", "number", "integer", "boolean", "null"}

func (l *loosener) loosen(node any, depth int) object {
	schema := l.follow(node)
	loose := object{}
	l.budget--
	if l.budget < 0 || depth > 12 || schema["nullable"] == true {
		return loose
	}
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		value := schema[keyword]
		list, _ := value.([]any)
		switch keyword {
		case "properties":
			all, _ := value.(object)
			properties := object{}
			for _, name := range slices.Sorted(maps.Keys(all)) {
				properties[name] = l.loosen(all[name], depth+1)
			}
			loose[keyword] = properties
		case "items":
			if schema["prefixItems"] == nil {
				loose[keyword] = l.loosen(value, depth+1)
			}
		case "anyOf", "oneOf", "allOf":
			var branches []any
			for _, branch := range list {
				branches = append(branches, l.loosen(branch, depth+1))
			}
			if branches != nil {
				loose[strings.Replace(keyword, "one", "any", 1)] = branches
			}
		default:
			if portable(schema, keyword) {
				loose[keyword] = value
			}
		}
	}
	return loose
}

// portable reports whether a keyword with no subschemas is well formed and can be checked here.
func portable(schema object, keyword string) bool {
	value := schema[keyword]
	list, _ := value.([]any)
	text, isText := value.(string)
	number, isNumber := value.(float64)
	every := func(ok func(string) bool) bool {
		return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool {
			name, isName := item.(string)
			return !isName || !ok(name)
		})
	}
	isType := func(name string) bool { return slices.Contains(jsonTypes, any(name)) }
	switch keyword {
	case "type":
		return isType(text) || every(isType)
	case "required":
		return every(func(string) bool { return true })
	case "enum":
		return len(list) > 0
	case "const":
		return true
	case "additionalProperties":
		return value == false && schema["patternProperties"] == nil
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return isNumber
	case "minLength", "maxLength", "minItems", "maxItems":
		return isNumber && number >= 0 && number == float64(int32(number))
	case "pattern":
		_, err := regexp.Compile(text)
		return isText && err == nil
	}
	return false
}

// follow returns a subschema, or what it refers to within the document. It is nil if that is nowhere.
func (l *loosener) follow(node any) object {
	for range 8 {
		schema, _ := node.(object)
		ref, refers := schema["$ref"].(string)
		if !refers {
			return schema
		}
		pointer, local := strings.CutPrefix(ref, "#")
		pointer, err := url.PathUnescape(pointer)
		steps := strings.Split(pointer, "/")
		if !local || err != nil || steps[0] != "" {
			return nil
		}
		node = l.root
		for _, step := range steps[1:] {
			parent, _ := node.(object)
			node = parent[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		}
	}
	return nil
}
