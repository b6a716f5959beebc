package browser

import (
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/page"

	"openbot/computers/link"
)

// Chromium sends a form again when its result is reloaded, and when its connection ends with no answer.
// This file stops the first, and reports the second, which the proxy stops.

// ErrUnanswered is in the error that Config.Failure gives for a connection that ended while a write was on it.
var ErrUnanswered = errors.New("what was sent may have arrived, so check before you send it again")

const (
	notRepeated = "This page is the result of a form, and reloading it would send that again, so the reload was stopped. " +
		"To see what is new, follow a link or open an address."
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
	"net::ERR_CERT_", "net::ERR_TUNNEL_", "net::ERR_PROXY_", "net::ERR_UNSAFE_PORT", "net::ERR_SSL_VERSION_", "net::ERR_BLOCKED_BY_C",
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
	err := link.Errorf(link.Unknown, "A form was sent to %s, and its result did not arrive (%s). It may or may not have "+
		"taken effect, and was not sent again. Check before you send it again.", hostPort(f.navigation.sentTo), why)
	if th := f.tab.thread; th != nil {
		th.lostAnswer = err
	}
	return err
}

// unlessAnswerLost turns the end of a gesture into an unknown outcome if a form that it sent got no answer.
func (a *action) unlessAnswerLost(err error) error {
	lost := a.thread.lostAnswer
	gesture := slices.ContainsFunc(a.Judged, func(e Effect) bool { return e.Intent != "read" && e.Intent != "navigate" })
	if lost == nil || !gesture {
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
