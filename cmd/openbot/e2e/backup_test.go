package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/cmd/openbot/internal/storage"
	"openbot/db"
	"openbot/examples/practice"
	"openbot/gateway/vault"
)

// lived starts a server on which one person owns a row of every kind that the routes' fixtures make.
func lived(t *testing.T) *world {
	s := startServer(t)
	s.rules(`"ask": ["key == 'Tab'"]`)
	w := &world{server: s, db: s.database(), owner: s.person("owner@example.test", "user"), rows: map[string]string{}}
	for key, f := range fixtures() {
		if f.owned && key != "messages/:item" && key != "approvals/:id" && key != "knowledge/:document" {
			w.row(key)
		}
	}
	w.file(remoteCoworker)
	return w
}

// fails returns what a command prints, which must fail.
func (s *server) fails(args ...string) string {
	s.t.Helper()
	output, err := endsSoon(s.command(args...))
	require.Error(s.t, err, output)
	return output
}

// elsewhere is a machine with nothing on it, and the same settings.
func (s *server) elsewhere(settings ...string) *server {
	other := &server{t: s.t, dir: s.t.TempDir(), site: s.site, siteURL: s.siteURL}
	other.env = slices.Concat(s.env, []string{"PORT=0", "OPENBOT_DATA_DIR=" + filepath.Join(other.dir, "data")}, settings)
	return other
}

func (s *server) read(name string) string {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return string(content)
}

func unzipped(t *testing.T, file string) map[string]string {
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	entries := map[string]string{}
	for _, entry := range archive.File {
		reader, err := entry.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(reader)
		require.NoError(t, err)
		entries[entry.Name] = string(content)
	}
	return entries
}

func TestABackupComesBackWholeInAnEmbeddedAndInAnOutsideDatabase(t *testing.T) {
	t.Parallel()
	w := lived(t)
	w.owner.must("POST", "/api/logins", object{"site": w.siteURL, "username": practice.Username, "password": practice.Password, "totp": practice.TOTPSeed, "bots": []string{remoteCoworker}})
	channel := w.owner.channel(remoteCoworker)
	w.owner.converse(channel, "open "+w.siteURL+"/signin\nsign in")
	w.must("POST", "/api/admin/computers/"+remoteCoworker+"/stop?person="+w.owner.me("id"), nil)
	key, public := strings.TrimSpace(w.read("data/key")), w.run("audit", "key")

	file := filepath.Join(w.dir, "backup.zip")
	assert.Contains(t, w.run("backup", file), "is not in the backup")
	assert.NotContains(t, unzipped(t, w.read("backup.zip"))["manifest.json"], key)
	assert.Contains(t, w.fails("backup", file), "exists")
	const changing = "audit_.*|sessions|pauses|tenant|goose_.*|river_.*|replica.*|knowledge_sources"
	rows := w.dump(changing)

	fresh := w.elsewhere()
	assert.Contains(t, fresh.fails("restore", file), "does not hold its encryption key")
	assert.Contains(t, w.elsewhere("KEY_ENCRYPTION_KEY="+vault.Key{1}.Text()).fails("restore", file), "needs the encryption key")
	damaged := []byte(w.read("backup.zip"))
	clear(damaged[len(damaged)/2:][:200])
	require.NoError(t, os.WriteFile(file+".damaged", damaged, 0o600))
	assert.Contains(t, fresh.fails("restore", file+".damaged"), "not a whole backup")
	assert.NoDirExists(t, filepath.Join(fresh.dir, "data"))

	piped, err := w.command("backup", "-", "--with-key").Output()
	require.NoError(t, err)
	restore := fresh.command("restore", "-")
	restore.Stdin = bytes.NewReader(piped)
	output, err := restore.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "The audit log is intact")
	assert.Contains(t, fresh.fails("restore", file), "never overwrites")
	fresh.start()
	assert.Equal(t, rows, fresh.dump(changing))
	assert.Contains(t, fresh.must("GET", "/api/pauses", nil).Body, "Restored the backup")

	require.NoError(t, db.New(w.db).Define(t.Context(), "CREATE ROLE modest LOGIN"))
	require.NoError(t, db.New(w.db).Define(t.Context(), "CREATE DATABASE outside OWNER modest TEMPLATE template0"))
	sockets := filepath.Join(os.TempDir(), "openbot-"+rand.Text())
	require.NoError(t, os.Symlink(filepath.Join(w.dir, "data", "postgres"), sockets))
	t.Cleanup(func() { _ = os.Remove(sockets) })
	outside := w.elsewhere("DATABASE_URL=postgres://modest@/outside?host="+sockets, "KEY_ENCRYPTION_KEY="+key)
	require.NoError(t, os.CopyFS(filepath.Join(outside.dir, "data", "computers"), os.DirFS(filepath.Join(fresh.dir, "data", "computers"))))
	assert.Contains(t, outside.fails("restore", file), "--overwrite-computers")
	assert.Contains(t, outside.run("restore", file, "--overwrite-computers"), "The audit log is intact")
	assert.Contains(t, outside.run("backup", "again.zip"), "keep a copy of KEY_ENCRYPTION_KEY")
	outside.start()

	for _, restored := range []*server{fresh, outside} {
		restored.must("DELETE", "/api/pauses", nil)
		owner := restored.as(w.owner.token)
		assert.Contains(t, owner.converse(channel, "run cat only-*.txt"), private)
		assert.Contains(t, owner.tool(remoteCoworker, "computer_navigate", object{"url": w.siteURL + "/account"}).Body, "Your account", "the profile is still signed in")
		assert.Equal(t, public, restored.run("audit", "key"))
		assert.Regexp(t, `intact.* Pictures checked: [1-9]`, restored.run("audit", "verify"))
	}
}

