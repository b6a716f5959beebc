package browser

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"openbot/computers/browser/devtools"
)

// frame is a tab's main frame or one inside it, in whichever process.
type frame struct {
	id       cdp.FrameID
	tab      *tab
	parent   *frame
	children []*frame
	document *document // nil between two documents
	knownTo  *document // the parent's document, once that knows which element holds this frame

	url         string
	inherited   string // of a main frame with no web address: that of the page it came from
	unreachable bool   // it shows the browser's error page
	refused     bool   // its last load was

	byForm    bool         // the load that it last announced sends a form
	requested string       // the URL of its latest request
	loader    cdp.LoaderID // the load under way
	due       time.Time    // when a load was announced that has not begun
	touched   time.Time    // when a load last began or arrived
	fresh     bool         // it has new content whose own work has not been waited for
	commits   int
	undrawn   bool // its document may have yet to show

	answer    documentAnswer
	shownLoad cdp.LoaderID // the load that brought its document
	cutOff    bool         // that load broke off
	actedOn   bool         // its document has had a gesture

	navigation navigation
	heldLoad   cdp.LoaderID // the load whose form waits for a person
}

// document is our isolated world in one document.
type document struct {
	session devtools.Session
	context *runtime.ExecutionContextDescription
	refs    []span // the refs that it gave out
	plans   []cachedPlan

	lastAlert int // the latest that the thread has seen or been told of
	// restarted is set once its page script has been run a second time.
	restarted bool
}

// span is the refs from first up to, but without, next.
type span struct{ first, next int }

func isWeb(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// loadable tells an address that leads to a load from one such as javascript: or mailto:.
func loadable(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return isWeb(address) || scheme == "blob" || scheme == "data" || address == "about:srcdoc"
}

// address is the URL by which the frame is judged; it is empty in a new tab.
func (f *frame) address() string { return f.addressOf(f.url) }

func (f *frame) addressOf(own string) string {
	switch scheme, _, _ := strings.Cut(own, ":"); {
	case scheme == "chrome-error" && own != f.url:
		return f.address()
	case !slices.Contains([]string{"", "about", "blob", "data", "chrome-error"}, scheme):
		return own
	case f.parent != nil:
		return f.parent.address()
	}
	return f.inherited
}

// all returns the frame and those inside it, each before its children.
func (f *frame) all() []*frame {
	frames := []*frame{f}
	for _, child := range f.children {
		frames = append(frames, child.all()...)
	}
	return frames
}

func (b *browser) followFrames() {
	devtools.On(b.Conn, page.FrameAttached, func(_ devtools.Session, e *page.EventFrameAttached) {
		b.addFrame(e.FrameID, e.ParentFrameID)
	})
	devtools.On(b.Conn, page.FrameDetached, func(_ devtools.Session, e *page.EventFrameDetached) {
		if f := b.frames[e.FrameID]; f != nil && f.parent != nil && e.Reason != page.FrameDetachedReasonSwap {
			b.dropFrame(f)
		}
	})
	devtools.On(b.Conn, page.FrameNavigated, func(s devtools.Session, e *page.EventFrameNavigated) {
		if f := b.addFrame(e.Frame.ID, e.Frame.ParentID); f != nil {
			// A frame that moves to another process leaves its old document behind for a moment.
			if f.document != nil && f.document.session != s {
				f.document = nil
			}
			b.commit(f, e.Frame)
		}
	})
	devtools.On(b.Conn, page.NavigatedWithinDocument, func(_ devtools.Session, e *page.EventNavigatedWithinDocument) {
		if f := b.frames[e.FrameID]; f != nil {
			f.url = e.URL
			f.due = time.Time{}
		}
	})
	devtools.On(b.Conn, runtime.ExecutionContextCreated,
		func(s devtools.Session, e *runtime.EventExecutionContextCreated) {
			var about struct{ FrameID cdp.FrameID }
			if e.Context.Name == world && json.Unmarshal(e.Context.AuxData, &about) == nil &&
				b.frames[about.FrameID] != nil {
				b.frames[about.FrameID].document = &document{session: s, context: e.Context}
			}
		})
	devtools.On(b.Conn, runtime.ExecutionContextDestroyed,
		func(_ devtools.Session, e *runtime.EventExecutionContextDestroyed) {
			for _, f := range b.frames {
				if f.document != nil && f.document.context.UniqueID == e.ExecutionContextUniqueID {
					f.document = nil
				}
			}
		})
	devtools.On(b.Conn, runtime.ExecutionContextsCleared,
		func(s devtools.Session, _ *runtime.EventExecutionContextsCleared) {
			b.dropDocuments(s)
		})
}

func (b *browser) addFrame(id, parentID cdp.FrameID) *frame {
	if parent := b.frames[parentID]; parent != nil && b.frames[id] == nil {
		b.frames[id] = &frame{id: id, tab: parent.tab, parent: parent}
		parent.children = append(parent.children, b.frames[id])
	}
	return b.frames[id]
}

func (b *browser) dropFrame(f *frame) {
	for _, gone := range f.all() {
		gone.document = nil
		delete(b.frames, gone.id)
	}
	if f.parent != nil {
		f.parent.children = slices.DeleteFunc(f.parent.children, func(each *frame) bool { return each == f })
	}
}

func (b *browser) dropDocuments(s devtools.Session) {
	for _, f := range b.frames {
		if f.document != nil && f.document.session == s {
			f.document = nil
		}
	}
}

// commit records that a frame shows a new document.
func (b *browser) commit(f *frame, now *cdp.Frame) {
	for len(f.children) > 0 {
		b.dropFrame(f.children[0])
	}
	f.inherited = f.address()
	f.url = cmp.Or(now.UnreachableURL, now.URL+now.URLFragment)
	f.unreachable = now.UnreachableURL != ""
	f.fresh = true
	f.undrawn = true
	f.refused = false
	f.touched = time.Now()
	f.shownLoad = now.LoaderID
	f.cutOff = false
	f.actedOn = false
	f.commits++
	if f.loader == now.LoaderID || f.loader == "" {
		f.endLoad()
	}
	if t := f.tab; f == t.main {
		t.title = ""
		t.view = nil
		t.picker = nil
		t.choices = nil
		t.drag = nil
		t.nagging = nagging{}
		t.requests.told = nil
		clear(t.scripts)
		if !f.unreachable {
			t.failure = nil
		}
	}
	b.cookiesDue = true
}
