package turns

import (
	"context"

	"openbot/db"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// Handoff is the initiator.kind of a turn that a coworker asked for.
const Handoff = "handoff"

// isCopy reports whether a coworker handed this turn to itself, as one part of a job that it split.
func (t *activeTurn) isCopy() bool {
	return t.row.InitiatorKind == Handoff && t.row.InitiatorID == t.row.CoworkerID
}

// initiator returns who began the work. For a copy that is whoever began the job, so the same rules hold.
func (t *activeTurn) initiator(ctx context.Context) (policy.Initiator, error) {
	row := t.row
	var err error
	if t.isCopy() {
		row, err = t.store.TurnGet(ctx, db.TurnGetParams{ID: row.ParentID, PersonID: row.PersonID})
	}
	return policy.Initiator{Kind: row.InitiatorKind, ID: row.InitiatorID}, err
}

// shareWithCopies takes in what the other turns of a split job have spent and seen. They share
// a workspace, so what one has read can reach another.
func (t *activeTurn) shareWithCopies(ctx context.Context) error {
	ctx, done := detached(ctx)
	defer done()
	job := t.row.ID
	if t.isCopy() {
		job = t.row.ParentID
	}
	others, err := t.store.TurnsOfJob(ctx, db.TurnsOfJobParams{Job: job, Own: t.row.ID})
	if err != nil || len(others) == 0 {
		return err
	}
	var threads []string
	t.spent.others = policy.Spent{}
	for _, other := range others {
		threads = append(threads, other.ThreadID)
		t.spent.others.Actions += other.Calls
		t.spent.others.Tokens += other.Tokens
	}
	seen, err := t.store.MarksOf(ctx, threads)
	if err != nil {
		return err
	}
	return t.store.MarksAdd(ctx, db.MarksAddParams{
		ThreadID: t.row.ThreadID, Hosts: seen.Hosts, Servers: seen.Servers, Kinds: seen.Kinds,
	})
}

// collects reports whether the next call only gathers the copies' answers, which a spent budget must not lose.
func (t *activeTurn) collects() bool {
	return t.resumed && toolname.Name(t.open[0].Tool) == toolname.SplitWork
}
