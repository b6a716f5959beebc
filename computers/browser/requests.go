package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

const (
	// maxExchanges bounds the requests that a tab keeps for its next outcome.
	maxExchanges = 200
	// maxRequestNotes is how many requests one outcome names.
	maxRequestNotes = 5
	// slowBody is the age at which an answer that is still arriving is worth a note: an action has waited in vain.
	slowBody = 4 * time.Second
	// emptyErrorPage is how Chromium fails a document that has an error status and no body.
	emptyErrorPage = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"
)

// exchange is a fetch or XHR whose end the thread may need to hear of.
type exchange struct {
	id          network.RequestID
	method, url string
	frame       *frame
	commits     int // the frame's count when it was sent
	began       time.Time
	caused      bool // an action led to it
	onLoad      bool // it is part of a new page's start

	status   int
	failure  string // the network's error
	finished bool
	toldOut  bool // an outcome has said that it is still out
	// cause is the proxy's account of a failure, if it has one.
	cause error
}

// requestLog is what a tab's scripts have asked of servers since the thread's last outcome.
type requestLog struct {
	announced map[string]int // the addresses that an action is about to request
	exchanges []*exchange
	told      map[string]bool // the failures of background requests that the page has been reported for
}

// networkEvent is the little that is needed of the events of a request.
type networkEvent struct {
	ID        network.RequestID    `json:"requestId"`
	Type      network.ResourceType `json:"type"`
	FrameID   cdp.FrameID          `json:"frameId"`
	LoaderID  cdp.LoaderID         `json:"loaderId"`
	ErrorText string               `json:"errorText"`
	Request   struct {
		URL    string `json:"url"`
		Method string `json:"method"`
	} `json:"request"`
	Response struct {
		Status int `json:"status"`
	} `json:"response"`
}

// followRequests keeps track of how requests end: those of scripts, and those for documents.
func (b *browser) followRequests() {
	on := func(method string, handle func(*tab, *networkEvent)) {
		devtools.On(b.Conn, cdp.Event[networkEvent]{Method: method}, func(s devtools.Session, e *networkEvent) {
			if t := b.owned(s); t != nil {
				handle(t, e)
			}
		})
	}
	on(network.RequestWillBeSent.Method, func(t *tab, e *networkEvent) {
		if e.LoaderID == "" {
			delete(t.scripts, e.ID) // a worker's script, whose end only the worker hears
		}
		b.beginExchange(t, e)
	})
	on(network.ResponseReceived.Method, func(t *tab, e *networkEvent) {
		if x := t.requests.find(e.ID); x != nil {
			x.status = e.Response.Status
		} else if f := b.frames[e.FrameID]; f != nil && e.Type == network.ResourceTypeDocument {
			f.answer = documentAnswer{e.ID, e.Response.Status}
		}
	})
	on(network.LoadingFinished.Method, func(t *tab, e *networkEvent) {
		if x := t.requests.find(e.ID); x != nil {
			x.finished = true
		}
	})
	on(network.LoadingFailed.Method, func(t *tab, e *networkEvent) {
		if x := t.requests.find(e.ID); x != nil {
			x.finished = true
			x.failure = e.ErrorText
			if e.ErrorText != aborted && x.status == 0 {
				x.cause = b.proxyFailure(x.url)
			}
		} else if e.Type == network.ResourceTypeDocument {
			b.failDocument(t, e)
		}
	})
}

// documentAnswer is the status of a frame's latest request for a document.
type documentAnswer struct {
	id     network.RequestID
	status int
}

// failDocument notes a document that broke off, and the status of one that had nothing to show.
func (b *browser) failDocument(t *tab, e *networkEvent) {
	for _, f := range t.main.all() {
		if f.shownLoad == cdp.LoaderID(e.ID) && !f.unreachable {
			f.cutOff = true
			f.tell("brokeOff", nil)
		}
	}
	f := t.main
	isEmpty := e.ErrorText == emptyErrorPage && f.answer.id == e.ID
	if isEmpty && b.proxyFailure(f.requested) == nil && !t.isChallenged() {
		t.failure = link.Errorf(link.Failed, "%s answered with status %d and an empty page.",
			b.secrets.HideInURL(f.requested), f.answer.status)
	}
}

