package shell

import (
	"context"

	"openbot/computers/link"
)

// Unlink deletes one file.
const Unlink link.Method[Place, struct{}] = "shell.unlink"

func (w *workspace) unlink(_ context.Context, place Place) (struct{}, error) {
	if err := w.confirm(place); err != nil {
		return struct{}{}, err
	}
	if err := w.root.Remove(place.Real); err != nil {
		return struct{}{}, explain(place, err)
	}
	return struct{}{}, nil
}
