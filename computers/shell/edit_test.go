package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"openbot/computers/link"
	"openbot/computers/shell"
)

// edit stores a file, replaces the first place that has old, and returns the file and the number of places.
func (c *computer) edit(content, encoding, old, with string) (after string, places int, err error) {
	c.Helper()
	file := filepath.Join(c.folder, "edited")
	require.NoError(c, os.WriteFile(file, []byte(content), 0o644))
	search := shell.Search{Place: c.place("edited"), Text: old, Encoding: encoding}
	found, err := shell.Find.Call(c.Context(), c.conn, search)
	if len(found.Matches) > 0 {
		editing := shell.Editing{Search: search, Digest: found.Digest, Offset: found.Matches[0].Offset, New: with}
		_, err = shell.Edit.Call(c.Context(), c.conn, editing)
	}
	now, unread := os.ReadFile(file)
	require.NoError(c, unread)
	return string(now), len(found.Matches), err
}

func TestAnEditLeavesEveryOtherByte(t *testing.T) {
	c := plain(t)
	for _, test := range []struct{ name, content, encoding, old, with, want string }{
		{"a mark and no last line end", "\ufeffa\nb", "", "a", "é", "\ufeffé\nb"},
		{"CRLF given as LF", "a\r\nb\r\nc\r\n", "", "\nb\nc", "\nx\ny", "a\r\nx\r\ny\r\n"},
		{"a line added to CRLF", "a\r\nb\r\n", "", "a", "a\nx", "a\r\nx\r\nb\r\n"},
		{"mixed line ends", "a\nb\r\nc\rd\n", "", "b\nc", "x\ny", "a\nx\r\ny\rd\n"},
		{"CR alone", "a\rb\r", "", "a\nb", "b\na", "b\ra\r"},
		{"a damaged byte", "ééééé \xff a", "", "a", "b", "ééééé \xff b"},
		{"a byte that its encoding lacks", "\x81 caf\xe9 \x80", "windows-1252", "café", "thé", "\x81 th\xe9 \x80"},
		{"a lone surrogate", "\xff\xfe\x00\xd8 \x00a\x00", "", "a", "😀", "\xff\xfe\x00\xd8 \x00\x3d\xd8\x00\xde"},
		{"a backslash's byte inside a character", "\x95\x5c \\", "shift_jis", `\`, "/", "\x95\x5c /"},
	} {
		got, places, err := c.edit(test.content, test.encoding, test.old, test.with)
		require.NoError(t, err, test.name)
		assert.Equal(t, 1, places, test.name)
		assert.Equal(t, test.want, got, test.name)
	}
	for _, test := range []struct{ content, encoding, old, with, refusal string }{
		{"caf\xe9", "", "caf", "x", `"encoding"`},
		{"caf\xe9", "windows-1252", "caf", "日", "has no character"},
		{"a\x00b", "", "a", "x", "not a text file"},
		{"%PDF-1.4 a", "", "a", "x", "not a text file"},
		{"\x1b$B$\"$$$&\x1b(B", "iso-2022-jp", "い", "x", "text around it"},
	} {
		got, _, err := c.edit(test.content, test.encoding, test.old, test.with)
		assertFails(t, err, link.Invalid, test.refusal)
		assert.Equal(t, test.content, got)
	}
	_, places, _ := c.edit("aaa", "", "aa", "b")
	assert.Equal(t, 2, places, "places that overlap")
}

func TestAnEditEqualsEncodingTheEditedText(t *testing.T) {
	c := plain(t)
	random := rand.New(rand.NewPCG(1, 2))
	for name, letters := range map[string]string{
		"utf-8": "aé日😀", "utf-16le": "aé日😀", "utf-16be": "aé日😀", "windows-1251": "aжЯ", "shift_jis": "a表ソ\\", "gbk": "a中文@", "euc-kr": "a한글",
	} {
		charset, err := htmlindex.Get(name)
		require.NoError(t, err)
		alphabet := strings.Split(letters+" \n", "")
		some := func() (text string) {
			for range random.IntN(12) {
				text += alphabet[random.IntN(len(alphabet))]
			}
			return text
		}
		for round := range 10 {
			before, old, after, with := "one"+strings.Repeat(letters, 3)+some(), "<"+some()+">", some(), some()
			if strings.HasPrefix(name, "utf") {
				before = "\ufeff" + before
			}
			content, _ := charset.NewEncoder().String(before + old + after)
			want, _ := charset.NewEncoder().String(before + with + after)
			got, _, err := c.edit(content, name, old, with)
			require.NoError(t, err)
			require.Equal(t, want, got, fmt.Sprint(name, round))
		}
	}
}

func TestAnEditOfAFileThatHasChangedIsStale(t *testing.T) {
	c := plain(t)
	c.run("echo a > file")
	search := shell.Search{Place: c.place("file"), Text: "a"}
	found, err := shell.Find.Call(t.Context(), c.conn, search)
	require.NoError(t, err)
	c.run("echo more >> file")
	_, err = shell.Edit.Call(t.Context(), c.conn, shell.Editing{Search: search, Digest: found.Digest, New: "b"})
	assertFails(t, err, link.Stale, "changed meanwhile")
}
