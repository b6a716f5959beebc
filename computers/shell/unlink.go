package shell

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"openbot/computers/link"
)

// These calls act on a symbolic link itself, and never on what it leads to.
const (
	// Remove deletes a file, or a folder with all that it holds.
	Remove link.Method[Named, struct{}] = "shell.remove"
	// Rename makes missing folders, and replaces nothing.
	Rename link.Method[Renaming, struct{}] = "shell.rename"
)

// Named is an entry of a folder.
type Named struct {
	Folder Place
	Name   string
}

// Place is where the entry itself is.
func (n Named) Place() Place {
	return Place{Path: path.Join(n.Folder.Path, n.Name), Real: path.Join(n.Folder.Real, n.Name)}
}

// Renaming moves an entry.
type Renaming struct{ From, To Named }

func (w *workspace) confirmNamed(entry Named) error {
	if entry.Name == "." || !fs.ValidPath(entry.Name) || strings.Contains(entry.Name, "/") {
		return link.Errorf(link.Invalid, "name a file or a folder inside the workspace")
	}
	if top, _, _ := strings.Cut(entry.Place().Real, "/"); top == partsFolder {
		return link.Errorf(link.Invalid, "the name %q is reserved", partsFolder)
	}
	return w.confirm(entry.Folder)
}

func (w *workspace) remove(_ context.Context, entry Named) (none struct{}, err error) {
	if err := w.confirmNamed(entry); err != nil {
		return none, err
	}
	place := entry.Place()
	if _, err := w.root.Lstat(place.Real); err != nil {
		return none, explain(place, err)
	}
	defer w.quota.forget()
	// A person cannot run chmod, and programs such as Go leave folders that cannot be written.
	defer w.chmodTemporarily(entry.Folder.Real, 0o700)()
	if w.root.RemoveAll(place.Real) == nil {
		return none, nil
	}
	_ = fs.WalkDir(w.root.FS(), place.Real, func(name string, found fs.DirEntry, err error) error {
		if err == nil && found.IsDir() {
			_ = w.root.Chmod(name, 0o700) // RemoveAll reports what this fails to open
		}
		return nil
	})
	return none, explain(place, w.root.RemoveAll(place.Real))
}

func (w *workspace) rename(_ context.Context, asked Renaming) (none struct{}, err error) {
	if err := cmp.Or(w.confirmNamed(asked.From), w.confirmNamed(asked.To)); err != nil {
		return none, err
	}
	from, to := asked.From.Place(), asked.To.Place()
	if _, err := w.root.Lstat(from.Real); err != nil || from.Real == to.Real {
		return none, explain(from, err)
	}
	switch _, err := w.root.Lstat(to.Real); {
	case err == nil:
		return none, link.Errorf(link.Stale, "%q already exists, so nothing was renamed", to.Path)
	case !errors.Is(err, fs.ErrNotExist):
		return none, explain(to, err)
	case strings.HasPrefix(to.Real, from.Real+"/"):
		return none, link.Errorf(link.Invalid, "a folder cannot be moved into itself")
	}
	if err := w.root.MkdirAll(asked.To.Folder.Real, 0o755); err != nil {
		return none, explain(to, err)
	}
	defer w.chmodTemporarily(asked.From.Folder.Real, 0o700)()
	return none, explain(to, w.root.Rename(from.Real, to.Real))
}