// announce notes that an action is about to lead to a request.
func (log *requestLog) announce(address string) {
	if log.announced == nil || len(log.announced) >= maxExchanges {
		log.announced = map[string]int{}
	}
	log.announced[address]++
}

func (log *requestLog) find(id network.RequestID) *exchange {
	for _, x := range slices.Backward(log.exchanges) {
		if x.id == id {
			return x
		}
	}
	return nil
}

// beginExchange follows what an action led to, and whatever else a page writes to its own site,
// such as a late autosave.
func (b *browser) beginExchange(t *tab, e *networkEvent) {
	log := &t.requests
	f := b.frames[e.FrameID]
	byScript := e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeXHR
	if !byScript || f == nil || !isWeb(e.Request.URL) || log.find(e.ID) != nil {
		return
	}
	x := &exchange{
		id: e.ID, method: e.Request.Method, url: e.Request.URL, frame: f, commits: f.commits, began: time.Now(),
		caused: log.announced[e.Request.URL] > 0, onLoad: !f.actedOn,
	}
	if x.caused {
		log.announced[x.url]--
	} else if !x.writes() || !x.sameSite() {
		return
	}
	if len(log.exchanges) >= maxExchanges {
		harmless := slices.IndexFunc(log.exchanges, func(old *exchange) bool { return !old.caused || old.succeeded() })
		log.exchanges = slices.Delete(log.exchanges, max(harmless, 0), max(harmless, 0)+1)
	}
	log.exchanges = append(log.exchanges, x)
}

func (x *exchange) writes() bool {
	return x.method != http.MethodGet && x.method != http.MethodHead && x.method != http.MethodOptions
}

func (x *exchange) sameSite() bool { return siteOf(x.url) == siteOf(x.frame.address()) }

func siteOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(u.Hostname())
	return cmp.Or(site, u.Hostname())
}

// succeeded allows for an abort after the status, which is how Chromium ends an answer whose body nobody reads.
func (x *exchange) succeeded() bool {
	return x.status > 0 && x.status < http.StatusBadRequest && (x.failure == "" || x.failure == aborted)
}

// abandoned says whether the document that sent the request has gone.
func (x *exchange) abandoned() bool { return x.frame.commits != x.commits || x.frame.document == nil }

// ending says how the request stands, if that is news, and whether that is a setback.
func (x *exchange) ending() (news string, setback Setback) {
	switch {
	case x.status >= http.StatusBadRequest:
		return strings.TrimSpace(fmt.Sprintf("failed with status %d %s", x.status, http.StatusText(x.status))),
			Miscarried
	case x.failure != "" && x.failure != aborted && x.status > 0:
		return fmt.Sprintf("got status %d, but its answer broke off (%s)", x.status, x.failure), Miscarried
	case x.cause != nil && link.CodeOf(x.cause) == link.Refused:
		return "was refused, and not sent: " + strings.TrimSuffix(x.cause.Error(), "."), Miscarried
	case x.failure != "" && x.failure != aborted && x.writes():
		why := inWords(x.failure, x.cause)
		return fmt.Sprintf("failed with no answer (%s), so whether it took effect is not known", why), Miscarried
	case x.failure != "" && x.failure != aborted:
		return fmt.Sprintf("failed with no answer (%s)", inWords(x.failure, x.cause)), Miscarried
	case !x.caused:
		return "", 0
	case x.status == 0 && (x.finished || x.abandoned()):
		if x.writes() && x.sameSite() {
			return "was given up by the page before an answer came, so whether it took effect is not known", 0
		}
		return "", 0
	case x.status == 0 && !x.toldOut && x.writes():
		return "has no answer yet. Do not send it again: use computer_wait or computer_read to see how it ends",
			Unanswered
	case x.status == 0 && !x.toldOut:
		return "has no answer yet, so the page may be incomplete. Use computer_wait or computer_read", 0
	case x.status > 0 && x.toldOut && x.writes():
		return fmt.Sprintf("has now been answered with status %d", x.status), 0
	case x.status > 0 && !x.finished && !x.abandoned() && time.Since(x.began) > slowBody &&
		time.Since(x.began) < 2*slowBody:
		return fmt.Sprintf("got status %d, and its answer is still arriving", x.status), 0
	}
	return "", 0
}

