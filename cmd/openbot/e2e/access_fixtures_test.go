package e2e

import (
	"strings"

	"github.com/stretchr/testify/require"
)

// fixtures make a real row for each parameter of a route. A key is the parameter, after the
// segment that precedes it if its name alone says too little. One that is mine belongs to the owner.
func fixtures() map[string]fixture {
	return map[string]fixture{
		":channel":       mine(func(w *world) string { return w.conversation("say " + private) }),
		"messages/:item": mine(func(w *world) string { return w.queued() }),
		"items/:item":    mine(func(w *world) string { return w.pictured("SELECT id FROM items WHERE has_image") }),
		"pictures/:id":   mine(func(w *world) string { return w.pictured("SELECT event_id::text FROM audit_pictures") }, "admin"),
		":run":           mine(func(w *world) string { return w.owner.say(w.owner.channel(remoteCoworker), "say "+private) }),
		"runs/:id":       mine(func(w *world) string { return w.owner.say(w.owner.channel(remoteCoworker), "say "+private) }, "admin", "auditor"),
		"approvals/:id":  mine(func(w *world) string { return w.approval() }),
		":bot":           mine(func(w *world) string { return w.privateCoworker() }, "admin"),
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
		"tokens/:token": mine(func(w *world) string {
			return w.value("INSERT INTO sessions VALUES ($1, $1::text::bytea, $2, 'api', $3, now(), null, now() + '1 day') RETURNING id", w.fresh(), w.owner.me("id"), private)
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
		":component":          anybodys((*world).customComponent),
		":provider":           anybodys(func(w *world) string { return w.provider() }),
		":tool":               named("computer_list_files"),
		":version":            named("1"),
		"*":                   named("app.css"),
	}
}

// publicRoutes are all that a stranger may use.
var publicRoutes = []string{
	"/healthz", "/readyz", "/static/:version/*", "/theme/:version/theme.css",
	"/sign", "/sign/email", "/sign/with/:provider", "/sign/ticket", "/api/auth/callback/:provider", "/api/auth/saml/:provider/metadata",
}

// queries complete the addresses that name a row outside their path.
var queries = map[string]func(*world) string{
	"/channel/:channel/file":     func(w *world) string { return w.file(remoteCoworker) },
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

func (w *world) provider() string {
	id := w.fresh()
	w.must("POST", "/api/admin/identity-providers", object{"providerId": id, "domain": id + ".test", "issuer": w.issuer, "clientId": "openbot", "clientSecret": w.secret()})
	return id
}
