package config

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADollarInAnEnvFileLosesNothing(t *testing.T) {
	t.Parallel()
	variables, err := parseEnvironment(`ROOT=/srv` + "\n" + `A=${ROOT}/data` + "\n" + `B='pa$SWORD'` + "\n" + `C="pa\$SWORD"` + "\n" + `D=pa$word` + "\n" + `E=$PATH`)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"ROOT": "/srv", "A": "/srv/data", "B": "pa$SWORD", "C": "pa$SWORD", "D": "pa$word", "E": os.Getenv("PATH")}, variables)
	_, err = parseEnvironment("DATABASE_URL=postgres://me:pa$SWORD1@db/openbot")
	require.ErrorContains(t, err, "DATABASE_URL")
	assert.NotContains(t, err.Error(), "SWORD")
}