// reportRequests notes the requests of the thread's tabs that failed or are still out.
func (a *action) reportRequests(ctx context.Context) {
	var notes []note
	for _, t := range slices.Clone(a.thread.tabs) {
		exchanges := slices.Clone(t.requests.exchanges)
		for i, x := range exchanges {
			if a.thread.outgoing.withheld[x.id] {
				x.forgetIfOver(&t.requests)
				continue
			}
			n := t.requests.noteOn(x, exchanges[i+1:])
			x.toldOut = x.status == 0 && t.dialog == nil
			x.forgetIfOver(&t.requests)
			if n.text != "" && !slices.Contains(notes, n) && a.permitted(ctx, x.frame) == nil {
				notes = append(notes, n)
			}
		}
	}
	slices.SortStableFunc(notes, func(x, y note) int { return int(y.setback - x.setback) })
	for _, n := range notes[:min(len(notes), maxRequestNotes)] {
		a.thread.warn(n.setback, "%s", n.text)
	}
	if more := len(notes) - maxRequestNotes; more > 0 {
		a.thread.note("%d more requests failed or are still out.", more)
	}
}

func (x *exchange) forgetIfOver(log *requestLog) {
	if x.finished || x.status > 0 || x.abandoned() {
		log.exchanges = slices.DeleteFunc(log.exchanges, func(each *exchange) bool { return each == x })
	}
}

// noteOn words the news of a request. Pages fail at much that does not matter, such as
// counting visitors, so only what a gesture asked of the site or wrote anywhere is a setback.
func (log *requestLog) noteOn(x *exchange, later []*exchange) note {
	news, setback := x.ending()
	if news == "" || x.onLoad && !x.sameSite() && x.status == 0 && x.writes() {
		return note{}
	}
	// The query is left out: it is long, and may hold tokens.
	address, _, _ := strings.Cut(x.url, "?")
	text := fmt.Sprintf("The page's request %s %s %s.", x.method, address, news)
	retried := slices.ContainsFunc(later, func(y *exchange) bool {
		return y.caused && y.method == x.method && y.url == x.url && y.succeeded()
	})
	switch {
	case !x.caused && log.told[text]:
		return note{}
	case !x.caused:
		if log.told == nil || len(log.told) >= maxExchanges {
			log.told = map[string]bool{}
		}
		log.told[text] = true
		return note{text: text}
	case retried && setback == Miscarried:
		return note{text: text + " A later one to the same address succeeded."}
	case x.onLoad || !x.sameSite() && (!x.writes() || x.status == 0):
		return note{text: text}
	}
	return note{text, setback}
}

// followTraffic keeps the proxy's table of requests up to date.
func (b *browser) followTraffic() {
	type leaving struct {
		request
		Request struct {
			URL    string `json:"url"`
			Method string `json:"method"`
		} `json:"request"`
		Redirect *struct{} `json:"redirectResponse"`
	}
	devtools.On(b.Conn, cdp.Event[leaving]{Method: network.RequestWillBeSent.Method},
		func(_ devtools.Session, e *leaving) {
			f := b.frames[e.FrameID]
			if f == nil || e.Type == network.ResourceTypeDocument {
				return
			}
			if e.Redirect == nil && b.Traffic.Has(e.ID) {
				return // it has left already, and may have been answered
			}
			if f.tab.thread == nil || !f.tab.thread.outgoing.withheld[e.ID] {
				b.beginRequest(e.ID, f, e.Request.Method, e.Request.URL, false)
			}
		})
	b.Traffic.Follow(b.Conn)
}

func (b *browser) beginRequest(id network.RequestID, f *frame, method, address string, document bool) {
	commits := f.commits
	b.Traffic.Begin(id, hostPort(address), isWrite(method), func() bool {
		since := f.commits - commits
		return b.frames[f.id] != f || since > 1 || since == 1 && !document
	})
}
