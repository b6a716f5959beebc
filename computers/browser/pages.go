package browser

import (
	"encoding/json"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/pagetext"
)

// picker is a file input whose picker the page has asked for.
type picker struct {
	session  devtools.Session
	frame    *frame
	input    cdp.BackendNodeID
	multiple bool
}

// choices is a native select that was opened.
type choices struct {
	frame   *frame
	options []Choice
}

// followPages handles what pages ask of whoever is using them.
func (b *browser) followPages() {
	devtools.On(b.Conn, page.JavascriptDialogOpening, b.openDialog)
	devtools.On(b.Conn, page.JavascriptDialogClosed, func(s devtools.Session, _ *page.EventJavascriptDialogClosed) {
		if t := b.sessions[s]; t != nil {
			t.dialog = nil
		}
	})
	devtools.On(b.Conn, page.FileChooserOpened, func(s devtools.Session, e *page.EventFileChooserOpened) {
		if f := b.frames[e.FrameID]; f != nil && e.BackendNodeID != 0 {
			f.tab.picker = &picker{session: s, frame: f, input: e.BackendNodeID, multiple: e.Mode == page.FileChooserOpenedModeSelectMultiple}
		}
	})
	devtools.On(b.Conn, input.DragIntercepted, func(s devtools.Session, e *input.EventDragIntercepted) {
		if t := b.sessions[s]; t != nil {
			t.drag = &drag{data: e.Data}
		}
	})
	devtools.On(b.Conn, runtime.BindingCalled, b.hear)
}

// hear takes a notice from the page script.
func (b *browser) hear(s devtools.Session, e *runtime.EventBindingCalled) {
	var notice struct {
		Kind, Value string
		Choices     []Choice
	}
	t := b.sessions[s]
	if t == nil || json.Unmarshal([]byte(e.Payload), &notice) != nil {
		return
	}
	switch notice.Kind {
	case "typing":
		b.secrets.Typing(notice.Value)
	case "entered":
		b.secrets.Add(notice.Value)
	case "found":
		b.secrets.Found(notice.Value)
	case "request":
		t.requests.announce(notice.Value)
	case "changed":
		t.changes++
	case "title":
		t.title = notice.Value
	case "choices":
		if f := t.frameIn(s, e.ExecutionContextID); f != nil {
			t.choices = &choices{frame: f, options: notice.Choices}
		}
	case "copied", "print", "unavailable":
		if f := t.frameIn(s, e.ExecutionContextID); f != nil && t.thread != nil {
			t.thread.ask(f, notice.Kind, notice.Value)
		}
	}
}

// frameIn returns the frame whose page script runs in a context, or nil.
func (t *tab) frameIn(s devtools.Session, id runtime.ExecutionContextID) *frame {
	for _, f := range t.main.all() {
		if doc := f.document; doc != nil && doc.session == s && doc.context.ID == id {
			return f
		}
	}
	return nil
}

// The most characters of a page's own text in a fact or a title, and in a message.
const (
	maxFact    = 500
	maxMessage = 2000
)

// shown makes a page's text fit to leave the browser.
func (b *browser) shown(text string, limit int) string {
	return pagetext.Clip(pagetext.Defuse(b.secrets.Hide(text)), limit)
}

// shownURL is the address of a tab. A page with none of its own goes by the one that it came from.
func (b *browser) shownURL(t *tab) string {
	if address := t.main.address(); address != "" {
		return pagetext.Clip(b.secrets.HideInURL(address), maxMessage)
	}
	return "about:blank"
}

func (b *browser) shownTabs(th *thread) []Tab {
	tabs := make([]Tab, len(th.tabs))
	for i, t := range th.tabs {
		tabs[i] = Tab{ID: t.id, URL: b.shownURL(t), Title: b.shown(t.title, maxFact), Active: t == th.active}
	}
	return tabs
}
