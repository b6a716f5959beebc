package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItLinksNothingOfTheServer(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	assert.Contains(t, string(packages), "openbot/computers/inside\n")
	assert.NotRegexp(t, `(?m)^openbot/(gateway|db|handlers|views|static|examples|cmd/openbot)`, string(packages))
	assert.NotRegexp(t, `docker/docker|k8s\.io|jackc/pgx|labstack/echo|cel-go|a-h/templ`, string(packages))
}
