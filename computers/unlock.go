package computers

import (
	"context"
	"io/fs"
	"os"
	"syscall"
)

// A command can take its own rights to a folder away, as `chmod -R 644 .` does. The owner may always give them back.

const (
	ownerAll    fs.FileMode = 0o700
	ownerEnters fs.FileMode = 0o500
	// maxDepth bounds a walk, in which each level holds a descriptor.
	maxDepth = 2048
)

// Unlock gives the owner of a lasting folder all rights to it, and reports whether any was missing.
func Unlock(folder string) bool {
	info, err := os.Lstat(folder)
	if err != nil || !info.IsDir() || info.Mode()&ownerAll == ownerAll {
		return false
	}
	return os.Chmod(folder, info.Mode()|ownerAll) == nil
}

// DiskUsage is the space that the readable part of a tree takes. It follows no link,
// and counts each entry as at least one block so that empty files are not free.
func DiskUsage(ctx context.Context, root *os.Root) int64 { return walk(ctx, root, 0, 0) }

// UnlockedUsage is DiskUsage that first unlocks each folder that its owner cannot list or enter.
// A folder that is only read-only stays so.
func UnlockedUsage(ctx context.Context, root *os.Root) int64 { return walk(ctx, root, ownerEnters, 0) }

// walk measures a tree, and unlocks each folder whose owner lacks one of the needed rights.
func walk(ctx context.Context, root *os.Root, needed fs.FileMode, depth int) (total int64) {
	const block = 4096
	folder, err := root.Open(".")
	if err != nil {
		return 0
	}
	names, _ := folder.Readdirnames(0)
	_ = folder.Close()
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		info, err := root.Lstat(name)
		if err != nil {
			continue
		}
		stat := info.Sys().(*syscall.Stat_t)
		total += max(block, stat.Blocks*512/max(1, int64(stat.Nlink)))
		if !info.IsDir() || depth == maxDepth {
			continue
		}
		if info.Mode()&needed != needed {
			_ = root.Chmod(name, info.Mode()|ownerAll)
		}
		// The dot makes the open fail, and not wait, if a pipe has taken the folder's place.
		if below, err := root.OpenRoot(name + "/."); err == nil {
			total += walk(ctx, below, needed, depth+1)
			_ = below.Close()
		}
	}
	return total
}
