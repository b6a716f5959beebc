// Package tree tells the server what a workspace holds, entry by entry, so that it can keep checkpoints outside
// the compartment. No file in the workspace has a say in that: there are no ignore lists, filters or hooks, and
// no link is followed. Names are bytes, which need not be UTF-8.
package tree

import (
	"encoding/binary"
	"errors"
	"io"
	"path"
	"strings"
	"syscall"
)

// The bounds of a listing.
const (
	MaxEntries = 500_000
	maxListing = 96 << 20
	maxName    = 16 << 10
)

// Stamp changes whenever an entry does, since no program can set Changed. A folder's has only Mode and Inode.
// The zero value stands for no entry.
type Stamp struct {
	Mode     uint32 `json:"mode,omitempty"` // type and permissions, as stat gives them
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"` // nanoseconds
	Changed  int64  `json:"changed,omitempty"`
	Inode    uint64 `json:"inode,omitempty"`
}

// Exists reports whether there is an entry.
func (s Stamp) Exists() bool { return s.Mode != 0 }

// IsFolder reports whether the entry is a folder.
func (s Stamp) IsFolder() bool { return s.Mode&syscall.S_IFMT == syscall.S_IFDIR }

// IsLink reports whether the entry is a symbolic link, whose content is its target.
func (s Stamp) IsLink() bool { return s.Mode&syscall.S_IFMT == syscall.S_IFLNK }

// Entry is a file, a folder or a symbolic link.
type Entry struct {
	Path string
	Stamp
}

// Scope is some paths, with the folders above them, all that is below them, and the numbered names
// that an upload would get in their place. Nil is the whole workspace.
type Scope []string

// Covers reports whether a path is in the scope.
func (s Scope) Covers(name string) bool {
	for _, p := range s {
		if Within(name, p) || Within(p, name) || isNumbered(name, p) {
			return true
		}
	}
	return s == nil
}

// Within reports whether name is folder, or below it.
func Within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

func isNumbered(name, original string) bool {
	stem := strings.TrimSuffix(original, path.Ext(original))
	for _, front := range []string{original, stem, strings.TrimSuffix(stem, ".tar")} {
		if rest, ok := strings.CutPrefix(name, front); ok && strings.HasPrefix(rest, " (") {
			return !strings.Contains(rest, "/")
		}
	}
	return false
}

// header precedes an entry's name in a listing, and its content in a stream of contents.
type header struct {
	Stamp
	Length int64 // of what follows; -1 for content that is not sent
}

var headerSize = binary.Size(header{})

func (h header) appendTo(data []byte) []byte {
	data, _ = binary.Append(data, binary.BigEndian, h) // it has a fixed size
	return data
}

func readHeader(from io.Reader) (h header, err error) {
	err = binary.Read(from, binary.BigEndian, &h)
	return h, err
}

var errMalformed = errors.New("the computer's list of files was malformed")

func decodeListing(data []byte) (entries []Entry, err error) {
	for len(data) > 0 {
		var h header
		n, err := binary.Decode(data, binary.BigEndian, &h)
		if err != nil || h.Length < 1 || h.Length > min(maxName, int64(len(data)-n)) {
			return nil, errMalformed
		}
		name := string(data[n : n+int(h.Length)])
		if !h.Exists() || h.Size < 0 || len(entries) == MaxEntries || !isPlain(name) {
			return nil, errMalformed
		}
		entries = append(entries, Entry{name, h.Stamp})
		data = data[n+int(h.Length):]
	}
	return entries, nil
}

func isPlain(name string) bool {
	outside := name == "." || Within(name, "..") || path.IsAbs(name)
	return !outside && path.Clean(name) == name && !strings.ContainsRune(name, 0)
}
