package roster_test

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// setUp gives a roster in which the user "owner" has the private coworker "mine", and "other" has none.
func setUp(t *testing.T) (*roster.Roster, *db.Store) {
	store := dbtest.New(t)
	_, err := store.Pool.Exec(t.Context(), `
		INSERT INTO people (id, email, name, role) VALUES ('owner', 'owner@example.com', '', 'user'), ('other', 'other@example.com', '', 'user');
		INSERT INTO bots (id, name, title, role_description, avatar_seed, origin, owner_id, public) VALUES ('mine', '', '', '', '', 'person', 'owner', false)`)
	require.NoError(t, err)
	return roster.New(store, audittest.New(t, store)), store
}

func ids(t *testing.T, r *roster.Roster, person string) (ids []string) {
	coworkers, err := r.List(t.Context(), person)
	require.NoError(t, err)
	for _, coworker := range coworkers {
		ids = append(ids, coworker.ID)
	}
	return ids
}

func pack(agents ...tenant.Coworker) *tenant.Package { return &tenant.Package{Coworkers: agents} }

func TestAPrivateCoworkerIsItsOwnersAndTheAdministrators(t *testing.T) {
	r, _ := setUp(t)
	assert.Equal(t, []string{"mine"}, ids(t, r, "owner"))
	assert.Equal(t, []string{"mine"}, ids(t, r, db.LocalAdmin))
	assert.Empty(t, ids(t, r, "other"))
	for _, id := range []string{"mine", "missing", "../x", "\x00\xff"} {
		_, err := r.Get(t.Context(), "other", id)
		assert.Equal(t, fault.NotFound, fault.CodeOf(err), id)
	}
}

func TestSyncUpdatesRetiresAndBringsBack(t *testing.T) {
	r, _ := setUp(t)
	ctx := t.Context()
	require.NoError(t,
		r.Sync(ctx, "here", pack(tenant.Coworker{ID: "z"}, tenant.Coworker{ID: "a"}), tenant.Coworker{ID: "demo"}))
	assert.Equal(t, []string{"demo", "z", "a"}, ids(t, r, "other"))
	_, err := r.SetComputer(ctx, db.LocalAdmin, "a", roster.Computer{FullBrowser: true})
	require.NoError(t, err)

	require.NoError(t, r.Sync(ctx, "here", pack(tenant.Coworker{ID: "a", Name: "Renamed"})))
	assert.Equal(t, []string{"a"}, ids(t, r, "other"))
	coworker, err := r.Get(ctx, "other", "a")
	require.NoError(t, err)
	assert.Equal(t, "Renamed", coworker.Name)
	assert.True(t, coworker.FullBrowser)

	require.NoError(t, r.Sync(ctx, "here", pack(tenant.Coworker{ID: "z"}), tenant.Coworker{ID: "demo"}))
	assert.Equal(t, []string{"demo", "z"}, ids(t, r, "other"))
	assert.Contains(t, ids(t, r, "owner"), "mine")
}

func TestAClashWithAPersonsCoworkerChangesNothing(t *testing.T) {
	r, _ := setUp(t)
	err := r.Sync(t.Context(), "here", pack(tenant.Coworker{ID: "new"}, tenant.Coworker{ID: "mine"}))
	assert.ErrorContains(t, err, `"mine"`)
	assert.Empty(t, ids(t, r, "other"))
}

func TestOnlyAnAdministratorChangesAComputerAndItIsRecorded(t *testing.T) {
	r, store := setUp(t)
	_, err := r.SetComputer(t.Context(), "owner", "mine", roster.Computer{Shared: true})
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	coworker, err := r.SetComputer(t.Context(), db.LocalAdmin, "mine", roster.Computer{Shared: true})
	require.NoError(t, err)
	assert.True(t, coworker.SharedComputer)
	var actors []string
	require.NoError(t, store.Pool.QueryRow(t.Context(),
		`SELECT array_agg(actor_id) FROM audit_events WHERE event_type = 'bot.updated'`).Scan(&actors))
	assert.Equal(t, []string{db.LocalAdmin}, actors)
}

func TestAnExportedCoworkerRoundTrips(t *testing.T) {
	r, store := setUp(t)
	ctx := t.Context()
	owner := db.Person{ID: "owner"}
	skill := tenant.Skill{Slug: "find-it", Title: "Find", Summary: "Finds.", Instructions: "Search.", Tools: []string{}}
	require.NoError(t, r.Sync(ctx, "here", &tenant.Package{Skills: []tenant.Skill{skill}}))
	_, err := store.Pool.Exec(ctx, `INSERT INTO bot_skills (bot_id, slug) VALUES ('mine', 'find-it')`)
	require.NoError(t, err)
	files := fstest.MapFS{
		"brand.yaml":     {Data: []byte("tenant: {id: a, product_name: A}")},
		"agents.yaml":    {Data: []byte("agents: []")},
		"channels.yaml":  {Data: []byte("channels: []")},
		"knowledge.yaml": {Data: []byte("sources: []")},
		"model.yaml":     {Data: []byte("model: {provider: openai, credential_secret_ref: k, default_model: m}")},
		"skills.yaml":    {Data: []byte("skills: [{slug: find-it, title: Find, summary: Finds., instructions: Search.}]")},
	}
	rapid.Check(t, func(t *rapid.T) {
		awkward := rapid.StringOfN(rapid.RuneFrom([]rune("a é😀\u00a0\u200b\x1b'\"\\${}#:-\t\n")), 0, 12, -1)
		text := func() string { return "x" + awkward.Draw(t, "text") + "x" }
		coworker := db.Coworker{
			ID: "mine", OwnerID: &owner.ID, Name: text(), Title: text(), RoleDescription: text(), SystemPrompt: text(),
			AvatarSeed: "seed", Endpoint: "https://agent.example/run?a=b", EndpointHost: "agent.example:443",
			Withheld: []string{"shell"}, Public: rapid.Bool().Draw(t, "public"),
			SharedComputer: true, FullBrowser: true,
		}
		file, err := r.Export(ctx, owner, coworker)
		require.NoError(t, err)
		files["agents/copy.yaml"] = &fstest.MapFile{Data: bytes.Replace(file, []byte("mine"), []byte("copy"), 1)}
		loaded, err := tenant.Load(files, func(string) (string, bool) { return "", false })
		require.NoError(t, err)
		require.NoError(t, r.Sync(ctx, "here", loaded))
		back, err := r.Get(ctx, db.LocalAdmin, "copy")
		require.NoError(t, err)
		coworker.ID = "copy"
		coworker.OwnerID = nil
		coworker.EndpointHost = ""
		coworker.Origin = "package"
		coworker.CreatedAt = back.CreatedAt
		require.Equal(t, coworker, back)
		require.Equal(t, []string{"find-it"}, loaded.Coworkers[0].Skills)
	})
}
