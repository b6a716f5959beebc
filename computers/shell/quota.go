package shell

import (
	"context"
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"

	"openbot/computers"
	"openbot/computers/link"
)

const (
	// leeway is what a command may write in a full workspace: deleting and tidying up need a little room.
	leeway = 1 << 20
	// maxMargin is how far short of the server's reserve a computer is stopped. It covers what a
	// command writes between two looks, and keeps the server and the other computers working.
	maxMargin = 128 << 20

	diskFull = "the server's disk is nearly full; delete files that are not needed, and tell the person"
)

// quota keeps an estimate of the workspace's size, since measuring it means visiting every file.
type quota struct {
	root           *os.Root
	temp           *os.Root // the temporary folder, if it is on a disk and so counts too
	limit, reserve int64

	mu    sync.Mutex
	bytes int64
	known bool
}

// used returns the estimate, and measures if there is none.
func (q *quota) used(ctx context.Context) int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.known {
		q.measure(ctx)
	}
	return q.bytes
}

// measure also unlocks the folders that a command has locked, which would otherwise not count.
func (q *quota) measure(ctx context.Context) {
	q.bytes = q.usage(ctx, computers.UnlockedUsage)
	q.known = ctx.Err() == nil
}

func (q *quota) usage(ctx context.Context, of func(context.Context, *os.Root) int64) int64 {
	bytes := of(ctx, q.root)
	if q.temp != nil {
		bytes += of(ctx, q.temp)
	}
	return bytes
}

// forget drops the estimate after a command, and has the next one ready in the background.
func (q *quota) forget() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.known = false
	go q.used(context.Background())
}

// take books bytes that are about to be written, if they fit once freed bytes are gone.
// The estimate errs on the high side, so it measures again before it refuses.
func (q *quota) take(ctx context.Context, bytes, freed int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.known || q.bytes+bytes-freed > q.limit {
		q.measure(ctx)
	}
	if q.bytes+bytes-freed > q.limit {
		return link.Errorf(link.Refused, "%s", q.full())
	}
	q.bytes += bytes
	return ctx.Err()
}

func (q *quota) full() string {
	what := "the workspace"
	if q.temp != nil {
		what = "the workspace, with $TMPDIR,"
	}
	return fmt.Sprintf("%s may hold no more than %d MiB; delete files to make room", what, q.limit>>20)
}

func (q *quota) margin() int64 { return min(q.reserve, maxMargin) }

// room is what may still be written to the disk. It is negative within the margin and the reserve.
func (q *quota) room() int64 {
	var disk syscall.Statfs_t
	if q.reserve == 0 || syscall.Statfs(q.root.Name(), &disk) != nil {
		return math.MaxInt64 / 2
	}
	free := int64(disk.Bavail * uint64(disk.Bsize))
	// A disk is also full when it can hold no further file.
	const fewFiles = 4096
	if disk.Files > 0 && disk.Ffree < fewFiles {
		free = min(free, q.reserve)
	}
	return free - q.reserve - q.margin()
}

// fitsDisk refuses the next bytes of a file that will then have size bytes. A small file may use the margin.
func (q *quota) fitsDisk(next, size int64) error {
	room := q.room()
	if size <= leeway {
		room += q.margin() - leeway
	}
	if next > 0 && next > room {
		return link.Errorf(link.Refused, diskFull)
	}
	return nil
}
