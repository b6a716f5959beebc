package main

import (
	"context"
	"errors"
	"iter"
	"path/filepath"

	"openbot/examples"
	"openbot/examples/scripted"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/tools/knowledge"
	"openbot/gateway/tools/memory"
	"openbot/handlers"
	"openbot/handlers/api"
)

func (a *app) wireKnowledge(ctx context.Context) error {
	g := a.gateway
	documents, err := knowledge.New(ctx, knowledge.Config{
		Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault, Accounts: a.accounts, Disk: a.core.Disk, Extract: a.computers.Documents.Extract,
		Client: a.guard.Client(), ModelClient: a.guard.ProviderClient(), PublicURL: a.url, DataDir: a.storage.dir, Samples: examples.Documents(),
		Paused: func(person string) bool { return a.core.Pauses.Covers("", person) },
	})
	if err != nil {
		return err
	}
	sources, err := a.packagedSources()
	if err != nil {
		return err
	}
	facts := memory.Service{Store: a.core.Store, Audit: a.core.Audit, Vault: a.core.Vault}
	g.Register(documents.Family(), facts.Family())
	a.services = append(a.services, documents.Run)
	a.groups = append(a.groups, handlers.Sources{Knowledge: documents, Accounts: a.accounts}, handlers.Knowledge{Knowledge: documents}, handlers.Memory{Memory: facts})
	a.api = append(a.api, api.Sources{Knowledge: documents}, api.Memories{Memory: facts})
	return documents.Declare(ctx, sources)
}

// packagedSources are those of knowledge.yaml, where a folder's path may start from the package's own, and the demo's.
func (a *app) packagedSources() (sources []knowledge.Draft, err error) {
	for _, source := range a.tenant.Knowledge {
		draft := knowledge.Draft{Kind: source.Type, Name: source.Name, Readers: source.Readers, Encoding: source.Encoding}
		for _, root := range source.Roots {
			if source.Type == knowledge.Folder && !filepath.IsAbs(root) {
				if root, err = filepath.Abs(filepath.Join(a.Agents.TenantPackage, root)); err != nil {
					return nil, err
				}
			}
			draft.Roots = append(draft.Roots, root)
		}
		sources = append(sources, draft)
	}
	if a.demo {
		sources = append(sources, knowledge.Draft{Kind: knowledge.Samples, Name: "Sample handbook"})
	}
	return sources, nil
}

// runBuiltin answers for built-in coworkers. In the demo, Knowledge quotes its search for as long as there is no model.
func (a *app) runBuiltin(ctx context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
	events := a.models.Run(ctx, in)
	if !a.demo || in.ForwardedProps["openbotBotId"] != "knowledge" {
		return events
	}
	return func(yield func(agui.Event, error) bool) {
		for event, err := range events {
			if errors.Is(err, builtin.ErrNoModel) {
				for event := range scripted.Quote(in.Messages).Events(in) {
					if !yield(event, nil) {
						return
					}
				}
			} else if !yield(event, err) {
				return
			}
		}
	}
}
