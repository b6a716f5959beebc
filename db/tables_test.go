package db_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
)

func TestTablesLeftByAnEarlierVersionStayOutOfBackups(t *testing.T) {
	store := dbtest.New(t)
	before, err := store.Tables(t.Context())
	require.NoError(t, err)
	_, err = store.Pool.Exec(t.Context(), "CREATE TABLE river_job (id bigserial); CREATE TABLE river_migration (line text)")
	require.NoError(t, err)
	after, err := store.Tables(t.Context())
	require.NoError(t, err)
	assert.Equal(t, before, after)
}
