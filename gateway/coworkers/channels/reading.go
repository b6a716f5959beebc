package channels

import (
	"context"
	"sync"

	"openbot/db"
)

// reading is how the database had a channel, for all its members. Nobody changes it.
type reading struct {
	// It was begun at this version of the room, and has the items that changed after this revision.
	version, after int64
	turns          []db.TurnsCurrentRow
	items          []db.Item
	db.ChannelOutlineRow
}

// reader lets a channel's viewers share one reading of each change.
type reader struct {
	mu   sync.Mutex
	last *reading
}

// read returns a reading that is no older than a version, and reaches back to a cursor. It reads the runs
// before the items, so that a run is never seen to end ahead of its last item, and the members last, so
// that nothing reaches somebody who has just been taken out.
func (r *reader) read(ctx context.Context, q *db.Queries, channel string, version, cursor int64) (_ *reading, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last != nil && r.last.version >= version && r.last.after <= cursor {
		return r.last, nil
	}
	now := &reading{version: version, after: cursor}
	if now.turns, err = q.TurnsCurrent(ctx, channel); err != nil {
		return nil, err
	}
	if now.items, err = q.ItemChanges(ctx, db.ItemChangesParams{ChannelID: channel, After: cursor}); err != nil {
		return nil, err
	}
	if now.ChannelOutlineRow, err = q.ChannelOutline(ctx, channel); err != nil {
		return nil, missing(err)
	}
	// A viewer who catches up on much is alone in that, and it need not stay in memory.
	if len(now.items) <= pageSize {
		r.last = now
	}
	return now, nil
}
