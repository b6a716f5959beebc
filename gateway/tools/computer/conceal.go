package computer

import (
	"context"

	"openbot/computers/browser"
)

// concealStored has the browser hide the stored secrets that the page shows, before an action whose result the
// gateway could not mask by itself: a picture, a search, or a part that may begin inside a secret.
func (b *browsing) concealStored(ctx context.Context, action browser.Action) error {
	partial := action.Kind == browser.Read && (action.Query != "" || action.Offset > 0)
	if !partial && action.Kind != browser.Screenshot && action.Kind != browser.Wait {
		return nil
	}
	text, err := browser.ShownText.Call(ctx, b.conn, b.caller.Thread)
	if err != nil {
		return err
	}
	stored := b.job.Secrets()
	if b.caller.Bot.SharedComputer {
		// A colleague could discover a person's password from what this browser masks.
		stored = b.service.gateway.Vault.Deployment()
	}
	if found := stored.Spellings(text); len(found) > 0 {
		_, err = browser.Conceal.Call(ctx, b.conn, found)
	}
	return err
}
