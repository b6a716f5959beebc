package desktop

import (
	"context"
	"slices"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
)

// wheelUse is what has happened since a computer's wheel was taken. Each thread has tabs of its own.
type wheelUse struct {
	takenIn string   // the thread
	driven  []string // the threads whose tabs got input
	heldOff []string // the threads that had a call refused, and were told to wait for the wheel
}

func (c *state) changeWheelUse(change func(*wheelUse)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.wheelUse)
}

func withThread(threads []string, thread string) []string {
	if slices.Contains(threads, thread) {
		return threads
	}
	return append(threads, thread)
}

// dealtWith reports whether the person worked in a thread before they handed back in the thread last.
// Help may need no input, as when a sign-in is confirmed on a phone. A restart loses takenIn.
func (u wheelUse) dealtWith(thread, last string) bool {
	return slices.Contains(u.driven, thread) || thread == last && (u.takenIn == last || u.takenIn == "")
}

// settleRequests answers the requests for help that the caller's person has dealt with at the
// wheel, and those that only waited for it. All others stay open.
func (w *Wheels) settleRequests(ctx context.Context, caller calls.Caller, use wheelUse) error {
	waiting, err := w.sessions.store.ApprovalListPending(ctx)
	if err != nil {
		return err
	}
	helped := map[string]bool{}
	// Of a thread's requests, the newest is the one about its present page.
	for _, a := range slices.Backward(waiting) {
		if keyFor(a.CoworkerID, a.PersonID, a.SharedComputer) != keyOf(caller) {
			continue
		}
		over := use.dealtWith(a.ThreadID, caller.Thread) || slices.Contains(use.heldOff, a.ThreadID)
		help := a.Kind == approvals.Help && over && !helped[a.ThreadID]
		var err error
		switch {
		case help && a.PersonID == caller.Person.ID:
			helped[a.ThreadID] = true
			_, err = w.gateway.Answer(ctx, caller.Person, a.ID, approvals.Answer{Approve: true})
		case help, a.Kind == approvals.Secret && slices.Contains(use.driven, a.ThreadID):
			err = w.approvals.Expire(ctx, a.ID,
				"A person drove the browser meanwhile; read the page to see where it now is.")
		}
		if err != nil && fault.CodeOf(err) != fault.Conflict {
			return err
		}
	}
	return nil
}

// Readiness keeps an approval from being spent on a call that the wheel would refuse.
func (w *Wheels) Readiness(_ context.Context, caller calls.Caller, _ toolname.Name) approvals.Readiness {
	if w.sessions.drivers.driven(keyOf(caller)) {
		return approvals.PersonInControl
	}
	return approvals.Ready
}

// PageReadiness is Readiness for the browser's tools, whose page a restart may have closed.
func (w *Wheels) PageReadiness(ctx context.Context, caller calls.Caller, tool toolname.Name) approvals.Readiness {
	readiness := w.Readiness(ctx, caller, tool)
	if readiness != approvals.Ready || tool == toolname.Navigate {
		return readiness
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	lost, err := w.pageLost(ctx, caller)
	if err == nil && lost {
		return approvals.PageLost
	}
	return approvals.Ready // the call itself finds out
}

func (w *Wheels) pageLostHere(ctx context.Context, caller calls.Caller) (bool, error) {
	conn, running := w.sessions.supervisor.Peek(keyOf(caller), computers.Browser)
	if !running {
		return true, nil
	}
	tabs, err := browser.Inspect.Call(ctx, conn, browser.Request{
		Action: browser.Action{Kind: browser.ListTabs}, Thread: caller.Thread,
		Epoch: w.sessions.gate.policy.Current().Version(),
	})
	return tabs.URL == "", err
}
