package turns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
)

// maxCrashes stops a turn that crashes its process from being claimed for ever.
const maxCrashes = 5

// activeTurn is a turn that this process has claimed.
type activeTurn struct {
	*Service
	row    db.Turn
	cancel context.CancelCauseFunc
	caller calls.Caller
	// invoked are the skills of the message that it answers.
	invoked []string

	history    channels.History
	agentState agentState
	images     []image
	// picturesRead is the id of the last message whose attached pictures this turn has read.
	picturesRead string
	// open are the stored calls that have no result, in order. They run one at a time, so only
	// the first can have been tried under an earlier claim, in which case resumed is set.
	open    []db.Item
	resumed bool
	spent   budget
	page    pageFailure
	// browserExpected is set once the browser has been asked to start.
	browserExpected bool
	// released is set once the turn has ended, waits, or was handed back.
	released bool
	// releasedAs is the status with which it was released.
	releasedAs string
}

// ending is why a turn ends before its agent has finished.
type ending struct {
	status    string // of the turn
	notice    string // the status of the notice that shows it
	reason    string
	allowHost string
}

func (e *ending) Error() string { return e.reason }

func isEnding(err error) bool {
	_, ok := errors.AsType[*ending](err)
	return ok
}

func stopped(reason string) *ending {
	return &ending{status: Stopped, notice: channels.Stopped, reason: reason}
}

func failed(reason string) *ending {
	return &ending{status: Failed, notice: channels.Failed, reason: reason}
}

// work runs the turn until it ends, waits for a person or is released for another runner.
func (t *activeTurn) work(ctx context.Context) error {
	t.channels.Announce(t.row)
	ctx, unguard := t.config.Pauses.CancelOnPause(ctx, t.row.CoworkerID, t.row.PersonID)
	defer unguard()
	err := t.load(ctx)
	for err == nil && !t.released {
		err = t.step(ctx)
	}
	end, ends := errors.AsType[*ending](err)
	switch {
	case ends:
		return t.end(ctx, end)
	case t.released:
		return nil
	case ctx.Err() != nil && !errors.Is(context.Cause(ctx), errLeaseLost):
		return t.release(ctx, Queued, "", nothing)
	}
	return err
}

func (t *activeTurn) step(ctx context.Context) error {
	t.awaitDiskSpace(ctx)
	if err := t.interruption(ctx); err != nil {
		return err
	}
	// A turn that has split its work waits for the copies, and so goes on under a later claim.
	if t.isCopy() || t.row.Lease > 1 {
		if err := t.shareWithCopies(ctx); err != nil {
			return err
		}
	}
	if end := t.spent.exhausted(); end != nil && !t.collects() {
		if t.row.InitiatorKind != "person" {
			// Nobody is there to press Continue.
			return failed(strings.Replace(end.reason, "paused", "ended", 1))
		}
		return end
	}
	if len(t.open) > 0 {
		return t.call(ctx)
	}
	defer context.AfterFunc(t.draining, func() { t.cancel(nil) })()
	return t.next(ctx)
}

// awaitDiskSpace blocks while the disk is nearly full, so that an accepted message is still answered.
func (t *activeTurn) awaitDiskSpace(ctx context.Context) {
	if reserve := t.config.Disk; reserve.Check() != nil {
		// There may be no room for the notice either.
		_ = t.write(ctx,
			t.notice(channels.Done, "The server's disk is nearly full. This turn goes on when there is room.", ""))
		defer context.AfterFunc(t.draining, func() { t.cancel(nil) })()
		reserve.Await(ctx)
	}
}

// interruption returns why the turn must stop in this process: an *ending, a shutdown or a lost lease.
func (t *activeTurn) interruption(ctx context.Context) error {
	if t.draining.Err() != nil {
		t.cancel(nil)
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, calls.ErrPaused) || t.config.Pauses.Covers(t.row.CoworkerID, t.row.PersonID) {
		return stopped("An administrator paused this work.")
	}
	return cause
}

// load reads all that the turn needs, once for each claim.
func (t *activeTurn) load(ctx context.Context) (err error) {
	ctx, done := detached(ctx)
	defer done()
	if t.row.Lease > 1 {
		if err := t.restoreCalls(ctx); err != nil {
			return err
		}
	}
	if t.agentState, err = loadAgentState(ctx, t.store, t.row.ThreadID); err != nil {
		return err
	}
	switch err := t.loadCaller(ctx); {
	case err != nil && (t.row.StopReason == "" || !isEnding(err)):
		return err
	case t.row.StopReason != "":
		return stopped(t.row.StopReason)
	case t.row.Crashes >= maxCrashes:
		return failed(fmt.Sprintf("This turn broke off %d times in a row, so it was given up. "+
			"An administrator should look at the server's log.", maxCrashes))
	}
	if err := t.loadHistory(ctx); err != nil {
		return err
	}
	pictures, err := t.store.ItemImagesNewest(ctx, db.ItemImagesNewestParams{ThreadID: t.row.ThreadID, Most: maxImages})
	for _, picture := range slices.Backward(pictures) {
		t.keepImage(picture)
	}
	return err
}

