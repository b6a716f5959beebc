package shell

import (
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

func TestACommandWithNoTmpIsToldWhereToWrite(t *testing.T) {
	const refused = "bash: line 1: /tmp/out.csv: Permission denied\n"
	assert.Contains(t, tempAdvice(refused, "/tmp/openbot-20001"), "$TMPDIR")
	assert.Empty(t, tempAdvice(refused, "/tmp"))
	assert.Empty(t, tempAdvice("wrote /tmp/a\n/etc/b: Permission denied\n", "/tmp/openbot-20001"))
}
