package main

import (
	"openbot/examples/scripted"
	"openbot/gateway/idempotency"
	"openbot/handlers"
	"openbot/handlers/api"
	"openbot/views"
)

// routes wires each group of handlers to the parts that it calls.
func (a *app) routes() *handlers.Router {
	store := a.storage.Store
	g, callers := a.gateway, handlers.Callers{Vault: a.core.Vault, Roster: a.roster, Channels: a.channels}
	var tasks []views.Task
	for _, task := range scripted.Tasks {
		tasks = append(tasks, views.Task(task))
	}
	intake := handlers.NewIntake(a.core.Disk, int(a.Operations.MessagesPerMinute))
	draining := a.core.Replicas.Draining().Done()
	groups := []handlers.Group{
		handlers.Home{Callers: callers, Models: a.models, Skills: a.skills, Store: a.storage.Store, Tasks: tasks},
		handlers.Channel{Callers: callers, Store: store, Approvals: a.core.Approvals, Wheels: a.computers.Wheels, Screens: a.computers.Screens, Files: a.computers.Files},
		handlers.Messages{Callers: callers, Turns: a.turns, Files: a.computers.Files, Router: a.router, Intake: intake},
		handlers.Channels{Callers: callers},
		handlers.Files{Callers: callers, Files: a.computers.Files},
		handlers.Wheel{Callers: callers, Wheels: a.computers.Wheels, Inputs: a.computers.Inputs},
		handlers.Inbox{Gateway: g, Store: store, Approvals: a.core.Approvals, Webhooks: a.webhooks},
		handlers.Logins{Roster: a.roster, Logins: a.computers.Logins},
		handlers.Replay{Store: store, Log: a.core.Audit},
		handlers.Overview{Store: a.core.Store, Policy: a.core.Policy, Pauses: a.core.Pauses, Roster: a.roster, Models: a.models, Computers: a.computers.Admin, Disk: a.disk()},
		handlers.Policy{Keeper: a.core.Policy, Audit: a.core.Audit, Guard: a.guard},
		handlers.Audit{Store: store, Log: a.core.Audit},
		handlers.Computers{Roster: a.roster, Computers: a.computers.Admin},
		handlers.Credentials{Vault: a.core.Vault},
		handlers.Model{Models: a.models},
		append(a.api,
			api.Health{Store: store, Draining: draining},
			api.Channels{Callers: callers},
			api.Turns{Channels: a.channels, Turns: a.turns, Router: a.router, Intake: intake},
			api.Tools{Callers: callers, Gateway: g},
			api.Workspace{Callers: callers, Wheels: a.computers.Wheels, Files: a.computers.Files},
			api.Approvals{Gateway: g, Approvals: a.core.Approvals},
			api.Logins{Logins: a.computers.Logins},
			api.Policy{Keeper: a.core.Policy},
			api.Pauses{Pauses: a.core.Pauses},
			api.Audit{Log: a.core.Audit},
			api.Computers{Computers: a.computers.Admin},
			api.Credentials{Vault: a.core.Vault},
			api.Model{Models: a.models},
		),
	}
	keys := idempotency.New(store, a.core.Vault)
	a.services = append(a.services, keys.Run)
	config := handlers.Config{
		Sessions: a.signIn.Sessions, Providers: a.signIn.Providers, Idempotency: keys,
		Product: a.tenant.ProductName, Theme: a.tenant.Theme, Draining: draining,
	}
	return handlers.New(config, append(groups, a.groups...)...)
}
