package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"openbot/db"
	"openbot/examples/practice"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

// exam is a throw-away deployment with one coworker and the practice site. It takes the coworker,
// the policy and the model from the real deployment, and writes nothing there but the model's usage.
type exam struct {
	*app
	command *evalCommand
	// subject says what is being scored.
	subject  string
	coworker db.Coworker
	admin    db.Person
	site     atomic.Pointer[practice.Site]
}

// original is what an exam reads of the real deployment.
type original struct {
	*storage
	keys   *vault.Vault
	guard  *egress.Guard
	models *builtin.Models
}

func (e *exam) open(ctx context.Context) (err error) {
	if err := e.check(); err != nil {
		return err
	}
	if e.tenant, err = e.Agents.loadTenant(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "openbot-eval-")
	if err != nil {
		return err
	}
	e.closers = append(e.closers, func() { _ = os.RemoveAll(dir) })
	if e.storage, err = (storageSettings{DataDir: dir}).openAs(ctx, true); err != nil {
		return err
	}
	e.closers = append(e.closers, e.storage.Close)
	// No pages are served. The guard is told the real server's address, which may not be port 0.
	e.address, e.url = net.JoinHostPort(e.Web.Host, strconv.Itoa(int(max(e.Web.Port, 1)))), "http://127.0.0.1"
	from, err := e.openOriginal(ctx)
	if err != nil {
		return err
	}
	if err := e.choose(ctx, from); err != nil {
		return err
	}
	if err := e.narrow(ctx, from); err != nil {
		return err
	}
	e.closers = append(e.closers, e.wipeComputers)
	if err := e.wire(ctx); err != nil {
		return err
	}
	e.models = from.models.For("Evaluations")
	if e.admin, err = e.newPerson(ctx, "admin", "admin"); err != nil {
		return err
	}
	return cmp.Or(roster.CopyKey(ctx, e.admin.ID, e.coworker, from.keys, e.storage.Store, e.core.Vault), e.serveSite())
}

// openOriginal opens the real deployment. If there is none yet, the settings alone count.
func (e *exam) openOriginal(ctx context.Context) (o original, err error) {
	if o.storage, err = e.Storage.open(ctx); errors.Is(err, errNoDeployment) {
		o.storage = e.storage
	} else if err != nil {
		return o, err
	} else {
		e.closers = append(e.closers, o.Close)
	}
	auditLog, err := o.auditLog(audit.Config{})
	if err != nil {
		return o, err
	}
	e.closers = append(e.closers, auditLog.Close)
	network, err := e.Network.guard(append(o.addresses(), e.address))
	if err != nil {
		return o, err
	}
	if o.keys, err = vault.New(ctx, o.Store, auditLog, o.key); err != nil {
		return o, err
	}
	if o.guard, err = egress.New(ctx, o.Store, auditLog, network); err != nil {
		return o, err
	}
	o.models, err = e.openModels(o.Store, auditLog, o.keys, o.guard)
	return o, err
}

// choose finds the coworker to score: at the endpoint, else in the real deployment, else in the tenant package.
func (e *exam) choose(ctx context.Context, from original) (err error) {
	c := e.command
	packaged := slices.IndexFunc(e.tenant.Coworkers, func(a tenant.Coworker) bool { return a.ID == c.Coworker })
	switch e.coworker, err = from.CoworkerGet(ctx, c.Coworker); {
	case c.Endpoint != "":
		e.coworker = db.Coworker{ID: "agent", Name: "Agent", Title: "Office work", RoleDescription: "Does tasks on websites.", Endpoint: c.Endpoint}
	case err != nil && !db.Missing(err):
		return err
	case err == nil && e.coworker.DeletedAt == nil:
	case packaged >= 0:
		a := e.tenant.Coworkers[packaged]
		e.coworker = db.Coworker{ID: a.ID, Name: a.Name, Title: a.Title, RoleDescription: a.RoleDescription, SystemPrompt: a.SystemPrompt, Endpoint: a.Endpoint, Model: a.Model, Withheld: a.Withheld}
	default:
		return fmt.Errorf("there is no coworker %q; its id is in the address of its page", c.Coworker)
	}
	if e.coworker.Endpoint != "" {
		if e.subject = e.coworker.Name + " at " + roster.Origin(e.coworker.Endpoint); c.Model != "" {
			return errors.New("--model is for built-in coworkers; an agent with an endpoint brings its own")
		}
		return nil
	}
	setting, err := from.models.Current(ctx)
	if err == nil && !setting.Ready {
		return errors.New("no model is set up: choose one at /admin/model, set a provider's key, or give --endpoint")
	}
	e.coworker.Model = cmp.Or(c.Model, e.coworker.Model)
	e.subject = fmt.Sprintf("%s on %s at %s", e.coworker.Name, cmp.Or(e.coworker.Model, setting.Model), setting.BaseURL)
	return err
}

