package browser

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

// look renders the active tab and makes that what the thread was last shown.
// Both views are nil if there is no tab, or a dialog is in the way.
func (a *action) look(ctx context.Context) (before, now *view, err error) {
	for range maxRounds {
		t := a.thread.active
		if t == nil || t.dialog != nil {
			return nil, nil, nil
		}
		if now, err = a.render(ctx, t); err == nil {
			before = t.view
			t.view = now
			a.out.Sources = now.sources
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
	a.reportAlerts(t, now)
	a.remarkOnUnread(before, now)
	for _, note := range now.notes {
		if before == nil || !slices.Contains(before.notes, note) || a.Kind == Read || a.Kind == Snapshot {
			a.thread.note("%s", note)
		}
	}
	return a.remarkOnFailure(t, before, now)
}

// remarkOnFailure notes that a page has not arrived, or only in part.
func (a *action) remarkOnFailure(t *tab, before, now *view) error {
	if now.status == http.StatusForbidden {
		if err := a.proxyFailure(t.main.url); link.CodeOf(err) == link.Refused {
			return err
		}
	}
	if now.incomplete != "" && (before == nil || before.incomplete != now.incomplete || a.Kind == Read ||
		a.Kind == Snapshot) {
		a.out.Cut = true
		a.thread.warn(Miscarried, "%s", now.incomplete)
	}
	if t.main.unreachable && t.failure != nil {
		a.thread.warn(Miscarried, "%v", t.failure)
	} else if before == nil && now.status >= http.StatusBadRequest {
		a.thread.warn(Miscarried, "The site answered with status %d.", now.status)
		if c := t.openChallenge(); c != nil && !c.answering {
			a.thread.note("%s", c.advice())
		}
	}
	return nil
}

// remarkOnUnread notes what the text of a page leaves out: rows that are not drawn, and pictures.
func (a *action) remarkOnUnread(before, now *view) {
	if a.Kind == Extract || a.Kind == Screenshot || a.Kind == Read && (a.Query != "" || a.Ref != "") {
		return
	}
	asked := before == nil || a.Kind == Read || a.Kind == Snapshot
	for _, each := range now.undrawn {
		if asked || a.Kind == Scroll || !slices.ContainsFunc(before.undrawn, each.isSame) {
			a.out.Cut = true
			a.thread.note("%[1]s draws only %[2]s. computer_read with a query searches them all, and with ref %[1]s "+
				"gives them all. computer_save_data saves them.", each.Ref, each.Amount)
		}
	}
	const much = Width * Height / 4
	if now.pictured > much && (asked || before.pictured <= much) {
		a.thread.note("Much of this page is pictures or a canvas, which text cannot show. computer_screenshot does.")
	}
}

// changesOfLooks stand in for pagetext.Unchanged, by what the page script has seen change.
var changesOfLooks = map[string]string{
	"canvas": "(No text changed, but a canvas was drawn on. computer_screenshot shows it.)",
	"style":  "(No text changed, but colours or shapes did. computer_screenshot shows them.)",
}

// reportAlerts notes the messages that came and went without being read.
func (a *action) reportAlerts(t *tab, v *view) {
	if last := t.lastAlert; last.in != nil && last.in != t.main.document {
		t.lastAlert = alert{}
		if last.ID > last.in.lastAlert && a.thread.permitted[canonical(last.URL)] {
			v.addSource(a.secrets.HideInURL(last.URL))
			a.out.Sources = v.sources
			a.thread.note("Before it was left, the page said: %s", last.Text)
		}
	}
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

// report puts into the outcome what an action changed, or the new page.
func (a *action) report(ctx context.Context) error {
	if t := a.thread.active; t != nil && t.choices != nil {
		a.thread.warn(NoEffect, "That is a select: pick from it with computer_select.")
	} else if t != nil && t.picker != nil {
		a.thread.warn(NoEffect, "That opens a file picker: give it files with computer_upload.")
	}
	if t := a.thread.active; a.Quiet || a.holding() {
		if t != nil && t.view != nil {
			t.view.taken = time.Time{}
		}
		if t != nil && a.Checked && !a.holding() {
			return a.check(ctx, t)
		}
		return nil
	}
	before, now, err := a.look(ctx)
	switch {
	case errors.Is(err, errHung):
		return link.Errorf(link.Failed, "This was done, but the page then stopped responding.")
	case err != nil && ctx.Err() == nil &&
		slices.Contains([]Kind{Click, Key, Type, Fill, Select, SelectText, Drag, Upload, Answer}, a.Kind):
		return link.Errorf(link.CodeOf(err), "This was done, but the page cannot be shown. %v", err)
	case now == nil || err != nil:
		return err
	}
	if before != nil {
		if changes, ok := pagetext.Changes(before.lines, now.lines); ok {
			if changes == pagetext.Unchanged && now.looks != "" {
				changes = changesOfLooks[now.looks]
			}
			a.out.Text = changes
			a.markCut(now.lines)
			return nil
		}
	}
	a.showPage(now.lines, 0)
	a.abridge(now)
	return nil
}

func (a *action) showPage(lines []pagetext.Line, offset int) {
	a.out.NewPage = true
	a.out.Text, a.out.NextOffset = pagetext.Part(lines, offset)
	if offset == 0 && a.out.NextOffset > 0 {
		a.out.Outline = pagetext.Outline(lines, a.out.NextOffset)
	}
	a.markCut(lines)
}

// markCut records whether the outcome's text, which is drawn from lines, has only part of a field's value.
func (a *action) markCut(lines []pagetext.Line) {
	for _, line := range lines {
		if slices.ContainsFunc(line.Controls, pagetext.Control.HasLongValue) &&
			strings.Contains(a.out.Text, line.Text) {
			a.out.Cut = true
		}
	}
}

// outcome completes an action's result with the state of its thread.
func (a *action) outcome(ctx context.Context) Outcome {
	th, out := a.thread, &a.out
	if t := th.active; t != nil {
		a.reportDialog(ctx, t)
		out.URL = a.shownURL(t)
		if a.permitted(ctx, t.main) == nil {
			out.Title = a.shown(t.title, maxFact)
		}
	}
	out.NextRef = th.nextRef
	if a.Quiet && a.Kind == Screenshot {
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
	a.servePlatform(ctx)
	out.Downloads = a.finishedDownloads(ctx)
	a.reportRequests(ctx)
	for _, note := range th.notes {
		out.Notes = append(out.Notes, a.shown(note.text, maxMessage))
		out.Setback = max(out.Setback, note.setback)
	}
	th.notes = nil
	return *out
}

// The most characters of a page's own text in a fact or a title, and in a message.
const (
	maxFact    = 500
	maxMessage = 2000
)

// shown makes a page's text fit to leave the browser.
func (b *browser) shown(text string, limit int) string {
	return pagetext.Clip(pagetext.Defuse(b.secrets.Hide(text)), limit)
}

// shownURL is the address of a tab. A page with none of its own goes by the one that it came from.
func (b *browser) shownURL(t *tab) string {
	if address := t.main.address(); address != "" {
		return pagetext.Clip(b.secrets.HideInURL(address), maxMessage)
	}
	return "about:blank"
}

func (b *browser) shownTabs(th *thread) []Tab {
	tabs := make([]Tab, len(th.tabs))
	for i, t := range th.tabs {
		tabs[i] = Tab{ID: t.id, URL: b.shownURL(t), Title: b.shown(t.title, maxFact), Active: t == th.active}
	}
	return tabs
}

// shownPage is what the next page of a site may have in common with one that was shown.
type shownPage struct {
	host, path string
	lines      []pagetext.Line
}

// abridge shortens the outcome's text, which is a new page's first part.
// The same page is whole if it is asked for again, and not if a gesture has reloaded it.
func (a *action) abridge(v *view) {
	address, err := url.Parse(v.url)
	if err != nil || !a.Brief {
		return
	}
	last := a.thread.lastPage
	shown := pagetext.FirstPart(v.lines)
	a.thread.lastPage = shownPage{address.Host, address.RequestURI(), shown}
	askedAgain := last.path == address.RequestURI() && (a.Kind == Navigate || a.Kind == SwitchTab)
	if last.host == address.Host && !askedAgain {
		shown = pagetext.NavigationOf(last.lines).Abridge(shown)
	}
	a.out.Text, _ = pagetext.Part(pagetext.Condense(shown), 0)
}

// check looks at a page that is not shown, and notes its alerts and whether it has failed to arrive.
func (a *action) check(ctx context.Context, t *tab) error {
	if t.dialog != nil {
		return nil
	}
	now, err := a.render(ctx, t)
	if err != nil {
		return ctx.Err() // the next action finds out
	}
	t.checked = now
	a.out.Sources = now.sources
	// The page may be left before it is read, so those that still show are told too.
	for _, each := range now.alerts {
		if each.ID > each.in.lastAlert && !each.Gone {
			a.thread.note("On the way, the page said: %s", each.Text)
		}
	}
	a.reportAlerts(t, now)
	return a.remarkOnFailure(t, t.view, now)
}
