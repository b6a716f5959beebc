package shell

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPartsAddUpToTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringMatching(`[aé€😀]*`).Draw(t, "text")
		limit := rapid.IntRange(4, 12).Draw(t, "limit")
		var got string
		for offset, more := int64(0), true; more; more = offset > 0 {
			var part Text
			err := part.cut(strings.NewReader(want), offset, limit)
			text, next := part.Text, part.NextOffset
			require.NoError(t, err)
			require.LessOrEqual(t, len(text), limit)
			got += text
			offset = next
		}
		require.Equal(t, want, got)
	})
}

func TestAWordTableKeepsItsCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`[a<&é ]{0,3}`), 1, 4), 0, 3).Draw(t, "rows")
		var document, got strings.Builder
		for _, row := range rows {
			document.WriteString("<tr>")
			for _, cell := range row {
				document.WriteString("<tc><p><r><t>")
				_ = xml.EscapeText(&document, []byte(cell))
				document.WriteString("</t></r></p></tc>")
			}
			document.WriteString("</tr>")
		}
		require.NoError(t, wordPartText(strings.NewReader("<tbl>"+document.String()+"</tbl>"), &got))
		lines := strings.Split(got.String(), "\n")
		require.Len(t, lines, len(rows)+1)
		for i, row := range rows {
			require.Equal(t, row, strings.Split(lines[i], "\t"))
		}
	})
}

func TestACommandWithNoTmpIsToldWhereToWrite(t *testing.T) {
	const refused = "bash: line 1: /tmp/out.csv: Permission denied\n"
	assert.Contains(t, tempAdvice(refused, "/tmp/openbot-20001"), "$TMPDIR")
	assert.Empty(t, tempAdvice(refused, "/tmp"))
	assert.Empty(t, tempAdvice("wrote /tmp/a\n/etc/b: Permission denied\n", "/tmp/openbot-20001"))
}
