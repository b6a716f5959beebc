package local

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// unprivileged is the host's user and group for compartments when the server is
// root. It is in a range that distributions give to no account.
const unprivileged = 65432

// credential is whom bubblewrap runs as: never root.
func credential() *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: unprivileged, Gid: unprivileged}
}

// stage lets the unprivileged user reach paths under a folder such as /root. It gives
// the calling thread, which must never be unlocked, mounts of its own and binds them there.
// Descriptors would not do: bubblewrap turns those back into paths.
func stage(paths ...string) (reach func(path string) string, err error) {
	if credential() == nil || unix.Unshare(unix.CLONE_NEWNS) != nil {
		return func(path string) string { return path }, nil
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return nil, err
	}
	opened := map[string]*os.File{}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if opened[path], err = os.OpenFile(path, unix.O_PATH, 0); err != nil {
			return nil, err
		}
		defer opened[path].Close()
	}
	if err := unix.Mount("tmpfs", "/run", "tmpfs", 0, "mode=0755"); err != nil {
		return nil, err
	}
	staged := map[string]string{}
	for path, file := range opened {
		staged[path] = fmt.Sprintf("/run/%d", file.Fd())
		if err := bind(file, staged[path]); err != nil {
			return nil, fmt.Errorf("binding %s: %w", path, err)
		}
	}
	return func(path string) string { return staged[path] }, nil
}

func bind(source *os.File, target string) error {
	info, err := source.Stat()
	if err == nil && info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else if err == nil {
		err = os.WriteFile(target, nil, 0o644)
	}
	if err != nil {
		return err
	}
	return unix.Mount(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), target, "", unix.MS_BIND|unix.MS_REC, "")
}
