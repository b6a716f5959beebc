package computer_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkARequest reports the median time of a page's request, as the page measures it. A write is judged and
// recorded, and a read is not, so their difference is what judging costs.
func BenchmarkARequest(b *testing.B) {
	d := newFixture(b)
	d.app("shop.test", map[string]string{"/": `<script>
		const median = async (options) => {
			const times = []
			for (let i = 0; i < 301; i++) {
				const began = performance.now()
				await (await fetch("/notes/" + i, options)).text()
				times.push(performance.now() - began)
			}
			return times.sort((a, b) => a - b)[150]
		}
		const measure = async () => say("Took " + await median({}) + " " + await median({method: "PUT", body: "{}"}) + " ms")
		</script><button onclick="measure()">Go</button>`})
	for b.Loop() {
		d.click(d.open("http://shop.test/"), "Go")
		d.must("wait", `{"text": "Took", "timeoutMs": 30000}`)
		words := strings.Fields(d.must("read", "{}").Text)
		for i, unit := range []string{"ms/read", "ms/write"} {
			took, err := strconv.ParseFloat(words[i+1], 64)
			require.NoError(b, err, words)
			b.ReportMetric(took, unit)
		}
	}
}
