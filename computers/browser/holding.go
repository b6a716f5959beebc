package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser/devtools"
	"openbot/computers/browser/writes"
	"openbot/computers/link"
	"openbot/computers/mask"
)

// A request that can change something stays paused until the server has judged it, which may take a person.

const (
	// causeWindow is how long after a gesture a request of its page is put down to it.
	causeWindow = 30 * time.Second
	// holdGrace is how long an action goes on waiting once a request is held, for those that are sent with it.
	holdGrace = 50 * time.Millisecond
	// blockedLimit is when a page that does not answer counts as blocked by its held request.
	blockedLimit = time.Second
	// answerLimit is how long Resume waits for the answer to a request that was held.
	answerLimit = 5 * time.Second
	// maxJudging bounds the requests that are before the server at once. The link has other work too.
	maxJudging = 512
)

var (
	errHeldUp = link.Errorf(link.Failed, "The page is sending a form that waits for a person's approval, "+
		"and cannot be used until they answer.")
	errHeld = errors.New("a request is held")
)

// outgoing is a thread's requests that have not been sent at once.
type outgoing struct {
	cause    cause
	judging  int       // those that the server has not answered yet
	lastHeld time.Time // when it last held one
	// withheld are those that are held, or were never sent. Their failure is no news of the site.
	withheld map[network.RequestID]bool
	// released are those that left after they were held, until their answers arrive. It is nil if none has left.
	released map[network.RequestID]sender
}

// sender is the frame that sends a request, if one is known, as it then was.
type sender struct {
	frame   *frame
	commits int
	loader  cdp.LoaderID
}

// awaitsAnswer reports whether a document that is still there has yet to hear the answer to a released request.
func (out *outgoing) awaitsAnswer() bool {
	for _, s := range out.released {
		if s.frame != nil && s.frame.commits == s.commits && !s.frame.tab.closed {
			return true
		}
	}
	return false
}

// cause is a thread's last gesture, by the server's number for it.
type cause struct {
	gesture int64
	tab     *tab
	commits int // of the tab's main frame
	at      time.Time
	during  bool
}

// noteGesture puts the requests that follow down to a gesture, if there is one.
func (th *thread) noteGesture(gesture int64) {
	if t := th.active; t != nil && gesture != 0 {
		th.outgoing.cause = cause{gesture: gesture, tab: t, commits: t.main.commits, at: time.Now()}
	}
}

// of reports whether the gesture may have led to a request of a tab: in its own page, or by opening a popup.
func (c cause) of(t *tab, document bool) bool {
	if c.tab == nil || c.tab.main.commits != c.commits {
		return false
	}
	if document {
		return t == c.tab || t.opener == c.tab
	}
	return t == c.tab && time.Since(c.at) < causeWindow
}

// followWrites must come before followTargets, which lets a worker start.
func (b *browser) followWrites() {
	workers := map[devtools.Session]*tab{}
	tabOf := func(s devtools.Session) *tab {
		if t := b.sessions[s]; t != nil {
			return t
		}
		return workers[s]
	}
	devtools.On(b.Conn, target.AttachedToTarget, func(parent devtools.Session, e *target.EventAttachedToTarget) {
		if t := tabOf(parent); t != nil && e.TargetInfo.Type == "worker" {
			workers[b.Session(e.SessionID)] = t
			devtools.Send(b.Session(e.SessionID), network.Enable, networkEvents)
		}
	})
	devtools.On(b.Conn, target.DetachedFromTarget, func(_ devtools.Session, e *target.EventDetachedFromTarget) {
		delete(workers, b.Session(e.SessionID))
	})
	on := func(method string, handle func(*tab, network.RequestID)) {
		devtools.On(b.Conn, cdp.Event[request]{Method: method}, func(s devtools.Session, e *request) {
			if t := tabOf(s); t != nil && t.thread != nil {
				handle(t, e.ID)
			}
		})
	}
	on(network.WebSocketCreated.Method, func(t *tab, _ network.RequestID) { t.socketAt = t.main.commits })
	answered := func(t *tab, id network.RequestID) { delete(t.thread.outgoing.released, id) }
	on(network.ResponseReceived.Method, answered)
	on(network.LoadingFailed.Method, answered)
}

// usesSocket reports whether the tab's page has opened a WebSocket. One that has closed is usually opened again.
func (t *tab) usesSocket() bool { return t.socketAt > 0 && t.socketAt == t.main.commits }

