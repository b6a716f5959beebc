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

// placeArgs name an element, or else a point of a screenshot.
type placeArgs struct {
	Ref string   `json:"ref,omitempty"`
	X   *float64 `json:"x,omitempty"`
	Y   *float64 `json:"y,omitempty"`
	OfSnapshot
}

// action is a gesture at the place.
func (p placeArgs) action(kind browser.Kind) (browser.Action, error) {
	at := pointAt(p.X, p.Y)
	if p.Ref == "" && at == nil {
		return browser.Action{}, calls.Stopf(calls.Invalid, "Give the ref of an element, or both x and y.")
	}
	if p.Ref != "" {
		at = nil
	}
	return browser.Action{Kind: kind, Ref: p.Ref, At: at}, nil
}

func pointAt(x, y *float64) *browser.Point {
	if x == nil || y == nil {
		return nil
	}
	return &browser.Point{X: *x, Y: *y}
}

type clickArgs struct {
	placeArgs
	Button    mouseButton `json:"button,omitempty"`
	Double    bool        `json:"double,omitempty"`
	Modifiers []string    `json:"modifiers,omitempty" jsonschema:"keys to hold: Control, Shift, Alt"`
}

type mouseButton string

func (*mouseButton) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{"left", "right", "middle"}
}

type typeArgs struct {
	Ref    string     `json:"ref,omitempty" jsonschema:"omit to type at the cursor"`
	Text   string     `json:"text"`
	Mode   typingMode `json:"mode,omitempty"`
	Submit bool       `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
	OfSnapshot
}

type typingMode browser.Mode

func (*typingMode) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{string(browser.Replace), string(browser.Append), string(browser.Insert)}
}

type keyArgs struct {
	Key string `json:"key"`
	Ref string `json:"ref,omitempty"`
	OfSnapshot
}

type scrollArgs struct {
	DeltaY *float64 `json:"deltaY,omitempty" jsonschema:"pixels, 600 by default; negative is up"`
	DeltaX float64  `json:"deltaX,omitempty"`
	Ref    string   `json:"ref,omitempty" jsonschema:"scroll the area that holds this element"`
	OfSnapshot
}

type dragArgs struct {
	placeArgs
	ToRef     string   `json:"toRef,omitempty"`
	ToX       *float64 `json:"toX,omitempty"`
	ToY       *float64 `json:"toY,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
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
		gateway.NewTool(toolname.Type,
			"Replace the text of a field, an editor or a grid's cell; or append, or insert at the cursor. "+
				"For several fields use computer_fill_form.",
			func(ctx context.Context, call *gateway.Call, args typeArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Type, Ref: args.Ref, Text: args.Text,
					Mode: browser.Mode(args.Mode), Submit: args.Submit,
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
				} else if args.DeltaX != 0 {
					deltaY = 0
				}
				return t.once(ctx, call, browser.Action{
					Kind: browser.Scroll, DeltaX: args.DeltaX, DeltaY: deltaY, Ref: args.Ref,
				}, calls.Fields{"deltaY": deltaY})
			}),
		gateway.NewTool(toolname.Hover, "Move the pointer onto an element or a point.", t.hover),
		gateway.NewTool(toolname.Drag, "Drag from an element or a point to another.", t.drag),
		gateway.NewTool(toolname.Dialog, "Accept or dismiss the page's open alert, confirm or prompt.",
			func(ctx context.Context, call *gateway.Call, args dialogArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Answer, Accept: args.Accept, Text: args.Text,
				}, nil)
			}),
	}
}

func (t *browserTools) click(ctx context.Context, call *gateway.Call, args clickArgs) (calls.Fields, error) {
	action, err := args.action(browser.Click)
	if err != nil {
		return nil, err
	}
	action.Button, action.Modifiers = string(args.Button), args.Modifiers
	if args.Double {
		action.Clicks = 2
	}
	return t.once(ctx, call, action, calls.Fields{})
}

func (t *browserTools) hover(ctx context.Context, call *gateway.Call, args placeArgs) (calls.Fields, error) {
	action, err := args.action(browser.Hover)
	if err != nil {
		return nil, err
	}
	return t.once(ctx, call, action, calls.Fields{})
}

func (t *browserTools) drag(ctx context.Context, call *gateway.Call, args dragArgs) (calls.Fields, error) {
	action, err := args.action(browser.Drag)
	if err != nil {
		return nil, err
	}
	action.ToRef, action.ToAt, action.Modifiers = args.ToRef, pointAt(args.ToX, args.ToY), args.Modifiers
	if action.ToRef == "" && action.ToAt == nil {
		return nil, calls.Stopf(calls.Invalid, "Give toRef, or both toX and toY.")
	}
	return t.once(ctx, call, action, calls.Fields{})
}
