package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Resident is the memory of a process that no file on disk backs, with its swap. It is quick to
// read, and counts in full the pages that the process shares with others.
func Resident(id int) int64 {
	status := read(id, liveThread(id)+"status")
	kibibytes := sum(status, "\nRssAnon:", "\nRssShmem:", "\nVmSwap:")
	if kibibytes == 0 { // gVisor gives only the total
		kibibytes = sum(status, "\nVmRSS:")
	}
	return kibibytes << 10
}

// ResidentWithin is Resident for a process and its descendants.
func ResidentWithin(id int) (total int64) {
	for _, process := range append(Descendants(id), Process{ID: id}) {
		total += Resident(process.ID)
	}
	return total
}

// Proportional is Resident with shared pages divided among their users. It takes longer.
func Proportional(id int) int64 {
	kibibytes := sum(read(id, liveThread(id)+"smaps_rollup"), "\nPss_Anon:", "\nPss_Shmem:", "\nSwapPss:")
	if kibibytes == 0 {
		return Resident(id)
	}
	return kibibytes << 10
}

// liveThread is the folder, within a process's own, that describes it. One whose first thread has ended looks empty.
func liveThread(id int) string {
	if number(id, "status", "\nVmSize:") > 0 {
		return ""
	}
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", id))
	if len(threads) == 0 {
		return ""
	}
	return "task/" + threads[len(threads)-1].Name() + "/"
}

func sum(text []byte, labels ...string) (total int64) {
	for _, label := range labels {
		total += int64(numberIn(text, label))
	}
	return total
}

// UnlinkedFile is an open file that no folder has: one that was deleted, or that was made in memory.
type UnlinkedFile struct {
	Device, Inode uint64
	Bytes         int64
	InMemory      bool // made by memfd_create
}

// UnlinkedFiles lists those that a process has open.
func UnlinkedFiles(id int) (files []UnlinkedFile) {
	folder := fmt.Sprintf("/proc/%d/fd", id)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var stat syscall.Stat_t
		name := filepath.Join(folder, entry.Name())
		if syscall.Stat(name, &stat) != nil || stat.Nlink > 0 || stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		target, _ := os.Readlink(name)
		files = append(files, UnlinkedFile{
			Device:   uint64(stat.Dev), //nolint:unconvert // its type differs between systems
			Inode:    stat.Ino,
			Bytes:    stat.Blocks * 512,
			InMemory: strings.HasPrefix(target, "/memfd:"),
		})
	}
	return files
}
