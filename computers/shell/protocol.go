// Package shell is what runs in a computer's shell compartment: the file calls and
// commands, in a workspace with a quota. It knows no policy. It says where a path
// leads (Resolve), and acts there only if that still holds.
package shell

import (
	"time"

	"openbot/computers/link"
	"openbot/computers/shell/reader"
)

// The limits of the calls.
const (
	MaxRead        = 64_000    // bytes of text from one Read
	MaxWrite       = 1_000_000 // bytes in one Write
	MaxFile        = 200 << 20 // bytes in one Put or Get
	MaxEntries     = 500       // from a recursive List
	MaxLevel       = 5_000     // entries from a List of one level
	MaxCommand     = 100_000   // bytes in a command line
	MaxOutput      = 64 << 10  // bytes kept from the end of each of a command's streams
	DefaultTimeout = 2 * time.Minute
	MaxTimeout     = 10 * time.Minute

	DefaultJobTimeout = time.Hour
	MaxJobTimeout     = 24 * time.Hour
)

// The calls that the server makes. Those that take a Place fail as link.Stale if its
// Path no longer leads to its Real. A path out of the workspace and a write past the
// quota are link.Refused; a missing file or one of the wrong kind is link.Invalid.
const (
	// Resolve takes a path as typed, which need not exist, and changes no file.
	Resolve link.Method[string, Place]   = "shell.resolve"
	List    link.Method[Folder, Listing] = "shell.list"
	Stat    link.Method[Place, Entry]    = "shell.stat"
	Read    link.Method[Reading, Text]   = "shell.read"
	// Draw makes a picture of a page of a PDF or of a picture. Sheets gives a workbook's first rows.
	Draw   link.Method[Preview, reader.Picture] = "shell.draw"
	Sheets link.Method[Preview, []reader.Sheet] = "shell.sheets"
	// Write makes missing folders. Unless it appends, it replaces the file in one step.
	Write link.Method[Writing, Saved] = "shell.write"
	// Run ends all that the command started when it ends, times out or is cancelled.
	Run link.Method[Command, Exit] = "shell.run"

	put link.Method[Upload, struct{}] = "shell.put"
	get link.Method[Place, int64]     = "shell.get"
)

// Place is a path relative to the workspace, which is itself ".".
type Place struct {
	Path string // as asked, cleaned
	Real string // after following symbolic links
}

// Folder asks for a listing.
type Folder struct {
	Place
	OneLevel bool
}

// Listing is sorted by path. A recursive one that is cut leaves out the deepest entries.
type Listing struct {
	Entries   []Entry
	Truncated bool
}

// Entry is a file or a folder, by its path from the workspace.
type Entry struct {
	Path     string    `json:"path"`
	Kind     string    `json:"kind"` // "file" or "folder"
	Bytes    int64     `json:"bytes,omitempty"`
	Modified time.Time `json:"modified,omitzero"` // only with OneLevel
	Folded   bool      `json:"folded,omitempty"`  // a folder whose entries a recursive listing leaves out
}

// Reading asks for a file's text from an offset, which is 0 or an earlier NextOffset.
type Reading struct {
	Place
	Offset   int64
	Limit    int    // bytes of text, if fewer than MaxRead are wanted
	Encoding string // of a text file that does not show its own
	// SkipScans asks for only the text that needs no recognition, which takes seconds a page.
	SkipScans bool
}

// Preview asks for a look at a document.
type Preview struct {
	Place
	Number int // which page, from 1, or how many rows
}

// Text is part of a text file, or of a document's text.
type Text struct {
	Text       string
	Bytes      int64  // the size of the file
	NextOffset int64  // where the rest begins; 0 if there is none
	Encoding   string // of a text file, unless it is UTF-8
	Note       string // what else the model should know, such as that a PDF has no text
	// Before and After are the text on each side, by which the server finds a secret that lies across a cut.
	Before, After string
}

// Writing is text to write.
type Writing struct {
	Place
	Contents string
	Append   bool
	Encoding string // if not that of the file, or UTF-8
}

// Upload is where Put stores a file.
type Upload struct {
	Place
	// FreeName keeps an existing "report.pdf" and stores this one as "report (2).pdf".
	FreeName bool
}

// Saved is what a call wrote.
type Saved struct {
	Path  string
	Bytes int64
}

// Command is a line for bash to run in the workspace.
type Command struct {
	Line    string
	Timeout time.Duration
	// ID is its user name at the proxy, by which the server tells its connections from another command's.
	ID string
	// Env is further variables for this command, as NAME=value.
	Env []string
	// Job, if set, names a background command, which may run longer and whose Output can be read meanwhile.
	Job string
}

// Timeouts returns how long the command runs if it has no Timeout, and the longest that it may have.
func (c Command) Timeouts() (usual, longest time.Duration) {
	if c.Job != "" {
		return DefaultJobTimeout, MaxJobTimeout
	}
	return DefaultTimeout, MaxTimeout
}

// Exit is how a command ended.
type Exit struct {
	Code           int // -1 if it was stopped
	Stdout, Stderr string
	Truncated      bool
	TimedOut       bool
	Elapsed        time.Duration
	Note           string // what else the model should know, such as that the workspace is full
	// These end what was cut from each stream, by which the server finds a secret that lies across the cut.
	BeforeStdout, BeforeStderr string
}
