// Package drives reads Google Drive and OneDrive as one person: it lists the files under some
// folders, keeps that list current from the vendor's feed of changes, downloads a file, and
// asks whether the person may open one. It waits out short rate limits and reports long ones.
package drives

import (
	"context"
	"path"

	"openbot/gateway/base/fault"
)

const (
	maxNodes = 300_000
	maxDepth = 100
)

var errTooMany = fault.New(fault.TooLarge,
	"The drive has more than %d files and folders, which is the limit.", maxNodes)

// Drive is a vendor's storage, as one person sees it.
type Drive interface {
	// List brings a tree, which may be empty, up to date and returns the files under the roots.
	List(ctx context.Context, roots []string, tree *Tree) ([]File, error)
	// Download returns at most limit bytes of a file's content.
	Download(ctx context.Context, key string, limit int64) ([]byte, error)
	// MayOpen asks the vendor whether the person can open the file now.
	MayOpen(ctx context.Context, key string) (bool, error)
}

// File is a file at a source. Its Version changes whenever its content does.
type File struct{ Key, Path, URL, Version string }

// Tree is what is known of a drive, as of Cursor in its feed of changes. Keep it from one List to the next.
type Tree struct {
	Cursor string
	// Cursors replace Cursor at Google, which has a feed for each shared drive, by its id, and one for the rest.
	Cursors map[string]string `json:",omitempty"`
	Roots   []string
	Nodes   map[string]Node
}

// Node is a folder, or else a file with a Key.
type Node struct {
	Name, Parent      string
	Key, URL, Version string `json:",omitempty"`
	// Drive is the id of the shared drive that it lies in, if any.
	Drive string `json:",omitempty"`
}

// pathOf returns a node's path, if it lies under a node for which isTop holds. That node's name is part of the path.
func (t *Tree) pathOf(id string, isTop func(id string) bool) (full string, ok bool) {
	for range maxDepth {
		node, known := t.Nodes[id]
		if !known {
			break
		}
		full = path.Join(node.Name, full)
		if isTop(id) {
			return full, true
		}
		id = node.Parent
	}
	return "", false
}
