package checkpoints

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// The sizes of the largest text, and of the largest document, of which a diff is made.
const (
	maxCompared         = 1 << 20
	maxComparedDocument = 20 << 20
)

// documents are the extensions of the files that are compared by their text.
var documents = strings.Fields(".xlsx .xlsm .xls .ods .docx .odt .pptx .odp")

// ReadText returns a document's text, or a little more than limit bytes of it. A fault.Invalid blames the file.
type ReadText func(ctx context.Context, content io.Reader, limit int) (string, error)

var (
	errExpired  = fault.New(fault.NotFound, "This turn's checkpoint is no longer kept.")
	errNoChange = fault.New(fault.NotFound, "This turn did not change that file.")
)

// Change is what one turn did to one entry, from its first change to its last.
type Change struct {
	// Path is in quotes, with escapes, if it is not plain text.
	Path   string  `json:"-"`
	Before Version `json:"before"`
	After  Version `json:"after"`
	// Shared is set if other work changed the entry in between, or ran at the same time and may have.
	Shared bool `json:"shared,omitempty"`
	// Displaced is what a person's restore replaced, until they undo that.
	Displaced *Version `json:"displaced,omitempty"`
}

// Kind is "added", "changed" or "deleted".
func (c Change) Kind() string {
	switch {
	case !c.Before.Exists():
		return "added"
	case !c.After.Exists():
		return "deleted"
	}
	return "changed"
}

// IsFolder reports whether the entry was nothing but a folder.
func (c Change) IsFolder() bool {
	return (c.Before.IsFolder() || !c.Before.Exists()) && (c.After.IsFolder() || !c.After.Exists())
}

// Restored reports whether a person has put the entry back.
func (c Change) Restored() bool { return c.Displaced != nil }

// Checkpoint is a turn, with what it changed.
type Checkpoint struct {
	db.CheckpointGetRow
	// Changes are sorted by path, and leave out a folder that came or went with what is in it.
	Changes []Change
}

// Get returns the checkpoint of one of the person's turns. A turn that changed nothing has one with no changes.
func (s *Service) Get(ctx context.Context, person, turn string) (c Checkpoint, err error) {
	if c.CheckpointGetRow, err = s.head(ctx, person, turn); err != nil {
		return c, err
	}
	all, err := s.changes(ctx, c.ID)
	c.Changes = listed(all)
	return c, err
}

func (s *Service) head(ctx context.Context, person, turn string) (db.CheckpointGetRow, error) {
	row, err := s.store.CheckpointGet(ctx, db.CheckpointGetParams{TurnID: db.Text(turn, 100), PersonID: person})
	if db.Missing(err) {
		err = fault.New(fault.NotFound, "There is no such run.")
	}
	return row, err
}

func (s *Service) changes(ctx context.Context, turn string) ([]Change, error) {
	rows, err := s.store.CheckpointChanges(ctx, turn)
	changes := make([]Change, len(rows))
	for i, row := range rows {
		changes[i].Path = row.Path
		err = cmp.Or(err, json.Unmarshal(row.Change, &changes[i]))
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(pathOf(a.Path), pathOf(b.Path)) })
	return changes, err
}

func listed(all []Change) []Change {
	filled := map[string]bool{}
	for _, change := range all {
		filled[path.Dir(pathOf(change.Path))] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(c Change) bool {
		return c.IsFolder() && c.Kind() != "changed" && filled[pathOf(c.Path)]
	})
}

// addChanges joins changes, by path, to those that the turn has already made.
func (w *Workspace) addChanges(ctx context.Context, q *db.Queries, turn string, changes map[string]Change) error {
	exists, err := q.CheckpointAdd(ctx, db.CheckpointAddParams{TurnID: turn, WorkspaceID: w.id})
	if err != nil || exists == 0 {
		return err
	}
	paths := slices.Collect(maps.Keys(changes))
	rows, err := q.CheckpointChangesAt(ctx, db.CheckpointChangesAtParams{TurnID: turn, Paths: paths})
	if err != nil {
		return err
	}
	var undone []string
	for _, row := range rows {
		var earlier Change
		if err := json.Unmarshal(row.Change, &earlier); err != nil {
			return err
		}
		change := changes[row.Path]
		if earlier.Restored() {
			continue
		}
		change.Shared = change.Shared || earlier.Shared || !earlier.After.same(change.Before)
		change.Before = earlier.Before
		changes[row.Path] = change
		if change.After.same(change.Before) {
			delete(changes, row.Path)
			undone = append(undone, row.Path)
		}
	}
	if undone != nil {
		err = q.CheckpointChangesDelete(ctx, db.CheckpointChangesDeleteParams{TurnID: turn, Paths: undone})
	}
	if err != nil {
		return err
	}
	return q.CheckpointChangesPut(ctx, db.CheckpointChangesPutParams{TurnID: turn, Changes: encode(changes)})
}

