package vault

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

const (
	maxName     = 200
	maxValues   = 64 << 10
	maxMetadata = 16 << 10
)

var kinds = []string{
	"model", "connector", "mcp", "agent", "mcp_oauth_client", "mcp_user_token", "login", "webhook", "identity_provider",
	"api_key", "chat_app",
}

var errNoCredential = fault.New(fault.NotFound, "There is no such credential, or it has been revoked.")

// Values are a credential's secrets by name, such as a login's password and its TOTP seed.
type Values map[string]string

// One is the values of a credential that has a single secret, which Secret returns.
func One(secret string) Values { return Values{"secret": secret} }

// Draft is a credential to store. Kind, Provider, KeyID and Owner together name it.
type Draft struct {
	Kind, Provider, KeyID string
	Owner                 string         // a person's id; empty for the deployment's own
	Metadata              map[string]any // not secret
	Values                Values
}

// Create stores a credential, unless a live one has the same name.
func (v *Vault) Create(ctx context.Context, actor string, draft Draft) (db.Credential, error) {
	metadata, err := draft.check()
	if err != nil {
		return db.Credential{}, err
	}
	if metadata == nil {
		metadata = []byte("{}")
	}
	return v.change(ctx, actor, audit.CredentialCreated, draft.Values, func(q *db.Queries) (db.Credential, error) {
		created, err := q.CredentialCreate(ctx, db.CredentialCreateParams{
			ID: uuid.NewString(), Kind: draft.Kind, Provider: draft.Provider,
			KeyID: draft.KeyID, OwnerID: draft.Owner, Metadata: metadata,
		})
		if db.Missing(err) {
			err = fault.New(fault.Conflict,
				"There is already a credential %q for %s. Rotate it instead.", draft.KeyID, draft.Provider)
		}
		return created, err
	})
}

// Put creates a credential, or rotates the live one of the same name and, if the draft has any, replaces its metadata.
func (v *Vault) Put(ctx context.Context, actor string, draft Draft) (db.Credential, error) {
	created, err := v.Create(ctx, actor, draft)
	if fault.CodeOf(err) != fault.Conflict {
		return created, err
	}
	live, err := v.Find(ctx, draft.Owner, draft.Kind, draft.Provider, draft.KeyID)
	if err != nil {
		return db.Credential{}, err
	}
	metadata, _ := draft.check() // Create has checked it.
	return v.rotate(ctx, actor, db.CredentialRotateParams{
		ID: live.ID, OwnerID: live.OwnerID, Metadata: metadata,
	}, draft.Values)
}

// Rotate replaces all the secrets of the owner's credential. Its id stays, and with it its grants.
func (v *Vault) Rotate(ctx context.Context, actor, owner, id string, values Values) (db.Credential, error) {
	if err := values.check(); err != nil {
		return db.Credential{}, err
	}
	return v.rotate(ctx, actor, db.CredentialRotateParams{ID: id, OwnerID: owner}, values)
}

func (v *Vault) rotate(
	ctx context.Context, actor string, which db.CredentialRotateParams, values Values,
) (db.Credential, error) {
	return v.change(ctx, actor, audit.CredentialRotated, values, func(q *db.Queries) (db.Credential, error) {
		return q.CredentialRotate(ctx, which)
	})
}

// Revoke erases the secrets of the owner's credential, which stays listed as revoked.
func (v *Vault) Revoke(ctx context.Context, actor, owner, id string) error {
	_, err := v.change(ctx, actor, audit.CredentialRevoked, nil, func(q *db.Queries) (db.Credential, error) {
		revoked, err := q.CredentialRevoke(ctx, db.CredentialRevokeParams{ID: id, OwnerID: owner})
		if err == nil {
			err = q.CredentialSecretErase(ctx, id)
		}
		return revoked, err
	})
	return err
}

// RevokeByName revokes the deployment's own credential of that name, if it is live.
func (v *Vault) RevokeByName(ctx context.Context, actor, kind, provider, keyID string) error {
	live, err := v.Find(ctx, "", kind, provider, keyID)
	if err == nil {
		err = v.Revoke(ctx, actor, "", live.ID)
	}
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}

// List returns the owner's credentials, live ones first, without their secrets.
func (v *Vault) List(ctx context.Context, owner string) ([]db.Credential, error) {
	return v.store.CredentialList(ctx, owner)
}

