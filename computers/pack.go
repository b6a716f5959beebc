package computers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Pack writes a compartment's lasting folder as a tar stream.
func (f Folders) Pack(ctx context.Context, key Key, part Part, to io.Writer) error {
	return Pack(ctx, f.Path(key, part), to)
}

// Unpack makes a compartment's lasting folder from what Pack wrote.
func (f Folders) Unpack(ctx context.Context, key Key, part Part, from io.Reader) error {
	folder, err := f.Make(key, part)
	if err != nil {
		return err
	}
	return Unpack(ctx, folder, from)
}

// Pack writes the files, folders and symbolic links of a tree as a tar stream. The tree may
// change meanwhile, and whatever its user does to it, nothing outside it is read.
func Pack(ctx context.Context, folder string, to io.Writer) error {
	Unlock(folder)
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	p := packer{root, tar.NewWriter(to)}
	if err := p.add(ctx, "."); err != nil {
		return err
	}
	return p.out.Close()
}

type packer struct {
	root *os.Root
	out  *tar.Writer
}

func (p packer) add(ctx context.Context, name string) error {
	info, err := p.root.Lstat(name)
	switch {
	case err != nil:
	case info.Mode().Type() == fs.ModeSymlink:
		var target string
		if target, err = p.root.Readlink(name); err == nil {
			err = p.out.WriteHeader(&tar.Header{
				Typeflag: tar.TypeSymlink,
				Name:     name,
				Linkname: target,
				Mode:     0o777,
				ModTime:  info.ModTime(),
			})
		}
	case info.IsDir():
		err = p.open(name, info, 0o500, func(file *os.File, header *tar.Header) error {
			return p.folder(ctx, file, header)
		})
	case info.Mode().IsRegular():
		err = p.open(name, info, 0o400, p.file)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return ctx.Err()
	}
	return err
}

// open lends the owner the rights that it needs, should the entry's mode withhold them.
func (p packer) open(name string, info fs.FileInfo, needs fs.FileMode, use func(*os.File, *tar.Header) error) error {
	if mode := info.Mode(); mode&needs != needs && p.root.Chmod(name, mode|needs) == nil {
		defer func() { _ = p.root.Chmod(name, mode) }()
	}
	file, err := p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A pipe may have taken its place.
	if err != nil {
		return err
	}
	defer file.Close()
	now, err := file.Stat()
	if err != nil || now.Mode().Type() != info.Mode().Type() {
		return err
	}
	return use(file, &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: now.ModTime(), Size: now.Size()})
}

func (p packer) folder(ctx context.Context, file *os.File, header *tar.Header) error {
	header.Typeflag = tar.TypeDir
	header.Size = 0
	names, err := file.Readdirnames(0)
	if err == nil {
		err = errors.Join(file.Close(), p.out.WriteHeader(header))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = p.add(ctx, path.Join(header.Name, names[i]))
	}
	return err
}

func (p packer) file(file *os.File, header *tar.Header) error {
	header.Typeflag = tar.TypeReg
	if err := p.out.WriteHeader(header); err != nil {
		return err
	}
	// A file that shrinks meanwhile is filled up to the size that its header has promised.
	_, err := io.CopyN(p.out, io.MultiReader(file, zeros{}), header.Size)
	return err
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// Unpack fills an empty folder from a tar stream that it does not trust. It writes nothing outside
// the folder, overwrites nothing, and makes no device, hard link or set-id program.
func Unpack(ctx context.Context, folder string, from io.Reader) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for in := tar.NewReader(from); ctx.Err() == nil; {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := unpack(root, header, in); err != nil {
			return fmt.Errorf("%.200q: %w", header.Name, err)
		}
	}
	return ctx.Err()
}

func unpack(root *os.Root, header *tar.Header, content io.Reader) error {
	name := header.Name
	mode := fs.FileMode(header.Mode).Perm()
	switch {
	case !filepath.IsLocal(name):
		return errors.New("its path leads out of the folder")
	case header.Typeflag == tar.TypeDir:
		return root.MkdirAll(name, mode|0o700)
	case header.Typeflag == tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case header.Typeflag != tar.TypeReg:
		return errors.New("it is not a file, a folder or a symbolic link")
	}
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode), file.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
}
