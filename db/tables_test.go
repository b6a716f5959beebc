package db_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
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

func TestABulkLoadPutsEveryIndexAndKeyBackAndChecksTheRows(t *testing.T) {
	ctx := t.Context()
	store := dbtest.New(t)
	tables, err := store.Tables(ctx)
	require.NoError(t, err)
	var names []string
	for _, table := range tables {
		names = append(names, table.Name)
	}
	definitions := func() []string {
		rows, _ := store.Pool.Query(ctx, `SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()
			UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1`)
		all, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return all
	}
	load := func(statement string) error {
		return store.Tx(ctx, func(q *db.Queries) error {
			return q.InBulk(ctx, names, func() error { return q.Define(ctx, statement) })
		})
	}
	before := definitions()

	require.NoError(t, load("SELECT"))
	assert.Equal(t, before, definitions())
	assert.ErrorContains(t, load("INSERT INTO hidden_bots (person_id, bot_id) VALUES ('nobody', 'none')"), "foreign key")
	assert.Equal(t, before, definitions())
}
