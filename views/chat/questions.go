package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Question is one field of the form that an interrupt's JSON Schema describes.
type Question struct {
	// Name is the property's, and empty where the schema describes a single value.
	Name, Label, Hint, Type string
	Required                bool
	Options                 []any
}

// Field is the name of the question's control.
func (q Question) Field() string { return "answer." + q.Name }

// Questions spreads a schema into fields, the required ones first. It has none for a schema that
// the buttons or free text answer.
func Questions(raw json.RawMessage) (questions []Question) {
	var schema jsonschema.Schema
	if json.Unmarshal(raw, &schema) != nil {
		return nil
	}
	if schema.Type != "object" {
		if len(schema.Enum) > 0 || slices.Contains([]string{"number", "integer", "array"}, schema.Type) {
			return []Question{question("", &schema, true)}
		}
		return nil
	}
	for name, property := range schema.Properties {
		if property != nil {
			questions = append(questions, question(name, property, slices.Contains(schema.Required, name)))
		}
	}
	rank := func(q Question) uint { return uint(slices.Index(schema.Required, q.Name)) } // absent is greatest
	slices.SortFunc(questions, func(a, b Question) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
	return questions
}

func question(name string, schema *jsonschema.Schema, required bool) Question {
	return Question{
		Name: name, Label: cmp.Or(schema.Title, name, "Your answer"), Hint: schema.Description,
		Type: cmp.Or(schema.Type, append(schema.Types, "string")[0]), Required: required, Options: schema.Enum,
	}
}

// Parse turns what was entered into the value that the schema wants, or nil if nothing was.
func (q Question) Parse(entered string) (value any, err error) {
	switch {
	case q.Type == "boolean":
		return entered != "", nil
	case entered == "" && q.Required:
		return nil, fmt.Errorf("%q needs an answer", q.Label)
	case entered == "":
		return nil, nil
	case len(q.Options) > 0:
		if at := slices.IndexFunc(q.Options, func(option any) bool { return fmt.Sprint(option) == entered }); at >= 0 {
			return q.Options[at], nil
		}
		return nil, fmt.Errorf("%q must be one of its options", q.Label)
	case q.Type == "string":
		return entered, nil
	case json.Valid([]byte(entered)):
		return json.RawMessage(entered), nil
	}
	return nil, fmt.Errorf("%q must be a JSON %s", q.Label, q.Type)
}
