package computer

import (
	"context"
	"net/http"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

type navigateArgs struct {
	URL    string `json:"url"`
	NewTab bool   `json:"newTab,omitempty"`
}

type lookArgs struct {
	Query  string `json:"query,omitempty" jsonschema:"text to search for"`
	Offset int    `json:"offset,omitempty" jsonschema:"a result's nextOffset"`
}

type readPageArgs struct {
	lookArgs
	Ref   string `json:"ref,omitempty" jsonschema:"a cut control or box, to read whole"`
	Links bool   `json:"links,omitempty" jsonschema:"show addresses"`
}

type screenshotArgs struct {
	Ref      string `json:"ref,omitempty" jsonschema:"only this element"`
	FullPage bool   `json:"fullPage,omitempty"`
	ShowRefs bool   `json:"showRefs,omitempty"`
	Offset   int    `json:"offset,omitempty"`
}

type waitArgs struct {
	Text      string `json:"text,omitempty"`
	Ms        int    `json:"ms,omitempty"`
	Gone      bool   `json:"gone,omitempty" jsonschema:"wait for it to disappear"`
	TimeoutMs int    `json:"timeoutMs,omitempty"`
}

type tabsArgs struct {
	Action tabsAction `json:"action,omitempty"`
	ID     int        `json:"id,omitempty"`
}

type tabsAction string

func (*tabsAction) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{"list", "switch", "close"}
}

type pdfArgs struct {
	Path string `json:"path,omitempty"`
}

// lookingTools go to pages and see them.
func (t *browserTools) lookingTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.Navigate,
			`Open a URL. Returns its text and controls, like [e12 button "Save"]: e12 is the ref to act on.`,
			t.navigate),
		gateway.NewTool(toolname.Read,
			"Read more of the page. Actions already return what changed.",
			func(ctx context.Context, call *gateway.Call, args readPageArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Read, Ref: args.Ref, Query: args.Query, Offset: args.Offset, Addresses: args.Links,
				}, nil)
			}),
		gateway.NewTool(toolname.Snapshot, "List the page's controls, without its text.", t.snapshot),
		gateway.NewTool(toolname.Screenshot,
			"See the viewport (1280x800) as an image, for what text cannot show.", t.screenshot),
		gateway.NewTool(toolname.Wait, "Wait until text appears on the page or is gone, or else for ms.",
			func(ctx context.Context, call *gateway.Call, args waitArgs) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{
					Kind: browser.Wait, Text: args.Text, Gone: args.Gone, TimeoutMs: args.TimeoutMs, Ms: args.Ms,
				}, nil)
			}),
		gateway.NewTool(toolname.Back, "Go back to the previous page.",
			func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
				return t.once(ctx, call, browser.Action{Kind: browser.Back}, nil)
			}),
		gateway.NewTool(toolname.Tabs, "List the tabs, or switch to or close one by id.",
			func(ctx context.Context, call *gateway.Call, args tabsArgs) (calls.Fields, error) {
				kinds := map[tabsAction]browser.Kind{
					"": browser.ListTabs, "list": browser.ListTabs, "switch": browser.SwitchTab,
					"close": browser.CloseTab,
				}
				return t.once(ctx, call, browser.Action{Kind: kinds[args.Action], Tab: args.ID}, nil)
			}),
		gateway.NewTool(toolname.SaveData,
			"Save a whole table or list (CSV), or the page's text or links, to the workspace.", t.saveData),
		gateway.NewTool(toolname.SavePDF, "Save the page as a PDF in the workspace.",
			func(ctx context.Context, call *gateway.Call, args pdfArgs) (calls.Fields, error) {
				return t.browse(ctx, call, func(b *browsing) error {
					b.saveAs = args.Path
					return b.step(ctx, move{Action: browser.Action{Kind: browser.SavePDF}})
				})
			}),
	}
}

func (t *browserTools) screenshot(ctx context.Context, call *gateway.Call, args screenshotArgs) (calls.Fields, error) {
	action := browser.Action{Kind: browser.Screenshot, Ref: args.Ref, Labels: args.ShowRefs, Offset: args.Offset}
	switch {
	case args.Ref != "":
		action.Area = browser.OneElement
	case args.FullPage || args.Offset > 0:
		action.Area = browser.WholePage
	}
	return t.once(ctx, call, action, nil)
}

func (t *browserTools) snapshot(ctx context.Context, call *gateway.Call, args lookArgs) (calls.Fields, error) {
	result, err := t.browse(ctx, call, func(b *browsing) error {
		err := b.step(ctx, move{Action: browser.Action{Kind: browser.Snapshot, Query: args.Query, Offset: args.Offset}})
		if b.outcome.Elements == nil {
			b.outcome.Elements = []browser.Element{}
		}
		return err
	})
	delete(result, "text")
	return result, err
}

// navigate is judged on its address alone, so that a refused one does not even start the browser.
func (t *browserTools) navigate(ctx context.Context, call *gateway.Call, args navigateArgs) (calls.Fields, error) {
	address, err := desktop.WebAddress(args.URL)
	if err != nil {
		return nil, err
	}
	page := policy.PageAt(address)
	shown := call.Secrets().URL(address)
	return t.browse(ctx, call, func(b *browsing) error {
		version := b.PolicyVersion()
		var judged *calls.Plan
		return call.Step(ctx, gateway.Step{
			Resolve: func(_ context.Context, plan *calls.Plan) error {
				plan.Do = "Open " + shown
				plan.Did = "Opened " + shown
				plan.Effects = []policy.Facts{{Intent: "navigate", Page: page}}
				plan.Effects[0].Weigh(consequence.Evidence{Method: http.MethodGet, URL: address})
				judged = plan
				plan.Shows = []calls.Field{{Label: "Address", Value: address}}
				plan.Check = func(ctx context.Context) *calls.Stop {
					who := egress.Caller{Computer: true, Coworker: call.Coworker.ID}
					return desktop.GuardStop(t.guard.Check(ctx, who, desktop.HostPort(address)))
				}
				if desktop.HostPort(address) == "" {
					return desktop.ErrNotWeb
				}
				return b.CheckWheel()
			},
			Act: func(ctx context.Context) error {
				b.PermitPage(ctx, page, version)
				b.target.Effects = []browser.Effect{{Intent: "navigate", URL: address}}
				b.beginGesture(browser.Action{}, judged)
				err := b.perform(ctx, browser.Action{Kind: browser.Navigate, URL: address, NewTab: args.NewTab})
				if refused := b.RefusedDocument(); refused != nil && err != nil && ctx.Err() == nil {
					return refused
				}
				return err
			},
		})
	})
}
