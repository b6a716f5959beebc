package db_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
)

func TestAnUpgradeBringsStoredIndexesUpToDate(t *testing.T) {
	other, name := dbtest.New(t), "earlier_"+strings.ToLower(rand.Text())
	require.NoError(t, other.Define(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0"))
	config := other.Pool.Config()
	config.ConnConfig.Database = name
	released, err := db.OpenAt(t.Context(), config, 20)
	require.NoError(t, err)
	require.NoError(t, released.Define(t.Context(), `SET LOCAL session_replication_role = replica;
		INSERT INTO item_texts VALUES ('item', 'channel', now(), 'the wi-fi in zürich');
		INSERT INTO knowledge_sources VALUES ('source', 'upload', 'Office', '{}', '{all}', false, '');
		INSERT INTO knowledge_documents VALUES ('file', 'source', 'key', 'e-mail.md', '', '1', '1');
		INSERT INTO knowledge_passages (document_id, position, anchor, heading, text, words)
		VALUES ('file', 1, 'a', 'IT', '2,500 at Hauptstraße', '@source 2:1 500:2 hauptstraße:4');
		INSERT INTO audit_events (id, created_at, event_type) VALUES (1, now(), 'approval.declined');
		INSERT INTO audit_contents VALUES (1, '', '{"says": "Declined: Überweisung"}')`))
	released.Close()

	store, err := db.Open(t.Context(), config)
	require.NoError(t, err)
	defer store.Close()
	for query, want := range map[string]string{
		"SELECT folded FROM item_texts":                                   " the wifi in zurich ",
		"SELECT string_agg(word, ' ' ORDER BY word) FROM knowledge_words": "2 2500 500 @source acronymit email hauptstrass hauptstraße",
		"SELECT folded FROM audit_texts":                                  " approvaldeclined declined uberweisung ",
		"SELECT refused::text FROM audit_counts":                          "1",
	} {
		var got string
		require.NoError(t, store.Pool.QueryRow(t.Context(), query).Scan(&got), query)
		assert.Equal(t, want, got, query)
	}
}
