package checkpoints

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/computers/shell/tree"
	"openbot/db"
	"openbot/gateway/base/fault"
)

// Request asks to put back what a turn changed.
type Request struct {
	Turn string
	// Paths are files or folders. None means all of the turn's.
	Paths []string
	// Undo takes back an earlier restore.
	Undo bool
	// Overwrite also replaces a file that has changed since.
	Overwrite bool
}

// Outcome is what a restore did, and what it left alone.
type Outcome struct {
	Restored  []string
	Conflicts []Conflict
}

// Conflict is an entry that was left as it is.
type Conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Overwritable is set if a request with Overwrite would restore it.
	Overwritable bool `json:"overwritable"`
}

// Check refuses a request that cannot apply to the checkpoint, before anything is recorded.
func (c Checkpoint) Check(r Request) error {
	switch {
	case c.Expired:
		return errExpired
	case c.EndedAt == nil:
		return fault.New(fault.Conflict, "This turn is still under way. Stop it first.")
	case c.HasJob:
		return fault.New(fault.Conflict, "A background job of this turn is still running. Stop it first.")
	case r.Undo && r.Overwrite:
		return fault.New(fault.Invalid, "An undo never overwrites a file that has changed since.")
	}
	for _, chosen := range r.Paths {
		within := func(change Change) bool { return tree.Within(pathOf(change.Path), pathOf(chosen)) }
		if !slices.ContainsFunc(c.Changes, within) {
			return fault.New(fault.NotFound, "This turn did not change %.200q.", chosen)
		}
	}
	return nil
}

// step puts one entry back.
type step struct {
	Change
	name    string
	now, to Version
}

// Restore puts entries back one by one. Each is checked as it is replaced, and what it held is kept for an undo.
func (w *Workspace) Restore(ctx context.Context, conn *link.Conn, r Request) (out Outcome, err error) {
	unlock, err := w.lock(ctx)
	if err != nil {
		return out, err
	}
	defer unlock()
	if _, err := w.compare(ctx, conn, nil); err != nil {
		return out, err
	}
	changes, err := w.changes(ctx, r.Turn)
	if err != nil {
		return out, err
	}
	steps, conflicts := w.plan(changes, r)
	out.Conflicts = conflicts
	if len(steps) == 0 {
		return out, nil
	}

	// Once begun it goes through, even if the person stops waiting.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*patience)
	defer cancel()
	restorer := &writer{}
	for _, s := range steps {
		restorer.Marks = restorer.Marks.With(w.sets[s.to.Marks])
	}
	if err := w.admit(ctx, restorer); err != nil {
		return out, err
	}
	defer func() { restorer.ended = true }()
	// What is about to be replaced is noted first, so that it outlasts a crash.
	if !r.Undo {
		if err := w.note(ctx, r.Turn, steps, true); err != nil {
			return out, err
		}
	}
	done, failed, conflicts := w.run(ctx, conn, steps)
	out.Conflicts = append(out.Conflicts, conflicts...)
	var restored []Change
	for _, s := range done {
		restored = append(restored, s.Change)
	}
	for _, change := range listed(restored) {
		out.Restored = append(out.Restored, change.Path)
	}
	slices.Sort(out.Restored)

	notRestored := failed
	if r.Undo {
		notRestored = done
	}
	err = cmp.Or(w.note(ctx, r.Turn, notRestored, false), w.adopt(ctx, done))
	if err == nil {
		err = w.retire(ctx, func(each *writer) bool { return each == restorer })
	}
	if err == nil {
		_, err = w.compare(ctx, conn, nil)
	}
	return out, cmp.Or(err, w.store.CheckpointSetUntold(ctx, r.Turn), w.summarise(ctx, r.Turn))
}