// restoreCalls drops an earlier claim's unfinished items and loads its calls.
func (t *activeTurn) restoreCalls(ctx context.Context) error {
	err := t.write(ctx, func(ctx context.Context, q *db.Queries) error {
		return q.ItemsDropUnfinished(ctx, db.ItemsDropUnfinishedParams{TurnID: t.row.ID, Prefix: t.itemPrefix()})
	})
	if err != nil {
		return err
	}
	calls, err := t.store.ItemCalls(ctx, t.row.ID)
	for _, item := range calls {
		if item.Status == channels.Running || item.Status == channels.Waiting {
			t.open = append(t.open, item)
			t.resumed = true
		} else {
			t.noteFinished(item)
		}
	}
	return err
}

// loadCaller reads the coworker and the person again, since either may change during a long turn.
func (t *activeTurn) loadCaller(ctx context.Context) (err error) {
	t.caller.Thread = t.row.ThreadID
	t.caller.Turn = t.row.ID
	t.caller.Coworker.ID = t.row.CoworkerID
	if t.caller.Initiator, err = t.initiator(ctx); err != nil {
		return err
	}
	if t.caller.Person, err = t.store.PersonGet(ctx, t.row.PersonID); err != nil {
		return err
	}
	coworker, err := t.coworker(ctx, t.row.CoworkerID, t.row.PersonID)
	if fault.CodeOf(err) == fault.Conflict {
		return failed(err.Error())
	} else if err == nil {
		t.caller.Coworker = coworker
	}
	return err
}

type writer func(context.Context, *db.Queries) error

func nothing(context.Context, *db.Queries) error { return nil }

// write changes the turn's rows in one transaction, provided that the lease is still this runner's.
func (t *activeTurn) write(ctx context.Context, f writer) error {
	ctx, done := detached(ctx)
	defer done()
	return t.channels.Change(ctx, t.row.ChannelID, func(q *db.Queries) error {
		reason, err := q.TurnHold(ctx, db.TurnHoldParams{ID: t.row.ID, Lease: t.row.Lease})
		switch {
		case db.Missing(err):
			t.cancel(errLeaseLost)
			return errLeaseLost
		case err != nil:
			return err
		case reason != "":
			t.cancel(stopped(reason))
		}
		return f(ctx, q)
	})
}

// leave makes the turn's last write under this claim.
func (t *activeTurn) leave(ctx context.Context, writers ...writer) error {
	return t.left(t.write(ctx, all(writers)))
}

// left tells viewers and runners of the last write, whose error it passes on.
func (t *activeTurn) left(err error) error {
	t.released = err == nil
	t.channels.Announce(t.row)
	t.store.Publish(dueTopic)
	return err
}

func all(writers []writer) writer {
	return func(ctx context.Context, q *db.Queries) error {
		for _, f := range writers {
			if err := f(ctx, q); err != nil {
				return err
			}
		}
		return nil
	}
}

// release gives up the claim on a turn that has not ended.
func (t *activeTurn) release(ctx context.Context, status, waitsFor string, with writer) error {
	return t.leave(ctx, with, func(ctx context.Context, q *db.Queries) error {
		t.releasedAs = status
		return q.TurnRelease(ctx, db.TurnReleaseParams{ID: t.row.ID, Status: status, WaitsFor: waitsFor})
	})
}

// end gives each open call its result, says why the turn is over, and ends the turn.
func (t *activeTurn) end(ctx context.Context, why *ending, first ...writer) error {
	ctx, done := detached(ctx)
	defer done()
	if err := t.config.Approvals.ExpireTurn(ctx, t.row.ID, why.reason); err != nil {
		return err
	}
	for len(t.open) > 0 {
		first = append(first, t.completeCall(t.skipCall(ctx, why.reason)))
	}
	first = append(first, t.showChanges) // so that the notice stays last
	return t.leave(ctx, all(first), t.notice(why.notice, why.reason, why.allowHost), t.finish(why.status, why.reason))
}

// showChanges adds a line about the files that the turn changed, if it changed any.
func (t *activeTurn) showChanges(ctx context.Context, q *db.Queries) error {
	return q.CheckpointShow(ctx, db.CheckpointShowParams{TurnID: t.row.ID, Ending: true})
}

func (t *activeTurn) notice(status, text, allowHost string) writer {
	return put(db.Item{
		ID: uuid.NewString(), TurnID: t.row.ID, Kind: channels.Notice, Status: status, Text: text, AllowHost: allowHost,
	})
}

func (t *activeTurn) finish(status, reason string) writer {
	return func(ctx context.Context, q *db.Queries) error {
		t.releasedAs = status
		if err := requeueSteering(ctx, q, t.row); err != nil {
			return err
		}
		params := db.TurnEndParams{ID: t.row.ID, Status: status, Error: channels.Clean(reason)}
		if err := q.TurnEnd(ctx, params); err != nil {
			return err
		}
		if err := t.showChanges(ctx, q); err != nil {
			return err
		}
		if err := t.notifyEnd(ctx, q, status, reason); err != nil {
			return err
		}
		if err := passQueue(ctx, q, t.row.ThreadID, status, reason); err != nil {
			return err
		}
		return q.ChannelErase(ctx, t.row.ChannelID)
	}
}

func put(items ...db.Item) writer {
	return func(ctx context.Context, q *db.Queries) error {
		for _, item := range items {
			if err := channels.PutItem(ctx, q, item); err != nil {
				return err
			}
		}
		return nil
	}
}