// narrow leaves in the settings only what the exam needs: one coworker, the real policy, and no private host but the agent's.
func (e *exam) narrow(ctx context.Context, from original) error {
	b := e.coworker
	e.tenant = &tenant.Package{Model: e.tenant.Model, Coworkers: []tenant.Coworker{{
		ID: b.ID, Name: b.Name, Title: b.Title, RoleDescription: b.RoleDescription, SystemPrompt: b.SystemPrompt, Endpoint: b.Endpoint, Model: b.Model, Withheld: b.Withheld,
	}}}
	e.SignIn, e.Web, e.Rules.CheckpointURL = signInSettings{}, webSettings{Host: "127.0.0.1"}, ""
	e.Network.ComputerHosts, e.Network.EndpointHosts, e.Network.AllowPrivate = nil, nil, false
	for _, address := range []string{b.Endpoint, e.Rules.DeciderURL} {
		if address == "" {
			continue
		}
		web, err := url.Parse(address)
		if err != nil || web.Hostname() == "" || web.Scheme != "http" && web.Scheme != "https" {
			return errors.New("--endpoint must be an http or https address")
		}
		host := net.JoinHostPort(web.Hostname(), cmp.Or(web.Port(), map[string]string{"http": "80", "https": "443"}[web.Scheme]))
		if address == e.command.Endpoint || from.guard.Check(ctx, egress.Caller{}, host) == nil {
			e.Network.EndpointHosts = append(e.Network.EndpointHosts, host)
		}
	}
	saved, err := from.PolicyGetNewer(ctx, 0)
	if db.Missing(err) {
		return nil
	}
	e.Rules.Policy = string(saved.Document)
	return err
}

func (e *exam) serveSite() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	e.guard.Alias(practice.Host, listener.Addr().String())
	e.services = append(e.services, func(ctx context.Context) error {
		return serveHTTP(ctx, listener, newHTTP(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { e.site.Load().ServeHTTP(w, r) })))
	})
	return nil
}

// while runs the services for as long as work takes.
func (e *exam) while(ctx context.Context, work func(context.Context) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	group, running := errgroup.WithContext(running)
	for _, service := range e.services {
		group.Go(func() error { return service(running) })
	}
	err := work(running)
	stop()
	if failed := group.Wait(); failed != nil && !errors.Is(failed, context.Canceled) {
		return failed
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("stopped before all tasks were run")
	}
	return err
}

// wipeComputers removes what a driver keeps outside the exam's folder, such as Docker's volumes.
func (e *exam) wipeComputers() {
	ctx := context.Background()
	driver, err := openDriver(ctx, e.settings, e.storage.Store, e.storage.dir)
	if err != nil {
		return // so it has started none
	}
	stored, err := driver.List(ctx)
	for _, part := range stored {
		err = errors.Join(err, driver.Wipe(ctx, part.Key, part.Part))
	}
	if err != nil {
		slog.Warn("could not remove the evaluation's computers", "error", err)
	}
}
