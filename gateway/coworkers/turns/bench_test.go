package turns

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
)

func notifyEnd(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

// streamed waits until the viewer has a streaming reply of the length.
func streamed(b *testing.B, next func() (channels.Update, error, bool), length int) {
	for {
		update, err, _ := next()
		require.NoError(b, err)
		matches := func(item db.Item) bool { return item.Kind == channels.Reply && len(item.Text) >= length }
		if slices.ContainsFunc(update.Items, matches) {
			return
		}
	}
}

// From the agent's write to its socket until a viewer has the token.
func BenchmarkTokenToViewer(b *testing.B) {
	w := newWorld(b)
	w.send("Talk")
	r := w.asked()
	next, stop := iter.Pull2(w.channels.Follow(b.Context(), me, w.channel, 0))
	defer stop()
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		r.say("word ")
		streamed(b, next, 5*(len(times)+1))
		times = append(times, time.Since(start))
	}
	notifyEnd(b, times)
}

// From the end of a tool's act until the agent's next request arrives, with messages of 500 characters.
func BenchmarkResultToRequest(b *testing.B) {
	for _, size := range []int{10, 1000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			w := newWorld(b)
			var times []time.Duration
			for b.Loop() {
				w.open("clerk")
				channel, err := w.channels.Get(b.Context(), me, w.channel)
				require.NoError(b, err)
				thread, err := w.channels.Thread(b.Context(), me, channel)
				require.NoError(b, err)
				w.exec(`INSERT INTO messages (thread_id, message)
					SELECT $1, json_build_object('id', n::text, 'role', (ARRAY['assistant', 'user'])[n % 2 + 1], 'content', $2::text)
					FROM generate_series(1, $3::integer) n`, thread.ID, strings.Repeat("word ", 100), size)
				turn := w.send("Buy")
				w.asked().order("slow").finish()
				await(b, w.blocked)
				start := time.Now()
				w.unblock <- struct{}{}
				r := w.asked()
				times = append(times, r.arrived.Sub(start))
				r.finish()
				w.reaches(turn, Succeeded)
			}
			notifyEnd(b, times)
		})
	}
}

// A token from each of 500 turns that stream at once, until each turn's viewer has it.
func BenchmarkTokenFrom500Turns(b *testing.B) {
	w := newWorld(b)
	var requests []*request
	var viewers []func() (channels.Update, error, bool)
	for range 500 {
		w.open("clerk")
		w.send("Talk")
		next, stop := iter.Pull2(w.channels.Follow(b.Context(), me, w.channel, 0))
		defer stop()
		requests = append(requests, w.asked())
		viewers = append(viewers, next)
	}
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		for _, r := range requests {
			r.say("word ")
		}
		for _, next := range viewers {
			streamed(b, next, 5*(len(times)+1))
		}
		times = append(times, time.Since(start))
	}
	notifyEnd(b, times)
}
