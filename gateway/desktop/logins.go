package desktop

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// NewLogin is a login to save. Only Site and Label can be read back.
type NewLogin struct {
	Site      string // any address on the site
	Label     string // tells several logins for a site apart
	Username  string
	Password  string
	TOTP      string // optional: a base32 seed or an otpauth:// address
	Coworkers []string
}

var errNoLogin = fault.New(fault.NotFound, "There is no such login.")

// Logins keeps the logins that people have saved for their coworkers.
type Logins struct {
	store *db.Store
	vault *vault.Vault
}

// List lists a person's saved logins, without their values.
func (l *Logins) List(ctx context.Context, person db.Person) ([]db.LoginListRow, error) {
	return l.store.LoginList(ctx, person.ID)
}

// Save stores a login of the person's own, and grants it to the coworkers that it names.
func (l *Logins) Save(ctx context.Context, person db.Person, login NewLogin) (id string, err error) {
	address, _ := WebAddress(login.Site)
	origin := OriginOf(address)
	switch {
	case origin == "":
		return "", fault.New(fault.Invalid, "Give the site's address, such as https://example.com.")
	case login.Password == "":
		return "", fault.New(fault.Invalid, "Give the password.")
	case len(login.Username) > 1000:
		return "", fault.New(fault.TooLarge, "A username may have at most 1000 characters.")
	}
	values := vault.Values{"password": login.Password}
	if strings.TrimSpace(login.TOTP) != "" {
		if values["totp"], err = totpSeed(login.TOTP); err != nil {
			return "", err
		}
	}
	label := db.Text(cmp.Or(strings.TrimSpace(login.Label), policy.PageAt(origin).Host), 80)
	credential, err := l.vault.Create(ctx, person.ID, vault.Draft{
		Kind: "login", Provider: origin, KeyID: label, Owner: person.ID, Values: values,
	})
	if fault.CodeOf(err) == fault.Conflict {
		return "", fault.New(fault.Conflict,
			"You already have a login called %q for %s. Delete it first, or give this one another name.", label, origin)
	}
	if err != nil {
		return "", err
	}
	err = l.store.LoginCreate(ctx, db.LoginCreateParams{
		CredentialID: credential.ID, PersonID: person.ID, Origin: origin, Label: label,
		Username: l.vault.Seal([]byte(strings.TrimSpace(login.Username)), "login "+credential.ID),
		HasTOTP:  values["totp"] != "",
	})
	if err != nil {
		_ = l.vault.Revoke(context.WithoutCancel(ctx), person.ID, person.ID, credential.ID)
		return "", err
	}
	return credential.ID, l.Grant(ctx, person, credential.ID, login.Coworkers)
}

// Grant sets which coworkers may use a login of the person's own.
func (l *Logins) Grant(ctx context.Context, person db.Person, id string, coworkers []string) error {
	return l.store.Tx(ctx, func(q *db.Queries) error {
		granted, err := q.LoginGrant(ctx, db.LoginGrantParams{ID: id, PersonID: person.ID, Coworkers: coworkers})
		if db.Missing(err) {
			return errNoLogin
		}
		if err != nil {
			return err
		}
		return l.vault.RecordGrant(ctx, q, vault.Grant{
			Owner: person.ID, CredentialID: id, Kind: "login", Subject: "the login for " + granted.Origin,
			Coworkers: granted.Coworkers,
		})
	})
}

// Delete erases a login of the person's own.
func (l *Logins) Delete(ctx context.Context, person db.Person, id string) error {
	deleted, err := l.store.LoginDelete(ctx, db.LoginDeleteParams{CredentialID: id, PersonID: person.ID})
	if err != nil {
		return err
	}
	if deleted == 0 {
		return errNoLogin
	}
	return l.vault.Revoke(ctx, person.ID, person.ID, id)
}

// totpSeed reads a seed as sites show it: in groups, in either case, or in an otpauth:// address.
func totpSeed(typed string) (string, error) {
	if key, err := otp.NewKeyFromURL(typed); err == nil && key.Secret() != "" {
		usual := key.Period() == 30 && key.Digits() == otp.DigitsSix && key.Algorithm() == otp.AlgorithmSHA1
		if key.Type() != "totp" || !usual {
			return "", fault.New(fault.Invalid,
				"Only the usual one-time codes work here: six digits, every 30 seconds, with SHA-1.")
		}
		typed = key.Secret()
	}
	seed := strings.ToUpper(strings.ReplaceAll(strings.Join(strings.Fields(typed), ""), "-", ""))
	if _, err := totp.GenerateCode(seed, time.Now()); err != nil || len(seed) < 16 {
		return "", fault.New(fault.Invalid,
			"The one-time code's seed is the set-up key that the site shows beside its QR code, not a six-digit code.")
	}
	return seed, nil
}
