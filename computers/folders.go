package computers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

const keyFile = "key.json"

var folderNames = map[Part]string{Browser: "profile", Shell: "workspace"}

// Folder is what the part's lasting folder is called.
func (p Part) Folder() string { return folderNames[p] }

// Folders is a folder on this machine that holds the compartments' lasting folders,
// as <Key.ID>/profile and <Key.ID>/workspace. It gives a Driver its List, Wipe, Pack and Unpack.
type Folders string

// Path is where a compartment's lasting folder is, or would be.
func (f Folders) Path(key Key, part Part) string {
	return filepath.Join(string(f), key.ID(), folderNames[part])
}

// Make creates a compartment's lasting folder if it is missing, and returns its path.
func (f Folders) Make(key Key, part Part) (string, error) {
	path := f.Path(key, part)
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	Unlock(path)
	label, _ := json.Marshal(key)
	// Written again on a full disk it would be left empty, and List, and so a backup, would miss the computer.
	file := filepath.Join(path, "..", keyFile)
	if there, _ := os.ReadFile(file); bytes.Equal(there, label) {
		return path, nil
	}
	return path, os.WriteFile(file, label, 0o600)
}

// Owner is the user that owns a folder, or -1.
func Owner(folder string) int {
	info, err := os.Stat(folder)
	if err != nil {
		return -1
	}
	return int(info.Sys().(*syscall.Stat_t).Uid)
}

// ChownFolder gives a lasting folder that is new, or was restored from a copy, to a compartment's user.
func ChownFolder(folder string, user int) error {
	if Owner(folder) == user {
		return nil
	}
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == folder {
			return err
		}
		return os.Lchown(path, user, user)
	})
	if err == nil {
		err = os.Chown(folder, user, user) // last, as it marks the work as done
	}
	if err == nil && Owner(folder) != user {
		return errors.New("the data folder's file system keeps no owners: use another, such as a named volume")
	}
	return err
}

// List finds every lasting folder.
func (f Folders) List(ctx context.Context) (stored []Stored, err error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		key, ok := f.keyOf(entry.Name())
		if !ok {
			continue
		}
		for _, part := range []Part{Browser, Shell} {
			path := filepath.Join(string(f), entry.Name(), part.Folder())
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				measure := func(ctx context.Context) int64 { return measureFolder(ctx, path) }
				stored = append(stored, Stored{Key: key, Part: part, Measure: measure})
			}
		}
	}
	return stored, ctx.Err()
}

// knownKeys maps the ids that have been read to their keys, which follow from them.
var knownKeys sync.Map

func (f Folders) keyOf(id string) (key Key, ok bool) {
	if known, ok := knownKeys.Load(id); ok {
		return known.(Key), true
	}
	label, _ := os.ReadFile(filepath.Join(string(f), id, keyFile))
	if json.Unmarshal(label, &key) != nil || key.ID() != id {
		return Key{}, false
	}
	knownKeys.Store(id, key)
	return key, true
}

func measureFolder(ctx context.Context, path string) int64 {
	Unlock(path)
	root, err := os.OpenRoot(path)
	if err != nil {
		return 0
	}
	defer root.Close()
	return DiskUsage(ctx, root)
}

// Wipe deletes a compartment's lasting folder, locked and read-only folders in it included.
func (f Folders) Wipe(ctx context.Context, key Key, part Part) error {
	path := f.Path(key, part)
	if os.RemoveAll(path) == nil {
		return nil
	}
	Unlock(path)
	if root, err := os.OpenRoot(path); err == nil {
		walk(ctx, root, ownerAll, 0)
		_ = root.Close()
	}
	return os.RemoveAll(path)
}
