package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/cmd/openbot/internal/config"
	wiring "openbot/cmd/openbot/internal/server"
	"openbot/cmd/openbot/internal/storage"
	"openbot/handlers"
)

// private is in all that the owner writes, and privateBot is the name of their own coworker.
const (
	private         = "only for its owner"
	privateCoworker = "A Bot that is private"
)

// fixture makes a row and returns its id.
type fixture struct {
	make  func(*world) string
	owned bool
	// also are the roles that may reach it although it is the owner's.
	also []string
}

func mine(create func(*world) string, also ...string) fixture { return fixture{create, true, also} }
func anybodys(create func(*world) string) fixture             { return fixture{make: create} }
func named(name string) fixture                               { return anybodys(func(*world) string { return name }) }

// world is a server, called as an administrator, with the rows that have been made on it so far.
type world struct {
	*server
	owner   *server
	sent    *transcript
	db      *pgx.Conn
	issuer  string
	rows    map[string]string
	secrets []string
}

// startWorld starts a server. Whatever a route would fetch from outside goes to a proxy that refuses it.
func startWorld(s *server) *world {
	w := &world{sent: &s.sent, rows: map[string]string{}, secrets: []string{"a-secret-that-is-sent", "managed-token"}}
	s.env = append(s.env, providerHosts, "NO_PROXY=127.0.0.1,localhost", "HTTPS_PROXY="+serve(s.t, http.NotFoundHandler()),
		"INITIAL_ADMIN_EMAILS=admin@first.test", "ANTHROPIC_API_KEY="+w.secret())
	s.start()
	s.rules(`"ask": ["key == 'Tab'"]`)
	w.server, w.db, w.issuer = s.as(strings.TrimSpace(s.run("login", "admin@first.test", "--token"))), s.database(), s.startOIDC("any")
	w.value("UPDATE sessions SET kind = 'browser' WHERE kind = 'api' RETURNING id") // since an API token may not make another
	return w
}

func (w *world) fresh() string { return "r" + strings.ToLower(rand.Text()) }

// secret returns a new secret, which no answer may ever hold.
func (w *world) secret() string {
	w.secrets = append(w.secrets, "secret-"+w.fresh())
	return w.secrets[len(w.secrets)-1]
}

// value runs a query that gives one text.
func (w *world) value(query string, args ...any) (text string) {
	w.t.Helper()
	require.NoError(w.t, w.db.QueryRow(w.t.Context(), query, args...).Scan(&text), query)
	return text
}

// row returns the current row of a fixture.
func (w *world) row(key string) string {
	if w.rows[key] == "" {
		w.rows[key] = fixtures()[key].make(w)
	}
	return w.rows[key]
}

// address fills in a route's parameters, and returns the keys of the fixtures that it took.
func (w *world) address(route string) (path string, keys []string) {
	segments := strings.Split(route, "/")
	filled := slices.Clone(segments)
	for i, segment := range segments {
		if !strings.HasPrefix(segment, ":") && segment != "*" {
			continue
		}
		key := segments[i-1] + "/" + segment
		if fixtures()[key].make == nil {
			key = segment
		}
		if !assert.NotNil(w.t, fixtures()[key].make, "add %q to the fixtures, for %s", segments[i-1]+"/"+segment, route) {
			return "", nil
		}
		filled[i], keys = w.row(key), append(keys, key)
	}
	if path = strings.Join(filled, "/"); queries[route] != nil {
		path += "?" + queries[route](w)
	}
	return path, keys
}

// try makes a request whose body passes the first checks of most routes. Of an event stream it reads the start.
func (w *world) try(token, method, path string) (status int, answer string) {
	kind, body := "application/x-www-form-urlencoded", "text=say+Hello&decision=declined&holder=bot&plaintext="+w.secrets[0]
	if strings.HasPrefix(path, "/api/") || strings.HasPrefix(path, "/mcp/") {
		kind, body = "application/json", fmt.Sprintf(`{"text": "say Hello", "decision": "declined", "holder": "bot", "plaintext": %q}`, w.secrets[0])
	}
	// These two refuse unknown fields first.
	if strings.HasSuffix(path, "/rewind") && kind == "application/json" {
		body = "{}"
	}
	if strings.HasSuffix(path, "/marks/clear") && kind == "application/json" {
		body = `{"path": "."}`
	}
	if method == "GET" {
		body = ""
	}
	response, text := w.send(call{method: method, path: path, body: body, header: http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {kind}}})
	if status = response.StatusCode; strings.HasPrefix(response.Header.Get("Location"), "/sign") {
		status = http.StatusUnauthorized
	}
	return status, fmt.Sprint(response.Header) + text
}

