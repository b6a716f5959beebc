package computer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/policy"
	"openbot/gateway/policy/detect"
)

const maxFields = 200

type selectArgs struct {
	Ref    string   `json:"ref,omitempty"`
	Values []string `json:"values,omitempty" jsonschema:"the options' labels"`
	Text   string   `json:"text,omitempty" jsonschema:"a passage to select instead, in ref or the page"`
	Nth    int      `json:"nth,omitempty" jsonschema:"which occurrence of text"`
	OfSnapshot
}

type fillArgs struct {
	Fields []struct {
		Ref   string     `json:"ref"`
		Value fieldValue `json:"value"`
	} `json:"fields"`
	SubmitRef string `json:"submitRef,omitempty" jsonschema:"a button to click last"`
	OfSnapshot
}

// fieldValue is what a field is set to, however the model wrote it.
type fieldValue []string

func (*fieldValue) Describe(schema *jsonschema.Schema) {
	*schema = jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "string"}, {Type: "boolean"}, {Type: "number"},
		{Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	}}
}

func (v *fieldValue) UnmarshalJSON(data []byte) error {
	*v = fieldValue{string(data)}
	switch data[0] {
	case '[':
		return json.Unmarshal(data, (*[]string)(v))
	case '"':
		return json.Unmarshal(data, &(*v)[0])
	}
	return nil
}

// formTools set fields.
func (t *browserTools) formTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.FillForm,
			"Fill any fields in one call, then click submitRef. "+
				"A value is text, an option's label, true or false for a checkbox or radio, or YYYY-MM-DD "+
				"for a date.", t.fillForm),
		gateway.NewTool(toolname.Select, "Choose options in a select, listbox or combobox; or select text.", t.choose),
		gateway.NewTool(toolname.Upload,
			"Give workspace files to a file input, or to the button that opens a file picker.", t.upload),
	}
}

func (t *browserTools) choose(ctx context.Context, call *gateway.Call, args selectArgs) (calls.Fields, error) {
	if (args.Text == "" && args.Values == nil) || (args.Text != "" && len(args.Values) > 0) {
		return nil, calls.Stopf(calls.Invalid, "Give either the values of options, or a text to select.")
	}
	action := browser.Action{Kind: browser.Select, Ref: args.Ref, Values: args.Values}
	if args.Text != "" {
		action = browser.Action{Kind: browser.SelectText, Ref: args.Ref, Text: args.Text, Nth: args.Nth}
	}
	return t.once(ctx, call, action, calls.Fields{})
}

// fillForm judges and records each field as a step of its own, and stops at the first that does not go through.
func (t *browserTools) fillForm(ctx context.Context, call *gateway.Call, args fillArgs) (calls.Fields, error) {
	if len(args.Fields) == 0 || len(args.Fields) > maxFields {
		return nil, calls.Stopf(calls.Invalid, "Give between 1 and %d fields.", maxFields)
	}
	result, err := t.browse(ctx, call, func(b *browsing) error {
		numbers := args.numbers()
		for i, field := range args.Fields {
			action := browser.Action{
				Kind: browser.Fill, Ref: field.Ref, Values: field.Value,
				Quiet: i < len(args.Fields)-1 || args.SubmitRef != "",
			}
			if err := b.step(ctx, move{Action: action, amend: filling(i, field.Value, numbers)}); err != nil {
				return stoppedAt(err, i, field.Ref)
			}
		}
		filled := "Filled in " + desktop.Counted(len(args.Fields), "field")
		if len(args.Fields) == 1 {
			filled = "Filled in " + desktop.NameOf(b.element())
		}
		if args.SubmitRef != "" {
			click := browser.Action{Kind: browser.Click, Ref: args.SubmitRef}
			if err := b.step(ctx, move{Action: click, amend: carrying()}); err != nil {
				return stoppedAt(err, len(args.Fields), args.SubmitRef)
			}
			filled += " and clicked " + desktop.NameOf(b.element())
		}
		call.Line = call.Secrets().Line(filled+desktop.OnHost(b.target.URL), 300)
		return nil
	})
	if err == nil {
		result["action"], result["filled"], result["submitted"] = "fill_form", len(args.Fields), args.SubmitRef != ""
	}
	return result, err
}

// numbers finds the card numbers and the like among the values, which may be spread over several.
func (args fillArgs) numbers() []detect.Span {
	values := make([]string, len(args.Fields))
	for i, field := range args.Fields {
		values[i] = strings.Join(field.Value, "")
	}
	return detect.InFields(values)
}

// filling is carrying for the field at an index. A number that the call spreads over several fields
// is judged once, at the first of them, so that no part of it is entered before a refusal.
func filling(index int, value fieldValue, numbers []detect.Span) func(context.Context, *calls.Plan) error {
	return func(ctx context.Context, plan *calls.Plan) error {
		submits := slices.ContainsFunc(plan.Effects, func(effect policy.Facts) bool { return effect.Form.Submits })
		for _, number := range numbers {
			if index == number.First {
				plan.Kinds = append(plan.Kinds, number.Kind)
			} else if index > number.First && index <= number.Last && !submits {
				plan.Kinds = slices.DeleteFunc(plan.Kinds, func(kind string) bool { return kind == number.Kind })
			}
		}
		return carrying(value...)(ctx, plan)
	}
}

// carrying limits a step's data.kinds to what that step sends.
func carrying(texts ...string) func(context.Context, *calls.Plan) error {
	return func(_ context.Context, plan *calls.Plan) error {
		plan.Carries = append([]string{}, texts...)
		return nil
	}
}

// stoppedAt tells the model how far a form got.
func stoppedAt(err error, filled int, ref string) error {
	cause, ok := errors.AsType[*calls.Stop](err)
	if !ok {
		return fmt.Errorf("after %s, at %s: %w", desktop.Counted(filled, "field"), ref, err)
	}
	stop := *cause
	stop.More = calls.Fields{"filled": filled, "stoppedAt": ref}
	maps.Copy(stop.More, cause.More)
	return &stop
}
