package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"openbot/computers/browser"
)

// BenchmarkMemory reports by how much each further browser with a page open raises the proportional set size of them all.
func BenchmarkMemory(b *testing.B) {
	s := newSite(b, benchPages)
	groups := map[int]bool{}
	start := func() {
		executable, pid := traceable(b)
		ownRig(b, browser.Config{Executable: executable}).coworker(b, s).open("/links")
		groups[pid()] = true
	}
	start()
	before := proportionalMiB(groups)
	for b.Loop() {
		start()
	}
	b.ReportMetric((proportionalMiB(groups)-before)/float64(b.N), "MiB/browser")
}

func proportionalMiB(groups map[int]bool) (total float64) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if group, _ := syscall.Getpgid(pid); !groups[group] {
			continue
		}
		rollup, _ := os.ReadFile(folder + "/smaps_rollup")
		var kiB float64
		_, _ = fmt.Sscanf(string(regexp.MustCompile(`Pss: +\d+`).Find(rollup)), "Pss: %f", &kiB)
		total += kiB / 1024
	}
	return total
}
