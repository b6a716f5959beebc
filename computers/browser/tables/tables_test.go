package tables

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEveryCellReadsBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("a1é \",\n")), 0, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, width, width), 1, 5).Draw(t, "rows")
		content, _ := Table{Rows: rows}.CSV()
		read, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
		require.NoError(t, err)
		require.Equal(t, rows, read)
	})
}

func TestOnlyFormulasGetAnApostrophe(t *testing.T) {
	content, defused := Table{Rows: [][]string{
		{"-5.00", "+44 (20) 7946", "-", "-$3"}, {"=A1", "@SUM(A1)", "-1+cmd|x", "+HYPERLINK(A1)"}, {"short"},
	}}.CSV()
	assert.Equal(t, "-5.00,+44 (20) 7946,-,-$3\n'=A1,'@SUM(A1),'-1+cmd|x,'+HYPERLINK(A1)\nshort,,,\n", string(content))
	assert.Equal(t, 4, defused)
}
