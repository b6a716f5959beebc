package checkpoints

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"time"

	"openbot/computers/link"
	"openbot/computers/shell/tree"
	"openbot/db"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
)

// patience is how long the comparison after some work may take.
const patience = 5 * time.Minute

// Work is something that may change a workspace.
type Work struct {
	// Thread is whose marks the changed files get, and Turn whose changes they are. A person's work has neither.
	Thread, Turn string
	// Marks are further marks for the changed files.
	Marks policy.Seen
	// Moves are the marks of files that it moves. They count for the whole scope until each file has its own again.
	Moves policy.Seen
	// Scope is what it may change. It is nil for a command, which may also read anything.
	Scope tree.Scope
	// Replaces says that nothing is left of a changed file's content, and so of its marks.
	Replaces bool
}

// writer is work whose changes have not all been found yet.
type writer struct {
	Work
	id        string // empty if it is not stored
	isCommand bool
	ended     bool
}

// Begin brings the checkpoint up to date before work. Call end when the work is over, however it went.
func (w *Workspace) Begin(ctx context.Context, conn *link.Conn, work Work) (end func(), err error) {
	unlock, err := w.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	next := &writer{Work: work, isCommand: work.Scope == nil}
	if !next.isCommand || len(w.writers) > 0 || w.upToDate != [2]string{conn.ID, work.Turn} {
		err = w.before(ctx, conn, next)
	}
	if ctx.Err() != nil || errors.Is(err, link.ErrBroken) {
		return nil, errors.Join(ctx.Err(), err)
	}
	// A workspace that cannot be listed must stay usable, or nothing could be deleted from it.
	if err != nil {
		w.giveUp(ctx, next, err)
		next.Turn = ""
	}
	if err := w.admit(ctx, next); err != nil {
		return nil, err
	}
	return func() { w.end(context.WithoutCancel(ctx), conn, next) }, nil
}

func (w *Workspace) before(ctx context.Context, conn *link.Conn, next *writer) error {
	linked, err := w.compare(ctx, conn, next.Scope)
	if err == nil && linked && next.Scope != nil && next.Thread != "" && !next.Replaces {
		next.Scope = nil
		_, err = w.compare(ctx, conn, nil)
	}
	if err == nil && next.Scope == nil {
		w.upToDate = [2]string{conn.ID, next.Turn}
	}
	return err
}

// admit stores a writer, and passes marks between it and the commands that run, which may read what it writes.
func (w *Workspace) admit(ctx context.Context, next *writer) error {
	if next.isCommand {
		all, err := w.marksOf(ctx, nil)
		if err == nil {
			err = w.give(ctx, next.Thread, all)
		}
		if err != nil {
			return err
		}
	}
	marks, err := w.marksOfWriters(ctx, next)
	if err != nil {
		return err
	}
	next.Marks = marks
	marks = marks.With(next.Moves)
	for _, other := range w.writers {
		if other.isCommand && !other.ended && other.Thread != next.Thread {
			if err := w.give(ctx, other.Thread, marks); err != nil {
				return err
			}
		}
	}
	if next.Thread != "" || !marks.IsEmpty() {
		next.id = rand.Text()
		err := w.store.WorkspaceWriterAdd(ctx, db.WorkspaceWriterAddParams{
			ID: next.id, WorkspaceID: w.id, CoworkerID: w.key.Coworker, OwnerID: w.key.Person,
			ThreadID: next.Thread, TurnID: next.Turn, Seen: encode(marks),
		})
		if err != nil {
			return err
		}
	}
	w.state.Lock()
	defer w.state.Unlock()
	w.writers = append(w.writers, next)
	return nil
}

func (w *Workspace) give(ctx context.Context, thread string, marks policy.Seen) error {
	return seen.Add(ctx, w.store, thread, new(policy.Seen), marks)
}

// end finds what a writer changed. If that fails the writer stays, and its marks count for all that it could reach.
func (w *Workspace) end(ctx context.Context, conn *link.Conn, done *writer) {
	w.busy <- struct{}{}
	defer func() { <-w.busy }()
	done.ended = done.Scope == nil
	defer func() { done.ended = true }()
	if !w.loaded {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := w.compare(ctx, conn, done.Scope)
	if err == nil {
		err = w.retire(ctx, func(other *writer) bool { return other == done })
	}
	if err != nil && !errors.Is(err, link.ErrBroken) {
		w.giveUp(ctx, done, err)
	}
}

// giveUp notes that some of a turn's changes may be missing.
func (w *Workspace) giveUp(ctx context.Context, of *writer, why error) {
	slog.Warn("could not checkpoint a workspace", "coworker", w.key.Coworker, "error", why)
	if of.Turn == "" {
		return
	}
	err := w.write(ctx, func(q *db.Queries) error {
		_, err := q.CheckpointAdd(ctx, db.CheckpointAddParams{TurnID: of.Turn, WorkspaceID: w.id, Incomplete: true})
		return err
	})
	if err == nil {
		_ = w.summarise(ctx, of.Turn) // the next change tries again
	}
}

// retire forgets the chosen writers.
func (w *Workspace) retire(ctx context.Context, chosen func(*writer) bool) error {
	var ids []string
	for _, each := range w.writers {
		if chosen(each) && each.id != "" {
			ids = append(ids, each.id)
		}
	}
	if ids != nil {
		if err := w.store.WorkspaceWritersDelete(ctx, ids); err != nil {
			return err
		}
	}
	w.state.Lock()
	defer w.state.Unlock()
	w.writers = slices.DeleteFunc(slices.Clone(w.writers), chosen)
	return nil
}

// authors returns the turns that may have changed a path, and whether the change may be anybody else's.
// Work that named the path counts before a command, of which nothing is known.
func authors(writers []*writer, path string) (turns []string, shared bool) {
	var named, others []string
	for _, each := range writers {
		switch {
		case each.Scope == nil:
			others = append(others, each.Turn)
		case each.Scope.Covers(path):
			named = append(named, each.Turn)
		}
	}
	if named == nil {
		named = others
	}
	slices.Sort(named)
	named = slices.Compact(named)
	return policy.Union(nil, named), len(named) > 1
}
