package shell_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
)

func (c *computer) put(path string, content io.Reader, freeName bool) (shell.Saved, error) {
	return shell.Put(c.Context(), c.conn, shell.Upload{Place: c.place(path), FreeName: freeName}, content)
}

func (c *computer) list(path string, oneLevel bool) shell.Listing {
	c.Helper()
	listing, err := shell.List.Call(c.Context(), c.conn, shell.Folder{Place: c.place(path), OneLevel: oneLevel})
	require.NoError(c, err)
	return listing
}

func TestResolve(t *testing.T) {
	c := plain(t)
	c.run(`mkdir -p a/b; ln -s a/b near; ln -s /workspace/a a/b/absolute; ln -s ../missing a/dangling
		ln -s /etc out; ln -s ../../etc a/up; ln -s loop loop`)
	for typed, want := range map[string][2]string{
		"":                  {".", "."},
		"/workspace":        {".", "."},
		"/workspace//a/./x": {"a/x", "a/x"},
		"~/a/":              {"a", "a"},
		"..x":               {"..x", "..x"},
		"near/new.txt":      {"near/new.txt", "a/b/new.txt"},
		"near/absolute/b":   {"near/absolute/b", "a/b"},
		"a/dangling":        {"a/dangling", "missing"},
	} {
		assert.Equal(t, shell.Place{Path: want[0], Real: want[1]}, c.place(typed), typed)
	}
	for _, typed := range []string{"..", "a/../b", "/etc/passwd", "/workspace2/x", "/workspace/../etc", "out/passwd", "a/up"} {
		_, err := shell.Resolve.Call(t.Context(), c.conn, typed)
		assertFails(t, err, link.Refused, "workspace")
	}
	for typed, words := range map[string]string{"loop": "loop of symbolic links", "a\x00b": "NUL"} {
		_, err := shell.Resolve.Call(t.Context(), c.conn, typed)
		assertFails(t, err, link.Invalid, words)
	}
}

func TestAPlaceThatHasChangedIsStale(t *testing.T) {
	c, ctx := plain(t), t.Context()
	judged := c.place("notes.txt")
	c.run("echo secret >.env; ln -s .env notes.txt")

	_, list := shell.List.Call(ctx, c.conn, shell.Folder{Place: judged})
	_, read := shell.Read.Call(ctx, c.conn, shell.Reading{Place: judged})
	_, write := shell.Write.Call(ctx, c.conn, shell.Writing{Place: judged})
	_, appended := shell.Write.Call(ctx, c.conn, shell.Writing{Place: judged, Append: true, Contents: "x"})
	_, put := shell.Put(ctx, c.conn, shell.Upload{Place: judged}, strings.NewReader("x"))
	_, _, get := shell.Get(ctx, c.conn, judged)
	for _, err := range []error{list, read, write, appended, put, get} {
		assertFails(t, err, link.Stale, "no longer leads")
	}
	assert.Equal(t, "secret\n", c.text("notes.txt"))
}

func TestWrite(t *testing.T) {
	c := plain(t)
	require.NoError(t, c.write("a/b/run.sh", "echo one\n", false))
	require.NoError(t, c.write("a/b/run.sh", "echo two\n", true))
	require.NoError(t, c.write("logs/new.log", "", true))
	assert.Equal(t, "one\ntwo\n", c.run("chmod +x a/b/run.sh; ln -s a/b/run.sh alias; ./alias; cat logs/new.log"))

	require.NoError(t, c.write("alias", "echo three\n", false))
	assert.Equal(t, "three\n", c.run("test -L alias && a/b/run.sh"), "the link and the mode stay")

	assertFails(t, c.write("a", "x", false), link.Invalid, "is a folder")
	assertFails(t, c.write("", "x", true), link.Invalid, "is a folder")
	assertFails(t, c.write("alias/x", "x", false), link.Invalid, "where a folder is needed")
	assertFails(t, c.write(strings.Repeat("n", 300), "x", false), link.Invalid, "too long")
	assertFails(t, c.write("big", strings.Repeat("x", shell.MaxWrite+1), false), link.Invalid, "append the rest")
	require.NoError(t, c.write("big", strings.Repeat("\x01", shell.MaxWrite), false), "escaped, this is the largest request")
	assert.Equal(t, "a\nalias\nbig\nlogs\n", c.run("ls -A"))
}

