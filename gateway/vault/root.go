package vault

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"

	"openbot/db"
)

const rootPurpose = "root key"

// ErrWrongKey says that the database's values are sealed under another key.
var ErrWrongKey = errors.New("this database was set up with another encryption key: " +
	"restore its KEY_ENCRYPTION_KEY, or the key file in the data folder")

// Unlock returns the deployment's root key, which its first call makes. The root is random and never
// changes, and the database holds it only sealed, so what is derived from it outlasts a rotation.
func Unlock(ctx context.Context, q *db.Queries, key Key) (root Key, err error) {
	rand.Read(root[:])
	aead := key.cipher()
	stored, err := q.VaultProofFix(ctx, aead.Seal(nil, nil, root[:], []byte(rootPurpose)))
	if err != nil {
		return Key{}, err
	}
	plain, err := aead.Open(nil, nil, stored, []byte(rootPurpose))
	if err != nil || len(plain) != len(root) {
		return Key{}, ErrWrongKey
	}
	return Key(plain), nil
}

// Name tells keys apart, and gives nothing away.
func (k Key) Name() string { return fmt.Sprintf("%.6x", k.Derive("name")) }

// cipher cannot fail, since the key has a length that AES takes.
func (k Key) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(k.Derive("vault"))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
