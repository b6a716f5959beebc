// Package apikeys keeps the API keys that people have saved for their coworkers' commands. A command gets a
// placeholder in a variable, and package shellproxy puts the key in its place on the way to the key's host.
package apikeys

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

// ListVariable is the variable that tells a command which keys it has, as NAME=host pairs.
const ListVariable = "API_KEYS"

// A shorter key would be found in other text by chance.
const shortestKey, longestKey = 8, 4096

var (
	errNoKey     = fault.New(fault.NotFound, "There is no such API key.")
	variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)
	visibleASCII = regexp.MustCompile(`^[!-~]+$`)
)

// Draft is a key to save. Its Value can never be read back.
type Draft struct {
	Host      string // a host, a host:port, or an https address on it
	Variable  string
	Value     string
	Coworkers []string
}

// Service stores keys, and gives them to the server's proxy.
type Service struct {
	store *db.Store
	vault *vault.Vault
}

// New returns the service.
func New(store *db.Store, v *vault.Vault) *Service {
	return &Service{store: store, vault: v}
}

// List lists a person's keys, without their values.
func (s *Service) List(ctx context.Context, person db.Person) ([]db.APIKey, error) {
	return s.store.APIKeyList(ctx, person.ID)
}

// Save stores a key of the person's own, and grants it to the coworkers that it names.
func (s *Service) Save(ctx context.Context, person db.Person, draft Draft) (id string, err error) {
	if draft, err = draft.checked(); err != nil {
		return "", err
	}
	taken := fault.New(fault.Conflict,
		"You already have a key in %s. Delete it first, or give this one another variable.", draft.Variable)
	credential, err := s.vault.Create(ctx, person.ID, vault.Draft{
		Kind: "api_key", Provider: draft.Host, KeyID: draft.Variable, Owner: person.ID, Values: vault.One(draft.Value),
	})
	if fault.CodeOf(err) == fault.Conflict {
		return "", taken
	}
	if err != nil {
		return "", err
	}
	created, err := s.store.APIKeyCreate(ctx, db.APIKeyCreateParams{
		CredentialID: credential.ID, PersonID: person.ID, Host: draft.Host, Variable: draft.Variable,
	})
	if created == 0 {
		_ = s.vault.Revoke(context.WithoutCancel(ctx), person.ID, person.ID, credential.ID)
		return "", cmp.Or(err, taken)
	}
	return credential.ID, s.Grant(ctx, person, credential.ID, draft.Coworkers)
}

// checked returns the draft as it is stored.
func (d Draft) checked() (Draft, error) {
	d.Variable = strings.TrimPrefix(strings.TrimSpace(d.Variable), "$")
	d.Value = strings.TrimSpace(d.Value)
	host := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(d.Host)), "https://")
	if strings.Contains(host, "://") {
		return d, fault.Field("host", "A key is sent only over https. Give a host such as api.example.com.")
	}
	host, _, _ = strings.Cut(host, "/")
	var err error
	d.Host, err = egress.SecureHost(host)
	switch {
	case err != nil:
		return d, err
	case !variableName.MatchString(d.Variable):
		return d, fault.New(fault.Invalid,
			"A variable's name is up to 64 capitals, digits and underscores, such as SHOP_API_KEY.")
	case d.Variable == ListVariable || shell.OwnsVariable(d.Variable):
		return d, fault.Field("variable", "The shell needs %s for itself. Choose another name.", d.Variable)
	case len(d.Value) < shortestKey || len(d.Value) > longestKey:
		return d, fault.New(fault.Invalid, "A key has between %d and %d characters.", shortestKey, longestKey)
	case !visibleASCII.MatchString(d.Value) || strings.ContainsAny(d.Value, shellproxy.Separators):
		return d, fault.New(fault.Invalid,
			"Give the key alone, without a word such as Bearer. It is ASCII, with no space, comma, quote or bracket.")
	}
	return d, nil
}

// Grant sets which coworkers may use a key of the person's own.
func (s *Service) Grant(ctx context.Context, person db.Person, id string, coworkers []string) error {
	return s.store.Tx(ctx, func(q *db.Queries) error {
		key, err := q.APIKeyGrant(ctx, db.APIKeyGrantParams{ID: id, PersonID: person.ID, Coworkers: coworkers})
		if db.Missing(err) {
			return errNoKey
		}
		if err != nil {
			return err
		}
		return s.vault.RecordGrant(ctx, q, vault.Grant{
			Owner: person.ID, CredentialID: id, Kind: "api_key", Subject: "the API key for " + key.Host,
			Coworkers: key.Coworkers,
		})
	})
}

// Delete erases a key of the person's own.
func (s *Service) Delete(ctx context.Context, person db.Person, id string) error {
	deleted, err := s.store.APIKeyDelete(ctx, db.APIKeyDeleteParams{CredentialID: id, PersonID: person.ID})
	if err != nil {
		return err
	}
	if deleted == 0 {
		return errNoKey
	}
	return s.vault.Revoke(ctx, person.ID, person.ID, id)
}

// Granted lists the person's keys that a coworker may use.
func (s *Service) Granted(ctx context.Context, person, coworker string) ([]db.APIKey, error) {
	return s.store.APIKeyListGranted(ctx, db.APIKeyListGrantedParams{PersonID: person, Coworker: coworker})
}

// Reveal returns a key with its value, for the proxy.
func (s *Service) Reveal(ctx context.Context, key db.APIKey) (shellproxy.Key, error) {
	values, err := s.vault.Reveal(ctx, key.CredentialID)
	return shellproxy.Key{Placeholder: placeholder(key), Value: values["secret"]}, err
}

// Env is the variables that a command gets for some keys, as NAME=value.
func Env(keys []db.APIKey) (env []string) {
	if len(keys) == 0 {
		return nil
	}
	var hosts []string
	for _, key := range keys {
		env = append(env, key.Variable+"="+placeholder(key))
		hosts = append(hosts, key.Variable+"="+key.Host)
	}
	return append(env, ListVariable+"="+strings.Join(hosts, " "))
}

// placeholder is the same for every command, so that one can keep it in a file. It is no secret.
func placeholder(key db.APIKey) string { return "openbot-" + key.Variable + "-placeholder" }
