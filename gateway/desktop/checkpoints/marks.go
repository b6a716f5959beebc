package checkpoints

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"openbot/computers/link"
	"openbot/computers/shell/tree"
	"openbot/db"
	"openbot/gateway/policy"
)

// Marks returns the marks of a file, or of all that is in a folder, with those of work that may be writing there.
func (w *Workspace) Marks(ctx context.Context, path string) (policy.Seen, error) {
	return w.loadedMarks(ctx, &path)
}

// MarksForCommand returns the marks of all that a command can read.
func (w *Workspace) MarksForCommand(ctx context.Context) (policy.Seen, error) {
	return w.loadedMarks(ctx, nil)
}

// loadedMarks does not wait for a comparison that is under way, whose writers still count.
func (w *Workspace) loadedMarks(ctx context.Context, path *string) (policy.Seen, error) {
	w.state.RLock()
	loaded := w.loaded
	w.state.RUnlock()
	if !loaded {
		unlock, err := w.lock(ctx)
		if err != nil {
			return policy.Seen{}, err
		}
		unlock()
	}
	return w.marksOf(ctx, path)
}

// marksOf takes nil for the whole workspace and the temporary folder.
func (w *Workspace) marksOf(ctx context.Context, path *string) (policy.Seen, error) {
	var marks policy.Seen
	var writers []*writer
	w.state.RLock()
	within := "."
	if path == nil {
		marks = w.scratchMarks
	} else {
		within = *path
	}
	if file, ok := w.files[within]; ok && !file.IsFolder() {
		marks = w.sets[file.Marks]
	} else {
		counted := map[string]bool{"": true}
		for name, version := range w.files {
			if !counted[version.Marks] && tree.Within(name, within) {
				counted[version.Marks] = true
				marks = marks.With(w.sets[version.Marks])
			}
		}
	}
	for _, each := range w.writers {
		if each.Scope.Covers(within) {
			writers = append(writers, each)
			marks = marks.With(each.Moves)
		}
	}
	w.state.RUnlock()
	pending, err := w.marksOfWriters(ctx, writers...)
	return marks.With(pending), err
}

// marksOfWriters asks what their threads have seen by now, since a command goes on reading.
func (w *Workspace) marksOfWriters(ctx context.Context, writers ...*writer) (marks policy.Seen, err error) {
	var threads []string
	for _, each := range writers {
		marks = marks.With(each.Marks)
		threads = policy.Union(threads, []string{each.Thread})
	}
	if len(threads) == 0 {
		return marks, nil
	}
	row, err := w.store.MarksOf(ctx, threads)
	return marks.With(policy.Seen{Hosts: row.Hosts, Servers: row.Servers, Kinds: row.Kinds}), err
}

// name returns the name of a set of marks, which is empty for none. It is stored with the first version that has it.
func (w *Workspace) name(marks policy.Seen) string {
	if marks.IsEmpty() {
		return ""
	}
	sorted := func(list []string) []string { return slices.Sorted(slices.Values(list)) }
	marks = policy.Seen{Hosts: sorted(marks.Hosts), Servers: sorted(marks.Servers), Kinds: sorted(marks.Kinds)}
	sum := sha256.Sum256(encode(marks))
	id := fmt.Sprintf("%x", sum[:16])
	w.state.Lock()
	defer w.state.Unlock()
	w.sets[id] = marks
	return id
}

// ClearMarks takes the chosen marks, or all if none is chosen, off a file or off all that is in a folder.
// Threads that have already taken a mark keep it.
func (w *Workspace) ClearMarks(ctx context.Context, conn *link.Conn, path string, chosen policy.Seen) error {
	unlock, err := w.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if len(w.writers) > 0 {
		if _, err := w.compare(ctx, conn, nil); err != nil {
			return err
		}
	}
	without := func(marks policy.Seen) policy.Seen {
		if chosen.IsEmpty() {
			return policy.Seen{}
		}
		return marks.Without(chosen)
	}
	renamed := map[string]string{}
	for id, set := range maps.Clone(w.sets) {
		renamed[id] = w.name(without(set))
	}
	cleared := map[string]Version{}
	for name, version := range w.files {
		if tree.Within(name, path) && renamed[version.Marks] != version.Marks {
			version.Marks = renamed[version.Marks]
			cleared[name] = version
		}
	}
	if err := w.write(ctx, func(q *db.Queries) error { return w.putVersions(ctx, q, cleared) }); err != nil {
		return err
	}
	w.remember(cleared)
	if path == "." {
		w.state.Lock()
		defer w.state.Unlock()
		w.scratchMarks = without(w.scratchMarks)
	}
	return nil
}
