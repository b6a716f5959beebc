package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// Checking the source takes seconds, where compiling it all for another system takes minutes.
func TestBothProgramsTypeCheckForMacOS(t *testing.T) {
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes,
		Env:  append(os.Environ(), "GOOS=darwin", "CGO_ENABLED=0"),
	}
	programs, err := packages.Load(config, "openbot/cmd/openbot", "openbot/cmd/computer")
	require.NoError(t, err)
	require.Len(t, programs, 2)
	for each := range packages.Postorder(programs) {
		assert.Empty(t, each.Errors, each.PkgPath)
	}
}
