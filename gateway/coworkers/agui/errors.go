package agui

import (
	"fmt"
	"strings"
	"time"

	"openbot/gateway/base/fault"
)

// Every error of this package, except a context's, wraps a fault whose message can be shown to a person.
var (
	// ErrTruncated means that the events ended before the run did.
	ErrTruncated = fault.New(fault.Unavailable, "The agent's answer broke off before it was finished. "+
		"Try again; if it keeps happening, look at the agent's log.")
	// ErrEventTooLarge means that one event was past MaxEvent.
	ErrEventTooLarge = fault.New(fault.TooLarge,
		"The agent sent an event larger than the limit of %d MiB.", MaxEvent>>20)
	// ErrRunTooLarge means that a run was past MaxRun or MaxEntries.
	ErrRunTooLarge = fault.New(fault.TooLarge,
		"The agent's answer is larger than the limit of %d MiB, or %d messages and calls.", MaxRun>>20, MaxEntries)
)

// The limits of a run.
const (
	MaxEvent   = 16 << 20
	MaxRun     = 64 << 20
	MaxEntries = 10_000
)

// AgentError is a failure that the agent itself reported, with RUN_ERROR.
type AgentError struct{ Message, Code string }

func (e *AgentError) Error() string {
	if strings.TrimSpace(e.Message) == "" {
		return "The agent failed and gave no reason."
	}
	return "The agent reported an error: " + Excerpt(e.Message)
}

func (e *AgentError) Unwrap() error { return fault.New(fault.Unavailable, "%s", e.Error()) }

// StallError means that nothing arrived for Silence, after Chunks pieces of the response's body.
type StallError struct {
	Silence time.Duration
	Chunks  int
}

func (e *StallError) Error() string {
	return fmt.Sprintf("The agent stalled: it sent nothing for %s, so the turn was ended. "+
		"Try again, or raise AGENT_STALL_TIMEOUT_MS.", e.Silence)
}

func (e *StallError) Unwrap() error { return fault.New(fault.Unavailable, "%s", e.Error()) }

// Excerpt shortens another server's text to one line of valid UTF-8, for quoting in an error.
func Excerpt(text string) string {
	const limit = 500
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.Join(strings.Fields(clean(text)), " ")
}

// clean replaces what PostgreSQL cannot store.
func clean(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func violation(format string, args ...any) error {
	return fault.New(fault.Unavailable,
		"The agent broke the AG-UI protocol: %s.", Excerpt(fmt.Sprintf(format, args...)))
}
