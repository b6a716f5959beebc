// Package embedded runs a PostgreSQL server in the data folder, for deployments with no database of their own.
package embedded

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Cluster is a PostgreSQL server of our own, reachable only by a Unix socket in its folder.
// Until Stop, it is started again whenever it ends.
type Cluster struct {
	home    *home
	program string
	args    []string
	stop    context.CancelFunc
	stopped chan struct{}
}

// postmaster is one process of the server.
type postmaster struct {
	*exec.Cmd
	exited chan struct{}
}

// StartCluster runs PostgreSQL in dir, which it fills on first use. The caller
// must be the folder's only user. Settings are "name=value".
func StartCluster(ctx context.Context, dir string, settings ...string) (_ *Cluster, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	version, err := os.ReadFile(filepath.Join(dir, "data", "PG_VERSION"))
	fresh := errors.Is(err, os.ErrNotExist)
	programs, err := FindPostgres(string(bytes.TrimSpace(version)))
	if err != nil {
		return nil, err
	}
	home, err := openHome(dir)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = home.Close()
		}
	}()
	if fresh {
		if err := initialise(home, programs); err != nil {
			return nil, err
		}
	}
	args := []string{"-D", home.inside("data"), "-k", home.inside(""), "-p", "5432", "-c", "listen_addresses=", "-c",
		"jit=off",
		"-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse", "-c", "log_checkpoints=off"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	c := &Cluster{home: home, program: filepath.Join(programs, "postgres"), args: args, stopped: make(chan struct{})}
	// The server of a killed openbot may still be going down, and holds the folder until it has.
	home.stopOrphan(ctx)
	server, err := c.start(ctx)
	deadline := time.Now().Add(15 * time.Second)
	for errors.Is(err, errHeld) && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
		server, err = c.start(ctx)
	}
	if err != nil {
		return nil, err
	}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	go c.keepRunning(ctx, server)
	return c, nil
}

// keepRunning restarts the server whenever it exits, until ctx ends.
func (c *Cluster) keepRunning(ctx context.Context, server *postmaster) {
	defer close(c.stopped)
	defer c.home.Close()
	for server != nil {
		select {
		case <-ctx.Done():
			server.stop()
			return
		case <-server.exited:
		}
		slog.Error("PostgreSQL has stopped; starting it again", "how", server.ProcessState.String(), "said",
			c.logTail())
		server = c.restart(ctx)
	}
}

// restart tries until the server runs, since what stopped it, such as a full disk, may pass. It returns nil if ctx ends
// first.
func (c *Cluster) restart(ctx context.Context) *postmaster {
	logged := false
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		server, err := c.start(ctx)
		if err == nil {
			slog.Info("PostgreSQL is running again")
			return server
		}
		if !logged && !errors.Is(err, errHeld) && ctx.Err() == nil {
			slog.Error("PostgreSQL cannot start yet; trying until it does", "error", err)
			logged = true
		}
	}
}

var errHeld = errors.New("another PostgreSQL still holds the folder")

// initialise makes the cluster under another name first, so that a killed first start leaves no half of one.
func initialise(home *home, programs string) error {
	draft := filepath.Join(home.Name(), "draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	initdb := home.command(filepath.Join(programs, "initdb"), "-D", home.inside("draft"), "-U", "openbot", "-A",
		"trust", "-E", "UTF8", "--locale=C", "--lc-ctype="+utf8Locale)
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	return os.Rename(draft, filepath.Join(home.Name(), "data"))
}

func (c *Cluster) log() string { return filepath.Join(c.home.Name(), "postgres.log") }

// logTail is the end of the server's log, which the next start empties.
func (c *Cluster) logTail() string {
	output, _ := os.ReadFile(c.log())
	return string(bytes.TrimSpace(output[max(0, len(output)-1000):]))
}

// start returns once the server answers.
func (c *Cluster) start(ctx context.Context) (*postmaster, error) {
	_ = os.Remove(c.log()) // A server that is still going down would write over what this one says.
	log, err := os.OpenFile(c.log(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	server := &postmaster{c.home.command(c.program, c.args...), make(chan struct{})}
	server.Stdout = log
	server.Stderr = log
	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so that thread must outlive the server.
		runtime.LockOSThread()
		defer close(server.exited)
		err := server.Start()
		started <- err
		if err == nil {
			_ = server.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	dir := c.home.Name()
	for !ready(ctx, dir) || lockHolder(dir) != server.Process.Pid {
		select {
		case <-ctx.Done():
			server.stop()
			return nil, ctx.Err()
		case <-server.exited:
			said := c.logTail()
			if strings.Contains(said, "already exists") || strings.Contains(said, "still in use") {
				return nil, fmt.Errorf("%w: %s", errHeld, said)
			}
			return nil, fmt.Errorf("PostgreSQL did not start: %s",
				cmp.Or(said, "it left no word, which may mean that the disk is full"))
		case <-time.After(10 * time.Millisecond):
		}
	}
	return server, nil
}

func (p *postmaster) stop() {
	_ = p.Process.Signal(syscall.SIGINT)
	<-p.exited
}

// Stop shuts the server down cleanly and waits for it.
func (c *Cluster) Stop() {
	c.stop()
	<-c.stopped
}

// ClusterConfig is the way to the cluster that runs in dir.
func ClusterConfig(dir string) *pgxpool.Config {
	config, err := pgxpool.ParseConfig("host=/embedded port=5432 user=openbot dbname=postgres sslmode=disable")
	if err != nil {
		panic(err)
	}
	config.ConnConfig.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		folder, err := os.Open(dir)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(shortPath(folder, folder.Fd()), ".s.PGSQL.5432"))
	}
	return config
}

func ready(ctx context.Context, dir string) bool {
	conn, err := pgx.ConnectConfig(ctx, ClusterConfig(dir).ConnConfig)
	return err == nil && conn.Close(ctx) == nil
}

// lockHolder is the id of the server that claims the folder, or 0.
func lockHolder(dir string) (pid int) {
	lock, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	_, _ = fmt.Sscan(string(lock), &pid)
	return pid
}
