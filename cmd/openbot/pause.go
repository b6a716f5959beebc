package main

import (
	"context"
	"fmt"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/pause"
)

type pauseScope struct {
	Storage  storageSettings `embed:""`
	Coworker string          `name:"bot" help:"Only this coworker, by id."`
	Person   string          `help:"Only the work for this person, by email address or id."`
}

type pauseCommand struct {
	Scope  pauseScope `embed:""`
	Reason string     `help:"Why, for the trail and the banner."`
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
	st, err := p.Storage.open(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	auditLog, err := st.auditLog(audit.Config{})
	if err != nil {
		return err
	}
	defer auditLog.Close()
	pauses, err := pause.New(ctx, st.Store, auditLog)
	if err != nil {
		return err
	}
	scope := pause.Scope{Coworker: p.Coworker, Person: p.Person}
	if err := change(pauses, scope); err != nil {
		return err
	}
	fmt.Printf("%s %s.\n", done, scope)
	return nil
}
