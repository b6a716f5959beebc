package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// view is a tab's text at one moment, with its frames in their places.
type view struct {
	lines   []pagetext.Line
	sources []string
	notes   []string
	alerts  []alert
	status  int
	// incomplete says why the main frame's text is not all of its document, if it is not.
	incomplete string
	url        string
	epoch      int64
	taken      time.Time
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
	doc, first := f.document, a.thread.nextRef
	r, err := a.rendering(ctx, f)
	if err != nil {
		return err
	}
	if f.document != doc {
		return errMoved
	}
	if r.Next > first {
		doc.refs, a.thread.nextRef = append(doc.refs, span{first, r.Next}), r.Next
	}
	if f.parent == nil {
		f.tab.title, v.status = r.Title, r.Status
	}
	v.addSource(a.secrets.HideInURL(f.address()))
	v.noteShortfall(f, r)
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

// look renders the active tab and makes that what the thread was last shown.
// Both views are nil if there is no tab, or a dialog is in the way.
func (a *action) look(ctx context.Context) (before, now *view, err error) {
	for range maxRounds {
		t := a.thread.active
		if t == nil || t.dialog != nil {
			return nil, nil, nil
		}
		if now, err = a.render(ctx, t); err == nil {
			before, t.view, a.out.Sources = t.view, now, now.sources
			return before, now, a.remark(t, before, now)
		}
		if !interrupted(err) {
			return nil, nil, err
		}
		// The news of what replaced the document may still be on its way.
		doc := t.main.document
		a.Within(ctx, 100*time.Millisecond, func() bool { return t.main.document != doc || t.dialog != nil })
		if err := a.settle(ctx); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, link.Errorf(link.Failed, "The page keeps reloading, and could not be read.")
}

// remark notes what is amiss with a page, when it is first seen.
func (a *action) remark(t *tab, before, now *view) error {
	a.reportAlerts(now)
	for _, note := range now.notes {
		if before == nil || !slices.Contains(before.notes, note) || a.Kind == Read || a.Kind == Snapshot {
			a.thread.note("%s", note)
		}
	}
	if now.status == http.StatusForbidden {
		if err := a.proxyFailure(t.main.url); link.CodeOf(err) == link.Refused {
			return err
		}
	}
	if now.incomplete != "" && (before == nil || before.incomplete != now.incomplete || a.Kind == Read || a.Kind == Snapshot) {
		a.out.Cut = true
		a.thread.warn(Miscarried, "%s", now.incomplete)
	}
	if t.main.unreachable && t.failure != nil {
		a.thread.warn(Miscarried, "%v", t.failure)
	} else if before == nil && now.status >= http.StatusBadRequest {
		a.thread.warn(Miscarried, "The site answered with status %d.", now.status)
	}
	return nil
}

// report puts into the outcome what an action changed, or the new page.
func (a *action) report(ctx context.Context) error {
	if t := a.thread.active; t != nil && t.choices != nil {
		a.thread.warn(NoEffect, "That is a select: pick from it with computer_select.")
	} else if t != nil && t.picker != nil {
		a.thread.warn(NoEffect, "That opens a file picker: give it files with computer_upload.")
	}
	if t := a.thread.active; a.Quiet {
		if t != nil && t.view != nil {
			t.view.taken = time.Time{}
		}
		return nil
	}
	before, now, err := a.look(ctx)
	switch {
	case errors.Is(err, errHung):
		return link.Errorf(link.Failed, "This was done, but the page then stopped responding.")
	case err != nil && ctx.Err() == nil && slices.Contains([]Kind{Click, Key, Type, Fill, Select, Drag, Upload, Answer}, a.Kind):
		return link.Errorf(link.CodeOf(err), "This was done, but the page cannot be shown. %v", err)
	case now == nil || err != nil:
		return err
	}
	if before != nil {
		if changes, ok := pagetext.Changes(before.lines, now.lines); ok {
			a.out.Text = changes
			a.markCut(now.lines)
			return nil
		}
	}
	a.showPage(now.lines, 0)
	return nil
}

func (a *action) showPage(lines []pagetext.Line, offset int) {
	a.out.NewPage = true
	a.out.Text, a.out.NextOffset = pagetext.Part(lines, offset)
	a.markCut(lines)
}

// markCut records whether the outcome's text, which is drawn from lines, has only part of a field's value.
func (a *action) markCut(lines []pagetext.Line) {
	for _, line := range lines {
		if slices.ContainsFunc(line.Controls, pagetext.Control.HasLongValue) && strings.Contains(a.out.Text, line.Text) {
			a.out.Cut = true
		}
	}
}

// outcome completes an action's result with the state of its thread.
func (a *action) outcome(ctx context.Context) Outcome {
	th, out := a.thread, &a.out
	if t := th.active; t != nil {
		a.reportDialog(ctx, t)
		if out.URL = a.shownURL(t); a.permitted(ctx, t.main) == nil {
			out.Title = a.shown(t.title, maxFact)
		}
	}
	if out.NextRef = th.nextRef; a.Quiet && a.Kind == Screenshot {
		return *out
	}
	if th.tabsChanged {
		th.tabsChanged = false
		tabs := slices.Clone(th.tabs)
		out.Tabs = a.shownTabs(th)
		for i, t := range tabs {
			if a.permitted(ctx, t.main) != nil {
				out.Tabs[i].Title = ""
			}
		}
	}
	out.Downloads = a.finishedDownloads(ctx)
	a.reportRequests(ctx)
	for _, note := range th.notes {
		out.Notes, out.Setback = append(out.Notes, a.shown(note.text, maxMessage)), max(out.Setback, note.setback)
	}
	th.notes = nil
	return *out
}
