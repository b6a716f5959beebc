package api

import (
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/vault"
	"openbot/handlers"
)

// Credentials serves the deployment's own secrets, which can be written and never read.
type Credentials struct {
	Vault  *vault.Vault
	Models *builtin.Models
}

func (h Credentials) operations(r *registry) {
	r.tag = "Computers and credentials"
	add(r, r.Auditor, h.list, operation{
		ID: "listCredentials", Route: "GET /api/admin/credentials", Summary: "List the deployment's credentials",
	})
	add(r, r.Admin, h.create, operation{
		ID: "createCredential", Route: "POST /api/admin/credentials", Status: 201,
		Summary: "Store a secret, which can never be read back",
		Example: `{"kind": "mcp", "provider": "wiki", "keyId": "reader", "plaintext": "the first wiki token"}`,
	})
	add(r, r.Admin, h.rotate, operation{
		ID: "rotateCredential", Route: "POST /api/admin/credentials/{id}/rotate", Summary: "Replace its secret",
		Example: `{"plaintext": "the second wiki token"}`,
	})
	add(r, r.Admin, h.revoke, operation{
		ID: "revokeCredential", Route: "DELETE /api/admin/credentials/{id}", Summary: "Revoke it, and erase its secret",
	})
}

type credential struct {
	ID        string     `json:"id"`
	Kind      string     `json:"kind"`
	Provider  string     `json:"provider"`
	KeyID     string     `json:"keyId"`
	Metadata  object     `json:"metadata"`
	CreatedAt time.Time  `json:"createdAt"`
	RotatedAt *time.Time `json:"rotatedAt"`
	RevokedAt *time.Time `json:"revokedAt"`
}

func credentialOf(c db.Credential) credential {
	return credential{
		ID: c.ID, Kind: c.Kind, Provider: c.Provider, KeyID: c.KeyID, Metadata: object{c.Metadata},
		CreatedAt: c.CreatedAt, RotatedAt: c.RotatedAt, RevokedAt: c.RevokedAt,
	}
}

type credentialList struct {
	Credentials []credential `json:"credentials"`
}

func (h Credentials) list(r request, _ none) (credentialList, error) {
	list, err := h.Vault.List(r, "")
	return credentialList{handlers.Map(list, credentialOf)}, err
}

type newCredential struct {
	Kind      string         `json:"kind" enum:"model,connector,mcp"`
	Provider  string         `json:"provider"`
	KeyID     string         `json:"keyId"`
	Plaintext string         `json:"plaintext"`
	Metadata  map[string]any `json:"metadata,omitempty"`
}

func (h Credentials) create(r request, in newCredential) (credential, error) {
	draft := vault.Draft{
		Kind: in.Kind, Provider: in.Provider, KeyID: in.KeyID, Metadata: in.Metadata, Values: vault.One(in.Plaintext),
	}
	if err := h.Models.CheckCredential(draft); err != nil {
		return credential{}, err
	}
	made, err := h.Vault.CreateByHand(r, r.person.ID, draft)
	return credentialOf(made), err
}

type newSecret struct {
	Plaintext string `json:"plaintext"`
}

func (h Credentials) rotate(r request, in newSecret) (credential, error) {
	rotated, err := h.Vault.Rotate(r, r.person.ID, "", r.param("id"), vault.One(in.Plaintext))
	return credentialOf(rotated), err
}

func (h Credentials) revoke(r request, _ none) (none, error) {
	return none{}, h.Vault.Revoke(r, r.person.ID, "", r.param("id"))
}
