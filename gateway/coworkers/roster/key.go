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

// keyOrigin is part of the name of a Bot's key, so that no other origin can ever be sent it.
func keyOrigin(bot db.Bot) string { return Origin(bot.Endpoint) }

// Header returns what a Bot's agent gets with each request. It reads the vault every time.
// The managed agent's token goes to the managed address and no other.
func Header(ctx context.Context, secrets *vault.Vault, bot db.Bot, managedURL, managedToken string) (http.Header, error) {
	header := http.Header{}
	if bot.AuthHeader != "" {
		value, err := secrets.Secret(ctx, keyKind, keyOrigin(bot), bot.ID)
		if fault.CodeOf(err) == fault.NotFound {
			return nil, fault.New(fault.Conflict, "The key of %s has been revoked. Its owner can store another on its page.", bot.Name)
		} else if err != nil {
			return nil, err
		}
		header.Set(bot.AuthHeader, value)
	}
	if bot.Endpoint == managedURL && managedToken != "" {
		header.Set("X-Openbot-Agent-Token", managedToken)
	}
	return header, nil
}

// CopyKey gives bot's key, if it has one, to its twin in another deployment, whose store and vault these are.
func CopyKey(ctx context.Context, actor string, bot db.Bot, from *vault.Vault, store *db.Store, to *vault.Vault) error {
	header, err := Header(ctx, from, bot, "", "")
	if err != nil || bot.AuthHeader == "" {
		return err
	}
	if _, err := to.Put(ctx, actor, vault.Draft{Kind: keyKind, Provider: keyOrigin(bot), KeyID: bot.ID, Values: vault.One(header.Get(bot.AuthHeader))}); err != nil {
		return err
	}
	return store.BotSetAuthHeader(ctx, db.BotSetAuthHeaderParams{ID: bot.ID, AuthHeader: bot.AuthHeader})
}

func (e *Editor) revokeKey(ctx context.Context, by db.Person, bot db.Bot) error {
	return e.Gateway.Vault.Retire(context.WithoutCancel(ctx), by.ID, keyKind, keyOrigin(bot), bot.ID)
}

// SealTyped hides a key that a person typed, so that a form which comes back can hold it without showing it.
func (e *Editor) SealTyped(by db.Person, key string) string {
	return base64.RawURLEncoding.EncodeToString(e.Gateway.Vault.Seal([]byte(key), "typed key "+by.ID))
}

// OpenTyped returns the key that SealTyped hid for the same person.
func (e *Editor) OpenTyped(by db.Person, sealed string) (string, error) {
	raw, _ := base64.RawURLEncoding.DecodeString(sealed) // what is not base64 does not open either
	key, err := e.Gateway.Vault.Open(raw, "typed key "+by.ID)
	if err != nil {
		return "", fault.New(fault.Invalid, "The header's value could not be kept. Type it again.")
	}
	return string(key), nil
}
