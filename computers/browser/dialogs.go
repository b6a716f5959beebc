package browser

import (
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
)

const (
	// maxAlerts is how many alerts a page may show with no gesture in between. Later ones are dismissed as they come.
	maxAlerts = 2
	// A script that opens floodSize dismissed dialogs, each within floodGap of the last, is stopped.
	floodSize = 20
	floodGap  = 500 * time.Millisecond
)

// dialog is an open alert, confirm, prompt or beforeunload. While it is open, its page answers nothing.
type dialog struct {
	Dialog
	frame    *frame
	reported bool
}

// nagging is how a tab's present page has used dialogs.
type nagging struct {
	leaving   bool // the page has been told to give way to another
	alerts    int  // since the last gesture
	muted     bool
	flood     int
	dismissed time.Time
}

func (b *browser) openDialog(s devtools.Session, e *page.EventJavascriptDialogOpening) {
	t := b.owned(s)
	if t == nil {
		devtools.Send(s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: e.Type == page.DialogTypeBeforeunload})
		return
	}
	d := &dialog{Dialog: Dialog{Type: string(e.Type), Message: e.Message, Default: e.DefaultPrompt}, frame: t.main}
	if f := b.frames[e.FrameID]; f != nil {
		d.frame = f
	}
	if t.answerAtOnce(d) {
		return
	}
	t.dialog = d
	// A popup and its opener may share a process, and then one's dialog stops both.
	if active := t.thread.active; active != t && (active.opener == t || t.opener == active) {
		t.thread.activate(t)
		t.thread.tabsChanged = true
	}
}

// answerAtOnce answers a dialog that would only trap the tab, and says whether it did:
// one from a page that is being left, or an alert from a page that keeps showing them.
func (t *tab) answerAtOnce(d *dialog) bool {
	n, th := &t.nagging, t.thread
	isAlert, asksToStay := d.Type == string(page.DialogTypeAlert), d.Type == string(page.DialogTypeBeforeunload)
	if isAlert {
		n.alerts++
		n.muted = n.muted || n.alerts > maxAlerts
	}
	switch {
	case n.leaving && asksToStay:
		th.note("The page that was left warned that changes on it may not have been saved.")
	case n.leaving:
	case !isAlert || !n.muted:
		return false
	case th.permitted[canonical(d.frame.address())] && n.flood < maxAlerts+1:
		th.note("The page keeps showing alerts, so this one was dismissed: %s", d.Message)
	default:
		th.note("The page keeps showing alerts, and further ones were dismissed unread.")
	}
	if time.Since(n.dismissed) > floodGap {
		n.flood = 0
	}
	n.flood++
	n.dismissed = time.Now()
	if n.flood%floodSize == 0 {
		d.frame.stopScript()
		th.note("A script that showed dialogs without end was stopped.")
	}
	devtools.Send(t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: asksToStay})
	return true
}

// answerDialog closes the tab's dialog, if it has one.
func (t *tab) answerDialog(accept bool, text string) {
	if t.dialog == nil {
		return
	}
	if text == "" {
		text = t.dialog.Default
	}
	if t.dialog.Type == string(page.DialogTypeBeforeunload) {
		if t.main.due = time.Now(); !accept {
			t.main.endLoad()
			t.grant = ""
		}
	}
	t.dialog = nil
	devtools.Send(t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
}

func (b *browser) shownDialog(t *tab) *Dialog {
	if t == nil || t.dialog == nil {
		return nil
	}
	d := t.dialog
	return &Dialog{Type: d.Type, Message: b.shown(d.Message, maxMessage), Default: b.shown(d.Default, maxMessage)}
}

// reportDialog tells of an open dialog. One from a refused frame is dismissed unread.
func (a *action) reportDialog(ctx context.Context, t *tab) {
	d := t.dialog
	if d == nil {
		return
	}
	err := a.permitted(ctx, d.frame)
	switch {
	case t.dialog != d:
		return
	case err != nil:
		t.answerDialog(false, "")
		return
	case d.Type == string(page.DialogTypeBeforeunload):
		a.thread.note("The page has not been left: it warns of unsaved changes. Accept with computer_dialog to leave.")
	default:
		a.thread.note("A dialog is open. Answer it with computer_dialog.")
	}
	d.reported, a.out.Dialog = true, a.shownDialog(t)
	a.out.Sources = append(slices.Clone(a.out.Sources), a.secrets.HideInURL(d.frame.address()))
}
