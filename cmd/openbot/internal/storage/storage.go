package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"openbot/db"
	"openbot/db/embedded"
	"openbot/gateway/audit"
	"openbot/gateway/vault"
)

type storageSettings struct {
	DataDir     string `env:"OPENBOT_DATA_DIR" help:"Where the database, the key and the computers are kept. The user's data folder by default."`
	DatabaseURL string `env:"DATABASE_URL" help:"An outside PostgreSQL. By default the server runs its own."`
	Key         string `name:"encryption-key" env:"KEY_ENCRYPTION_KEY" help:"32 bytes in base64. By default a key is made in the data folder."`
}

var errNoDeployment = errors.New("there is no deployment")

// storage is the open database and the key to its secrets.
type storage struct {
	*db.Store
	// key seals what is stored. root, from which the trail's keys are derived, outlasts its rotation.
	key, root vault.Key
	dir       string
	cluster   *embedded.Cluster // if this process runs it
	lock      *os.File
}

func (s storageSettings) folder() (string, error) {
	if s.DataDir != "" {
		return filepath.Abs(s.DataDir)
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "openbot"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("this user has no home folder: set OPENBOT_DATA_DIR")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "openbot"), nil
	}
	return filepath.Join(home, ".local", "share", "openbot"), nil
}

// open is for a command beside the server: it uses the running server's database, or starts it for the while.
// It refuses another key than the deployment's, under which the command's audit row would never verify.
func (s storageSettings) open(ctx context.Context) (*storage, error) { return s.openAs(ctx, false) }

func (s storageSettings) openAs(ctx context.Context, server bool) (*storage, error) {
	st, err := s.connect(ctx, opening{owner: server, server: server})
	if err != nil {
		return nil, err
	}
	if err := st.unlock(ctx, s); err != nil {
		st.Close()
		return nil, err
	}
	return st, nil
}

// opening is how a command comes to the database.
type opening struct {
	// An owner has the data folder to itself, and makes it if need be.
	owner, server bool
	// schema, if set, is where migration stops.
	schema int64
}

// connect opens the database, and does not yet try the key on it.
func (s storageSettings) connect(ctx context.Context, as opening) (_ *storage, err error) {
	if s.DatabaseURL != "" && s.Key == "" {
		return nil, errors.New("DATABASE_URL needs KEY_ENCRYPTION_KEY, which `openssl rand -base64 32` makes; keep a copy, since stored secrets are lost without it")
	}
	st := &storage{}
	defer func() {
		if err != nil {
			st.Close()
		}
	}()
	if st.dir, err = s.folder(); err != nil {
		return nil, err
	}
	home := filepath.Join(st.dir, "postgres")
	if _, err := os.Stat(home); err != nil && !as.owner && s.DatabaseURL == "" {
		return nil, fmt.Errorf("%w in %s: run `openbot serve` first, or set OPENBOT_DATA_DIR", errNoDeployment, st.dir)
	}
	if as.owner || s.DatabaseURL == "" {
		if st.lock, err = lockFolder(st.dir, as.owner); err != nil {
			return nil, err
		}
	}
	if st.key, err = vault.LoadKey(s.Key, filepath.Join(st.dir, keyFile)); err != nil {
		return nil, err
	}

	config, which := embedded.ClusterConfig(home), "the database in "+home
	if s.DatabaseURL != "" {
		which = "DATABASE_URL"
		if config, err = pgxpool.ParseConfig(s.DatabaseURL); err != nil {
			return nil, errors.New("DATABASE_URL is not a PostgreSQL address, such as postgres://user:password@host/database")
		}
	} else if st.lock != nil {
		if st.cluster, err = embedded.StartCluster(ctx, home); err != nil {
			return nil, err
		}
	}
	if as.server {
		config.ConnConfig.RuntimeParams["application_name"] = db.ServerName()
	}
	if st.Store, err = db.OpenAt(ctx, config, cmp.Or(as.schema, math.MaxInt64)); err != nil {
		return nil, fmt.Errorf("%s: %s", which, strings.Join(strings.Fields(err.Error()), " "))
	}
	return st, nil
}

// lockFolder makes this process the folder's only owner. If another is, only a server minds.
func lockFolder(dir string, server bool) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("OPENBOT_DATA_DIR: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("OPENBOT_DATA_DIR: %w", err)
	}
	// A server that is being killed, or a short command, soon lets go.
	for patience := time.Now().Add(3 * time.Second); syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; time.Sleep(50 * time.Millisecond) {
		if !server {
			return nil, lock.Close()
		}
		if time.Now().After(patience) {
			_ = lock.Close()
			return nil, fmt.Errorf("another openbot is using %s: stop it, or set OPENBOT_DATA_DIR to another folder", dir)
		}
	}
	return lock, nil
}

// Close closes the database, and stops it if this process started it.
func (st *storage) Close() {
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

// auditLog opens the audit log. The caller closes it.
func (st *storage) auditLog(config audit.Config) (*audit.Log, error) {
	config.Secret = st.root.Derive("audit")
	return audit.New(st.Store, config)
}

// addresses are where the database listens on a network, if it does.
func (st *storage) addresses() (found []string) {
	config := st.Pool.Config().ConnConfig
	add := func(host string, port uint16) {
		if !strings.HasPrefix(host, "/") {
			found = append(found, net.JoinHostPort(host, strconv.Itoa(int(port))))
		}
	}
	add(config.Host, config.Port)
	for _, fallback := range config.Fallbacks {
		add(fallback.Host, fallback.Port)
	}
	return found
}
