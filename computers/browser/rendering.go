package browser

import (
	"context"
	"time"
)

// rendering is one frame as the page script wrote it.
type rendering struct {
	Text, Title  string
	Status, Next int
	Loading      bool // more of the document is to come
	Alerts       []alert
}

// alert is a message that a live region has shown since the last action began.
type alert struct {
	ID   int // counts up within its document
	Text string
	Gone bool

	in *document
}

// reportAlerts notes the messages that came and went without being read.
func (a *action) reportAlerts(v *view) {
	for _, each := range v.alerts {
		if each.ID <= each.in.lastAlert {
			continue
		}
		each.in.lastAlert = each.ID
		if each.Gone {
			a.thread.note("The page showed this for a moment: %s", each.Text)
		}
	}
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

// numbering tells the page script where a frame's new refs begin, and which of its old ones have arrived.
func (a *action) numbering(f *frame) map[string]int {
	known := 0
	if doc := f.document; doc != nil && len(doc.refs) > 0 {
		known = doc.refs[len(doc.refs)-1].next
	}
	return map[string]int{"first": a.thread.nextRef, "known": known}
}

// renderAhead is the numbering if the frame is worth rendering as soon as a gesture in it has settled, and else nil.
func (a *action) renderAhead(f *frame) map[string]int {
	if last := f.tab.view; a.Quiet || f.parent != nil || len(f.children) > 0 || last == nil || len(last.lines) > aheadLines {
		return nil
	}
	return a.numbering(f)
}

func (a *action) rendering(ctx context.Context, f *frame) (rendering, error) {
	had := a.ahead
	if a.ahead = (ahead{}); had.page == nil || had.of != f.document || len(f.children) > 0 || time.Since(had.at) > aheadLife {
		return ask[rendering](ctx, a.browser, f, "render", a.numbering(f))
	}
	if err := a.permitted(ctx, f); err != nil {
		return rendering{}, err
	}
	return had.page.Value, a.judgeShown(ctx, a.thread, f.addressOf(had.page.URL))
}
