package computer

import (
	"context"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// OfSnapshot lets callers name the snapshot that a ref came from. It is not
// needed: a ref names one element for good, and is stale when that is gone.
type OfSnapshot struct {
	SnapshotID float64 `json:"snapshotId,omitempty"`
}

type refArgs struct {
	Ref string `json:"ref"`
	OfSnapshot
}

type clickArgs struct {
	Ref    string      `json:"ref,omitempty"`
	X      *float64    `json:"x,omitempty"`
	Y      *float64    `json:"y,omitempty"`
	Button mouseButton `json:"button,omitempty"`
	Double bool        `json:"double,omitempty"`
	OfSnapshot
}

type mouseButton string

func (*mouseButton) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{"left", "right", "middle"}
}

type typeArgs struct {
	Ref    string `json:"ref"`
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
	OfSnapshot
}

type keyArgs struct {
	Key string `json:"key"`
	Ref string `json:"ref,omitempty"`
	OfSnapshot
}

type scrollArgs struct {
	DeltaY *float64 `json:"deltaY,omitempty" jsonschema:"pixels, 600 by default; negative is up"`
	Ref    string   `json:"ref,omitempty" jsonschema:"scroll the area that holds this element"`
	OfSnapshot
}

type dragArgs struct {
	Ref   string `json:"ref"`
	ToRef string `json:"toRef"`
	OfSnapshot
}

type dialogArgs struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty" jsonschema:"the answer to a prompt"`
}

// gestureTools do what a hand does.
func (t *browserTools) gestureTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.Click,
			"Click an element by ref, or a point (x, y) of a screenshot. "+
				"Waits for the effect and returns what changed. Downloads land in the workspace.", t.click),
		gateway.NewTool(toolname.Type, "Replace a field's text. For several fields use computer_fill_form.",
			func(ctx context.Context, call *gateway.Call, args typeArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Type, Ref: args.Ref, Text: args.Text, Submit: args.Submit,
				},
					calls.Fields{"characters": utf8.RuneCountInString(args.Text), "submitted": args.Submit})
			}),
		gateway.NewTool(toolname.Key,
			"Press a key, such as Enter, Escape, ArrowDown or Control+a, on an element or where the focus is.",
			func(ctx context.Context, call *gateway.Call, args keyArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Key, Key: args.Key, Ref: args.Ref,
				}, calls.Fields{"key": args.Key})
			}),
		gateway.NewTool(toolname.Scroll, "Scroll, to make a page load more. Reading and clicking need no scrolling.",
			func(ctx context.Context, call *gateway.Call, args scrollArgs) (calls.Fields, error) {
				deltaY := 600.0
				if args.DeltaY != nil {
					deltaY = *args.DeltaY
				}
				return t.once(ctx, call, browser.Action{
					Kind: browser.Scroll, DeltaY: deltaY, Ref: args.Ref,
				}, calls.Fields{"deltaY": deltaY})
			}),
		gateway.NewTool(toolname.Hover, "Move the pointer onto an element.",
			func(ctx context.Context, call *gateway.Call, args refArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{Kind: browser.Hover, Ref: args.Ref}, calls.Fields{})
			}),
		gateway.NewTool(toolname.Drag, "Drag one element onto another.",
			func(ctx context.Context, call *gateway.Call, args dragArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Drag, Ref: args.Ref, ToRef: args.ToRef,
				}, calls.Fields{})
			}),
		gateway.NewTool(toolname.Dialog, "Accept or dismiss the page's open alert, confirm or prompt.",
			func(ctx context.Context, call *gateway.Call, args dialogArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Answer, Accept: args.Accept, Text: args.Text,
				}, nil)
			}),
	}
}

func (t *browserTools) click(ctx context.Context, call *gateway.Call, args clickArgs) (calls.Fields, error) {
	action := browser.Action{Kind: browser.Click, Ref: args.Ref, Button: string(args.Button)}
	if args.Ref == "" {
		if args.X == nil || args.Y == nil {
			return nil, calls.Stopf(calls.Invalid, "Give the ref of an element, or both x and y.")
		}
		action.At = &browser.Point{X: *args.X, Y: *args.Y}
	}
	if args.Double {
		action.Clicks = 2
	}
	return t.once(ctx, call, action, calls.Fields{})
}
