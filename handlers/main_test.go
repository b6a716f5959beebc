package handlers_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db"
	"openbot/db/dbtest"
	"openbot/examples/practice"
	"openbot/examples/scripted"
	"openbot/gateway/approvals"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/tools/computer/jobs"
	"openbot/gateway/tools/escalation"
	"openbot/handlers"
	"openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/chat"
	"openbot/handlers/handlertest"
	"openbot/handlers/settings"
	chatviews "openbot/views/chat"
)

func TestMain(m *testing.M) { computertest.Main(func() { dbtest.Main(m) }) }

// markup is text that would do harm if a page took it for HTML.
const markup = `<img src=x onerror="alert(1)">`

// product is the real parts behind the pages, with the scripted agent as the coworker "demo".
type product struct {
	*handlertest.Site
	t       *testing.T
	store   *db.Store
	gateway *gatewaytest.Gateway
	callers handlers.Callers
}

func newProduct(t *testing.T) product {
	ctx, store := t.Context(), dbtest.New(t)
	g := gatewaytest.New(t, store)
	guard, err := egress.New(ctx, store, g.Audit, egress.Config{})
	require.NoError(t, err)
	site := httptest.NewServer(practice.New())
	agent := httptest.NewServer(scripted.Agent{})
	t.Cleanup(site.Close)
	t.Cleanup(agent.Close)
	guard.Alias(practice.Host, site.Listener.Addr().String())

	desktop := desktoptest.New(t, g, guard, computers.Settings{})
	g.Register(escalation.Family())

	coworkers := roster.New(store, g.Audit)
	require.NoError(t, coworkers.Sync(ctx, "test", &tenant.Package{
		Coworkers: []tenant.Coworker{
			{ID: "inside", Name: "Inside " + markup, Title: markup, RoleDescription: markup, SystemPrompt: "Be brief."},
		},
		Channels: []tenant.Channel{
			{ID: "desk", Name: "Desk " + markup, Description: markup, PermittedCoworkers: []string{"inside"}},
		},
	}, tenant.Coworker{
		ID: "demo", Name: "Demo", Title: "Scripted", RoleDescription: "Follows steps.", Endpoint: agent.URL,
	}))
	callers := handlers.Callers{Vault: g.Vault, Roster: coworkers, Channels: channels.New(store, coworkers)}
	models, err := builtin.New(builtin.Config{
		Store: store, Audit: g.Audit, Vault: g.Vault, Client: guard.ProviderClient(),
	})
	require.NoError(t, err)
	work := turns.New(turns.Config{
		Store: store, Channels: callers.Channels, Gateway: g.Gateway, Audit: g.Audit, Vault: g.Vault,
		Approvals: g.Approvals, Pauses: g.Pauses, Disk: g.Disk, Telemetry: g.Telemetry, Builtin: models.Run,
		Client: agent.Client(),
	})

	library := skills.Library{Store: store, Audit: g.Audit}
	router := routing.Router{Vault: g.Vault, Pauses: g.Pauses, Store: store, Audit: g.Audit, Roster: coworkers,
		HasModel: func(context.Context) bool {
			return false
		}}
	editor := &roster.Editor{Roster: coworkers, Vault: g.Vault, Gateway: g.Gateway, Guard: guard}

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, run := range []func(context.Context) error{work.Run, g.Approvals.Run} {
		running.Go(func() { assert.NoError(t, run(ctx)) })
	}
	return product{t: t, store: store, gateway: g, callers: callers, Site: handlertest.New(t, store,
		chat.Home{Store: store, Callers: callers, Models: models, Skills: library, Tasks: []chatviews.Task{{Title: "Greet", Text: "say hello"}}},
		chat.Channel{
			Callers: callers, Store: store, Approvals: g.Approvals, Wheels: desktop.Wheels, Screens: desktop.Screens,
			Files: desktop.Files, Jobs: jobs.New(jobs.Config{Store: store, Replicas: g.Replicas}),
		},
		chat.Messages{Callers: callers, Turns: work, Files: desktop.Files, Router: router},
		chat.Channels{Callers: callers},
		settings.Skills{Library: library},
		settings.Coworkers{Editor: editor, Skills: library, Models: models},
		chat.Files{Callers: callers, Files: desktop.Files},
		chat.Wheel{Callers: callers, Wheels: desktop.Wheels, Inputs: desktop.Inputs},
		chat.Inbox{
			Gateway: g.Gateway, Store: store, Approvals: g.Approvals,
			Webhooks: &approvals.Webhooks{Approvals: g.Approvals, Client: agent.Client()},
		},
		settings.Logins{Roster: coworkers, Logins: desktop.Logins},
		settings.APIKeys{Roster: coworkers, Keys: desktop.APIKeys},
		admin.Replay{Store: store, Log: g.Audit},
		admin.Overview{
			Store: g.Store, Policy: g.Policy, Pauses: g.Pauses, Roster: coworkers, Models: models,
			Computers: desktop.Admin,
		},
		admin.Rules{Policy: g.Policy, Audit: g.Audit, Guard: guard},
		admin.Audit{Store: store, Log: g.Audit},
		admin.Computers{Roster: coworkers, Computers: desktop.Admin},
		admin.Credentials{Vault: g.Vault, Models: models},
		admin.Model{Models: models},
		api.Resources{
			api.Health{Store: store},
			api.Channels{Callers: callers},
			api.Turns{Channels: callers.Channels, Turns: work, Router: router},
			api.Skills{Library: library},
			api.Coworkers{Editor: editor},
			api.Tools{Callers: callers, Gateway: g.Gateway},
			api.Workspace{Callers: callers, Wheels: desktop.Wheels, Files: desktop.Files},
			api.Approvals{Gateway: g.Gateway, Approvals: g.Approvals},
			api.Logins{Logins: desktop.Logins},
			api.Keys{Keys: desktop.APIKeys},
			api.Policy{Keeper: g.Policy},
			api.Pauses{Pauses: g.Pauses},
			api.Audit{Log: g.Audit},
			api.Computers{Computers: desktop.Admin},
			api.Credentials{Vault: g.Vault, Models: models},
			api.Model{Models: models},
		},
	)}
}

// begin starts a channel with the demo's coworker as the home page does, and returns the path of its page.
func (p product) begin(who handlertest.Client, text string) string {
	p.t.Helper()
	response := who.Post("/channel/new", url.Values{"agent": {"demo"}, "text": {text}})
	require.Equal(p.t, http.StatusSeeOther, response.Status, response.Body)
	return response.Header.Get("Location")
}

// watch follows a channel from its start.
func (p product) watch(who handlertest.Client, channel string) *handlertest.Stream {
	return who.Live(channel+"/live", "0")
}

// waiting returns the one request in the person's inbox, once there is one.
func (p product) waiting(who handlertest.Client) (id string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		ids, _ := p.gateway.Approvals.InboxIDs(p.t.Context(), who.Person)
		if len(ids) == 1 {
			id = ids[0]
		}
		return id != ""
	}, time.Minute, 10*time.Millisecond)
	return id
}

func (p product) exec(sql string, args ...any) {
	p.t.Helper()
	_, err := p.store.Pool.Exec(p.t.Context(), sql, args...)
	require.NoError(p.t, err)
}

// from makes the client a browser that has a page open.
func (p product) from(who handlertest.Client, page string) handlertest.Client {
	return who.With("Accept", "text/html").With("Referer", p.URL+page)
}

func byHTMX(who handlertest.Client) handlertest.Client { return who.With("HX-Request", "true") }