// routeTable wires a server as serve does, in the data folder that s will use, and lists its routes.
func routeTable(s *server) []handlers.Route {
	var settings config.Settings
	_, err := kong.Must(&settings).Parse([]string{"--data-dir", filepath.Join(s.dir, "data"), "--database-url=", "--encryption-key=", "--computer-driver=local"})
	require.NoError(s.t, err)
	pack, err := settings.Agents.LoadTenant()
	require.NoError(s.t, err)
	st, err := storage.Open(s.t.Context(), settings.Storage, storage.Mode{Exclusive: true, Server: true})
	require.NoError(s.t, err)
	defer st.Close()
	wired, err := wiring.New(s.t.Context(), wiring.Options{Settings: settings, Storage: st, Tenant: pack, Address: "127.0.0.1:1", URL: "http://127.0.0.1:1"})
	require.NoError(s.t, err)
	defer wired.Close()
	return wired.Routes.Table
}

// barred returns the statuses with which a route must refuse somebody, or none if it must let them through.
func barred(route handlers.Route, keys []string, who string) []int {
	switch forPeople := slices.Contains([]handlers.Access{handlers.SignedIn, handlers.AnyRole, handlers.Auditor, handlers.Admin}, route.Access); {
	case route.Access == handlers.Public:
		return nil
	case !forPeople:
		return []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}
	case who == "stranger":
		return []int{http.StatusUnauthorized}
	case route.Access == handlers.Admin && who != "admin", route.Access == handlers.Auditor && who != "admin" && who != "auditor",
		route.Access == handlers.SignedIn && who == "auditor" && route.Path != "/":
		return []int{http.StatusForbidden}
	case route.Access == handlers.Admin || route.Access == handlers.Auditor || who == "owner":
		return nil
	case slices.ContainsFunc(keys, func(key string) bool { return fixtures()[key].owned && !slices.Contains(fixtures()[key].also, who) }):
		return []int{http.StatusNotFound}
	}
	return nil
}

func TestEveryRouteAdmitsOnlyThoseItShouldAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	routes := routeTable(s)
	require.Greater(t, len(routes), 120)
	w := startWorld(s)
	w.owner = w.person("owner@example.test", "user")
	tokens := map[string]string{"stranger": "obot_unknown", "other": w.person("other@example.test", "user").token,
		"auditor": w.person("auditor@example.test", "auditor").token, "admin": w.token, "owner": w.owner.token}
	w.value("UPDATE sessions SET kind = 'browser' RETURNING id") // since an API token may not make another
	for _, token := range tokens {
		w.secrets = append(w.secrets, token)
	}
	w.secrets = append(w.secrets, w.must("POST", "/api/admin/scim-token", nil).text("token"))
	for key := range fixtures() {
		w.row(key) // so that the lists, too, have something to give away
	}

	// A private coworker is also named outside a path.
	other, coworker := w.as(tokens["other"]), w.row(":bot")
	assert.Equal(t, http.StatusNotFound, other.api("POST", "/api/channels", object{"agentIds": []string{remoteCoworker, coworker}}).Status)
	for _, path := range []string{"/bot", "/channel/new", "/"} {
		assert.NotContains(t, other.api("GET", path+"?agent="+coworker, nil).Body, privateCoworker, path)
	}

	// Reading comes first, and signing out last.
	order := func(r handlers.Route) int {
		return slices.Index([]bool{r.Method == "GET", r.Path != "/sign/out", true}, true)
	}
	slices.SortStableFunc(routes, func(a, b handlers.Route) int { return cmp.Compare(order(a), order(b)) })
	for _, route := range routes {
		assert.Equal(t, slices.Contains(publicRoutes, route.Path), route.Access == handlers.Public, "whether %s is public", route.Path)
		if regexp.MustCompile(`^(/api)?/admin(/|$)`).MatchString(route.Path) {
			assert.True(t, route.Access == handlers.Admin || route.Access == handlers.Auditor && route.Method == "GET", "the rule of %v", route)
		}
		for _, who := range []string{"stranger", "other", "auditor", "admin", "owner"} {
			w.check(route, who, tokens[who])
		}
	}
}

