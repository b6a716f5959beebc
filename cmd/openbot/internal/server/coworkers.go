package server

import (
	"cmp"
	"context"
	"time"

	"openbot/cmd/openbot/internal/config"
	"openbot/examples/scripted"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/callbacks"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/coworkers/speech"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/coworkers/usage"
	"openbot/gateway/egress"
	"openbot/gateway/people/notify"
	"openbot/gateway/tools/playbooks"
	"openbot/gateway/vault"
)

// Coworkers is the calling side: all that starts turns and hands calls to the gateway.
type Coworkers struct {
	Roster    *roster.Roster
	Editor    *roster.Editor
	Channels  *channels.Service
	Models    *builtin.Models
	Turns     *turns.Service
	Skills    skills.Library
	Speech    *speech.Service
	Notify    *notify.Service
	Usage     usage.Service
	Router    routing.Router
	Routines  *routines.Service
	Callbacks *callbacks.Service
	ChatApps  *chatapps.Service
}

func newCoworkers(ctx context.Context, o Options, core Core) (Coworkers, error) {
	var demo []tenant.Coworker
	if o.Demo {
		demo = append(demo, scripted.Coworker)
	}
	all := roster.New(core.Store, core.Audit)
	err := all.Sync(ctx, cmp.Or(o.Agents.TenantPackage, "the example package"), o.Tenant, demo...)
	if err != nil {
		return Coworkers{}, err
	}
	editor := &roster.Editor{
		Roster:       all,
		Gateway:      core.Gateway,
		Vault:        core.Vault,
		Guard:        core.Guard,
		EmptyShared:  core.Computers.Admin.EmptyShared,
		ManagedURL:   o.Agents.ManagedURL,
		ManagedToken: o.Agents.ManagedToken,
	}
	if err := editor.FollowManaged(ctx); err != nil {
		return Coworkers{}, err
	}
	transcriber, err := speech.New(ctx, speech.Config{
		Store:  core.Store,
		Audit:  core.Audit,
		Vault:  core.Vault,
		Client: core.Guard.ProviderClient(),
	})
	if err != nil {
		return Coworkers{}, err
	}
	models := core.Models
	runBuiltin := models.Run
	if o.Demo {
		runBuiltin = demoBuiltin{models}.Run
	}
	channelService := channels.New(core.Store, all)
	turnService := turns.New(turns.Config{
		Store:        core.Store,
		Channels:     channelService,
		Gateway:      core.Gateway,
		Audit:        core.Audit,
		Vault:        core.Vault,
		Approvals:    core.Approvals,
		Pauses:       core.Pauses,
		Disk:         core.Disk,
		Telemetry:    core.Telemetry,
		Builtin:      runBuiltin,
		StartBrowser: core.Computers.Sessions.StartBrowserEarly,
		Client:       core.Guard.Client(),
		Stall:        config.Milliseconds(o.Agents.StallMs),
		ManagedURL:   o.Agents.ManagedURL,
		ManagedToken: o.Agents.ManagedToken,
		Secret:       o.Storage.Key.Derive("turns"),
	})
	scheduler := routines.New(routines.Config{
		Gateway:  core.Gateway,
		Store:    core.Store,
		Audit:    core.Audit,
		Vault:    core.Vault,
		Pauses:   core.Pauses,
		Disk:     core.Disk,
		Channels: channelService,
		Turns:    turnService,
		Now:      time.Now,
	})
	scheduler.SetJudge(playbooks.Judge)
	return Coworkers{
		Roster:   all,
		Editor:   editor,
		Channels: channelService,
		Models:   models,
		Turns:    turnService,
		Skills:   skills.Library{Store: core.Store, Audit: core.Audit},
		Speech:   transcriber,
		Usage:    usage.Service{Store: core.Store, Audit: core.Audit},
		Router:   newRouter(core, all, models),
		Routines: scheduler,
		Callbacks: callbacks.New(callbacks.Config{
			Gateway:     core.Gateway,
			Store:       core.Store,
			Audit:       core.Audit,
			Approvals:   core.Approvals,
			Turns:       turnService,
			SharedToken: o.MCP.ToolToken,
		}),
	}, nil
}

// newRouter returns what chooses a coworker for a message that names none.
func newRouter(core Core, all *roster.Roster, models *builtin.Models) routing.Router {
	return routing.Router{
		Store:  core.Store,
		Audit:  core.Audit,
		Vault:  core.Vault,
		Pauses: core.Pauses,
		Roster: all,
		Model:  models.For("Routing messages").Run,
		HasModel: func(ctx context.Context) bool {
			setting, err := models.Current(ctx)
			return err == nil && setting.Ready
		},
	}
}

// NewModels returns the models that built-in coworkers run on.
func NewModels(o Options, auditLog *audit.Log, keys *vault.Vault, guard *egress.Guard) (*builtin.Models, error) {
	s := o.Agents
	return builtin.New(builtin.Config{
		Store:              o.Storage.Store,
		Audit:              auditLog,
		Vault:              keys,
		Client:             guard.ProviderClient(),
		Stall:              config.Milliseconds(s.StallMs),
		Package:            o.Tenant.Model,
		Provider:           s.Provider,
		Model:              s.Model,
		ResponsesAPI:       s.ResponsesAPI,
		Context:            s.ContextTokens,
		GrantFile:          s.GrantFile,
		AnthropicWorkspace: s.AnthropicWorkspace,
		OpenAI:             builtin.Account{Key: s.OpenaiKey, BaseURL: s.OpenaiURL},
		Anthropic:          builtin.Account{Key: s.AnthropicKey, BaseURL: s.AnthropicURL},
		Google:             builtin.Account{Key: s.GoogleKey, BaseURL: s.GoogleURL},
		XAI:                builtin.Account{Key: s.XaiKey, BaseURL: s.XaiURL},
	})
}
