package builtin_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/builtin"
)

func TestTheBackupTakesOverWhileTheFirstIsDown(t *testing.T) {
	config := deployment(t)
	events := strings.ReplaceAll(strings.Join(replies["openai"], "\n"), "computer_select", "check_connection")
	backup := serve(t, stream(strings.Split(events, "\n")...))
	admins := open(t, config)
	choice := builtin.Choice{Provider: "compatible", BaseURL: backup.URL, Key: "backup-key", Model: "spare"}
	require.NoError(t, admins.AddOther(t.Context(), admin, choice))
	require.NoError(t, admins.SetBackup(t.Context(), admin, "spare", true))
	assert.ErrorContains(t, admins.SetBackup(t.Context(), admin, "absent", true), "not one of")

	for name, failure := range map[string]http.HandlerFunc{
		"overloaded": status(529, ""),
		"no credit":  status(402, ""),
		"hung up":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"broke off":  stream(replies["anthropic"][:3]...),
	} {
		first := serve(t, failure)
		models := open(t, at(config, "anthropic", first.URL))
		result := mustReply(t, models, asked("Hi"))
		assert.Len(t, result.Pending, 1, name)
		assert.Contains(t, string(storedJSON(t, result.Messages)), "m1 was not answering, so spare took over", name)
		assert.Equal(t, "spare", result.Usage[len(result.Usage)-1].Model)
		assert.Equal(t, "Bearer backup-key", backup.last().header.Get("Authorization"))

		tried := len(first.seen())
		assert.LessOrEqual(t, tried, 2, name)
		assert.NotContains(t, string(storedJSON(t, mustReply(t, models, asked("Hi")).Messages)), "took over")
		assert.Len(t, first.seen(), tried, "the next step does not wait for it again")
	}

	called := len(backup.seen())
	for want, failure := range map[string]http.HandlerFunc{
		"did not accept the key": status(401, ""),
		"broke off":              stream(replies["anthropic"][:8]...),
	} {
		_, err := reply(t, open(t, at(config, "anthropic", serve(t, failure).URL)), asked("Hi"))
		assert.ErrorContains(t, err, want)
	}
	assert.Len(t, backup.seen(), called, "neither a wrong key nor half an answer is covered up")
}

func TestAChannelsModelComesBeforeTheCoworkers(t *testing.T) {
	events := strings.ReplaceAll(strings.Join(replies["openai"], "\n"), "computer_select", "check_connection")
	other := serve(t, stream(strings.Split(events, "\n")...))
	config := at(deployment(t), "anthropic", serve(t, stream(replies["anthropic"]...)).URL)
	models := open(t, config)
	choice := builtin.Choice{Provider: "compatible", BaseURL: other.URL, Model: "chosen"}
	require.NoError(t, models.AddOther(t.Context(), admin, choice))
	_, err := config.Store.Pool.Exec(t.Context(), `
		INSERT INTO bots (id, name, title, role_description, avatar_seed, origin)
		VALUES ('desk', '', '', '', '', 'demo');
		INSERT INTO channels (id, name, owner_id) SELECT unnest('{inside,outside}'::text[]), '', 'dev-local-user';
		INSERT INTO threads (id, channel_id, person_id, bot_id) SELECT id, id, owner_id, 'desk' FROM channels;
		INSERT INTO channel_models VALUES ('inside', 'chosen')`)
	require.NoError(t, err)
	for thread, want := range map[string]string{"inside": "chosen", "outside": "own"} {
		in := asked("Hi")
		in.ThreadID = thread
		in.Model = "own"
		assert.Equal(t, want, mustReply(t, models, in).Usage[0].Model)
	}
}
