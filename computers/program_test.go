package computers_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
)

func TestAProgramThatIsMissingOrOfAnotherVersionIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), computers.Program)
	assert.ErrorContains(t, computers.CheckProgram(path), path+", which is missing")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\necho v0.1\n"), 0o755))
	assert.ErrorContains(t, computers.CheckProgram(path), "of version v0.1")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\necho "+computers.Version+"\n"), 0o755))
	assert.NoError(t, computers.CheckProgram(path))
}
