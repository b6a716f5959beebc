package audit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"openbot/gateway/base/fault"
)

const (
	maxLine = 16 << 20
	// A signature vouches for every row before it, and costs as much as checking fifty.
	// Those on the way serve only to say where a rewrite began.
	rowsPerSignature = 500
)

// Verify checks the live database, and that it still holds all that an earlier checkpoint, if given, covered.
func (l *Log) Verify(ctx context.Context, earlier string) (Report, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(l.WriteBundle(ctx, writer, true)) }()
	return VerifyBundle(reader, l.keys.public, earlier)
}

// VerifyBundle checks a bundle with the public key alone, in constant memory.
// An error means that it could not be checked; what is wrong with it is in the report.
func VerifyBundle(bundle io.Reader, publicKey, earlier string) (Report, error) {
	key, err := verifierOf(publicKey)
	if err != nil {
		return Report{}, err
	}
	v := verifier{key: key, removals: removals{erased: map[string]int64{}, unproven: map[tlog.Hash]int64{}}}
	if earlier != "" {
		if v.earlier, err = openCheckpoint(strings.TrimSpace(normalizeText(earlier))+"\n", key); err != nil {
			return Report{}, fault.New(fault.Invalid, "The earlier checkpoint cannot be used: %v.", err)
		}
	}
	lines := bufio.NewScanner(bundle)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	lines.Scan()
	header := strings.Split(normalizeText(lines.Text()), "\t")
	if lines.Err() == nil && (len(header) != 3 || header[0] != bundleMagic) {
		return Report{}, fault.New(fault.Invalid, "That is not an audit bundle. `openbot audit export` writes one.")
	}
	v.pictures = header[len(header)-1] != withoutPictures
	for number := 2; lines.Scan(); number++ {
		if !v.read(lines.Bytes()) {
			v.found(Unreadable, 0, "line %d of the bundle cannot be read", number)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Report{}, fault.New(fault.Invalid,
			"That is not an audit bundle: it has a line longer than %d MiB.", maxLine>>20)
	} else if lines.Err() != nil {
		return Report{}, lines.Err()
	}
	return v.finish(), nil
}

func verifierOf(publicKey string) (note.Verifier, error) {
	key, err := note.NewVerifier(strings.TrimSpace(normalizeText(publicKey)))
	if err != nil {
		return nil, fault.New(fault.Invalid,
			"That is not a public key. `openbot audit key` prints one, which begins %q.", origin+"+")
	}
	return key, nil
}

// normalizeText undoes what editors do to a text file.
func normalizeText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

type verifier struct {
	findings
	removals
	key      note.Verifier
	pictures bool
	ended    bool

	earlier    tlog.Tree
	metEarlier bool

	log tree
	// signed is the size of the tree at the last signature that was checked, and lost says that it was a bad one.
	signed int64
	lost   bool

	// The seal whose rows are being read: the leaves that it lists, and the ids of the rows that matched.
	leaves  []leaf
	byHash  map[tlog.Hash]int
	next    int
	matched []int64
}

// leaf is a row as a seal lists it.
type leaf struct {
	id   int64
	hash tlog.Hash
	seen bool
}

func (v *verifier) read(line []byte) bool {
	kind, rest, _ := bytes.Cut(line, tab)
	if v.ended {
		return len(line) == 0
	}
	switch string(kind) {
	case "row":
		return v.row(rest)
	case "seal":
		return v.seal(rest)
	case "removal":
		return v.claim(rest)
	case "stray":
		v.unexpected(idOf(rest), rest)
	case "forged", "unsealed":
		id, err := strconv.ParseInt(string(rest), 10, 64)
		if string(kind) == "forged" {
			v.suspect(Changed, id, "does not bear the mark of the server that wrote it")
		} else {
			v.suspect(Truncated, id, "was written by the server, but its seal is gone")
		}
		return err == nil
	case "end":
		v.ended = true
	default:
		return false
	}
	return true
}

var tab = []byte("\t")

func (v *verifier) seal(line []byte) bool {
	fields := bytes.Split(line, tab)
	if len(fields) != 4 {
		return false
	}
	for i, field := range fields[:3] {
		var err error
		if fields[i], err = base64.StdEncoding.AppendDecode(nil, field); err != nil {
			return false
		}
	}
	v.closeSeal()
	ids := bytes.Fields(fields[3])
	first := v.log.size + 1
	for i, hash := range splitHashes(fields[2]) {
		listed := leaf{hash: hash}
		if i < len(ids) {
			listed.id, _ = strconv.ParseInt(string(ids[i]), 10, 64)
		}
		v.leaves = append(v.leaves, listed)
		v.log.add(hash)
		if v.log.size == v.earlier.N {
			v.metEarlier = v.log.head() == v.earlier
		}
	}
	v.report.Checkpoint = string(fields[0])
	claimed, err := parseCheckpoint(v.report.Checkpoint)
	if err == nil && claimed == v.log.head() {
		if v.log.size-v.signed >= rowsPerSignature {
			v.checkSignature()
		}
		return true
	}
	if gone := claimed.N - v.log.size; err == nil && gone > 0 {
		v.found(Removed, 0,
			"%d of the rows at positions %d to %d were removed, and their hashes too", gone, first, claimed.N)
	} else {
		v.found(Rewritten, 0, "the hashes at positions %d to %d are not those that were signed", first, v.log.size)
	}
	// Going on from the tree that was signed keeps one fault from condemning every later seal.
	if signed, ok := treeAt(claimed, fields[1]); ok && err == nil {
		v.log = signed
	}
	return true
}

func (v *verifier) checkSignature() {
	_, err := openCheckpoint(v.report.Checkpoint, v.key)
	if err != nil && !v.lost {
		v.found(Rewritten, 0, "the checkpoint at position %d was not signed with this key: "+
			"the key is another's, or the log was rewritten after position %d",
			v.log.size, v.signed)
	}
	v.signed = v.log.size
	v.lost = err != nil
}

func (v *verifier) row(line []byte) bool {
	event, content, ok := bytes.Cut(line, tab)
	id := idOf(event)
	hash := tlog.RecordHash(event)
	if !ok || id == 0 {
		return false
	}
	at := v.locate(hash)
	if at < 0 {
		v.unexpected(id, event)
		return true
	}
	v.leaves[at].seen = true
	v.next = at + 1
	v.matched = append(v.matched, id)
	v.report.Rows++
	delete(v.unproven, hash)
	v.checkContent(id, event, content)
	return true
}

// locate returns where the open seal lists this hash, or -1 if it does not or its row was already seen.
func (v *verifier) locate(hash tlog.Hash) int {
	at := v.next
	if at >= len(v.leaves) || v.leaves[at].hash != hash {
		if v.byHash == nil {
			v.byHash = make(map[tlog.Hash]int, len(v.leaves))
			for i, listed := range v.leaves {
				v.byHash[listed.hash] = i + 1
			}
		}
		at = v.byHash[hash] - 1
	}
	if at < 0 || v.leaves[at].seen {
		return -1
	}
	return at
}

// idOf reads the id that every leaf begins with, or returns 0.
func idOf(event []byte) int64 {
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(event, []byte(`{"id":`)), []byte(","))
	id, _ := strconv.ParseInt(string(digits), 10, 64)
	return id
}

