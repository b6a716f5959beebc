package tree

import (
	"bufio"
	"context"
	"io"

	"openbot/computers/link"
)

const (
	scan link.Method[scanning, summary]  = "tree.scan"
	read link.Method[[]wanted, struct{}] = "tree.read"
)

type scanning struct {
	Scope [][]byte
	Known string
}

type summary struct {
	Listing
	Bytes int64
}

// Listing is the entries in a scope.
type Listing struct {
	// Digest stands for the entries, which are left out if it is the one that the caller knew.
	Digest  string
	Entries []Entry `json:"-"`
	// Linked is set if a file in the scope has further names, which a write to it changes too.
	Linked bool
	// Scratch stands for what commands have left in temporary folders. It is empty if they have left nothing.
	Scratch string
}

// Scan lists a scope. Any later change to an entry gives it another Stamp.
func Scan(ctx context.Context, conn *link.Conn, scope Scope, known string) (Listing, error) {
	asked := scanning{Known: known}
	for _, name := range scope {
		asked.Scope = append(asked.Scope, []byte(name))
	}
	found, stream, err := scan.Open(ctx, conn, asked)
	if err != nil {
		return Listing{}, err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	if found.Bytes < 0 || found.Bytes > maxListing || found.Digest == "" {
		return Listing{}, errMalformed
	}
	data := make([]byte, found.Bytes)
	if _, err := io.ReadFull(stream, data); err != nil {
		return Listing{}, link.ErrBroken
	}
	found.Entries, err = decodeListing(data)
	return found.Listing, err
}

type wanted struct {
	Path []byte
	Most int64
}

// Read passes each entry to use as it is now, with its content. That is nil if the entry has gone,
// cannot be read, or has grown since it was listed.
func Read(ctx context.Context, conn *link.Conn, entries []Entry, use func(Entry, io.Reader) error) error {
	if len(entries) == 0 {
		return nil
	}
	asked := make([]wanted, len(entries))
	for i, entry := range entries {
		asked[i] = wanted{[]byte(entry.Path), entry.Size}
	}
	_, stream, err := read.Open(ctx, conn, asked)
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	from := bufio.NewReaderSize(stream, 64<<10)
	for _, entry := range entries {
		h, err := readHeader(from)
		if err != nil {
			return link.ErrBroken
		}
		if h.Size < 0 || h.Length > entry.Size || h.Length >= 0 && h.Length != h.Size {
			return errMalformed
		}
		var content io.Reader
		rest := &io.LimitedReader{R: from, N: h.Length}
		if h.Length >= 0 {
			content = rest
		}
		if err := use(Entry{entry.Path, h.Stamp}, content); err != nil {
			return err
		}
		if rest.N > 0 {
			return link.ErrBroken
		}
	}
	return nil
}