func TestList(t *testing.T) {
	c := plain(t)
	assert.Empty(t, c.list("", false).Entries)
	c.run("mkdir -p docs/old; echo hi >docs/a.txt; ln -s .. docs/up; ln -s /etc out")
	assert.Equal(t, []shell.Entry{
		{Path: "docs/a.txt", Kind: "file", Bytes: 3}, {Path: "docs/old", Kind: "folder"}, {Path: "docs/up", Kind: "folder"},
	}, c.list("docs", false).Entries)

	c.run("mkdir -p .local/lib; touch .local/lib/{1..600} zebra")
	assert.Contains(t, c.list("", false).Entries, shell.Entry{Path: ".local", Kind: "folder", Folded: true})
	assert.False(t, c.list("", false).Truncated)
	assert.Len(t, c.list(".local", false).Entries, shell.MaxEntries)

	c.run("cp -r .local many")
	all := c.list("", false)
	assert.True(t, all.Truncated)
	assert.Len(t, all.Entries, shell.MaxEntries)
	assert.Subset(t, all.Entries, []shell.Entry{{Path: "zebra", Kind: "file"}, {Path: "docs/a.txt", Kind: "file", Bytes: 3}})

	level := c.list(".local/lib", true)
	assert.False(t, level.Truncated)
	require.Len(t, level.Entries, 600)
	assert.NotZero(t, level.Entries[0].Modified)

	_, err := shell.List.Call(t.Context(), c.conn, shell.Folder{Place: c.place("missing")})
	assertFails(t, err, link.Invalid, "does not exist")
}

func TestPipesNeverHang(t *testing.T) {
	c := plain(t)
	c.run("mkfifo pipe")
	_, read := c.read("pipe", 0)
	_, _, get := shell.Get(t.Context(), c.conn, c.place("pipe"))
	for _, err := range []error{read, get, c.write("pipe", "x", true), c.write("pipe", "x", false)} {
		assertFails(t, err, link.Invalid, "not a regular file")
	}
	_, list := shell.List.Call(t.Context(), c.conn, shell.Folder{Place: c.place("pipe")})
	_, below := c.read("pipe/x", 0)
	for _, err := range []error{list, below, c.write("pipe/x", "x", false)} {
		assertFails(t, err, link.Invalid, "where a folder is needed")
	}
}

func TestPutAndGet(t *testing.T) {
	c := plain(t)
	content := make([]byte, 3<<20)
	_, _ = rand.Read(content)
	saved, err := c.put("in/report.pdf", bytes.NewReader(content), false)
	require.NoError(t, err)
	assert.Equal(t, shell.Saved{Path: "in/report.pdf", Bytes: 3 << 20}, saved)

	stream, size, err := shell.Get(t.Context(), c.conn, c.place(saved.Path))
	require.NoError(t, err)
	defer stream.Close()
	back, err := io.ReadAll(stream)
	require.NoError(t, err)
	assert.EqualValues(t, len(content), size)
	assert.True(t, bytes.Equal(content, back))

	c.run("touch .env data.tar.gz")
	for _, names := range [][2]string{
		{"in/report.pdf", "in/report (2).pdf"}, {"in/report.pdf", "in/report (3).pdf"},
		{".env", ".env (2)"}, {"data.tar.gz", "data (2).tar.gz"}, {"in", "in (2)"}, {"new", "new"},
	} {
		saved, err := c.put(names[0], strings.NewReader(""), true)
		require.NoError(t, err)
		assert.Equal(t, names[1], saved.Path)
	}
}

func TestAFailedPutKeepsTheOldFile(t *testing.T) {
	c := start(t, computers.Settings{Quota: 2 << 20}, nil)
	require.NoError(t, c.write("report", "old", false))
	lost := errors.New("the sender went away")
	_, err := c.put("report", io.MultiReader(strings.NewReader("new"), iotest.ErrReader(lost)), false)
	require.ErrorIs(t, err, lost)
	_, err = c.put("report", rand.Reader, false)
	assertFails(t, err, link.Refused, "no more than 2 MiB")

	require.NoError(t, c.supervisor.Stop(t.Context(), key))
	left, _ := filepath.Glob(filepath.Join(c.folder, "*"))
	require.Len(t, left, 1)
	content, _ := os.ReadFile(left[0])
	assert.Equal(t, "old", string(content))
}

func TestTransfersHaveALimit(t *testing.T) {
	c := plain(t)
	_, err := c.put("endless", rand.Reader, false)
	assertFails(t, err, link.Invalid, "200 MB")
	c.run("truncate -s 201M large; truncate -s 50M shrinking")
	_, _, err = shell.Get(t.Context(), c.conn, c.place("large"))
	assertFails(t, err, link.Invalid, "200 MB")

	stream, _, err := shell.Get(t.Context(), c.conn, c.place("shrinking"))
	require.NoError(t, err)
	defer stream.Close()
	c.run(": >shrinking")
	_, err = io.Copy(io.Discard, stream)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
