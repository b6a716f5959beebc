package shell

import (
	"context"
	"errors"
	"syscall"
	"time"

	"openbot/computers"
	"openbot/computers/proc"
)

// Why a command is stopped.
var (
	errOverQuota = errors.New("over quota")
	errDiskFull  = errors.New("disk full")
	errNoMemory  = errors.New("out of memory")
)

const (
	watchInterval = 200 * time.Millisecond
	shortestPause = 2 * time.Millisecond
	// fastestFill is more bytes than a command takes of a disk or of memory in a millisecond.
	fastestFill = 8 << 20
)

// untilFull is how long a watch may look away while so many bytes are left.
func untilFull(room int64) time.Duration {
	milliseconds := min(max(room, 0)/fastestFill, watchInterval.Milliseconds())
	return max(time.Duration(milliseconds)*time.Millisecond, shortestPause)
}

// wait reports whether the time has passed before ctx ended.
func wait(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// watchQuota says why, once the workspace has grown from used to past its limit or the disk's room, or returns
// nil when ctx ends. It spends at most a fifth of its time on measuring.
func (w *workspace) watchQuota(ctx context.Context, used int64) error {
	for pause := watchInterval; wait(ctx, pause); {
		began := time.Now()
		now := w.quota.usage(ctx, computers.DiskUsage) + w.deletedBytes()
		switch {
		case now <= used+leeway:
		case now > w.quota.limit:
			return errOverQuota
		case w.quota.room() < 0:
			return errDiskFull
		}
		pause = max(watchInterval, 4*time.Since(began))
	}
	return nil
}

// watchDisk returns errDiskFull once the disk has no room and the workspace has grown from used, or nil when ctx
// ends. Free space is quick to read, but says nothing of who took it; so the commands are frozen while that is
// measured.
func (w *workspace) watchDisk(ctx context.Context, used int64) error {
	room := w.quota.room()
	// Measuring again is of use only once the free space has fallen further.
	measuredAt := min(room, leeway)
	for wait(ctx, untilFull(room)) {
		room = w.quota.room()
		measuredAt = max(measuredAt, min(room, leeway))
		if room > measuredAt-leeway {
			continue
		}
		began := time.Now()
		thaw := w.processes.freeze()
		now := w.quota.usage(ctx, computers.UnlockedUsage) + w.deletedBytes()
		if now > used+leeway {
			context.AfterFunc(ctx, thaw) // for the other commands
			return errDiskFull
		}
		thaw()
		measuredAt = room
		wait(ctx, time.Since(began)) // so that a command gets on while somebody else fills the disk
	}
	return nil
}

// deletedBytes is the space that commands hold on the workspace's disk in files that they have deleted.
func (w *workspace) deletedBytes() (total int64) {
	var folder syscall.Stat_t
	if syscall.Stat(w.root.Name(), &folder) != nil {
		return 0
	}
	device := uint64(folder.Dev) //nolint:unconvert // its type differs between systems
	for _, pids := range w.processes.byJob() {
		total += unlinkedBytes(pids, func(file proc.UnlinkedFile) bool { return file.Device == device })
	}
	return total
}

func unlinkedBytes(pids []int, counts func(proc.UnlinkedFile) bool) (total int64) {
	counted := map[uint64]bool{}
	for _, pid := range pids {
		for _, file := range proc.UnlinkedFiles(pid) {
			if counts(file) && !counted[file.Inode] {
				counted[file.Inode] = true
				total += file.Bytes
			}
		}
	}
	return total
}

// watchMemory stops the job that uses most, whenever all together use more than the limit. It returns when ctx ends.
func (w *workspace) watchMemory(ctx context.Context) {
	for pause := untilFull(w.memory); wait(ctx, pause); {
		began := time.Now()
		jobs := w.processes.byJob()
		total, largest := memoryOf(jobs, proc.Resident)
		if total > w.memory { // Forked processes share pages, which were just counted for each.
			total, largest = memoryOf(jobs, proc.Proportional)
		}
		if total > w.memory {
			w.processes.stop(largest, errNoMemory)
		}
		pause = max(untilFull(w.memory-total), 4*time.Since(began))
	}
}

func memoryOf(jobs map[int][]int, measure func(pid int) int64) (total int64, largest int) {
	var most int64
	for job, pids := range jobs {
		var mapped int64
		for _, pid := range pids {
			mapped += measure(pid)
		}
		// A file in memory may be mapped too, and must not count twice.
		bytes := max(mapped, unlinkedBytes(pids, func(file proc.UnlinkedFile) bool { return file.InMemory }))
		total += bytes
		if bytes > most {
			most = bytes
			largest = job
		}
	}
	return total, largest
}
