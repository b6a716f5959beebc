package server

import (
	"cmp"

	"openbot/examples/scripted"
	"openbot/gateway/coworkers/mcpserver"
	"openbot/gateway/ops/idempotency"
	"openbot/handlers"
	"openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/auth/scim"
	"openbot/handlers/chat"
	"openbot/handlers/settings"
	adminviews "openbot/views/admin"
	chatviews "openbot/views/chat"
)

// newRoutes gives each group of handlers the parts that it calls.
func newRoutes(o Options, core Core, c Coworkers, s SignIn, t tools, keys *idempotency.Keys) *handlers.Router {
	store := core.Store
	desktops := core.Computers
	callers := handlers.Callers{Vault: core.Vault, Roster: c.Roster, Channels: c.Channels}
	signIn := handlers.SignIn{Sessions: s.Sessions, Providers: s.Providers, Tokens: s.Tokens}
	wheel := chat.Wheel{Callers: callers, Wheels: desktops.Wheels, Inputs: desktops.Inputs}
	rewinder := handlers.Rewinder{Callers: callers, Rewinds: desktops.Rewinds}
	intake := handlers.NewIntake(core.Disk, int(o.Operations.MessagesPerMinute))
	diskUse := handlers.Disk{Reserve: core.Disk, Limits: diskLimits(o)}
	draining := core.Replicas.Draining().Done()
	mcp := mcpserver.New(mcpserver.Config{
		Gateway:   core.Gateway,
		Store:     store,
		Approvals: core.Approvals,
		PublicURL: o.URL,
		Patience:  o.MCP.ApprovalWait,
	})
	var tasks []chatviews.Task
	for _, task := range scripted.Tasks {
		tasks = append(tasks, chatviews.Task(task))
	}

	groups := []handlers.Group{
		signIn,
		scim.Server{Directory: s.Directory, PublicURL: o.URL, Tokens: s.Tokens},
		settings.Harness{Wheel: wheel, Screens: desktops.Screens, Endpoint: mcp},
		settings.OAuth{Sessions: s.Sessions, Tokens: s.Tokens, Roster: c.Roster},

		chat.Home{Callers: callers, Models: c.Models, Skills: c.Skills, Store: store, Tasks: tasks},
		chat.Channel{
			Callers:   callers,
			Store:     store,
			Approvals: core.Approvals,
			Wheels:    desktops.Wheels,
			Screens:   desktops.Screens,
			Files:     desktops.Files,
			Jobs:      t.jobs,
		},
		chat.Messages{Callers: callers, Turns: c.Turns, Files: desktops.Files, Router: c.Router, Intake: intake},
		chat.Dictation{Speech: c.Speech, Intake: intake},
		chat.Channels{Callers: callers},
		chat.Files{Callers: callers, Files: desktops.Files},
		chat.Previews{Callers: callers, Store: store, Files: desktops.Files, Documents: desktops.Documents},
		chat.GivenFiles{Channels: c.Channels},
		chat.Rewind{Rewinder: rewinder},
		wheel,
		chat.Inbox{Gateway: core.Gateway, Store: store, Approvals: core.Approvals, Webhooks: core.Webhooks},
		chat.Approval{Store: store, Approvals: core.Approvals, Turns: c.Turns, Intake: intake},
		admin.Replay{Store: store, Log: core.Audit},
		settings.Coworkers{Editor: c.Editor, Skills: c.Skills, Models: c.Models},
		settings.Callbacks{Roster: c.Roster, Callbacks: c.Callbacks},
		settings.Skills{Library: c.Skills},
		settings.Routines{Routines: c.Routines, Roster: c.Roster, ChatApps: c.ChatApps, PublicURL: o.URL},
		settings.Playbooks{Callers: callers, Playbooks: t.playbooks},
		chat.Documents{Knowledge: t.knowledge},

		settings.General{Directory: s.Directory, Tokens: s.Tokens},
		settings.Notifications{Notify: c.Notify},
		settings.Accounts{Accounts: core.Accounts, MCP: t.connectors},
		settings.Logins{Roster: c.Roster, Logins: desktops.Logins},
		settings.APIKeys{Roster: c.Roster, Keys: desktops.APIKeys},
		settings.Standing{Approvals: core.Approvals, Policy: core.Policy},
		settings.Memory{Memory: t.memory},

		admin.Overview{
			Store:     store,
			Policy:    core.Policy,
			Pauses:    core.Pauses,
			Roster:    c.Roster,
			Models:    c.Models,
			Computers: desktops.Admin,
			Disk:      diskUse,
		},
		admin.FirstJob{
			Callers: callers,
			Models:  c.Models,
			Policy:  core.Policy,
			Guard:   core.Guard,
			Logins:  desktops.Logins,
		},
		admin.Rules{
			Policy:  core.Policy,
			Audit:   core.Audit,
			Guard:   core.Guard,
			Drafter: c.Models.For("Drafting rules").Run,
		},
		admin.Audit{Store: store, Log: core.Audit},
		admin.Computers{Roster: c.Roster, Computers: desktops.Admin},
		admin.ChatApps{ChatApps: c.ChatApps},
		settings.ChatApps{ChatApps: c.ChatApps},
		handlers.Teams{ChatApps: c.ChatApps},
		admin.Credentials{Vault: core.Vault, Models: c.Models},
		admin.Model{Models: c.Models},
		admin.Speech{Speech: c.Speech},
		admin.Usage{Usage: c.Usage, Models: c.Models},
		admin.People{Directory: s.Directory, PublicURL: o.URL},
		admin.IdentityProviders{SignIn: signIn},
		admin.Connectors{MCP: t.connectors, Accounts: core.Accounts, Roster: c.Roster, Guard: core.Guard},
		admin.Sources{Knowledge: t.knowledge, Accounts: core.Accounts},
		admin.Components{Store: store, Components: t.components},
		chat.Shown{Store: store, Components: t.components},
		settings.Gallery{Components: t.components},
		admin.Handoffs{Handoffs: t.handoffs, Store: store},

		api.Resources{
			api.Health{Store: store, Draining: draining},
			api.Account{Directory: s.Directory, Tokens: s.Tokens},
			api.People{Directory: s.Directory},
			api.Providers{Providers: s.Providers, Tokens: s.Tokens},
			api.Coworkers{Editor: c.Editor},
			api.Skills{Library: c.Skills},
			api.Channels{Callers: callers},
			api.Turns{Channels: c.Channels, Turns: c.Turns, Router: c.Router, Intake: intake},
			api.GivenFiles{Channels: c.Channels},
			api.Tools{Callers: callers, Gateway: core.Gateway},
			api.Callbacks{Roster: c.Roster, Turns: c.Turns, Callbacks: c.Callbacks},
			api.Workspace{Callers: callers, Wheels: desktops.Wheels, Files: desktops.Files},
			api.Rewind{Rewinder: rewinder},
			api.Approvals{Gateway: core.Gateway, Approvals: core.Approvals},
			api.Standing{Approvals: core.Approvals, Policy: core.Policy},
			api.Logins{Logins: desktops.Logins},
			api.Keys{Keys: desktops.APIKeys},
			api.Routines{Routines: c.Routines, PublicURL: o.URL},
			api.Handoffs{Handoffs: t.handoffs},
			api.Playbooks{Playbooks: t.playbooks},
			api.Sources{Knowledge: t.knowledge},
			api.Memories{Memory: t.memory},
			api.Components{Components: t.components},
			api.Connectors{MCP: t.connectors, Roster: c.Roster},
			api.Policy{Keeper: core.Policy},
			api.Pauses{Pauses: core.Pauses},
			api.Audit{Log: core.Audit},
			api.Computers{Computers: desktops.Admin},
			api.Credentials{Vault: core.Vault, Models: c.Models},
			api.Model{Models: c.Models},
			api.Usage{Book: c.Usage},
		},
	}
	if token := o.Operations.MetricsToken; token != "" {
		groups = append(groups, handlers.Metrics{
			Token:   token,
			Metrics: core.Telemetry.Metrics,
			Store:   store,
			Disk:    diskUse,
		})
	}
	return handlers.New(handlers.Config{
		Sessions:    s.Sessions,
		Providers:   s.Providers,
		Idempotency: keys,
		Product:     o.Tenant.ProductName,
		Theme:       o.Tenant.Theme,
		Draining:    draining,
	}, groups...)
}

func diskLimits(o Options) adminviews.DiskLimits {
	limits := adminviews.DiskLimits{
		Reserve:     int64(o.Operations.DiskReserveBytes),
		Workspace:   int64(o.Computers.QuotaBytes),
		Profile:     int64(o.Computers.ProfileBytes),
		PictureDays: cmp.Or(int(o.Rules.PictureDays), 30),
	}
	if days := o.Rules.RetentionDays; days != nil {
		limits.RetentionDays = int(*days)
		limits.PictureDays = min(limits.PictureDays, int(*days))
	}
	return limits
}
