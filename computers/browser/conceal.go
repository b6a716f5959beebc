package browser

import (
	"context"
	"strings"

	"openbot/computers/link"
)

// The server masks its stored secrets in the text that it gets, but cannot in a picture, or where the browser has cut
// the text. So it looks at the whole page first, and names what it finds. The browser learns only what the page shows.
const (
	// ShownText returns all the text of a thread's active tab. It is for the server's eyes only.
	ShownText link.Method[string, string] = "browser.shownText"
	// Conceal adds values to the browser's secrets.
	Conceal link.Method[[]string, struct{}] = "browser.conceal"
)

// maxShownText keeps the answer to ShownText well within one message of the link.
const maxShownText = 4 << 20

func (b *browser) shownText(ctx context.Context, id string) (string, error) {
	th, release := b.hold(id)
	defer release()
	if err := b.Until(ctx, func() bool { return !th.busy }); err != nil {
		return "", err
	}
	if th.active == nil || th.active.dialog != nil {
		return "", nil
	}
	var all strings.Builder
	for _, f := range th.active.main.all() {
		if f.document != nil {
			all.WriteString(b.textOf(ctx, f))
		}
	}
	return all.String()[:min(all.Len(), maxShownText)], nil
}

// textOf is what a picture of the frame could show. A frame that cannot be read has none, and is painted over whole.
func (b *browser) textOf(ctx context.Context, f *frame) string {
	ctx, cancel := context.WithTimeout(ctx, frameLimit)
	defer cancel()
	text, _ := ask[string](ctx, b, f, "shownText", nil)
	return text
}

func (b *browser) conceal(_ context.Context, values []string) (struct{}, error) {
	for _, value := range values {
		b.secrets.Add(value)
	}
	return struct{}{}, nil
}
