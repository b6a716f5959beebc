package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/gateway/audit"
)

// Tool is something that a Bot can call.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	Events Trail
	// Follow is for a tool whose act only begins work. When a call is made again, it returns how to
	// collect the work that an earlier attempt began, or nil if none did.
	Follow func(ctx context.Context, call *Call) (collect func() (Fields, error), err error)
	// Connector marks a tool of an outside server. A remote agent may call it back, and
	// it gets its arguments as they were given, null and "" included.
	Connector bool
	// Drawn marks a tool whose only effect is on a channel's page, and so is of no use outside a turn.
	Drawn bool
	// Frees marks a tool that can delete files, and so still runs while the disk is nearly full.
	Frees bool

	absent  error // why there is no such tool, in one that stands in for it
	checker *jsonschema.Resolved
	run     func(ctx context.Context, call *Call) (Fields, error)
}

// Trail names the audit rows of a tool's steps. What is left empty is as for the computer's tools.
type Trail struct {
	Allowed, Refused, Asked, Done, Failed string
	TargetType, TargetID                  string
}

var computerTrail = Trail{Allowed: audit.TypeAllowed, Refused: audit.TypeRefused, Asked: audit.TypeAsked, Done: audit.TypeDone, Failed: audit.TypeFailed}

func (t Trail) orComputer() Trail {
	c := computerTrail
	return Trail{cmp.Or(t.Allowed, c.Allowed), cmp.Or(t.Refused, c.Refused), cmp.Or(t.Asked, c.Asked), cmp.Or(t.Done, c.Done), cmp.Or(t.Failed, c.Failed), t.TargetType, t.TargetID}
}

// Described is an argument's type that says more about its schema than can be inferred.
type Described interface{ Describe(*jsonschema.Schema) }

// NewTool makes a tool whose schema is that of the struct A. run does nothing
// itself: it hands each step to Job.Step, and returns the fields of the result.
func NewTool[A any](name, description string, run func(ctx context.Context, call *Call, args A) (Fields, error)) *Tool {
	schema := must(jsonschema.For[A](nil))
	tighten(schema, reflect.TypeFor[A]())
	return &Tool{
		Name: name, Description: description, Schema: must(json.Marshal(schema)), checker: must(schema.Resolve(nil)),
		run: func(ctx context.Context, call *Call) (Fields, error) {
			// The tool gets the arguments as they were judged, not a second reading of the caller's bytes.
			var args A
			if err := json.Unmarshal(must(json.Marshal(call.args)), &args); err != nil {
				return nil, Stopf(Invalid, "The arguments do not fit %s: %v", name, err)
			}
			return run(ctx, call, args)
		},
	}
}

// NewToolFromSchema is NewTool for a schema that comes from outside. It fails if that cannot be used.
func NewToolFromSchema(name, description string, schema json.RawMessage, run func(ctx context.Context, call *Call, args map[string]any) (Fields, error)) (*Tool, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(schema, &parsed); err != nil {
		return nil, err
	}
	checker, err := parsed.Resolve(nil)
	if err != nil {
		return nil, err
	}
	return &Tool{Name: name, Description: description, Schema: schema, checker: checker,
		run: func(ctx context.Context, call *Call) (Fields, error) { return run(ctx, call, call.args) }}, nil
}

// tighten fits an inferred schema to what every model provider takes: no null types, and properties on each object.
func tighten(schema *jsonschema.Schema, t reflect.Type) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
