package shell_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/computertest"
	"openbot/computers/link"
	"openbot/computers/shell"
)

const cyrillic, japanese = "\xcc\xe8\xf0", "\x93\xfa\x96\x7b" // Мир in Windows-1251, 日本 in Shift-JIS

func TestAnEncodingIsShownOrNamedButNeverGuessed(t *testing.T) {
	c := plain(t)
	text, err := c.open("<meta charset=shift_jis>" + japanese)
	require.NoError(t, err)
	assert.Equal(t, "<meta charset=shift_jis>日本", text.Text)
	assert.Equal(t, "shift_jis", text.Encoding)

	for _, content := range []string{japanese, "Caf\xe9", "Write <meta charset=koi8-r> " + cyrillic, cyrillic} {
		_, err = c.open(content)
		assertFails(t, err, link.Invalid, "encoding cannot be known")
	}
	text, err = shell.Read.Call(t.Context(), c.conn, shell.Reading{Place: c.place("file"), Encoding: "CP1251"})
	require.NoError(t, err)
	assert.Equal(t, "Мир", text.Text)
	_, err = shell.Read.Call(t.Context(), c.conn, shell.Reading{Place: c.place("file"), Encoding: "russian"})
	assertFails(t, err, link.Invalid, "not a known encoding")

	text, err = c.open(strings.Repeat("a", shell.MaxRead+9) + cyrillic)
	require.NoError(t, err)
	_, err = c.read("file", text.NextOffset)
	assertFails(t, err, link.Invalid, "encoding cannot be known")
}

func TestWritingKeepsAFileInOneEncoding(t *testing.T) {
	c := plain(t)
	const xml = `<?xml version="1.0" encoding="windows-1251"?>`
	for _, test := range []struct{ before, add, encoding, after, refusal string }{
		{before: xml, add: "Мир", after: xml + cyrillic},
		{add: xml + "Мир", after: xml + cyrillic},
		{before: "\xff\xfea\x00", add: "é", after: "\xff\xfea\x00\xe9\x00"},
		{add: "a", encoding: "utf-16le", after: "\xff\xfea\x00"},
		{before: japanese, add: "日本", encoding: "shift_jis", after: japanese + japanese},
		{before: "plain", add: "Мир", after: "plainМир"},
		{before: cyrillic, add: "Мир", refusal: "encoding cannot be known"},
		{before: cyrillic, add: "Мир 日", encoding: "windows-1251", refusal: "no character '日'"},
		{before: "Мир", add: "Мир", encoding: "windows-1251", refusal: "is in utf-8"},
		{before: docx(t, ""), add: "more", refusal: "would damage it"},
	} {
		_, err := c.put("file", strings.NewReader(test.before), false)
		require.NoError(t, err)
		writing := shell.Writing{Place: c.place("file"), Contents: test.add, Append: true, Encoding: test.encoding}
		_, err = shell.Write.Call(t.Context(), c.conn, writing)
		if test.refusal != "" {
			assertFails(t, err, link.Invalid, test.refusal)
			test.after = test.before
		} else {
			assert.NoError(t, err)
		}
		got, _ := os.ReadFile(filepath.Join(c.folder, "file"))
		assert.Equal(t, test.after, string(got))
	}
}

func TestScannedPagesAreNamedAsUnread(t *testing.T) {
	typed := computertest.TypedPage
	scan := computertest.ScannedPage
	const blank, outlines = "", "100 100 200 200 re f"
	text, err := plain(t).open(computertest.PDF(typed("One"), scan, blank, typed("Four"), scan, outlines))
	require.NoError(t, err)
	assert.Contains(t, text.Note, "Pages 2, 5-6 were not read")
	assert.Regexp(t, `(?s)One.*Page 2 was not read.*Four`, text.Text)
}
