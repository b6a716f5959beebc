package audit

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// Topic is published on the store's bus whenever rows were sealed.
const Topic = "audit"

const maxSeal = 2048

// Seal appends every waiting row to the Merkle log.
func (l *Log) Seal(ctx context.Context) error {
	waiting, err := l.store.AuditUnsealedAny(ctx)
	for waiting && err == nil {
		var seal db.AuditSealAddParams
		err = l.store.Tx(ctx, func(q *db.Queries) (err error) {
			seal, waiting, err = l.sealBatch(ctx, q)
			return err
		})
		if err == nil && len(seal.EventIds) > 0 {
			l.sealed.Store(&db.AuditSealExistsParams{Size: seal.Size, Checkpoint: seal.Checkpoint})
			l.store.Publish(Topic)
		}
	}
	return err
}

func (l *Log) sealBatch(ctx context.Context, q *db.Queries) (seal db.AuditSealAddParams, more bool, err error) {
	if err := q.AuditSealLock(ctx); err != nil {
		return seal, false, err
	}
	log, _, err := l.signedTree(ctx, q)
	if err != nil {
		return seal, false, err
	}
	queued, err := q.AuditUnsealedTake(ctx, maxSeal)
	if err != nil {
		return seal, false, err
	}
	events, err := q.AuditEventsGet(ctx, queued)
	if err != nil {
		return seal, false, err
	}
	if err := q.AuditTextsAdd(ctx, queued); err != nil {
		return seal, false, err
	}
	counts := counts{}
	for i := range events {
		e := &events[i]
		leaf := leafHash(e)
		if l.keys.authentic(e, leaf) {
			log.add(leaf)
			counts.add(e)
			seal.EventIds = append(seal.EventIds, e.ID)
			seal.Leaves = append(seal.Leaves, leaf[:]...)
		}
	}
	for _, id := range queued {
		if _, sealed := slices.BinarySearch(seal.EventIds, id); !sealed {
			if err := l.RecordIn(ctx, q, rejection(id)); err != nil {
				return seal, false, err
			}
		}
	}
	more = len(queued) == maxSeal || len(seal.EventIds) < len(queued)
	if len(seal.EventIds) == 0 {
		return seal, more, nil
	}
	seal.Size = log.size
	seal.Frontier = joinHashes(log.frontier)
	if seal.Checkpoint, err = l.keys.sign(log.head()); err != nil {
		return seal, false, err
	}
	if err := q.AuditSealAdd(ctx, seal); err != nil {
		return seal, false, err
	}
	return seal, more, q.AuditCountsAdd(ctx, counts.columns())
}

func rejection(id int64) Entry {
	return Entry{Type: RowRejected, TargetType: "audit_event", TargetID: strconv.FormatInt(id, 10), Payload: Payload{
		Says: fmt.Sprintf(
			"Row %d was not sealed: it was inserted, changed or removed in the database, not by OpenBot", id),
	}}
}

// signedTree returns the tree as it was last signed. Only that tree is ever extended,
// so no signature covers history that someone has rewritten.
func (l *Log) signedTree(ctx context.Context, q *db.Queries) (tree, db.AuditSealLatestRow, error) {
	var latest db.AuditSealLatestRow
	if own := l.sealed.Load(); own != nil {
		kept, err := q.AuditSealExists(ctx, *own)
		if err != nil {
			return tree{}, latest, err
		}
		if !kept {
			return tree{}, latest, fault.New(fault.Conflict,
				"Sealing has stopped: the checkpoint that this server signed at %d rows is gone from the database. "+
					"Run `openbot audit verify`.", own.Size)
		}
	}
	latest, err := q.AuditSealLatest(ctx)
	if db.Missing(err) {
		return tree{}, latest, nil
	} else if err != nil {
		return tree{}, latest, err
	}
	head, err := openCheckpoint(latest.Checkpoint, l.keys.verifier)
	log, ok := treeAt(head, latest.Frontier)
	if err != nil || !ok || head.N != latest.Size {
		return tree{}, latest, fault.New(fault.Conflict,
			"Sealing has stopped: the latest seal was altered, or KEY_ENCRYPTION_KEY has changed. "+
				"Run `openbot audit verify`.")
	}
	return log, latest, nil
}

// Proof is the state of the Merkle log.
type Proof struct {
	PublicKey string
	// Checkpoint is the latest signed note; it is empty until a row is sealed.
	Checkpoint string
	Rows       int64
	SealedAt   time.Time
	// Problem says why sealing has Stopped, or else that a row was rejected.
	Problem string
	Stopped bool
}

// Proof checks the latest checkpoint, but not the rows beneath it: Verify does that.
func (l *Log) Proof(ctx context.Context) (Proof, error) {
	proof := Proof{PublicKey: l.keys.public}
	_, latest, err := l.signedTree(ctx, l.store.Queries)
	if fault.CodeOf(err) == fault.Conflict {
		proof.Problem = err.Error()
		proof.Stopped = true
		return proof, nil
	} else if err != nil {
		return proof, err
	}
	proof.Checkpoint = latest.Checkpoint
	proof.Rows = latest.Size
	proof.SealedAt = latest.CreatedAt
	rejected, err := l.List(ctx, Query{Filter: Filter{Types: []string{string(RowRejected)}}, Limit: 1})
	if len(rejected.Events) > 0 {
		proof.Problem = rejected.Events[0].Says() + "."
	}
	return proof, err
}
