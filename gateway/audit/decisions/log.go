package decisions

import (
	"context"
	"hash/crc32"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Log records decisions and their outcomes, and answers count() from them.
type Log struct {
	store *db.Store
	audit *audit.Log
	vault *vault.Vault
	// Each holder of a coworker's count lock keeps one connection and needs another,
	// so there are far fewer lanes than the pool has connections.
	lanes [4]chan struct{}
}

// NewLog returns a Log that writes to the audit log.
func NewLog(store *db.Store, auditLog *audit.Log, secrets *vault.Vault) *Log {
	l := &Log{store: store, audit: auditLog, vault: secrets}
	for i := range l.lanes {
		l.lanes[i] = make(chan struct{}, 1)
	}
	return l
}

// Commit has decide judge an action by the rules, and returns once its decision is durably recorded.
// A decision that rests on count() and adds to a count is made again under a lock for its coworker,
// without the outside decider, so that it sees every decision before it. Nothing else waits for that lock.
func (l *Log) Commit(
	ctx context.Context, action Action, rules *policy.Policy,
	decide func(rules *policy.Policy, first *Decision) (Decision, error),
) (Decision, error) {
	decision, err := decide(rules, nil)
	if err != nil {
		return decision, err
	}
	addsToCount := action.Cause == ByCall || len(action.tallies()) > 0
	if !decision.counted || decision.Refuses() || !addsToCount {
		return l.Record(ctx, action, decision)
	}
	err = l.withCountLock(ctx, action.Coworker.ID, func() (err error) {
		if decision, err = decide(rules.WithoutDecider(), new(decision)); err != nil {
			return err
		}
		decision, err = l.Record(ctx, action, decision)
		return err
	})
	return decision, err
}

// withCountLock runs work while no other call or replica does so for the coworker. It fails if the lock was lost.
func (l *Log) withCountLock(ctx context.Context, coworker string, work func() error) error {
	lane := l.lanes[crc32.ChecksumIEEE([]byte(coworker))%uint32(len(l.lanes))]
	select {
	case lane <- struct{}{}:
		defer func() { <-lane }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var workErr error
	err := l.store.Tx(ctx, func(q *db.Queries) error {
		if err := q.CountsLock(ctx, coworker); err != nil {
			return err
		}
		workErr = work()
		return nil
	})
	if workErr == nil && err != nil {
		return calls.StorageFailed(err)
	}
	return workErr
}
