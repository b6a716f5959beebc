package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"openbot/computers"
	"openbot/computers/link"
)

func (w *workspace) run(ctx context.Context, command Command) (Exit, error) {
	usual, longest := command.Timeouts()
	switch {
	case len(command.Line) > MaxCommand:
		return Exit{}, link.Errorf(link.Invalid,
			"a command has at most %d bytes; write a script to a file and run that", MaxCommand)
	case strings.ContainsRune(command.Line, 0):
		return Exit{}, link.Errorf(link.Invalid, "a command cannot hold a NUL character")
	case command.Timeout < 0 || command.Timeout > longest:
		return Exit{}, link.Errorf(link.Invalid, "a command's timeout is at most %.0f seconds", longest.Seconds())
	}
	w.repair()
	used := w.quota.used(ctx)
	defer w.quota.forget()
	largestFile := w.quota.limit
	if used >= w.quota.limit {
		largestFile = leeway
	}
	// The kernel holds this limit on each file exactly, however fast the command writes.
	// It lies a little past the point where the watch stops the whole command.
	room := max(w.quota.room(), 0) + 2*leeway
	tooLarge := errOverQuota
	if room < largestFile {
		largestFile = room
		tooLarge = errDiskFull
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(command.Timeout, usual))
	defer cancel()
	go func() { stop(w.watchQuota(ctx, used)) }()
	go func() { stop(w.watchDisk(ctx, used)) }()
	go w.watchMemory(ctx)

	var printed output
	if command.Job != "" {
		w.outputs.Store(command.Job, &printed)
		defer w.outputs.Delete(command.Job)
	}
	began := time.Now()
	status, err := w.processes.run(ctx, job{
		args: []string{"bash", "-c", "--", command.Line}, dir: w.root.Name(),
		env:    environment(w.config, w.trust, command),
		stdout: &printed.stdout, stderr: &printed.stderr, memory: w.memory, largestFile: largestFile,
	})
	exit := printed.soFar()
	exit.Code = status.ExitStatus()
	exit.Elapsed = time.Since(began)
	if status.Signaled() {
		exit.Code = 128 + int(status.Signal())
	}
	if err == nil && exit.Code == 128+int(syscall.SIGXFSZ) {
		err = tooLarge
	}
	unlocked := w.repair()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		exit.Code = -1
		exit.TimedOut = true
	case errors.Is(err, errOverQuota):
		exit.Code = -1
		exit.Note = fmt.Sprintf("The command was stopped: %s.", w.quota.full())
	case errors.Is(err, errDiskFull):
		exit.Code = -1
		exit.Note = "The command was stopped: " + diskFull + "."
	case errors.Is(err, errNoMemory):
		const note = "The command was stopped: a computer's commands may use no more than %d MiB of memory together."
		exit.Code = -1
		exit.Note = fmt.Sprintf(note, w.memory>>20)
	case err != nil:
		return Exit{}, err
	case exit.Code == 128+int(syscall.SIGKILL):
		exit.Note = "The command was killed, perhaps for using too much memory."
	case unlocked:
		exit.Note = "The command locked a folder that this computer needs, so its permissions were given back."
	case w.quota.room() < 0 && w.quota.usage(context.Background(), computers.DiskUsage) > used+leeway:
		exit.Note = "What the command wrote may be cut short: " + diskFull + "."
	default:
		exit.Note = tempAdvice(exit.Stderr, os.TempDir())
	}
	return exit, nil
}

// tempAdvice points a command that was turned away from /tmp to the temporary folder that it has instead.
func tempAdvice(stderr, temp string) string {
	for line := range strings.Lines(strings.ToLower(stderr)) {
		if temp != "/tmp" && strings.Contains(line, "/tmp") && strings.Contains(line, "permission denied") {
			return `This computer cannot write to /tmp. Use "$TMPDIR" or mktemp.`
		}
	}
	return ""
}
