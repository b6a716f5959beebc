// Package computers runs the coworkers' computers. A computer is two confined
// compartments, a browser and a shell, each started on first use and stopped when
// idle. Neither has a network: its one link carries commands in and connections
// out. The package knows no policy; it is handed a Gate that judges and dials.
package computers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"time"
)

// Grace is how long a compartment has to exit by itself once its link is closed.
// Chromium saves its cookies meanwhile.
const Grace = 10 * time.Second

// Key names a computer. Person is empty for a coworker's shared computer.
type Key struct {
	Coworker string `json:"Bot"` // as backups spell it
	Person   string
}

// ID is a name for the computer that is safe in a path or a label, whatever the key holds.
func (k Key) ID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(k.Coworker), k.Coworker, k.Person))
	return fmt.Sprintf("%x", sum[:16])
}

// Part is one of a computer's two compartments.
type Part string

// The browser sees only the profile, and the shell only the workspace.
const (
	Browser Part = "browser"
	Shell   Part = "shell"
)

// Spec is a compartment to start. The driver runs `openbot-computer <Part> --home DIR`,
// where DIR is the compartment's lasting folder as it sees it. All other settings come over the link.
type Spec struct {
	Key  Key
	Part Part
}

// Compartment is a running compartment. Reading and writing use its stdout and
// stdin. Close closes its stdin, kills whatever is left after Grace, and returns
// when all its processes are gone. The supervisor calls Close once.
type Compartment interface {
	io.ReadWriteCloser
	// Memory is the number of bytes that it uses now, without the files that the kernel has cached for it.
	Memory(ctx context.Context) (int64, error)
	// Cause says, after Close, why it ended: out of memory, or its exit status and the last line of its stderr.
	Cause() string
}

// Stored is the lasting folder of a compartment, running or not.
type Stored struct {
	Key   Key
	Part  Part
	Bytes int64
	// Measure is set in place of Bytes if that takes a walk through the folder.
	Measure func(context.Context) int64
}

// Driver starts compartments and keeps their lasting folders, and does nothing else.
type Driver interface {
	// Start fails, naming the fix, if the compartment cannot be confined. ctx covers the start only.
	Start(ctx context.Context, spec Spec) (Compartment, error)
	List(ctx context.Context) ([]Stored, error)
	// Wipe deletes the lasting folder of a compartment that is not running.
	Wipe(ctx context.Context, key Key, part Part) error
	// Pack writes a lasting folder as a tar stream, and Unpack makes one that is not there from it.
	Pack(ctx context.Context, key Key, part Part, to io.Writer) error
	Unpack(ctx context.Context, key Key, part Part, from io.Reader) error
	// Isolation names the confinement in a few words, for administrators.
	Isolation() string
}
