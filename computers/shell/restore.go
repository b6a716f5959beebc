package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"net"
	"net/http/httputil"
	"os"
	"path"
	"time"

	"openbot/computers/link"
	"openbot/computers/shell/tree"
)

const restore link.Method[Restoring, struct{}] = "shell.restore"

// Restoring puts an entry back as it once was.
type Restoring struct {
	Path []byte
	// Now is what must be there, or the call fails as link.Stale. To has the type, mode and time of
	// what takes its place; the zero value removes it. A folder is removed only if it is empty.
	Now, To tree.Stamp
}

// Restore replaces one entry in one step. content is a file's bytes or a link's target. No link is followed.
func Restore(ctx context.Context, conn *link.Conn, asked Restoring, content io.Reader) error {
	_, stream, err := restore.Open(ctx, conn, asked)
	if err == nil {
		_, err = send(ctx, stream, content)
	}
	return err
}

func (w *workspace) restore(ctx context.Context, asked Restoring) (struct{}, func(net.Conn), error) {
	return struct{}{}, func(stream net.Conn) {
		err := w.putBack(ctx, asked, httputil.NewChunkedReader(stream))
		_ = link.WriteAnswer(stream, Saved{}, explain(Place{Path: string(asked.Path)}, err))
	}, nil
}

func (w *workspace) putBack(ctx context.Context, asked Restoring, content io.Reader) error {
	w.storing.RLock()
	defer w.storing.RUnlock()
	name := string(asked.Path)
	whole := path.Join(partsFolder, rand.Text())
	defer w.discard(whole)
	hasContent := asked.To.Exists() && !asked.To.IsFolder()
	if hasContent {
		if err := w.prepare(ctx, whole, asked, content); err != nil {
			return err
		}
	}
	if err := w.confirmUnchanged(name, asked.Now); err != nil {
		return err
	}
	if asked.To.Exists() {
		if err := w.root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
	}
	defer w.chmodTemporarily(path.Dir(name), 0o700)()
	if asked.Now.Exists() && (!asked.To.Exists() || asked.Now.IsFolder() != asked.To.IsFolder()) {
		if err := w.root.Remove(name); err != nil {
			return err
		}
	}
	switch {
	case hasContent:
		return w.root.Rename(whole, name)
	case asked.To.IsFolder():
		return cmp.Or(w.root.MkdirAll(name, 0o700), w.root.Chmod(name, fs.FileMode(asked.To.Mode).Perm()))
	}
	return nil
}

// prepare makes a file or a link under a temporary name.
func (w *workspace) prepare(ctx context.Context, whole string, asked Restoring, content io.Reader) error {
	if asked.To.IsLink() {
		target, err := io.ReadAll(io.LimitReader(content, maxPath))
		if err != nil {
			return err
		}
		// The empty file keeps the folder from being removed meanwhile.
		holder := whole + ".holder"
		defer w.discard(holder)
		file, err := w.createPart(holder, 0o600)
		if err != nil {
			return err
		}
		w.parts.Store(whole, true)
		return cmp.Or(file.Close(), w.root.Symlink(string(target), whole))
	}
	if _, err := w.receive(ctx, whole, 0o600, content, asked.Now.Size); err != nil {
		return err
	}
	modified := time.Unix(0, asked.To.Modified)
	return cmp.Or(w.root.Chtimes(whole, modified, modified), w.root.Chmod(whole, fs.FileMode(asked.To.Mode).Perm()))
}

func (w *workspace) confirmUnchanged(name string, expected tree.Stamp) error {
	if folder, err := w.follow(path.Dir(name)); err != nil || folder != path.Dir(name) {
		return link.Errorf(link.Stale, "its folder has become a symbolic link")
	}
	now, err := tree.StampAt(w.root, name)
	now.Changed = expected.Changed // removing another name of the same file moves it
	if err == nil && now != expected {
		return link.Errorf(link.Stale, "it is being changed")
	}
	return err
}

// entries is what the server's checkpoints see of the workspace.
func (w *workspace) entries() tree.Workspace {
	isOwn := func(name string) bool {
		if name == partsFolder || name == w.trust.all.path || name == w.trust.extra.path {
			return true
		}
		_, arriving := w.parts.Load(name)
		return arriving
	}
	return tree.Workspace{Root: w.root, Scratch: []string{os.TempDir()}, IsOwn: isOwn}
}
