package egress

import (
	"context"
	"slices"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// Exempt has the server pass a shell's connections to a host or host:port on unread. They are still
// judged by host, and dialled through the guard. The caller has checked that the actor is an administrator.
func (g *Guard) Exempt(ctx context.Context, actor, host string) error {
	t, err := parseTarget(host)
	if err != nil {
		return err
	}
	add := func(q *db.Queries) (int64, error) {
		return q.ExemptHostAdd(ctx, db.ExemptHostAddParams{Host: t.String(), ExemptedBy: actor})
	}
	payload := audit.Payload{Change: "host_exempted", Says: "Stopped reading commands' connections to " + t.String()}
	if err := g.record(ctx, actor, t, payload, add); err != nil {
		return err
	}
	return g.exemptions.Refresh(ctx)
}

// EndExemption undoes Exempt for new connections.
func (g *Guard) EndExemption(ctx context.Context, actor, host string) error {
	t, err := parseTarget(host)
	if err != nil {
		return err
	}
	remove := func(q *db.Queries) (int64, error) {
		rows, err := q.ExemptHostRemove(ctx, t.String())
		if err == nil && rows == 0 {
			err = fault.New(fault.NotFound, "%s is not among the exempt hosts.", t)
		}
		return rows, err
	}
	payload := audit.Payload{Change: "host_exemption_ended", Says: "Ended the exemption of " + t.String()}
	if err := g.record(ctx, actor, t, payload, remove); err != nil {
		return err
	}
	return g.exemptions.Refresh(ctx)
}

// Exemptions lists the exempt hosts.
func (g *Guard) Exemptions() []db.ExemptHost { return g.exemptions.Get() }

// IsExempt reports whether a shell's connections to a host:port pass unread.
func (g *Guard) IsExempt(hostport string) bool {
	t, err := parseTarget(hostport)
	return err == nil && slices.ContainsFunc(g.Exemptions(), func(exempt db.ExemptHost) bool {
		return exempt.Host == t.String() || exempt.Host == t.anyPort().String()
	})
}
