//go:build !linux

package embedded

import (
	"os"
	"syscall"
)

const utf8Locale = "en_US.UTF-8"

func shortPath(folder *os.File, _ uintptr) string { return folder.Name() }

// endWithParent has no means here; the next start stops the orphan.
func endWithParent(*syscall.SysProcAttr) {}
