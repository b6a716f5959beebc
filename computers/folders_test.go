package computers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
)

func TestAnyKeyGetsAFolderOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	folders := computers.Folders(dir)
	keys := []computers.Key{{}, {Coworker: "../x"}, {Coworker: "/", Person: ".."}, {Coworker: "ab", Person: "c"}, {Coworker: "a", Person: "bc"}, {Coworker: strings.Repeat("\x00", 999)}}
	var want []computers.Stored
	for _, key := range keys {
		path, err := folders.Make(key, computers.Shell)
		require.NoError(t, err)
		assert.Equal(t, dir, filepath.Dir(filepath.Dir(path)))
		require.NoError(t, os.Symlink("/usr", filepath.Join(path, "not followed")))
		want = append(want, computers.Stored{Key: key, Part: computers.Shell, Bytes: 4096})
	}
	stored, err := folders.List(t.Context())
	require.NoError(t, err)
	for i, folder := range stored {
		stored[i] = computers.Stored{Key: folder.Key, Part: folder.Part, Bytes: folder.Measure(t.Context())}
	}
	assert.ElementsMatch(t, want, stored)
}

func TestWipeTakesOnePart(t *testing.T) {
	folders := computers.Folders(t.TempDir())
	profile, _ := folders.Make(a, computers.Browser)
	workspace, _ := folders.Make(a, computers.Shell)
	require.NoError(t, os.MkdirAll(filepath.Join(profile, "locked", "in"), 0o700))
	require.NoError(t, os.Chmod(filepath.Join(profile, "locked"), 0))
	for range 2 {
		require.NoError(t, folders.Wipe(t.Context(), a, computers.Browser))
	}
	assert.NoDirExists(t, profile)
	assert.DirExists(t, workspace)
}

func TestStderrTail(t *testing.T) {
	var words computers.StderrTail
	assert.Equal(t, "it exited with status 0", words.Exit(0))
	fmt.Fprint(&words, "noise\nChromium is not installed\n")
	assert.Equal(t, "it exited with status 1: Chromium is not installed", words.Exit(1))
	fmt.Fprint(&words, "panic: bug\n", strings.Repeat("stack\n", 1000))
	assert.Equal(t, "it exited with status 2: panic: bug", words.Exit(2))
}

// Root passes every check of permissions, so the test runs again without that power.
func TestALockedWorkspaceIsListedPackedAndWiped(t *testing.T) {
	if os.Geteuid() == 0 {
		cmd := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--cap-drop", "ALL",
			os.Args[0], "-test.run", t.Name())
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	folders := computers.Folders(t.TempDir())
	workspace, err := folders.Make(a, computers.Shell)
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(workspace, "in"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(workspace, "in", "note"), []byte("the note's text"), 0))
	require.NoError(t, os.Chmod(filepath.Join(workspace, "in"), 0))

	require.NoError(t, os.Chmod(workspace, 0))
	stored, err := folders.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, stored, 1)

	require.NoError(t, os.Chmod(workspace, 0o644))
	var stream strings.Builder
	require.NoError(t, folders.Pack(t.Context(), a, computers.Shell, &stream))
	assert.Contains(t, stream.String(), "the note's text")

	require.NoError(t, os.Chmod(workspace, 0))
	require.NoError(t, folders.Wipe(t.Context(), a, computers.Shell))
	assert.NoDirExists(t, workspace)
}
