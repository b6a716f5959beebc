package switchboard

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"openbot/computers/proc"
)

// filtered runs f on a thread under the filter, with a switchboard for the user, and returns the proxy's listener.
func filtered(t *testing.T, user int, f func()) net.Listener {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	end := os.NewFile(uintptr(pair[1]), "proxy")
	defer end.Close()
	conn, err := net.FileConn(end)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, proc.OnSpareThread(func() error {
		calls, err := filterThread()
		if err == nil {
			go func() { _ = proc.OnSpareThread(switchboard{calls, pair[0], user}.serve) }()
			f()
		}
		return err
	}))
	return descriptorListener{conn.(*net.UnixConn)}
}

// socket, unlike the library's, tells the scheduler that it may block.
func socket(family, kind, protocol uintptr) (int, error) {
	fd, _, errno := unix.Syscall(unix.SYS_SOCKET, family, kind, protocol)
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

func TestEveryTCPSocketLeadsToTheProxy(t *testing.T) {
	other, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer other.Close()
	elsewhere := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: other.Addr().(*net.TCPAddr).Port}

	proxy := filtered(t, os.Getuid(), func() {
		fd, err := socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		assert.NoError(t, err)
		defer unix.Close(fd)
		var unspecified unix.RawSockaddr
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&unspecified)), unsafe.Sizeof(unspecified))
		assert.Equal(t, unix.ENETUNREACH, errno, "it cannot be disconnected")
		assert.Equal(t, unix.ENETUNREACH, unix.Connect(fd, elsewhere))
		assert.Equal(t, unix.EPERM, unix.Sendto(fd, []byte("lost"), unix.MSG_FASTOPEN, elsewhere))
		assert.NoError(t, unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1))
		assert.NoError(t, unix.Sendto(fd, []byte("hello"), 0, elsewhere))
		assert.NoError(t, unix.Shutdown(fd, unix.SHUT_RDWR))
		assert.Equal(t, unix.EINVAL, unix.Listen(fd, 1))
	})
	conn, err := proxy.Accept()
	require.NoError(t, err)
	defer conn.Close()
	said, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, "hello", string(said))
}

func TestNoOtherSocketCanBeMade(t *testing.T) {
	filtered(t, os.Getuid(), func() {
		for _, kind := range [][3]uintptr{
			{unix.AF_INET, unix.SOCK_DGRAM}, {unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_ICMP}, {unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP},
			{unix.AF_INET6, unix.SOCK_STREAM}, {unix.AF_NETLINK, unix.SOCK_RAW}, {unix.AF_PACKET, unix.SOCK_RAW}, {unix.AF_VSOCK, unix.SOCK_STREAM},
			{unix.AF_UNIX, unix.SOCK_DGRAM | unix.SOCK_CLOEXEC}, {unix.AF_UNIX, unix.SOCK_RAW}, {1<<32 | unix.AF_INET, unix.SOCK_DGRAM},
		} {
			_, err := socket(kind[0], kind[1], kind[2])
			assert.Error(t, err, kind)
		}
		_, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		assert.Equal(t, unix.EACCES, err)
		_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 0, 0, 0)
		assert.Equal(t, unix.ENOSYS, errno)
		_, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0)
		assert.Equal(t, unix.EPERM, errno)
	})
}

func TestOnlyItsOwnUnixSocketsAnswer(t *testing.T) {
	for _, name := range []string{filepath.Join(t.TempDir(), "s"), fmt.Sprint("@openbot-test-", os.Getpid())} {
		listener, err := net.Listen("unix", name)
		require.NoError(t, err)
		defer listener.Close()
		greet := func(user int) (err error) {
			filtered(t, user, func() {
				fd, _ := socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
				defer unix.Close(fd)
				if err = unix.Connect(fd, &unix.SockaddrUnix{Name: name}); err == nil {
					_, err = unix.Write(fd, []byte("hello"))
				}
			})
			return err
		}
		require.NoError(t, greet(os.Getuid()))
		conn, err := listener.Accept()
		require.NoError(t, err)
		said, _ := io.ReadAll(conn)
		conn.Close()
		assert.Equal(t, "hello", string(said))
		assert.Error(t, greet(os.Getuid()+1))
	}
}
