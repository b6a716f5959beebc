package browser

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

// request is the little that is needed of the network's frequent events.
type request struct {
	ID        network.RequestID    `json:"requestId"`
	Type      network.ResourceType `json:"type"`
	FrameID   cdp.FrameID          `json:"frameId"`
	ErrorText string               `json:"errorText"`
}

// followLoads keeps track of the documents and scripts that frames are waiting for.
func (b *browser) followLoads() {
	devtools.On(b.Conn, page.FrameRequestedNavigation, func(_ devtools.Session, e *page.EventFrameRequestedNavigation) {
		f := b.frames[e.FrameID]
		if f == nil || f.tab.thread == nil {
			return
		}
		if !loadable(e.URL) {
			f.askForApplication(e.URL)
			return
		}
		switch f.byForm = e.Reason == page.ClientNavigationReasonFormSubmissionGet; {
		case e.Disposition == page.ClientNavigationDispositionCurrentTab:
			f.due = time.Now()
		case e.Disposition != page.ClientNavigationDispositionDownload:
			b.expectPopup(f.tab, e.URL)
		}
	})
	devtools.On(b.Conn, page.FrameStartedNavigating, func(_ devtools.Session, e *page.EventFrameStartedNavigating) {
		within := e.NavigationType == page.FrameStartedNavigatingNavigationTypeSameDocument ||
			e.NavigationType == page.FrameStartedNavigatingNavigationTypeHistorySameDocument
		if f := b.frames[e.FrameID]; f != nil && !within && loadable(e.URL) {
			f.beginLoad(e.LoaderID)
			f.navigation = navigation{kind: e.NavigationType}
			if th := f.tab.thread; th != nil && f == f.tab.main {
				th.status = ""
			}
		}
	})
	devtools.On(b.Conn, fetch.RequestPaused, func(_ devtools.Session, e *fetch.EventRequestPaused) {
		b.pause(e)
	})
	devtools.On(b.Conn, fetch.AuthRequired, b.answerChallenge)
	devtools.On(b.Conn, cdp.Event[request]{Method: network.RequestWillBeSent.Method},
		func(_ devtools.Session, e *request) {
			if f := b.frames[e.FrameID]; f != nil && e.Type == network.ResourceTypeScript {
				f.tab.scripts[e.ID] = f
			}
		})
	devtools.On(b.Conn, cdp.Event[request]{Method: network.LoadingFinished.Method}, b.endScript)
	devtools.On(b.Conn, cdp.Event[request]{Method: network.LoadingFailed.Method}, func(s devtools.Session, e *request) {
		b.endScript(s, e)
		for _, f := range b.frames {
			if f.loader == cdp.LoaderID(e.ID) {
				b.failLoad(f, e.ErrorText)
			}
		}
	})
}

func (b *browser) endScript(s devtools.Session, e *request) {
	if t := b.sessions[s]; t != nil && t.scripts[e.ID] != nil {
		t.scripts[e.ID].fresh = true
		delete(t.scripts, e.ID)
	}
}

func (f *frame) beginLoad(loader cdp.LoaderID) {
	f.loader = loader
	f.due = time.Time{}
	f.touched = time.Now()
	f.popupArrived()
}

func (f *frame) endLoad() {
	f.loader = ""
	f.due = time.Time{}
	if f.url != "about:blank" || f.refused {
		f.popupArrived()
	}
}

func (f *frame) popupArrived() {
	if t := f.tab; f == t.main && t.opener != nil {
		t.thread.popupDue = time.Time{}
	}
}

const aborted = "net::ERR_ABORTED"

// failLoad handles a load that brought no document. An aborted one may be
// about to become a download; any other is followed by an error page.
func (b *browser) failLoad(f *frame, reason string) {
	f.loader = ""
	f.due = time.Now()
	var failure error
	switch {
	case reason == aborted:
		return
	case reason == "net::ERR_CACHE_MISS":
		failure = link.Errorf(link.Failed, notStored)
	case b.mayHaveSent(f, reason):
		failure = f.loseAnswer(inWords(reason, b.proxyFailure(f.navigation.sentTo)))
	case f == f.tab.main && f.tab.isChallenged():
		failure = link.Errorf(link.Failed, "%s", f.tab.challenge.advice())
	default:
		failure = b.explainFailure(f.requested, reason)
	}
	if f == f.tab.main {
		f.tab.failure = failure
	}
}

