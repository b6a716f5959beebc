package vault

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
)

// unsealed are the binary columns that hold hashes, pictures and documents as they are.
var unsealed = strings.Fields(`
	audit_events.content_hash audit_events.mac audit_contents.salt audit_pictures.jpeg audit_seals.leaves audit_seals.frontier
	sessions.token_hash sign_in_attempts.browser_hash scim_token.token_hash callback_tokens.token_hash
	sessions.grant_hash sessions.family_hash mcp_clients.secret_hash chat_link_codes.hash
	item_images.data approvals.result knowledge_trees.tree knowledge_uploads.content
	given_file_parts.data given_file_previews.preview
	workspace_chunks.data workspace_files.path_hash checkpoint_changes.path_hash`)

func TestEveryBinaryColumnIsRotatedOrKnownNotToBeSealed(t *testing.T) {
	tables, err := dbtest.New(t).Tables(t.Context())
	require.NoError(t, err)
	var binary []string
	for _, table := range tables {
		for _, column := range table.Binary {
			binary = append(binary, table.Name+"."+column)
		}
	}
	listed := slices.Clone(unsealed)
	for _, c := range sealedColumns {
		listed = append(listed, c.table+"."+c.column)
	}
	assert.ElementsMatch(t, binary, listed, "add a column that Seal fills to sealedColumns, and any other to unsealed")
}

func TestARotationChangesAllOrNothingAndKeepsTheRoot(t *testing.T) {
	ctx := t.Context()
	store := dbtest.New(t)
	old := Key{1}
	next := Key{2}
	auditLog := audittest.New(t, store)
	root, err := Unlock(ctx, store.Queries, old)
	require.NoError(t, err)
	require.NoError(t, store.Define(ctx, `
		INSERT INTO credentials (id, kind, provider, key_id, owner_id, metadata) SELECT n, 'model', n, '', '', '{}' FROM generate_series(0, 250) n;
		INSERT INTO credential_secrets VALUES ('0', 'damaged')`))
	_, err = store.Pool.Exec(ctx, "INSERT INTO credential_secrets SELECT n::text, "+
		"sealed FROM unnest($1::bytea[]) WITH ORDINALITY AS s (sealed, n)", sealedUnder(old, 250))
	require.NoError(t, err)

	require.NoError(t, store.Define(ctx, "ALTER TABLE routines RENAME TO away"))
	_, err = Rekey(ctx, store, auditLog, old, next)
	require.ErrorContains(t, err, "routines")
	require.NoError(t, store.Define(ctx, "ALTER TABLE away RENAME TO routines"))
	_, err = Rekey(ctx, store, auditLog, next, Key{3})
	require.ErrorIs(t, err, ErrWrongKey)

	done, err := Rekey(ctx, store, auditLog, old, next)
	require.NoError(t, err)
	assert.Equal(t, Rotation{Resealed: 251, Damaged: 1}, done)
	kept, err := Unlock(ctx, store.Queries, next)
	require.NoError(t, err)
	assert.Equal(t, root, kept)
	_, err = Unlock(ctx, store.Queries, old)
	assert.ErrorIs(t, err, ErrWrongKey)
	v, err := New(ctx, store, auditLog, next)
	require.NoError(t, err)
	assert.True(t, v.For("").Holds("secret number 250."))
}

func sealedUnder(key Key, count int) (sealed [][]byte) {
	for n := 1; n <= count; n++ {
		sealed = append(sealed, key.cipher().Seal(nil, nil,
			fmt.Appendf(nil, `{"value": "secret number %d."}`, n), fmt.Append(nil, "credential ", n)))
	}
	return sealed
}
