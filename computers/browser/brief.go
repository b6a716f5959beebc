package browser

import (
	"context"
	"net/url"

	"openbot/computers/browser/pagetext"
)

// shownPage is what the next page of a site may have in common with one that was shown.
type shownPage struct {
	host, path string
	lines      []pagetext.Line
}

// abridgeNavigation shortens the outcome's text, which is a new page's first part.
// The same page is whole if it is asked for again, and not if a gesture has reloaded it.
func (a *action) abridgeNavigation(v *view) {
	address, err := url.Parse(v.url)
	if err != nil || !a.Brief {
		return
	}
	last := a.thread.lastPage
	shown := pagetext.FirstPart(v.lines)
	a.thread.lastPage = shownPage{address.Host, address.RequestURI(), shown}
	askedAgain := last.path == address.RequestURI() && (a.Kind == Navigate || a.Kind == SwitchTab)
	if last.host == address.Host && !askedAgain {
		a.out.Text, _ = pagetext.Part(pagetext.NavigationOf(last.lines).Abridge(shown), 0)
	}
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
	a.reportAlerts(now)
	return a.remarkOnFailure(t, t.view, now)
}
