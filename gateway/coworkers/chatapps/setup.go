package chatapps

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

const (
	credentialKind = "chat_app"
	credentialKey  = "settings"
	maxSetting     = 4000
	testTimeout    = 20 * time.Second
)

var errRevoked = fault.New(fault.Conflict, "This app's secrets have been revoked. An administrator must renew them.")

// Status is how an app stands. Settings leaves out the secret ones.
type Status struct {
	App
	SetUp    bool
	Settings Settings
	db.ChatAppStatusRow
}

// Status returns how an app stands.
func (s *Service) Status(ctx context.Context, name string) (status Status, err error) {
	if status.App, err = s.App(name); err != nil || !s.IsSetUp(name) {
		return status, err
	}
	status.ChatAppStatusRow, err = s.store.ChatAppStatus(ctx, name)
	if db.Missing(err) {
		return status, nil
	} else if err != nil {
		return status, err
	}
	status.SetUp = true
	return status, json.Unmarshal(status.Stored, &status.Settings)
}

// settings returns all of an app's settings, with the secret ones. With errRevoked it returns the others.
func (s *Service) settings(ctx context.Context, app App) (Settings, error) {
	status, err := s.Status(ctx, app.Name)
	if err != nil || !status.SetUp {
		return Settings{}, err
	}
	secrets, err := s.config.Vault.Reveal(ctx, status.CredentialID)
	if fault.CodeOf(err) == fault.NotFound {
		return status.Settings, errRevoked
	}
	maps.Copy(status.Settings, secrets)
	return status.Settings, err
}

// MakePackage returns what the vendor needs from us, or a fault.NotFound.
func (s Status) MakePackage() (Package, error) {
	if s.Package == nil {
		return Package{}, fault.New(fault.NotFound, "%s needs no package.", s.Title)
	}
	return s.Package(s.Settings)
}

// Save tries an app's settings, stores them if they work, and says what they reached.
// A secret that is left empty stays as it is, unless another setting changes and could send it elsewhere.
func (s *Service) Save(ctx context.Context, admin, name string, typed Settings) (reached string, err error) {
	app, err := s.App(name)
	if err != nil {
		return "", err
	}
	old, err := s.settings(ctx, app)
	if err != nil && !errors.Is(err, errRevoked) {
		return "", err
	}
	all, err := app.complete(typed, old)
	if err != nil {
		return "", err
	}
	if reached, err = test(ctx, app, all); err != nil {
		return "", err
	}
	plain, secrets := Settings{}, vault.Values{}
	for _, field := range app.Fields {
		if !field.Secret {
			plain[field.Name] = all[field.Name]
		} else if all[field.Name] != "" {
			secrets[field.Name] = all[field.Name]
		}
	}
	// Each save has a credential of its own, so that no secret is ever used with other settings than its own.
	if err := s.config.Vault.RevokeByName(ctx, admin, credentialKind, name, credentialKey); err != nil {
		return "", err
	}
	draft := vault.Draft{Kind: credentialKind, Provider: name, KeyID: credentialKey, Values: secrets}
	credential, err := s.config.Vault.Create(ctx, admin, draft)
	if err != nil {
		return "", err
	}
	stored, _ := json.Marshal(plain) // Strings always encode.
	return reached, s.change(ctx, admin, app, "chat_app_set", "Set up ", func(q *db.Queries) error {
		return q.ChatAppPut(ctx, db.ChatAppPutParams{App: name, Settings: stored, Version: credential.ID})
	})
}

// complete checks what was typed, and adds the secrets that are kept.
func (a App) complete(typed, old Settings) (Settings, error) {
	all := Settings{}
	changed := false
	for _, field := range a.Fields {
		all[field.Name] = strings.TrimSpace(typed[field.Name])
		changed = changed || !field.Secret && all[field.Name] != old[field.Name]
	}
	for _, field := range a.Fields {
		if field.Secret && all[field.Name] == "" && !changed {
			all[field.Name] = old[field.Name]
		}
		value := all[field.Name]
		if value == "" && !field.Optional {
			return nil, fault.Field(field.Name, "Fill in “%s”.", field.Label)
		}
		if db.Text(value, maxSetting) != value {
			return nil, fault.Field(field.Name, "“%s” must be text of at most %d characters.", field.Label, maxSetting)
		}
	}
	return all, nil
}

// Test tries an app's stored settings, and says what they reached.
func (s *Service) Test(ctx context.Context, name string) (string, error) {
	app, err := s.App(name)
	if err != nil {
		return "", err
	}
	if !s.IsSetUp(name) {
		return "", notSetUp(app)
	}
	settings, err := s.settings(ctx, app)
	if err != nil {
		return "", err
	}
	return test(ctx, app, settings)
}

func test(ctx context.Context, app App, settings Settings) (string, error) {
	adapter, err := app.Open(settings)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	return adapter.Test(ctx)
}

// Remove disconnects an app, and forgets its settings, its links and what has not been sent.
func (s *Service) Remove(ctx context.Context, admin, name string) error {
	app, err := s.App(name)
	if err != nil || !s.IsSetUp(name) {
		return err
	}
	if err := s.config.Vault.RevokeByName(ctx, admin, credentialKind, name, credentialKey); err != nil {
		return err
	}
	return s.change(ctx, admin, app, "chat_app_removed", "Disconnected ", func(q *db.Queries) error {
		return q.ChatAppDelete(ctx, name)
	})
}

func (s *Service) change(
	ctx context.Context, admin string, app App, change, verb string, write func(*db.Queries) error,
) error {
	entry := audit.Entry{
		Type: audit.ConfigurationChanged, Actor: admin, TargetType: "chat_app", TargetID: app.Name,
		Payload: audit.Payload{Change: change, Says: verb + app.Title},
	}
	if err := s.config.Audit.Change(ctx, entry, write); err != nil {
		return err
	}
	return s.configured.Refresh(ctx)
}

// Report shows on the set-up page what is wrong with the connection, or with nil that it works.
func (a appService) Report(ctx context.Context, problem error) {
	params := db.ChatAppReportParams{App: a.app.Name}
	if problem != nil {
		params.Problem = a.config.Vault.Deployment().Line(problem.Error(), 500)
	}
	changed, err := a.store.ChatAppReport(ctx, params)
	if ctx.Err() == nil && (err != nil || changed > 0 && problem != nil) {
		slog.Warn("a chat app has a problem", "app", a.app.Name, "problem", params.Problem, "error", err)
	}
}
