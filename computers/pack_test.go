package computers_test

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
)

func TestAPackedFolderComesBackAsItWas(t *testing.T) {
	from := t.TempDir()
	to := t.TempDir()
	outside := filepath.Join(t.TempDir(), "outside")
	require.NoError(t, os.WriteFile(outside, []byte("not the folder's"), 0o600))
	require.NoError(t, os.MkdirAll(filepath.Join(from, "a", "empty"), 0o700))
	files := map[string]fs.FileMode{"a/run.sh": 0o755, "closed": 0, "données\n.txt": 0o600}
	for name, mode := range files {
		require.NoError(t, os.WriteFile(filepath.Join(from, name), []byte(name), 0o600))
		require.NoError(t, os.Chmod(filepath.Join(from, name), mode))
	}
	require.NoError(t, os.Symlink(outside, filepath.Join(from, "link")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(from, "pipe"), 0o600))

	var stream bytes.Buffer
	require.NoError(t, computers.Pack(t.Context(), from, &stream))
	assert.NotContains(t, stream.String(), "not the folder's")
	require.NoError(t, computers.Unpack(t.Context(), to, &stream))
	for name, mode := range files {
		for _, folder := range []string{from, to} {
			info, err := os.Stat(filepath.Join(folder, name))
			require.NoError(t, err)
			assert.Equal(t, mode, info.Mode(), name)
		}
		require.NoError(t, os.Chmod(filepath.Join(to, name), 0o600))
		content, _ := os.ReadFile(filepath.Join(to, name))
		assert.Equal(t, name, string(content))
	}
	target, _ := os.Readlink(filepath.Join(to, "link"))
	assert.Equal(t, outside, target)
	assert.DirExists(t, filepath.Join(to, "a", "empty"))
	assert.NoFileExists(t, filepath.Join(to, "pipe"))
}

func TestUnpackWritesNothingOutsideItsFolder(t *testing.T) {
	outside := t.TempDir()
	for name, headers := range map[string][]tar.Header{
		"a path upwards":    {{Name: "../escaped"}},
		"an absolute path":  {{Name: filepath.Join(outside, "escaped")}},
		"through a link":    {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "link/escaped"}},
		"onto a link":       {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "../escaped"}, {Name: "link"}},
		"a folder, by link": {{Name: "link", Typeflag: tar.TypeSymlink, Linkname: outside}, {Name: "link/escaped", Typeflag: tar.TypeDir}},
		"a hard link":       {{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../x"}},
		"a device":          {{Name: "null", Typeflag: tar.TypeChar}},
	} {
		var stream bytes.Buffer
		out := tar.NewWriter(&stream)
		for _, header := range headers {
			require.NoError(t, out.WriteHeader(&header))
		}
		require.NoError(t, out.Close())
		folder, err := os.MkdirTemp(outside, "")
		require.NoError(t, err)
		assert.Error(t, computers.Unpack(t.Context(), folder, &stream), name)
		_, err = os.Lstat(filepath.Join(outside, "escaped"))
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}
