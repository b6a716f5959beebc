package switchboard

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/unix"

	"openbot/computers/proc"
)

// ErrUnsupported means that the kernel cannot hand a socket to a process that asks for one.
var ErrUnsupported = errors.New("closing the network without a namespace needs Linux 5.14 or later")

// Start starts cmd, which runs as user, under the filter, and makes its connections for as long as it or any
// descendant lives. It forks from a thread of its own, on which it first calls prepare, if that is set.
func Start(cmd *exec.Cmd, user int, prepare func() error) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{os.NewFile(uintptr(pair[1]), "proxy")}
	defer cmd.ExtraFiles[0].Close()
	board := switchboard{calls: -1, proxy: pair[0], user: user}
	err = proc.OnSpareThread(func() (err error) {
		if prepare != nil {
			if err := prepare(); err != nil {
				return err
			}
		}
		if board.calls, err = filterThread(); err != nil {
			return fmt.Errorf("%w (%w)", ErrUnsupported, err)
		}
		// No call is waiting, which a kernel that has ADDFD_FLAG_SEND says by ENOENT.
		trial := addFDRequest{flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(board.proxy)}
		if !errors.Is(board.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&trial)), unix.ENOENT) {
			return ErrUnsupported
		}
		return cmd.Start()
	})
	if err != nil {
		board.close()
		return err
	}
	go func() { _ = proc.OnSpareThread(board.serve) }()
	return nil
}
