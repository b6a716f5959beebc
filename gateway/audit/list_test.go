package audit

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
)

func TestPagesListEachMatchOnce(t *testing.T) {
	l := newLog(t)
	instant := time.Now()
	l.now = func() time.Time { return instant }
	types := []string{
		string(ActionAllowed), string(ActionDone), string(ActionRefused), "mcp.call_rejected", string(ActionFailed),
	}
	rules := []string{"", "true", strings.Repeat("é", 3000) + "a", strings.Repeat("é", 3000) + "b"}
	for i := range 400 {
		l.RecordAsync(Entry{
			Type: Type(types[i%5]), Coworker: fmt.Sprint("bot", i%3),
			Actor: fmt.Sprint("person", i%7), Host: fmt.Sprint("host", i/150),
			Rule: rules[i%4], Thread: fmt.Sprint("thread", i%11), Decision: int64(i % 5 % 2),
			Payload: Payload{Says: fmt.Sprint("Item ", i, ".")},
		})
	}
	require.NoError(t, l.Flush(t.Context()))
	all := list(t, l, Filter{Unfold: true})
	require.Len(t, all, 400)

	rapid.Check(t, func(t *rapid.T) {
		maybe := func(label string, values ...string) string {
			return rapid.SampledFrom(append([]string{"", "", "", ""}, values...)).Draw(t, label)
		}
		q := Query{
			Limit:      rapid.IntRange(3, 60).Draw(t, "limit"),
			TimeBudget: rapid.SampledFrom([]time.Duration{1, time.Minute}).Draw(t, "patience"),
		}
		q.Filter = Filter{
			Coworker: maybe("bot", "bot1", "nobody"), Actor: maybe("actor", "person2"),
			Host: maybe("host", "host0"), Rule: maybe("rule", rules[1:]...),
			Outcome: maybe("outcome", "refused", "failed"),
			Search:  maybe("search", "7", "ITEM"), Unfold: rapid.Bool().Draw(t, "unfold"),
			Threads: strings.Fields(maybe("threads", "thread1 thread2 thread1")),
			From:    all[rapid.IntRange(300, 399).Draw(t, "from")].CreatedAt,
			To:      all[rapid.IntRange(0, 100).Draw(t, "to")].CreatedAt,
		}
		is := func(want, got string) bool { return want == "" || want == got }
		want := idsOf(slices.DeleteFunc(slices.Clone(all), func(e Event) bool {
			matches := is(q.Coworker, e.CoworkerID) && is(q.Actor, e.ActorID) &&
				is(q.Host, e.Host) && is(q.Rule, e.Rule) &&
				(q.Outcome == "" || slices.Contains(Outcomes[q.Outcome], e.EventType)) && (q.Unfold || !e.Folded) &&
				(len(q.Threads) == 0 ||
					slices.Contains(q.Threads, e.ThreadID)) && strings.Contains(strings.ToUpper(e.Says()), q.Search)
			return !matches || e.CreatedAt.Before(q.From) || e.CreatedAt.After(q.To)
		}))
		var got []int64
		for more := true; more; more = q.Before != 0 {
			page, err := l.List(t.Context(), q)
			require.NoError(t, err)
			require.True(t, len(page.Events) == q.Limit || page.Next == 0 ||
				!page.LookedBackTo.IsZero(), "a short page says why")
			got = append(got, idsOf(page.Events)...)
			q.Before = page.Next
		}
		require.Equal(t, want, got)
	})
}

