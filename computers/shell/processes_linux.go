package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"openbot/computers/proc"
)

const (
	// spareThreads stay out of the jobs' reach, so that this process outlives a fork bomb.
	spareThreads = 64
	firstMark    = 1 << 30
	niceness     = 10
)

// processes runs jobs, and is the parent of all that they orphan.
type processes struct {
	launch func(*exec.Cmd) error

	mu       sync.Mutex
	closed   bool
	lastMark uint64
	running  map[int]*started // by the first process's id
}

// started is a running job. Its mark is the RLIMIT_LOCKS of its processes: the kernel
// ignores that limit, but hands it down through setsid, double forks and a cleared environment.
type started struct {
	mark   uint64
	exited chan syscall.WaitStatus
	stop   context.CancelCauseFunc
}

func adoptProcesses(launch func(*exec.Cmd) error) (*processes, error) {
	// The first process is that anyway, also under a gVisor that lacks the call.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil && os.Getpid() != 1 {
		return nil, fmt.Errorf("becoming the parent of orphans: %w", err)
	}
	p := &processes{launch: launch, lastMark: firstMark, running: map[int]*started{}}
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			p.mu.Lock()
			p.reap()
			p.mu.Unlock()
		}
	}()
	return p, nil
}

// run returns when no process of the job is left. If ctx ended it, the error is ctx's cause.
func (p *processes) run(ctx context.Context, j job) (status syscall.WaitStatus, err error) {
	// With files alone os/exec needs no Wait, which would compete with reap.
	for _, output := range []*io.Writer{&j.stdout, &j.stderr} {
		file, finish, err := collect(*output)
		if err != nil {
			return 0, err
		}
		defer finish()
		*output = file
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pid, exited, err := p.start(ctx, j, stop)
	if err != nil {
		return 0, err
	}
	select {
	case status = <-exited:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.running, pid)
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	p.sweep()
	return status, err
}

// collect returns a pipe into output, and a function that waits for the last of what was written.
func collect(output io.Writer) (_ *os.File, finish func(), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(output, reader) })
	return writer, func() {
		_ = writer.Close()
		// The pipe stays open only if it was handed to another job.
		_ = reader.SetReadDeadline(time.Now().Add(5 * time.Second))
		copying.Wait()
		_ = reader.Close()
	}, nil
}

func (p *processes) start(
	ctx context.Context, j job, stop context.CancelCauseFunc,
) (pid int, exited <-chan syscall.WaitStatus, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return 0, nil, context.Cause(ctx)
	}
	if p.closed {
		return 0, nil, context.Canceled
	}
	p.lastMark++
	cmd := exec.Command("bash", append([]string{"-c", limits(j, p.lastMark), "bash"}, j.args...)...)
	cmd.Dir = j.dir
	cmd.Env = j.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stdin = j.stdin
	cmd.Stdout = j.stdout
	cmd.Stderr = j.stderr
	if err := p.launch(cmd); err != nil {
		return 0, nil, fmt.Errorf("the command could not be started: %w", err)
	}
	pid = cmd.Process.Pid
	_ = cmd.Process.Release()
	_ = syscall.Setpriority(syscall.PRIO_PGRP, pid, niceness)
	p.running[pid] = &started{mark: p.lastMark, exited: make(chan syscall.WaitStatus, 1), stop: stop}
	return pid, p.running[pid].exited, nil
}

// limits is a line for bash that lowers its own limits and then becomes its arguments.
// A limit that is already lower stays so.
func limits(j job, mark uint64) string {
	line := fmt.Sprintf("ulimit -x %d; ulimit -c 0; ulimit -d %d; ulimit -f %d; ", mark, j.memory>>10,
		j.largestFile>>10)
	var threads unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &threads) == nil && threads.Cur != unix.RLIM_INFINITY &&
		threads.Cur > 2*spareThreads {
		line += fmt.Sprintf("ulimit -u %d; ", threads.Cur-spareThreads)
	}
	return "{ " + line + `echo 1000 >/proc/self/oom_score_adj; } 2>&-; exec "$@"`
}

// reap collects the children that have exited, and reports whether any child is left.
func (p *processes) reap() (left bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WALL, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		if job := p.running[pid]; job != nil && len(job.exited) == 0 {
			job.exited <- status
		}
	}
}

// sweep ends every descendant that belongs to no running job. It freezes them all
// before it kills any, so that none can fork into the room that another leaves.
func (p *processes) sweep() {
	for deadline := time.Now().Add(10 * time.Second); p.reap() &&
		time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		frozen := map[int]bool{}
		for known := -1; known < len(frozen) && time.Now().Before(deadline); {
			known = len(frozen)
			for _, pid := range p.orphans() {
				_ = syscall.Kill(pid, syscall.SIGSTOP)
				frozen[pid] = true
			}
		}
		if len(frozen) == 0 && len(p.running) > 0 {
			return
		}
		for pid := range frozen {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func (p *processes) orphans() (pids []int) {
	marks := map[uint64]bool{}
	for _, job := range p.running {
		marks[job.mark] = true
	}
	for _, process := range proc.Descendants(os.Getpid()) {
		if p.running[process.Group] == nil && !marks[proc.LockLimit(process.ID)] {
			pids = append(pids, process.ID)
		}
	}
	return pids
}

// byJob lists the processes of each running job, by the id of its first.
func (p *processes) byJob() map[int][]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	byMark := map[uint64]int{}
	for first, job := range p.running {
		byMark[job.mark] = first
	}
	jobs := map[int][]int{}
	for _, process := range proc.Descendants(os.Getpid()) {
		first := process.Group
		if p.running[first] == nil {
			first = byMark[proc.LockLimit(process.ID)]
		}
		jobs[first] = append(jobs[first], process.ID)
	}
	return jobs
}

// stop ends a job of byJob's. Processes that hide which job is theirs, listed under 0, end all jobs.
func (p *processes) stop(first int, cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for pid, job := range p.running {
		if first == pid || first == 0 {
			job.stop(cause)
		}
	}
}

// freeze suspends every job until thaw is called.
func (p *processes) freeze() (thaw func()) {
	p.signalAll(syscall.SIGSTOP)
	return func() { p.signalAll(syscall.SIGCONT) }
}

func (p *processes) signalAll(signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for first := range p.running { // at once, and then those that have left their group
		_ = syscall.Kill(-first, signal)
	}
	for _, process := range proc.Descendants(os.Getpid()) {
		_ = syscall.Kill(process.ID, signal)
	}
}

func (p *processes) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	clear(p.running)
	p.sweep()
}
