// Package proc reads facts about processes from Linux's /proc. A process may end at
// any moment, so one that cannot be read counts as absent and is never an error.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// Process is a process and its process group.
type Process struct{ ID, Group int }

// Descendants lists the children of a process, their children, and so on.
func Descendants(ancestor int) []Process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]Process{}
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The fields follow the program's name, which is in parentheses and may hold anything.
		stat := read(id, "stat")
		var state string
		var parent, group int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group); err == nil &&
			id != ancestor {
			children[parent] = append(children[parent], Process{id, group})
		}
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].ID]...)
	}
	return found
}

// LockLimit is a process's RLIMIT_LOCKS, or 0 if it has none.
func LockLimit(id int) uint64 { return number(id, "limits", "\nMax file locks") }

// number is the number that follows a label in one of a process's files, or 0.
func number(id int, file, label string) uint64 { return numberIn(read(id, file), label) }

func numberIn(text []byte, label string) (n uint64) {
	_, rest, _ := bytes.Cut(text, []byte(label))
	_, _ = fmt.Sscan(string(rest), &n)
	return n
}

func read(id int, file string) []byte {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, file))
	return content
}