func TestSearch(t *testing.T) {
	l := newLog(t)
	order := click(`Clicked "Überweisung" for 100% of C:\tmp`)
	order.Payload.Facts = []any{map[string]any{"command": "curl a_b"}}
	id := record(t, l, order)
	record(t, l, click("Opened 1000 axb"))
	for search, found := range map[string]bool{
		"überweisung": true, `"Überweisung"`: true, "100%": true,
		`c:\tmp`: true, "a_b": true, "curl SHOP.example clerk": true,
		"facts": false, "curl wget": false, "'; --": false, "\x00\xff": false, "@want": false,
	} {
		var want []int64
		if found {
			want = []int64{id}
		}
		assert.Equal(t, want, idsOf(list(t, l, Filter{Search: search})), search)
	}
	for _, f := range []Filter{{Outcome: "lost"}, {Search: strings.Repeat("a ", 9)}, {Types: make([]string, 51)}} {
		_, err := l.List(t.Context(), Query{Filter: f})
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
}

func TestOutcomes(t *testing.T) {
	l := newLog(t)
	mcp := record(t, l, Entry{Type: "mcp.call_allowed", Payload: Payload{Cause: "call"}})
	record(t, l, Entry{Type: "mcp.call_succeeded", Decision: mcp})
	require.Equal(t, []int64{mcp}, idsOf(list(t, l, Filter{})))
	assert.Equal(t, "done", get(t, l, mcp).Outcome())

	for want, entries := range map[string][]Entry{
		"done":            {click(""), {Type: ActionDone}},
		"failed":          {click(""), {Type: ActionFailed}},
		"outcome unknown": {click("")},
		"permitted":       {{Type: ActionAllowed, Payload: Payload{Cause: "connection"}}},
		"refused":         {{Type: ActionRefused}},
		"would refuse": {
			{Type: ActionRefused, Payload: Payload{Decision: &Verdict{CarriedOut: true}}}, {Type: ActionDone},
		},
		"asked": {{Type: ActionAsked}},
		"":      {{Type: "pause.started"}},
	} {
		id := record(t, l, entries[0])
		for _, outcome := range entries[1:] {
			outcome.Decision = id
			record(t, l, outcome)
		}
		assert.Equal(t, want, get(t, l, id).Outcome())
	}
}

func TestChartAndHits(t *testing.T) {
	l := newLog(t)
	refusal := Entry{Type: ActionRefused, Coworker: "scout", Rule: strings.Repeat("long ", 1500)}
	record(t, daysAgo(t, l, 3), refusal)
	for _, e := range []Entry{
		refusal, {Type: ActionFailed, Coworker: "clerk"}, {Type: ActionDone, Coworker: "clerk", Decision: 1},
	} {
		record(t, l, e)
	}
	sealed(t, l, 7)
	week := time.Now().AddDate(0, 0, -7)
	for _, c := range []struct {
		filter Filter
		want   Bucket
	}{
		{Filter{}, Bucket{Permitted: 7, Refused: 2, Failed: 1}},
		{Filter{Coworker: "scout", From: week}, Bucket{Refused: 2}},
		{Filter{Rule: refusal.Rule, From: time.Unix(0, 0), To: time.Now().AddDate(0, 0, -1)}, Bucket{Refused: 1}},
		{Filter{From: time.Now().AddDate(1, 0, 0), To: week}, Bucket{}},
	} {
		chart, err := l.Chart(t.Context(), c.filter)
		require.NoError(t, err)
		assert.Equal(t, c.want, chart.Total)
		assert.LessOrEqual(t, len(chart.Buckets), 64)
	}
	hits, err := l.RuleHits(t.Context(), week)
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"true": 7, refusal.Rule: 2}, hits)
}

func TestTotalsAgreeWithTheRowsUnderAnyFilter(t *testing.T) {
	l := newLog(t)
	var times []time.Time
	for _, log := range []*Log{daysAgo(t, l, 400), daysAgo(t, l, 3), l} {
		for _, e := range []Entry{
			{Type: ActionAllowed, Coworker: "scout", Actor: "ann", Host: "a.example", Turn: "r1"},
			{
				Type: ActionRefused, Coworker: "scout", Actor: "bo",
				Host: "b.example", Payload: Payload{Says: "Buy a lamp"},
			},
			{Type: ActionAsked, Coworker: "clerk", Actor: "ann", Host: "b.example", Rule: "Orders"},
			{Type: "pause.started", Actor: "ann"},
		} {
			times = append(times, time.UnixMicro(record(t, log, e)))
		}
	}
	require.NoError(t, l.Seal(t.Context()))
	for _, f := range []Filter{
		{}, {Coworker: "scout"}, {Coworker: "scout", Host: "b.example"},
		{Actor: "ann", Rule: "Orders"}, {Search: "lamp"},
		{Outcome: "asked"}, {Types: []string{string(ActionRefused)}}, {Turn: "r1"},
	} {
		for _, span := range [][2]time.Time{{}, {times[5]}, {1: times[5]}, {times[1], times[9]}, {times[9], times[9]}} {
			f.From = span[0]
			f.To = span[1]
			page, err := l.List(t.Context(), Query{Filter: f, TimeBudget: time.Minute})
			require.NoError(t, err)
			var want Bucket
			for _, e := range page.Events {
				want.add(bucketOf(e.EventType, 1))
			}
			chart, err := l.Chart(t.Context(), f)
			require.NoError(t, err)
			assert.Equal(t, want, chart.Total, "%+v", f)
		}
	}
}

func TestExports(t *testing.T) {
	l := newLog(t)
	lines := []string{"=HYPERLINK(1)", " +1", "-1", "@x", "\tx", "a, \"b\"\nc"}
	for _, says := range slices.Backward(lines) {
		record(t, l, click(says))
	}
	var out strings.Builder
	require.NoError(t, l.WriteCSV(t.Context(), &out, Filter{}))
	table, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	require.NoError(t, err)
	var cells []string
	for _, row := range table {
		cells = append(cells, row[3])
	}
	assert.Equal(t, []string{"says", "'=HYPERLINK(1)", "' +1", "'-1", "'@x", "'\tx", "a, \"b\"\nc"}, cells)

	out.Reset()
	require.NoError(t, l.WriteJSONLines(t.Context(), &out, Filter{}))
	cells = nil
	for line := range strings.Lines(out.String()) {
		var row struct{ Payload struct{ Says string } }
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		cells = append(cells, row.Payload.Says)
	}
	assert.Equal(t, lines, cells)
}
