package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell/reader"
)

const (
	defaultQuota         = 5 << 30
	defaultCommandMemory = 4 << 30
)

// Config is what Serve needs.
type Config struct {
	Workspace     string
	Proxy         string   // "host:port"
	CA            []byte   // PEM certificates to trust besides the system's
	Path          string   // where the system's programs are
	Env           []string // further variables, as NAME=value
	Quota         int64    // bytes; 5 GiB by default
	Reserve       int64    // bytes that the server needs free on the disk
	CommandMemory int64    // bytes for all commands together; 4 GiB by default, and at most half the machine's
	// Start, if set, is called in place of a command's own Start.
	Start func(*exec.Cmd) error
}

// workspace answers the calls.
type workspace struct {
	root      *os.Root
	quota     *quota
	processes *processes
	config    Config
	trust     trust
	memory    int64
	documents documents
	// storing is shared by the calls that have a temporary file to remove before the process exits.
	storing sync.RWMutex
	// parts has the names of those files.
	parts sync.Map
	// editing keeps one edit from undoing another.
	editing sync.Mutex
	// outputs has the *output of each background command that runs, by its Job.
	outputs sync.Map
}

// Serve answers the server's calls until the link ends. It takes charge of all
// children of this process, so nothing else in it may start any.
func Serve(ctx context.Context, conn *link.Conn, config Config) error {
	computers.Unlock(config.Workspace)
	root, err := os.OpenRoot(config.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	trust := newTrust(config.CA)
	if err := trust.write(); err != nil {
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
		config:    config,
		trust:     trust,
		memory:    min(cmp.Or(config.CommandMemory, defaultCommandMemory), machineMemory()/2),
	}
	if onDisk(os.TempDir()) {
		if w.quota.temp, err = os.OpenRoot(os.TempDir()); err != nil {
			return err
		}
		defer w.quota.temp.Close()
	}
	Resolve.Handle(conn, w.resolve)
	List.Handle(conn, w.list)
	Read.Handle(conn, w.read)
	Draw.Handle(conn, preview(w, reader.Reader.Draw))
	Sheets.Handle(conn, preview(w, reader.Reader.Sheets))
	Write.Handle(conn, w.write)
	Run.Handle(conn, w.run)
	Rows.Handle(conn, w.rows)
	Output.Handle(conn, w.outputOf)
	Stat.Handle(conn, w.stat)
	Find.Handle(conn, w.find)
	Edit.Handle(conn, w.edit)
	Remove.Handle(conn, w.remove)
	Rename.Handle(conn, w.rename)
	zipFolder.HandleStream(conn, w.zip)
	put.HandleStream(conn, w.put)
	get.HandleStream(conn, w.get)
	restore.HandleStream(conn, w.restore)
	w.entries().Handle(conn)
	conn.Serve(ctx)
	w.storing.Lock()
	defer w.storing.Unlock()
	w.repair()
	return root.RemoveAll(partsFolder)
}
