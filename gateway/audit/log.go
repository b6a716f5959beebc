package audit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"openbot/db"
)

// ErrRepeated says that an entry with the same Once is already recorded.
var ErrRepeated = errors.New("audit: this was already recorded")

var errClosed = errors.New("audit: the log is closed")

// Config holds a Log's settings. Only Secret is required.
type Config struct {
	// Secret is what the keys are derived from. Replicas share it, and the database must not hold it.
	Secret []byte
	// RetentionDays is how long content is kept; 0 is for ever.
	RetentionDays int
	// PictureDays is how long pictures are kept; 0 is 30.
	PictureDays int
}

// Log writes, seals and reads the audit log.
type Log struct {
	store  *db.Store
	config Config
	keys   keys
	now    func() time.Time
	lastID atomic.Int64

	// writes has connections of its own, so that busy readers never hold up a decision.
	writes  *pgxpool.Pool
	records chan *row
	notes   chan *row
	dropped atomic.Int64

	// sealed is the last seal that this process made, which the database must go on holding.
	sealed atomic.Pointer[db.AuditSealExistsParams]

	open    context.Context
	stop    context.CancelFunc
	writers sync.WaitGroup
}

// New returns a Log that is ready to write. Run seals it; Close flushes it.
func New(store *db.Store, config Config) (*Log, error) {
	keys, err := deriveKeys(config.Secret)
	if err != nil {
		return nil, err
	}
	poolConfig := store.Pool.Config()
	poolConfig.MinConns = 0
	poolConfig.MaxConns = 2
	// Planning the batch statement would cost more than running it.
	poolConfig.AfterConnect = useGenericPlans
	writes, err := pgxpool.NewWithConfig(context.Background(), poolConfig)
	if err != nil {
		return nil, err
	}
	l := &Log{
		store: store, config: config, keys: keys, now: time.Now, writes: writes,
		records: make(chan *row, maxBatch), notes: make(chan *row, maxNotes),
	}
	l.open, l.stop = context.WithCancel(context.Background())
	l.writers.Go(l.writeRecords)
	l.writers.Go(l.writeNotes)
	return l, nil
}

// Close writes the notes that still wait and seals what it wrote, giving up after some seconds if the database is away.
func (l *Log) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = l.Flush(ctx) // writeNotes reports what was lost.
	if l.lastID.Load() != 0 {
		_ = l.Seal(ctx) // What is left waits in the queue for the next sealer.
	}
	l.stop()
	l.writers.Wait()
	l.writes.Close()
}

// Record returns the entry's id once it is durably committed.
// After an error the row may exist or not, and the caller must not act.
func (l *Log) Record(ctx context.Context, entry Entry) (int64, error) {
	r := l.newRow(entry)
	if err := l.submit(ctx, l.records, r); err != nil {
		return 0, err
	}
	return r.ID, nil
}

// RecordIn writes the entry in the caller's transaction, and makes that commit a durable one.
func (l *Log) RecordIn(ctx context.Context, tx *db.Queries, entry Entry) error {
	r := l.newRow(entry)
	if err := l.insert(ctx, tx, []*row{r}, true); err != nil {
		return err
	}
	return r.err
}

// RecordAsync records the entry soon, and never blocks. When too many wait it is dropped, and the audit log says so.
func (l *Log) RecordAsync(entry Entry) { l.enqueue(l.newRow(entry)) }

func (l *Log) enqueue(r *row) {
	select {
	case l.notes <- r:
	default:
		l.dropped.Add(1)
	}
}

// Flush waits until the rows of all earlier calls of RecordAsync are written.
func (l *Log) Flush(ctx context.Context) error { return l.submit(ctx, l.notes, &row{isFlush: true}) }

func (l *Log) submit(ctx context.Context, lane chan<- *row, r *row) error {
	r.caller = ctx
	r.done = make(chan struct{})
	for {
		select {
		case lane <- r:
			lane = nil
		case <-r.done:
			return r.err
		case <-ctx.Done():
			return ctx.Err()
		case <-l.open.Done():
			return errClosed
		}
	}
}

// Recorded reports whether an entry with this Once is committed.
func (l *Log) Recorded(ctx context.Context, once string) (bool, error) {
	return l.store.AuditOnceExists(ctx, indexable(once))
}

// Count returns how many of the coworker's rows in the last window have name among their Tallies.
func (l *Log) Count(ctx context.Context, coworker, name string, window time.Duration) (int64, error) {
	since := l.now().Add(-window).UnixMicro()
	return l.store.AuditTallySum(ctx, db.AuditTallySumParams{
		CoworkerID: indexable(coworker), Name: indexable(name), Since: since,
	})
}

// Change commits a write together with its row, or neither.
func (l *Log) Change(ctx context.Context, entry Entry, write func(*db.Queries) error) error {
	return l.store.Tx(ctx, func(q *db.Queries) error {
		if err := write(q); err != nil {
			return err
		}
		return l.RecordIn(ctx, q, entry)
	})
}
