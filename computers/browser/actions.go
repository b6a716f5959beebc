package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"openbot/computers/browser/keys"
	"openbot/computers/link"
)

// action is one Inspect or Perform, which has its thread to itself.
type action struct {
	*browser
	Request
	thread *thread
	began  time.Time
	out    Outcome

	acted    *frame // where the script was told that an action begins, until that has settled
	arrivals int    // the thread's count at the start
	ahead    ahead
	// inspected is the plan that was judged, until the page script has been asked to act on it.
	inspected inspection
	entry     *entry // what the page script is to enter, until it has answered
	// withAddresses is set while the page is rendered with the addresses of its links.
	withAddresses bool
}

// kind is how one kind of action is inspected and performed.
type kind struct {
	inspect func(*action, context.Context) (Target, error)
	perform func(*action, context.Context) error
	// onElement is set if perform itself checks what was judged, in the call that readies the element.
	onElement bool
}

var kinds = map[Kind]kind{
	Navigate:     {inspect: (*action).inspectNavigate, perform: (*action).navigate},
	Back:         {inspect: (*action).inspectBack, perform: (*action).back},
	Read:         {inspect: (*action).inspectPage, perform: (*action).read},
	Snapshot:     {inspect: (*action).inspectPage, perform: (*action).snapshot},
	Wait:         {inspect: (*action).inspectPage, perform: (*action).wait},
	Scroll:       {inspect: (*action).inspectPage, perform: (*action).scroll},
	Screenshot:   {inspect: (*action).inspectPage, perform: (*action).screenshot},
	SavePDF:      {inspect: (*action).inspectPage, perform: (*action).savePDF},
	ListTabs:     {inspect: (*action).inspectTabs, perform: (*action).listTabs},
	SwitchTab:    {inspect: (*action).inspectTabs, perform: (*action).switchTab},
	CloseTab:     {inspect: (*action).inspectTabs, perform: (*action).closeOneTab},
	Answer:       {inspect: (*action).inspectAnswer, perform: (*action).answer},
	Authenticate: {inspect: (*action).inspectChallenge, perform: (*action).authenticate},
	Resume:       {inspect: (*action).inspectResume, perform: (*action).resume},
	Drag:         {inspect: (*action).inspectDrag, perform: (*action).drag},
	Click:        {inspect: (*action).inspectElement, perform: (*action).click, onElement: true},
	Hover:        {inspect: (*action).inspectElement, perform: (*action).hover, onElement: true},
	Key:          {inspect: (*action).inspectElement, perform: (*action).press, onElement: true},
	Type:         {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	Fill:         {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	Select:       {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	SelectText:   {inspect: (*action).inspectElement, perform: (*action).selectText, onElement: true},
	Upload:       {inspect: (*action).inspectElement, perform: (*action).upload, onElement: true},
	Extract:      {inspect: (*action).inspectPage, perform: (*action).extract},
}

// begin waits for the thread's turn. The caller must call end.
func (b *browser) begin(ctx context.Context, request Request) (a *action, end func(), err error) {
	if request.Action, err = checked(request.Action); err != nil {
		return nil, nil, err
	}
	if request.Secret {
		for _, value := range append([]string{request.Text}, request.Values...) {
			b.secrets.Add(value)
		}
	}
	th, release := b.hold(request.Thread)
	if err := b.Until(ctx, func() bool { return !th.busy }); err != nil {
		release()
		return nil, nil, err
	}
	th.busy = true
	th.setEpoch(request.Epoch)
	b.setLocale(th, request.Locale)
	th.nextRef = max(th.nextRef, request.FirstRef)
	a = &action{browser: b, Request: request, thread: th, began: time.Now(), arrivals: th.arrivals}
	return a, func() {
		if a.acted != nil {
			a.acted.tell("release", nil)
		}
		th.busy = false
		release()
	}, nil
}

func (b *browser) inspect(ctx context.Context, request Request) (Target, error) {
	a, end, err := b.begin(ctx, request)
	if err != nil {
		return Target{}, err
	}
	defer end()
	if err := a.find(ctx, spotPatience); err != nil {
		return Target{}, err
	}
	target, err := kinds[a.Kind].inspect(a, ctx)
	if t := a.thread.active; t != nil && err == nil {
		target.URL = b.shownURL(t)
		target.Socket = t.usesSocket()
	}
	return target, err
}

func (b *browser) perform(ctx context.Context, request Request) (Outcome, error) {
	a, end, err := b.begin(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	defer end()
	outcome, err := a.carryOut(ctx)
	if errors.Is(err, errReaddressed) {
		return Outcome{}, link.Errorf(link.Overtaken, "%v", err)
	}
	return outcome, err
}

func (a *action) carryOut(ctx context.Context) (Outcome, error) {
	if err := a.find(ctx, 0); err != nil {
		return Outcome{}, err
	}
	a.thread.found = nil
	if last := a.thread.inspected; len(last.Effects) > 0 && asJudged(last.Effects, a.Judged) == nil {
		a.inspected = last
	}
	a.thread.inspected = inspection{}
	kind := kinds[a.Kind]
	if !kind.onElement && a.Kind != Navigate {
		target, err := kind.inspect(a, ctx)
		if err == nil {
			err = asJudged(target.Effects, a.Judged)
		}
		if err != nil {
			return Outcome{}, err
		}
	}
	if t := a.thread.active; t != nil {
		t.picker = nil
		t.choices = nil
		t.checked = nil
		clear(t.scripts)
	}
	defer func() { a.cookiesDue = true }()
	defer a.evict(ctx)
	if a.Kind != Resume {
		a.thread.lostAnswer = nil
		a.thread.driven = false
	}
	if a.Kind != Read {
		a.thread.gathered = gathered{}
	}
	if err := a.unlessAnswerLost(a.performGesture(ctx, kind.perform)); err != nil {
		return Outcome{}, err
	}
	if a.holding() {
		return a.heldOutcome(), nil
	}
	return a.outcome(ctx), nil
}

var (
	errNotAsJudged = link.Errorf(link.Stale,
		"The page changed after this action was checked, so nothing was done. Read it again.")
	errReaddressed = link.Errorf(link.Stale,
		"The page's address changed after this action was checked, so nothing was done.")
)

// asJudged fails unless the effects are the judged ones. An element may have got a ref since.
func asJudged(effects, judged []Effect) error {
	same := func(now, then Effect) bool {
		if then.Element.Ref == "" {
			now.Element.Ref = ""
		}
		return now == then
	}
	// A link or a form may take its address from the page's.
	readdressed := func(now, then Effect) bool {
		if now.URL != then.URL {
			now.URL = then.URL
			now.Element.Href = then.Element.Href
			now.Form.Action = then.Form.Action
		}
		return same(now, then)
	}
	switch {
	case slices.EqualFunc(effects, judged, same):
		return nil
	case slices.EqualFunc(effects, judged, readdressed):
		return errReaddressed
	}
	return errNotAsJudged
}

// checked returns an action with its defaults filled in, or says what is wrong with it.
func checked(a Action) (Action, error) {
	invalid := func(format string, args ...any) (Action, error) { return a, link.Errorf(link.Invalid, format, args...) }
	needsRef := slices.Contains([]Kind{Fill, Select, Upload}, a.Kind) || a.Secret && a.Kind == Type
	points := a.Kind == Click || a.Kind == Hover || a.Kind == Drag
	a.Button = cmp.Or(a.Button, "left")
	a.Clicks = cmp.Or(a.Clicks, 1)
	if !points || a.Ref != "" {
		a.At = nil
	}
	if a.Kind != Drag || a.ToRef != "" {
		a.ToAt = nil
	}
	a.Part = ""
	held, err := keys.ParseModifiers(a.Modifiers)
	if err != nil {
		return invalid("%v.", err)
	}
	a.Modifiers = keys.Names(held)
	switch _, known := kinds[a.Kind]; {
	case !known:
		return invalid("The browser does not know the action %q.", a.Kind)
	case a.Ref == "" && (needsRef || points && a.At == nil), a.Kind == Drag && a.ToRef == "" && a.ToAt == nil:
		return invalid("This needs the ref of an element, such as e12.")
	case isOutside(a.At) || isOutside(a.ToAt):
		return invalid("That point is outside the page's %d by %d pixels.", Width, Height)
	case buttonBits[a.Button] == 0:
		return invalid(`The button must be "left", "right" or "middle".`)
	case a.Clicks < 1 || a.Clicks > 3:
		return invalid("The number of clicks must be 1, 2 or 3.")
	case a.Area == OneElement && a.Ref == "":
		return invalid("This needs the ref of an element, such as e12.")
	case a.Kind == Extract &&
		!slices.Contains([]Content{TableContent, TextContent, LinksContent}, a.Extraction.Content):
		return invalid(`What is saved must be "table", "text" or "links".`)
	case a.Offset < 0:
		return invalid("The offset cannot be negative.")
	case a.Ms < 0 || a.Ms > int(maxWait.Milliseconds()):
		return invalid("A wait lasts from 1 to %d ms.", maxWait.Milliseconds())
	case a.Kind == Wait && (strings.TrimSpace(a.Text) == "") == (a.Ms == 0):
		return invalid("Say either what text to wait for, or for how many ms.")
	case a.Kind == SelectText && (strings.TrimSpace(a.Text) == "" || a.Nth < 0):
		return invalid("Say what text to select and, if it is there several times, which: 1 is the first.")
	case !slices.Contains([]Mode{"", Replace, Append, Insert}, a.Mode):
		return invalid(`The mode must be "replace", "append" or "insert".`)
	case a.Kind == Type && a.Mode == Replace:
		a.Mode = "" // as the page script spells it
	case a.Kind == Type && a.Ref == "":
		a.Mode = cmp.Or(a.Mode, Insert)
	case a.Kind == Upload && len(a.Values) == 0:
		return invalid("Name at least one file.")
	case a.Kind == Scroll && a.DeltaX == 0:
		a.DeltaY = cmp.Or(a.DeltaY, 600)
	case a.Kind == Key:
		chord, err := keys.Parse(a.Key)
		if err != nil {
			return invalid("%v.", err)
		}
		a.Key = chord.String()
	}
	return a, nil
}

func isOutside(p *Point) bool {
	return p != nil && (p.X < 0 || p.X >= Width || p.Y < 0 || p.Y >= Height)
}
