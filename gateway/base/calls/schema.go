package calls

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Checker checks a tool's arguments against its JSON Schema.
type Checker struct{ schema *jsonschema.Resolved }

// NewChecker fails if the schema cannot be used.
func NewChecker(schema json.RawMessage) (Checker, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(schema, &parsed); err != nil {
		return Checker{}, err
	}
	resolved, err := parsed.Resolve(nil)
	return Checker{resolved}, err
}

// Described is an argument's type that says more about its schema than can be inferred.
type Described interface{ Describe(*jsonschema.Schema) }

// SchemaOf infers the schema of the struct A.
func SchemaOf[A any]() (json.RawMessage, Checker) {
	schema := must(jsonschema.For[A](nil))
	tighten(schema, reflect.TypeFor[A]())
	return must(json.Marshal(schema)), Checker{must(schema.Resolve(nil))}
}

// tighten fits an inferred schema to what every model provider takes: no null types, and properties on each object.
func tighten(schema *jsonschema.Schema, t reflect.Type) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type = schema.Types[1]
		schema.Types = nil
	}
	if described, ok := reflect.TypeAssert[Described](reflect.New(t)); ok {
		described.Describe(schema)
		return
	}
	switch t.Kind() {
	case reflect.Slice:
		tighten(schema.Items, t.Elem())
	case reflect.Struct:
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); schema.Properties[name] != nil {
				tighten(schema.Properties[name], field.Type)
			}
		}
	}
}
