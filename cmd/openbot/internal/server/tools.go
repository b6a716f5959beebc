package server

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"openbot/examples"
	"openbot/gateway"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/coworkers/toolsearch"
	"openbot/gateway/people/directory"
	"openbot/gateway/tools/authoring"
	"openbot/gateway/tools/components"
	"openbot/gateway/tools/computer"
	"openbot/gateway/tools/computer/jobs"
	"openbot/gateway/tools/connectors"
	"openbot/gateway/tools/escalation"
	"openbot/gateway/tools/handoff"
	"openbot/gateway/tools/knowledge"
	"openbot/gateway/tools/memory"
	"openbot/gateway/tools/notes"
	"openbot/gateway/tools/playbooks"
	"openbot/gateway/tools/scheduling"
)

// tools are the services behind the families of tools that keep something of their own.
type tools struct {
	jobs       *jobs.Service
	knowledge  *knowledge.Service
	memory     memory.Service
	components *components.Service
	connectors *connectors.Service
	handoffs   *handoff.Service
	playbooks  *playbooks.Service
}

// families lists every family of tools, in the order in which agents are offered them.
func families(core Core, coworkers Coworkers, t tools) []gateway.Family {
	computerTools := computer.Families(computer.Config{
		Sessions:  core.Computers.Sessions,
		Wheels:    core.Computers.Wheels,
		Downloads: core.Computers.Downloads,
		Outbound:  core.Computers.Outbound,
		Channels:  coworkers.Channels,
		Jobs:      t.jobs,
		Store:     core.Store,
		Vault:     core.Vault,
		Guard:     core.Guard,
	})
	return append(slices.Concat(computerTools, toolsearch.Families(core.Gateway)),
		notes.Family(),
		escalation.Family(),
		directory.Family(),
		t.knowledge.Family(),
		t.memory.Family(),
		t.components.Family(),
		authoring.Family(coworkers.Skills, coworkers.Editor),
		t.connectors.Family(),
		scheduling.Family(coworkers.Routines),
		t.handoffs.Family(),
		t.handoffs.CopiesFamily(),
		t.playbooks.Family(),
		coworkers.ChatApps.Family(),
	)
}

func newTools(ctx context.Context, o Options, core Core, coworkers Coworkers, opened *cleanups) (tools, error) {
	documents, err := newKnowledge(ctx, o, core)
	if err != nil {
		return tools{}, err
	}
	componentService, err := components.New(ctx, core.Store, core.Audit)
	if err != nil {
		return tools{}, err
	}
	connectorService, err := connectors.New(ctx, connectors.Config{
		Gateway:   core.Gateway,
		Store:     core.Store,
		Audit:     core.Audit,
		Vault:     core.Vault,
		Accounts:  core.Accounts,
		Client:    core.Guard.Client(),
		PublicURL: o.URL,
	})
	if err != nil {
		return tools{}, err
	}
	opened.add(connectorService.Close)
	handoffs, err := handoff.New(ctx, handoff.Config{
		Gateway:    core.Gateway,
		Store:      core.Store,
		Audit:      core.Audit,
		Vault:      core.Vault,
		Pauses:     core.Pauses,
		Roster:     coworkers.Roster,
		Channels:   coworkers.Channels,
		Turns:      coworkers.Turns,
		MaxDepth:   int(o.Handoff.MaxDepth),
		MaxPerTurn: int(o.Handoff.MaxPerTurn),
	})
	if err != nil {
		return tools{}, err
	}
	playbookService := playbooks.New(playbooks.Config{
		Gateway:    core.Gateway,
		Store:      core.Store,
		Audit:      core.Audit,
		Vault:      core.Vault,
		Pauses:     core.Pauses,
		Roster:     coworkers.Roster,
		Channels:   coworkers.Channels,
		Turns:      coworkers.Turns,
		Wheels:     core.Computers.Wheels,
		Recordings: core.Computers.Recordings,
		Documents:  core.Computers.Documents,
		Janitor:    core.Computers.Janitor,
	})
	background := jobs.New(jobs.Config{
		Store:    core.Store,
		Audit:    core.Audit,
		Vault:    core.Vault,
		Pauses:   core.Pauses,
		Replicas: core.Replicas,
		Sessions: core.Computers.Sessions,
		Channels: coworkers.Channels,
	})
	return tools{
		jobs:       background,
		knowledge:  documents,
		memory:     memory.Service{Store: core.Store, Audit: core.Audit, Vault: core.Vault},
		components: componentService,
		connectors: connectorService,
		handoffs:   handoffs,
		playbooks:  playbookService,
	}, nil
}

func newKnowledge(ctx context.Context, o Options, core Core) (*knowledge.Service, error) {
	service, err := knowledge.New(ctx, knowledge.Config{
		Store:       core.Store,
		Audit:       core.Audit,
		Vault:       core.Vault,
		Accounts:    core.Accounts,
		Disk:        core.Disk,
		Extract:     core.Computers.Documents.Extract,
		Client:      core.Guard.Client(),
		ModelClient: core.Guard.ProviderClient(),
		PublicURL:   o.URL,
		DataDir:     o.Storage.Dir,
		Samples:     examples.Documents(),
		Paused:      func(person string) bool { return core.Pauses.Covers("", person) },
	})
	if err != nil {
		return nil, err
	}
	sources, err := packagedSources(o)
	if err != nil {
		return nil, err
	}
	return service, service.Declare(ctx, sources)
}

// packagedSources are those of knowledge.yaml, where a folder's path may start from the package's own, and the demo's.
func packagedSources(o Options) (sources []knowledge.Draft, err error) {
	for _, source := range o.Tenant.Knowledge {
		draft := knowledge.Draft{
			Kind:     source.Type,
			Name:     source.Name,
			Readers:  source.Readers,
			Encoding: source.Encoding,
		}
		for _, root := range source.Roots {
			if source.Type == knowledge.Folder && !filepath.IsAbs(root) {
				if root, err = filepath.Abs(filepath.Join(o.Agents.TenantPackage, root)); err != nil {
					return nil, err
				}
			}
			draft.Roots = append(draft.Roots, root)
		}
		sources = append(sources, draft)
	}
	if o.Demo {
		sources = append(sources, knowledge.Draft{Kind: knowledge.Samples, Name: "Sample handbook"})
	}
	return sources, nil
}

// checkWithheld fails if the tenant package withholds a tool that does not exist.
func checkWithheld(pack *tenant.Package, registered []gateway.Family) error {
	for _, coworker := range pack.Coworkers {
		if err := roster.CheckWithheld(registered, coworker.Withheld); err != nil {
			return fmt.Errorf("the withheld_tools of %s in the tenant package: %w", coworker.ID, err)
		}
	}
	return nil
}
