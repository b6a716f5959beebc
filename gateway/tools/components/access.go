package components

import (
	"context"

	"openbot/db"
)

// Access turns things on and off: a component itself, and its coworkers and data functions by name.
type Access struct {
	Published            *bool
	Coworkers, Functions map[string]bool
}

// SetAccess applies what the access names, and leaves the rest.
func (s *Service) SetAccess(ctx context.Context, by db.Person, name string, access Access) error {
	for coworker, on := range access.Coworkers {
		if err := s.Withhold(ctx, by, name, db.Text(coworker, 64), !on); err != nil {
			return err
		}
	}
	for function, on := range access.Functions {
		if err := s.Grant(ctx, by, name, function, on); err != nil {
			return err
		}
	}
	if access.Published == nil {
		return nil
	}
	return s.SetPublished(ctx, by, name, *access.Published)
}
