package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"

	"openbot/computers/link"
)

const (
	defaultQuota         = 5 << 30
	defaultProcessMemory = 4 << 30
)

// Config is what Serve needs.
type Config struct {
	Workspace     string
	Proxy         string   // "host:port"
	CA            []byte   // PEM certificates to trust besides the system's
	Path          string   // where the system's programs are
	Env           []string // further variables, as NAME=value
	Quota         int64    // bytes; 5 GiB by default
	Reserve       int64    // bytes that a command must leave free on the disk
	ProcessMemory int64    // bytes; 4 GiB by default
	// Start, if set, is called in place of a command's own Start.
	Start func(*exec.Cmd) error
}

// workspace answers the calls.
type workspace struct {
	root      *os.Root
	quota     *quota
	processes *processes
	env       []string
	memory    int64
	document  document
	// storing is shared by the calls that have a temporary file to remove before the process exits.
	storing sync.RWMutex
}

// Serve answers the server's calls until the link ends. It takes charge of all
// children of this process, so nothing else in it may start any.
func Serve(ctx context.Context, conn *link.Conn, config Config) error {
	root, err := os.OpenRoot(config.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	env, err := environment(config)
	if err != nil {
		return err
	}
	if config.Start == nil {
		config.Start = (*exec.Cmd).Start
	}
	processes, err := adoptProcesses(config.Start)
	if err != nil {
		return err
	}
	defer processes.close()
	w := &workspace{
		root:      root,
		quota:     &quota{root: root, limit: cmp.Or(config.Quota, defaultQuota), reserve: config.Reserve},
		processes: processes,
		env:       env,
		memory:    cmp.Or(config.ProcessMemory, defaultProcessMemory),
	}
	Resolve.Handle(conn, w.resolve)
	List.Handle(conn, w.list)
	Read.Handle(conn, w.read)
	Write.Handle(conn, w.write)
	Run.Handle(conn, w.run)
	Unlink.Handle(conn, w.unlink)
	put.HandleStream(conn, w.put)
	get.HandleStream(conn, w.get)
	conn.Serve(ctx)
	w.storing.Lock()
	defer w.storing.Unlock()
	return root.RemoveAll(partsFolder)
}
