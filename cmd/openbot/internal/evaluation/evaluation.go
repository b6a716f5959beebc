// Package evaluation scores a coworker on the practice site, in a temporary deployment. It takes the coworker, the
// policy and the model from the real deployment, and writes nothing there but the model's usage.
package evaluation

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
	"strconv"
	"sync/atomic"
	"time"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/server"
	"openbot/cmd/openbot/internal/storage"
	"openbot/db"
	"openbot/examples/practice"
	"openbot/gateway/audit"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/egress"
	"openbot/gateway/vault"
)

// Options say whom to score, and how.
type Options struct {
	Coworker string        `default:"general-assistant" help:"The id of the coworker to score."`
	Endpoint string        `help:"Score the AG-UI agent at this address instead."`
	Model    string        `help:"Run a built-in coworker on this model of the deployment's provider."`
	Approve  bool          `help:"Approve the actions that a rule holds. By default they are declined."`
	Timeout  time.Duration `default:"5m" help:"How long one task may take."`
	Trace    bool          `help:"Show each call with its result, and the answer."`
}

// Evaluation is a temporary deployment with one coworker and the practice site.
type Evaluation struct {
	// Subject says what is being scored.
	Subject string

	options  Options
	server   *server.Server
	coworker db.Coworker
	admin    db.Person
	site     atomic.Pointer[practice.Site]
}

// original is what an evaluation reads of the real deployment.
type original struct {
	*db.Store
	vault  *vault.Vault
	guard  *egress.Guard
	models *builtin.Models
}

// Run makes the temporary deployment, calls work while that runs, and removes it.
func Run(
	ctx context.Context, settings config.Settings, options Options, work func(context.Context, *Evaluation) error,
) error {
	if err := settings.Check(); err != nil {
		return err
	}
	pack, err := settings.Agents.LoadTenant()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "openbot-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	temporary, err := storage.Open(ctx, config.Storage{DataDir: dir}, storage.Mode{Exclusive: true, Server: true})
	if err != nil {
		return err
	}
	defer temporary.Close()

	kept, err := storage.Open(ctx, settings.Storage, storage.Mode{})
	switch {
	case errors.Is(err, storage.ErrNoDeployment):
		kept = temporary // the settings alone count
	case err != nil:
		return err
	default:
		defer kept.Close()
	}
	auditLog, err := kept.OpenAuditLog(audit.Config{})
	if err != nil {
		return err
	}
	defer auditLog.Close()
	// No pages are served. The guard is told the real server's address, which may not be port 0.
	address := net.JoinHostPort(settings.Web.Host, strconv.Itoa(int(max(settings.Web.Port, 1))))
	from, err := openOriginal(ctx, server.Options{
		Settings: settings,
		Storage:  kept,
		Tenant:   pack,
		Address:  address,
	}, auditLog)
	if err != nil {
		return err
	}

	coworker, err := findCoworker(ctx, options, pack, from)
	if err != nil {
		return err
	}
	coworker.Model = cmp.Or(options.Model, coworker.Model)
	subject, err := describe(ctx, options, coworker, from.models)
	if err != nil {
		return err
	}
	narrowed, err := narrow(ctx, settings, options, coworker, from)
	if err != nil {
		return err
	}
	defer wipeComputers(narrowed, temporary)
	srv, err := server.New(ctx, server.Options{
		Settings: narrowed,
		Storage:  temporary,
		Tenant:   packageOf(coworker, pack),
		Address:  address,
		URL:      "http://127.0.0.1",
		Models:   from.models.For("Evaluations"),
	})
	if err != nil {
		return err
	}
	defer srv.Close()
	admin, err := newPerson(ctx, temporary.Store, "admin", "admin")
	if err != nil {
		return err
	}
	if err := roster.CopyKey(ctx, admin.ID, coworker, from.vault, temporary.Store, srv.Vault); err != nil {
		return err
	}
	e := &Evaluation{Subject: subject, options: options, server: srv, coworker: coworker, admin: admin}
	site := func(w http.ResponseWriter, r *http.Request) { e.site.Load().ServeHTTP(w, r) }
	if err := srv.AddHost(practice.Host, http.HandlerFunc(site)); err != nil {
		return err
	}
	return e.run(ctx, work)
}

func openOriginal(ctx context.Context, o server.Options, auditLog *audit.Log) (original, error) {
	store := o.Storage.Store
	network, err := o.Network.Egress(append(o.Storage.Addresses(), o.Address))
	if err != nil {
		return original{}, err
	}
	secrets, err := vault.New(ctx, store, auditLog, o.Storage.Key)
	if err != nil {
		return original{}, err
	}
	guard, err := egress.New(ctx, store, auditLog, network)
	if err != nil {
		return original{}, err
	}
	models, err := server.NewModels(o, auditLog, secrets, guard)
	return original{Store: store, vault: secrets, guard: guard, models: models}, err
}

