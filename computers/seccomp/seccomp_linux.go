package seccomp

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"openbot/computers"
)

// Both are little-endian, and neither has socketcall.
var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// Program is some steps of a filter.
type Program []bpf.Instruction

// The answers that let a call through, and that pass it to the filter's listener.
var (
	Allow  = Program{bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}}
	Notify = Program{bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF}}
)

// Fail is the answer that makes a call fail.
func Fail(errno unix.Errno) Program {
	return Program{bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}}
}

// Argument loads the bits of an argument that are in the mask.
func Argument(n, mask uint32) Program {
	return append(load(16+8*n), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: mask})
}

// When runs the steps, which must end in an answer, if the loaded value is one of these.
func When(values []uint32, steps ...Program) (p Program) {
	for _, value := range values {
		p = append(p, jump(bpf.JumpEqual, value, steps...)...)
	}
	return p
}

// Is is When for one value.
func Is(value uint32, steps ...Program) Program { return jump(bpf.JumpEqual, value, steps...) }

// Filter runs the rules with the call's number loaded, and allows what they do not answer.
// Calls of another architecture would get round the rules, and so fail.
func Filter(rules ...Program) Program {
	const number, architecture, x32 = 0, 4, 0x40000000
	return slices.Concat(
		load(architecture), jump(bpf.JumpNotEqual, architectures[runtime.GOARCH], Fail(unix.ENOSYS)),
		load(number), jump(bpf.JumpGreaterOrEqual, x32, Fail(unix.ENOSYS)),
		slices.Concat(rules...), Allow,
	)
}

// Common closes the ways out that namespaces leave open: socket families such as
// vsock, io_uring, which makes sockets too, and the server's key ring.
func Common(part computers.Part) Program {
	rules := []Program{
		When([]uint32{
			unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		}, Fail(unix.ENOSYS)),
		Is(unix.SYS_SOCKET, Argument(0, ^uint32(0)),
			When([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}, Allow), Fail(unix.EAFNOSUPPORT)),
	}
	// It would fill a disk faster than the quota is checked; programs fall back to writing.
	if part == computers.Shell {
		rules = append(rules, Is(unix.SYS_FALLOCATE, Fail(unix.EOPNOTSUPP)))
	}
	return Filter(rules...)
}

// Bytes is a filter as the kernel takes it.
func (p Program) Bytes() ([]byte, error) {
	if architectures[runtime.GOARCH] == 0 {
		return nil, fmt.Errorf("there is no system call filter for %s", runtime.GOARCH)
	}
	raw, err := bpf.Assemble(p)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
}

// Install binds the calling thread, and all that it starts, to the filter, and
// returns what the flags ask for. It also bars the thread from gaining privileges.
func (p Program) Install(flags uintptr) (int, error) {
	code, err := p.Bytes()
	if err != nil {
		return -1, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	filter := unix.SockFprog{Len: uint16(len(p)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return -1, fmt.Errorf("installing a system call filter: %w", errno)
	}
	return int(result), nil
}

func load(offset uint32) Program { return Program{bpf.LoadAbsolute{Off: offset, Size: 4}} }

func jump(test bpf.JumpTest, value uint32, steps ...Program) Program {
	body := slices.Concat(steps...)
	return append(Program{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(body))}}, body...)
}
