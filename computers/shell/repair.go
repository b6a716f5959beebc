package shell

import (
	"context"
	"io/fs"
	"os"

	"openbot/computers"
)

// repair undoes what a command may have done to the things that every call needs.
// It reports whether the workspace or the temporary folder was locked.
func (w *workspace) repair() (unlocked bool) {
	unlocked = computers.Unlock(w.root.Name())
	unlocked = computers.Unlock(os.TempDir()) || unlocked
	_ = w.trust.write() // on a full disk, commands must still start
	return unlocked
}

// prepareForFileCall readies the workspace for a file call. The measurement that follows a command unlocks its folders.
func (w *workspace) prepareForFileCall(ctx context.Context) {
	computers.Unlock(w.root.Name())
	w.quota.used(ctx)
}

// chmodTemporarily gives the owner rights to a file or folder that its mode withholds, until restore is called.
func (w *workspace) chmodTemporarily(name string, rights fs.FileMode) (restore func()) {
	info, err := w.root.Lstat(name)
	if err != nil || info.Mode()&rights == rights || w.root.Chmod(name, info.Mode()|rights) != nil {
		return func() {}
	}
	return func() { _ = w.root.Chmod(name, info.Mode()) }
}