func TestRotatingTheKeyKeepsEverySecretAndTheAuditLogsPublicKey(t *testing.T) {
	t.Parallel()
	w := lived(t)
	s, owner := w.server, w.owner
	owner.must("POST", "/api/logins", object{"site": w.siteURL, "username": practice.Username, "password": practice.Password, "totp": practice.TOTPSeed, "bots": []string{remoteCoworker}})
	owner.must("POST", "/api/routines/"+w.row("routines/:id")+"/webhook", nil)
	owner.must("POST", "/inbox/webhook?url="+serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})), nil)
	connectorSamples(s, new(transcript))
	w.approval()
	for _, filled := range []string{"credential_secrets", "logins", "approvals WHERE sealed IS NOT NULL AND picture IS NOT NULL", "inbox_webhooks", "mcp_result_parts", "routines WHERE sealed IS NOT NULL"} {
		require.NotZero(t, s.count(filled), filled)
	}
	first, public := s.read("data/key"), s.run("audit", "key")
	assert.Contains(t, s.fails("key", "rotate"), "a server is using this database")
	s.signal(syscall.SIGINT)

	output := s.run("key", "rotate")
	assert.NotContains(t, output, "damaged")
	second := s.read("data/key")
	require.NotEqual(t, first, second)
	assert.Contains(t, s.fails("serve", "--encryption-key", first), "another encryption key")
	assert.Contains(t, s.run("audit", "export", "--encryption-key", first), "openbot-audit-bundle", "evidence can be copied with any key")

	// A crash after the commit leaves the old key in its place, and the new one beside it.
	require.NoError(t, os.Rename(filepath.Join(s.dir, "data", storage.KeyFile), filepath.Join(s.dir, "data", storage.NextKeyFile)))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "data", storage.KeyFile), []byte(first), 0o600))
	assert.Equal(t, public, s.run("audit", "key"))
	assert.Equal(t, second, s.read("data/key"))

	third := vault.Key{3}.Text()
	assert.Contains(t, s.fails("key", "rotate", "--encryption-key", second), "NEW_KEY_ENCRYPTION_KEY")
	assert.NotContains(t, s.run("key", "rotate", "--encryption-key", second, "--new-key", third), "damaged")
	s.env = append(s.env, "KEY_ENCRYPTION_KEY="+third)
	s.start()
	owner.converse(owner.channel(remoteCoworker), "open "+s.siteURL+"/signin\nsign in")
	assert.Equal(t, 2, s.count("audit_events WHERE event_type = 'key.rotated'"))
	assert.Equal(t, public, s.run("audit", "key"))
	assert.Contains(t, s.run("audit", "verify"), "The audit log is intact")
}

func TestAPersonIsExportedAndErasedAndNobodyElseIs(t *testing.T) {
	t.Parallel()
	w := lived(t)
	s, id, other := w.server, w.owner.me("id"), w.person("other@example.test", "user")
	const kept = "the colleague's own"
	w.approval()
	shared := w.owner.channel(remoteCoworker)
	w.owner.must("POST", "/api/channels/"+shared+"/members", object{"person": "other@example.test"})
	w.owner.converse(shared, "say "+private)
	other.converse(shared, "say "+kept)
	other.must("POST", "/api/bots/"+remoteCoworker+"/tools/computer_write_file", object{"path": "kept.txt", "contents": kept})

	s.run("person", "export", "Owner@example.test", "owner.zip")
	var names, all strings.Builder
	entries := unzipped(t, s.read("owner.zip"))
	for name, content := range entries {
		names.WriteString(name + "\n")
		all.WriteString(content)
	}
	for _, table := range []string{"items", "messages", "skills", "routines", "memories", "logins"} {
		assert.Contains(t, entries["records/"+table+".jsonl"], private, table)
	}
	for _, name := range []string{`pictures/trail/\d+\.jpeg`, `pictures/conversations/.+\.jpeg`, `given/.+/given\.txt`, `computers/.+/workspace\.tar`, `computers/.+/profile\.tar`} {
		assert.Regexp(t, name, names.String())
	}
	for _, absent := range append(w.secrets, kept) {
		assert.False(t, strings.Contains(all.String(), absent), absent)
	}

	assert.Contains(t, s.fails("person", "erase", id), "--yes")
	assert.Contains(t, s.fails("person", "erase", id, "--yes"), "remove them")
	assert.Contains(t, s.fails("person", "erase", "nobody@example.test", "--yes"), "nobody has")
	s.must("POST", "/api/admin/people/"+id+"/remove", nil)
	s.run("person", "erase", "owner@example.test", "--yes")

	for line := range strings.Lines(s.dump("")) {
		for _, gone := range []string{private, privateCoworker, "owner@example.test"} {
			assert.NotContains(t, line, gone)
		}
	}
	assert.NotContains(t, s.must("GET", "/api/admin/computers", nil).Body, id)
	files, _ := filepath.Glob(filepath.Join(s.dir, "data", "computers", "*", "*", "only-*"))
	assert.Empty(t, files)
	assert.Regexp(t, `intact.* erased: [1-9]`, s.run("audit", "verify"))
	said := other.converse(shared, "run cat kept.txt")
	assert.GreaterOrEqual(t, strings.Count(said, kept), 3, "their message, its answer and their file")
}

