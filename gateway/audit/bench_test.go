package audit

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var benchRows = flag.Int("audit.rows", 200_000, "the number of rows that BenchmarkLargeTrail reads and verifies")

// action returns the nth decision of a deployment in which one coworker has retired and one person has just arrived.
func action(n int) Entry {
	e := Entry{
		Type: ActionAllowed, Verdict: "allow", Rule: "true",
		Tool: "computer_click", InitiatorKind: "person", TargetType: "computer",
		Coworker: fmt.Sprint("bot-", n%20), Actor: fmt.Sprint("person-", n%199),
		Host:   fmt.Sprintf("site-%d.example", n%1009),
		Thread: fmt.Sprintf("%036d", n/500), Turn: fmt.Sprintf("%036d", n/20),
		Once:    fmt.Sprintf("%036d/call-%d", n/20, n),
		Tallies: []string{"computer_click", "activate"},
	}
	if n < *benchRows/10 {
		e.Coworker = "retired"
	}
	if n%50 == 0 {
		e.Type = ActionRefused
		e.Verdict = "deny"
		e.Rule = fmt.Sprint("rule-", n/50%30)
	}
	e.TargetID = e.Coworker
	page := "https://" + e.Host + "/orders/new"
	element := map[string]any{"ref": "e12", "role": "button", "name": fmt.Sprint("Place order ", n)}
	e.Payload = Payload{
		Says:  fmt.Sprintf("Clicked Place order %d on %s", n, e.Host),
		Cause: "call", Action: e.Tool, Coworker: e.Coworker, Actor: e.Actor,
		Page: &page, Element: &Element{Role: "button", Name: fmt.Sprint("Place order ", n)},
		Decision: &Verdict{Allowed: true, Mode: "enforce", Source: e.Verdict, Rule: &e.Rule, CarriedOut: true},
		Facts: []any{
			map[string]any{
				"tool": e.Tool, "intent": "activate", "bot": e.Coworker,
				"element": element, "now": "2027-01-02T03:04:05Z",
				"actor": map[string]any{"id": e.Actor, "email": e.Actor + "@example.com"},
				"page":  map[string]any{"url": page, "host": e.Host},
			},
		},
	}
	return e
}

func outcomeOf(e Entry, id int64) Entry {
	e.Type = ActionDone
	e.Decision = id
	e.Verdict = ""
	e.Rule = ""
	e.Once = ""
	e.Tallies = nil
	e.Payload = Payload{Says: e.Payload.Says}
	return e
}

// BenchmarkRecord measures durable decisions, each followed by its outcome, while the sealer runs.
func BenchmarkRecord(b *testing.B) {
	for _, callers := range []int{1, 64} {
		b.Run(fmt.Sprint(callers, " callers"), func(b *testing.B) {
			l := newLog(b)
			var running, calls sync.WaitGroup
			running.Go(func() { _ = l.Run(b.Context()) })
			b.Cleanup(running.Wait)
			var next atomic.Int64
			b.ResetTimer()
			for range callers {
				calls.Go(func() {
					for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
						e := action(int(n))
						l.RecordAsync(outcomeOf(e, record(b, l, e)))
					}
				})
			}
			calls.Wait()
			require.NoError(b, l.Flush(b.Context()))
			require.NoError(b, l.Seal(b.Context()))
			b.StopTimer()
			require.EqualValues(b, 2*b.N, scalar(b, l, "SELECT max(size) FROM audit_seals"))
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
		})
	}
}

// fill writes and seals a year's trail.
func fill(b *testing.B, l *Log, rows int) {
	end := time.Now()
	var batch []*row
	for n := range rows / 2 {
		l.now = func() time.Time {
			return end.Add(-365 * 24 * time.Hour / time.Duration(rows/2) * time.Duration(rows/2-n))
		}
		e := action(n)
		decision := l.newRow(e)
		batch = append(batch, decision, l.newRow(outcomeOf(e, decision.ID)))
		if len(batch) == 1000 || n == rows/2-1 {
			require.NoError(b, l.write(b.Context(), batch, false))
			require.NoError(b, l.Seal(b.Context()))
			batch = nil
		}
	}
	l.now = time.Now
	exec(b, l, "VACUUM ANALYZE")
}

// BenchmarkLargeAuditLog measures a page with its chart under each filter, and verification.
func BenchmarkLargeAuditLog(b *testing.B) {
	l := newLog(b)
	fill(b, l, *benchRows)
	spring := time.Now().AddDate(0, -9, 0)
	year := time.Now().AddDate(-1, 0, 0)
	for _, c := range []struct {
		name string
		Filter
	}{
		{"everything", Filter{}}, {"a year", Filter{From: year}}, {"long ago", Filter{To: spring}},
		{"bot", Filter{Coworker: "bot-3"}}, {"retired bot", Filter{Coworker: "retired"}},
		{"person", Filter{Actor: "person-5"}},
		{"refused", Filter{Outcome: "refused"}},
		{"host", Filter{Host: "site-7.example"}}, {"rule", Filter{Rule: "rule-4"}},
		{"two that never meet", Filter{Coworker: "bot-3", Outcome: "refused"}},
		{
			"every filter",
			Filter{
				Coworker: "bot-0", Actor: "person-5", Outcome: "permitted",
				Host: "site-7.example", Rule: "true", From: year,
			},
		},
		{"common word", Filter{Search: "order"}},
		{"absent word", Filter{Search: "zebra"}}, {"a key", Filter{Search: "facts"}},
	} {
		b.Run("page/"+c.name, func(b *testing.B) {
			for b.Loop() {
				_, err := l.List(b.Context(), Query{Filter: c.Filter})
				require.NoError(b, err)
				_, err = l.Chart(b.Context(), c.Filter)
				require.NoError(b, err)
			}
		})
	}
	path := filepath.Join(b.TempDir(), "bundle")
	perRow := func(name string, pass func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pass(b)
			}
			b.ReportMetric(float64(b.N**benchRows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
	perRow("bundle/export", func(b *testing.B) {
		file, err := os.Create(path)
		require.NoError(b, err)
		defer file.Close()
		require.NoError(b, l.WriteBundle(b.Context(), file, true))
	})
	perRow("bundle/verify", func(b *testing.B) {
		file, err := os.Open(path)
		require.NoError(b, err)
		defer file.Close()
		report, err := VerifyBundle(file, l.keys.public, "")
		require.NoError(b, err)
		require.Empty(b, report.Findings)
	})
	perRow("database/verify", func(b *testing.B) { require.Empty(b, verify(b, l, "").Findings) })
}
