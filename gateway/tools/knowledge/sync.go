package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge/drives"
)

const (
	// workTopic is published when there may be something to sync.
	workTopic = "knowledge_work"

	// Interval is the time from one sync of a source to the next.
	Interval     = 15 * time.Minute
	afterFailure = 2 * time.Minute
	pollEvery    = 30 * time.Second
	// filesPerStep is how many files of one source are read before the sync moves to the next source.
	filesPerStep = 10
)

var errTooMany = fault.New(fault.TooLarge,
	"A source holds at most %d files. Divide this one into several.", MaxDocuments)

// Run syncs until ctx ends. All its progress is in the database, so any replica can go on where another stopped.
func (s *Service) Run(ctx context.Context) error {
	wake, cancel := s.store.Subscribe(workTopic)
	defer cancel()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.syncDue(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("the sync of knowledge stopped, and will go on", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-ticker.C:
		}
	}
	return nil
}

// syncDue syncs all that is due, unless another replica holds the lock. The lock ends with its connection.
func (s *Service) syncDue(ctx context.Context) error {
	if len(s.sources.Get()) == 0 {
		return s.sweepVectors(ctx)
	}
	conn, err := s.store.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	if mine, err := db.New(conn).SourceTakeSyncLock(ctx); err != nil || !mine {
		return err
	}
	defer func() {
		if ctx.Err() != nil || db.New(conn).SourceDropSyncLock(ctx) != nil {
			_ = conn.Conn().Close(context.WithoutCancel(ctx))
		}
	}()

	vectors := &embedder{Service: s}
	for {
		s.config.Disk.Await(ctx)
		due, err := db.New(conn).SourceNeedingWork(ctx)
		if err != nil {
			return err
		}
		for _, row := range due {
			if err := s.syncStep(ctx, row.KnowledgeSource, row.Due); err != nil {
				return err
			}
		}
		embedded, err := vectors.step(ctx)
		if err != nil {
			return err
		} else if len(due) == 0 && !embedded {
			return s.sweepVectors(ctx)
		}
		s.store.Publish(Topic)
	}
}

// syncStep lists a source if that is due, or else reads some of its files. A failure is stored as its problem.
func (s *Service) syncStep(ctx context.Context, source db.KnowledgeSource, due bool) error {
	step := s.readSome
	if due {
		step = s.list
	}
	err := step(ctx, source)
	if ctx.Err() != nil || errors.Is(err, errRedefined) || (err == nil && !due) {
		return ctx.Err()
	}
	settled := db.SourceFinishSyncParams{ID: source.ID, WasDue: source.DueAt, Seconds: Interval.Seconds()}
	if err != nil {
		settled.Problem = sentence(err)
		settled.Seconds = afterFailure.Seconds()
	}
	if refusal, ok := errors.AsType[*drives.Refusal](err); ok {
		settled.Seconds = max(afterFailure, refusal.RetryAfter).Seconds()
	} else if errors.Is(err, accounts.ErrNotConnected) {
		settled.Problem = "No connected account reads this source. " +
			"Connect yours, and then choose “Sync with my account”."
	}
	return s.store.SourceFinishSync(ctx, settled)
}

// sentence formats an error as a sentence for an administrator.
func sentence(err error) string {
	text := []rune(db.Text(strings.TrimSuffix(err.Error(), "."), 500) + ".")
	return strings.ToUpper(string(text[:1])) + string(text[1:])
}

var errRedefined = errors.New("the source was changed or removed")

// write locks the source's row while f changes its documents.
func (s *Service) write(ctx context.Context, source db.KnowledgeSource, f func(*db.Queries) error) error {
	return s.store.Tx(ctx, func(q *db.Queries) error {
		now, err := q.SourceGetAndLock(ctx, source.ID)
		if db.Missing(err) || (err == nil && !now.DefinedAt.Equal(source.DefinedAt)) {
			return errRedefined
		} else if err != nil {
			return err
		}
		return f(q)
	})
}

// list makes the source's documents those that it has now. If the listing fails, none is changed.
func (s *Service) list(ctx context.Context, source db.KnowledgeSource) (err error) {
	var files []drives.File
	var tree []byte
	switch {
	case AtVendor(source.Kind):
		files, tree, err = s.listDrive(ctx, source)
	case source.Kind != Uploads:
		files, err = s.listFolders(ctx, source)
	}
	if err != nil {
		return err
	} else if len(files) > MaxDocuments {
		return errTooMany
	}
	return s.write(ctx, source, func(q *db.Queries) error {
		params := db.DocumentRetryParams{SourceID: source.ID}
		if err := q.DocumentRetry(ctx, params); err != nil || source.Kind == Uploads {
			return err
		}
		if err := replaceDocuments(ctx, q, source.ID, files); err != nil || tree == nil {
			return err
		}
		return q.SourceSetTree(ctx, db.SourceSetTreeParams{SourceID: source.ID, Tree: tree})
	})
}

func (s *Service) listDrive(
	ctx context.Context, source db.KnowledgeSource,
) (files []drives.File, stored []byte, err error) {
	if source.Account == "" {
		return nil, nil, accounts.ErrNotConnected
	}
	var tree drives.Tree
	if stored, err = s.store.SourceTree(ctx, source.ID); err == nil {
		err = json.Unmarshal(stored, &tree)
	}
	if err != nil && !db.Missing(err) {
		return nil, nil, err
	}
	if files, err = s.drive(source.Kind, source.Account).List(ctx, source.Roots, &tree); err != nil {
		return nil, nil, err
	}
	stored, err = json.Marshal(tree)
	return files, stored, err
}

func replaceDocuments(ctx context.Context, q *db.Queries, source string, files []drives.File) error {
	put := db.DocumentPutAllParams{SourceID: source}
	for _, file := range files {
		shown := db.Text(file.Path, 1000)
		put.Ids = append(put.Ids, documentID(source, file.Key))
		put.Keys = append(put.Keys, file.Key)
		put.Paths = append(put.Paths, shown)
		put.Urls = append(put.Urls, db.Text(file.URL, 2000))
		// The name is indexed with the text, so a new name is a new version.
		put.Versions = append(put.Versions, db.Text(file.Version, 200)+" "+title(shown))
	}
	gone, err := q.DocumentOthers(ctx, db.DocumentOthersParams{SourceID: source, Ids: put.Ids})
	if err != nil {
		return err
	}
	if err := dropDocuments(ctx, q, source, gone); err != nil {
		return err
	}
	return q.DocumentPutAll(ctx, put)
}

func dropDocuments(ctx context.Context, q *db.Queries, source string, ids []string) error {
	if err := q.PassageDeleteAll(ctx, db.PassageDeleteAllParams{SourceID: source, DocumentIds: ids}); err != nil {
		return err
	}
	return q.DocumentDelete(ctx, ids)
}
