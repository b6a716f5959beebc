package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

func (a *action) effect(intent, address string) Target {
	return Target{Effects: []Effect{{Intent: intent, URL: a.secrets.HideInFact(address)}}}
}

func (a *action) inspectNavigate(context.Context) (Target, error) {
	return Target{Effects: []Effect{{Intent: "navigate", URL: a.URL}}}, checkURL(a.URL)
}

func (a *action) navigate(ctx context.Context) (err error) {
	if err := checkURL(a.URL); err != nil {
		return err
	}
	t := a.thread.active
	if t == nil || a.NewTab {
		if t, err = a.openTab(ctx, a.thread); err != nil {
			return err
		}
	}
	return a.travel(ctx, t, a.URL, func(ctx context.Context) error {
		reply := devtools.Send(t.session, page.Navigate, page.NavigateParams{URL: a.URL})
		result, err := reply.Wait(ctx, func() bool { return t.dialog != nil })
		if result.ErrorText == aborted && !result.IsDownload {
			t.main.endLoad()
		}
		return err
	})
}

// travel starts a load of an address that the server has judged, and reports the page that it leads to.
func (a *action) travel(ctx context.Context, t *tab, address string, start func(context.Context) error) error {
	t.answerDialog(false, "")
	t.grant = canonical(address)
	t.failure = nil
	t.view = nil
	t.lastAlert = alert{}
	t.nagging.leaving = true
	defer func() {
		t.grant = ""
		t.nagging.leaving = false
	}()
	commits := t.main.commits
	from := t.main.url
	a.thread.permit(address)
	t.main.fresh = true
	t.main.due = time.Now()
	a.thread.gesture = nil
	timed, cancel := context.WithTimeout(ctx, a.NavigationTimeout)
	defer cancel()
	if err := start(timed); timed.Err() != nil {
		return a.giveUpLoad(t)
	} else if err != nil && !errors.Is(err, devtools.ErrInterrupted) {
		t.main.endLoad()
		return link.Errorf(link.Invalid, "That address cannot be opened: %v", err)
	}
	if err := a.settle(ctx); err != nil {
		return err
	}
	if err := t.failure; err != nil && t.openChallenge() == nil {
		a.thread.notes = slices.DeleteFunc(a.thread.notes, func(n note) bool { return n.text == notOpened+err.Error() })
		return err
	}
	stayed := t.main.commits == commits && t.main.url == from && canonical(from) != canonical(address)
	if stayed && !t.closed && a.thread.arrivals == a.arrivals {
		a.thread.warn(Miscarried, "That address brought no page, so the tab still shows the one before.")
	}
	return a.report(ctx)
}

func (a *action) giveUpLoad(t *tab) error {
	devtools.Send(t.session, page.StopLoading, cdp.Empty{})
	t.main.endLoad()
	if t.main.navigation.sentTo != "" {
		return t.main.loseAnswer("no answer within " + a.NavigationTimeout.String())
	}
	return link.Errorf(link.Failed, "The page did not load within %v.", a.NavigationTimeout)
}

// historyEntry returns the entry of a tab's history that is some steps away, or nil.
func (t *tab) historyEntry(ctx context.Context, steps int64) (*page.NavigationEntry, error) {
	history, err := devtools.Call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	i := history.CurrentIndex + steps
	if err == nil && i >= 0 && i < int64(len(history.Entries)) && isWeb(history.Entries[i].URL) {
		return history.Entries[i], nil
	}
	return nil, err
}

func (a *action) previous(ctx context.Context) (*page.NavigationEntry, error) {
	t, err := a.thread.tab(0)
	if err != nil {
		return nil, err
	}
	entry, err := t.historyEntry(ctx, -1)
	if entry == nil && err == nil {
		err = link.Errorf(link.Invalid, "This tab has no earlier page.")
	}
	return entry, err
}

func (a *action) inspectBack(ctx context.Context) (Target, error) {
	entry, err := a.previous(ctx)
	if err != nil {
		return Target{}, err
	}
	return a.effect("navigate", entry.URL), nil
}

func (a *action) back(ctx context.Context) error {
	entry, err := a.previous(ctx)
	if err != nil {
		return err
	}
	t := a.thread.active
	if t == nil || a.secrets.HideInFact(entry.URL) != a.Judged[0].URL {
		return errMoved
	}
	return a.travel(ctx, t, entry.URL, func(ctx context.Context) error {
		_, err := devtools.Call(ctx, t.session, page.NavigateToHistoryEntry,
			page.NavigateToHistoryEntryParams{EntryID: entry.ID})
		return err
	})
}

// inspectTabs names no page for a list or a close, which must work whatever the tabs show.
func (a *action) inspectTabs(context.Context) (Target, error) {
	if a.Kind == ListTabs {
		return a.effect("read", ""), nil
	}
	t, err := a.thread.tab(a.Tab)
	if err != nil || a.Kind == CloseTab {
		return a.effect("read", ""), err
	}
	return a.effect("read", t.main.address()), nil
}

func (a *action) listTabs(context.Context) error {
	a.thread.tabsChanged = true
	return nil
}

func (a *action) switchTab(ctx context.Context) error {
	t, err := a.thread.tab(a.Tab)
	if err != nil {
		return err
	}
	if err := a.permitted(ctx, t.main); err != nil {
		return err
	}
	if t.closed {
		return errMoved
	}
	a.thread.activate(t)
	a.thread.tabsChanged = true
	return a.settleAndReport(ctx)
}

func (a *action) closeOneTab(ctx context.Context) error {
	t, err := a.thread.tab(a.Tab)
	if err != nil {
		return err
	}
	wasActive := t == a.thread.active
	a.closeTab(t)
	if !wasActive {
		return nil
	}
	if err := a.settleAndReport(ctx); link.CodeOf(err) == link.Refused {
		a.thread.note("The tab that is now active cannot be shown. %v", err)
	} else if err != nil {
		return err
	}
	return nil
}

func (a *action) inspectAnswer(ctx context.Context) (Target, error) {
	t := a.thread.active
	if t == nil || t.dialog == nil {
		return Target{}, link.Errorf(link.Invalid, "No dialog is open.")
	}
	d := t.dialog
	if err := a.permitted(ctx, d.frame); err != nil {
		return Target{}, err
	}
	effect := a.dialogEffect(d)
	if !a.Accept {
		effect.Intent = "read"
	}
	effects := []Effect{effect}
	effect.Intent = "type"
	if a.Accept && a.Text != "" {
		effects = append(effects, effect)
	}
	return Target{Effects: effects}, nil
}

func (b *browser) dialogEffect(d *dialog) Effect {
	return Effect{
		Intent:  "activate",
		URL:     b.secrets.HideInFact(d.frame.address()),
		Element: Facts{Role: "dialog", Name: b.shown(d.Message, maxFact), Type: d.Type},
	}
}

func (a *action) answer(ctx context.Context) error {
	t := a.thread.active
	if t == nil || t.dialog == nil {
		return errMoved
	}
	a.acted = t.dialog.frame
	t.answerDialog(a.Accept, a.Text)
	return a.settleAndReport(ctx)
}
