package inside

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	returnEvery = 5 * time.Second
	// returnAfter is how many bytes must have been allocated for a collection to be worth its time.
	returnAfter = 1 << 20
)

// returnMemory gives freed memory back to the system until ctx ends. A compartment rests
// most of the time, and the runtime would keep what its longest page or file needed for minutes.
func returnMemory(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastReturn uint64
	for tick := time.Tick(returnEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(allocated)
		if now := allocated[0].Value.Uint64(); now-atLastReturn > returnAfter {
			atLastReturn = now
			// What pools hold is freed only by a second collection.
			runtime.GC()
			debug.FreeOSMemory()
		}
	}
}
