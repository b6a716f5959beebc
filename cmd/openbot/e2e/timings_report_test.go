package e2e

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// cost is what one request, call or command took. Blocks are the pages of 8 kB that PostgreSQL read.
type cost struct {
	wall, cpu                      time.Duration
	status, bytes, queries, blocks int
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// report prints the worst by each measure, and returns the whole table.
func report(out io.Writer, usual, large map[string]cost) string {
	table := func(title string, names []string) string {
		var text strings.Builder
		fmt.Fprintf(&text, "\n%s\n%17s %17s %13s %15s %15s %7s\n", title, "ms", "CPU ms", "queries", "blocks", "kB", "status")
		for _, name := range names {
			a, b := usual[name], large[name]
			fmt.Fprintf(&text, "%8.1f %8.1f %8.1f %8.1f %6d %6d %7d %7d %7d %7d %7d  %s\n", millis(a.wall), millis(b.wall), millis(a.cpu), millis(b.cpu),
				a.queries, b.queries, a.blocks, b.blocks, a.bytes/1000, b.bytes/1000, b.status, name)
		}
		return text.String()
	}
	names := slices.Sorted(maps.Keys(large))
	worst := func(title string, by func(a, b cost) float64) {
		ranked := slices.SortedStableFunc(slices.Values(names), func(x, y string) int {
			return cmp.Compare(by(usual[y], large[y]), by(usual[x], large[x]))
		})
		fmt.Fprint(out, table(title, ranked[:min(len(ranked), 15)]))
	}
	fmt.Fprintf(out, "\nEach of %d is shown at the usual size, then at ten times that.\n", len(names))
	worst("The slowest", func(_, b cost) float64 { return millis(b.wall) })
	// What is added on both sides keeps noise in the smallest figures from passing for growth.
	worst("The most growth in CPU time", func(a, b cost) float64 { return (millis(b.cpu) + 5) / (millis(a.cpu) + 5) })
	worst("The most growth in queries", func(a, b cost) float64 { return float64(b.queries+10) / float64(a.queries+10) })
	worst("The most growth in blocks", func(a, b cost) float64 { return float64(b.blocks+200) / float64(a.blocks+200) })
	worst("The largest answers", func(_, b cost) float64 { return float64(b.bytes) })
	return table("All, at the usual size and at ten times that", names)
}
