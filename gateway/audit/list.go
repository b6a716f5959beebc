package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Query asks for one page, newest first.
type Query struct {
	Filter
	// Before is the Next of the previous page.
	Before int64
	// Limit is 50 unless set.
	Limit int
	// TimeBudget is how long to go on looking for rows that no index can find; 20 ms unless set.
	TimeBudget time.Duration
}

// Page is the answer to a Query.
type Page struct {
	Events []Event
	// Next continues the list, and is 0 at its end.
	Next int64
	// LookedBackTo is set if the time budget ran out before the page was full.
	LookedBackTo time.Time
}

// List returns a page of rows. It works backwards in strides, each bounded by the index that
// reaches furthest, so that its cost depends neither on the audit log's size nor on the planner's guesses.
func (l *Log) List(ctx context.Context, q Query) (Page, error) {
	ids, page, err := l.find(ctx, q)
	if err == nil {
		page.Events, err = l.withFollows(ctx, ids)
	}
	return page, err
}

// find returns the ids of a page's rows, and the page without them.
func (l *Log) find(ctx context.Context, q Query) (ids []int64, page Page, err error) {
	if q.Filter, err = l.asRecorded(ctx, q.Filter); err != nil {
		return nil, Page{}, err
	}
	plan, err := planFor(q.Filter)
	if err != nil {
		return nil, Page{}, err
	}
	err = pgx.BeginTxFunc(ctx, l.store.Pool, pgx.TxOptions{BeginQuery: beginWalking}, func(tx pgx.Tx) (err error) {
		ids, page, err = plan.walk(ctx, tx, q)
		return err
	})
	return ids, page, err
}

// With sorting ruled out, a scan can only walk the index that gives its order.
const beginWalking = "BEGIN READ ONLY; SET LOCAL enable_sort = off; SET LOCAL enable_incremental_sort = off; " +
	"SET LOCAL enable_seqscan = off; SET LOCAL jit = off"

func (p plan) walk(ctx context.Context, tx pgx.Tx, q Query) (ids []int64, _ Page, _ error) {
	limit := cmp.Or(q.Limit, 50)
	deadline := time.Now().Add(cmp.Or(q.TimeBudget, 20*time.Millisecond))
	oldest := int64(0)
	before := cmp.Or(q.Before, math.MaxInt64)
	if !q.From.IsZero() {
		oldest = q.From.UnixMicro()
	}
	if !q.To.IsZero() {
		before = min(before, q.To.UnixMicro()+1)
	}
	mayAskIndex := p.patterns != nil
	for size := min(4*limit, p.maxStride); before > oldest; size = max(limit, min(4*size, p.maxStride)) {
		found, reached, err := p.stride(ctx, tx, oldest, before, size, limit+1-len(ids))
		if err != nil {
			return nil, Page{}, err
		}
		ids = append(ids, found...)
		before = reached
		// Words that are rare among the newest rows are looked up in the index of texts.
		if mayAskIndex && before > oldest && len(ids) <= limit {
			mayAskIndex = false
			found, answered, err := p.searchIndex(ctx, tx, oldest, before, limit+1-len(ids))
			if err != nil {
				return nil, Page{}, err
			}
			if answered {
				ids, before = append(ids, found...), oldest
			}
		}
		if len(ids) > limit {
			return ids[:limit], Page{Next: ids[limit-1]}, nil
		}
		if before > oldest && time.Now().After(deadline) {
			return ids, Page{Next: before, LookedBackTo: time.UnixMicro(before)}, nil
		}
	}
	return ids, Page{}, nil
}

// indexScan is an index to walk: that of column, or with no column the primary key.
type indexScan struct {
	column, partial string
	values          []string
}

// scan lists, newest first, the rows of one of the index's values in the span of ids.
// Comparing with ANY keeps the column in the sort order, which only its own index can give.
func (d indexScan) scan() string {
	if d.column == "" {
		return `SELECT *, '' AS lead FROM audit_events WHERE id >= @oldest AND id < @before ORDER BY id DESC`
	}
	return fmt.Sprintf(`SELECT *, %[1]s AS lead FROM audit_events WHERE %[1]s = ANY(ARRAY[value]) AND %[2]s
		AND id >= @oldest AND id < @before ORDER BY lead DESC, id DESC`, d.column, d.partial)
}

// plan is a Filter as SQL. Only constants of this file are ever spliced into a statement.
type plan struct {
	indexes    []indexScan
	conditions []string
	args       pgx.NamedArgs
	maxStride  int
	patterns   []string
}

// stride looks at about size rows below before. It returns up to want matches, and the id that it reached.
func (p plan) stride(ctx context.Context, tx pgx.Tx, oldest, before int64, size, want int) ([]int64, int64, error) {
	p.args["oldest"], p.args["before"], p.args["want"] = oldest, before, want
	var best indexScan
	reached := before
	for _, index := range p.indexes {
		var reach int64
		p.args["values"] = index.values
		p.args["size"] = size
		err := tx.QueryRow(ctx, `SELECT coalesce(max(id), @oldest) FROM unnest(@values::text[]) value,
			LATERAL (`+index.scan()+` OFFSET @size LIMIT 1) last`, pgx.QueryExecModeCacheDescribe, p.args).Scan(&reach)
		if err != nil {
			return nil, 0, err
		}
		if reach < reached {
			best = index
			reached = reach
		}
	}
	p.args["values"], p.args["oldest"] = best.values, reached
	rows, _ := tx.Query(ctx, `SELECT id FROM unnest(@values::text[]) value, LATERAL (
			SELECT id FROM (`+best.scan()+` OFFSET 0) e WHERE `+strings.Join(p.conditions, " AND ")+` LIMIT @want
		) found ORDER BY id DESC LIMIT @want`, pgx.QueryExecModeCacheDescribe, p.args)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return ids, reached, err
}
