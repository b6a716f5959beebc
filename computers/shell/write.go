package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http/httputil"
	"os"
	"path"
	"strings"

	"openbot/computers/link"
)

// partsFolder holds files until they are whole. What a crash leaves there goes at the next stop.
const partsFolder = ".openbot-parts"

func (w *workspace) write(ctx context.Context, asked Writing) (Saved, error) {
	if len(asked.Contents) > MaxWrite {
		return Saved{}, link.Errorf(link.Invalid,
			"%d bytes are more than the %d that one call may write; append the rest in further calls",
			len(asked.Contents), MaxWrite)
	}
	if err := w.confirm(asked.Place); err != nil {
		return Saved{}, err
	}
	contents, err := w.encode(asked)
	if err != nil {
		return Saved{}, err
	}
	if !asked.Append {
		return w.store(ctx, Upload{Place: asked.Place}, strings.NewReader(contents))
	}
	size := int64(len(contents))
	if err := w.quota.fitsDisk(size, size); err != nil {
		return Saved{}, err
	}
	if err := w.quota.take(ctx, size, 0); err != nil {
		return Saved{}, err
	}
	if err := w.root.MkdirAll(path.Dir(asked.Real), 0o755); err != nil {
		return Saved{}, explain(asked.Place, err)
	}
	file, _, err := w.open(asked.Place, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return Saved{}, err
	}
	_, err = file.WriteString(contents)
	return Saved{asked.Path, size}, explain(asked.Place, cmp.Or(err, file.Close()))
}

func (w *workspace) put(ctx context.Context, to Upload) (struct{}, func(net.Conn), error) {
	return struct{}{}, func(stream net.Conn) {
		saved, err := w.store(ctx, to, httputil.NewChunkedReader(stream))
		_ = link.WriteAnswer(stream, saved, err)
	}, w.confirm(to.Place)
}

// store writes content to a temporary file and then gives that its name.
func (w *workspace) store(ctx context.Context, to Upload, content io.Reader) (saved Saved, err error) {
	w.storing.RLock()
	defer w.storing.RUnlock()
	defer func() { err = explain(to.Place, err) }()
	if err := w.confirm(to.Place); err != nil {
		return saved, err
	}
	mode := fs.FileMode(0o644)
	replaced := int64(0)
	if old, err := w.root.Lstat(to.Real); err == nil && (!to.FreeName || to.Real == ".") {
		if err := regular(old); err != nil {
			return saved, err
		}
		mode = old.Mode().Perm()
		replaced = old.Size()
	}

	whole := path.Join(partsFolder, rand.Text())
	defer w.discard(whole)
	if saved.Bytes, err = w.receive(ctx, whole, mode, content, replaced); err != nil {
		return saved, err
	}
	// A large file takes a while to come, and a command may have moved a link meanwhile.
	if err := cmp.Or(ctx.Err(), w.confirm(to.Place)); err != nil {
		return saved, err
	}
	if err := w.root.MkdirAll(path.Dir(to.Real), 0o755); err != nil {
		return saved, err
	}
	if to.FreeName {
		// A person who attaches a file cannot run chmod.
		defer w.chmodTemporarily(path.Dir(to.Real), 0o700)()
		saved.Path, err = w.linkAsFreeName(whole, to.Place)
		return saved, err
	}
	saved.Path = to.Path
	return saved, w.root.Rename(whole, to.Real)
}

func (w *workspace) receive(
	ctx context.Context, name string, mode fs.FileMode, content io.Reader, replaced int64,
) (size int64, err error) {
	file, err := w.createPart(name, mode)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// The umask has taken its part of the mode.
	if err := file.Chmod(mode); err != nil {
		return 0, err
	}
	for buffer := make([]byte, 256<<10); ; {
		n, err := content.Read(buffer)
		size += int64(n)
		if size > MaxFile {
			return 0, errTooLarge
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if err := w.quota.fitsDisk(int64(n), size); err != nil {
			return 0, err
		}
		if size > replaced {
			if err := w.quota.take(ctx, int64(n), replaced); err != nil {
				return 0, err
			}
		}
		if _, err := file.Write(buffer[:n]); err != nil {
			return 0, err
		}
		if err != nil {
			return size, file.Sync()
		}
	}
}

// createPart tries again if another call has just removed the empty folder, or a command has taken its name.
func (w *workspace) createPart(name string, mode fs.FileMode) (*os.File, error) {
	w.parts.Store(name, true)
	for {
		if err := w.root.Mkdir(partsFolder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := w.root.Lstat(partsFolder); err == nil && !info.IsDir() {
			if err := w.root.Remove(partsFolder); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			continue
		}
		_ = w.root.Chmod(partsFolder, 0o700)
		if file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); !errors.Is(err,
			fs.ErrNotExist) {
			return file, err
		}
	}
}

func (w *workspace) discard(part string) {
	_ = w.root.Remove(part)
	w.parts.Delete(part)
	_ = w.root.Remove(partsFolder) // only if it is empty
}

// linkAsFreeName relies on Link's refusal to replace a file, so that two calls never pick one name.
func (w *workspace) linkAsFreeName(whole string, place Place) (string, error) {
	for n := 1; ; n++ {
		name := numbered(place.Real, n)
		if err := w.root.Link(whole, name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	extension := path.Ext(name)
	if strings.HasSuffix(name, ".tar"+extension) {
		extension = ".tar" + extension
	}
	if extension == path.Base(name) {
		extension = ""
	}
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension)
}
