package shell

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"openbot/computers/link"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

func (w *workspace) resolve(ctx context.Context, typed string) (Place, error) {
	if len(typed) > maxPath || strings.ContainsRune(typed, 0) {
		return Place{}, link.Errorf(link.Invalid, "a path has at most %d bytes, and no NUL among them", maxPath)
	}
	relative, inside := w.relative(typed, "/workspace", "~")
	if !inside || slices.Contains(strings.Split(relative, "/"), "..") {
		return Place{}, link.Errorf(link.Refused,
			"%q is not allowed: give a path inside the workspace, such as \"report.csv\", with no \"..\" in it.", typed)
	}
	w.prepareForFileCall(ctx)
	place := Place{Path: path.Clean(relative)}
	var err error
	place.Real, err = w.follow(place.Path)
	return place, err
}

// relative takes the workspace's path, or another name for it, off the front of a path.
func (w *workspace) relative(name string, aliases ...string) (_ string, inside bool) {
	for _, prefix := range append(aliases, w.root.Name()) {
		if rest, ok := strings.CutPrefix(name+"/", prefix+"/"); ok {
			return "./" + rest, true
		}
	}
	return name, !path.IsAbs(name)
}

// follow replaces every symbolic link in a path by its target, which need not exist.
func (w *workspace) follow(name string) (string, error) {
	outside := link.Errorf(link.Refused, "%q leads out of the workspace through a symbolic link", name)
	done := "."
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		rest = rest[1:]
		if next == ".." {
			return "", outside
		}
		target, err := w.root.Readlink(next)
		if err != nil {
			done = next
			continue
		}
		links++
		if links > maxLinks {
			return "", link.Errorf(link.Invalid, "%q is a loop of symbolic links", name)
		}
		relative, inside := w.relative(target)
		if !inside {
			return "", outside
		}
		if path.IsAbs(target) {
			done = "."
		}
		rest = append(strings.Split(relative, "/"), rest...)
	}
	return done, nil
}

// confirm checks that a place is still what was judged.
func (w *workspace) confirm(place Place) error {
	now, err := w.follow(place.Path)
	if err == nil && now != place.Real {
		return link.Errorf(link.Stale, "%q no longer leads to the file that was checked; try again", place.Path)
	}
	return err
}

// open opens a regular file. It does not wait for the other end of a pipe.
func (w *workspace) open(place Place, flags int) (*os.File, fs.FileInfo, error) {
	if err := w.confirm(place); err != nil {
		return nil, nil, err
	}
	if flags == os.O_RDONLY {
		defer w.chmodTemporarily(place.Real, 0o400)()
	}
	file, err := w.root.OpenFile(place.Real, flags|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o644)
	if err != nil {
		return nil, nil, explain(place, err)
	}
	info, err := file.Stat()
	if err == nil {
		err = regular(info)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, explain(place, err)
	}
	return file, info, nil
}

func regular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return syscall.EISDIR
	case !info.Mode().IsRegular():
		return syscall.ENXIO
	}
	return nil
}

var problems = map[syscall.Errno]string{
	syscall.ENOENT:       "does not exist in the workspace",
	syscall.EISDIR:       "is a folder, not a file",
	syscall.ENOTDIR:      "names a file where a folder is needed",
	syscall.EEXIST:       "names a file where a folder is needed",
	syscall.ENXIO:        "is a pipe, a socket or a device, not a regular file",
	syscall.EACCES:       "has permissions that forbid this; chmod can change them",
	syscall.ENAMETOOLONG: "has a name that is too long",
}

// explain words an error of the file system for the model. It passes nil and other errors on.
func explain(place Place, err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	switch {
	case !ok:
		return err
	case problems[errno] != "":
		return link.Errorf(link.Invalid, "%q %s", place.Path, problems[errno])
	}
	return link.Errorf(link.Failed, "%q: %v", place.Path, errno)
}
