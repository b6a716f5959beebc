package gateway

import (
	"context"
	"hash/crc32"
	"sync"

	"openbot/db"
)

// counting gives a Bot's decisions that rest on count() their turns, across replicas.
type counting struct {
	// A turn holds one connection and needs another, so there are far fewer lanes than the pool has connections.
	lanes [4]chan struct{}
	once  sync.Once
}

// inTurn runs decide while no other replica or call does so for the Bot. If the turn was lost meanwhile, it fails.
func (c *counting) inTurn(ctx context.Context, store *db.Store, coworker string, decide func() error) error {
	c.once.Do(func() {
		for i := range c.lanes {
			c.lanes[i] = make(chan struct{}, 1)
		}
	})
	lane := c.lanes[crc32.ChecksumIEEE([]byte(coworker))%uint32(len(c.lanes))]
	select {
	case lane <- struct{}{}:
		defer func() { <-lane }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var decided error
	err := store.Tx(ctx, func(q *db.Queries) error {
		if err := q.CountsLock(ctx, coworker); err != nil {
			return err
		}
		decided = decide()
		return nil
	})
	if decided == nil && err != nil {
		return broken(err)
	}
	return decided
}
