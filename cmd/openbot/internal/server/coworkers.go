package main

import (
	"context"
	"fmt"

	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/tools/authoring"
	"openbot/handlers"
	"openbot/handlers/api"
)

// wireRoster lets people make coworkers and skills of their own, and routes messages to them.
func (a *app) wireRoster(ctx context.Context) error {
	a.skills = skills.Library{Store: a.storage.Store, Audit: a.core.Audit}
	a.router = routing.Router{Vault: a.core.Vault, Pauses: a.core.Pauses, Store: a.storage.Store, Audit: a.core.Audit, Roster: a.roster, Model: a.models.For("Routing messages").Run, HasModel: func(ctx context.Context) bool {
		setting, err := a.models.Current(ctx)
		return err == nil && setting.Ready
	}}
	editor := &roster.Editor{
		Roster: a.roster, Gateway: a.gateway, Vault: a.core.Vault, Guard: a.guard, EmptyShared: a.computers.Admin.EmptyShared,
		ManagedURL: a.Agents.ManagedURL, ManagedToken: a.Agents.ManagedToken,
	}
	a.groups = append(a.groups, handlers.Skills{Library: a.skills}, handlers.Coworkers{Editor: editor, Skills: a.skills, Models: a.models})
	a.api = append(a.api, api.Skills{Library: a.skills}, api.Coworkers{Editor: editor})
	a.gateway.Register(authoring.Family(a.skills, editor))
	return editor.FollowManaged(ctx)
}

// checkWithheld needs every family of tools to have been registered.
func (a *app) checkWithheld() error {
	for _, agent := range a.tenant.Coworkers {
		if err := roster.CheckWithheld(a.gateway.Families(), agent.Withheld); err != nil {
			return fmt.Errorf("the withheld_tools of %s in the tenant package: %w", agent.ID, err)
		}
	}
	return nil
}
