package audit

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"openbot/db"
)

// maxCandidates is the most rows for which a search goes by the index of texts. More are found sooner by walking.
const maxCandidates = 1000

// search makes the plan ask for rows whose text matches every pattern.
func (p *plan) search(patterns []string) {
	p.patterns = patterns
	p.require("coalesce((SELECT folded FROM audit_texts WHERE event_id = e.id), audit_text(e.id)) LIKE ALL(%s)",
		patterns)
	p.maxStride = 400
}

// searchIndex returns up to want matches in a span of ids, and reports whether those are all that the index knows.
func (p plan) searchIndex(
	ctx context.Context, tx pgx.Tx, oldest, before int64, want int,
) (ids []int64, answered bool, err error) {
	// Only a LIKE of its own for each pattern can use the index.
	args := []any{pgx.QueryExecModeCacheDescribe, maxCandidates + 1}
	var likes []string
	for _, pattern := range p.patterns {
		likes = append(likes, fmt.Sprint("folded LIKE $", len(args)))
		args = append(args, pattern)
	}
	rows, _ := tx.Query(ctx, "SELECT event_id FROM audit_texts WHERE "+strings.Join(likes, " AND ")+
		" UNION ALL SELECT event_id FROM audit_unsealed LIMIT $1", args...)
	candidates, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil || len(candidates) > maxCandidates {
		return nil, false, err
	}
	p.args["candidates"], p.args["oldest"], p.args["before"], p.args["want"] = candidates, oldest, before, want
	rows, _ = tx.Query(ctx, `SELECT id FROM (
			SELECT * FROM audit_events WHERE id = ANY(@candidates::bigint[]) ORDER BY id DESC OFFSET 0
		) e WHERE id >= @oldest AND id < @before AND `+strings.Join(p.conditions, " AND ")+` LIMIT @want`,
		pgx.QueryExecModeCacheDescribe, p.args)
	ids, err = pgx.CollectRows(rows, pgx.RowTo[int64])
	return ids, true, err
}

// asRecorded returns the filter with its host and rule as the log spells them. A host with no port means any port.
func (l *Log) asRecorded(ctx context.Context, f Filter) (_ Filter, err error) {
	if f.Host != "" {
		f.Host = hostOf(f.Host)
		if f.hostPorts, err = l.store.AuditHostPorts(ctx, indexable(f.Host)); err != nil {
			return f, err
		}
	}
	if f.Rule != "" {
		rule, err := l.store.AuditRuleSpelling(ctx, clip(f.Rule, maxText))
		if err == nil {
			f.Rule = rule
		} else if !db.Missing(err) {
			return f, err
		}
	}
	return f, nil
}

// hostOf takes a host or a whole address, and leaves out the web's usual ports, as rows do.
func hostOf(typed string) string {
	host := strings.ToLower(typed)
	if address, err := url.Parse(host); err == nil && address.Host != "" {
		host = address.Host
	}
	host = strings.TrimSuffix(host, "/")
	return strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
}
