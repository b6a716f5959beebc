package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/knowledge/drives"
)

// openFolder opens a folder on the server so that no link can lead out of it.
// It refuses the data folder, which holds the key and everybody's workspaces.
func (s *Service) openFolder(name string) (*os.Root, error) {
	if !filepath.IsAbs(name) {
		return nil, fault.New(fault.Invalid, "%q is not a full path. Begin it with a slash, as in /srv/handbook.", name)
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, openError(name, err)
	}
	for dir := resolved; dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && s.isDataDir(info) {
			return nil, fault.New(fault.Invalid, "%q is in OpenBot's own data folder, which cannot be a source.", name)
		}
	}
	root, err := os.OpenRoot(resolved + "/.") // the dot makes a pipe fail, and not wait
	if err != nil {
		return nil, openError(name, err)
	}
	return root, nil
}

func openError(name string, err error) error {
	return fault.New(fault.Invalid, "The server cannot open %q: %v.", name, cmp.Or(errors.Unwrap(err), err))
}

func (s *Service) isDataDir(info fs.FileInfo) bool {
	data, err := os.Stat(s.config.DataDir)
	return err == nil && os.SameFile(data, info)
}

// listFolders lists a source's folders.
// A file's key is the number of its root, a slash and its path, quoted since a name need not be text.
func (s *Service) listFolders(ctx context.Context, source db.KnowledgeSource) (files []drives.File, err error) {
	if source.Kind == Samples {
		return s.walk(ctx, s.config.Samples, 0, "")
	}
	for number, name := range source.Roots {
		root, err := s.openFolder(name)
		if err != nil {
			return nil, err
		}
		found, err := s.walk(ctx, root.FS(), number, filepath.Base(name))
		_ = root.Close()
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

// walk leaves out hidden files and the lock files of Office.
// A folder that it cannot list counts as a file, so that it is named.
func (s *Service) walk(ctx context.Context, tree fs.FS, number int, top string) (files []drives.File, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." && err != nil {
			return openError(top, err)
		} else if name == "." {
			return nil
		}
		file := drives.File{
			Key: strconv.Quote(fmt.Sprintf("%d/%s", number, name)), Path: path.Join(top, name), Version: "unreadable",
		}
		info, statErr := fs.Stat(tree, name)
		skipped := strings.HasPrefix(entry.Name(), ".") ||
			strings.HasPrefix(entry.Name(), "~$") || (statErr == nil && s.isDataDir(info))
		switch {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped || (entry.IsDir() && err == nil):
			return ctx.Err()
		case entry.IsDir():
			file.Path += "/"
		case statErr == nil:
			file.Version = fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ", info.Mode())
		}
		files = append(files, file)
		if len(files) > MaxDocuments {
			return errTooMany
		}
		return ctx.Err()
	})
	return files, err
}

func (s *Service) readFromFolder(source db.KnowledgeSource, key string) ([]byte, error) {
	key, _ = strconv.Unquote(key) // walk wrote it
	first, name, _ := strings.Cut(key, "/")
	if source.Kind == Samples {
		return fs.ReadFile(s.config.Samples, name)
	}
	number, _ := strconv.Atoi(first)
	root, err := s.openFolder(source.Roots[number])
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.Invalid, "It is a link or a special file, and those are not read.")
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("the server cannot open it: %w", cmp.Or(errors.Unwrap(err), err))
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFile+1))
}
