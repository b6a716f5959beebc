package computer

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"openbot/computers/browser"
	"openbot/computers/mask"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
)

// concealStored has the browser hide the stored secrets that the page shows, before an action whose result the
// gateway could not mask by itself: a picture, a search, or a part that may begin inside a secret.
func (b *browsing) concealStored(ctx context.Context, action browser.Action) error {
	reads := action.Kind == browser.Read || action.Kind == browser.Extract
	partial := reads && (action.Query != "" || action.Offset > 0)
	copies := action.Kind == browser.Key && slices.ContainsFunc(b.target.Effects, isCopy)
	looks := slices.Contains([]browser.Kind{browser.Screenshot, browser.Wait, browser.SelectText}, action.Kind)
	if !partial && !looks && !copies {
		return nil
	}
	request, err := b.request(ctx, action)
	if err != nil {
		return err
	}
	text, err := browser.UnscreenedText.Call(ctx, b.Conn, request)
	if err != nil {
		return err
	}
	if action.Kind == browser.Read && (action.Query != "" || action.Ref != "") {
		undrawn, err := browser.UndrawnText.Call(ctx, b.Conn, request)
		if err != nil {
			return err
		}
		text += "\n" + undrawn
	}
	stored := b.call.Secrets()
	if b.Caller.Coworker.SharedComputer {
		// A colleague could discover a person's password from what this browser masks.
		stored = b.tools.vault.Deployment()
	}
	if found := stored.Spellings(text); len(found) > 0 {
		_, err = browser.Conceal.Call(ctx, b.Conn, found)
	}
	return err
}

// isCopy reports whether an effect is a shortcut that copies the selection, which may be a part of a secret.
func isCopy(e browser.Effect) bool {
	key := strings.ToLower(e.Key)
	return slices.Contains([]string{"control+c", "control+x", "control+insert", "shift+delete"}, key)
}

var (
	// clipped matches where the browser has cut text short: a name or a value inside a word, or a line
	// between words, as in an outline or a list of candidates.
	clipped = regexp.MustCompile(`[^\s"]{4}…("|$)| …( /| \(|”|$)`)
	// shortName matches a name, such as "Save as…", that is too short for the browser to have cut it.
	shortName = regexp.MustCompile(`\[e\d+ \w+ "[^"\\]{0,60}…"`)
)

func isClipped(text *string) bool {
	return strings.Contains(*text, "…") && clipped.MatchString(shortName.ReplaceAllString(*text, ""))
}

// maskClipped masks what is left of a stored secret where the browser has cut one short. It looks only
// for secrets that are whole on the page, so that it cannot be used to guess at the others.
func (b *browsing) maskClipped(ctx context.Context, texts []*string) {
	if !slices.ContainsFunc(texts, isClipped) {
		return
	}
	page, err := browser.ShownText.Call(ctx, b.Conn, b.Caller.Thread)
	if err != nil {
		return // The action is done, and its result must still be told.
	}
	for _, secret := range b.call.Secrets().Spellings(page) {
		for _, text := range texts {
			*text = maskBeginnings(*text, secret)
		}
	}
}

// maskBeginnings masks each beginning of the secret that an ellipsis follows.
func maskBeginnings(text, secret string) string {
	pieces := strings.Split(text, "…")
	for i, piece := range pieces[:len(pieces)-1] {
		for length := min(len(piece), len(secret)); length >= mask.Shortest; length-- {
			if before, ok := strings.CutSuffix(piece, secret[:length]); ok {
				pieces[i] = before + mask.Stored
				break
			}
		}
	}
	return strings.Join(pieces, "…")
}

// readError passes the controls that an error lists, when a name fits none or several, through the gateway.
func (b *browsing) readError(ctx context.Context, action browser.Action, err error) error {
	_, named := browser.ParseSpot(action.Ref)
	_, namedTo := browser.ParseSpot(action.ToRef)
	stop, ok := errors.AsType[*calls.Stop](err)
	if !ok || stop.Status != calls.Stale || !named && !namedTo {
		return err
	}
	// Which names are similar would tell how a stored secret on the page goes on.
	page, err := browser.ShownText.Call(ctx, b.Conn, b.Caller.Thread)
	if err != nil || len(b.call.Secrets().Spellings(page)) > 0 {
		stop.Reason, _, _ = strings.Cut(stop.Reason, browser.Similar)
	}
	b.maskClipped(ctx, []*string{&stop.Reason})
	if b.call.Read(ctx, policy.Seen{}, &stop.Reason) != nil {
		return calls.Stopf(calls.Stale, "No one control has that name, so nothing was done. Read the page.")
	}
	return stop
}
