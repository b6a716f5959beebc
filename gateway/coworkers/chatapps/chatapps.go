// Package chatapps lets people work with coworkers from Slack, Teams and mail. A conversation there is an ordinary
// channel here, and an Adapter only translates. What arrives is stored before it is acknowledged, and what goes out
// is stored before it is sent. One replica at a time holds an app's connection, and works through both.
package chatapps

import (
	"context"
	"io"
	"sync"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/coworkers/routing"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/vault"
)

// workTopic is published when an event or an outgoing message has been stored.
const workTopic = "chat app work"

// Config is what chat apps need.
type Config struct {
	Apps      []App
	Store     *db.Store
	Audit     *audit.Log
	Vault     *vault.Vault
	Gateway   *gateway.Gateway
	Approvals *approvals.Service
	Replicas  *replicas.Member
	Roster    *roster.Roster
	Channels  *channels.Service
	Turns     *turns.Service
	Router    routing.Router
	// PublicURL is where people reach the product, with no trailing slash.
	PublicURL string

	// Admit counts a message of a person's, or refuses it.
	Admit func(person string) error
	// Upload stores an attachment in a workspace and returns its path. UndoUpload takes it back.
	Upload     func(ctx context.Context, to calls.Caller, name string, content io.Reader) (string, error)
	UndoUpload func(ctx context.Context, to calls.Caller, path string) error
	// Transcribe, if set, turns a voice note into text.
	Transcribe func(ctx context.Context, name string, audio io.Reader) (string, error)
}

// Service is the deployment's chat apps.
type Service struct {
	config Config
	store  *db.Store
	// configured has the version of each app that is set up, by name.
	configured *db.Mirror[map[string]string]

	mu       sync.Mutex
	adapters map[string]openAdapter
}

type openAdapter struct {
	Adapter
	version string
}

// New returns the service. Nothing is connected until Run runs.
func New(ctx context.Context, config Config) (_ *Service, err error) {
	s := &Service{config: config, store: config.Store, adapters: map[string]openAdapter{}}
	s.configured, err = db.NewMirror(ctx, s.store, vault.Topic, func(ctx context.Context) (map[string]string, error) {
		rows, err := s.store.ChatAppList(ctx)
		versions := map[string]string{}
		for _, row := range rows {
			versions[row.App] = row.Version
		}
		return versions, err
	})
	return s, err
}

// Apps returns every kind of app, set up or not.
func (s *Service) Apps() []App { return s.config.Apps }

// App returns the kind of app with a name.
func (s *Service) App(name string) (App, error) {
	for _, app := range s.config.Apps {
		if app.Name == name {
			return app, nil
		}
	}
	return App{}, fault.New(fault.NotFound, "There is no such chat app.")
}

// IsSetUp reports, from memory, whether an administrator has set an app up.
func (s *Service) IsSetUp(app string) bool { return s.configured.Get()[app] != "" }

// Adapter returns the adapter of an app that is set up.
func (s *Service) Adapter(ctx context.Context, name string) (Adapter, error) {
	app, err := s.App(name)
	if err != nil {
		return nil, err
	}
	version := s.configured.Get()[name]
	if version == "" {
		return nil, fault.New(fault.NotFound, "%s is not set up.", app.Title)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.adapters[name]; open.version == version {
		return open.Adapter, nil
	}
	settings, err := s.settings(ctx, app)
	if err != nil {
		return nil, err
	}
	adapter, err := app.Open(settings)
	if err == nil {
		s.adapters[name] = openAdapter{adapter, version}
	}
	return adapter, err
}

func notSetUp(app App) error {
	return fault.New(fault.Conflict, "%s is not set up. An administrator can do that under Chat apps.", app.Title)
}

func (s *Service) channelLink(id string) string { return s.config.PublicURL + "/channel/" + id }
