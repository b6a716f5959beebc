package builtin

import (
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// CheckCredential refuses a model's key that is about to be stored under a name that no model would look for.
func (m *Models) CheckCredential(draft vault.Draft) error {
	if draft.Kind != credentialKind {
		return nil
	}
	provider, err := providerOf(strings.TrimSpace(draft.Provider))
	if err != nil {
		var ids []string
		for _, p := range Providers {
			ids = append(ids, p.ID)
		}
		return fault.Field("provider", "A model's provider is one of: %s.", strings.Join(ids, ", "))
	}
	id := strings.TrimSpace(draft.KeyID)
	usual := m.keyID(target{Provider: provider, base: m.accounts[provider.ID].BaseURL})
	if base, err := provider.cleanURL(id); err == nil {
		usual = m.keyID(target{Provider: provider, base: base})
	}
	if id != usual {
		return fault.Field("keyId", "Nothing would read a key with that id. Use %q, or the base URL of another "+
			"server. The Model page stores a key under the right id.", usual)
	}
	return nil
}

// KeyRevoked reports whether the model in use had a stored key, and has none now.
func (m *Models) KeyRevoked(ctx context.Context) (bool, error) {
	t, _, err := m.current(ctx)
	if err != nil || t.key != "" || t.grant != nil {
		return false, err
	}
	stored, err := m.config.Vault.List(ctx, "")
	return slices.ContainsFunc(stored, func(c db.Credential) bool {
		return c.Kind == credentialKind && c.Provider == t.ID && c.KeyID == m.keyID(t) && c.RevokedAt != nil
	}), err
}
