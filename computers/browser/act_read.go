package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"

	"openbot/computers/browser/pagetext"
	"openbot/computers/link"
)

const (
	snapshotPart = 200
	// waitLook is how often a wait looks unprompted: text also comes and goes by style alone, which no event announces.
	waitLook = time.Second
	maxWait  = 2 * time.Minute
	// viewLife is how long a view serves for the further parts of a page, so that they fit together.
	viewLife = 3 * time.Second
)

// inspectPage is for actions that only look. One with a ref falls on that element.
func (a *action) inspectPage(ctx context.Context) (Target, error) {
	if a.Ref != "" && (a.Kind == Scroll || a.Kind == Screenshot) {
		return a.inspectElement(ctx)
	}
	t, err := a.thread.tab(0)
	if err != nil {
		return Target{}, err
	}
	return a.effect("read", t.main.address()), a.permitted(ctx, t.main)
}

// page returns the active tab. An alert that the thread has been told of has only one answer, and gets it.
func (a *action) page() (*tab, error) {
	t, err := a.thread.tab(0)
	if err == nil && t.dialog != nil && t.dialog.reported && t.dialog.Type == string(page.DialogTypeAlert) {
		t.answerDialog(true, "")
	}
	return t, err
}

// keptView returns the view that serves a request for a further part, if there is one below an age.
func (t *tab) keptView(request Request, age time.Duration) *view {
	v := t.view
	if request.Offset == 0 || v == nil || t.dialog != nil {
		return nil
	}
	if v.epoch != request.Epoch || v.url != t.main.url || time.Since(v.taken) >= age {
		return nil
	}
	return v
}

// current returns the page as it is now, or nil if a dialog is in the way.
func (a *action) current(ctx context.Context) (*view, error) {
	t, err := a.page()
	if err != nil {
		return nil, err
	}
	if v := t.keptView(a.Request, viewLife); v != nil {
		if a.Kind == Read {
			v.screened = true
			v.shownText = ""
		}
		// Reading on keeps the view alive, or a long page would be rendered again and again.
		if a.Offset > v.readTo {
			v.readTo = a.Offset
			v.taken = time.Now()
		}
		a.out.Sources = v.sources
		return v, nil
	}
	if err := a.settle(ctx); err != nil {
		return nil, err
	}
	_, now, err := a.look(ctx)
	return now, err
}

func (a *action) read(ctx context.Context) error {
	if a.Changes {
		return a.settleAndReport(ctx)
	}
	v, err := a.current(ctx)
	if v == nil {
		return err
	}
	if v, err = a.addAddresses(ctx, v); err != nil {
		return err
	}
	lines := v.lines
	switch {
	case a.Ref != "":
		if lines, err = a.readWithin(ctx, v); lines == nil || err != nil {
			return err
		}
	case a.Query != "":
		if lines, err = a.search(ctx, v); err != nil {
			return err
		}
	}
	a.showPage(lines, a.Offset)
	if a.out.Text == "" && a.Offset > 0 {
		a.thread.note("The offset is past the end of the page.")
	}
	return nil
}

// addAddresses renders the page again with the addresses of its links, if the Read asks
// for them. That view is not kept, so that the addresses are not taken for changes.
func (a *action) addAddresses(ctx context.Context, v *view) (*view, error) {
	if t := a.thread.active; t != nil && (a.Addresses || a.Ref != "") {
		a.withAddresses = true
		defer func() { a.withAddresses = false }()
		return a.render(ctx, t)
	}
	return v, nil
}