// explainFailure prefers the proxy's account of a failed load to the browser's.
func (b *browser) explainFailure(address, reason string) error {
	if err := b.proxyFailure(address); err != nil && !errors.Is(err, ErrUnanswered) {
		return err
	}
	return link.Errorf(link.Failed, "%s could not be opened (%s).", b.secrets.HideInURL(address),
		inWords(reason, b.proxyFailure(address)))
}

// unreadableAnswer is Chromium's error for the answer with which the proxy stops it from sending a request again.
const unreadableAnswer = "net::ERR_RESPONSE_HEADERS_MULTIPLE_CONTENT_LENGTH"

// inWords says why a request failed: by the proxy's account if it has one, and else by Chromium's reason.
func inWords(reason string, cause error) string {
	switch {
	case cause != nil && !errors.Is(cause, ErrUnanswered):
		return strings.TrimSuffix(cause.Error(), ".")
	case cause != nil || reason == unreadableAnswer || reason == "net::ERR_EMPTY_RESPONSE":
		return "the connection ended before the site answered"
	}
	return reason
}

func (b *browser) proxyFailure(address string) error {
	if b.Failure == nil {
		return nil
	}
	return b.Failure(hostPort(address))
}

// Chromium sends a form again when its result is reloaded, and when its connection ends with no answer.
// What follows stops the first, and reports the second, which the proxy stops.

// ErrUnanswered is in the error that Config.Failure gives for a connection that ended while a write was on it.
var ErrUnanswered = errors.New("what was sent may have arrived, so check before you send it again")

const (
	notRepeated = "This page is the result of a form, and reloading it would send that again, " +
		"so the reload was stopped. To see what is new, follow a link or open an address."
	notStored = "That page was the result of a form and is no longer stored. The form was not sent again."
)

// navigation is what is known of a frame's latest load.
type navigation struct {
	kind page.FrameStartedNavigatingNavigationType
	// sentTo is where it has posted a form, if it has, and posting is false once that has answered with a redirect.
	sentTo  string
	posting bool
}

// fromHistory reports whether the load goes back or forward. Chromium then takes a form's result only from its cache.
func (n navigation) fromHistory() bool {
	return n.kind == page.FrameStartedNavigatingNavigationTypeHistoryDifferentDocument
}

// reloads reports whether the load asks again for a document that was asked for before.
func (n navigation) reloads() bool {
	return n.kind != "" && n.kind != page.FrameStartedNavigatingNavigationTypeDifferentDocument && !n.fromHistory()
}

// stopRepeat leaves a form's result in place of its reload.
func (f *frame) stopRepeat() {
	f.endLoad()
	f.tab.thread.arrivals++
	f.tab.thread.announce(notRepeated)
}

// beforeSending are the beginnings of the errors with which a load fails before its request has left.
var beforeSending = []string{
	"net::ERR_CERT_", "net::ERR_TUNNEL_", "net::ERR_PROXY_", "net::ERR_UNSAFE_PORT", "net::ERR_SSL_VERSION_",
	"net::ERR_BLOCKED_BY_C",
}

// mayHaveSent reports whether a load that failed for a reason may have delivered a form.
func (b *browser) mayHaveSent(f *frame, reason string) bool {
	n := f.navigation
	if n.sentTo == "" || reason == aborted {
		return false
	}
	if !n.posting {
		return true
	}
	if err := b.proxyFailure(n.sentTo); err != nil {
		return errors.Is(err, ErrUnanswered)
	}
	return !slices.ContainsFunc(beforeSending, func(start string) bool { return strings.HasPrefix(reason, start) })
}

// loseAnswer returns the failure of a load that sent a form, which the action that is under way ends with.
func (f *frame) loseAnswer(why string) error {
	err := link.Errorf(link.Unknown,
		"A form was sent to %s, and its result did not arrive (%s). It may or may not have "+
			"taken effect, and was not repeated. Check before you send it again.", hostPort(f.navigation.sentTo), why)
	if th := f.tab.thread; th != nil {
		th.lostAnswer = err
	}
	return err
}

// unlessAnswerLost turns the end of a gesture into an unknown outcome if a form that it sent got no answer.
func (a *action) unlessAnswerLost(err error) error {
	lost := a.thread.lostAnswer
	gesture := slices.ContainsFunc(a.Judged, func(e Effect) bool {
		return e.Intent != "read" && e.Intent != "navigate"
	})
	if lost == nil || !gesture && a.Kind != Resume {
		return err
	}
	a.thread.notes = slices.DeleteFunc(a.thread.notes, func(n note) bool { return n.text == lost.Error() })
	return lost
}

// announce tells both the model, in its next result, and whoever watches the screen.
func (th *thread) announce(text string) {
	th.note("%s", text)
	th.status = text
}
