package channels

import (
	"context"
	"sync"

	"openbot/db"
)

// snapshot is one read of a channel from the database, shared by all its viewers. It is never changed.
type snapshot struct {
	// version is the room's version when the read began. items are those changed since the revision after.
	version, after int64
	turns          []db.TurnsCurrentRow
	items          []db.Item
	db.ChannelOutlineRow
}

// snapshotCache lets a channel's viewers share one snapshot of each change.
type snapshotCache struct {
	mu   sync.Mutex
	last *snapshot
}

// read returns a snapshot that is no older than version, and reaches back to cursor. It reads the turns
// before the items, so that a turn is never seen to end ahead of its last item, and the members last, so
// that nothing reaches somebody who has just been removed.
func (r *snapshotCache) read(
	ctx context.Context, q *db.Queries, channel string, version, cursor int64,
) (_ *snapshot, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last != nil && r.last.version >= version && r.last.after <= cursor {
		return r.last, nil
	}
	now := &snapshot{version: version, after: cursor}
	if now.turns, err = q.TurnsCurrent(ctx, channel); err != nil {
		return nil, err
	}
	if now.items, err = q.ItemChanges(ctx, db.ItemChangesParams{ChannelID: channel, After: cursor}); err != nil {
		return nil, err
	}
	if now.ChannelOutlineRow, err = q.ChannelOutline(ctx, channel); err != nil {
		return nil, missing(err)
	}
	// A long catch-up is of use to one viewer only, so it is not cached.
	if len(now.items) <= pageSize {
		r.last = now
	}
	return now, nil
}
