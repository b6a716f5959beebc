package vault

import (
	"cmp"
	"context"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
)

// Grant is a person's choice of the coworkers that may use a credential of theirs.
type Grant struct {
	Owner, CredentialID string
	// Kind is the credential's, and Subject is what people call it, such as "the login for https://shop.example".
	Kind, Subject string
	Coworkers     []string
}

// RecordGrant writes a grant's audit row, in the transaction that stores the grant.
func (v *Vault) RecordGrant(ctx context.Context, q *db.Queries, g Grant) error {
	says := "Granted " + g.Subject + " to " + cmp.Or(strings.Join(g.Coworkers, ", "), "no coworker")
	return v.audit.RecordIn(ctx, q, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: g.Owner, TargetType: "credential", TargetID: g.CredentialID,
		Payload: audit.Payload{Change: g.Kind + "_granted", Coworkers: g.Coworkers, Says: says},
	})
}
