// Package disk keeps some room free beside the data folder. PostgreSQL stops when it cannot
// write, so all that brings in new data asks here first, and leaves the rest to the audit log.
package disk

import (
	"context"
	"syscall"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/wait"
)

// ErrFull means that no more than the reserve is free.
var ErrFull = fault.New(fault.Unavailable,
	"The server's disk is nearly full, so it takes no new work. Tell an administrator.")

// walSegmentBytes is one of PostgreSQL's log files.
const walSegmentBytes = 16 << 20

// Reserve is the free space to keep on a folder's disk. The zero value keeps none.
type Reserve struct {
	Folder string
	Bytes  int64
}

// Free is the space left on the disk.
func (r Reserve) Free() (int64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(r.Folder, &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}

// Check returns ErrFull or nil. A disk that cannot be measured counts as having room.
func (r Reserve) Check() error {
	if free, err := r.Free(); err == nil && free < r.Bytes {
		return ErrFull
	}
	return nil
}

// CheckFor is Check, but lets work that frees space use the reserve, down to what recording it needs.
func (r Reserve) CheckFor(freeing bool) error {
	if freeing {
		r.Bytes = min(r.Bytes/4, walSegmentBytes)
	}
	return r.Check()
}

// Await returns once there is room, or ctx has ended.
func (r Reserve) Await(ctx context.Context) {
	for ctx.Err() == nil && r.Check() != nil {
		wait.Sleep(ctx, time.Second)
	}
}
