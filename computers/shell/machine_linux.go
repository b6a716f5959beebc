package shell

import (
	"math"

	"golang.org/x/sys/unix"
)

// machineMemory is the bytes of memory that the machine has.
func machineMemory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil || info.Totalram == 0 {
		return math.MaxInt64
	}
	return int64(info.Totalram) * int64(max(info.Unit, 1))
}

// onDisk reports whether a folder's files take space on a disk, and not memory.
func onDisk(folder string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(folder, &stat) == nil && stat.Type != unix.TMPFS_MAGIC
}
