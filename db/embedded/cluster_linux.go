package embedded

import (
	"fmt"
	"os"
	"syscall"
)

const utf8Locale = "C.UTF-8"

// shortPath names a folder by its descriptor. That passes by parents that only
// root may enter, and keeps a socket's path under its limit of 107 bytes.
func shortPath(_ *os.File, fd uintptr) string { return fmt.Sprintf("/proc/self/fd/%d", fd) }

func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