func (w *world) check(route handlers.Route, who, token string) {
	path, keys := w.address(route.Path)
	if path == "" {
		return
	}
	status, answer := w.try(token, route.Method, path)
	name := fmt.Sprintf("%s %s as %s: %d %.200s", route.Method, route.Path, who, status, regexp.MustCompile(`"error":.*`).FindString(answer))
	refusals := barred(route, keys, who)
	switch {
	case refusals != nil:
		assert.Contains(w.t, refusals, status, name)
	case route.Access != handlers.Public && route.Path != "/sign/out":
		assert.NotContains(w.t, []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}, status, name)
		// Otherwise the others' 404 would prove nothing.
		assert.False(w.t, who == "owner" && status == http.StatusNotFound && keys != nil, name)
	}
	for _, secret := range w.secrets {
		assert.False(w.t, strings.Contains(answer, secret), "%s holds a secret", name)
	}
	if oversees := who == "admin" || who == "auditor"; who != "owner" && (!oversees || keys == nil && route.Access == handlers.SignedIn) {
		assert.False(w.t, strings.Contains(answer, private) || !oversees && strings.Contains(answer, privateCoworker), "%s holds something of the owner's", name)
	}
	if route.Method != "GET" && status < http.StatusBadRequest {
		for _, key := range keys {
			delete(w.rows, key)
		}
	}
}

// fixtures make a real row for each parameter of a route. A key is the parameter, after the
// segment that precedes it if its name alone says too little. One that is mine belongs to the owner.
func fixtures() map[string]fixture {
	return map[string]fixture{
		":channel":       mine(func(w *world) string { return w.conversation("say " + private) }),
		"messages/:item": mine(func(w *world) string { return w.queued() }),
		"items/:item":    mine(func(w *world) string { return w.pictured("SELECT id FROM items WHERE has_image") }),
		"pictures/:id":   mine(func(w *world) string { return w.pictured("SELECT event_id::text FROM audit_pictures") }, "admin"),
		":run":           mine((*world).turnThatWrote),
		"runs/:id":       mine(func(w *world) string { return w.owner.say(w.owner.channel(remoteCoworker), "say "+private) }, "admin", "auditor"),
		"approvals/:id":  mine(func(w *world) string { return w.approval() }),
		":bot":           mine(func(w *world) string { return w.privateCoworker() }, "admin"),
		":app":           named("slack"),
		":skill": mine(func(w *world) string {
			return w.owner.must("POST", "/api/skills", object{"slug": w.fresh(), "title": private, "instructions": private}).text("slug")
		}),
		"routines/:id": mine(func(w *world) string { return w.owner.routine("say "+private, "never") }),
		":playbook": mine(func(w *world) string {
			delete(w.rows, ":batch")
			return w.owner.playbook(private+w.fresh(), object{"do": "run", "value": "echo {{text}}"})
		}),
		":batch":                 mine(func(w *world) string { return w.owner.batch(w.row(":playbook"), "text\n"+private+w.fresh()) }),
		":routine":               anybodys(func(w *world) string { return w.row("routines/:id") }),
		"standing-approvals/:id": mine((*world).standingApproval, "admin"),
		":standing":              mine((*world).standingApproval, "admin"),
		"logins/:id": mine(func(w *world) string {
			return w.owner.make("/api/logins", object{"site": w.siteURL, "label": private + w.fresh(), "password": w.secret()})
		}),
		"api-keys/:id": mine(func(w *world) string {
			variable := "KEY_" + rand.Text()
			return w.owner.make("/api/api-keys", object{"host": "api.test", "variable": variable, "key": w.secret()})
		}),
		"tokens/:token": mine(func(w *world) string {
			return w.value("INSERT INTO sessions VALUES ($1, $1::text::bytea, $2, 'api', $3, now(), null, now() + '1 day') RETURNING id", w.fresh(), w.owner.me("id"), private)
		}),
		":device": mine(func(w *world) string {
			return w.value("INSERT INTO push_devices VALUES ($1, $2, $3, '') RETURNING id", w.fresh(), w.owner.me("id"), private)
		}),
		"plugins/:key":            anybodys((*world).connector),
		"connected-accounts/:key": anybodys((*world).connector),
		"tools/:name":             named("search_files"),
		"credentials/:id": anybodys(func(w *world) string {
			return w.make("/api/admin/credentials", object{"kind": "mcp", "provider": "a", "keyId": w.fresh(), "plaintext": w.secret()})
		}),
		":person": anybodys(func(w *world) string {
			return w.value("INSERT INTO people (id, email, name, role) VALUES ($1, $1 || '@example.test', $1, 'user') RETURNING id", w.fresh())
		}),
		"memory/:id":          mine((*world).fact),
		"memories/:id":        mine((*world).fact),
		"knowledge/:document": mine((*world).document),
		"files/:document":     anybodys((*world).document),
		":source":             anybodys((*world).source),
		":anchor":             named("0"),
		"shown/:item":         mine((*world).shownTable),
		":job":                mine((*world).endedJob),
		":given":              mine((*world).givenFile),
		":component":          anybodys((*world).customComponent),
		":provider":           anybodys(func(w *world) string { return w.provider() }),
		":tool":               named("computer_list_files"),
		":version":            named("1"),
		"*":                   named("app.css"),
	}
}

