package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// home is the cluster's open folder and the user that PostgreSQL runs as in it.
type home struct {
	*os.File
	owner *syscall.Credential
}

// openHome gives the folder to an ordinary user if we are root, as whom PostgreSQL will not run.
func openHome(dir string) (*home, error) {
	h := &home{}
	if os.Geteuid() == 0 {
		h.owner = &syscall.Credential{Uid: 65534, Gid: 65534}
		if account, err := user.Lookup("postgres"); err == nil {
			_, _ = fmt.Sscan(account.Uid+" "+account.Gid, &h.owner.Uid, &h.owner.Gid)
		}
		if err := os.Chown(dir, int(h.owner.Uid), int(h.owner.Gid)); err != nil {
			return nil, err
		}
	}
	var err error
	h.File, err = os.Open(dir)
	return h, err
}

// inside is the path by which a program from command finds name.
func (h *home) inside(name string) string { return filepath.Join(shortPath(h.File, 3), name) }

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{h.File}
	// Its own process group keeps Ctrl-C from stopping the database before its users.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.owner, Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	return cmd
}

// stopOrphan ends a server that outlived its openbot. That it answers on our socket shows that it is ours.
func (h *home) stopOrphan(ctx context.Context) {
	if pid := lockHolder(h.Name()); pid > 0 && ready(ctx, h.Name()) {
		_ = syscall.Kill(pid, syscall.SIGINT)
	}
}

// FindPostgres returns the folder of PostgreSQL's server programs: those of the
// given major version, or if that is empty those on the PATH, or else the newest.
func FindPostgres(major string) (string, error) {
	// A server on the PATH was put there on purpose. Its initdb alone may come with a client.
	var found []string
	if path, err := exec.LookPath("postgres"); err == nil {
		found = append(found, filepath.Join(filepath.Dir(path), "initdb"))
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"} {
		matches, _ := filepath.Glob(filepath.Join(pattern, "initdb"))
		slices.Reverse(matches)
		found = append(found, matches...)
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	for _, initdb := range found {
		if resolved, err := filepath.EvalSymlinks(initdb); err == nil &&
			(major == "" || majorVersion(resolved) == major) {
			return filepath.Dir(resolved), nil
		}
	}
	if major != "" {
		return "", fmt.Errorf("the data folder was made by PostgreSQL %s, which is not installed: install that version",
			major)
	}
	return "", errors.New("PostgreSQL's server is not installed: install the postgresql package, or set DATABASE_URL")
}

func majorVersion(initdb string) string {
	output, _ := exec.Command(initdb, "--version").Output()
	var major int
	_, _ = fmt.Sscanf(strings.TrimPrefix(string(output), "initdb (PostgreSQL) "), "%d", &major)
	return strconv.Itoa(major)
}
