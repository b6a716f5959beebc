package main

import (
	"cmp"
	"context"
	"errors"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
)

// deployment is the storage and the audit log, opened by a command beside the server.
type deployment struct {
	*storage.Storage
	audit *audit.Log
	proof audit.Proof
}

func withDeployment(ctx context.Context, settings config.Storage, work func(deployment) error) error {
	st, err := storage.Open(ctx, settings, storage.Mode{})
	if err != nil {
		return err
	}
	defer st.Close()
	return withAuditLog(ctx, st, work)
}

func withAuditLog(ctx context.Context, st *storage.Storage, work func(deployment) error) error {
	auditLog, err := st.OpenAuditLog(audit.Config{})
	if err != nil {
		return err
	}
	defer auditLog.Close()
	proof, err := auditLog.Proof(ctx)
	if err != nil {
		return err
	}
	return work(deployment{Storage: st, audit: auditLog, proof: proof})
}

// withComputers is withDeployment for work that also needs the computers' files.
func withComputers(ctx context.Context, s config.Deployment, work func(deployment, computers.Driver) error) error {
	return withDeployment(ctx, s.Storage, func(d deployment) error {
		if _, err := d.DeploymentGet(ctx); db.Missing(err) {
			return errors.New("this database holds no deployment: run `openbot serve` first")
		}
		driver, away, err := d.OpenComputers(ctx, s.Settings())
		if err := cmp.Or(err, away); err != nil {
			return err
		}
		return work(d, driver)
	})
}
