package keeper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/proc"
	"openbot/computers/switchboard"
)

type keeper struct {
	part  computers.Part
	home  string
	taken atomic.Bool
	child atomic.Pointer[child]
}

// child is the process that does the job.
type child struct {
	cmd    *exec.Cmd
	stdio  net.Conn
	stderr computers.StderrTail
	gone   chan struct{} // closed when it has exited, and status is set
	status syscall.WaitStatus
}

// Keep is the body of `openbot-computer <part> --home <home> --keep-for <server>`, where server is the
// name of the server's token. It prints the name of its own once it listens on POD_IP.
func Keep(ctx context.Context, part computers.Part, home, server string) error {
	if os.Getpid() != 1 {
		return errors.New("the keeper must be its pod's first process, so that no other outlives it")
	}
	token, err := NewToken()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(os.Getenv("POD_IP"), Port))
	if err != nil {
		return err
	}
	fmt.Println(token.Name)
	waiting, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	secured, err := token.accept(waiting, listener, server)
	if err != nil {
		return err
	}

	k := &keeper{part: part, home: home}
	conn := link.Compartment(secured)
	Run.HandleStream(conn, k.run)
	// If the pod was told to stop, the cluster knows better why.
	Wait.Handle(conn, func(context.Context, struct{}) (Ending, error) { return k.wait(), ctx.Err() })
	Memory.Handle(conn, func(context.Context, struct{}) (int64, error) { return proc.ResidentWithin(1), nil })
	Disk.Handle(conn, k.disk)
	serveWithPings(ctx, conn)
	k.wait()
	return nil
}

func (k *keeper) run(ctx context.Context, job Job) (_ struct{}, carry func(net.Conn), err error) {
	if k.taken.Swap(true) {
		return struct{}{}, nil, link.Errorf(link.Invalid, "a pod does one job")
	}
	args := []string{string(k.part), "--home", k.home}
	if job != Serve {
		args = append(args, string(job))
	}
	c, err := start(args)
	if err != nil {
		return struct{}{}, nil, err
	}
	k.child.Store(c)
	// Nothing reaches the child before this, which keeps its commands from the connection and its keys.
	// It comes no sooner because an untraceable process cannot set up a user namespace.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return struct{}{}, nil, err
	}
	return struct{}{}, func(stream net.Conn) { link.Join(ctx, stream, c.stdio) }, nil
}

// start runs this program again, with no network. Its stdio is a socket, which, unlike a pipe, cannot be opened through
// /proc.
func start(args []string) (*child, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	near := os.NewFile(uintptr(pair[0]), "link")
	far := os.NewFile(uintptr(pair[1]), "link")
	defer near.Close()
	defer far.Close()
	c := &child{gone: make(chan struct{})}
	if c.stdio, err = net.FileConn(near); err != nil {
		return nil, err
	}
	command := func(more ...string) *exec.Cmd {
		c.cmd = exec.Command(binary, append(args, more...)...)
		// Stderr may quote a page, and so stays out of the cluster's logs.
		c.cmd.Stdin = far
		c.cmd.Stdout = far
		c.cmd.Stderr = &c.stderr
		c.cmd.WaitDelay = 100 * time.Millisecond
		return c.cmd
	}
	err = switchboard.Start(command("--switchboard"), os.Getuid(), nil)
	// gVisor has no such filter, and lets anybody make namespaces instead.
	if errors.Is(err, switchboard.ErrUnsupported) {
		command().SysProcAttr = ownNetwork()
		if refused := c.cmd.Start(); refused != nil {
			return nil, fmt.Errorf("%w, and this pod may make none (%w): use a newer node, or gVisor", err, refused)
		}
	} else if err != nil {
		return nil, err
	}
	go c.reap()
	return c, nil
}

func ownNetwork() *syscall.SysProcAttr {
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
		UidMappings: same(os.Getuid()),
		GidMappings: same(os.Getgid()),
	}
}

// reap collects the pod's orphans until the child has exited.
func (c *child) reap() {
	defer close(c.gone)
	for {
		pid, err := syscall.Wait4(-1, &c.status, 0, nil)
		if pid == c.cmd.Process.Pid || errors.Is(err, syscall.ECHILD) {
			_ = c.cmd.Wait() // for the last of stderr
			return
		}
	}
}

func (k *keeper) wait() Ending {
	c := k.child.Load()
	if c == nil {
		return Ending{Cause: "it was given no job"}
	}
	select {
	case <-c.gone:
	case <-time.After(computers.Grace):
		_ = c.cmd.Process.Kill()
		return Ending{Cause: "it stopped answering"}
	}
	if c.status.Signaled() {
		return Ending{Cause: "it was ended by a signal: " + c.status.Signal().String()}
	}
	return Ending{Clean: c.status.ExitStatus() == 0, Cause: c.stderr.Exit(c.status.ExitStatus())}
}

func (k *keeper) disk(ctx context.Context, _ struct{}) (int64, error) {
	root, err := os.OpenRoot(k.home)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	return computers.DiskUsage(ctx, root), ctx.Err()
}
