package roster

import (
	"context"
	"encoding/base64"
	"net/http"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

const keyKind = "agent"

// keyOrigin is part of the name of a coworker's key, so that the key is never sent to another origin.
func keyOrigin(coworker db.Coworker) string { return Origin(coworker.Endpoint) }

// Header returns what a coworker's agent gets with each request. It reads the vault every time.
// The managed agent's token goes to the managed address and no other.
func Header(
	ctx context.Context, secrets *vault.Vault, coworker db.Coworker, managedURL, managedToken string,
) (http.Header, error) {
	header := http.Header{}
	if coworker.AuthHeader != "" {
		value, err := secrets.Secret(ctx, keyKind, keyOrigin(coworker), coworker.ID)
		if fault.CodeOf(err) == fault.NotFound {
			return nil, fault.New(fault.Conflict,
				"The key of %s has been revoked. Its owner can store another on its page.", coworker.Name)
		} else if err != nil {
			return nil, err
		}
		header.Set(coworker.AuthHeader, value)
	}
	if coworker.Endpoint == managedURL && managedToken != "" {
		header.Set("X-Openbot-Agent-Token", managedToken)
	}
	return header, nil
}

// CopyKey copies a coworker's key, if it has one, to the same coworker in another deployment's store and vault.
func CopyKey(
	ctx context.Context, actor string, coworker db.Coworker, from *vault.Vault, store *db.Store, to *vault.Vault,
) error {
	header, err := Header(ctx, from, coworker, "", "")
	if err != nil || coworker.AuthHeader == "" {
		return err
	}
	key := vault.Draft{
		Kind: keyKind, Provider: keyOrigin(coworker), KeyID: coworker.ID,
		Values: vault.One(header.Get(coworker.AuthHeader)),
	}
	if _, err := to.Put(ctx, actor, key); err != nil {
		return err
	}
	return store.CoworkerSetAuthHeader(ctx, db.CoworkerSetAuthHeaderParams{
		ID: coworker.ID, AuthHeader: coworker.AuthHeader,
	})
}

func (e *Editor) revokeKey(ctx context.Context, by db.Person, coworker db.Coworker) error {
	return e.Vault.RevokeByName(context.WithoutCancel(ctx), by.ID, keyKind, keyOrigin(coworker), coworker.ID)
}

// SealTyped encrypts a key that a person typed, so that a form shown again can carry it without revealing it.
func (e *Editor) SealTyped(by db.Person, key string) string {
	return base64.RawURLEncoding.EncodeToString(e.Vault.Seal([]byte(key), "typed key "+by.ID))
}

// OpenTyped decrypts what SealTyped returned for the same person.
func (e *Editor) OpenTyped(by db.Person, sealed string) (string, error) {
	raw, _ := base64.RawURLEncoding.DecodeString(sealed) // what is not base64 does not open either
	key, err := e.Vault.Open(raw, "typed key "+by.ID)
	if err != nil {
		return "", fault.New(fault.Invalid, "The header's value could not be kept. Type it again.")
	}
	return string(key), nil
}
