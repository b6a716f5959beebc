package shell

import (
	"context"
	"sync"

	"openbot/computers/link"
	"openbot/computers/mask"
)

// Output gives what a background command has printed so far, by its Job.
const Output link.Method[string, Printed] = "shell.output"

// Printed is the output of a command that is Running. One that has not begun or has ended has none.
type Printed struct {
	Running bool
	Exit
}

// output is a command's two streams.
type output struct{ stdout, stderr tail }

func (o *output) soFar() (exit Exit) {
	exit.BeforeStdout, exit.Stdout = o.stdout.read()
	exit.BeforeStderr, exit.Stderr = o.stderr.read()
	exit.Truncated = exit.BeforeStdout != "" || exit.BeforeStderr != ""
	return exit
}

func (w *workspace) outputOf(_ context.Context, job string) (Printed, error) {
	found, running := w.outputs.Load(job)
	if !running {
		return Printed{}, nil
	}
	return Printed{Running: true, Exit: found.(*output).soFar()}, nil
}

// tail keeps the last MaxOutput bytes that were written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 4*MaxOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-MaxOutput-mask.Margin:]...)
	}
	return len(p), nil
}

// read returns what is kept, and the end of what was cut from before it.
func (t *tail) read() (before, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.kept) <= MaxOutput {
		return "", printable(t.kept)
	}
	start := len(t.kept) - len(fromWholeCharacter(t.kept[len(t.kept)-MaxOutput:]))
	return printable(t.kept[max(0, start-mask.Margin):start]), printable(t.kept[start:])
}

func (t *tail) String() string {
	_, text := t.read()
	return text
}
