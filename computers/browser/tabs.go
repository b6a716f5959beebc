package browser

import (
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser/chromium"
	"openbot/computers/browser/devtools"
)

// tab is a page target. Its thread is nil until one adopts it.
type tab struct {
	id       int
	thread   *thread
	session  devtools.Session
	main     *frame
	opener   *tab
	title    string
	closed   bool
	printing bool // it only lays out what another has printed
	changes  int  // how many its frames have announced to a wait
	entries  int  // how many its frames have begun

	grant    string // a URL that the server has judged, for the main frame's next request
	failure  error  // why the main frame's last load did not arrive
	scripts  map[network.RequestID]*frame
	requests requestLog
	nagging  nagging
	socketAt int // the main frame's count of commits when the page last opened a WebSocket

	view      *view // what the thread was last shown
	checked   *view // what the last step was checked by, if it was not shown
	lastAlert alert // the latest of the main frame's, whose document may have gone
	dialog    *dialog
	picker    *picker
	choices   *choices
	drag      *drag
	challenge *challenge
	uploads   []string // folders of files that the page may yet read
}

// workerKinds are the targets that run a page's scripts beside it. Chromium holds them at their start
// whenever it holds frames, so they are attached in order to be let go.
var workerKinds = []string{"worker", "shared_worker", "service_worker", "worklet"}

// networkEvents asks for a target's requests without their bodies.
var networkEvents = network.EnableParams{
	MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(1)),
}

func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	params.Filter = make(target.Filter, len(kinds))
	for i, kind := range kinds {
		params.Filter[i].Type = kind
	}
	return params
}

func (b *browser) followTargets() {
	devtools.On(b.Conn, target.AttachedToTarget, func(parent devtools.Session, e *target.EventAttachedToTarget) {
		session := b.Session(e.SessionID)
		if e.TargetInfo.Type == "page" {
			b.attachTab(session, e.TargetInfo)
		} else if t := b.sessions[parent]; t != nil && e.TargetInfo.Type == "iframe" {
			b.sessions[session] = t
			f := b.addFrame(cdp.FrameID(e.TargetInfo.TargetID), e.TargetInfo.ParentFrameID)
			// A sandboxed frame that needs no request has its document before we can listen for it.
			if f != nil && e.TargetInfo.URL != "" {
				f.document = nil
				b.commit(f, &cdp.Frame{URL: e.TargetInfo.URL, LoaderID: f.loader})
			}
			b.instrument(session)
			b.emulate(session, t.thread)
		} else if t != nil {
			b.prepareWorker(session, t.thread)
		} else {
			b.prepareWorker(session, nil)
		}
		devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	devtools.On(b.Conn, target.DetachedFromTarget, func(_ devtools.Session, e *target.EventDetachedFromTarget) {
		session := b.Session(e.SessionID)
		if t := b.sessions[session]; t != nil && t.session == session {
			b.forgetTab(t)
		}
		b.dropDocuments(session)
		delete(b.sessions, session)
		session.Detached()
	})
	devtools.On(b.Conn, inspector.TargetCrashed, func(session devtools.Session, _ *inspector.EventTargetCrashed) {
		b.dropDocuments(session)
		if t := b.owned(session); t != nil && t.session == session {
			t.thread.note("Tab %d crashed, perhaps for lack of memory, and was closed.", t.id)
			b.closeTab(t)
		}
	})
	devtools.On(b.Conn, page.WindowOpen, func(session devtools.Session, e *page.EventWindowOpen) {
		opener := b.owned(session)
		if opener != nil {
			opener.main.askForApplication(e.URL)
		}
		b.expectPopup(opener, e.URL)
	})
}

// owned returns the open tab that a session belongs to, if a thread has it.
func (b *browser) owned(session devtools.Session) *tab {
	if t := b.sessions[session]; t != nil && t.thread != nil && !t.closed {
		return t
	}
	return nil
}

func (b *browser) attachTab(session devtools.Session, info *target.Info) {
	t := &tab{session: session, scripts: map[network.RequestID]*frame{}}
	t.main = &frame{id: cdp.FrameID(info.TargetID), tab: t, url: "about:blank"}
	b.frames[t.main.id] = t.main
	b.sessions[session] = t
	b.instrument(session)
	devtools.Send(session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: Width, Height: Height, ScreenWidth: Width, ScreenHeight: Height, DeviceScaleFactor: 1,
	})
	devtools.Send(session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	if opener := b.frames[cdp.FrameID(info.OpenerID)]; opener != nil {
		if source := b.frames[info.OpenerFrameID]; source != nil {
			opener = source
		}
		b.adoptPopup(t, opener)
	}
}

// instrument prepares a tab, or a frame in another process, before it runs. Nothing
// is awaited: a popup with no opener answers only once it has been let go.
func (b *browser) instrument(s devtools.Session) {
	devtools.Send(s, page.Enable, page.EnableParams{})
	devtools.Send(s, runtime.Enable, cdp.Empty{})
	devtools.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: binding, ExecutionContextName: world})
	devtools.Send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: isolatedScript(), WorldName: world, RunImmediately: new(true),
	})
	devtools.Send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: hooksScript + platformScript, RunImmediately: new(true),
	})
	devtools.Send(s, network.Enable, networkEvents)
	b.bypassServiceWorkers(s)
	devtools.Send(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	devtools.Send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	devtools.Send(s, target.SetAutoAttach, autoAttach(append([]string{"iframe"}, workerKinds...)...))
}

// followServiceWorkers hears of the browser's first service worker before it can be installed.
func (b *browser) followServiceWorkers() {
	b.hasServiceWorkers = chromium.HasServiceWorkers(b.Profile)
	devtools.On(b.Conn, target.TargetCreated, func(devtools.Session, *target.EventTargetCreated) {
		b.hasServiceWorkers = true
		for s := range b.sessions {
			b.bypassServiceWorkers(s)
		}
	})
	devtools.Send(b.root, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{
		Discover: true, Filter: target.Filter{{Type: "service_worker"}},
	})
}

// bypassServiceWorkers keeps one from answering for a document with no request to judge. That also turns off
// Chromium's memory cache, so that each use of an image or a script is a load. It waits until there is a worker.
func (b *browser) bypassServiceWorkers(s devtools.Session) {
	if b.hasServiceWorkers {
		devtools.Send(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	}
}

func (b *browser) expectPopup(opener *tab, address string) {
	b.lastOpener = opener
	if opener != nil && loadable(address) {
		opener.thread.popupDue = time.Now()
	}
}

// adoptPopup gives a new tab to the thread of the frame that opened it.
func (b *browser) adoptPopup(t *tab, opener *frame) {
	th := opener.tab.thread
	if th == nil || b.threads[th.id] != th {
		b.closeTab(t)
		return
	}
	if len(th.tabs) >= maxThreadTabs {
		th.note("The page opened a tab, which was closed: %d are open, which is the limit.", maxThreadTabs)
		th.popupDue = time.Time{}
		b.closeTab(t)
		return
	}
	if b.openTabs() >= tabCeiling {
		th.note("The page opened a tab, which was closed: this browser has %d in use, which is its limit.", tabCeiling)
		th.popupDue = time.Time{}
		b.closeTab(t)
		return
	}
	t.opener = opener.tab
	t.main.inherited = opener.address()
	b.adopt(th, t)
}

// closeIfEmpty closes a popup whose first load was refused or became a download.
func (b *browser) closeIfEmpty(t *tab) {
	if t.opener != nil && t.main.url == "about:blank" && !t.closed {
		b.closeTab(t)
	}
}
