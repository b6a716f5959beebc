package builtin

import (
	"context"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

var errNoSuchModel = fault.New(fault.NotFound, "That is not one of the other models.")

// Others returns the models beside the main one.
func (m *Models) Others(ctx context.Context) ([]db.OtherModel, error) {
	return m.config.Store.OtherModelList(ctx)
}

// AddOther offers a model to conversations, once it has passed the test. It replaces one of the same name.
// The caller has checked that actor is an administrator.
func (m *Models) AddOther(ctx context.Context, actor string, c Choice) error {
	if err := m.Test(ctx, c); err != nil {
		return err
	}
	return m.store(ctx, actor, c, "model_added", func(q *db.Queries, t target) error {
		return q.OtherModelPut(ctx, db.OtherModelPutParams{Model: t.model, Provider: t.ID, BaseURL: t.base})
	})
}

// RemoveOther withdraws a model. The conversations that chose it go back to the usual one, and its key stays.
// The caller has checked that actor is an administrator.
func (m *Models) RemoveOther(ctx context.Context, actor, model string) error {
	return m.changeOther(ctx, actor, model, "model_removed", func(q *db.Queries) (int64, error) {
		return q.OtherModelDelete(ctx, model)
	})
}

// SetBackup makes one of the other models the only backup, or ends that.
// The caller has checked that actor is an administrator.
func (m *Models) SetBackup(ctx context.Context, actor, model string, backup bool) error {
	change := "model_backup_ended"
	if backup {
		change = "model_backup_set"
	}
	return m.changeOther(ctx, actor, model, change, func(q *db.Queries) (int64, error) {
		if backup {
			if err := q.OtherModelClearBackup(ctx); err != nil {
				return 0, err
			}
		}
		return q.OtherModelSetBackup(ctx, db.OtherModelSetBackupParams{Model: model, Backup: backup})
	})
}

func (m *Models) changeOther(
	ctx context.Context, actor, model, change string, write func(*db.Queries) (int64, error),
) error {
	if model != agui.Excerpt(model) {
		return errNoSuchModel
	}
	entry := audit.Entry{
		Type: audit.ConfigurationChanged, Actor: actor, TargetType: "model", TargetID: model,
		Payload: audit.Payload{Change: change, Model: model},
	}
	return m.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		changed, err := write(q)
		if err == nil && changed == 0 {
			return errNoSuchModel
		}
		return err
	})
}
