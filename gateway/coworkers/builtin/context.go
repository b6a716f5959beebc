package builtin

import (
	"context"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// The sizes that a model's context may have, in tokens.
const (
	MinContext = 4000
	MaxContext = 10_000_000
)

func checkContext(tokens int) error {
	if tokens != 0 && (tokens < MinContext || tokens > MaxContext) {
		return fault.New(fault.Invalid, "A context size is a number of tokens from 4,000 to 10,000,000.")
	}
	return nil
}

// Contexts returns the sizes that administrators have given, and the size of every other model.
func (m *Models) Contexts(ctx context.Context) (given []db.ModelContext, otherwise int, err error) {
	t, _, err := m.current(ctx)
	if err == nil {
		given, err = m.config.Store.ModelContextList(ctx)
	}
	return given, t.context, err
}

// SetContext stores the size of a model's context, or removes it if tokens is zero.
// The caller has checked that actor is an administrator.
func (m *Models) SetContext(ctx context.Context, actor, model string, tokens int) error {
	model = strings.TrimSpace(model)
	if model == "" || model != agui.Excerpt(model) {
		return errNotAName
	}
	if err := checkContext(tokens); err != nil {
		return err
	}
	entry := audit.Entry{
		Type: audit.ConfigurationChanged, Actor: actor, TargetType: "model", TargetID: model,
		Payload: audit.Payload{Change: "model_context_set", Model: model, Context: new(tokens)},
	}
	return m.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		if tokens == 0 {
			return q.ModelContextDelete(ctx, model)
		}
		return q.ModelContextSet(ctx, db.ModelContextSetParams{Model: model, Tokens: int32(tokens)})
	})
}
