package browser

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/idna"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

const (
	maxURL       = 64 << 10
	maxPermitted = 4096

	notOpened = "A page was not opened. "
)

// judgeRequest lets a held request for a document leave if the server permits it.
func (b *browser) judgeRequest(e *fetch.EventRequestPaused) {
	address := e.Request.URL + e.Request.URLFragment
	// A frame's request can overtake the news that the frame exists.
	b.Within(b.life, announceLimit, func() bool { return b.frames[e.FrameID] != nil })
	f := b.frames[e.FrameID]
	if f != nil && f.tab.thread == nil && b.lastOpener != nil && !f.tab.printing {
		b.adoptPopup(f.tab, b.lastOpener.main)
	}
	if f != nil && f.tab.thread != nil && !f.tab.closed {
		f.requested = address
		if f.tab.opener != nil && f.url == "about:blank" {
			f.beginLoad(cdp.LoaderID(e.NetworkID)) // a popup's first load begins before anything of it can be heard
		}
		// The next page would end the requests of this one that are still being judged.
		b.awaitVerdicts(b.life, f.tab.thread)
		if b.admitLoad(f, address, e.Request.Method) && b.sendLoad(e, f, address) {
			return
		}
	}
	// Aborting, unlike any other failure, leaves the present page in place.
	devtools.Send(b.root, fetch.FailRequest, fetch.FailRequestParams{
		RequestID:   e.RequestID,
		ErrorReason: network.ErrorReasonAborted,
	})
}

// sendLoad lets the request for a permitted document go, unless it sends a form that the server refuses.
func (b *browser) sendLoad(e *fetch.EventRequestPaused, f *frame, address string) bool {
	if !f.navigation.posting {
		b.beginRequest(e.NetworkID, f, e.Request.Method, address, true)
		devtools.Send(b.root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		return true
	}
	loader := f.loader
	judge := b.beginWrite(e, f)
	err := judge()
	if err != nil && f.loader == loader && !f.tab.closed {
		b.refuseLoad(f, err)
	}
	return err == nil
}

// admitLoad reports whether a frame's request may leave, and otherwise tells its thread why not.
func (b *browser) admitLoad(f *frame, address, method string) bool {
	posts := isWrite(method) && !f.navigation.fromHistory()
	if posts && f.navigation.reloads() {
		f.stopRepeat()
		b.Wake()
		return false
	}
	if err := b.judgeLoad(f, address, posts); err != nil {
		b.refuseLoad(f, err)
		return false
	}
	f.navigation.posting = posts
	return true
}

func (b *browser) judgeLoad(f *frame, address string, posts bool) error {
	if t := f.tab; f == t.main && t.grant != "" && t.grant == canonical(address) {
		t.grant = ""
		return nil
	}
	load := Load{URL: address}
	if g := f.tab.thread.gesture; g != nil && g.in.document == g.document && f.byForm && !posts {
		load.Submit = new(g.Effect)
		load.Submit.Intent = "activate"
		load.Submit.Form = Form{Submits: true, Action: b.urlFact(address), Method: "get"}
	}
	f.byForm = false
	return b.judge(b.life, f.tab.thread, load)
}

// gesture is what the coworker did to a document. The forms that this document then sends are put down to it.
type gesture struct {
	Effect
	in       *frame
	document *document
}

func (b *browser) refuseLoad(f *frame, err error) {
	t := f.tab
	f.refused = true
	f.endLoad()
	t.thread.arrivals++
	if f == t.main {
		t.failure = err
		t.thread.warn(PageRefused, "%s%v", notOpened, err)
		b.closeIfEmpty(t)
	} else {
		t.thread.note("A frame was not loaded. %v", err)
	}
	b.Wake()
}

// judge asks the server about an address, and refuses it if there is no answer.
func (b *browser) judge(ctx context.Context, th *thread, load Load) error {
	address, epoch := load.URL, th.epoch
	if err := checkURL(address); err != nil {
		return err
	}
	load.Thread = th.id
	if masked := b.secrets.HideInURL(address); masked != address {
		load.Masked = masked
	}
	ctx, cancel := context.WithTimeout(ctx, b.NavigationTimeout)
	defer cancel()
	var verdict Verdict
	var err error
	b.Aside(func() { verdict, err = Judge.Call(ctx, b.server, load) })
	switch {
	case err != nil:
		return link.Errorf(link.Refused, "The page could not be checked against the rules, so it is refused.")
	case !verdict.Allowed:
		return link.Errorf(link.Refused, "%s", cmp.Or(verdict.Reason, "The rules do not permit this page."))
	case th.epoch == epoch:
		th.permit(address)
	}
	return nil
}

func checkURL(address string) error {
	if len(address) > maxURL {
		return link.Errorf(link.Refused, "The address is longer than the limit of %d characters.", maxURL)
	}
	if !isWeb(strings.ToLower(address)) {
		return link.Errorf(link.Refused, "Only http and https addresses can be opened.")
	}
	return nil
}

func (th *thread) permit(address string) {
	if len(th.permitted) >= maxPermitted {
		clear(th.permitted)
	}
	th.permitted[canonical(address)] = true
}

// judgeShown has the address that a page is showing judged, unless it has been in this epoch.
func (b *browser) judgeShown(ctx context.Context, th *thread, address string) error {
	if address == "" || th.permitted[canonical(address)] {
		return nil
	}
	return b.judge(ctx, th, Load{URL: address, Shown: true})
}

// permitted says whether a frame may be read and used: it and all around it must be.
func (b *browser) permitted(ctx context.Context, f *frame) error {
	if f.parent != nil {
		if err := b.permitted(ctx, f.parent); err != nil {
			return err
		}
	}
	return b.judgeShown(ctx, f.tab.thread, f.address())
}

// canonical spells an address so that the server's spelling of it and the browser's
// are equal. Where they still differ, the address is only judged once more.
func canonical(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	host, err := idna.Punycode.ToASCII(strings.ToLower(u.Hostname()))
	if err != nil {
		return address
	}
	return strings.Join([]string{
		u.Scheme, host, portOf(u), cmp.Or(u.EscapedPath(), "/"), queryEscapes.Replace(u.RawQuery), u.Fragment,
	}, "\x00")
}

var queryEscapes = strings.NewReplacer(" ", "%20", `"`, "%22", "'", "%27", "<", "%3C", ">", "%3E")

func portOf(u *url.URL) string {
	if u.Port() == "" && u.Scheme == "https" {
		return "443"
	}
	return cmp.Or(u.Port(), "80")
}

func isWrite(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

func hostPort(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), portOf(u))
}
