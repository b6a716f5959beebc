package server

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"openbot/cmd/openbot/internal/config"
	"openbot/computers"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/advisor"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/egress"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/pause"
	"openbot/gateway/people/accounts"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Core is the gateway, what it calls, and the computers.
type Core struct {
	gateway.Config
	Gateway   *gateway.Gateway
	Guard     *egress.Guard
	Models    *builtin.Models
	Webhooks  *approvals.Webhooks
	Accounts  *accounts.Service
	Computers *desktop.Desktop
}

func newCore(ctx context.Context, o Options, opened *cleanups) (Core, error) {
	store := o.Storage.Store
	reserve := disk.Reserve{Folder: o.Storage.Dir, Bytes: int64(o.Operations.DiskReserveBytes)}
	auditLog, err := o.Storage.OpenAuditLog(retention(o.Rules))
	if err != nil {
		return Core{}, err
	}
	opened.add(auditLog.Close)
	secrets, err := vault.New(ctx, store, auditLog, o.Storage.Key, o.Secrets()...)
	if err != nil {
		return Core{}, err
	}
	logSecrets.Store(secrets)
	network, err := o.Network.Egress(append(o.Storage.Addresses(), o.Address))
	if err != nil {
		return Core{}, err
	}
	guard, err := egress.New(ctx, store, auditLog, network)
	if err != nil {
		return Core{}, err
	}
	rules, err := policy.Open(ctx, policy.Config{
		Store:       store,
		Audit:       auditLog,
		Environment: o.Rules.Policy,
		Decider:     policy.Decider{URL: o.Rules.DeciderURL, Token: o.Rules.DeciderToken, Client: guard.Client()},
	})
	if err != nil {
		return Core{}, err
	}
	pauses, err := pause.New(ctx, store, auditLog)
	if err != nil {
		return Core{}, err
	}
	recorder, err := newTelemetry(ctx, o.Operations, guard, opened)
	if err != nil {
		return Core{}, err
	}
	driver, away, err := o.Storage.OpenComputers(ctx, o.Settings)
	if err != nil {
		return Core{}, err
	}
	member, err := newReplica(ctx, o, away)
	if err != nil {
		return Core{}, err
	}
	guard.Reserve(member.Addresses)

	models := o.Models
	if models == nil {
		if models, err = NewModels(o, auditLog, secrets, guard); err != nil {
			return Core{}, err
		}
	}
	reviewer := advisor.Reviewer{Model: models.For("Reviewing actions").Run, Store: store, Vault: secrets}

	parts := gateway.Config{
		Store:     store,
		Policy:    rules,
		Audit:     auditLog,
		Vault:     secrets,
		Approvals: approvals.New(store, auditLog, secrets),
		Pauses:    pauses,
		Replicas:  member,
		Disk:      reserve,
		Review:    reviewer.Doubts,
		Telemetry: recorder,
	}
	g := gateway.New(parts)
	desktops, err := desktop.New(ctx, desktop.Config{
		Gateway:   g,
		Store:     store,
		Policy:    rules,
		Audit:     auditLog,
		Vault:     secrets,
		Approvals: parts.Approvals,
		Pauses:    pauses,
		Replicas:  member,
		Guard:     guard,
		Disk:      reserve,
		Settings:  o.Computers.Compartment(network.CA, reserve.Bytes),
		Checkpoints: checkpoints.Limits{
			Bytes: int64(o.Computers.CheckpointBytes),
			Days:  int(o.Computers.CheckpointDays),
		},
		Supervisor: computers.Config{
			Driver:     driver,
			MaxRunning: int(o.Computers.MaxRunning),
			Idle:       config.Milliseconds(o.Computers.IdleMs),
		},
	})
	if err != nil {
		return Core{}, err
	}
	opened.add(desktops.Close)
	auditLog.RecordAsync(audit.Entry{
		Type:       audit.ComputerIsolationLoaded,
		TargetType: "computer",
		Payload:    audit.Payload{Isolation: "per-bot", Says: "Computers are confined by " + driver.Isolation()},
	})
	return Core{
		Config:   parts,
		Gateway:  g,
		Guard:    guard,
		Models:   models,
		Webhooks: &approvals.Webhooks{Approvals: parts.Approvals, Client: guard.Client(), PublicURL: o.URL},
		Accounts: accounts.New(accounts.Config{
			Store:     store,
			Audit:     auditLog,
			Vault:     secrets,
			Client:    guard.Client(),
			PublicURL: o.URL,
		}),
		Computers: desktops,
	}, nil
}

func retention(rules config.Rules) audit.Config {
	kept := audit.Config{PictureDays: int(rules.PictureDays)}
	if rules.RetentionDays != nil {
		kept.RetentionDays = int(*rules.RetentionDays)
	}
	return kept
}

// newTelemetry returns nil unless metrics or traces are wanted.
func newTelemetry(
	ctx context.Context, o config.Operations, guard *egress.Guard, opened *cleanups,
) (*telemetry.Recorder, error) {
	if o.MetricsToken == "" && o.OtlpEndpoint == "" {
		return nil, nil
	}
	recorder := &telemetry.Recorder{}
	if o.MetricsToken != "" {
		recorder.Metrics = telemetry.NewMetrics()
	}
	if o.OtlpEndpoint == "" {
		return recorder, nil
	}
	headers, err := o.TraceHeaders()
	if err != nil {
		return nil, err
	}
	recorder.Traces, err = telemetry.NewTraces(ctx, telemetry.Collector{
		URL:     strings.TrimSuffix(strings.TrimRight(o.OtlpEndpoint, "/"), "/v1/traces") + "/v1/traces",
		Service: o.ServiceName,
		Headers: headers,
		Client:  guard.ProviderClient(),
	})
	if err != nil {
		return nil, err
	}
	opened.add(recorder.Traces.Close)
	return recorder, nil
}

// newReplica prepares this server to be one of several. away says why it cannot reach the computers' files, if so.
func newReplica(ctx context.Context, o Options, away error) (*replicas.Member, error) {
	// The folder's lock admits one server at a time. The host's name tells copies of the folder apart.
	folder, err := computers.Mark(filepath.Join(o.Storage.Dir, "seat"))
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	return replicas.New(ctx, replicas.Config{
		Store:   o.Storage.Store,
		Secret:  o.Storage.Key.Derive("replicas"),
		Seat:    host + " " + o.Storage.Dir + " " + folder,
		Address: o.Web.PeerAddress,
		Web:     o.Address,
		Away:    away,
	})
}
