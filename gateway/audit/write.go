package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"openbot/db"
)

const (
	maxBatch     = 512
	maxNotes     = 32768
	noteLinger   = 10 * time.Millisecond
	retryPause   = 250 * time.Millisecond
	writeTimeout = 30 * time.Second
	closeTimeout = 10 * time.Second
)

func useGenericPlans(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "SET plan_cache_mode = force_generic_plan")
	return err
}

// takeBatch returns first and the rows that already wait behind it.
func takeBatch(first *row, lane chan *row) []*row {
	batch := []*row{first}
	for size := 0; len(lane) > 0 && len(batch) < maxBatch && size < 8<<20; {
		r := <-lane
		size += len(r.payload) + len(r.picture)
		batch = append(batch, r)
	}
	return batch
}

// writeRecords commits at once whatever waits. Rows that arrive meanwhile share the next commit.
func (l *Log) writeRecords() {
	for {
		select {
		case <-l.open.Done():
			return
		case first := <-l.records:
			abandoned := func(r *row) bool { return r.caller.Err() != nil }
			if batch := slices.DeleteFunc(takeBatch(first, l.records), abandoned); len(batch) > 0 {
				l.commitRecords(batch)
			}
		}
	}
}

func (l *Log) commitRecords(batch []*row) {
	ctx, cancel := context.WithTimeout(l.open, writeTimeout)
	defer cancel()
	// A stalled write is given up with its last caller, so that it holds up no later one.
	var gone atomic.Int64
	for _, r := range batch {
		defer context.AfterFunc(r.caller, func() {
			if gone.Add(1) == int64(len(batch)) {
				cancel()
			}
		})()
	}
	err := l.write(ctx, batch, true)
	if err != nil && ctx.Err() == nil {
		l.writes.Reset() // The connections may date from before a restart of the database.
		err = l.write(ctx, batch, true)
	}
	for _, r := range batch {
		if err != nil {
			r.err = fmt.Errorf("audit: %w", err)
		}
		close(r.done)
	}
}

// writeNotes commits without waiting for the disk, so that no Record queues behind it.
// The next Record or seal makes the notes durable.
func (l *Log) writeNotes() {
	for {
		select {
		case <-l.open.Done():
			return
		case first := <-l.notes:
			if !first.isFlush && len(l.notes) < maxBatch {
				time.Sleep(noteLinger)
			}
			l.commitNotes(takeBatch(first, l.notes))
		}
	}
}

func (l *Log) commitNotes(batch []*row) {
	rows := slices.DeleteFunc(slices.Clone(batch), func(r *row) bool { return r.isFlush })
	flushing := len(rows) < len(batch)
	if dropped := l.dropped.Swap(0); dropped > 0 {
		says := fmt.Sprintf("%d outcomes or notes were dropped because the database fell behind", dropped)
		rows = append(rows, l.newRow(Entry{Type: NotesDropped, Payload: Payload{Says: says, Count: dropped}}))
	}
	for attempt := 0; len(rows) > 0; attempt++ {
		ctx, cancel := context.WithTimeout(l.open, writeTimeout)
		err := l.write(ctx, rows, flushing)
		cancel()
		if err == nil {
			break
		}
		if attempt == 1 {
			slog.Warn("cannot write to the audit log; retrying", "error", err)
		}
		select {
		case <-l.open.Done():
			slog.Error("audit notes were lost at shutdown", "count", len(rows)+len(l.notes), "error", err)
			return
		case <-time.After(retryPause):
		}
	}
	for _, r := range batch {
		if r.isFlush {
			close(r.done)
		} else if r.err != nil && !errors.Is(r.err, ErrRepeated) {
			slog.Error("the database refused an audit note", "type", r.EventType, "error", r.err)
		}
	}
}

// write leaves in each row what became of it, or returns an error that is worth a retry.
func (l *Log) write(ctx context.Context, rows []*row, durable bool) error {
	err := l.insert(ctx, db.New(l.writes), rows, durable)
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	// These classes blame the data: a bad value, a constraint, a limit, a trigger.
	if !ok || !slices.Contains([]string{"22", "23", "54", "P0"}, refusal.Code[:2]) {
		return err
	}
	if len(rows) == 1 {
		rows[0].err = fmt.Errorf("audit: %w", err)
		return nil
	}
	if err := l.write(ctx, rows[:len(rows)/2], durable); err != nil {
		return err
	}
	return l.write(ctx, rows[len(rows)/2:], durable)
}

// insert is safe to repeat: a row that an earlier attempt committed is recognised by its MAC.
func (l *Log) insert(ctx context.Context, q *db.Queries, rows []*row, durable bool) error {
	added, err := q.AuditAppend(ctx, columns(rows, durable))
	if err != nil || len(added) == len(rows) {
		return err
	}
	var again []*row
	for _, r := range rows {
		if slices.Contains(added, r.ID) {
			continue
		}
		stored, err := q.AuditGet(ctx, r.ID)
		switch {
		case db.Missing(err) && r.Once != "":
			r.err = ErrRepeated
		case err != nil:
			return err
		case !bytes.Equal(stored.Mac, r.Mac):
			l.stamp(r) // Another replica took this microsecond.
			again = append(again, r)
		}
	}
	if len(again) == 0 {
		return nil
	}
	return l.insert(ctx, q, again, durable)
}

func columns(rows []*row, durable bool) db.AuditAppendParams {
	p := db.AuditAppendParams{Durable: durable}
	for _, r := range rows {
		p.Ids = append(p.Ids, r.ID)
		p.Times = append(p.Times, r.CreatedAt)
		p.Types = append(p.Types, string(r.EventType))
		p.Actors = append(p.Actors, r.ActorID)
		p.Coworkers = append(p.Coworkers, r.CoworkerID)
		p.Threads = append(p.Threads, r.ThreadID)
		p.Turns = append(p.Turns, r.TurnID)
		p.InitiatorKinds = append(p.InitiatorKinds, r.InitiatorKind)
		p.Initiators = append(p.Initiators, r.InitiatorID)
		p.TargetTypes = append(p.TargetTypes, r.TargetType)
		p.Targets = append(p.Targets, r.TargetID)
		p.Tools = append(p.Tools, r.Tool)
		p.Verdicts = append(p.Verdicts, r.Verdict)
		p.Rules = append(p.Rules, r.Rule)
		p.Hosts = append(p.Hosts, r.Host)
		p.Decisions = append(p.Decisions, r.DecisionID)
		p.Onces = append(p.Onces, r.Once)
		p.Folded = append(p.Folded, r.Folded)
		p.ContentHashes = append(p.ContentHashes, r.ContentHash)
		p.Macs = append(p.Macs, r.Mac)
		p.Salts = append(p.Salts, r.salt)
		p.Payloads = append(p.Payloads, string(r.payload))
		if r.picture != nil {
			p.PictureIds = append(p.PictureIds, r.ID)
			p.Pictures = append(p.Pictures, r.picture)
		}
		for _, name := range r.tallies {
			p.TallyIds = append(p.TallyIds, r.ID)
			p.TallyCoworkers = append(p.TallyCoworkers, r.CoworkerID)
			p.Tallies = append(p.Tallies, name)
		}
	}
	return p
}
