// Package checkpoints keeps a copy of each workspace in the database, where no command can reach it. The workspace
// is compared with the copy before and after all work that can change it. What differs is that work's change, which
// its turn can take back, and gets the marks of its thread: the seen.* that pass to whoever reads the file.
//
// Contents are cut up by restic's chunker, and each piece is stored once for a workspace.
package checkpoints

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"openbot/computers"
	"openbot/computers/shell/tree"
	"openbot/db"
	"openbot/gateway/base/wait"
	"openbot/gateway/ops/disk"
	"openbot/gateway/policy"
)

// MaxFile is the size of the largest file whose content is kept.
const MaxFile = 100 << 20

// Limits bound what is kept of each workspace.
type Limits struct {
	// Bytes is 1 GiB by default. The files as they are now may take half of it.
	Bytes int64
	// Days is 30 by default.
	Days int
}

// Service has the checkpoints and marks of all workspaces.
type Service struct {
	store  *db.Store
	disk   disk.Reserve
	limits Limits

	mu   sync.Mutex
	open map[computers.Key]*Workspace
}

// New returns the service.
func New(store *db.Store, reserve disk.Reserve, limits Limits) *Service {
	limits.Bytes = cmp.Or(limits.Bytes, 1<<30)
	limits.Days = cmp.Or(limits.Days, 30)
	return &Service{store: store, disk: reserve, limits: limits, open: map[computers.Key]*Workspace{}}
}

// Version is an entry as it was at some time. The zero value is no entry.
type Version struct {
	tree.Stamp
	Chunks []string `json:"chunks,omitempty"`
	// Marks names a set of marks.
	Marks string `json:"marks,omitempty"`
}

// Kept reports whether the version can be put back.
func (v Version) Kept() bool { return v.Size == 0 || len(v.Chunks) > 0 }

// same compares type, mode and content. Where the content is not kept, any touch counts as a change.
func (v Version) same(other Version) bool {
	if v.Kept() && other.Kept() {
		return v.Mode == other.Mode && slices.Equal(v.Chunks, other.Chunks)
	}
	return v.Stamp == other.Stamp
}

// label is a path as it is stored and shown: in quotes and with escapes, if it is not plain text.
func label(path string) string {
	if utf8.ValidString(path) && !strings.HasPrefix(path, `"`) && !strings.ContainsFunc(path, isHidden) {
		return path
	}
	return strconv.Quote(path)
}

func isHidden(r rune) bool { return !strconv.IsGraphic(r) }

func pathOf(label string) string {
	if path, err := strconv.Unquote(label); err == nil && label[0] == '"' {
		return path
	}
	return label
}

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // plain data
	return data
}

// Workspace is one workspace, on the replica that holds its computer's lease.
type Workspace struct {
	*Service
	key computers.Key
	id  string

	// busy is held through a comparison or a restore, and guards the fields below it.
	busy chan struct{}
	// stored is the size of its chunks, or more.
	stored int64
	// digest is that of the last whole listing, while files still agrees with it.
	digest string
	// upToDate names the link and the turn for which files is known to be current.
	upToDate [2]string
	scratch  string

	// state guards the fields below it. Only the holder of busy changes them.
	state   sync.RWMutex
	loaded  bool
	files   map[string]Version
	sets    map[string]policy.Seen
	writers []*writer
	// scratchMarks are those of what commands have left in the temporary folder.
	scratchMarks policy.Seen
}

// Of returns a workspace. Only the holder of its computer's lease may call it.
func (s *Service) Of(key computers.Key) *Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[key] == nil {
		s.open[key] = &Workspace{Service: s, key: key, id: key.ID(), busy: make(chan struct{}, 1)}
	}
	return s.open[key]
}

// Forget drops what is in memory of a workspace, whose lease has ended.
func (s *Service) Forget(key computers.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, key)
}

// Erase deletes the checkpoints and marks of a workspace that has been emptied.
func (w *Workspace) Erase(ctx context.Context) error {
	unlock, err := w.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	w.state.Lock()
	defer w.state.Unlock()
	w.loaded = false
	return w.store.WorkspaceDelete(ctx, w.id)
}

func (w *Workspace) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case w.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	unlock = func() { <-w.busy }
	if !w.loaded {
		err = w.load(ctx)
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

func (w *Workspace) load(ctx context.Context) error {
	files, err1 := w.store.WorkspaceFiles(ctx, w.id)
	sets, err2 := w.store.WorkspaceMarks(ctx, w.id)
	writers, err3 := w.store.WorkspaceWriters(ctx, w.id)
	stored, err4 := w.store.WorkspaceChunkBytes(ctx, w.id)
	err := cmp.Or(err1, err2, err3, err4)

	w.state.Lock()
	defer w.state.Unlock()
	w.stored = stored
	w.digest = ""
	w.upToDate = [2]string{}
	w.files = make(map[string]Version, len(files))
	w.sets = map[string]policy.Seen{}
	w.writers = nil
	for _, row := range files {
		var version Version
		err = cmp.Or(err, json.Unmarshal(row.Version, &version))
		w.files[pathOf(row.Path)] = version
	}
	for _, row := range sets {
		var set policy.Seen
		err = cmp.Or(err, json.Unmarshal(row.Seen, &set))
		w.sets[row.ID] = set
	}
	for _, row := range writers {
		left := &writer{Work: Work{Thread: row.ThreadID, Turn: row.TurnID}, id: row.ID, ended: true}
		err = cmp.Or(err, json.Unmarshal(row.Seen, &left.Marks))
		w.writers = append(w.writers, left)
	}
	w.loaded = err == nil
	return err
}

// write changes the workspace's rows in one transaction, during which no chunk is swept.
func (w *Workspace) write(ctx context.Context, f func(*db.Queries) error) error {
	return w.store.Tx(ctx, func(q *db.Queries) error {
		err := q.WorkspaceLock(ctx, db.WorkspaceLockParams{ID: w.id, CoworkerID: w.key.Coworker, OwnerID: w.key.Person})
		if err != nil {
			return err
		}
		return f(q)
	})
}

// trim drops what nothing refers to, and then the oldest checkpoints, until the workspace is within its limit.
func (w *Workspace) trim(ctx context.Context) (err error) {
	for w.stored > w.limits.Bytes {
		if err := w.store.WorkspaceSweep(ctx, w.id); err != nil {
			return err
		}
		if w.stored, err = w.store.WorkspaceChunkBytes(ctx, w.id); err != nil || w.stored <= w.limits.Bytes {
			return err
		}
		if dropped, err := w.store.CheckpointsDropOldest(ctx, w.id); err != nil || dropped == 0 {
			return err
		}
	}
	return nil
}

// Expire deletes the checkpoints that are too old or whose channel is gone, and the contents that nothing needs.
func (s *Service) Expire(ctx context.Context) error {
	expired, err1 := s.store.CheckpointsExpire(ctx, time.Now().AddDate(0, 0, -s.limits.Days))
	unswept, err2 := s.store.WorkspacesUnswept(ctx)
	err := cmp.Or(err1, err2)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(append(expired, unswept...)))) {
		err = errors.Join(err, s.store.WorkspaceSweep(ctx, id))
	}
	return err
}

// KeepExpiring runs Expire soon, and then every hour, until ctx ends.
func (s *Service) KeepExpiring(ctx context.Context) {
	for pause := time.Minute; ; pause = time.Hour {
		if wait.For(ctx, pause) != nil {
			return
		}
		if err := s.Expire(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("could not delete old checkpoints", "error", err)
		}
	}
}
