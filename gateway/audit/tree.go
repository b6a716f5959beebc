package audit

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// tree is an RFC 6962 Merkle tree reduced to the roots of its complete subtrees, largest first.
type tree struct {
	size     int64
	frontier []tlog.Hash
}

func (t *tree) add(leaf tlog.Hash) {
	for range bits.TrailingZeros64(^uint64(t.size)) {
		last := len(t.frontier) - 1
		leaf = tlog.NodeHash(t.frontier[last], leaf)
		t.frontier = t.frontier[:last]
	}
	t.frontier = append(t.frontier, leaf)
	t.size++
}

func (t *tree) head() tlog.Tree {
	head := tlog.Tree{N: t.size}
	for i, hash := range slices.Backward(t.frontier) {
		if i < len(t.frontier)-1 {
			hash = tlog.NodeHash(hash, head.Hash)
		}
		head.Hash = hash
	}
	return head
}

// treeAt returns the tree with this frontier, if it is the one that head describes.
func treeAt(head tlog.Tree, frontier []byte) (tree, bool) {
	t := tree{size: head.N, frontier: splitHashes(frontier)}
	return t, len(t.frontier) == bits.OnesCount64(uint64(head.N)) && t.head() == head
}

func splitHashes(joined []byte) []tlog.Hash {
	hashes := make([]tlog.Hash, len(joined)/tlog.HashSize)
	for i := range hashes {
		hashes[i] = tlog.Hash(joined[i*tlog.HashSize:])
	}
	return hashes
}

func joinHashes(hashes []tlog.Hash) []byte {
	joined := make([]byte, 0, len(hashes)*tlog.HashSize)
	for _, hash := range hashes {
		joined = append(joined, hash[:]...)
	}
	return joined
}

// sign returns a checkpoint: a signed note of the origin, the tree's size and its root.
func (k keys) sign(head tlog.Tree) (string, error) {
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", origin, head.N, head.Hash)}, k.signer)
	return string(signed), err
}

var errNoCheckpoint = errors.New("it is not a checkpoint")

// parseCheckpoint reads what a checkpoint claims, without checking its signature.
func parseCheckpoint(checkpoint string) (tlog.Tree, error) {
	lines := strings.SplitN(checkpoint, "\n", 4)
	if len(lines) < 4 || lines[0] != origin {
		return tlog.Tree{}, errNoCheckpoint
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 62)
	root, rootErr := base64.StdEncoding.DecodeString(lines[2])
	if sizeErr != nil || rootErr != nil || size < 1 || len(root) != tlog.HashSize {
		return tlog.Tree{}, errNoCheckpoint
	}
	return tlog.Tree{N: size, Hash: tlog.Hash(root)}, nil
}

func openCheckpoint(checkpoint string, key note.Verifier) (tlog.Tree, error) {
	head, err := parseCheckpoint(checkpoint)
	if err != nil {
		return head, err
	}
	if _, err := note.Open([]byte(checkpoint), note.VerifierList(key)); err != nil {
		return head, errors.New("it was not signed with this key")
	}
	return head, nil
}
