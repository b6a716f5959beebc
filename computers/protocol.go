package computers

import (
	"slices"
	"strings"
	"time"

	"openbot/computers/link"
)

// The calls that either compartment makes to the server.
const (
	// Hello is a compartment's first call, and tells the server that it has started.
	Hello link.Method[struct{}, Settings] = "computer.hello"
	// Dial asks for a connection to "host:port". The stream then carries it.
	Dial link.Method[string, struct{}] = "computer.dial"
	// DialForCommand is Dial for a program that has told the proxy which command it is a part of.
	DialForCommand link.Method[CommandDial, struct{}] = "computer.dial_for_command"
)

// CommandDial is a connection that a command asks for. Command is the ID that the server gave that command.
type CommandDial struct{ HostPort, Command string }

// Settings are what a compartment is told when it starts. A zero value means the default.
type Settings struct {
	CA []byte // PEM certificates to trust besides the system's

	// For the browser.
	Executable        string // a name or a path, looked up inside the compartment
	Full              bool   // a full browser rather than the headless shell
	NavigationTimeout time.Duration
	ActionTimeout     time.Duration
	ProfileQuota      int64 // bytes that sites may store

	// For the shell.
	Env           []string // further variables, as NAME=value; see ShellEnv
	Quota         int64    // bytes that the workspace may hold
	Reserve       int64    // bytes that the server needs free on the disk; a computer stops short of them
	CommandMemory int64    // bytes that all running commands may use together
}

// forPart leaves out what the part has no use for: a variable may hold a secret.
func (s Settings) forPart(part Part) Settings {
	if part != Shell {
		s.Env = nil
	}
	return s
}

// ShellEnv picks from the server's environment what a shell gets: the language
// and terminal variables, and those that an administrator named.
func ShellEnv(environ, named []string) []string {
	passed := append([]string{"LANG", "LANGUAGE", "TERM", "TERMINFO", "COLORTERM"}, named...)
	return slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(passed, name) && !strings.HasPrefix(name, "LC_")
	})
}
