package checkpoints

import (
	"cmp"
	"context"
	"io"
	"slices"

	"openbot/computers/link"
	"openbot/computers/shell/tree"
	"openbot/db"
	"openbot/gateway/policy"
)

// One transaction stores at most so many entries, and little more than so many bytes.
const (
	batchEntries = 2000
	batchBytes   = 16 << 20
	batchNames   = 1 << 20
)

// comparison is one pass that makes the copy agree with the workspace.
type comparison struct {
	*Workspace
	conn *link.Conn
	// marksByWriter is what each writer gives to the files that it can reach.
	marksByWriter map[*writer]policy.Seen
	// marksByFile finds the marks of an entry that turns up under another name.
	marksByFile map[tree.Stamp]string
	// combined remembers the set that earlier sets and some writers make.
	combined map[[3]string]string
	// room is how many more bytes of current files may be kept.
	room int64
	// moving is set if an entry changed between its listing and its reading.
	moving bool
	turns  []string
}

// compare finds and stores what has changed in a scope, and reports whether a file there has further names.
func (w *Workspace) compare(ctx context.Context, conn *link.Conn, scope tree.Scope) (linked bool, err error) {
	// What unfinished work left behind must not be taken for the next work's.
	if slices.ContainsFunc(w.writers, func(each *writer) bool { return each.ended }) {
		scope = nil
	}
	known := ""
	if scope == nil {
		known = w.digest
	}
	listing, err := tree.Scan(ctx, conn, scope, known)
	if err != nil {
		return false, err
	}
	c := &comparison{Workspace: w, conn: conn, combined: map[[3]string]string{}}
	if listing.Digest != known {
		w.digest = ""
		err = c.apply(ctx, scope, listing.Entries)
	}
	for _, turn := range c.turns {
		err = cmp.Or(err, w.summarise(ctx, turn))
	}
	if err == nil && scope == nil {
		if !c.moving {
			w.digest = listing.Digest
		}
		err = w.markScratch(ctx, listing.Scratch)
	}
	if err == nil && scope == nil {
		err = w.retire(ctx, func(each *writer) bool { return each.ended })
	}
	return listing.Linked, cmp.Or(err, w.trim(ctx))
}

func (w *Workspace) markScratch(ctx context.Context, digest string) error {
	if digest == w.scratch {
		return nil
	}
	marks, err := w.marksOfWriters(ctx, w.writers...)
	if err != nil {
		return err
	}
	w.scratch = digest
	w.state.Lock()
	defer w.state.Unlock()
	w.scratchMarks = w.scratchMarks.With(marks)
	if digest == "" {
		w.scratchMarks = policy.Seen{}
	}
	return nil
}

func (c *comparison) apply(ctx context.Context, scope tree.Scope, listed []tree.Entry) (err error) {
	changed := c.differences(scope, listed)
	if len(changed) == 0 {
		return nil
	}
	c.marksByWriter = map[*writer]policy.Seen{}
	for _, each := range c.writers {
		if c.marksByWriter[each], err = c.marksOfWriters(ctx, each); err != nil {
			return err
		}
	}
	for len(changed) > 0 {
		var count, names int
		for bytes := int64(0); count < min(len(changed), batchEntries) && bytes < batchBytes && names < batchNames; {
			bytes += changed[count].Size
			names += len(changed[count].Path)
			count++
		}
		if err := c.storeBatch(ctx, changed[:count]); err != nil {
			return err
		}
		changed = changed[count:]
	}
	return nil
}

// differences returns the entries that are not as the copy has them, the smallest first, and then those that are gone.
func (c *comparison) differences(scope tree.Scope, listed []tree.Entry) (changed []tree.Entry) {
	there := make(map[string]tree.Stamp, len(listed))
	var unkept []tree.Entry
	for _, entry := range listed {
		there[entry.Path] = entry.Stamp
		if known := c.files[entry.Path]; known.Stamp != entry.Stamp {
			changed = append(changed, entry)
		} else if !known.Kept() {
			unkept = append(unkept, entry)
		}
	}
	var gone []tree.Entry
	c.room = c.limits.Bytes / 2
	c.marksByFile = map[tree.Stamp]string{}
	for name, version := range c.files {
		if version.Marks != "" && len(c.writers) > 0 {
			c.marksByFile[identity(version)] = version.Marks
		}
		stamp := there[name]
		stays := stamp == version.Stamp || !scope.Covers(name)
		switch {
		case stays && version.Kept():
			c.room -= version.Size
		case !stays && !stamp.Exists():
			gone = append(gone, tree.Entry{Path: name})
		}
	}
	if free, err := c.disk.Free(); err == nil {
		// The database writes each byte twice, and computers need room too.
		c.room = min(c.room, (free-c.disk.Bytes)/4)
	}
	for _, entry := range unkept {
		if entry.Size <= min(c.room, MaxFile) {
			changed = append(changed, entry)
		}
	}
	slices.SortFunc(changed, func(a, b tree.Entry) int { return cmp.Compare(a.Size, b.Size) })
	return append(changed, gone...)
}

