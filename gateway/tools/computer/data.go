package computer

import (
	"context"
	"errors"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/computers/browser"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
)

type saveDataArgs struct {
	What  content `json:"what"`
	Path  string  `json:"path,omitempty"`
	Ref   string  `json:"ref,omitempty" jsonschema:"in or around the table; else the largest"`
	Query string  `json:"query,omitempty" jsonschema:"text in the table, in place of ref"`
	Next  string  `json:"next,omitempty" jsonschema:"ref of the next-page button, to save all pages"`
}

type content browser.Content

func (*content) Describe(schema *jsonschema.Schema) {
	schema.Enum = []any{string(browser.TableContent), string(browser.TextContent), string(browser.LinksContent)}
}

// NextPageRef is the ref under which a turn's clicks on a pager are remembered.
const NextPageRef = browser.NextPageRef

// saveData reads each page and clicks the pager as steps of their own. The file is then saved like a download.
func (t *browserTools) saveData(ctx context.Context, call *gateway.Call, args saveDataArgs) (calls.Fields, error) {
	return t.browse(ctx, call, func(b *browsing) error {
		b.saveAs = args.Path
		read := browser.Action{
			Kind: browser.Extract, Ref: args.Ref, Query: args.Query,
			Extraction: browser.Extraction{Content: browser.Content(args.What), Next: args.Next},
		}
		turnPage := browser.Action{Kind: browser.Click, Ref: browser.NextPageRef, Quiet: true}
		for {
			// A step that came before an approval is skipped, and a further page did follow it.
			b.outcome.MorePages = true
			if err := b.step(ctx, move{Action: read}); err != nil || !b.outcome.MorePages {
				return err
			}
			read.Extraction.Continues = true
			err := b.step(ctx, move{Action: turnPage, amend: carrying()})
			if isPagerFault(err) {
				read.Extraction.Abandoned = err.Error()
			} else if err != nil {
				return err
			}
		}
	})
}

// isPagerFault reports whether a click failed because of the page, so that the pages before are still worth saving.
func isPagerFault(err error) bool {
	stop, ok := errors.AsType[*calls.Stop](err)
	return ok && !errors.Is(err, approvals.ErrChanged) &&
		slices.Contains([]calls.Status{calls.Invalid, calls.Stale, calls.Failed}, stop.Status)
}