// released returns the path and the content of a file that the release of format 1 made.
func released(t *testing.T, name string) (path, content string) {
	path, err := filepath.Abs(filepath.Join("testdata", "format-1", name))
	require.NoError(t, err)
	raw, err := os.ReadFile(path)
	require.NoError(t, err)
	return path, string(raw)
}

// includes reports whether a JSON value holds all of an older one. Objects may have gained fields, and lists items.
func includes(now, old any) bool {
	switch old := old.(type) {
	case object:
		fields, ok := now.(object)
		for name, value := range old {
			ok = ok && includes(fields[name], value)
		}
		return ok
	case []any:
		items, ok := now.([]any)
		for _, value := range old {
			ok = ok && slices.ContainsFunc(items, func(item any) bool { return includes(item, value) })
		}
		return ok
	}
	return reflect.DeepEqual(now, old)
}

func TestABackupOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	// The backup names connectors and webhooks on loopback ports that are not this test's.
	agent := regexp.MustCompile(`MANAGED_AGENT_AG_UI_URL=http://(\S+)`).FindStringSubmatch(strings.Join(s.env, " "))[1]
	s.env = append(s.env, "AGENT_COMPUTER_ALLOWED_HOSTS=", "AGENT_ENDPOINT_ALLOWED_HOSTS="+agent)
	backup, archive := released(t, "backup.zip")
	assert.Contains(t, s.run("restore", backup), "is intact")
	s.start()

	for name, rows := range unzipped(t, archive) {
		table, isTable := strings.CutPrefix(strings.TrimSuffix(name, ".tsv"), "database/")
		expires := table == "sessions" || table == "audit_tallies" || table == "audit_unsealed"
		if isTable && !expires {
			assert.GreaterOrEqual(t, s.count(table), strings.Count(rows, "\n"), table)
		}
	}

	owner := s.as(strings.TrimSpace(s.run("login", "owner@example.test", "--token")))
	var answers map[string]any
	_, text := released(t, "answers.json")
	require.NoError(t, json.Unmarshal([]byte(text), &answers))
	var channel string
	for path, old := range answers {
		caller := owner
		if strings.HasPrefix(path, "/api/admin/") || path == "/api/computers/policy" {
			caller = s
		}
		now := caller.must("GET", path, nil)
		assert.True(t, includes(now.Fields, old), "%s\nwas %v\nis %s", path, old, now.Body)
		if strings.HasSuffix(path, "/messages") {
			channel = strings.Split(path, "/")[3]
		}
	}

	s.must("DELETE", "/api/pauses", nil)
	file := owner.tool(remoteCoworker, "computer_read_file", object{"path": "reports/notes.txt"})
	assert.Equal(t, "Größe: 2 × 3\n", file.text("text"), "the command that waited has not run")
	assert.Contains(t, owner.tool(remoteCoworker, "knowledge_search", object{"query": "days of leave"}).Body, "28 days")
	refused := owner.api("POST", "/api/bots/"+remoteCoworker+"/tools/computer_navigate", object{"url": "http://ads.example"})
	assert.Equal(t, "No ads", refused.text("rule"))
	before := strings.Count(owner.messages(channel), "Your account")
	said := owner.converse(channel, "open http://practice.test/signin\nsign in")
	assert.Greater(t, strings.Count(said, "Your account"), before, "the saved login still signs in")
	routine := s.text("SELECT id FROM routines WHERE instruction = '/play Tally'")
	owner.runNow(routine)
	assert.Contains(t, s.dump(""), "2 log.txt", "the routine plays its playbook on the batch's file")

	keyFile, key := released(t, "audit-key.txt")
	assert.Equal(t, key, s.run("audit", "key"))
	assert.Regexp(t, `intact.* Pictures checked: [1-9]`, s.run("audit", "verify"))
	bundle, _ := released(t, "audit-bundle.jsonl")
	assert.Contains(t, s.run("audit", "verify", bundle, "--key", keyFile), "is intact")
	s.signal(syscall.SIGINT)
	assert.NotContains(t, s.run("key", "rotate"), "damaged", "every sealed value opens")
}
