package switchboard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// proxyAddress is where a compartment's programs are told that the proxy is. Nothing listens there.
const proxyAddress = "127.0.0.1:3128"

// The kernel's struct seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	call struct {
		id            uint64
		thread, flags uint32
		number, arch  uint32
		pointer       uint64
		args          [6]uint64
	}
	reply struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	addFDRequest struct {
		id                             uint64
		flags, source, target, fdFlags uint32
	}
)

// switchboard makes a compartment's connections for it. It never lets a call go on in the
// kernel, so it does not matter that the caller can change its arguments meanwhile.
type switchboard struct {
	calls int // the filter's listener
	proxy int // takes the far end of each TCP connection to the compartment's proxy
	user  int
}

// serve answers calls until none can come. Its thread must be discarded afterwards.
func (s switchboard) serve() error {
	defer s.close()
	// Only the compartment's own user may read its memory, and it must reach no file that the user cannot.
	_, _, _ = unix.RawSyscall(unix.SYS_SETGROUPS, 0, 0, 0)
	_, _ = unix.Setfsgid(s.user), unix.Setfsuid(s.user)
	// A signal that interrupts ADDFD makes the call succeed with descriptor 0.
	var signals unix.Sigset_t
	signals.Val[0] = ^signals.Val[0] &^ (1<<(unix.SIGSEGV-1) | 1<<(unix.SIGBUS-1))
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &signals, nil)

	for {
		ready := []unix.PollFd{{Fd: int32(s.calls), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		if ready[0].Revents&(unix.POLLIN|unix.POLLERR) == 0 {
			return nil
		}
		var c call
		if s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)) != nil {
			continue // The caller was interrupted.
		}
		r := reply{id: c.id}
		if c.number == unix.SYS_CONNECT {
			r.errno = negated(s.connect(&c))
		} else if r.errno = negated(s.socket(&c)); r.errno == 0 {
			continue // ADDFD has answered the call.
		}
		_ = s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
	}
}

func (s switchboard) close() { _, _ = unix.Close(s.calls), unix.Close(s.proxy) }

// socket answers with a TCP socket that is already connected to the proxy.
func (s switchboard) socket(c *call) error {
	kind := uint32(c.args[1])
	protocol := uint32(c.args[2])
	if kind&^(unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC) != unix.SOCK_STREAM ||
		(protocol != 0 && protocol != unix.IPPROTO_TCP) {
		return unix.EPROTONOSUPPORT
	}
	near, far, err := tcpPair([4]byte{127, 1, byte(s.user >> 8), byte(s.user)})
	if err != nil {
		return err
	}
	defer unix.Close(near)
	defer unix.Close(far)
	if unix.Sendmsg(s.proxy, []byte{0}, unix.UnixRights(far), nil, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL) != nil {
		return unix.ENOBUFS
	}
	return s.addFD(addFDRequest{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND}, near, kind)
}

// connect has nothing to do for the proxy's address, and refuses all others but the compartment's own Unix sockets.
func (s switchboard) connect(c *call) error {
	address := make([]byte, min(max(uint32(c.args[2]), 8), unix.SizeofSockaddrUnix))
	if !readMemory(c.thread, c.args[1], address) {
		return nil // The memory of some programs is closed to us. Their sockets lead to the proxy like any other.
	}
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX:
		return s.connectUnix(c, address[2:])
	case family == unix.AF_INET && inetAddress(address).String() == proxyAddress:
		return nil
	}
	return unix.ENETUNREACH
}

// inetAddress reads a struct sockaddr_in.
func inetAddress(raw []byte) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:8])), binary.BigEndian.Uint16(raw[2:]))
}

func readMemory(thread uint32, at uint64, into []byte) bool {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", thread))
	if err != nil {
		return false
	}
	defer memory.Close()
	_, err = memory.ReadAt(into, int64(at))
	return err == nil
}

// connectUnix puts a connected socket in the place of the caller's, if the compartment itself is what listens.
func (s switchboard) connectUnix(c *call, name []byte) error {
	path, _, _ := bytes.Cut(name, []byte{0})
	address := &unix.SockaddrUnix{Name: string(path)}
	if len(path) == 0 {
		address.Name = "@" + string(name[1:])
	} else if path[0] != '/' {
		address.Name = fmt.Sprintf("/proc/%d/cwd/%s", c.thread, path)
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := unix.Connect(fd, address); err != nil {
		return err
	}
	if peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED); err != nil || int(peer.Uid) != s.user {
		return unix.ECONNREFUSED
	}
	info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", c.thread, uint32(c.args[0])))
	_, field, _ := strings.Cut(string(info), "flags:")
	var flags uint32
	_, _ = fmt.Sscanf(field, "%o", &flags)
	if err != nil {
		return unix.EBADF
	}
	return s.addFD(addFDRequest{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, target: uint32(c.args[0])}, fd, flags)
}

// addFD installs a copy of fd in the caller, with the O_NONBLOCK and O_CLOEXEC of flags.
func (s switchboard) addFD(g addFDRequest, fd int, flags uint32) error {
	if err := unix.SetNonblock(fd, flags&unix.O_NONBLOCK != 0); err != nil {
		return err
	}
	g.source = uint32(fd)
	g.fdFlags = flags & unix.O_CLOEXEC
	return s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&g))
}

func (s switchboard) ioctl(request uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.calls), request, uintptr(data)); errno != 0 {
		return errno
	}
	return nil
}

func negated(err error) int32 {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return -int32(errno)
	} else if err != nil {
		return -int32(unix.EIO)
	}
	return 0
}

// tcpPair is socketpair for TCP, whose options programs expect to work. Each compartment has
// a loopback address of its own, so that one cannot use up the ports of another.
func tcpPair(address [4]byte) (near, far int, err error) {
	listener, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, 0, err
	}
	defer unix.Close(listener)
	if err := errors.Join(unix.Bind(listener, &unix.SockaddrInet4{Addr: address}),
		unix.Listen(listener, 8)); err != nil {
		return 0, 0, err
	}
	if near, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return 0, 0, err
	}
	listening, _ := unix.Getsockname(listener)
	err = unix.Connect(near, listening)
	ours, _ := unix.Getsockname(near)
	for err == nil {
		var peer unix.Sockaddr
		if far, peer, err = unix.Accept4(listener, unix.SOCK_CLOEXEC); err != nil {
			break
		}
		if a, b := peer.(*unix.SockaddrInet4), ours.(*unix.SockaddrInet4); a.Addr == b.Addr && a.Port == b.Port {
			return near, far, nil
		}
		unix.Close(far) // Something else connected while the port was open.
	}
	unix.Close(near)
	return 0, 0, err
}