// pause takes a request that Chromium has paused. A script's read goes on at once.
func (b *browser) pause(e *fetch.EventRequestPaused) {
	switch {
	case e.ResourceType == network.ResourceTypeDocument:
		go b.Do(func() { b.judgeRequest(e) })
	case writes.OnlyReads(e.Request):
		devtools.Send(b.root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	default:
		judge := b.beginWrite(e, b.senderOf(e))
		go b.Do(func() {
			if err := judge(); err != nil {
				devtools.Send(b.root, fetch.FailRequest, fetch.FailRequestParams{
					RequestID: e.RequestID, ErrorReason: network.ErrorReasonBlockedByClient,
				})
			}
		})
	}
}

// senderOf returns the frame behind a request, or nil. A shared or service worker has none,
// so it goes by a frame of its origin, in the thread that made the latest gesture.
func (b *browser) senderOf(e *fetch.EventRequestPaused) *frame {
	if f := b.frames[e.FrameID]; f != nil && f.tab.thread != nil {
		return f
	}
	origin := hostPort(writes.Referrer(e.Request))
	var best *frame
	var bestAt time.Time
	for _, f := range b.frames {
		if f.tab.thread == nil || hostPort(f.address()) != origin {
			continue
		}
		var at time.Time
		if c := f.tab.thread.outgoing.cause; c.tab == f.tab {
			at = c.at
		}
		if best == nil || at.After(bestAt) {
			best = f
			bestAt = at
		}
	}
	return best
}

// beginWrite notes who sends a request and why, as things stand at this moment. f may be nil.
// It returns the function that has the server judge the request, and sends it unless that refuses.
func (b *browser) beginWrite(e *fetch.EventRequestPaused, f *frame) (judge func() error) {
	request, body := writes.Describe(e)
	if err := checkURL(request.URL); err != nil || b.judging >= maxJudging {
		return func() error { return link.Errorf(link.Refused, "The request is too long, or too many others wait.") }
	}
	if masked := b.secrets.HideInFact(request.URL); masked != request.URL {
		request.Masked = masked
	}
	out := new(outgoing)
	if f != nil {
		out = &f.tab.thread.outgoing
		request.Thread = f.tab.thread.id
		request.Page = b.urlFact(f.address())
		if out.cause.of(f.tab, request.Document) {
			request.Gesture = out.cause.gesture
			request.During = out.cause.during
		}
	}
	secrets := b.secrets.Values()
	b.judging++
	out.judging++
	w := &write{browser: b, paused: e, out: out}
	if f != nil {
		w.sender = sender{frame: f, commits: f.commits, loader: f.loader}
	}
	return func() error {
		var verdict writes.Verdict
		b.Aside(func() {
			request.Secrets = secretsIn(secrets, request.URL+"\n"+string(body))
			verdict = writes.Ask(b.life, b.server, request, body, w.hold, w.send)
		})
		b.judging--
		w.answered()
		if verdict.Allowed {
			return nil
		}
		w.withhold()
		return link.Errorf(link.Refused, "%s", verdict.Reason)
	}
}

func secretsIn(secrets []string, text string) []string {
	const most = 20
	if len(secrets) == 0 || !(mask.Matcher{mask.NewSet(secrets...)}).Holds(text) {
		return nil
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool {
		return !mask.Matcher{mask.NewSet(secret)}.Holds(text)
	})
	return secrets[:min(len(secrets), most)]
}

// write is a paused request that is before the server.
type write struct {
	*browser
	paused *fetch.EventRequestPaused
	sender
	out *outgoing

	held, heard bool
}

func (w *write) isDocument() bool { return w.paused.ResourceType == network.ResourceTypeDocument }

func (w *write) answered() {
	if !w.heard {
		w.heard = true
		w.out.judging--
	}
	w.Wake()
}

func (w *write) withhold() {
	if w.out.withheld == nil || len(w.out.withheld) >= 4*maxJudging {
		w.out.withheld = map[network.RequestID]bool{}
	}
	w.out.withheld[w.paused.NetworkID] = true
	w.Traffic.End(w.paused.NetworkID)
}

// hold and send are called without the lock.
func (w *write) hold() {
	w.Lock()
	defer w.Unlock()
	w.held = true
	w.out.lastHeld = time.Now()
	w.withhold()
	if w.isDocument() {
		w.frame.heldLoad = w.loader
	}
	w.answered()
}

func (w *write) send() bool {
	w.Lock()
	defer w.Unlock()
	e := w.paused
	// The proxy must know of a write before it leaves, and a busy page reports its own only later.
	// One with no id is a shared or service worker's, whose end is never reported.
	if w.frame != nil && (e.NetworkID != "" || w.held) {
		w.beginRequest(e.NetworkID, w.frame, e.Request.Method, e.Request.URL, w.isDocument())
	}
	if w.isDocument() && w.frame.loader == w.loader {
		w.frame.heldLoad = ""
		w.frame.navigation.sentTo = e.Request.URL
	}
	if w.held {
		delete(w.out.withheld, e.NetworkID)
		if w.out.released == nil || len(w.out.released) >= maxJudging {
			w.out.released = map[network.RequestID]sender{}
		}
		w.out.released[e.NetworkID] = w.sender
		w.out.cause.at = time.Now() // the gesture's work goes on from here
	}
	_, err := devtools.Call(w.life, w.root, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	if err != nil {
		delete(w.out.released, e.NetworkID)
		w.withhold()
	}
	w.answered()
	return err == nil
}

// heldUp reports whether the frame's own form is held. Chromium passes no calls to a frame that is navigating.
func (f *frame) heldUp() bool { return f.heldLoad != "" && f.heldLoad == f.loader }

// holding reports whether the action has met a held request. Its report is then put off until Resume.
func (a *action) holding() bool { return a.Holding || a.thread.outgoing.lastHeld.After(a.began) }

// unlessHeld runs a wait of the action, and cuts it short if a request is held: the page would wait for that.
func (a *action) unlessHeld(ctx context.Context, wait func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go a.Do(func() {
		out := &a.thread.outgoing
		if a.Until(ctx, func() bool { return out.lastHeld.After(a.began) && out.judging == 0 }) != nil {
			return
		}
		for range blockedLimit / holdGrace {
			a.Within(ctx, holdGrace, func() bool { return false })
			t := a.thread.active
			if ctx.Err() != nil || t == nil || slices.ContainsFunc(t.main.all(), (*frame).heldUp) || a.Kind == Wait {
				break
			}
			for _, f := range t.main.all() {
				f.tell("stopAwaiting", nil)
			}
		}
		cancel(errHeld)
	})
	err := wait(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errHeld) {
		return nil
	}
	return err
}

// awaitVerdicts waits until the server has answered for the thread's requests.
func (b *browser) awaitVerdicts(ctx context.Context, th *thread) {
	b.Within(ctx, announceLimit, func() bool { return th.outgoing.judging == 0 })
}

// performGesture performs the action as the cause of the requests that follow.
func (a *action) performGesture(ctx context.Context, perform func(*action, context.Context) error) error {
	out := &a.thread.outgoing
	before := out.cause
	a.thread.noteGesture(a.Gesture)
	out.cause.during = a.Gesture != 0 || a.Kind == Resume
	var err error
	if a.Kind == Wait {
		err = a.unlessHeld(ctx, func(ctx context.Context) error { return perform(a, ctx) })
	} else {
		err = perform(a, ctx)
	}
	out.cause.during = false
	if a.Gesture != 0 && link.CodeOf(err) == link.Stale {
		out.cause = before
	}
	// A control may take its new state only once its request is answered.
	if link.CodeOf(err) == link.Failed && err != nil && out.lastHeld.After(a.began) && ctx.Err() == nil {
		if !errors.Is(err, errHeldUp) {
			a.thread.note("While its request was held: %v", err)
		}
		return nil
	}
	return err
}

func (a *action) inspectResume(context.Context) (Target, error) { return a.effect("read", ""), nil }

// resume waits for what the requests that were held have led to, and gives the report that was put off.
func (a *action) resume(ctx context.Context) error {
	out := &a.thread.outgoing
	t := a.thread.active
	a.Within(ctx, answerLimit, func() bool { return !out.awaitsAnswer() || a.holding() || t == nil || t.dialog != nil })
	anySent := out.released != nil
	out.released = nil
	switch {
	case t == nil || t.main.heldUp():
		return nil
	case !anySent: // the page still waits for its request
		return a.report(ctx)
	}
	if t.main.loader == "" && !t.main.fresh {
		a.acted = t.main
		for _, f := range t.main.all() {
			f.fresh = f.fresh || f != t.main && f.actedOn
		}
	}
	return a.settleAndReport(ctx)
}

// heldOutcome ends an action whose report is put off.
func (a *action) heldOutcome() Outcome {
	if t := a.thread.active; t != nil && (a.out.Text != "" || a.out.Elements != nil) {
		t.view = nil // what has just been read is never shown
	}
	return Outcome{Held: true, NextRef: a.thread.nextRef}
}
