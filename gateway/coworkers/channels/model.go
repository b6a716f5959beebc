package channels

import (
	"context"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// ModelChoice is the model that a channel's built-in coworkers use, and those that it could choose.
type ModelChoice struct {
	// Chosen is empty for each coworker's usual model.
	Chosen  string
	Offered []string
}

// Model returns the choice of model of a channel that the caller has read for a member.
func (s *Service) Model(ctx context.Context, c Channel) (choice ModelChoice, err error) {
	others, err := s.store.OtherModelList(ctx)
	if err != nil {
		return choice, err
	}
	for _, other := range others {
		choice.Offered = append(choice.Offered, other.Model)
	}
	choice.Chosen, err = s.store.ChannelModelGet(ctx, c.ID)
	return choice, err
}

// SetModel chooses one of the models that an administrator offers, or with no name the usual one. Any member may.
func (s *Service) SetModel(ctx context.Context, person, id, model string) error {
	return s.manage(ctx, person, id, func(q *db.Queries, c Channel) error {
		if model == "" {
			return q.ChannelModelDelete(ctx, c.ID)
		}
		set, err := q.ChannelModelSet(ctx, db.ChannelModelSetParams{ChannelID: c.ID, Model: Clean(model)})
		if err == nil && set == 0 {
			return fault.New(fault.Invalid, "The model %.80q is not on offer. An administrator can add it.", model)
		}
		return err
	})
}
