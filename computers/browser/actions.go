package browser

import (
	"context"
	"slices"
	"time"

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
}

// kind is how one kind of action is inspected and performed.
type kind struct {
	inspect func(*action, context.Context) (Target, error)
	perform func(*action, context.Context) error
	// onElement is set if perform itself checks what was judged, in the call that readies the element.
	onElement bool
}

var kinds = map[Kind]kind{
	Navigate:   {inspect: (*action).inspectNavigate, perform: (*action).navigate},
	Back:       {inspect: (*action).inspectBack, perform: (*action).back},
	Read:       {inspect: (*action).inspectPage, perform: (*action).read},
	Snapshot:   {inspect: (*action).inspectPage, perform: (*action).snapshot},
	Wait:       {inspect: (*action).inspectPage, perform: (*action).wait},
	Scroll:     {inspect: (*action).inspectPage, perform: (*action).scroll},
	Screenshot: {inspect: (*action).inspectPage, perform: (*action).screenshot},
	SavePDF:    {inspect: (*action).inspectPage, perform: (*action).savePDF},
	ListTabs:   {inspect: (*action).inspectTabs, perform: (*action).listTabs},
	SwitchTab:  {inspect: (*action).inspectTabs, perform: (*action).switchTab},
	CloseTab:   {inspect: (*action).inspectTabs, perform: (*action).closeOneTab},
	Answer:     {inspect: (*action).inspectAnswer, perform: (*action).answer},
	Drag:       {inspect: (*action).inspectDrag, perform: (*action).drag},
	Click:      {inspect: (*action).inspectElement, perform: (*action).click, onElement: true},
	Hover:      {inspect: (*action).inspectElement, perform: (*action).hover, onElement: true},
	Key:        {inspect: (*action).inspectElement, perform: (*action).press, onElement: true},
	Type:       {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	Fill:       {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	Select:     {inspect: (*action).inspectElement, perform: (*action).set, onElement: true},
	Upload:     {inspect: (*action).inspectElement, perform: (*action).upload, onElement: true},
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
	}
	return target, err
}

func (b *browser) perform(ctx context.Context, request Request) (Outcome, error) {
	a, end, err := b.begin(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	defer end()
	if err := a.find(ctx, 0); err != nil {
		return Outcome{}, err
	}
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
		t.picker, t.choices = nil, nil
		clear(t.scripts)
	}
	defer func() { b.cookiesDue = true }()
	defer b.evict(ctx)
	a.thread.lostAnswer = nil
	if err := a.unlessAnswerLost(kind.perform(a, ctx)); err != nil {
		return Outcome{}, err
	}
	return a.outcome(ctx), nil
}

// asJudged fails unless the effects are the judged ones. An element may have got a ref since.
func asJudged(effects, judged []Effect) error {
	same := slices.EqualFunc(effects, judged, func(now, then Effect) bool {
		if then.Element.Ref == "" {
			now.Element.Ref = ""
		}
		return now == then
	})
	if !same {
		return link.Errorf(link.Stale, "The page changed after this action was checked, so nothing was done. Read it again.")
	}
	return nil
}
