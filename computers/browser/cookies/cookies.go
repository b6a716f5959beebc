// Package cookies keeps a browser's cookies in a file of our own, which the next start goes by.
// Chromium drops session cookies when it exits, and writes the others only every 30 s.
package cookies

import (
	"bytes"
	"context"
	"os"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"openbot/computers/browser/devtools"
)

// Jar is the file, and the browser whose cookies it holds. Its methods expect the connection's lock to be held.
type Jar struct {
	Path    string
	Browser devtools.Session
	Timeout time.Duration
}

// Save replaces the jar in one step. If that fails, the last one stays.
func (j Jar) Save(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	all, err := devtools.Call(ctx, j.Browser, storage.GetCookies, storage.GetCookiesParams{})
	if err != nil {
		return
	}
	cookies := make([]*network.CookieParam, 0, len(all.Cookies))
	for _, c := range all.Cookies {
		cookie := &network.CookieParam{
			Name:     c.Name,
			Value:    c.Value,
			Domain:   c.Domain,
			Path:     c.Path,
			Secure:   c.Secure,
			HTTPOnly: c.HTTPOnly,
			SameSite: c.SameSite,
			Priority: c.Priority, SourceScheme: c.SourceScheme, SourcePort: c.SourcePort, PartitionKey: c.PartitionKey,
		}
		if !c.Session {
			cookie.Expires = cdp.TimeSinceEpoch(c.Expires)
		}
		if !c.PartitionKeyOpaque {
			cookies = append(cookies, cookie)
		}
	}
	content, err := jsonv2.Marshal(cookies, jsonv2.AllowInvalidUTF8(true))
	saved, _ := os.ReadFile(j.Path)
	if err != nil || bytes.Equal(saved, content) {
		return
	}
	if os.WriteFile(j.Path+".new", content, 0o600) == nil {
		_ = os.Rename(j.Path+".new", j.Path)
	}
}

// Restore fills the browser from the jar. With none that can be read, it keeps what Chromium has.
func (j Jar) Restore(ctx context.Context) error {
	var cookies []*network.CookieParam
	content, _ := os.ReadFile(j.Path)
	if readable := jsonv2.Unmarshal(content, &cookies) == nil; !readable {
		return nil
	}
	last := devtools.Send(j.Browser, storage.ClearCookies, storage.ClearCookiesParams{})
	// One cookie that Chromium rejects would fail a whole batch.
	for _, cookie := range cookies {
		last = devtools.Send(j.Browser, storage.SetCookies,
			storage.SetCookiesParams{Cookies: []*network.CookieParam{cookie}})
	}
	_, _ = last.Wait(ctx, nil)
	return ctx.Err()
}
