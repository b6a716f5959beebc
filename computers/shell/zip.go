package shell

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"context"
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

// The most that a folder may hold to be packed.
const (
	MaxZippedBytes   = 1 << 30
	MaxZippedEntries = 50_000
)

// leftOutList is the file in a ZIP file that names what could not be packed.
const leftOutList = "NOT INCLUDED.txt"

const zipFolder link.Method[Place, struct{}] = "shell.zip"

// Zip streams a folder out of the workspace as a ZIP file. Reading gives all of it, or fails. The caller closes it.
func Zip(ctx context.Context, conn *link.Conn, folder Place) (io.ReadCloser, error) {
	_, stream, err := zipFolder.Open(ctx, conn, folder)
	if err != nil {
		return nil, err
	}
	// Chunks tell the end of the file from a sender that gave up.
	return &zipped{httputil.NewChunkedReader(stream), download{
		stream: stream, stop: context.AfterFunc(ctx, func() { _ = stream.Close() }),
	}}, nil
}

type zipped struct {
	io.Reader
	source download
}

func (z *zipped) Close() error { return z.source.Close() }

// packing is what a folder holds, by path from that folder.
type packing struct {
	folder  Place
	entries []packed
	bytes   int64
	leftOut []string
}

type packed struct {
	name string
	info fs.FileInfo
}

func (w *workspace) zip(ctx context.Context, folder Place) (struct{}, func(net.Conn), error) {
	p := &packing{folder: folder}
	err := w.confirm(folder)
	if err == nil {
		err = explain(folder, w.gather(ctx, p, "."))
	}
	return struct{}{}, func(stream net.Conn) {
		go func() { // the server sends nothing more, so this returns when it has given up
			_, _ = stream.Read(make([]byte, 1))
			_ = stream.Close()
		}()
		chunks := httputil.NewChunkedWriter(stream)
		buffered := bufio.NewWriterSize(chunks, 128<<10)
		if w.pack(p, buffered) == nil && buffered.Flush() == nil {
			_ = chunks.Close()
		}
	}, err
}

// gather takes a link to a file of the workspace for that file. It follows no link to a folder.
func (w *workspace) gather(ctx context.Context, p *packing, below string) error {
	names, err := w.names(path.Join(p.folder.Real, below))
	if err != nil {
		return err
	}
	for _, name := range names {
		name = path.Join(below, name)
		info, linked := w.describe(path.Join(p.folder.Real, name))
		switch {
		case info == nil:
			continue
		case !info.Mode().IsRegular() && (linked || !info.IsDir()):
			p.leftOut = append(p.leftOut, name)
		case info.IsDir():
			p.entries = append(p.entries, packed{name, info})
			if err := w.gather(ctx, p, name); err != nil {
				return err
			}
		default:
			p.entries = append(p.entries, packed{name, info})
			p.bytes += info.Size()
		}
		if p.bytes > MaxZippedBytes || len(p.entries)+len(p.leftOut) > MaxZippedEntries {
			return link.Errorf(link.Invalid, "a folder of more than %d GB or %d files cannot be downloaded at once",
				MaxZippedBytes>>30, MaxZippedEntries)
		}
	}
	return ctx.Err()
}

func (w *workspace) pack(p *packing, to io.Writer) error {
	out := zip.NewWriter(to)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	out.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
		compressor.Reset(entry)
		return compressor, nil
	})
	for _, entry := range p.entries {
		if err := w.packEntry(p, entry, out); err != nil {
			return err
		}
	}
	if len(p.leftOut) > 0 {
		list, err := out.Create(leftOutList)
		if err != nil {
			return err
		}
		fmt.Fprintf(list, "These are links, special files or files that could not be read:\n\n%s\n",
			strings.Join(p.leftOut, "\n"))
	}
	return out.Close()
}

func (w *workspace) packEntry(p *packing, entry packed, out *zip.Writer) error {
	// Some programs take a backslash for a folder's separator.
	header := &zip.FileHeader{Name: strings.ReplaceAll(entry.name, `\`, "_"), Modified: entry.info.ModTime()}
	header.SetMode(entry.info.Mode() & (fs.ModeDir | fs.ModePerm))
	if entry.info.IsDir() {
		header.Name += "/"
		_, err := out.CreateHeader(header)
		return err
	}
	place := Place{Path: path.Join(p.folder.Real, entry.name)}
	place.Real, _ = w.follow(place.Path) // open follows it again, and reports a failure
	file, info, err := w.open(place, os.O_RDONLY)
	if err != nil {
		p.leftOut = append(p.leftOut, entry.name)
		return nil //nolint:nilerr // the ZIP file names it
	}
	defer file.Close()
	header.Method = zip.Deflate
	content, err := out.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(content, io.LimitReader(file, info.Size()))
	return err
}