// Summary says in a line what the changes are. It is empty if there are none.
func Summary(changes []Change) string {
	counts := map[string]int{}
	restored := 0
	for _, change := range changes {
		counts[change.Kind()]++
		if change.Restored() {
			restored++
		}
	}
	var parts []string
	for _, kind := range []string{"added", "changed", "deleted"} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	line := "Files: " + strings.Join(parts, ", ")
	switch {
	case parts == nil:
		return ""
	case restored == len(changes):
		return line + " (rewound)"
	case restored > 0:
		return fmt.Sprintf("%s (%d restored)", line, restored)
	}
	return line
}

// summarise brings the turn's line in its channel up to date.
func (w *Workspace) summarise(ctx context.Context, turn string) error {
	all, err := w.changes(ctx, turn)
	if err != nil {
		return err
	}
	var channel string
	err = w.store.Tx(ctx, func(q *db.Queries) (err error) {
		params := db.CheckpointSummariseParams{TurnID: turn, Summary: Summary(listed(all))}
		if channel, err = q.CheckpointSummarise(ctx, params); err != nil {
			return err
		}
		return q.CheckpointShow(ctx, db.CheckpointShowParams{TurnID: turn})
	})
	if db.Missing(err) {
		return nil
	}
	w.store.Publish(db.ChannelTopic(channel))
	return err
}

// Diff is how a turn changed one entry.
type Diff struct {
	Change
	// Text is a unified diff. Note says what that does not show, or why there is none.
	Text, Note string
}

// Diff compares an entry before and after one of the person's turns.
func (s *Service) Diff(ctx context.Context, person, turn, file string, read ReadText) (d Diff, err error) {
	head, err := s.head(ctx, person, turn)
	if err != nil {
		return d, err
	}
	params := db.CheckpointChangesAtParams{TurnID: head.ID, Paths: []string{label(pathOf(file))}}
	rows, err := s.store.CheckpointChangesAt(ctx, params)
	switch {
	case err != nil:
		return d, err
	case head.Expired:
		return d, errExpired
	case len(rows) == 0:
		return d, errNoChange
	}
	d.Path = rows[0].Path
	if err := json.Unmarshal(rows[0].Change, &d.Change); err != nil {
		return d, err
	}
	d.Note = describe(d.Change)
	most := int64(maxCompared)
	isDocument := slices.Contains(documents, strings.ToLower(path.Ext(d.Path)))
	if isDocument {
		most = maxComparedDocument
	}
	if !d.Before.Kept() || !d.After.Kept() || max(d.Before.Size, d.After.Size) > most {
		d.addNote(tooLarge)
		return d, nil
	}
	before, err1 := io.ReadAll(s.content(ctx, head.WorkspaceID, d.Before))
	after, err2 := io.ReadAll(s.content(ctx, head.WorkspaceID, d.After))
	switch err = cmp.Or(err1, err2); {
	case err != nil:
	case isText(before) && isText(after):
		d.compare(string(before), string(after))
	case isDocument:
		err = d.compareDocuments(ctx, read, before, after)
	default:
		d.addNote("It is not UTF-8 text, so its lines cannot be compared.")
	}
	return d, err
}

const tooLarge = "It is too large to compare."

func (d *Diff) addNote(note string) { d.Note = strings.TrimSpace(d.Note + " " + note) }

func (d *Diff) compare(before, after string) {
	if max(len(before), len(after)) > maxCompared {
		d.addNote(tooLarge)
		return
	}
	d.Text = udiff.Unified("a/"+d.Path, "b/"+d.Path, before, after)
}

func (d *Diff) compareDocuments(ctx context.Context, read ReadText, before, after []byte) (err error) {
	var texts [2]string
	for i, content := range [][]byte{before, after} {
		if len(content) == 0 {
			continue
		}
		texts[i], err = read(ctx, bytes.NewReader(content), maxCompared)
		if fault.CodeOf(err) == fault.Invalid {
			d.addNote("It cannot be read as a document, so it is not compared.")
			return nil
		}
		if err != nil {
			return err
		}
	}
	d.compare(texts[0], texts[1])
	if d.Text != "" {
		d.addNote("Only its text and values are compared.")
	} else if max(len(texts[0]), len(texts[1])) <= maxCompared {
		d.addNote("Its text and values are the same. Nothing else is compared.")
	}
	return nil
}

func isText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

func describe(c Change) string {
	switch {
	case c.Kind() == "changed" && noun(c.Before) != noun(c.After):
		return fmt.Sprintf("The %s became a %s.", noun(c.Before), noun(c.After))
	case c.Kind() == "changed" && c.Before.Mode != c.After.Mode:
		return fmt.Sprintf("Its permissions went from %03o to %03o.", c.Before.Mode&0o777, c.After.Mode&0o777)
	case c.Before.IsLink() || c.After.IsLink():
		return "It is a symbolic link."
	case c.Before.Size+c.After.Size == 0:
		return "It is empty."
	}
	return ""
}

func noun(v Version) string {
	switch {
	case v.IsFolder():
		return "folder"
	case v.IsLink():
		return "symbolic link"
	}
	return "file"
}
