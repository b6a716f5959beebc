package desktop

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/link"
	"openbot/computers/shell/reader"
	"openbot/gateway/base/fault"
)

func TestADocumentIsNotBlamedForAMissingProgram(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "document")
	require.NoError(t, os.WriteFile(path, []byte("%PDF-1.4"), 0o600))
	for exitCode, want := range map[int]fault.Code{1: fault.Invalid, 127: fault.Unavailable} {
		exit := func(context.Context, []string, *os.File, io.Writer, io.Writer) (int, error) { return exitCode, nil }
		file, err := os.Open(path)
		require.NoError(t, err)
		_, err = reader.Reader{Run: exit}.Open(t.Context(), file)
		require.Error(t, err)
		assert.Equal(t, want, fault.CodeOf(documentFault(link.Errorf(link.Invalid, "%v", err))), err)
	}
}
