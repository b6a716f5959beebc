// Package handoff lets a coworker give a task to another, where an administrator has granted that direction.
// The other works for the same person, in a turn and thread of its own. Each thread's seen.* facts pass to the
// other with its text, so a handoff hides nothing from the rules.
package handoff

import (
	"context"
	"fmt"
	"slices"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/pause"
	"openbot/gateway/vault"
)

// Initiator is the initiator.kind of a turn that a coworker asked for.
const Initiator = turns.Handoff

// Config is what handoffs need.
type Config struct {
	Gateway  *gateway.Gateway
	Store    *db.Store
	Audit    *audit.Log
	Vault    *vault.Vault
	Pauses   *pause.Service
	Roster   *roster.Roster
	Channels *channels.Service
	Turns    *turns.Service
	// MaxDepth is the longest chain of handoffs, and MaxPerTurn the most from one turn. Zero allows none.
	MaxDepth, MaxPerTurn int
}

// Service keeps the grants and supplies the tool.
type Service struct {
	Config
	grants *db.Mirror[[]db.HandoffGrant]
}

// New loads the grants. Call it before turns run, since it registers an end hook.
func New(ctx context.Context, config Config) (s *Service, err error) {
	s = &Service{Config: config}
	config.Turns.OnEnd(Initiator, s.onTurnEnd)
	s.grants, err = db.NewMirror(ctx, s.Store, "handoff_grants", s.Store.HandoffGrantList)
	return s, err
}

// Grants lists who may ask whom. The caller must not change it.
func (s *Service) Grants() []db.HandoffGrant { return s.grants.Get() }

func (s *Service) granted(from, to string) bool {
	return slices.Contains(s.Grants(), db.HandoffGrant{FromCoworker: from, ToCoworker: to})
}

// Set gives or takes away a grant, for an administrator. Work already handed over goes on.
func (s *Service) Set(ctx context.Context, admin string, grant db.HandoffGrant, granted bool) error {
	from, err := s.Roster.Get(ctx, admin, grant.FromCoworker)
	if err != nil {
		return err
	}
	to, err := s.Roster.Get(ctx, admin, grant.ToCoworker)
	if err != nil {
		return err
	}
	if from.ID == to.ID {
		return fault.New(fault.Invalid, "Choose two different coworkers.")
	}
	err = s.Store.Tx(ctx, func(q *db.Queries) (err error) {
		var changed int64
		event := audit.HandoffGranted
		may := "may"
		if granted {
			changed, err = q.HandoffGrantAdd(ctx, db.HandoffGrantAddParams(grant))
		} else {
			event = audit.HandoffRevoked
			may = "may no longer"
			changed, err = q.HandoffGrantDelete(ctx, db.HandoffGrantDeleteParams(grant))
		}
		if err != nil || changed == 0 {
			return err
		}
		return s.Audit.RecordIn(ctx, q, audit.Entry{
			Type: event, Actor: admin, Coworker: from.ID, TargetType: "agent", TargetID: to.ID,
			Payload: audit.Payload{Says: fmt.Sprintf("%s %s hand work to %s", from.Name, may, to.Name)},
		})
	})
	if err != nil {
		return err
	}
	return s.grants.Refresh(ctx)
}
