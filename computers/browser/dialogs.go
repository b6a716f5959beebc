package browser

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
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
		devtools.Send(s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{
			Accept: e.Type == page.DialogTypeBeforeunload,
		})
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
	isAlert := d.Type == string(page.DialogTypeAlert)
	asksToStay := d.Type == string(page.DialogTypeBeforeunload)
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
		t.main.due = time.Now()
		if !accept {
			t.main.endLoad()
			t.grant = ""
		}
	}
	t.dialog = nil
	devtools.Send(t.session, page.HandleJavaScriptDialog,
		page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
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
	d.reported = true
	a.out.Dialog = a.shownDialog(t)
	a.out.Sources = append(slices.Clone(a.out.Sources), a.secrets.HideInURL(d.frame.address()))
}

// challenge is a site's request for HTTP authentication, which a desktop browser would show as a dialog.
type challenge struct {
	address, origin, realm string
	// answer is what to say to the origin's next challenge, once.
	answer    *fetch.AuthChallengeResponse
	answering bool
	refused   bool // the site asked again after an answer
}

func (c *challenge) advice() string {
	if c.refused {
		return "The site did not accept the saved login."
	}
	return "The site asks for a username and a password by HTTP authentication. " +
		"Call computer_sign_in with no refs to answer with a saved login."
}

// answerChallenge turns a challenge down, unless Authenticate is under way for its origin.
// Chromium remembers an answer that worked, for as long as it runs.
func (b *browser) answerChallenge(s devtools.Session, e *fetch.EventAuthRequired) {
	response := &fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
	f := b.frames[e.FrameID]
	if f != nil && f.parent == nil && e.AuthChallenge.Source != fetch.AuthChallengeSourceProxy {
		t, last := f.tab, f.tab.challenge
		switch {
		case last == nil || !last.answering || last.origin != e.AuthChallenge.Origin:
			t.challenge = &challenge{address: f.requested, origin: e.AuthChallenge.Origin, realm: e.AuthChallenge.Realm}
		case last.answer != nil:
			response = last.answer
			last.answer = nil
		default:
			last.refused = true
		}
	}
	devtools.Send(s, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{
		RequestID: e.RequestID, AuthChallengeResponse: response,
	})
}

// isChallenged reports whether the tab's last request for a page was asked for HTTP authentication.
func (t *tab) isChallenged() bool {
	return t.challenge != nil && t.challenge.address == t.main.requested
}

// openChallenge is the challenge that the tab's page came with, or nil.
func (t *tab) openChallenge() *challenge {
	if t == nil || t.challenge == nil || canonical(t.challenge.address) != canonical(t.main.url) {
		return nil
	}
	return t.challenge
}

// inspectChallenge describes the answer as typing a password, and loading the page again.
func (a *action) inspectChallenge(context.Context) (Target, error) {
	t := a.thread.active
	c := t.openChallenge()
	if c == nil && t != nil && a.authenticated[hostPort(t.main.address())] {
		c = &challenge{address: t.main.address()}
	}
	if c == nil {
		return Target{}, link.Errorf(link.Invalid,
			"This page has not asked for HTTP authentication. Give the ref of at least one of its sign-in fields.")
	}
	address := a.secrets.HideInFact(c.address)
	prompt := Facts{Role: "dialog", Name: a.shown(c.realm, maxFact), Type: "password"}
	effects := []Effect{{Intent: "type", URL: address, Element: prompt}, {Intent: "navigate", URL: address}}
	return Target{Effects: effects}, nil
}

func (a *action) authenticate(ctx context.Context) error {
	t := a.thread.active
	c := t.openChallenge()
	if t == nil || len(a.Values) != 1 {
		return errMoved
	}
	if c == nil {
		a.thread.note("The browser has answered this site before, and is still signed in.")
		return a.report(ctx)
	}
	c.answering = true
	c.refused = false
	c.answer = &fetch.AuthChallengeResponse{
		Response: fetch.AuthChallengeResponseResponseProvideCredentials, Username: a.Username, Password: a.Values[0],
	}
	defer func() {
		c.answering = false
		c.answer = nil
	}()
	// With a fragment, the address of the page that is shown would not be requested again.
	address, _, _ := strings.Cut(c.address, "#")
	err := a.travel(ctx, t, address, func(ctx context.Context) error {
		_, err := devtools.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address})
		return err
	})
	if c.refused {
		return link.Errorf(link.Failed, "%s", c.advice())
	}
	if err == nil && t.challenge == c {
		t.challenge = nil
		a.authenticated[hostPort(address)] = true
	}
	return err
}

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
			f.tab.picker = &picker{
				session:  s,
				frame:    f,
				input:    e.BackendNodeID,
				multiple: e.Mode == page.FileChooserOpenedModeSelectMultiple,
			}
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
		Plans       []cachedPlan
		Alert       alert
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
	case "entering":
		t.entries++
	case "plans":
		if f := t.frameIn(s, e.ExecutionContextID); f != nil {
			f.document.plans = notice.Plans
		}
	case "alert":
		if f := t.frameIn(s, e.ExecutionContextID); f == t.main {
			notice.Alert.in = f.document
			t.lastAlert = notice.Alert
		}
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
