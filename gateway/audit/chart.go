package audit

import (
	"context"
	"slices"
	"time"

	"openbot/db"
)

const (
	// chartTimeBudget is how long a chart goes on counting rows one by one.
	chartTimeBudget = 100 * time.Millisecond
	chartPage       = 500
	maxBuckets      = 62
)

var chartSteps = []time.Duration{time.Hour, 6 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour}

// Chart is the rows that a filter selects, counted by outcome in buckets of equal length.
type Chart struct {
	Step    time.Duration
	Buckets []Bucket
	Total   Bucket
	// Partial is set if there were too many rows to look through, so that older ones are not counted.
	Partial bool
}

// Chart counts the rows that List gives for the filter.
func (l *Log) Chart(ctx context.Context, f Filter) (Chart, error) {
	if err := f.Check(); err != nil {
		return Chart{}, err
	}
	f, err := l.asRecorded(ctx, f)
	if err != nil {
		return Chart{}, err
	}
	until := l.now()
	if !f.To.IsZero() && f.To.Before(until) {
		until = f.To
	}
	c := counter{audit: l}
	if err := c.count(ctx, f); err != nil {
		return Chart{}, err
	}
	since := f.From
	if since.IsZero() {
		since = until.Add(-24 * time.Hour)
	}
	for _, hour := range c.hours {
		if hour.Start.Before(since) {
			since = hour.Start
		}
		if hour.Start.After(until) {
			until = hour.Start
		}
	}
	chart := emptyChart(since, until)
	chart.Partial = c.partial
	for _, hour := range c.hours {
		at := max(hour.Start.Sub(chart.Buckets[0].Start)/chart.Step, 0)
		chart.Buckets[at].add(hour)
		chart.Total.add(hour)
	}
	return chart, nil
}

// emptyChart has at least one bucket. A span that is too long for any step loses its start.
func emptyChart(since, until time.Time) (chart Chart) {
	for _, chart.Step = range chartSteps {
		if until.Sub(since)/chart.Step <= maxBuckets {
			break
		}
	}
	start := until.Truncate(chart.Step)
	chart.Buckets = []Bucket{{Start: start}}
	for start.After(since) && len(chart.Buckets) <= maxBuckets+1 {
		start = start.Add(-chart.Step)
		chart.Buckets = append(chart.Buckets, Bucket{Start: start})
	}
	slices.Reverse(chart.Buckets)
	return chart
}

// counter gathers a filter's counts by the hour.
type counter struct {
	audit   *Log
	hours   []Bucket
	partial bool
}

// count takes whole hours from the sealer's counts where those follow the filter, and counts all else row by row.
func (c *counter) count(ctx context.Context, f Filter) error {
	stored := f.storable()
	all := facets(stored.Rule, stored.Host, stored.Coworker, stored.Actor)
	other := len(f.Types)+len(f.Threads)+len(f.hostPorts) > 0 || f.TargetType+f.TargetID+f.Turn+f.Search != ""
	first := f.From.Add(time.Hour - 1).Truncate(time.Hour)
	end := c.audit.now().Add(time.Hour)
	if !f.To.IsZero() {
		end = f.To.Add(time.Microsecond).Truncate(time.Hour)
	}
	if other || len(all) > 2 || !first.Before(end) {
		return c.countRows(ctx, f)
	}
	params := db.AuditCountsListParams{Facet: all[0][0], Name: all[0][1], Since: first, Until: end}
	hours, err := c.audit.store.AuditCountsList(ctx, params)
	if err != nil {
		return err
	}
	for _, hour := range hours {
		sum := Bucket{
			Start: hour.Hour, Permitted: hour.Permitted, Refused: hour.Refused, Asked: hour.Asked, Failed: hour.Failed,
		}
		c.hours = append(c.hours, sum.only(f.Outcome))
	}
	head, tail := f, f
	head.To = first.Add(-time.Microsecond)
	tail.From = end
	if !f.From.IsZero() {
		if err := c.countRows(ctx, head); err != nil {
			return err
		}
	}
	if f.To.IsZero() {
		return nil
	}
	return c.countRows(ctx, tail)
}

func (c *counter) countRows(ctx context.Context, f Filter) error {
	deadline := time.Now().Add(chartTimeBudget)
	for query := (Query{Filter: f, Limit: chartPage, TimeBudget: chartTimeBudget}); ; {
		ids, page, err := c.audit.find(ctx, query)
		if err != nil {
			return err
		}
		groups, err := c.audit.store.AuditTypesByHour(ctx, ids)
		if err != nil {
			return err
		}
		for _, group := range groups {
			if sum := bucketOf(group.EventType, group.Events); sum != (Bucket{}) {
				sum.Start = group.Hour
				c.hours = append(c.hours, sum)
			}
		}
		if page.Next == 0 || time.Now().After(deadline) {
			c.partial = c.partial || page.Next != 0
			return nil
		}
		query.Before = page.Next
	}
}

// only keeps the count of one outcome, or all of them if none is named.
func (b Bucket) only(outcome string) Bucket {
	switch outcome {
	case "permitted":
		return Bucket{Start: b.Start, Permitted: b.Permitted}
	case "refused":
		return Bucket{Start: b.Start, Refused: b.Refused}
	case "asked":
		return Bucket{Start: b.Start, Asked: b.Asked}
	case "failed":
		return Bucket{Start: b.Start, Failed: b.Failed}
	}
	return b
}
