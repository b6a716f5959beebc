package e2e

import (
	"encoding/json"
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
)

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
