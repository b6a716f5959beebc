//go:build containers || kube

package conformance

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/shell"
)

var key = computers.Key{Coworker: "../x", Person: "ann"}

// runOnce starts the shell, runs a command and stops it.
func runOnce(t *testing.T, d computers.Driver, line string) string {
	supervisor := computers.New(computers.Config{Driver: d, Gate: &computertest.Gate{}})
	defer supervisor.Close()
	conn, release, err := supervisor.Use(t.Context(), key, computers.Shell)
	require.NoError(t, err)
	defer release()
	exit, err := shell.Run.Call(t.Context(), conn, shell.Command{Line: line})
	require.NoError(t, err)
	return exit.Stdout + exit.Stderr
}

func packsIntoAnother(t *testing.T, from, to computers.Driver) {
	runOnce(t, from, "mkdir folder && echo kept >folder/note")
	var stream bytes.Buffer
	require.NoError(t, from.Pack(t.Context(), key, computers.Shell, &stream))
	require.NoError(t, to.Unpack(t.Context(), key, computers.Shell, bytes.NewReader(stream.Bytes())))
	assert.Equal(t, "kept\nmore\n", runOnce(t, to, "echo more >>folder/note && cat folder/note"))
	assert.ErrorContains(t, to.Unpack(t.Context(), key, computers.Shell, &stream), "exists")
}
