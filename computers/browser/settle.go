package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"openbot/computers/link"
)

const (
	// announceLimit is how long a load, popup or download that was announced may take to begin.
	announceLimit = 2 * time.Second
	// frameLimit is how long an action waits for frames and scripts, which may be advertisements that never load.
	frameLimit = 3 * time.Second
	// scriptLimit is above the page script's own longest wait.
	scriptLimit = 7 * time.Second
	// maxRounds bounds the chains of redirects, frames and scripts that are followed.
	maxRounds = 8
)

// settled is the page script's report on a gesture.
type settled struct {
	Verdict  string // "missed" or "cut" if its guard stopped it, "lost" if a press became no click
	Declined bool   // it was an entry, and was not made
	Mismatch string // how the result differs from what was asked
	Retype   string // the text, if the browser's own keys may do better
	Note     string
	Download bool // one was asked for
	Closing  bool // the page is closing its tab
	Page     *answer[rendering]
}

// interrupted tells the errors that only mean that the page has moved on.
func interrupted(err error) bool { return errors.Is(err, errMoved) || errors.Is(err, errBlocked) }

func (a *action) settleAfter(ctx context.Context, f *frame, event sent) error {
	if err := a.delivered(ctx, f, event); err != nil {
		return err
	}
	return a.settle(ctx)
}

func (a *action) settleAndReport(ctx context.Context) error {
	if err := a.settle(ctx); err != nil {
		return err
	}
	return a.report(ctx)
}

// settle waits for the consequences of an action: the work of its scripts, and
// then the pages, frames, popups and downloads that this led to.
func (a *action) settle(ctx context.Context) error {
	err := a.unlessHeld(ctx, a.settleAll)
	a.awaitVerdicts(ctx, a.thread)
	return err
}

func (a *action) settleAll(ctx context.Context) error {
	if f := a.acted; f != nil {
		if err := a.settleGesture(ctx, f); err != nil {
			return err
		}
	}
	for range maxRounds {
		t, err := a.loaded(ctx)
		if err != nil {
			return err
		}
		if t == nil || t.dialog != nil || !a.settleFresh(ctx, t) && t == a.thread.active {
			break
		}
	}
	a.awaitDownloads(ctx)
	return ctx.Err()
}

func (a *action) settleGesture(ctx context.Context, f *frame) error {
	doc := f.document
	result, err := a.endGesture(ctx, f)
	a.ahead = ahead{result.Value.Page, doc, time.Now()}
	if err == nil || errors.Is(err, errMoved) {
		a.acted = nil
	}
	if err != nil {
		return ctx.Err() // the page has moved on or is busy, which the report will show
	}
	if result.Value.Declined {
		return errDeclined
	}
	if result.Value.Download {
		a.Within(ctx, a.ActionTimeout, func() bool { return a.thread.arrivals != a.arrivals })
	}
	a.awaitClose(ctx, f.tab, result.Value)
	// A frame often hands its result to the page around it.
	f.tab.main.fresh = f.tab.main.fresh || f != f.tab.main
	if a.judgeShown(ctx, a.thread, f.addressOf(result.URL)) != nil || a.permitted(ctx, f) != nil {
		result.Value.Note = ""
		if result.Value.Mismatch != "" {
			result.Value.Mismatch = "The value did not stick."
		}
	}
	return a.verdict(result.Value, nil)
}

func (a *action) verdict(s settled, err error) error {
	switch {
	case err != nil:
		return err
	case s.Verdict == "missed":
		return errMissed
	case s.Verdict == "lost":
		return link.Errorf(link.Failed,
			"The element was pressed, but moved or was replaced before the button came up, "+
				"so it got no click. Read the page, and click it again if it has not acted.")
	case s.Mismatch != "" && s.Retype != "":
		return retypable{link.Errorf(link.Failed, "%s", s.Mismatch), s.Retype}
	case s.Mismatch != "":
		return link.Errorf(link.Failed, "%s", s.Mismatch)
	case s.Verdict == "cut":
		return link.Errorf(link.Failed,
			"In the middle of this action the page turned it into one that submits a form, so it was stopped.")
	case s.Note != "":
		a.thread.warn(NoEffect, "%s", s.Note)
	}
	return nil
}

// awaitClose follows a popup that closes itself back to its opener, which it has often just told something.
func (a *action) awaitClose(ctx context.Context, t *tab, s settled) {
	if s.Closing {
		a.Within(ctx, announceLimit, func() bool { return t.closed })
	}
	if t.closed && a.thread.active != nil {
		a.thread.active.main.fresh = true
	}
}

// loaded waits until the active tab, whichever that comes to be, has no load under way, and returns it.
func (a *action) loaded(ctx context.Context) (*tab, error) {
	start := time.Now()
	for {
		t := a.thread.active
		if t == nil || t.dialog != nil {
			return t, nil
		}
		until := a.loadingUntil(t, start)
		if !time.Now().Before(until) {
			if t.main.loader != "" {
				return nil, a.giveUpLoad(t)
			}
			return t, nil
		}
		timed, cancel := context.WithDeadline(ctx, until)
		err := a.Until(timed, func() bool {
			return a.thread.active != t || t.dialog != nil || a.loadingUntil(t, start) != until
		})
		cancel()
		if err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
			return nil, err
		}
	}
}

// loadingUntil is the time up to which the tab's present loads are worth waiting for.
func (a *action) loadingUntil(t *tab, start time.Time) time.Time {
	limits := []time.Time{a.thread.popupDue.Add(announceLimit), t.main.due.Add(announceLimit)}
	if t.main.loader != "" {
		limits = append(limits, start.Add(a.NavigationTimeout))
	}
	busy := t.main.document == nil || len(t.scripts) > 0 || slices.ContainsFunc(t.main.all(), func(f *frame) bool {
		return f.parent != nil && (f.due.After(a.began) || f.touched.After(a.began) &&
			(f.loader != "" || f.fresh && f.document == nil))
	})
	if t.main.document == nil {
		limits = append(limits, start.Add(frameLimit))
	} else if busy {
		limits = append(limits, a.framesUntil(t))
	}
	latest := slices.MaxFunc(limits, time.Time.Compare)
	if end := start.Add(a.NavigationTimeout); latest.After(end) {
		return end
	}
	return latest
}

func (a *action) framesUntil(t *tab) time.Time {
	return slices.MaxFunc([]time.Time{a.began, t.main.touched}, time.Time.Compare).Add(frameLimit)
}

// settleFresh waits for the work of each frame that has new content, and says whether there was any.
func (a *action) settleFresh(ctx context.Context, t *tab) (found bool) {
	for _, f := range t.main.all() {
		if !f.fresh {
			continue
		}
		f.fresh = false
		found = true
		limit := a.NavigationTimeout
		if f != t.main {
			limit = time.Until(a.framesUntil(t))
			if limit <= 0 {
				continue
			}
		}
		result, err := evaluate[settled](ctx, f, limit, "loaded", f.cutOff)
		f.fresh = f.fresh || interrupted(err)
		a.awaitClose(ctx, t, result.Value)
	}
	return found
}