// publicRoutes are all that a stranger may use.
var publicRoutes = []string{
	"/healthz", "/readyz", "/static/:version/*", "/theme/:version/theme.css", "/worker.js", "/manifest.webmanifest",
	"/sign", "/sign/email", "/sign/with/:provider", "/sign/ticket", "/api/auth/callback/:provider", "/api/auth/saml/:provider/metadata",
	"/.well-known/oauth-protected-resource/mcp/bots/:bot", "/.well-known/oauth-authorization-server",
	"/oauth/register", "/oauth/token", "/oauth/revoke",
}

// queries complete the addresses that name a row outside their path.
var queries = map[string]func(*world) string{
	"/runs/:run/diff":            func(*world) string { return "path=turn.txt" },
	"/api/runs/:run/diff":        func(*world) string { return "path=turn.txt" },
	"/oauth/authorize":           func(w *world) string { return w.consentQuery().Encode() },
	"/channel/:channel/file":     func(w *world) string { return w.file(remoteCoworker) },
	"/channel/:channel/preview":  func(w *world) string { return w.file(remoteCoworker) },
	"/settings/memory/delete":    (*world).forgetFacts,
	"/api/bots/:bot/file":        func(w *world) string { return w.file(w.row(":bot")) },
	"/admin/computers/:bot/view": func(w *world) string { return "person=" + w.owner.me("id") },
}

func (s *server) make(path string, body object) (id string) {
	s.t.Helper()
	id = s.must("POST", path, body).text("id")
	require.NotEmpty(s.t, id, path)
	return id
}

func (w *world) conversation(text string) string {
	channel := w.owner.channel(remoteCoworker)
	w.owner.converse(channel, text)
	return channel
}

// queued is a message that waits, in the current channel, behind a turn that does not end.
func (w *world) queued() string {
	channel := w.row(":channel")
	w.owner.await(w.owner.say(channel, "run sleep 600"), "running")
	return w.value("SELECT id FROM items WHERE run_id = $1", w.owner.say(channel, private))
}

func (w *world) pictured(query string) (id string) {
	w.conversation("open " + w.siteURL + "\ncall computer_screenshot {}")
	eventually(w.t, query, func() bool { return w.db.QueryRow(w.t.Context(), query).Scan(&id) == nil })
	return id
}

// approval is an action that waits, with its picture.
func (w *world) approval() string {
	tools := "/api/bots/" + remoteCoworker + "/tools/"
	w.owner.must("POST", "/api/bots/"+remoteCoworker+"/control", object{"holder": "bot"})
	w.owner.must("POST", tools+"computer_navigate", object{"url": w.siteURL})
	return w.owner.must("POST", tools+"computer_key", object{"key": "Tab"}).text("approvalId")
}

func (w *world) standingApproval() string {
	return w.owner.make("/api/standing-approvals", object{
		"routine": w.owner.routine("say Hello", "never"), "rule": "key == 'Tab'", "site": "shop.example", "most": 3,
	})
}

func (w *world) privateCoworker() string {
	return w.value(`INSERT INTO bots (id, name, title, role_description, avatar_seed, endpoint, origin, owner_id, public)
		SELECT $1, $2, title, role_description, avatar_seed, endpoint, 'person', $3, false FROM bots WHERE id = $4 RETURNING id`, w.fresh(), privateCoworker, w.owner.me("id"), remoteCoworker)
}

func (w *world) file(coworker string) string {
	name := strings.ReplaceAll(private, " ", "-") + ".txt"
	w.owner.must("POST", "/api/bots/"+coworker+"/tools/computer_write_file", object{"path": name, "contents": private})
	return "path=" + name
}

func (w *world) endedJob() string {
	job := w.owner.background("true " + private)
	w.owner.tool(remoteCoworker, "computer_job", object{"id": job, "waitMs": 600_000})
	return job
}

func (w *world) givenFile() string {
	channel := w.conversation("write " + private + " to given.txt\ngive given.txt")
	return w.value("SELECT id FROM given_files WHERE channel_id = $1", channel)
}

func (w *world) provider() string {
	id := w.fresh()
	w.must("POST", "/api/admin/identity-providers", object{"providerId": id, "domain": id + ".test", "issuer": w.issuer, "clientId": "openbot", "clientSecret": w.secret()})
	return id
}
