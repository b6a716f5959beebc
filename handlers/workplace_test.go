package handlers_test

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/tenant"
)

func TestACoworkerIsMadeCopiedHiddenAndExported(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	role := "Costs ${PRICE}: \"a\" # b\n" + markup
	form := url.Values{"name": {"Scout"}, "role": {role}, "type": {"built-in"}, "model": {"small"}}
	refused := p.User.Post("/agents", form)
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.Body, `value="Scout"`)
	form.Set("title", "Scouting")
	at := p.User.Post("/agents", form).Header.Get("Location")
	for _, path := range []string{at, at + "/edit", "/agents"} {
		assert.Contains(t, p.User.Get(path).Body, "Scout", path)
		assert.NotContains(t, p.User.Get(path).Body, markup, path)
	}

	files := fstest.MapFS{"agents/scout.yaml": {Data: []byte(p.User.Get(at + "/export").Body)}}
	for _, name := range []string{"brand.yaml", "agents.yaml", "channels.yaml", "model.yaml", "knowledge.yaml"} {
		data, err := fs.ReadFile(examples.Tenant(), name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	pack, err := tenant.Load(files, func(string) (string, bool) { return "", false })
	require.NoError(t, err)
	exported := pack.Coworkers[len(pack.Coworkers)-1]
	assert.Equal(t, []string{role, "small"}, []string{exported.RoleDescription, exported.Model})
	assert.Len(t, exported.Withheld, len(p.gateway.Families()))
	pack.Coworkers = append(pack.Coworkers, tenant.Coworker{
		ID: "inside", Name: "Inside", Title: "T", RoleDescription: "R", SystemPrompt: "Be brief.",
	})
	require.NoError(t, p.callers.Roster.Sync(t.Context(), "test", pack, tenant.Coworker{ID: "demo", Name: "Demo"}))

	assert.Equal(t, http.StatusForbidden, p.Admin.Do("PATCH", "/api/agents/inside", `{"name": "Mine"}`).Status)
	copied := p.User.Do("POST", "/api/agents/inside/duplicate", "").JSON()
	assert.Equal(t, []any{"private", "Be brief.", true}, []any{copied["visibility"], copied["systemPrompt"], copied["canManage"]})
	p.User.Do("POST", "/api/agents/inside/hide", "")
	assert.NotContains(t, p.User.Get("/api/agents").Body, `"id":"inside"`)
	assert.Contains(t, p.User.Get("/api/agents?hidden=true").Body, `"id":"inside"`)
	assert.Contains(t, p.Admin.Get("/api/agents").Body, `"id":"inside"`)

	for _, wrong := range []string{`"endpoint": "file:///a"`, `"endpoint": "http://a:b@127.0.0.1"`, `"endpoint": "` + p.URL + `"`,
		`"withheld": ["x"]`,
		`"skills": ["none"]`, `"visibility": "all"`, `"name": "` + strings.Repeat("é", 81) + `"`, `"name": "a\u0000"`} {
		assert.Equal(t, http.StatusBadRequest,
			p.User.Do("PATCH", fmt.Sprint("/api/agents/", copied["id"]), "{"+wrong+"}").Status, wrong)
	}
}

func TestASkillReachesOnlyThoseWhoMayUseIt(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	skill := func(slug, more string) string {
		return fmt.Sprintf(`{"slug": %q, "title": "T", "instructions": "Do %[1]s well."%s}`, slug, more)
	}
	assert.Equal(t, http.StatusForbidden, p.User.Do("POST", "/api/skills", skill("all", `, "global": true`)).Status)
	assert.Equal(t, http.StatusBadRequest,
		p.User.Do("POST", "/api/skills", skill("all", `, "tools": ["no/such"]`)).Status)
	p.Admin.Do("POST", "/api/skills", skill("all", `, "global": true`))
	p.Admin.Do("POST", "/api/skills", skill("own", ""))
	assert.Equal(t, http.StatusConflict, p.User.Do("POST", "/api/skills", skill("own", "")).Status)
	assert.Equal(t, http.StatusForbidden, p.User.Do("DELETE", "/api/skills/all", "").Status)
	assert.Equal(t, http.StatusBadRequest,
		p.User.Do("POST", "/api/agents",
			`{"name": "a", "title": "a", "roleDescription": "a", "skills": ["own"]}`).Status)

	history := func(text string) string {
		return p.User.Get("/api/channels/" + strings.TrimPrefix(p.begin(p.User, text), "/channel/") + "/messages").Body
	}
	assert.Contains(t, history("/all now"), "Do all well.")
	assert.NotContains(t, history("/own now"), "Do own well.")

	// A person's slug outlasts a package's, and the package's coworker does not hand it out.
	require.NoError(t, p.callers.Roster.Sync(t.Context(), "test", &tenant.Package{
		Skills: []tenant.Skill{{Slug: "own", Instructions: "Packaged."}},
	},
		tenant.Coworker{ID: "demo", Name: "Demo", Skills: []string{"own"}}))
	assert.Contains(t, p.Admin.Get("/api/skills/own").Body, "Do own well.")
	assert.NotContains(t, history("/own now"), "Do own well.")
}

func TestChannelsArePinnedArchivedRenamedAndFound(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	old := p.begin(p.User, "say 100% of "+markup)
	recent := p.begin(p.User, "say 1000 of them")
	require.Eventually(t, func() bool {
		return strings.Count(p.User.Get("/api/channels").Body, `"status":"idle"`) == 2
	}, time.Minute, 10*time.Millisecond)
	p.User.Post(old+"/details", url.Values{"pinned": {"true"}, "title": {"Quarterly plan"}})
	assert.Equal(t, "Quarterly plan",
		p.User.Get("/api/channels").JSON()["channels"].([]any)[0].(map[string]any)["title"])
	assert.Contains(t, p.User.Get("/channels?q=PLAN+quarter").Body, "Quarterly plan</strong>")
	found := p.User.Get("/channels?q=100%25").Body
	assert.Contains(t, found, old+"?before=")
	assert.NotContains(t, found, recent+"?before=")
	assert.NotContains(t, found, markup)

	p.User.Post(old+"/details", url.Values{"archived": {"true"}})
	assert.NotContains(t, p.User.Get("/").Body, old)
	p.User.Post(old+"/messages", url.Values{"text": {"say again"}})
	assert.Contains(t, p.User.Get("/").Body, old)

	p.exec("UPDATE package_channels SET allowed_groups = '{Finance}'")
	assert.Equal(t, http.StatusNotFound, p.User.Post("/channel/open", url.Values{"id": {"desk"}}).Status)
	p.exec("UPDATE people SET groups = '{finance}'")
	assert.Equal(t, http.StatusSeeOther, p.User.Post("/channel/open", url.Values{"id": {"desk"}}).Status)
}

func TestRoutingTrustsTheModelOnlyWhenItIsSure(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	p.exec(`INSERT INTO mcp_servers (id, title, url, auth, credential_id, listed_by) VALUES ('wiki', 'Team Wiki', '', 'none', '', 'user');
		INSERT INTO mcp_tools (server_id, name, definition, digest) VALUES ('wiki', 'find', '{}', '');
		INSERT INTO mcp_grants (server_id, tool, bot_id, definition, digest) VALUES ('wiki', 'find', 'demo', '{}', '')`)
	for _, c := range []struct {
		text, answer, want string
		fallback           bool
	}{
		{"hello", "```json\n{\"agentId\": \"demo\", \"confidence\": 0.6}\n```", "demo", false},
		{"hello", `{"agentId": "demo", "confidence": 0.59}`, "inside", true},
		{"hello", `{"agentId": "unknown", "confidence": 1}`, "inside", true},
		{"Look in the Wiki.", "I cannot say.", "demo", true},
		{"Look in Wikipedia.", "I cannot say.", "inside", true},
		{"@demo hello", `{"agentId": "inside", "confidence": 1}`, "demo", false},
	} {
		router := routing.Router{Pauses: p.gateway.Pauses, Vault: p.gateway.Vault, Store: p.store, Audit: p.gateway.Audit,
			Roster: p.callers.Roster, HasModel: func(context.Context) bool { return true },
			Model: func(context.Context, agui.Input) iter.Seq2[agui.Event, error] {
				return agui.Read(strings.NewReader(fmt.Sprintf(`data: {"type":"RUN_STARTED"}`+"\n\n"+
					`data: {"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":%q}`+"\n\n"+
					`data: {"type":"RUN_FINISHED"}`+"\n\n", c.answer)))
			}}
		route, err := router.Route(t.Context(), p.User.Person.ID, c.text, "")
		require.NoError(t, err)
		assert.Equal(t, []any{c.want, c.fallback}, []any{route.CoworkerID, route.Fallback}, c)
	}
}

func TestTheModelThatRoutesGetsNoStoredSecret(t *testing.T) {
	t.Parallel()
	p := newProduct(t)
	p.gateway.Vault.MaskSupplied(p.User.Person.ID, "tr0ub4dor")
	var sent string
	router := routing.Router{Pauses: p.gateway.Pauses, Vault: p.gateway.Vault, Store: p.store, Audit: p.gateway.Audit, Roster: p.callers.Roster,
		HasModel: func(context.Context) bool { return true },
		Model: func(_ context.Context, input agui.Input) iter.Seq2[agui.Event, error] {
			sent = fmt.Sprint(input.Messages)
			return agui.Read(strings.NewReader(""))
		}}
	_, err := router.Route(t.Context(), p.User.Person.ID, "Sign in with tr0ub4dor", "")
	require.NoError(t, err)
	assert.Contains(t, sent, "Sign in with [REDACTED]")
}

func TestSearchesForgiveSpellingAndSayWhenThereIsMore(t *testing.T) {
	p := newProduct(t)
	channel := p.begin(p.User, "say The Wi-Fi at Königstraße costs 2,500")
	for _, query := range []string{"wifi", "KONIGSTRASSE+2500", "%22wifi+at%22"} {
		assert.Contains(t, p.User.Get("/channels?q="+query).Body, channel+"?before=", query)
	}
	assert.Contains(t, p.User.Get("/channels?q=wifi").Body, "<mark>Wi-Fi</mark>")
	assert.Contains(t, p.User.Get("/channels?q=%22at+wifi%22").Body, "Nothing was found")

	p.exec(`WITH made AS (
		INSERT INTO channels (id, name, title, owner_id) SELECT 'c' || n, 'Demo', 'Café', 'user' FROM generate_series(1, 51) n
		RETURNING id
	) INSERT INTO channel_members (channel_id, person_id) SELECT id, 'user' FROM made`)
	assert.Contains(t, p.User.Get("/channels?q=cafe").Body, "More than 50 channels match")
	assert.Equal(t, true, p.User.Get("/api/search?q=cafe").JSON()["more"])

	p.exec(`UPDATE bots SET title = 'Büro-Hilfe'`)
	assert.Contains(t, p.User.Get("/agents?q=burohilfe").Body, "Büro-Hilfe")
}
