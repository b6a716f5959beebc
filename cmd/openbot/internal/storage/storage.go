// Package storage opens what a deployment keeps: its data folder, database, key, audit log and computers. The server
// and the commands beside it both use it.
package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"openbot/cmd/openbot/internal/config"
	"openbot/db"
	"openbot/db/embedded"
	"openbot/gateway/audit"
	"openbot/gateway/vault"
)

// ErrNoDeployment means that no server has been started in the data folder.
var ErrNoDeployment = errors.New("there is no deployment")

// Storage is the open database, the data folder and the encryption key.
type Storage struct {
	*db.Store
	Dir string
	// Key encrypts stored secrets.
	Key vault.Key
	// Root is what the audit log's keys are derived from. It stays the same when Key is rotated.
	Root vault.Key

	settings config.Storage
	cluster  *embedded.Cluster // nil unless this process runs it
	lock     *os.File
}

// Mode says how a process opens the storage. The zero value is for a command beside the server: it uses the running
// server's database, or else starts the database until Close.
type Mode struct {
	// Exclusive takes the data folder for this process alone, and makes it if need be.
	Exclusive bool
	// Server names the connections, so that other replicas can end them when they expel this one.
	Server bool
	// Schema, if set, is the last migration to apply.
	Schema int64
}

// Open connects and unlocks. It refuses another key than the deployment's, under which audit rows would never verify.
func Open(ctx context.Context, s config.Storage, mode Mode) (*Storage, error) {
	st, err := Connect(ctx, s, mode)
	if err != nil {
		return nil, err
	}
	if err := st.Unlock(ctx); err != nil {
		st.Close()
		return nil, err
	}
	return st, nil
}

// Connect opens the database, and does not yet try the key on it.
func Connect(ctx context.Context, s config.Storage, mode Mode) (_ *Storage, err error) {
	if s.DatabaseURL != "" && s.Key == "" {
		return nil, errors.New("DATABASE_URL needs KEY_ENCRYPTION_KEY, which `openssl rand -base64 32` makes; " +
			"keep a copy, since stored secrets are lost without it")
	}
	st := &Storage{settings: s}
	defer func() {
		if err != nil {
			st.Close()
		}
	}()
	if st.Dir, err = s.Folder(); err != nil {
		return nil, err
	}
	home := filepath.Join(st.Dir, "postgres")
	if _, err := os.Stat(home); err != nil && !mode.Exclusive && s.DatabaseURL == "" {
		return nil, fmt.Errorf("%w in %s: run `openbot serve` first, or set OPENBOT_DATA_DIR", ErrNoDeployment, st.Dir)
	}
	if mode.Exclusive || s.DatabaseURL == "" {
		if st.lock, err = lockFolder(st.Dir, mode.Exclusive); err != nil {
			return nil, err
		}
	}
	if st.Key, err = vault.LoadKey(s.Key, filepath.Join(st.Dir, KeyFile)); err != nil {
		return nil, err
	}

	pool := embedded.ClusterConfig(home)
	which := "the database in " + home
	if s.DatabaseURL != "" {
		which = "DATABASE_URL"
		if pool, err = pgxpool.ParseConfig(s.DatabaseURL); err != nil {
			return nil, errors.New("DATABASE_URL is not a PostgreSQL address, " +
				"such as postgres://user:password@host/database")
		}
	} else if st.lock != nil {
		if st.cluster, err = embedded.StartCluster(ctx, home); err != nil {
			return nil, err
		}
	}
	if mode.Server {
		pool.ConnConfig.RuntimeParams["application_name"] = db.ServerName()
	}
	if st.Store, err = db.OpenAt(ctx, pool, cmp.Or(mode.Schema, math.MaxInt64)); err != nil {
		return nil, fmt.Errorf("%s: %s", which, strings.Join(strings.Fields(err.Error()), " "))
	}
	return st, nil
}

// lockFolder locks the data folder. If another process has it, that is an error when exclusive, and else gives nil.
func lockFolder(dir string, exclusive bool) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("OPENBOT_DATA_DIR: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("OPENBOT_DATA_DIR: %w", err)
	}
	// A server that is being killed, or a short command, soon lets go.
	deadline := time.Now().Add(3 * time.Second)
	for syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		if !exclusive {
			return nil, lock.Close()
		}
		if time.Now().After(deadline) {
			_ = lock.Close()
			return nil, fmt.Errorf("another openbot is using %s: stop it, or set OPENBOT_DATA_DIR to another folder",
				dir)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return lock, nil
}

// Close closes the database, and stops it if this process started it.
func (st *Storage) Close() {
	if st.Store != nil {
		st.Store.Close()
	}
	if st.cluster != nil {
		st.cluster.Stop()
	}
	if st.lock != nil {
		_ = st.lock.Close()
	}
}

// Addresses returns where the database listens on a network, if it does.
func (st *Storage) Addresses() (found []string) {
	conn := st.Pool.Config().ConnConfig
	add := func(host string, port uint16) {
		if !strings.HasPrefix(host, "/") {
			found = append(found, net.JoinHostPort(host, strconv.Itoa(int(port))))
		}
	}
	add(conn.Host, conn.Port)
	for _, fallback := range conn.Fallbacks {
		add(fallback.Host, fallback.Port)
	}
	return found
}

// OpenAuditLog opens the audit log. The caller closes it.
func (st *Storage) OpenAuditLog(options audit.Config) (*audit.Log, error) {
	options.Secret = st.Root.Derive("audit")
	return audit.New(st.Store, options)
}

// URLFile is the path of the file that holds the address at which the server last ran.
func (st *Storage) URLFile() string { return filepath.Join(st.Dir, "url") }
