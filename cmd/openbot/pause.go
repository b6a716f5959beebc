package main

import (
	"context"
	"fmt"

	"openbot/cmd/openbot/internal/config"
	"openbot/db"
	"openbot/gateway/pause"
)

type pauseScope struct {
	Storage  config.Storage `embed:""`
	Coworker string         `name:"bot" help:"Only this coworker, by id."`
	Person   string         `help:"Only the work for this person, by email address or id."`
}

type pauseCommand struct {
	Scope  pauseScope `embed:""`
	Reason string     `help:"Why, for the audit log and the banner."`
}

type resumeCommand struct {
	Scope pauseScope `embed:""`
}

func (c *pauseCommand) Run(ctx context.Context) error {
	return c.Scope.change(ctx, "Paused", func(pauses *pause.Service, scope pause.Scope) error {
		return pauses.Start(ctx, db.LocalAdmin, scope, c.Reason)
	})
}

func (c *resumeCommand) Run(ctx context.Context) error {
	return c.Scope.change(ctx, "Resumed", func(pauses *pause.Service, scope pause.Scope) error {
		return pauses.End(ctx, db.LocalAdmin, scope)
	})
}

func (p pauseScope) change(ctx context.Context, done string, change func(*pause.Service, pause.Scope) error) error {
	return withDeployment(ctx, p.Storage, func(d deployment) error {
		pauses, err := pause.New(ctx, d.Store, d.audit)
		if err != nil {
			return err
		}
		scope := pause.Scope{Coworker: p.Coworker, Person: p.Person}
		if err := change(pauses, scope); err != nil {
			return err
		}
		fmt.Printf("%s %s.\n", done, scope)
		return nil
	})
}