func (v *verifier) closeSeal() {
	for _, listed := range v.leaves {
		if !listed.seen {
			v.absent(listed)
		}
	}
	// A seal's rows are in the order of their ids. Of two that are not, blame the one whose absence restores it.
	for i, ids := 1, v.matched; i < len(ids); i++ {
		if ids[i] < ids[i-1] {
			moved := ids[i]
			if (i < 2 || ids[i-2] < ids[i]) && (i+1 == len(ids) || ids[i+1] < ids[i-1] || i >= 2) {
				moved = ids[i-1]
			}
			v.found(Moved, moved, "is out of its place in the log")
		}
	}
	v.leaves = v.leaves[:0]
	v.matched = v.matched[:0]
	v.byHash = nil
	v.next = 0
}

func (v *verifier) finish() Report {
	v.closeSeal()
	if v.report.Checkpoint != "" {
		v.checkSignature()
	}
	if !v.ended {
		v.found(Truncated, 0, "the bundle ends early")
	}
	if v.log.size < v.earlier.N {
		v.found(Truncated, 0, "the log has %d rows, but had %d at the earlier checkpoint", v.log.size, v.earlier.N)
	} else if v.earlier.N > 0 && !v.metEarlier {
		v.found(Rewritten, 0, "the first %d rows are not those of the earlier checkpoint", v.earlier.N)
	}
	for _, id := range v.unproven {
		v.suspect(Inserted, id, "declares a removal, but is not in the log")
	}
	return v.explain()
}
