package tree

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"openbot/computers"
	"openbot/computers/link"
)

// tick is the coarsest step of the clock by which the kernel stamps files.
const tick = 10 * time.Millisecond

// Workspace answers Scan and Read inside a compartment.
type Workspace struct {
	Root *os.Root
	// Scratch is the folders outside the workspace in which one command can leave files for the next.
	Scratch []string
	// IsOwn reports whether an entry is the compartment's own and is left out. What is below it is still listed.
	IsOwn func(name string) bool
}

// Handle registers the calls.
func (w Workspace) Handle(conn *link.Conn) {
	scan.HandleStream(conn, w.scan)
	read.HandleStream(conn, w.read)
}

func (w Workspace) scan(ctx context.Context, asked scanning) (summary, func(net.Conn), error) {
	list := lister{isOwn: w.IsOwn}
	for _, name := range asked.Scope {
		list.scope = append(list.scope, string(name))
	}
	if err := list.all(ctx, w.Root.Name()); err != nil {
		return summary{}, nil, err
	}
	found := summary{Listing: Listing{Digest: digest(list.data), Linked: list.linked}}
	if list.scope == nil {
		found.Scratch = w.scratch(ctx)
	}
	if found.Digest == asked.Known {
		list.data = nil
	}
	found.Bytes = int64(len(list.data))
	// A second write within the same tick would leave a file's stamp as it is.
	time.Sleep(min(tick, time.Until(time.Unix(0, list.newest).Add(tick))))
	return found, func(stream net.Conn) { _, _ = stream.Write(list.data) }, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (w Workspace) scratch(ctx context.Context) string {
	var data []byte
	for _, folder := range w.Scratch {
		list := lister{data: data, isOwn: func(name string) bool { return w.IsOwn(folder + "/" + name) }}
		if err := list.all(ctx, folder); link.CodeOf(err) == link.Refused {
			return time.Now().String()
		}
		data = list.data
	}
	if len(data) == 0 {
		return ""
	}
	return digest(data)
}

// lister walks a tree by its folders' descriptors, so that no link can lead it elsewhere.
type lister struct {
	scope Scope
	isOwn func(string) bool

	data    []byte
	entries int
	newest  int64
	linked  bool
}

var errTooMany = link.Errorf(link.Refused, "the workspace has too many files, or too deep a folder, to be listed")

func (l *lister) all(ctx context.Context, folder string) error {
	computers.Unlock(folder)
	return l.folder(ctx, unix.AT_FDCWD, folder+"/.", "")
}

func (l *lister) folder(ctx context.Context, parent int, base, prefix string) error {
	fd, err := unix.Openat(parent, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if isGone(err) {
		return nil
	} else if err != nil {
		return &fs.PathError{Op: "list", Path: prefix, Err: err}
	}
	folder := os.NewFile(uintptr(fd), prefix)
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if isGone(err) {
		return nil
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if name := prefix + names[i]; l.scope.Covers(name) {
			err = l.entry(ctx, fd, names[i], name)
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (l *lister) entry(ctx context.Context, parent int, base, name string) error {
	var stat unix.Stat_t
	if err := unix.Fstatat(parent, base, &stat, unix.AT_SYMLINK_NOFOLLOW); isGone(err) {
		return nil
	} else if err != nil {
		return &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	stamp := stampOf(&stat)
	// A folder that a command has locked is unlocked, as it is when the quota is measured.
	if stamp.IsFolder() && stamp.Mode&0o500 != 0o500 {
		if unix.Fchmodat(parent, base, stamp.Mode&0o777|0o700, 0) != nil {
			return nil //nolint:nilerr // it is another user's, as lost+found is
		}
		stamp.Mode |= 0o700
	}
	if stamp.Exists() && !l.isOwn(name) {
		l.entries++
		l.data = append(header{stamp, int64(len(name))}.appendTo(l.data), name...)
		l.newest = max(l.newest, stamp.Changed)
		l.linked = l.linked || !stamp.IsFolder() && stat.Nlink > 1
	}
	if l.entries > MaxEntries || len(name) > maxName || len(l.data) > maxListing {
		return errTooMany
	}
	if !stamp.IsFolder() {
		return nil
	}
	if int(stat.Uid) == os.Getuid() || unix.Faccessat(parent, base, unix.R_OK|unix.X_OK, 0) == nil {
		return l.folder(ctx, parent, base, name+"/")
	}
	return nil
}

func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// stampOf gives a pipe, a socket or a device no stamp, since it has no content.
func stampOf(stat *unix.Stat_t) Stamp {
	mode := uint32(stat.Mode) & (unix.S_IFMT | 0o777) //nolint:unconvert // its type differs between systems
	switch mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return Stamp{Mode: mode, Inode: stat.Ino}
	case unix.S_IFREG, unix.S_IFLNK:
		return Stamp{
			Mode: mode, Size: stat.Size, Inode: stat.Ino,
			Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		}
	}
	return Stamp{}
}

// StampAt returns the stamp of an entry as it is now, which is zero if there is none.
func StampAt(root *os.Root, name string) (Stamp, error) {
	folder, err := root.Open(path.Dir(name) + "/.") // The dot makes it fail, and not wait, at a pipe.
	var stat unix.Stat_t
	if err == nil {
		defer folder.Close()
		err = unix.Fstatat(int(folder.Fd()), path.Base(name), &stat, unix.AT_SYMLINK_NOFOLLOW)
	}
	if isGone(err) {
		return Stamp{}, nil
	}
	return stampOf(&stat), err
}

func (w Workspace) read(_ context.Context, files []wanted) (struct{}, func(net.Conn), error) {
	return struct{}{}, func(stream net.Conn) {
		out := bufio.NewWriterSize(stream, 64<<10)
		for _, file := range files {
			if w.send(out, string(file.Path), file.Most) != nil {
				return
			}
		}
		_ = out.Flush()
	}, nil
}

func (w Workspace) send(out io.Writer, name string, most int64) error {
	stamp, content := w.open(name)
	if content != nil {
		defer content.Close()
	}
	h := header{stamp, stamp.Size}
	if content == nil || stamp.Size > most {
		h.Length = -1
	}
	if _, err := out.Write(h.appendTo(make([]byte, 0, headerSize))); err != nil || h.Length <= 0 {
		return err
	}
	// A file that shrinks meanwhile is filled up. Its stamp has changed, so the next scan reads it again.
	sent, err := io.CopyN(out, content, h.Length)
	if errors.Is(err, io.EOF) {
		_, err = out.Write(make([]byte, h.Length-sent))
	}
	return err
}

// open returns an entry's stamp, and its content if that can be read.
func (w Workspace) open(name string) (Stamp, io.ReadCloser) {
	stamp, _ := StampAt(w.Root, name)
	if !stamp.Exists() || stamp.IsFolder() {
		return stamp, nil
	}
	if stamp.IsLink() {
		target, err := w.Root.Readlink(name)
		if err != nil || int64(len(target)) != stamp.Size {
			return stamp, nil
		}
		return stamp, io.NopCloser(strings.NewReader(target))
	}
	mode := fs.FileMode(stamp.Mode).Perm()
	lent := mode&0o400 == 0 && w.Root.Chmod(name, mode|0o400) == nil
	file, err := w.Root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if lent {
		_ = w.Root.Chmod(name, mode)
	}
	if err != nil {
		return stamp, nil
	}
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil || stat.Ino != stamp.Inode {
		_ = file.Close()
		return stamp, nil
	}
	return stampOf(&stat), file
}
