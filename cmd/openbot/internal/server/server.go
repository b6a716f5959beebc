package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"openbot/computers"
	"openbot/db"
	"openbot/examples"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/coworkers/usage"
	"openbot/gateway/desktop"
	"openbot/gateway/egress"
	"openbot/gateway/ops/disk"
	"openbot/gateway/pause"
	"openbot/gateway/people/accounts"
	"openbot/gateway/policy"
	"openbot/gateway/tools/computer"
	"openbot/gateway/tools/escalation"
	"openbot/gateway/vault"
	"openbot/handlers"
	"openbot/handlers/api"
)

// app is the server's parts, wired together.
type app struct {
	settings
	storage *storage
	demo    bool
	// address is where the server listens, and url where people reach it.
	address, url string

	tenant    *tenant.Package
	gateway   *gateway.Gateway
	core      gateway.Config
	guard     *egress.Guard
	ca        []byte
	webhooks  *approvals.Webhooks
	accounts  *accounts.Service
	computers *desktop.Desktop
	signIn    handlers.SignIn
	roster    *roster.Roster
	channels  *channels.Service
	models    *builtin.Models
	turns     *turns.Service
	skills    skills.Library
	router    routing.Router
	routines  *routines.Service

	// groups and api are the pages and the API's resources beyond those of routes.go.
	groups []handlers.Group
	api    api.Resources
	// services run until the server stops; closers then run, last first.
	services []func(context.Context) error
	closers  []func()
}

func (a *app) wire(ctx context.Context) error {
	for _, part := range []func(context.Context) error{
		a.wireGateway,
		a.wireTelemetry,
		a.wireAccounts,
		a.wireComputers,
		a.wireSignIn,
		a.wireCoworkers,
		a.wireKnowledge,
		a.wireComponents,
		a.wireRoster,
		a.wireMCP,
		a.wireRoutines,
		a.wirePlaybooks,
		func(ctx context.Context) error { return a.core.Policy.LogAdvice(ctx) },
		a.join,
	} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return a.checkWithheld()
}

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

func (a *app) wireGateway(ctx context.Context) (err error) {
	store := a.storage.Store
	a.core = gateway.Config{Store: store, Disk: disk.Reserve{Folder: a.storage.dir, Bytes: int64(a.Operations.DiskReserveBytes)}}

	trail := audit.Config{PictureDays: int(a.Rules.PictureDays)}
	if a.Rules.RetentionDays != nil {
		trail.RetentionDays = int(*a.Rules.RetentionDays)
	}
	if a.core.Audit, err = a.storage.auditLog(trail); err != nil {
		return err
	}
	a.closers = append(a.closers, a.core.Audit.Close)

	secrets := []string{a.Storage.Key, a.MCP.ToolToken, a.SignIn.GoogleClientSecret, a.SignIn.MicrosoftClientSecret, a.SignIn.OktaClientSecret,
		a.Agents.ManagedToken, a.Agents.OpenaiKey, a.Agents.AnthropicKey, a.Agents.GoogleKey, a.Agents.XaiKey, a.Rules.DeciderToken, a.Operations.MetricsToken}
	if a.core.Vault, err = vault.New(ctx, store, a.core.Audit, a.storage.key, secrets...); err != nil {
		return err
	}
	network, err := a.Network.guard(append(a.storage.addresses(), a.address))
	if err != nil {
		return err
	}
	if a.guard, err = egress.New(ctx, store, a.core.Audit, network); err != nil {
		return err
	}
	a.ca = network.CA
	if a.Rules.CheckpointURL != "" {
		a.services = append(a.services, func(ctx context.Context) error {
			a.core.Audit.PostCheckpoints(ctx, a.guard.Client(), a.Rules.CheckpointURL, a.Rules.CheckpointEvery)
			return nil
		})
	}

	decider := policy.Decider{URL: a.Rules.DeciderURL, Token: a.Rules.DeciderToken, Client: a.guard.Client()}
	if a.core.Policy, err = policy.Open(ctx, policy.Config{Store: store, Audit: a.core.Audit, Environment: a.Rules.Policy, Decider: decider}); err != nil {
		return err
	}
	if a.core.Pauses, err = pause.New(ctx, store, a.core.Audit); err != nil {
		return err
	}
	a.core.Approvals = approvals.New(store, a.core.Audit, a.core.Vault)
	a.webhooks = &approvals.Webhooks{Approvals: a.core.Approvals, Client: a.guard.Client(), PublicURL: a.url}
	a.services = append(a.services, a.core.Audit.Run, a.core.Approvals.Run, a.webhooks.Run)
	return nil
}

