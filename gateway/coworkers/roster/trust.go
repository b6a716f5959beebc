package roster

import (
	"context"
	"crypto/sha256"
	"fmt"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// Trust is a coworker, with whether it may work for one person.
type Trust struct {
	db.Coworker
	// Owner is the name of whoever made it.
	Owner string
	// Unapproved is set while its host waits for an administrator, and Unagreed while its endpoint
	// waits for the person.
	Unapproved, Unagreed, Hidden bool
	// Orphaned is set while the person who chose its endpoint, and may still run it, is removed.
	Orphaned bool
}

// Trusts returns the person's Trust in each coworker.
func (r *Roster) Trusts(ctx context.Context, person string, coworkers ...db.Coworker) ([]Trust, error) {
	return trusts(ctx, r.store.Queries, person, coworkers)
}

func trusts(ctx context.Context, q *db.Queries, person string, coworkers []db.Coworker) ([]Trust, error) {
	list := make([]Trust, len(coworkers))
	ids := make([]string, len(coworkers))
	places := map[string]int{}
	for i, coworker := range coworkers {
		ids[i] = coworker.ID
		places[coworker.ID] = i
	}
	rows, err := q.CoworkerStandings(ctx, db.CoworkerStandingsParams{PersonID: person, Ids: ids})
	for _, row := range rows {
		i := places[row.ID]
		list[i] = Trust{coworkers[i], row.Owner, row.Unapproved, row.Unagreed, row.Hidden, row.Orphaned}
	}
	return list, err
}

// Check returns an error if the coworker may not work for the person yet.
func (s Trust) Check() error {
	switch {
	case s.Orphaned:
		return fault.New(fault.Conflict, "%s runs at an agent of somebody who has been removed, so it takes no work. "+
			"Duplicate it to keep its role.", s.Name)
	case s.Unapproved:
		return fault.New(fault.Conflict, "%s runs at %s, which would receive every page and file that it reads. "+
			"An administrator must approve that host first, on the Coworkers page.", s.Name, s.EndpointHost)
	case s.Unagreed:
		return fault.New(fault.Conflict, "Somebody else has moved %s to %s. It gets your conversations, "+
			"computer and accounts only once you agree, on its page.", s.Name, Location(s.Coworker))
	}
	return nil
}

// CheckTrust is Trust.Check for a turn that is about to call the coworker's agent.
func CheckTrust(ctx context.Context, q *db.Queries, person string, coworker db.Coworker) error {
	if coworker.OwnerID == nil {
		return nil
	}
	list, err := trusts(ctx, q, person, []db.Coworker{coworker})
	if err != nil {
		return err
	}
	return list[0].Check()
}

// Location names where a coworker runs.
func Location(coworker db.Coworker) string {
	if coworker.Endpoint == "" {
		return "this server's model"
	}
	return "the agent at " + Origin(coworker.Endpoint)
}

// Fingerprint is a hash of a coworker's endpoint, so that a person agrees to the one that they were shown.
func Fingerprint(coworker db.Coworker) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(coworker.ID+Origin(coworker.Endpoint))))
}

// Agree lets a coworker work for the person at its present endpoint. A fingerprint, if given, must be that endpoint's.
func (r *Roster) Agree(ctx context.Context, by db.Person, coworker db.Coworker, fingerprint string) error {
	if fingerprint != "" && fingerprint != Fingerprint(coworker) {
		return fault.New(fault.Conflict, "%s has been moved again. Load the page anew.", coworker.Name)
	}
	return r.store.Tx(ctx, func(q *db.Queries) error {
		params := db.ConsentGiveParams{CoworkerID: coworker.ID, PersonID: by.ID, Endpoint: coworker.Endpoint}
		if given, err := q.ConsentGive(ctx, params); err != nil || given == 0 {
			return err
		}
		return r.record(ctx, q, audit.CoworkerEndpointAgreed, by, coworker, audit.Payload{
			Endpoint: new(Origin(coworker.Endpoint)),
		})
	})
}

// Hosts lists the hosts of people's coworkers, those that wait for approval first.
func (r *Roster) Hosts(ctx context.Context) ([]db.AgentHostListRow, error) {
	return r.store.AgentHostList(ctx)
}

// SetHost approves a host and port, or withdraws its approval and stops the turns there.
// The caller is an administrator.
func (r *Roster) SetHost(ctx context.Context, by db.Person, host string, approved bool) error {
	if host == "" || len(host) > 300 || hostOf("http://"+host) != host {
		return fault.New(fault.Invalid, "Name the host in lower case with its port, as in agent.example.com:443.")
	}
	return r.store.Tx(ctx, func(q *db.Queries) error {
		if approved {
			return r.approve(ctx, q, by, host)
		}
		withdrawn, err := q.AgentHostWithdraw(ctx, db.AgentHostWithdrawParams{
			Host: host, Reason: "An administrator withdrew the approval of this coworker's host.",
		})
		if err != nil || withdrawn == 0 {
			return err
		}
		return r.recordHost(ctx, q, by, host, "agent_host_withdrawn")
	})
}

func (r *Roster) approve(ctx context.Context, q *db.Queries, by db.Person, host string) error {
	params := db.AgentHostApproveParams{Host: host, ApprovedBy: by.ID}
	if added, err := q.AgentHostApprove(ctx, params); err != nil || added == 0 {
		return err
	}
	return r.recordHost(ctx, q, by, host, "agent_host_approved")
}

func (r *Roster) recordHost(ctx context.Context, q *db.Queries, by db.Person, host, change string) error {
	return r.audit.RecordIn(ctx, q, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: by.ID, TargetType: "host",
		TargetID: host, Host: host, Payload: audit.Payload{Change: change, Host: host},
	})
}
