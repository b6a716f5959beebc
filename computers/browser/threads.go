package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

const (
	maxThreadTabs = 10
	// Past maxTabs, idle threads lose their tabs. At tabCeiling, no more are opened.
	maxTabs    = 24
	tabCeiling = 64
	maxNotes   = 10
)

// thread is one conversation's share of the browser.
type thread struct {
	id        string
	tabs      []*tab
	active    *tab
	lastTabID int
	nextRef   int
	locale    Locale

	users    int  // calls and viewers that hold it
	busy     bool // an Inspect or a Perform is under way
	driving  bool // a Drive is under way
	driven   bool // a person has used it since the last action
	used     time.Time
	releases int // how often a user has let go of it
	resting  bool

	epoch     int64
	permitted map[string]bool // the URLs judged in this epoch, in canonical form

	gesture  *gesture  // the coworker's last, unless that was judged to submit a form
	popupDue time.Time // when a popup was announced that has not begun to load
	arrivals int       // how many downloads have begun and loads were refused

	// What the next outcome reports.
	notes       []note
	downloads   []*transfer
	tabsChanged bool
	asked       []platformRequest

	// lastPage is the last that an action has shown as new.
	lastPage shownPage
	// found is the refs that the last Inspect found for spots, for the Perform that follows.
	found map[string]string

	// inspected is the plan that Inspect last gave for an element.
	inspected inspection

	// extraction is the data for a file, between two of its pages.
	extraction *extraction
	// gathered is the rows that UndrawnText or a Read scrolled through, for the Read that follows.
	gathered gathered

	// lostAnswer is set if a form has gone unanswered since the last action began.
	lostAnswer error
	// status is a line for the screen, about a download or a stopped reload, until the next page.
	status string

	screen   screen
	outgoing outgoing
}

// hold returns a thread, which is kept at least until release is called.
func (b *browser) hold(id string) (th *thread, release func()) {
	th = b.threads[id]
	if th == nil {
		th = &thread{id: id, nextRef: 1, permitted: map[string]bool{}}
		b.threads[id] = th
	}
	th.users++
	th.used = time.Now()
	b.setResting(th, false)
	return th, func() {
		th.users--
		th.releases++
		if th.users == 0 && len(th.tabs)+len(th.notes)+len(th.downloads) == 0 {
			delete(b.threads, id)
		}
		b.restLater(th)
		b.Wake()
	}
}

// restAfter is how long a thread goes unused and unwatched before its pages' repeating animations are paused.
// A spinner that nobody sees would take a tenth of a core for as long as its tab is open.
const restAfter = 2 * time.Second

func (b *browser) restLater(th *thread) {
	releases := th.releases
	time.AfterFunc(restAfter, func() {
		b.Lock()
		defer b.Unlock()
		if th.users == 0 && th.releases == releases {
			b.setResting(th, true)
		}
	})
}

func (b *browser) setResting(th *thread, resting bool) {
	if th.resting == resting {
		return
	}
	th.resting = resting
	for _, t := range th.tabs {
		for _, f := range t.main.all() {
			f.tell("setResting", resting)
		}
	}
}

func (th *thread) setEpoch(epoch int64) {
	if epoch != th.epoch {
		th.epoch = epoch
		clear(th.permitted)
	}
}

type note struct {
	text    string
	setback Setback
}

func (th *thread) note(format string, args ...any) { th.warn(0, format, args...) }

// warn notes a setback. One of each kind is kept, however many notes came before it.
func (th *thread) warn(setback Setback, format string, args ...any) {
	n := note{fmt.Sprintf(format, args...), setback}
	first := !slices.ContainsFunc(th.notes, func(other note) bool { return other.setback == setback })
	if first || len(th.notes) < maxNotes && !slices.Contains(th.notes, n) {
		th.notes = append(th.notes, n)
	}
}

// tab finds a tab by its id; 0 stands for the active one.
func (th *thread) tab(id int) (*tab, error) {
	for _, t := range th.tabs {
		if t.id == id || id == 0 && t == th.active {
			return t, nil
		}
	}
	if id == 0 {
		return nil, link.Errorf(link.Invalid, "No page is open. Open one with computer_navigate.")
	}
	return nil, link.Errorf(link.Invalid, "There is no tab %d. List the tabs to see their ids.", id)
}

func (th *thread) activate(t *tab) {
	th.active = t
	if t != nil {
		t.view = nil
		devtools.Send(t.session, page.BringToFront, cdp.Empty{})
	}
}

// createTarget asks for a window each time: a full Chromium starts with none, also when it is headless.
func (b *browser) createTarget() devtools.Reply[target.CreateTargetResult] {
	return devtools.Send(b.root, target.CreateTarget,
		target.CreateTargetParams{URL: "about:blank", NewWindow: new(true)})
}

