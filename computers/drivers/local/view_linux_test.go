package local

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
)

// shownFolder returns a folder that anybody may enter, as /usr/local is.
func shownFolder(t *testing.T, files ...string) string {
	dir := resolved(t.TempDir())
	for _, name := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(name+"\n"), 0o755))
	}
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

// look returns the words that a command prints in a browser's sandbox.
func look(t *testing.T, v view, line string) []string {
	c, err := launch(sandbox{part: computers.Browser, view: v, command: []string{"bash", "-c", line}})
	require.NoError(t, err)
	seen, _ := io.ReadAll(c)
	require.NoError(t, c.Close())
	require.NotEmpty(t, seen, c.Cause())
	return strings.Fields(string(seen))
}

func TestSecretsUnderAShownFolderAreCovered(t *testing.T) {
	dir := shownFolder(t, "chrome", "library", ".env", "data/key", "data/computers/other", "closed/more/key")
	require.NoError(t, os.Chmod(filepath.Join(dir, "closed"), 0o700))
	t.Chdir(dir)
	v, err := newView(Config{Dir: "data/computers", Browser: "./chrome", Hide: []string{"data", "closed/more"}}, computers.Browser)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"chrome", "library"}, look(t, v, "find "+dir+" -type f -exec cat {} +"))
}

func TestABrowserOutsideTheSystemIsFoundByItsName(t *testing.T) {
	dir := shownFolder(t, "release/chrome", "bin/unrelated")
	require.NoError(t, os.Symlink("../release/chrome", filepath.Join(dir, "bin/my-browser")))
	t.Setenv("PATH", os.Getenv("PATH")+":"+filepath.Join(dir, "bin"))
	v, err := newView(Config{Dir: t.TempDir(), Browser: "my-browser"}, computers.Browser)
	require.NoError(t, err)
	assert.Equal(t, []string{"release/chrome", "my-browser"}, look(t, v, "cat $(command -v my-browser); ls "+dir+"/bin"))
}

func TestDataAmongTheSystemsProgramsIsRefused(t *testing.T) {
	_, err := New(Config{Dir: t.TempDir(), Hide: []string{"/usr"}})
	assert.ErrorContains(t, err, "a folder of its own")
}

func TestWithoutConfinementNothingStartsAndTheFixIsNamed(t *testing.T) {
	require.NoError(t, Probe(t.Context()))
	driver, err := New(Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Setenv("PATH", t.TempDir())
	_, err = driver.Start(t.Context(), computers.Spec{Part: computers.Shell})
	assert.ErrorContains(t, err, "install the bubblewrap package")

	ubuntu := func(string) ([]byte, error) { return []byte("1\n"), nil }
	assert.Contains(t, diagnose("bwrap: setting up uid map: Permission denied", ubuntu), "apparmor_parser")
	assert.Contains(t, diagnose("bwrap: Unknown option --size", ubuntu), "0.8 or later")
}
