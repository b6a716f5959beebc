package inside

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"openbot/computers"
)

const defaultProfileQuota = 1 << 30

// limitProfile runs a browser, and stops it once sites have stored more than limit in its profile.
// It then deletes the largest of their stores, as a browser may. Logins are kept in a jar beside them.
func limitProfile(ctx context.Context, profile string, limit int64, browse func(context.Context) error) error {
	limit = cmp.Or(limit, defaultProfileQuota)
	stores := filepath.Join(profile, "Default")
	errOver := fmt.Errorf("sites stored more than the limit of %d MiB in the browser, so their data was cleared; "+
		"cookies were kept", limit>>20)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		// Measuring takes at most a hundredth of the time.
		for pause := time.Second; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			began := time.Now()
			if size(ctx, stores) > limit {
				stop(errOver)
			}
			pause = max(time.Second, 100*time.Since(began))
		}
	}()
	err := browse(ctx)
	if context.Cause(ctx) != errOver { //nolint:errorlint // it is this very value
		return err
	}
	return cmp.Or(trim(context.WithoutCancel(ctx), stores, limit/2), errOver)
}

// trim deletes a folder's largest entries until the rest fit in room.
func trim(ctx context.Context, folder string, room int64) error {
	names, err := fs.Glob(os.DirFS(folder), "*")
	sizes := map[string]int64{}
	for _, name := range names {
		sizes[name] = size(ctx, filepath.Join(folder, name))
	}
	for _, name := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Compare(sizes[a], sizes[b])
	}) {
		room -= sizes[name]
		if room < 0 {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(folder, name)))
		}
	}
	return err
}

// size is the space that a file or a folder takes.
func size(ctx context.Context, path string) int64 {
	if root, err := os.OpenRoot(path); err == nil {
		defer root.Close()
		return computers.DiskUsage(ctx, root)
	}
	if info, err := os.Lstat(path); err == nil {
		return info.Size()
	}
	return 0
}