func (b *browser) expect(_ context.Context, id string) (struct{}, error) {
	if th := b.threads[id]; b.spare == nil && (th == nil || th.active == nil) {
		b.spare = new(b.createTarget())
	}
	return struct{}{}, nil
}

// openTab gives a thread a new, empty tab, and makes it the active one.
func (b *browser) openTab(ctx context.Context, th *thread) (*tab, error) {
	if len(th.tabs) >= maxThreadTabs {
		return nil, link.Errorf(link.Invalid, "%d tabs are open, which is the limit. Close one first.", maxThreadTabs)
	}
	if b.openTabs() >= tabCeiling {
		b.evict(ctx)
	}
	if b.openTabs() >= tabCeiling {
		return nil, link.Errorf(link.Failed, "This browser has %d tabs in use, which is its limit. Try again later.",
			tabCeiling)
	}
	t := b.takeSpare(ctx)
	if t == nil {
		var err error
		if t, err = b.emptyTab(ctx, b.createTarget(), b.NavigationTimeout); err != nil {
			return nil, err
		}
	}
	b.adopt(th, t)
	return t, nil
}

// sparePatience is how long the spare tab may take to be ready. It may have crashed while it was waiting.
const sparePatience = 3 * time.Second

func (b *browser) takeSpare(ctx context.Context) *tab {
	spare := b.spare
	b.spare = nil
	if spare == nil {
		return nil
	}
	t, _ := b.emptyTab(ctx, *spare, sparePatience) // a new tab takes its place
	return t
}

// emptyTab waits for a tab that is being created, even if the caller has given up, or nobody would ever close it.
func (b *browser) emptyTab(
	ctx context.Context, creation devtools.Reply[target.CreateTargetResult], patience time.Duration,
) (*tab, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.NavigationTimeout)
	defer cancel()
	created, err := creation.Wait(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("the browser could not open a tab: %w", err)
	}
	id := cdp.FrameID(created.TargetID)
	if !b.Within(ctx, patience, func() bool { return b.frames[id] != nil && b.frames[id].document != nil }) {
		devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(id)})
		return nil, errors.New("the browser could not open a tab")
	}
	return b.frames[id].tab, nil
}

// adopt makes a tab a thread's active one.
func (b *browser) adopt(th *thread, t *tab) {
	th.lastTabID++
	t.id = th.lastTabID
	t.thread = th
	th.tabs = append(th.tabs, t)
	b.emulate(t.session, th)
	th.tabsChanged = th.tabsChanged || len(th.tabs) > 1
	th.activate(t)
	b.Wake()
}

func (b *browser) leave(_ context.Context, id string) (struct{}, error) {
	th, release := b.hold(id)
	defer release()
	for len(th.tabs) > 0 {
		b.closeTab(th.tabs[0])
	}
	th.notes = nil
	return struct{}{}, nil
}

func (b *browser) openTabs() (open int) {
	for _, th := range b.threads {
		open += len(th.tabs)
	}
	return open
}

// evict closes the tabs of the idle threads that were used longest ago, while there are too many in all.
// If the server cannot say which are idle, all are kept.
func (b *browser) evict(ctx context.Context) {
	if b.openTabs() <= maxTabs {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, b.ActionTimeout)
	defer cancel()
	asked := time.Now()
	ids := slices.Collect(maps.Keys(b.threads))
	var inUse []string
	var err error
	b.Aside(func() { inUse, err = InUse.Call(ctx, b.server, ids) })
	byLastUse := func(x, y *thread) int { return x.used.Compare(y.used) }
	for _, th := range slices.SortedFunc(maps.Values(b.threads), byLastUse) {
		if err != nil || b.openTabs() <= maxTabs {
			return
		}
		if th.users > 0 || len(th.tabs) == 0 || th.used.After(asked) || slices.Contains(inUse, th.id) {
			continue
		}
		for len(th.tabs) > 0 {
			b.closeTab(th.tabs[0])
		}
		th.note("Your tabs were closed while they were not in use, to make room for others.")
	}
}

func (b *browser) closeTab(t *tab) {
	devtools.Send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.main.id)})
	b.forgetTab(t)
}

// forgetTab takes a tab from its thread, which goes back to the tab's opener if it was the active one.
func (b *browser) forgetTab(t *tab) {
	if t.closed {
		return
	}
	t.closed = true
	t.view = nil
	b.dropFrame(t.main)
	t.removeUploads()
	b.Wake()
	th := t.thread
	if th == nil {
		return
	}
	th.tabs = slices.DeleteFunc(th.tabs, func(each *tab) bool { return each == t })
	th.tabsChanged = true
	switch {
	case th.active != t:
	case t.opener != nil && !t.opener.closed:
		th.activate(t.opener)
	case len(th.tabs) > 0:
		th.activate(th.tabs[len(th.tabs)-1])
	default:
		th.activate(nil)
	}
}