// identity is the part of a stamp that a rename leaves as it is.
func identity(v Version) tree.Stamp {
	return tree.Stamp{Inode: v.Inode, Size: v.Size, Modified: v.Modified}
}

func (c *comparison) storeBatch(ctx context.Context, entries []tree.Entry) error {
	versions := map[string]Version{}
	var toRead []tree.Entry
	for _, entry := range entries {
		versions[entry.Path] = Version{Stamp: entry.Stamp}
		if entry.Size > 0 && entry.Size <= min(c.room, MaxFile) {
			c.room -= entry.Size
			toRead = append(toRead, entry)
		}
	}
	chunks := chunkWriter{workspace: c.id}
	err := c.write(ctx, func(q *db.Queries) error {
		chunks.queries = q
		err := tree.Read(ctx, c.conn, toRead, func(entry tree.Entry, content io.Reader) (err error) {
			c.moving = c.moving || entry.Stamp != versions[entry.Path].Stamp
			version := Version{Stamp: entry.Stamp}
			if content != nil {
				version.Chunks, err = chunks.add(ctx, content, entry.Size)
			}
			versions[entry.Path] = version
			return err
		})
		if err := cmp.Or(err, chunks.flush(ctx)); err != nil {
			return err
		}
		return c.putBatch(ctx, q, versions)
	})
	c.stored += chunks.added
	if err == nil {
		c.remember(versions)
	}
	return err
}

// putBatch gives versions their marks, and stores them as the current ones and as their turns' changes.
func (c *comparison) putBatch(ctx context.Context, q *db.Queries, versions map[string]Version) error {
	byTurn := map[string]map[string]Change{}
	for name, version := range versions {
		old := c.files[name]
		if version.Stamp == old.Stamp {
			version.Marks = old.Marks
		} else if version.Exists() {
			version.Marks = c.marksFor(name, old, version)
		}
		versions[name] = version
		if version.same(old) {
			continue
		}
		turns, shared := authors(c.writers, name)
		for _, turn := range turns {
			if byTurn[turn] == nil {
				byTurn[turn] = map[string]Change{}
			}
			byTurn[turn][label(name)] = Change{Before: old, After: version, Shared: shared}
		}
	}
	for turn, changes := range byTurn {
		c.turns = policy.Union(c.turns, []string{turn})
		if err := c.addChanges(ctx, q, turn, changes); err != nil {
			return err
		}
	}
	return c.putVersions(ctx, q, versions)
}

// marksFor names the marks of a changed entry: those that it had, under any name, and those of its writers.
func (c *comparison) marksFor(name string, old, now Version) string {
	had := old.Marks
	moved := c.marksByFile[identity(now)]
	reaching := make([]byte, len(c.writers))
	for i, each := range c.writers {
		if each.Scope.Covers(name) {
			reaching[i] = 1
			if each.Replaces && !now.IsFolder() && now.Inode != old.Inode && slices.Contains(each.Scope, name) {
				had = ""
				moved = ""
			}
		}
	}
	key := [3]string{had, moved, string(reaching)}
	if _, ok := c.combined[key]; !ok {
		marks := c.sets[had].With(c.sets[moved])
		for i, each := range c.writers {
			if reaching[i] == 1 {
				marks = marks.With(c.marksByWriter[each])
			}
		}
		c.combined[key] = c.name(marks)
	}
	return c.combined[key]
}

func (w *Workspace) putVersions(ctx context.Context, q *db.Queries, versions map[string]Version) error {
	present := map[string]Version{}
	sets := map[string]policy.Seen{}
	var gone []string
	for name, version := range versions {
		if !version.Exists() {
			gone = append(gone, label(name))
			continue
		}
		present[label(name)] = version
		if version.Marks != "" {
			sets[version.Marks] = w.sets[version.Marks]
		}
	}
	err := q.WorkspaceFilesPut(ctx, db.WorkspaceFilesPutParams{WorkspaceID: w.id, Versions: encode(present)})
	if err == nil && len(sets) > 0 {
		err = q.WorkspaceMarksPut(ctx, db.WorkspaceMarksPutParams{WorkspaceID: w.id, Sets: encode(sets)})
	}
	if err == nil && gone != nil {
		err = q.WorkspaceFilesDelete(ctx, db.WorkspaceFilesDeleteParams{WorkspaceID: w.id, Paths: gone})
	}
	return err
}

func (w *Workspace) remember(versions map[string]Version) {
	w.state.Lock()
	defer w.state.Unlock()
	for name, version := range versions {
		w.files[name] = version
		if !version.Exists() {
			delete(w.files, name)
		}
	}
}