// readWithin shows one control with nothing cut, or else returns the whole text of a box.
func (a *action) readWithin(ctx context.Context, v *view) ([]pagetext.Line, error) {
	f, err := a.thread.frameOf(a.Ref)
	if err != nil {
		return nil, err
	}
	lists, err := ask[listsOf](ctx, a.browser, f, "undrawnOf", a.Ref)
	if err != nil {
		return nil, err
	}
	if c, ok := pagetext.ControlAt(v.lines, a.Ref); lists.Own == "" && c.Role != pagetext.ScrollBox {
		if !ok {
			return nil, link.Errorf(link.Stale, "%.20s is not on the page. Read the page again for current refs.",
				a.Ref)
		}
		a.out.Text, a.out.NextOffset = c.Whole(a.Query, a.Offset)
		return nil, nil
	}
	text, err := a.wholeText(ctx, v, f, a.Ref)
	if err != nil {
		return nil, err
	}
	a.noteDoubt(text.doubt)
	lines := pagetext.Lines(text.lines)
	if a.Query != "" {
		lines = pagetext.Find(lines, a.Query)
		if lines == nil {
			a.thread.note("Nothing in %s matches the query.", a.Ref)
		}
	}
	return lines, nil
}

func (a *action) snapshot(ctx context.Context) error {
	a.out.Elements = []Element{}
	v, err := a.current(ctx)
	if v == nil {
		return err
	}
	controls := pagetext.Controls(v.lines, a.Query)
	size := 0
	for i, whole := range controls[min(a.Offset, len(controls)):] {
		if i == snapshotPart || size > pagetext.PartSize {
			a.out.NextOffset = a.Offset + i
			break
		}
		c, cut := whole.Abridged()
		size += len(c.Value)
		a.out.Cut = a.out.Cut || whole.HasLongValue()
		e := Element{
			Ref:      c.Ref,
			Role:     c.Role,
			Name:     c.Name,
			Value:    c.Value,
			Disabled: c.Is("disabled"),
			Options:  c.Options,
			Cut:      cut,
		}
		if c.Is("checked") || c.Is("unchecked") {
			e.Checked = new(c.Is("checked"))
		}
		a.out.Elements = append(a.out.Elements, e)
	}
	return nil
}

// wait looks at the page as the model would see it, so that it cannot be used to guess at a secret.
func (a *action) wait(ctx context.Context) error {
	t, err := a.page()
	if err != nil {
		return err
	}
	if a.Ms > 0 {
		a.Within(ctx, time.Duration(a.Ms)*time.Millisecond, func() bool { return t.dialog != nil })
		return a.settleAndReport(ctx)
	}
	limit := min(cmp.Or(time.Duration(max(a.TimeoutMs, 0))*time.Millisecond, a.ActionTimeout), maxWait)
	for {
		t = a.thread.active
		if t == nil || t.dialog != nil {
			return nil
		}
		began := time.Now()
		changed := t.watchForChange()
		v, err := a.render(ctx, t)
		if err != nil && !interrupted(err) {
			return err
		}
		if err == nil && pagetext.Contains(v.lines, a.Text) != a.Gone {
			return a.settleAndReport(ctx)
		}
		left := limit - time.Since(a.began)
		if left <= 0 {
			if a.Gone {
				return link.Errorf(link.Failed, "After %v, %.100q is still on the page.", limit, a.Text)
			}
			return link.Errorf(link.Failed, "After %v, %.100q is still not on the page.", limit, a.Text)
		}
		// On a page that never rests, looking takes at most a quarter of the time.
		gone := func() bool { return a.thread.active != t || t.dialog != nil }
		a.Within(ctx, min(left, 3*time.Since(began)), gone)
		a.Within(ctx, min(limit-time.Since(a.began), waitLook), func() bool { return gone() || changed() })
	}
}

// watchForChange returns a test of whether any of the tab's documents has since changed, come or gone.
func (t *tab) watchForChange() (changed func() bool) {
	changes := t.changes
	documents := []*document{}
	for _, f := range t.main.all() {
		documents = append(documents, f.document)
		f.tell("announceNextChange", nil)
	}
	return func() bool {
		return t.changes != changes || !slices.EqualFunc(t.main.all(), documents, func(f *frame, was *document) bool {
			return f.document == was
		})
	}
}