// plan returns the steps in an order in which each can be taken: what goes is deepest first, and the rest follows.
func (w *Workspace) plan(changes []Change, r Request) (steps []step, conflicts []Conflict) {
	var removals []step
	for _, change := range changes {
		s := step{Change: change, name: pathOf(change.Path), to: change.Before}
		s.now = w.files[s.name]
		if !r.chooses(s) || r.Undo && !s.Restored() {
			continue
		}
		expected := s.After
		switch {
		case r.Undo:
			expected = s.Before
			s.to = *s.Displaced
		case s.Restored() && s.now.same(s.Before):
			continue
		case s.Restored():
			expected = *s.Displaced
		}
		reason := s.obstacle(expected, r)
		switch {
		case reason != "":
			conflicts = append(conflicts, Conflict{s.Path, reason, !r.Undo && s.to.Kept()})
		case !s.to.Exists() || s.now.IsFolder() && !s.to.IsFolder():
			removals = append(removals, s)
		default:
			steps = append(steps, s)
		}
	}
	slices.Reverse(removals)
	return append(removals, steps...), conflicts
}

// chooses takes in the folders that came or went with a chosen file.
func (r Request) chooses(s step) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(chosen string) bool {
		above := s.IsFolder() && s.Kind() != "changed" && tree.Within(pathOf(chosen), s.name)
		return above || tree.Within(s.name, pathOf(chosen))
	})
}

func (s step) obstacle(expected Version, r Request) string {
	switch {
	case s.now.same(s.to):
		return ""
	case !s.to.Kept():
		return "It was too large to be kept."
	case r.Overwrite:
		return ""
	case !s.now.same(expected):
		return "It has changed since."
	case s.Shared && !r.Undo:
		return "Other work may have changed it at the same time."
	case !s.now.Kept():
		return "It is too large to be kept, so this could not be undone."
	}
	return ""
}

func (w *Workspace) run(ctx context.Context, conn *link.Conn, steps []step) (done, failed []step, left []Conflict) {
	// A folder that holds other files stays. That is no conflict, unless a file should take its place.
	occupants := map[string]int{}
	for name := range w.files {
		occupants[path.Dir(name)]++
	}
	for _, s := range steps {
		var err error
		switch {
		case s.now.same(s.to):
		case s.now.IsFolder() && !s.to.Exists() && occupants[s.name] > 0:
			failed = append(failed, s)
			continue
		default:
			asked := shell.Restoring{Path: []byte(s.name), Now: s.now.Stamp, To: s.to.Stamp}
			err = shell.Restore(ctx, conn, asked, w.content(ctx, w.id, s.to))
		}
		if err == nil {
			done = append(done, s)
			if s.now.Exists() && !s.to.Exists() {
				occupants[path.Dir(s.name)]--
			}
			continue
		}
		reason := "It could not be restored."
		if failure, ok := errors.AsType[*link.Error](err); ok {
			reason = "It could not be restored: " + db.Text(failure.Message, 300) + "."
		}
		failed = append(failed, s)
		left = append(left, Conflict{Path: s.Path, Reason: reason})
	}
	return done, failed, left
}

// note stores whether the steps' entries count as restored.
func (w *Workspace) note(ctx context.Context, turn string, steps []step, restored bool) error {
	changes := map[string]Change{}
	for _, s := range steps {
		s.Displaced = nil
		if restored {
			s.Displaced = &s.now
		}
		changes[s.Path] = s.Change
	}
	return w.write(ctx, func(q *db.Queries) error {
		return q.CheckpointChangesPut(ctx, db.CheckpointChangesPutParams{TurnID: turn, Changes: encode(changes)})
	})
}

// adopt makes the restored versions the current ones, each with the marks that it had. Their stamps are out of date,
// so the next comparison reads them, and finds no change that a running command could be blamed for.
func (w *Workspace) adopt(ctx context.Context, done []step) error {
	versions := map[string]Version{}
	for _, s := range done {
		if !s.now.same(s.to) {
			s.to.Inode = 0 // which now belongs to another file
			versions[s.name] = s.to
		}
	}
	w.digest = ""
	w.upToDate = [2]string{}
	if err := w.write(ctx, func(q *db.Queries) error { return w.putVersions(ctx, q, versions) }); err != nil {
		return err
	}
	w.remember(versions)
	return nil
}
