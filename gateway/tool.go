package gateway

import (
	"context"
	"encoding/json"
	"slices"

	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// Tool is something that a coworker can call.
type Tool struct {
	Name        toolname.Name
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	Events decisions.Events
	// Follow is for a tool whose act only begins work. When a call is made again, it returns how to
	// collect the work that an earlier attempt began, or nil if none did.
	Follow func(ctx context.Context, call *Call) (collect func() (calls.Fields, error), err error)
	// Connector marks a connector's tool. A remote agent may call it back, and it gets null and "" as they were given.
	Connector bool
	// Drawn marks a tool whose only effect is on a channel's page, and so is of no use outside a turn.
	Drawn bool
	// Frees marks a tool that can delete files, and so still runs while the disk is nearly full.
	Frees bool

	checker calls.Checker
	run     Steps
}

// Steps is a tool's work. It does nothing itself: it hands each step to Call.Step, and returns the result's fields.
type Steps func(ctx context.Context, call *Call) (calls.Fields, error)

// Run is Steps with the call's arguments.
type Run[A any] func(ctx context.Context, call *Call, args A) (calls.Fields, error)

// NewTool makes a tool whose schema is that of the struct A.
func NewTool[A any](name toolname.Name, description string, run Run[A]) *Tool {
	tool := &Tool{Name: name, Description: description}
	tool.Schema, tool.checker = calls.SchemaOf[A]()
	tool.run = func(ctx context.Context, call *Call) (calls.Fields, error) {
		var args A
		if err := call.args.Decode(name, &args); err != nil {
			return nil, err
		}
		return run(ctx, call, args)
	}
	return tool
}

// NewToolFromSchema is NewTool for a schema that comes from outside. It fails if that cannot be used.
func NewToolFromSchema(
	name toolname.Name, description string, schema json.RawMessage, run Run[map[string]any],
) (*Tool, error) {
	checker, err := calls.NewChecker(schema)
	if err != nil {
		return nil, err
	}
	steps := func(ctx context.Context, call *Call) (calls.Fields, error) { return run(ctx, call, call.args.Values) }
	return &Tool{Name: name, Description: description, Schema: schema, checker: checker, run: steps}, nil
}

// Named returns the one of some tools that has a name, or nil.
func Named(name toolname.Name, tools ...*Tool) *Tool {
	if at := slices.IndexFunc(tools, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return tools[at]
	}
	return nil
}

func (t *Tool) follow(ctx context.Context, call *Call) (func() (calls.Fields, error), error) {
	if t == nil || t.Follow == nil {
		return nil, nil
	}
	return t.Follow(ctx, call)
}
