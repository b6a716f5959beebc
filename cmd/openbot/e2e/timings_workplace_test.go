package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/gateway/audit"
	"openbot/gateway/tools/connectors/mcptest"
)

// numbered is the format filled in with each number from 1 to count.
func numbered(count int, format string) (list []string) {
	for n := range count {
		list = append(list, fmt.Sprintf(format, n+1))
	}
	return list
}

func (w *world) exec(sql string) {
	_, err := w.db.Exec(w.t.Context(), sql)
	require.NoError(w.t, err)
}

// manyRules is a policy of 100 rules for each unit of scale.
func manyRules(scale int) object {
	return object{"mode": "enforce", "allow": []string{"true"}, "ask": []string{"key == 'Tab'"},
		"deny": numbered(100*scale, "under(page.host, 'site-%d.example') && intent == 'activate'")}
}

func (w *world) fillWorkplace(scale int) {
	w.exec(strings.NewReplacer(":scale", strconv.Itoa(scale), ":me", "'"+w.me("id")+"'", ":bot", "'"+remoteCoworker+"'").Replace(readText(w.t, "testdata/workplace.sql")))
}

// furnish fills a deployment to a multiple of the usual size, starts it again with its queries counted, and has
// the fixtures name the largest rows. Beyond workplace.sql, the usual size is 10,000 audit rows, 100 rules,
// 100 files in a workspace, 1,000 passages, 20 MCP tools and a batch of 500 rows.
func (w *world) furnish(s *server, scale int) {
	w.fillWorkplace(scale)
	w.fillTrail(s, 10_000*scale)
	w.exec("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
	s.signal(syscall.SIGINT)
	s.start()
	w.db = s.database()
	w.exec("CREATE SCHEMA timing; CREATE EXTENSION pg_stat_statements SCHEMA timing")

	w.must("PUT", "/api/computers/policy", manyRules(scale))
	for _, coworker := range []string{remoteCoworker, w.row(":bot")} {
		w.tool(coworker, "computer_run_command", object{"command": fmt.Sprintf("seq -f file-%%g.txt %d | xargs touch", 100*scale)})
	}
	for _, name := range numbered(10*scale, "handbook-%d.md") {
		w.must("POST", "/api/admin/connectors/"+w.row(":source")+"/files?name="+name,
			strings.Join(numbered(100, "# Rule %[1]d\n"+strings.Repeat("A hotel may cost %[1]d euros a night in town%[1]d. ", 10)), "\n"))
	}
	w.synced(w.row(":source"))
	connector := mcptest.New(w.t)
	connector.List(false, numbered(20*scale, strings.Replace(mcptest.Note, `"note"`, `"tool%d"`, 1))...)
	for _, tool := range w.must("POST", "/api/admin/plugins", object{"id": "large", "url": connector.URL}).Fields["tools"].([]any) {
		w.must("PUT", fmt.Sprint("/api/admin/plugins/large/tools/", tool.(object)["name"], "/grants/", remoteCoworker), nil)
	}
	for key, row := range map[string]string{
		":channel": "long", "routines/:id": "r1", ":playbook": "pb1", "plugins/:key": "large", "tools/:name": "tool1",
		":batch": w.batch("pb1", "text\n"+strings.Join(numbered(500*scale, "Row %d"), "\n")),
	} {
		w.rows[key] = row
	}
	eventually(w.t, "the audit log's seal", func() bool { return w.value("SELECT count(*)::text FROM audit_unsealed") == "0" })
	w.exec("VACUUM ANALYZE")
}

// fillTrail records decisions as a command beside the server would, so that the audit log still verifies.
func (w *world) fillTrail(s *server, rows int) {
	st, err := storage.Open(w.t.Context(), config.Storage{DataDir: filepath.Join(s.dir, "data")}, storage.Mode{})
	require.NoError(w.t, err)
	defer st.Close()
	auditLog, err := st.OpenAuditLog(audit.Config{})
	require.NoError(w.t, err)
	defer auditLog.Close()
	var writers errgroup.Group
	writers.SetLimit(500)
	for n := range rows {
		host := fmt.Sprintf("shop-%d.example", n%100)
		writers.Go(func() error {
			_, err := auditLog.Record(w.t.Context(), audit.Entry{
				Type: audit.ActionAllowed, Verdict: "allow", Rule: "true", Tool: "computer_click", InitiatorKind: "person", TargetType: "computer",
				Coworker: remoteCoworker, Actor: fmt.Sprint("p", n%100+1), Host: host, Thread: fmt.Sprint("thread-", n/500), Turn: fmt.Sprint("run-", n/20),
				Payload: audit.Payload{Says: "Clicked Place order on " + host, Cause: "call", Facts: []object{
					{"tool": "computer_click", "intent": "activate", "now": time.Now(), "page": object{"url": "https://" + host + "/order", "host": host}}}},
			})
			return err
		})
	}
	require.NoError(w.t, writers.Wait())
}
