// Package server wires the parts together by hand, and runs them. Each constructor takes the parts that it uses and
// returns those that it made: the core first, then coworkers, sign-in and tools, and last the routes.
package server

import (
	"context"
	"slices"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/ops/idempotency"
	"openbot/handlers"
)

// Options are what a server is made from.
type Options struct {
	config.Settings
	Storage *storage.Storage
	Tenant  *tenant.Package
	// Address is where the server listens, and URL where people reach it.
	Address, URL string
	// Demo adds the practice site and the scripted coworker.
	Demo bool
	// Models, if set, replace the deployment's own.
	Models *builtin.Models
}

// Server is a wired server that has joined its replicas. Serve or Start runs it.
type Server struct {
	Core
	Coworkers
	SignIn
	Routes *handlers.Router

	// services run in the background until their context ends.
	services []func(context.Context) error
	cleanups cleanups
}

// cleanups close what has been opened, last first.
type cleanups []func()

func (c *cleanups) add(cleanup func()) { *c = append(*c, cleanup) }

func (c cleanups) run() {
	for _, cleanup := range slices.Backward(c) {
		cleanup()
	}
}

// New wires a server. The caller closes it.
func New(ctx context.Context, o Options) (_ *Server, err error) {
	var opened cleanups
	defer func() {
		if err != nil {
			opened.run()
		}
	}()
	core, err := newCore(ctx, o, &opened)
	if err != nil {
		return nil, err
	}
	signIn, err := newSignIn(ctx, o, core)
	if err != nil {
		return nil, err
	}
	coworkers, err := newCoworkers(ctx, o, core)
	if err != nil {
		return nil, err
	}
	if coworkers.ChatApps, err = newChatApps(ctx, o, core, coworkers); err != nil {
		return nil, err
	}
	tools, err := newTools(ctx, o, core, coworkers, &opened)
	if err != nil {
		return nil, err
	}
	core.Gateway.Register(families(core, coworkers, tools)...)
	if err := checkWithheld(o.Tenant, core.Gateway.Families()); err != nil {
		return nil, err
	}
	if err := core.Policy.LogAdvice(ctx); err != nil {
		return nil, err
	}
	if coworkers.Notify, err = newNotify(o, core, coworkers.ChatApps); err != nil {
		return nil, err
	}
	keys := idempotency.New(core.Store, core.Vault)
	routes := newRoutes(o, core, coworkers, signIn, tools, keys)

	// Joining comes last, since other replicas may then send work.
	opened.add(core.Replicas.Close)
	opened.add(tools.jobs.Close)
	if err := core.Replicas.Join(ctx); err != nil {
		return nil, err
	}
	s := &Server{
		Core:      core,
		Coworkers: coworkers,
		SignIn:    signIn,
		Routes:    routes,
		cleanups:  opened,
		services: []func(context.Context) error{
			core.Audit.Run,
			core.Approvals.Run,
			core.Webhooks.Run,
			core.Computers.Run,
			coworkers.Turns.Run,
			coworkers.Channels.Run,
			coworkers.Routines.Run,
			coworkers.Notify.Run,
			coworkers.ChatApps.Run,
			tools.jobs.Run,
			tools.knowledge.Run,
			tools.connectors.Run,
			keys.Run,
		},
	}
	if o.Rules.CheckpointURL != "" {
		s.services = append(s.services, func(ctx context.Context) error {
			core.Audit.PostCheckpoints(ctx, core.Guard.Client(), o.Rules.CheckpointURL, o.Rules.CheckpointEvery)
			return nil
		})
	}
	if o.Demo {
		return s, s.addDemoHosts()
	}
	return s, nil
}

// Close stops the computers, leaves the replicas and flushes the audit log.
func (s *Server) Close() { s.cleanups.run() }
