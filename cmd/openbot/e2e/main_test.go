// Package e2e tests openbot as its users meet it: real processes, PostgreSQL and Chromium, driven through the
// commands, the JSON API and the pages.
package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
)

// programs is the folder that openbot and openbot-computer are built into.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "openbot-e2e-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programs)
	// The tests that wire a server in this process need a program for its computers.
	computertest.Main(func() { m.Run() })
}

// build compiles both programs once, and returns the path of openbot.
var build = sync.OnceValues(func() (string, error) {
	// The test cache notes the folders that a test reads, so an edit to a command runs these tests again.
	for _, folder := range []string{"..", "../internal/evaluation", "../internal/system"} {
		if _, err := os.ReadDir(folder); err != nil {
			return "", err
		}
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", programs+"/", "openbot/cmd/openbot", "openbot/cmd/computer")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	err := os.Rename(filepath.Join(programs, "computer"), filepath.Join(programs, computers.Program))
	return filepath.Join(programs, "openbot"), err
})

func readText(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// commandNames are all that can follow "openbot", such as "audit verify", as the help lists them.
func (s *server) commandNames() (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `).FindAllStringSubmatch(s.run("--help"), -1) {
		names = append(names, match[1])
	}
	return names
}
