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
	"openbot/computers/mask"
)

func (w *workspace) run(ctx context.Context, command Command) (Exit, error) {
	switch {
	case len(command.Line) > MaxCommand:
		return Exit{}, link.Errorf(link.Invalid,
			"a command has at most %d bytes; write a script to a file and run that", MaxCommand)
	case strings.ContainsRune(command.Line, 0):
		return Exit{}, link.Errorf(link.Invalid, "a command cannot hold a NUL character")
	case command.Timeout < 0 || command.Timeout > MaxTimeout:
		return Exit{}, link.Errorf(link.Invalid, "a command's timeout is at most %.0f seconds", MaxTimeout.Seconds())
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
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(command.Timeout, DefaultTimeout))
	defer cancel()
	go func() { stop(w.watchQuota(ctx, used)) }()
	go func() { stop(w.watchDisk(ctx, used)) }()
	go w.watchMemory(ctx)

	var stdout, stderr tail
	began := time.Now()
	status, err := w.processes.run(ctx, job{
		args: []string{"bash", "-c", "--", command.Line}, dir: w.root.Name(),
		env:    environment(w.config, w.trust, command),
		stdout: &stdout, stderr: &stderr, memory: w.memory, largestFile: largestFile,
	})
	exit := Exit{
		Code: status.ExitStatus(), Stdout: stdout.String(), Stderr: stderr.String(),
		BeforeStdout: stdout.before(), BeforeStderr: stderr.before(),
		Truncated: stdout.cut() || stderr.cut(), Elapsed: time.Since(began),
	}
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

// tail keeps the last MaxOutput bytes that were written to it.
type tail struct {
	kept  []byte
	total int64
}

func (t *tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.kept = append(t.kept, p...)
	if len(t.kept) > 4*MaxOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-MaxOutput-mask.Margin:]...)
	}
	return len(p), nil
}

func (t *tail) cut() bool { return t.total > MaxOutput }

// before is the end of what String leaves out.
func (t *tail) before() string {
	if !t.cut() {
		return ""
	}
	end := len(t.kept) - len(fromWholeCharacter(t.kept[len(t.kept)-MaxOutput:]))
	return printable(t.kept[max(0, end-mask.Margin):end])
}

func (t *tail) String() string {
	if t.cut() {
		return printable(fromWholeCharacter(t.kept[len(t.kept)-MaxOutput:]))
	}
	return printable(t.kept)
}