// Find returns the owner's live credential of that name, or a fault.NotFound.
func (v *Vault) Find(ctx context.Context, owner, kind, provider, keyID string) (db.Credential, error) {
	found, err := v.store.CredentialFind(ctx, db.CredentialFindParams{
		Kind: kind, Provider: provider, KeyID: keyID, OwnerID: owner,
	})
	return found, orNotFound(err)
}

// Reveal returns a live credential's secrets, for the server's own use. It reads
// the database each time, so a rotation holds at once on every replica.
func (v *Vault) Reveal(ctx context.Context, id string) (Values, error) {
	sealed, err := v.store.CredentialSecretGet(ctx, id)
	if err != nil {
		return nil, orNotFound(err)
	}
	return v.openValues(id, sealed)
}

// Secret returns the one secret of a credential of the deployment's own, or a fault.NotFound.
func (v *Vault) Secret(ctx context.Context, kind, provider, keyID string) (string, error) {
	found, err := v.Find(ctx, "", kind, provider, keyID)
	if err != nil {
		return "", err
	}
	values, err := v.Reveal(ctx, found.ID)
	return values["secret"], err
}

// change commits a write, its secrets if any, and its audit row together.
func (v *Vault) change(
	ctx context.Context, actor string, event audit.Type, values Values, write func(*db.Queries) (db.Credential, error),
) (c db.Credential, err error) {
	err = v.store.Tx(ctx, func(q *db.Queries) error {
		if c, err = write(q); err != nil {
			return err
		}
		if values != nil {
			plain, _ := json.Marshal(values) // Strings always encode.
			secret := db.CredentialSecretSetParams{CredentialID: c.ID, Sealed: v.Seal(plain, "credential "+c.ID)}
			if err := q.CredentialSecretSet(ctx, secret); err != nil {
				return err
			}
		}
		entry := audit.Entry{
			Type: event, Actor: actor, TargetType: "credential", TargetID: c.ID,
			Payload: audit.Payload{Kind: c.Kind, Provider: c.Provider, KeyID: c.KeyID},
		}
		// The row names the owner's site and label, so the owner's erasure must reach it.
		if c.OwnerID != "" && c.OwnerID != actor {
			entry.TargetType = "person"
			entry.TargetID = c.OwnerID
			entry.Payload.ID = c.ID
		}
		return v.audit.RecordIn(ctx, q, entry)
	})
	if err != nil {
		return db.Credential{}, orNotFound(err)
	}
	return c, v.secrets.Refresh(ctx)
}

func (v *Vault) openValues(id string, sealed []byte) (values Values, err error) {
	plain, err := v.Open(sealed, "credential "+id)
	if err == nil {
		err = json.Unmarshal(plain, &values)
	}
	return values, err
}

func orNotFound(err error) error {
	if db.Missing(err) {
		return errNoCredential
	}
	return err
}

// check returns the draft's metadata as JSON, or nil if it has none.
func (d Draft) check() (metadata []byte, err error) {
	if !slices.Contains(kinds, d.Kind) {
		return nil, fault.New(fault.Invalid, "A credential's kind is one of: %s.", strings.Join(kinds, ", "))
	}
	for _, name := range []string{d.Provider, d.KeyID} {
		if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxName ||
			!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, fault.New(fault.Invalid,
				"A credential needs a provider and a key id, each one line of at most %d characters.", maxName)
		}
	}
	if d.Metadata != nil {
		metadata, err = json.Marshal(d.Metadata)
		if err != nil || len(metadata) > maxMetadata ||
			strings.Contains(strings.ReplaceAll(string(metadata), `\\`, ""), `\u0000`) {
			return nil, fault.New(fault.Invalid,
				"A credential's metadata is JSON of at most %d KiB, with no NUL character.", maxMetadata>>10)
		}
	}
	return metadata, d.Values.check()
}

func (values Values) check() error {
	size, blank := 0, true
	for name, value := range values {
		if !utf8.ValidString(value) {
			return fault.New(fault.Invalid, "A secret must be UTF-8 text. Encode a binary one in base64.")
		}
		size += len(name) + len(value)
		blank = blank && strings.TrimSpace(value) == ""
	}
	if blank {
		return fault.New(fault.Invalid, "The secret is empty.")
	}
	if size > maxValues {
		return fault.New(fault.TooLarge, "A credential's secrets can be at most %d KiB.", maxValues>>10)
	}
	return nil
}
