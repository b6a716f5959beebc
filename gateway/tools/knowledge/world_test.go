package knowledge_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/desktoptest"
	"openbot/gateway/egress"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge"
	adminpages "openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/chat"
	"openbot/handlers/handlertest"
)

func TestMain(m *testing.M) { computertest.Main(func() { dbtest.Main(m) }) }

const admin, user = db.LocalAdmin, "user"

// world is the service behind a real gateway, with its pages and real computers.
type world struct {
	*knowledge.Service
	*handlertest.Site
	t         testing.TB
	config    knowledge.Config
	gateway   *gatewaytest.Gateway
	computers *desktop.Desktop
	stop      func()
}

func newWorld(t testing.TB, changes ...func(*knowledge.Config)) *world {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	store := dbtest.New(t)
	g := gatewaytest.New(t, store)
	guard, err := egress.New(t.Context(), store, g.Audit, egress.Config{EndpointHosts: []string{"127.0.0.1"}})
	require.NoError(t, err)
	_, err = store.Pool.Exec(t.Context(),
		"INSERT INTO people (id, email, name, role, groups) VALUES ('chair', 'chair@example.test', 'Chair', 'user', '{board}')")
	require.NoError(t, err)
	w := &world{t: t, gateway: g}
	w.computers = desktoptest.New(t, g, guard, computers.Settings{})
	w.config = knowledge.Config{
		Store:       store,
		Audit:       g.Audit,
		Vault:       g.Vault,
		Extract:     w.computers.Documents.Extract,
		Client:      guard.Client(),
		ModelClient: guard.ProviderClient(),
		PublicURL:   "https://bots.example",
		DataDir:     t.TempDir(),
		Accounts: accounts.New(accounts.Config{
			Store: store, Audit: g.Audit, Vault: g.Vault, Client: guard.Client(), PublicURL: "https://bots.example",
		}),
	}
	for _, change := range changes {
		change(&w.config)
	}
	w.Service, w.stop = run(t, w.config)
	g.Register(w.Family())
	w.Site = handlertest.New(t, store, adminpages.Sources{Knowledge: w.Service, Accounts: w.config.Accounts},
		chat.Documents{Knowledge: w.Service},
		api.Resources{api.Sources{Knowledge: w.Service}})
	return w
}

// run starts a replica's service.
func run(t testing.TB, config knowledge.Config) (_ *knowledge.Service, stop func()) {
	service, err := knowledge.New(t.Context(), config)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(ctx) })
	t.Cleanup(running.Wait)
	return service, func() { cancel(); running.Wait() }
}

func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	wake, cancel := w.Changes()
	defer cancel()
	for deadline := time.After(10 * time.Minute); !holds(); {
		select {
		case <-wake:
		case <-deadline:
			require.FailNow(w.t, "gave up waiting for "+what)
		}
	}
}

func (w *world) settled(id string) (p knowledge.Progress) {
	w.t.Helper()
	w.until("the sync", func() bool {
		var err error
		p, err = w.Source(w.t.Context(), id)
		require.NoError(w.t, err)
		return !knowledge.Syncing(p)
	})
	return p
}

func (w *world) add(kind, name, readers string, roots ...string) string {
	w.t.Helper()
	id, err := w.Add(w.t.Context(), admin, knowledge.Draft{
		Kind: kind, Name: name, Roots: roots, Readers: strings.Split(readers, ","),
	})
	require.NoError(w.t, err)
	w.settled(id)
	return id
}

func (w *world) sync(id string) knowledge.Progress {
	w.t.Helper()
	require.NoError(w.t, w.Sync(w.t.Context(), admin, id))
	return w.settled(id)
}

func (w *world) upload(id string, files map[string]string) {
	w.t.Helper()
	for name, content := range files {
		require.NoError(w.t, w.Upload(w.t.Context(), admin, id, name, strings.NewReader(content)))
	}
	w.settled(id)
}

func (w *world) search(person, question string) knowledge.SearchResult {
	w.t.Helper()
	found, err := w.Search(w.t.Context(), person, question)
	require.NoError(w.t, err)
	return found
}

// finds returns the paths of the documents that a search finds, in order.
func (w *world) finds(person, question string) (paths []string) {
	w.t.Helper()
	for _, p := range w.search(person, question).Passages {
		paths = append(paths, p.Document.Path)
	}
	return slices.Compact(paths)
}

func (w *world) problems(id string) map[string]string {
	files, err := w.Documents(w.t.Context(), id, "", 1000)
	require.NoError(w.t, err)
	problems := map[string]string{}
	for _, file := range files {
		if file.Problem != "" {
			problems[file.Path] = file.Problem
		}
	}
	return problems
}

// value runs a statement and returns the one value that it gives.
func (w *world) value(sql string, args ...any) (value any) {
	w.t.Helper()
	require.NoError(w.t, w.config.Store.Pool.QueryRow(w.t.Context(), sql, args...).Scan(&value))
	return value
}

func writeFiles(t testing.TB, dir string, files map[string]string) string {
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func (w *world) opens(client handlertest.Client, link string) bool {
	status := client.Get(link).Status
	require.Contains(w.t, []int{http.StatusOK, http.StatusNotFound}, status)
	return status == http.StatusOK
}
