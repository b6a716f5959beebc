// Package vault keeps secrets encrypted at rest, with AES-256-GCM. People can create,
// rotate and revoke a credential, and only the server can read one. The vault also
// recognises its secrets in text, so that rules can stop them and results can omit them.
package vault

import (
	"context"
	"crypto/cipher"
	"errors"

	"openbot/db"
	"openbot/gateway/audit"
)

// ErrUnreadable says that a value was altered, or sealed under another key or for another purpose.
var ErrUnreadable = errors.New("a sealed value could not be opened")

// Topic is that of the mirrors which are read again whenever a credential changes.
const Topic = "credentials"

// Vault seals values and stores credentials.
type Vault struct {
	store    *db.Store
	audit    *audit.Log
	aead     cipher.AEAD
	secrets  *db.Mirror[knownSecrets]
	supplied suppliedSecrets
}

// New opens the vault, and fails if the database was set up with another key. Its finders
// also know the configured secrets: those that come from settings, such as a model's key.
func New(ctx context.Context, store *db.Store, auditLog *audit.Log, key Key, configured ...string) (*Vault, error) {
	_, err := Unlock(ctx, store.Queries, key)
	if err != nil {
		return nil, err
	}
	v := &Vault{store: store, audit: auditLog, aead: key.cipher()}
	v.secrets, err = db.NewMirror(ctx, store, Topic, func(ctx context.Context) (knownSecrets, error) {
		return v.loadSecrets(ctx, configured)
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Seal encrypts a value so that it opens only for the same purpose.
func (v *Vault) Seal(plain []byte, purpose string) []byte {
	return v.aead.Seal(nil, nil, plain, []byte(purpose))
}

// Open decrypts what Seal made.
func (v *Vault) Open(sealed []byte, purpose string) ([]byte, error) {
	plain, err := v.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, ErrUnreadable
	}
	return plain, nil
}
