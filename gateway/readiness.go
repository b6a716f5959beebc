package gateway

import (
	"context"

	"openbot/gateway/approvals"
	"openbot/gateway/fault"
)

// Readiness says whether a call that waits for an approval could run now.
type Readiness int

// The kinds of readiness.
const (
	Ready    Readiness = iota
	Driven             // a person has the wheel of its computer
	PageLost           // the page that it is about is gone
)

var errDriven = fault.New(fault.Conflict,
	"This cannot run while a person has the wheel, so it still waits. Hand the wheel back, then answer again.")

// readiness asks the family of a card's tool about it. Only an action and a secret act once they are approved.
func (g *Gateway) readiness(ctx context.Context, card approvals.Card, answer approvals.Answer) Readiness {
	_, family := g.standing(card.Tool)
	acts := answer.Approve && (card.Kind == approvals.Action || card.Kind == approvals.Secret)
	if !acts || card.Status != approvals.Pending || family.Readiness == nil {
		return Ready
	}
	return family.Readiness(ctx, Caller{Thread: card.ThreadID, Bot: card.Bot, Person: card.Person}, card.Tool)
}
