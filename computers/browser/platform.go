package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// This file is the desktop around the browser, as pages see it: its identity, its locale, and what they ask of it.

// desktopIdentity is the user agent and the client hints of the same Chromium with a window.
func desktopIdentity(v cdpbrowser.GetVersionResult) emulation.SetUserAgentOverrideParams {
	_, full, _ := strings.Cut(v.Product, "/")
	major, _, _ := strings.Cut(full, ".")
	brands := func(version, other string) []*emulation.UserAgentBrandVersion {
		return []*emulation.UserAgentBrandVersion{
			{Brand: "Chromium", Version: version}, {Brand: "Not_A Brand", Version: other},
		}
	}
	platform := "Linux"
	if strings.Contains(v.UserAgent, "Macintosh") {
		platform = "macOS"
	}
	return emulation.SetUserAgentOverrideParams{
		UserAgent: strings.NewReplacer("HeadlessChrome", "Chrome", full, major+".0.0.0").Replace(v.UserAgent),
		UserAgentMetadata: &emulation.UserAgentMetadata{
			Brands: brands(major, "99"), FullVersionList: brands(full, "99.0.0.0"),
			Platform: platform, Architecture: "x86", Bitness: "64",
		},
	}
}

// setLocale gives a thread's pages another locale, unless it is empty.
func (b *browser) setLocale(th *thread, locale Locale) {
	if locale == th.locale || locale == (Locale{}) {
		return
	}
	th.locale = locale
	for session, t := range b.sessions {
		if t.thread == th {
			b.emulate(session, th)
		}
	}
}

// emulate gives a tab, a frame or a worker the browser's identity and its thread's locale. The thread may be nil.
func (b *browser) emulate(s devtools.Session, th *thread) {
	var locale Locale
	if th != nil {
		locale = th.locale
	}
	identity := b.identity
	identity.AcceptLanguage = cmp.Or(locale.Languages, "en-US,en")
	devtools.Send(s, emulation.SetUserAgentOverride, identity)
	if first, _, _ := strings.Cut(locale.Languages, ","); first != "" {
		devtools.Send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: first})
	}
	if locale.Zone != "" {
		devtools.Send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: locale.Zone})
	}
}

// prepareWorker readies a worker before it runs. Those that it starts are held in the same way.
func (b *browser) prepareWorker(s devtools.Session, th *thread) {
	b.emulate(s, th)
	devtools.Send(s, target.SetAutoAttach, autoAttach(workerKinds...))
}

// unavailable has the words for what pages may ask for and cannot have, by the names in scripts/platform.js.
var unavailable = map[string]string{
	"camera":        "a camera or a microphone",
	"screen":        "a shared screen",
	"location":      "its location",
	"notifications": "notifications",
	"clipboard":     "what is on the clipboard (Control+v pastes it)",
	"share":         "a way to share with other applications",
	"folder":        "a folder",
	"payment":       "a wallet",
	"device":        "a USB, serial or Bluetooth device",
	"passkey":       "a passkey or a security key",
}

// platformRequest is something that a page has asked of the desktop.
type platformRequest struct {
	kind, value string
	from        *frame
	address     string // of the frame at that time
}

const maxPlatformRequests = 8

// ask keeps a page's request for the thread's next outcome. What a person brings about at the wheel is theirs.
func (th *thread) ask(f *frame, kind, value string) {
	if th.driven && kind != "print" {
		if words := unavailable[value]; kind == "unavailable" && words != "" {
			th.status = "The page asked for " + words + ", which this browser cannot give it."
		}
		return
	}
	request := platformRequest{kind: kind, value: value, from: f, address: f.address()}
	th.asked = slices.DeleteFunc(th.asked, func(each platformRequest) bool {
		// The clipboard holds only the last copy.
		return each == request || kind == "copied" && each.kind == kind
	})
	if len(th.asked) < maxPlatformRequests {
		th.asked = append(th.asked, request)
	}
}

// askForApplication notes an address that a desktop would hand to another application, such as mailto:.
func (f *frame) askForApplication(address string) {
	scheme, _, found := strings.Cut(address, ":")
	if found && !loadable(address) && !slices.Contains([]string{"javascript", "about", "file", "chrome"}, scheme) {
		f.tab.thread.ask(f, "application", address)
	}
}

// servePlatform does or reports what permitted pages have asked of the desktop.
func (a *action) servePlatform(ctx context.Context) {
	if a.Quiet {
		return
	}
	th, requests := a.thread, a.thread.asked
	th.asked = nil
	for _, r := range requests {
		if a.judgeShown(ctx, th, r.address) != nil {
			continue
		}
		a.out.Sources = append(slices.Clone(a.out.Sources), a.secrets.HideInURL(r.address))
		switch r.kind {
		case "copied":
			a.reportCopy(ctx, r)
		case "print":
			if err := a.print(ctx, r); err != nil {
				th.warn(Miscarried, "What the page printed was not saved. %v", err)
			}
		case "application":
			th.warn(NoEffect, "The page asked to open another application, which this browser cannot do, with: %s",
				r.value)
		default:
			if words := unavailable[r.value]; words != "" {
				th.note("The page asked for %s, which this browser cannot give it.", words)
			}
		}
	}
}

func (a *action) reportCopy(ctx context.Context, r platformRequest) {
	// A part of a secret would not be recognised.
	if a.secrets.Hide(r.value) == r.value && a.showsSecret(ctx, r.from.tab) {
		a.thread.note("The page copied something, which is not shown, since the page shows a secret.")
		return
	}
	a.out.Copied = a.shown(r.value, pagetext.PartSize)
	if len([]rune(r.value)) > pagetext.PartSize {
		a.out.Cut = true
		a.thread.note("Only the first %d characters of what was copied are shown.", pagetext.PartSize)
	}
}

// print turns what a page printed into a PDF among the downloads. It is laid out in a tab of
// its own, which belongs to no thread, so it can open nothing, and runs no scripts.
func (a *action) print(ctx context.Context, r platformRequest) error {
	var printed struct{ Title, Text, HTML string }
	if json.Unmarshal([]byte(r.value), &printed) != nil {
		return link.Errorf(link.Failed, "It is too large. Try computer_save_pdf.")
	}
	if a.holdsSecret(printed.Text) {
		return link.Errorf(link.Failed, "It shows a secret.")
	}
	ctx, cancel := context.WithTimeout(ctx, a.NavigationTimeout)
	defer cancel()
	t, err := a.emptyTab(ctx, a.createTarget(), a.NavigationTimeout)
	if err != nil {
		return err
	}
	defer a.closeTab(t)
	t.printing = true
	a.emulate(t.session, a.thread)
	devtools.Send(t.session, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true})
	content := page.SetDocumentContentParams{FrameID: t.main.id, HTML: printed.HTML}
	if _, err := devtools.Call(ctx, t.session, page.SetDocumentContent, content); err != nil {
		return err
	}
	for waited := 0; waited < int(frameLimit/spotPause); waited++ {
		if complete, err := evaluate[bool](ctx, t.main, frameLimit, "isComplete", nil); err != nil || complete.Value {
			break
		}
		a.Within(ctx, spotPause, func() bool { return false })
	}
	if err := a.printTab(ctx, t, printed.Title, r.address); err != nil {
		return err
	}
	a.thread.note("What the page printed is among the downloads, as a PDF.")
	return nil
}
