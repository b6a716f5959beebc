package erasure

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// impersonal are the tables that hold nothing of any one person. An attempt to sign in lasts a quarter of an hour.
var impersonal = strings.Fields(`
	deployment tenant vault_proof package_channels channel_bots bot_skills handoff_grants
	chat_apps audit_seals audit_tallies audit_unsealed
	identity_providers allowed_domains scim_token sign_in_attempts
	model_choices other_models channel_models model_contexts model_prices usage_caps usage_months transcription
	oauth_clients mcp_clients mcp_tools mcp_grants components component_revisions
	knowledge_trees knowledge_documents knowledge_uploads knowledge_passages knowledge_words knowledge_embedding`)

var namesAPerson = regexp.MustCompile(`person|owner|actor|author|email|_by$|^(thread|run|item)_id$`)

func TestEveryTableIsHeldOfAPersonOrKnownNotToBe(t *testing.T) {
	tables, err := dbtest.New(t).Tables(t.Context())
	require.NoError(t, err)
	listed := slices.Clone(impersonal)
	for _, h := range personalTables {
		listed = append(listed, h.table)
	}
	var names []string
	for _, table := range tables {
		names = append(names, table.Name)
		if slices.Contains(impersonal, table.Name) {
			assert.NotContains(t, table.Needs, "people", table.Name)
			assert.False(t, slices.ContainsFunc(table.Columns, namesAPerson.MatchString),
				"%s names a person or their work", table.Name)
		}
	}
	assert.ElementsMatch(t, names, listed, "say in held which rows of a table are a person's, or list it as impersonal")
}

func TestEveryConditionAndErasureFitsTheSchema(t *testing.T) {
	store := dbtest.New(t)
	statements := append(eraseStatements(), binaries...)
	for _, h := range personalTables {
		statements = append(statements, "SELECT FROM "+h.table+" WHERE "+h.where)
	}
	for _, statement := range statements {
		_, err := store.Pool.Exec(t.Context(), statement, db.LocalAdmin)
		assert.NoError(t, err, statement)
	}
}
