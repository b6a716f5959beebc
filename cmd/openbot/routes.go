package main

import (
	"openbot/examples/scripted"
	"openbot/gateway/idempotency"
	"openbot/handlers"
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
	groups := []handlers.Group{
		handlers.Home{Callers: callers, Models: a.models, Skills: a.skills, Store: a.storage.Store, Tasks: tasks},
		handlers.Channel{Callers: callers, Store: store, Approvals: a.core.Approvals, Wheels: a.computers.Wheels, Screens: a.computers.Screens, Files: a.computers.Files},
		handlers.Messages{Callers: callers, Turns: a.turns, Files: a.computers.Files, Router: a.router,
			Intake: handlers.NewIntake(a.core.Disk, int(a.Operations.MessagesPerMinute))},
		handlers.Channels{Callers: callers},
		handlers.Files{Callers: callers, Files: a.computers.Files},
		handlers.Wheel{Callers: callers, Wheels: a.computers.Wheels, Inputs: a.computers.Inputs},
		handlers.Tools{Callers: callers, Gateway: g},
		handlers.Inbox{Gateway: g, Store: a.core.Store, Approvals: a.core.Approvals, Webhooks: a.webhooks},
		handlers.Logins{Roster: a.roster, Logins: a.computers.Logins},
		handlers.Replay{Store: store, Log: a.core.Audit},
		handlers.Overview{Store: a.core.Store, Policy: a.core.Policy, Pauses: a.core.Pauses, Roster: a.roster, Models: a.models, Computers: a.computers.Admin, Disk: a.disk()},
		handlers.Policy{Keeper: a.core.Policy, Audit: a.core.Audit, Guard: a.guard},
		handlers.Audit{Store: store, Log: a.core.Audit},
		handlers.Computers{Roster: a.roster, Computers: a.computers.Admin},
		handlers.Credentials{Vault: a.core.Vault},
		handlers.Model{Models: a.models},
	}
	keys := idempotency.New(store, a.core.Vault)
	a.services = append(a.services, keys.Run)
	config := handlers.Config{
		Sessions: a.signIn.Sessions, Providers: a.signIn.Providers, Idempotency: keys,
		Product: a.tenant.ProductName, Theme: a.tenant.Theme, Draining: a.core.Replicas.Draining().Done(),
	}
	return handlers.New(config, append(groups, a.groups...)...)
}
