package audit

import (
	"context"
	"slices"
	"time"

	"openbot/db"
)

// Bucket counts the rows of a span of time by outcome.
type Bucket struct {
	Start                             time.Time
	Permitted, Refused, Asked, Failed int64
}

func (b *Bucket) add(other Bucket) {
	b.Permitted += other.Permitted
	b.Refused += other.Refused
	b.Asked += other.Asked
	b.Failed += other.Failed
}

type countKey struct {
	facet, name string
	hour        int64
}

// counts is what one seal adds to the hourly counts.
type counts map[countKey]Bucket

// bucketOf counts so many rows of one type. It is empty for a type that has no outcome.
func bucketOf(eventType Type, rows int64) (b Bucket) {
	switch outcomeOfType[eventType] {
	case "permitted":
		b.Permitted = rows
	case "refused":
		b.Refused = rows
	case "asked":
		b.Asked = rows
	case "failed":
		b.Failed = rows
	}
	return b
}

func (c counts) add(e *db.AuditEvent) {
	one := bucketOf(e.EventType, 1)
	if one == (Bucket{}) {
		return
	}
	for _, facet := range facets(e.Rule, e.Host, e.CoworkerID, e.ActorID) {
		at := countKey{facet[0], facet[1], e.CreatedAt.Truncate(time.Hour).Unix()}
		sum := c[at]
		sum.add(one)
		c[at] = sum
	}
}

// facets lists the counts that a row belongs to, the most specific first.
func facets(rule, host, coworker, actor string) [][2]string {
	all := [][2]string{{"rule", rule}, {"host", host}, {"bot", coworker}, {"actor", actor}, {"all", "all"}}
	return slices.DeleteFunc(all, func(facet [2]string) bool { return facet[1] == "" })
}

func (c counts) columns() (p db.AuditCountsAddParams) {
	for at, sum := range c {
		p.Facets = append(p.Facets, at.facet)
		p.Names = append(p.Names, at.name)
		p.Hours = append(p.Hours, time.Unix(at.hour, 0))
		p.Permitted = append(p.Permitted, sum.Permitted)
		p.Refused = append(p.Refused, sum.Refused)
		p.Asked = append(p.Asked, sum.Asked)
		p.Failed = append(p.Failed, sum.Failed)
	}
	return p
}

// RuleHits returns how many sealed decisions each rule has made since the hour of since.
func (l *Log) RuleHits(ctx context.Context, since time.Time) (map[string]int64, error) {
	rows, err := l.store.AuditRuleHits(ctx, since.Truncate(time.Hour))
	hits := make(map[string]int64, len(rows))
	for _, row := range rows {
		hits[row.Name] = row.Hits
	}
	return hits, err
}
