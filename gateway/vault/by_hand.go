package vault

import (
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// KindsByHand are the kinds of credential that an administrator may add; the server makes the others.
var KindsByHand = []string{"model", "connector", "mcp"}

// CreateByHand stores a credential that an administrator has typed.
func (v *Vault) CreateByHand(ctx context.Context, admin string, draft Draft) (db.Credential, error) {
	if !slices.Contains(KindsByHand, draft.Kind) {
		kinds := strings.Join(KindsByHand, ", ")
		return db.Credential{}, fault.New(fault.Invalid, "A credential's kind is one of: %s.", kinds)
	}
	draft.Provider, draft.KeyID = strings.TrimSpace(draft.Provider), strings.TrimSpace(draft.KeyID)
	return v.Create(ctx, admin, draft)
}