// findCoworker returns the coworker to score: at the endpoint, else in the real deployment, else in the tenant package.
func findCoworker(ctx context.Context, options Options, pack *tenant.Package, from original) (db.Coworker, error) {
	if options.Endpoint != "" {
		return db.Coworker{
			ID:              "agent",
			Name:            "Agent",
			Title:           "Office work",
			RoleDescription: "Does tasks on websites.",
			Endpoint:        options.Endpoint,
		}, nil
	}
	stored, err := from.CoworkerGet(ctx, options.Coworker)
	if !db.Missing(err) && stored.DeletedAt == nil {
		return stored, err
	}
	for _, a := range pack.Coworkers {
		if a.ID == options.Coworker {
			return db.Coworker{
				ID:              a.ID,
				Name:            a.Name,
				Title:           a.Title,
				RoleDescription: a.RoleDescription,
				SystemPrompt:    a.SystemPrompt,
				Endpoint:        a.Endpoint,
				Model:           a.Model,
				Withheld:        a.Withheld,
			}, nil
		}
	}
	return db.Coworker{}, fmt.Errorf("there is no coworker %q; its id is in the address of its page", options.Coworker)
}

// describe names the coworker with its agent or model, and fails if it has neither.
func describe(ctx context.Context, options Options, coworker db.Coworker, models *builtin.Models) (string, error) {
	if coworker.Endpoint != "" {
		if options.Model != "" {
			return "", errors.New("--model is for built-in coworkers; an agent with an endpoint brings its own")
		}
		return coworker.Name + " at " + roster.Origin(coworker.Endpoint), nil
	}
	setting, err := models.Current(ctx)
	if err == nil && !setting.Ready {
		return "", errors.New("no model is set up: choose one at /admin/model, set a provider's key, " +
			"or give --endpoint")
	}
	return fmt.Sprintf("%s on %s at %s", coworker.Name, cmp.Or(coworker.Model, setting.Model), setting.BaseURL), err
}

// packageOf returns a tenant package with one coworker and the model of pack.
func packageOf(c db.Coworker, pack *tenant.Package) *tenant.Package {
	only := tenant.Coworker{
		ID:              c.ID,
		Name:            c.Name,
		Title:           c.Title,
		RoleDescription: c.RoleDescription,
		SystemPrompt:    c.SystemPrompt,
		Endpoint:        c.Endpoint,
		Model:           c.Model,
		Withheld:        c.Withheld,
	}
	return &tenant.Package{Model: pack.Model, Coworkers: []tenant.Coworker{only}}
}

// narrow returns the settings of an evaluation: the real policy, no sign-in, and no private host but the agent's.
func narrow(
	ctx context.Context, s config.Settings, options Options, coworker db.Coworker, from original,
) (config.Settings, error) {
	s.SignIn = config.SignIn{}
	s.Web = config.Web{Host: "127.0.0.1"}
	s.Rules.CheckpointURL = ""
	s.Network.ComputerHosts = nil
	s.Network.EndpointHosts = nil
	s.Network.AllowPrivate = false
	for _, address := range []string{coworker.Endpoint, s.Rules.DeciderURL} {
		if address == "" {
			continue
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return s, errors.New("--endpoint must be an http or https address")
		}
		port := "80"
		if parsed.Scheme == "https" {
			port = "443"
		}
		host := net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), port))
		if address == options.Endpoint || from.guard.Check(ctx, egress.Caller{}, host) == nil {
			s.Network.EndpointHosts = append(s.Network.EndpointHosts, host)
		}
	}
	saved, err := from.PolicyGetNewer(ctx, 0)
	if db.Missing(err) {
		return s, nil
	}
	s.Rules.Policy = string(saved.Document)
	return s, err
}

// run runs the server's services for as long as work takes.
func (e *Evaluation) run(ctx context.Context, work func(context.Context, *Evaluation) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	group, running := e.server.Start(running)
	err := work(running, e)
	stop()
	if failed := group.Wait(); failed != nil && !errors.Is(failed, context.Canceled) {
		return failed
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("stopped before all tasks were run")
	}
	return err
}

// wipeComputers removes what a driver keeps outside the data folder, such as Docker's volumes.
func wipeComputers(settings config.Settings, st *storage.Storage) {
	ctx := context.Background()
	driver, err := storage.OpenDriver(ctx, settings, st.Store, st.Dir)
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