func (a *app) wireComputers(ctx context.Context) error {
	driver, err := a.wireReplicas(ctx)
	if err != nil {
		return err
	}
	a.gateway = gateway.New(a.core)
	a.computers, err = desktop.New(ctx, desktop.Config{
		Gateway: a.gateway, Store: a.core.Store, Policy: a.core.Policy, Audit: a.core.Audit, Vault: a.core.Vault,
		Approvals: a.core.Approvals, Pauses: a.core.Pauses, Replicas: a.core.Replicas, Guard: a.guard,
		Disk: a.core.Disk, Settings: a.Computers.inside(a.ca, a.core.Disk.Bytes),
		Supervisor: computers.Config{
			Driver: driver, MaxRunning: int(a.Computers.MaxRunning), Idle: ms(a.Computers.IdleMs),
		},
	})
	if err != nil {
		return err
	}
	a.closers, a.services = append(a.closers, a.computers.Close), append(a.services, a.computers.Run)
	a.gateway.Register(computer.Families(computer.Config{
		Sessions: a.computers.Sessions, Wheels: a.computers.Wheels, Downloads: a.computers.Downloads,
		Store: a.core.Store, Vault: a.core.Vault, Guard: a.guard,
	})...)
	a.gateway.Register(escalation.Family())
	a.core.Audit.RecordAsync(audit.Entry{Type: audit.ComputerIsolationLoaded, TargetType: "computer",
		Payload: audit.Payload{Isolation: "per-bot", Says: "Computers are confined by " + driver.Isolation()}})
	return nil
}

func (a *app) wireCoworkers(ctx context.Context) (err error) {
	store, g, s := a.storage.Store, a.gateway, a.Agents
	var demo []tenant.Coworker
	if a.demo {
		if demo, err = a.startDemo(); err != nil {
			return err
		}
	}
	a.roster = roster.New(store, a.core.Audit)
	if err := a.roster.Sync(ctx, cmp.Or(s.TenantPackage, "the example package"), a.tenant, demo...); err != nil {
		return err
	}
	a.channels = channels.New(store, a.roster)
	if a.models, err = a.openModels(store, a.core.Audit, a.core.Vault, a.guard); err != nil {
		return err
	}
	book := usage.Service{Store: store, Audit: a.core.Audit}
	a.groups = append(a.groups, handlers.Usage{Book: book, Models: a.models})
	a.api = append(a.api, api.Usage{Book: book})
	a.turns = turns.New(turns.Config{
		Store: store, Channels: a.channels, Gateway: g, Audit: a.core.Audit, Vault: a.core.Vault, Approvals: a.core.Approvals, Pauses: a.core.Pauses, Disk: a.core.Disk, Telemetry: a.core.Telemetry, Builtin: a.runBuiltin, Client: a.guard.Client(),
		Stall: ms(s.StallMs), ManagedURL: s.ManagedURL, ManagedToken: s.ManagedToken, Secret: a.storage.key.Derive("turns"),
	})
	a.services = append(a.services, a.turns.Run, a.channels.Run)
	return nil
}

func (a *app) openModels(store *db.Store, auditLog *audit.Log, keys *vault.Vault, guard *egress.Guard) (*builtin.Models, error) {
	s := a.Agents
	return builtin.New(builtin.Config{
		Store: store, Audit: auditLog, Vault: keys, Client: guard.ProviderClient(), Stall: ms(s.StallMs), Package: a.tenant.Model,
		Provider: s.Provider, Model: s.Model, ResponsesAPI: s.ResponsesAPI, Context: s.ContextTokens, GrantFile: s.GrantFile,
		OpenAI:    builtin.Account{Key: s.OpenaiKey, BaseURL: s.OpenaiURL},
		Anthropic: builtin.Account{Key: s.AnthropicKey, BaseURL: s.AnthropicURL},
		Google:    builtin.Account{Key: s.GoogleKey, BaseURL: s.GoogleURL},
		XAI:       builtin.Account{Key: s.XaiKey, BaseURL: s.XaiURL},
	})
}

func (s agentSettings) loadTenant() (*tenant.Package, error) {
	if s.TenantPackage == "" {
		return tenant.Load(examples.Tenant(), os.LookupEnv)
	}
	pack, err := tenant.Load(os.DirFS(s.TenantPackage), os.LookupEnv)
	if err != nil {
		return nil, fmt.Errorf("TENANT_PACKAGE_DIR (%s): %w", s.TenantPackage, err)
	}
	return pack, nil
}
