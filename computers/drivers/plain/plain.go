// Package plain is the local driver for a server that is root in a container with default
// options, where no namespace can be made. Each compartment gets a user id of its own, a
// Landlock domain that shows it the system's programs and its own folders, and a seccomp
// filter under which every TCP socket that it makes is already connected to its proxy.
package plain

import (
	"bytes"
	"os"
)

// Config is what a Driver needs. The limits are those of each compartment.
type Config struct {
	Dir       string // holds the lasting folders
	Memory    int64
	Processes int64
}

// Fits reports whether this process is root in a container of the product's image. Anywhere
// else the user ids that the driver takes, and whose processes it ends, might be somebody's.
func Fits() bool {
	first, _ := os.ReadFile("/proc/1/cmdline")
	return os.Geteuid() == 0 && bytes.Contains(first, []byte("tini\x00--\x00openbot\x00"))
}
