package builtin

import "context"

// Choose stores a choice of model, once the model has made a test tool call.
func (m *Models) Choose(ctx context.Context, admin string, choice Choice) error {
	if err := m.Test(ctx, choice); err != nil {
		return err
	}
	return m.Save(ctx, admin, choice)
}
