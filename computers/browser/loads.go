package browser

import (
	"errors"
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
		if f == nil || f.tab.thread == nil || !loadable(e.URL) {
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
		go b.Do(func() { b.judgeRequest(e) })
	})
	// The full browser would ask for a password in a window that nobody can see.
	devtools.On(b.Conn, fetch.AuthRequired, func(s devtools.Session, e *fetch.EventAuthRequired) {
		devtools.Send(s, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{
			RequestID: e.RequestID, AuthChallengeResponse: &fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth},
		})
	})
	devtools.On(b.Conn, cdp.Event[request]{Method: network.RequestWillBeSent.Method}, func(_ devtools.Session, e *request) {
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
	f.loader, f.due, f.touched = loader, time.Time{}, time.Now()
	f.popupArrived()
}

func (f *frame) endLoad() {
	f.loader, f.due = "", time.Time{}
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
	f.loader, f.due = "", time.Now()
	var failure error
	switch {
	case reason == aborted:
		return
	case reason == "net::ERR_CACHE_MISS":
		failure = link.Errorf(link.Failed, notStored)
	case b.mayHaveSent(f, reason):
		failure = f.loseAnswer(reason)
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
	return link.Errorf(link.Failed, "%s could not be opened (%s).", b.secrets.HideInURL(address), reason)
}

func (b *browser) proxyFailure(address string) error {
	if b.Failure == nil {
		return nil
	}
	return b.Failure(hostPort(address))
}
