package switchboard

import (
	"slices"

	"golang.org/x/sys/unix"

	"openbot/computers/seccomp"
)

// withheld calls fail as if the kernel lacked them. io_uring opens sockets with no system
// call that a filter could see; the others name things that all compartments would share.
var withheld = []uint32{
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV,
	unix.SYS_MSGCTL,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_BPF,
}

// filterThread lets the calling thread, and all that it starts, make only Unix sockets that need
// connect. Connect, and each request for an IPv4 socket, arrive on the descriptor that it returns.
func filterThread() (int, error) {
	const typeMask = 0xf
	family := seccomp.Argument(0, ^uint32(0))
	unixOnly := slices.Concat(
		// A datagram socket can send to any address without connecting.
		seccomp.Is(unix.AF_UNIX, seccomp.Argument(1, typeMask),
			seccomp.When([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, seccomp.Allow), seccomp.Fail(unix.EACCES)),
		seccomp.Fail(unix.EAFNOSUPPORT),
	)
	without := func(call, argument, flag uint32) seccomp.Program {
		return seccomp.Is(call, seccomp.Argument(argument, flag), seccomp.Is(0, seccomp.Allow),
			seccomp.Fail(unix.EPERM))
	}
	return seccomp.Filter(
		seccomp.Is(unix.SYS_SOCKET, family, seccomp.Is(unix.AF_INET, seccomp.Notify), unixOnly),
		seccomp.Is(unix.SYS_SOCKETPAIR, family, unixOnly),
		seccomp.Is(unix.SYS_CONNECT, seccomp.Notify),
		// Fast Open connects as it sends.
		without(unix.SYS_SENDTO, 3, unix.MSG_FASTOPEN), without(unix.SYS_SENDMSG, 2, unix.MSG_FASTOPEN),
		without(unix.SYS_SENDMMSG, 3, unix.MSG_FASTOPEN),
		// Once the switchboard has gone, a listener of the compartment's own could answer in its place.
		without(unix.SYS_SECCOMP, 1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER),
		seccomp.When(withheld, seccomp.Fail(unix.ENOSYS)),
	).Install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
}
