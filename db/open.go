// Package db is the product's storage: the queries that sqlc generates, the
// migrations, mirrors of small tables and a wake-up bus on LISTEN/NOTIFY.
package db

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// LocalAdmin is the id of the one administrator of a deployment with no identity provider.
const LocalAdmin = "dev-local-user"

// PeopleTopic is published when somebody is removed or restored, gets another role, or loses a sign-in or token.
const PeopleTopic = "people"

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It answers every query directly; Tx groups several.
type Store struct {
	*Queries
	*Bus
	Pool *pgxpool.Pool
	// Urgent is for what must not queue behind a busy Pool: notifications, and the leases of turns.
	Urgent *pgxpool.Pool

	mirrors      mirrors
	watching     sync.WaitGroup
	stopWatching context.CancelFunc
}

// Open connects and brings the schema up to date.
func Open(ctx context.Context, config *pgxpool.Config) (*Store, error) {
	return OpenAt(ctx, config, math.MaxInt64)
}

// OpenAt is Open that migrates no further than a version.
func OpenAt(ctx context.Context, config *pgxpool.Config, version int64) (*Store, error) {
	config = config.Copy()
	config.MaxConns = max(config.MaxConns, 12)
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	watchdog := newWatchdog(config.ConnConfig)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool, version); err != nil {
		pool.Close()
		return nil, err
	}
	small := pool.Config()
	small.MinConns = 0
	small.MaxConns = 3
	urgent, err := pgxpool.NewWithConfig(ctx, small)
	if err != nil {
		pool.Close()
		return nil, err
	}
	store := &Store{Queries: New(pool), Bus: newBus(urgent), Pool: pool, Urgent: urgent}
	watching, stopWatching := context.WithCancel(context.Background())
	store.stopWatching = stopWatching
	store.watching.Go(func() { watchdog.run(watching) })
	return store, nil
}

// Close ends every connection.
func (s *Store) Close() {
	s.stop()
	s.Urgent.Close()
	s.Pool.Close()
	s.stopWatching()
	s.watching.Wait()
}

// Tx runs f in one transaction, and commits if f succeeds.
func (s *Store) Tx(ctx context.Context, f func(*Queries) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return f(s.WithTx(tx)) })
}

const serverPrefix = "openbot serve "

// ServerName returns an application_name for the connections of one server.
func ServerName() string { return serverPrefix + rand.Text() }

// Disconnect ends the connections of other servers, by their ServerName, and so frees what they have locked.
func (q *Queries) Disconnect(ctx context.Context, servers []string) error {
	_, err := q.db.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user
		AND application_name = ANY ($1) AND starts_with(application_name, $2)
		AND application_name <> current_setting('application_name')`, servers, serverPrefix)
	return err
}

// Served reports whether a server is connected to the database.
func (q *Queries) Served(ctx context.Context) (served bool, err error) {
	err = q.db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND "+
		"starts_with(application_name, $1))", serverPrefix).Scan(&served)
	return served, err
}

// Missing reports whether err says that a query matched no row.
func Missing(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// Duplicate reports whether err says that a row would break a unique index.
func Duplicate(err error) bool { return violates(err, "23505") }

// Referenced reports whether err says that a row would break a foreign key.
func Referenced(err error) bool { return violates(err, "23503") }

// Full reports whether err says that the database's disk is full.
func Full(err error) bool { return violates(err, "53100") }

// Away reports whether err says that the database cannot be reached, or does not answer.
func Away(err error) bool {
	_, ok := errors.AsType[*pgconn.ConnectError](err)
	return ok || errors.Is(err, ErrFrozen)
}

func violates(err error, code string) bool {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refused.Code == code
}

func migrate(ctx context.Context, pool *pgxpool.Pool, version int64) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files,
		goose.WithSessionLocker(locker))
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := provider.UpTo(ctx, version); err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return fmt.Errorf("the database has schema %d, but this openbot knows only %d: run a newer openbot", stored,
			known)
	}
	return err
}
