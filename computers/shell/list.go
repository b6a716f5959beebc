package shell

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// folded are the folders that programs fill. A listing opens one only if it is asked for by name.
var folded = []string{
	".local", ".cache", ".npm", ".git", ".venv", "venv", ".cargo", ".gradle", ".m2",
	"node_modules", "site-packages", "__pycache__",
}

func entryOf(name string, info fs.FileInfo) Entry {
	if info.IsDir() {
		return Entry{Path: name, Kind: "folder"}
	}
	return Entry{Path: name, Kind: "file", Bytes: info.Size()}
}

func (w *workspace) stat(_ context.Context, place Place) (Entry, error) {
	if err := w.confirm(place); err != nil {
		return Entry{}, err
	}
	info, err := w.root.Lstat(place.Real)
	if err != nil {
		return Entry{}, explain(place, err)
	}
	entry := entryOf(place.Path, info)
	entry.Modified = info.ModTime()
	return entry, nil
}

// list goes breadth first, so that an installed package's thousands of files do not crowd out the coworker's own.
func (w *workspace) list(ctx context.Context, asked Folder) (Listing, error) {
	if err := w.confirm(asked.Place); err != nil {
		return Listing{}, err
	}
	limit := MaxEntries
	if asked.OneLevel {
		limit = MaxLevel
	}
	listing := Listing{Entries: []Entry{}}
	for queue := []string{"."}; len(queue) > 0 && !listing.Truncated; queue = queue[1:] {
		names, err := w.names(path.Join(asked.Real, queue[0]))
		if err != nil && queue[0] == "." {
			return Listing{}, explain(asked.Place, err)
		}
		for _, name := range names {
			listing.Truncated = len(listing.Entries) == limit
			if listing.Truncated {
				break
			}
			below := path.Join(queue[0], name)
			info, linked := w.describe(path.Join(asked.Real, below))
			if info == nil {
				continue
			}
			entry := entryOf(path.Join(asked.Path, below), info)
			switch {
			case asked.OneLevel:
				entry.Modified = info.ModTime()
			case info.IsDir() && slices.Contains(folded, name):
				entry.Folded = true
			case info.IsDir() && !linked:
				queue = append(queue, below)
			}
			listing.Entries = append(listing.Entries, entry)
		}
	}
	slices.SortFunc(listing.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return listing, ctx.Err()
}

func (w *workspace) names(folder string) ([]string, error) {
	file, err := w.root.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// describe gives the facts of a link's target if that is in the workspace, and nil for what is not to be listed.
func (w *workspace) describe(name string) (info fs.FileInfo, linked bool) {
	info, err := w.root.Lstat(name)
	if err != nil || name == partsFolder {
		return nil, false
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return info, false
	}
	if target, err := w.follow(name); err == nil {
		if there, err := w.root.Lstat(target); err == nil {
			info = there
		}
	}
	return info, true
}
