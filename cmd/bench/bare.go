package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser"
	"openbot/computers/browser/chromium"
	"openbot/computers/browser/devtools"
)

// bare is the floor: Chromium with OpenBot's flags, doing each task by script in the fewest DevTools calls.
// It judges, records and checks nothing, waits for no effect, and gives a page's text without its controls.
type bare struct {
	options chromium.Options
	process *chromium.Process
	tab     devtools.Session
	loads   int
}

// newBare takes the site as its proxy, since Chromium is always given one.
func newBare(dir, executable, site string) *bare {
	return &bare{options: chromium.Options{
		Executable: executable, Profile: filepath.Join(dir, "bare"), Proxy: site,
		Width: browser.Width, Height: browser.Height,
	}}
}

func (b *bare) start(ctx context.Context) (err error) {
	if b.process != nil {
		return nil
	}
	if b.process, err = chromium.Start(ctx, b.options); err != nil {
		return err
	}
	b.process.Lock()
	defer b.process.Unlock()
	devtools.On(b.process.Conn, page.LoadEventFired, func(devtools.Session, *page.EventLoadEventFired) { b.loads++ })
	root := b.process.Session("")
	made, err := devtools.Call(ctx, root, target.CreateTarget, target.CreateTargetParams{})
	if err != nil {
		return err
	}
	attach := target.AttachToTargetParams{TargetID: made.TargetID, Flatten: new(true)}
	attached, err := devtools.Call(ctx, root, target.AttachToTarget, attach)
	b.tab = b.process.Session(attached.SessionID)
	devtools.Send(b.tab, page.Enable, page.EnableParams{})
	return err
}

// run evaluates a script, in which named(x) is the control with a name. It expects the lock to be held.
func (b *bare) run(ctx context.Context, script string) (text string, err error) {
	const helper = `const named = (x) => document.getElementsByName(x.toLowerCase())[0] ??
		[...document.querySelectorAll("button,input")].find((each) =>
			(each.textContent || each.ariaLabel || each.placeholder) === x && each.checkVisibility());`
	params := runtime.EvaluateParams{Expression: "{" + helper + script + "}", ReturnByValue: new(true)}
	reply, err := devtools.Call(ctx, b.tab, runtime.Evaluate, params)
	if err != nil {
		return "", err
	}
	if reply.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", script, reply.ExceptionDetails.Text)
	}
	return text, json.Unmarshal(reply.Result.Value, &text)
}

// show gives the page's text and the value of each form's first field, once it has loaded as often as is wanted.
func (b *bare) show(ctx context.Context, loads int) (string, error) {
	if err := b.process.Until(ctx, func() bool { return b.loads >= loads }); err != nil {
		return "", err
	}
	return b.run(ctx, `document.body.innerText + [...document.forms].map((form) => form.elements[0]?.value)`)
}

func (b *bare) see(ctx context.Context, url string) (string, error) {
	if err := b.start(ctx); err != nil {
		return "", err
	}
	b.process.Lock()
	defer b.process.Unlock()
	if url == "" {
		return b.show(ctx, 0)
	}
	devtools.Send(b.tab, page.Navigate, page.NavigateParams{URL: url})
	return b.show(ctx, b.loads+1)
}

func (b *bare) seeAll(ctx context.Context, url string) (string, error) { return b.see(ctx, url) }

func (*bare) ref(_, _, name string) string { return name }

func (b *bare) click(ctx context.Context, ref string) (string, error) {
	b.process.Lock()
	defer b.process.Unlock()
	return b.run(ctx, fmt.Sprintf(`named(%q).click(); ""`, ref))
}

func (b *bare) enter(ctx context.Context, ref, text string) (string, error) {
	b.process.Lock()
	defer b.process.Unlock()
	return b.run(ctx, fmt.Sprintf(`named(%q).select(); document.execCommand("insertText", false, %q); ""`, ref, text))
}

func (b *bare) submit(ctx context.Context, fields []field, button string) (string, error) {
	var script string
	for _, f := range fields {
		property := "value"
		if f.role == "checkbox" {
			property = "checked"
		}
		script += fmt.Sprintf("named(%q).%s = %q;", f.ref, property, f.value)
	}
	b.process.Lock()
	defer b.process.Unlock()
	loads := b.loads + 1
	if _, err := b.run(ctx, script+fmt.Sprintf(`named(%q).click(); ""`, button)); err != nil {
		return "", err
	}
	return b.show(ctx, loads)
}

func (b *bare) think(ctx context.Context, url string) (timed, error) {
	b.close()
	return func() (string, error) { return b.see(ctx, url) }, b.start(ctx)
}

func (b *bare) stop(context.Context, bool) error {
	b.close()
	return nil
}

func (b *bare) close() {
	if b.process != nil {
		b.process.Stop()
		b.process = nil
	}
}
