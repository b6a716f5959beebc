package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http/httputil"

	"openbot/computers/link"
)

var errTooLarge = link.Errorf(link.Invalid, "the file is larger than the limit of %d MB", MaxFile>>20)

// Put streams content into the workspace over conn. The file appears whole or not
// at all: if content fails, nothing is stored and its error is returned.
func Put(ctx context.Context, conn *link.Conn, to Upload, content io.Reader) (saved Saved, err error) {
	_, stream, err := put.Open(ctx, conn, to)
	if err != nil {
		return saved, err
	}
	return send(ctx, stream, content)
}

// send writes content to a stream in chunks, reads the answer and closes the stream.
func send(ctx context.Context, stream net.Conn, content io.Reader) (saved Saved, err error) {
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()

	// The answer may come early, as a refusal. Closing the stream then ends the copy.
	answer := make(chan error, 1)
	go func() {
		answer <- link.ReadAnswer(stream, &saved)
		_ = stream.Close()
	}()
	// Chunks tell the end of the file from a sender that gave up.
	chunks := httputil.NewChunkedWriter(stream)
	source := &errorRecorder{Reader: content}
	if _, err := io.Copy(chunks, source); err == nil {
		_ = chunks.Close()
	} else if source.err != nil {
		_ = stream.Close()
	}
	if err := <-answer; err != nil {
		return Saved{}, cmp.Or(ctx.Err(), source.err, err)
	}
	return saved, nil
}

// errorRecorder remembers why a reader failed.
type errorRecorder struct {
	io.Reader
	err error
}

func (w *errorRecorder) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// Get streams a file out of the workspace over conn. Reading gives exactly size
// bytes, or fails. The caller closes content.
func Get(ctx context.Context, conn *link.Conn, from Place) (content io.ReadCloser, size int64, err error) {
	size, stream, err := get.Open(ctx, conn, from)
	if err != nil {
		return nil, 0, err
	}
	if size < 0 || size > MaxFile {
		_ = stream.Close()
		return nil, 0, errTooLarge
	}
	return &download{stream, size, context.AfterFunc(ctx, func() { _ = stream.Close() })}, size, nil
}

type download struct {
	stream net.Conn
	left   int64
	stop   func() bool
}

func (d *download) Read(p []byte) (int, error) {
	if d.left == 0 {
		return 0, io.EOF
	}
	n, err := d.stream.Read(p[:min(int64(len(p)), d.left)])
	d.left -= int64(n)
	if err != nil && d.left > 0 {
		return n, io.ErrUnexpectedEOF
	}
	return n, nil
}

func (d *download) Close() error {
	d.stop()
	return d.stream.Close()
}
