package computer

import (
	"context"
	"net/url"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
)

const maxURL = 32 << 10

type navigateArgs struct {
	URL    string `json:"url"`
	NewTab bool   `json:"newTab,omitempty"`
}

type lookArgs struct {
	Query  string `json:"query,omitempty" jsonschema:"show only what contains this text"`
	Offset int    `json:"offset,omitempty" jsonschema:"nextOffset of a truncated result"`
}

type readPageArgs struct {
	lookArgs
	Ref string `json:"ref,omitempty" jsonschema:"a control that was cut, to read whole"`
}

type waitArgs struct {
	Text      string `json:"text"`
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
func (s *Service) lookingTools() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.Navigate, `Open a URL. Returns the page's text with its controls inline, like [e12 button "Place order"]; e12 is the ref to act on, and lasts as long as the element.`, s.navigate),
		gateway.NewTool(toolname.Read, "Read the current page: its text with controls inline. Actions already return what changed, so read only to see more.",
			func(ctx context.Context, call *gateway.Call, args readPageArgs) (calls.Fields, error) {
				return s.once(ctx, call, browser.Action{Kind: browser.Read, Ref: args.Ref, Query: args.Query, Offset: args.Offset}, nil)
			}),
		gateway.NewTool(toolname.Snapshot, "List the page's controls, without its text.", s.snapshot),
		gateway.NewTool(toolname.Screenshot, "See the viewport (1280x800) as an image, for what text cannot show.",
			func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
				return s.once(ctx, call, browser.Action{Kind: browser.Screenshot}, nil)
			}),
		gateway.NewTool(toolname.Wait, "Wait until text appears on the page, or is gone.",
			func(ctx context.Context, call *gateway.Call, args waitArgs) (calls.Fields, error) {
				return s.once(ctx, call, browser.Action{Kind: browser.Wait, Text: args.Text, Gone: args.Gone, TimeoutMs: args.TimeoutMs}, nil)
			}),
		gateway.NewTool(toolname.Back, "Go back to the previous page.",
			func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
				return s.once(ctx, call, browser.Action{Kind: browser.Back}, nil)
			}),
		gateway.NewTool(toolname.Tabs, "List the tabs, or switch to or close one by id.",
			func(ctx context.Context, call *gateway.Call, args tabsArgs) (calls.Fields, error) {
				kinds := map[tabsAction]browser.Kind{"": browser.ListTabs, "list": browser.ListTabs, "switch": browser.SwitchTab, "close": browser.CloseTab}
				return s.once(ctx, call, browser.Action{Kind: kinds[args.Action], Tab: args.ID}, nil)
			}),
		gateway.NewTool(toolname.SavePDF, "Save the page as a PDF in the workspace.",
			func(ctx context.Context, call *gateway.Call, args pdfArgs) (calls.Fields, error) {
				return s.browse(ctx, call, func(b *browsing) error {
					b.saveAs = args.Path
					return b.step(ctx, move{Action: browser.Action{Kind: browser.SavePDF}})
				})
			}),
	}
}

func (s *Service) snapshot(ctx context.Context, call *gateway.Call, args lookArgs) (calls.Fields, error) {
	result, err := s.browse(ctx, call, func(b *browsing) error {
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
func (s *Service) navigate(ctx context.Context, call *gateway.Call, args navigateArgs) (calls.Fields, error) {
	address, err := webAddress(args.URL)
	if err != nil {
		return nil, err
	}
	page, shown, version := policy.PageAt(address), s.core.Vault.For(call.Person.ID).URL(address), s.core.Policy.Current().Version()
	return s.browse(ctx, call, func(b *browsing) error {
		return call.Step(ctx, gateway.Step{
			Resolve: func(_ context.Context, plan *calls.Plan) error {
				plan.Do, plan.Did = "Open "+shown, "Opened "+shown
				plan.Effects = []policy.Facts{{Intent: "navigate", Page: page}}
				plan.Shows = []calls.Field{{Label: "Address", Value: address}}
				plan.Check = func(ctx context.Context) *calls.Stop {
					return guardStop(s.guard.Check(ctx, egress.Caller{Computer: true, Coworker: call.Coworker.ID}, hostPort(address)))
				}
				if hostPort(address) == "" {
					return errNotWeb
				}
				return b.unlessDriven()
			},
			Act: func(ctx context.Context) error {
				b.permitPage(ctx, page, version)
				b.target.Effects = []browser.Effect{{Intent: "navigate", URL: address}}
				err := b.perform(ctx, browser.Action{Kind: browser.Navigate, URL: address, NewTab: args.NewTab})
				if refused := b.worst(); err != nil && ctx.Err() == nil && refused.document {
					return refused.Stop
				}
				return err
			},
		})
	})
}

// webAddress writes an address as the browser will request it, so that the rules
// judge that. Where the two still differ, the browser has its own form judged too.
func webAddress(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if len(typed) > maxURL {
		return "", calls.Stopf(calls.Invalid, "The address is longer than the limit of %d bytes.", maxURL)
	}
	if scheme, rest, found := strings.Cut(typed, ":"); !found || strings.Contains(scheme, "/") || strings.IndexAny(rest, "0123456789") == 0 {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	switch {
	case err != nil && hostPort(typed) != "":
		return typed, nil
	case err != nil || (strings.HasPrefix(address.Scheme, "http") && address.Hostname() == ""):
		return "", calls.Stopf(calls.Invalid, "That is not a web address. Give one like https://example.com/page.")
	case hostPort(typed) == "":
		return typed, nil
	}
	address = address.ResolveReference(address)
	address.Host = policy.PageAt(typed).Host
	if address.Path == "" {
		address.Path = "/"
	}
	return address.String(), nil
}
