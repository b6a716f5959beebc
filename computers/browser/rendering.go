package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// view is a tab's text at one moment, with its frames in their places.
type view struct {
	lines    []pagetext.Line
	sources  []string
	notes    []string
	alerts   []alert
	undrawn  []undrawn
	pictured float64
	looks    string
	status   int
	// incomplete says why the main frame's text is not all of its document, if it is not.
	incomplete string
	url        string
	epoch      int64
	// taken is when it was rendered, or last read further than before, which was at the offset readTo.
	taken  time.Time
	readTo int
	// screened is set once the server has looked through the page for its secrets, since the view was taken.
	screened bool
	// shownText is the page's ShownText, if that was asked for since the view was taken and is yet to be screened.
	shownText string
}

// render reads a tab.
func (a *action) render(ctx context.Context, t *tab) (*view, error) {
	v := &view{url: t.main.url, epoch: a.Epoch}
	if err := a.renderFrame(ctx, t.main, v); err != nil {
		return nil, err
	}
	v.taken = time.Now()
	return v, nil
}

func (a *action) renderFrame(ctx context.Context, f *frame, v *view) error {
	a.introduce(ctx, f)
	doc := f.document
	first := a.thread.nextRef
	r, err := a.rendering(ctx, f)
	if err != nil {
		return err
	}
	if f.document != doc {
		return errMoved
	}
	if r.Next > first {
		doc.refs = append(doc.refs, span{first, r.Next})
		a.thread.nextRef = r.Next
	}
	if f.parent == nil {
		f.tab.title = r.Title
		v.status = r.Status
	}
	v.addSource(a.secrets.HideInURL(f.address()))
	v.noteShortfall(f, r)
	v.undrawn = append(v.undrawn, r.Undrawn...)
	v.pictured += r.Pictured
	v.looks = cmp.Or(v.looks, r.Looks)
	for _, each := range r.Alerts {
		each.in = doc
		v.alerts = append(v.alerts, each)
	}
	for _, line := range pagetext.Parse(r.Text, a.secrets.Hide) {
		if line.Frame == "" {
			v.lines = append(v.lines, line)
		} else if child := a.frames[cdp.FrameID(line.Frame)]; child != nil && child.parent == f {
			a.renderChild(ctx, child, v)
		}
	}
	return nil
}

// noteShortfall records that a frame shows only part of its document, or an error in place of it.
func (v *view) noteShortfall(f *frame, r rendering) {
	var state string
	switch {
	case f.cutOff:
		state = "was cut off while it was loading, so this may be only part of it"
	case r.Loading:
		state = "is still loading, so this is only part of it"
	case f.parent != nil && r.Status >= http.StatusBadRequest:
		state = fmt.Sprintf("was answered with status %d", r.Status)
	default:
		return
	}
	if f.parent == nil {
		v.incomplete = "The page " + state + "."
	} else {
		v.lines = append(v.lines, pagetext.Line{Text: "(The frame here " + state + ".)"})
	}
}

// renderChild puts a frame's text in its place. A page is worth reading without the frames that cannot be.
func (a *action) renderChild(ctx context.Context, f *frame, v *view) {
	ctx, cancel := context.WithTimeout(ctx, frameLimit)
	defer cancel()
	err := a.renderFrame(ctx, f, v)
	switch {
	case link.CodeOf(err) == link.Refused:
		v.notes = append(v.notes, "A frame is left out. "+err.Error())
		fallthrough
	case f.refused && f.commits == 0:
		v.lines = append(v.lines, pagetext.Line{Text: "(A frame that the rules refuse is left out here.)"})
	case f.unreachable || err != nil && f.url != "":
		v.lines = append(v.lines, pagetext.Line{Text: "(A frame here could not be read.)"})
	}
}

func (v *view) addSource(address string) {
	if address != "" && !slices.Contains(v.sources, address) {
		v.sources = append(v.sources, address)
	}
}

// rendering is one frame as the page script wrote it.
type rendering struct {
	Text, Title  string
	Status, Next int
	Loading      bool // more of the document is to come
	Alerts       []alert
	Undrawn      []undrawn
	Pictured     float64 // the square pixels of the viewport that pictures fill
	Looks        string  // "canvas" or "style" if that has changed since the last action began
}

// alert is a message that a live region has shown since the last action began.
type alert struct {
	ID   int // counts up within its document
	Text string
	Gone bool
	URL  string // of the page as it came, if it was announced then

	in *document
}

// ahead is a rendering that came with the end of a gesture, which saves a trip into the page.
type ahead struct {
	page *answer[rendering]
	of   *document
	at   time.Time
}

const (
	// aheadLines is the longest page that is rendered before it is known whether the gesture leaves it.
	aheadLines = 200
	// aheadLife is about one trip. After any longer wait the page is read again.
	aheadLife = time.Millisecond
)

// renderOptions tell the page script where a frame's new refs begin, and which of its old ones have arrived.
type renderOptions struct {
	First     int  `json:"first"`
	Known     int  `json:"known"`
	Addresses bool `json:"addresses,omitempty"`
}

func (a *action) numbering(f *frame) *renderOptions {
	known := 0
	if doc := f.document; doc != nil && len(doc.refs) > 0 {
		known = doc.refs[len(doc.refs)-1].next
	}
	return &renderOptions{First: a.thread.nextRef, Known: known, Addresses: a.withAddresses}
}

// renderAhead is the numbering if the frame is worth rendering as soon as a gesture in it has settled, and else nil.
func (a *action) renderAhead(f *frame) *renderOptions {
	if last := f.tab.view; a.Quiet || f.parent != nil || len(f.children) > 0 || last == nil ||
		len(last.lines) > aheadLines {
		return nil
	}
	return a.numbering(f)
}

func (a *action) rendering(ctx context.Context, f *frame) (rendering, error) {
	had := a.ahead
	a.ahead = ahead{}
	if had.page == nil || had.of != f.document || len(f.children) > 0 ||
		time.Since(had.at) > aheadLife {
		return ask[rendering](ctx, a.browser, f, "render", a.numbering(f))
	}
	if err := a.permitted(ctx, f); err != nil {
		return rendering{}, err
	}
	return had.page.Value, a.judgeShown(ctx, a.thread, f.addressOf(had.page.URL))
}
