package roster

import (
	"context"

	"openbot/db"
)

// GetEditable returns a coworker if the person may change it.
func (r *Roster) GetEditable(ctx context.Context, by db.Person, id string) (db.Coworker, error) {
	coworker, err := r.Get(ctx, by.ID, id)
	if err != nil {
		return coworker, err
	}
	return coworker, Editable(by, coworker)
}
