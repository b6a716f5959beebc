package api

import (
	"openbot/db"
	handoffs "openbot/gateway/tools/handoff"
	"openbot/handlers"
)

// Handoffs lets administrators say which coworker may hand work to which.
type Handoffs struct{ Handoffs *handoffs.Service }

func (h Handoffs) operations(r *registry) {
	const example = `{"from": "risk-analyst", "to": "knowledge"}`
	r.tag = "Routines"
	add(r, r.Auditor, h.list, operation{
		ID: "listHandoffs", Route: "GET /api/admin/handoffs", Summary: "List who may hand work to whom",
	})
	add(r, r.Admin, h.set(true), operation{
		ID: "grantHandoff", Route: "POST /api/admin/handoffs", Summary: "Let one coworker hand work to another",
		Example: example,
	})
	add(r, r.Admin, h.set(false), operation{
		ID: "revokeHandoff", Route: "POST /api/admin/handoffs/revoke", Summary: "Take that away", Example: example,
	})
}

type handoffList struct {
	Grants []handoff `json:"grants"`
}

type handoff struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (h Handoffs) list(request, none) (handoffList, error) {
	return handoffList{handlers.Map(h.Handoffs.Grants(), func(g db.HandoffGrant) handoff {
		return handoff{From: g.FromCoworker, To: g.ToCoworker}
	})}, nil
}

func (h Handoffs) set(granted bool) func(request, handoff) (none, error) {
	return func(r request, in handoff) (none, error) {
		return none{}, h.Handoffs.Set(r, r.person.ID, db.HandoffGrant{
			FromCoworker: in.From, ToCoworker: in.To,
		}, granted)
	}
}
