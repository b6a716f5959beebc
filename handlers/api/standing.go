package api

import (
	"time"

	"openbot/gateway/approvals"
	"openbot/gateway/policy"
	"openbot/handlers"
)

// Standing serves a person's standing approvals.
type Standing struct {
	Approvals *approvals.Service
	Policy    *policy.Service
}

func (h Standing) operations(r *registry) {
	r.tag = "Approvals"
	add(r, r.SignedIn, h.list, operation{
		ID: "listStandingApprovals", Route: "GET /api/standing-approvals", Summary: "List your standing approvals",
		Description: "The newest 1,000 that can still be used.",
	})
	add(r, r.SignedIn, h.give, operation{
		ID: "giveStandingApproval", Route: "POST /api/standing-approvals",
		Summary: "Approve in advance, for a routine or a batch",
		Example: `{"routine": "…", "rule": "Ask before what cannot be taken back", ` +
			`"site": "mail.example", "consequences": ["send"], "most": 3}`,
	})
	add(r, r.SignedIn, h.revoke, operation{
		ID: "revokeStandingApproval", Route: "DELETE /api/standing-approvals/{id}", Summary: "Revoke one",
		Description: "An administrator can revoke anybody's.",
	})
}

type standingApproval struct {
	ID           string     `json:"id"`
	Scope        string     `json:"scope" enum:"next,conversation,always,routine,batch"`
	Says         string     `json:"says"`
	Coworker     string     `json:"botId"`
	Host         string     `json:"host"`
	Consequences []string   `json:"consequences"`
	Rules        []string   `json:"rules"`
	Most         int32      `json:"most" doc:"0 is no limit."`
	Used         int64      `json:"used" doc:"In the last 24 hours, where the limit is for a day."`
	ExpiresAt    *time.Time `json:"expiresAt,omitempty"`
}

type standingList struct {
	Standing []standingApproval `json:"standingApprovals" maxItems:"1000"`
}

func (h Standing) list(r request, _ none) (standingList, error) {
	all, err := h.Approvals.Standing(r, r.person, false)
	return standingList{handlers.Map(all, func(s approvals.Standing) standingApproval {
		return standingApproval{
			ID: s.ID, Scope: s.Scope, Says: s.Says(), Coworker: s.CoworkerID, Host: s.Host,
			Consequences: listed(s.Consequences),
			Rules:        listed(s.Rules),
			Most:         s.Most,
			Used:         s.Used,
			ExpiresAt:    s.ExpiresAt,
		}
	})}, err
}

type advanceApproval struct {
	Routine      string   `json:"routine,omitempty" doc:"The id of a routine of yours. Give this or batch."`
	Batch        string   `json:"batch,omitempty"`
	Rule         string   `json:"rule" doc:"The name of the ask rule that it answers."`
	Site         string   `json:"site" doc:"Covers its subdomains."`
	Consequences []string `json:"consequences,omitempty"`
	Most         int      `json:"most" doc:"For each day of a routine, or for the whole batch."`
}

type standingID struct {
	ID string `json:"id"`
}

func (h Standing) give(r request, in advanceApproval) (standingID, error) {
	id, err := h.Approvals.GiveInAdvance(r, r.person, h.Policy.Current().Document(), approvals.Advance(in))
	return standingID{id}, err
}

func (h Standing) revoke(r request, _ none) (none, error) {
	return none{}, h.Approvals.Revoke(r, r.person, r.param("id"))
}
