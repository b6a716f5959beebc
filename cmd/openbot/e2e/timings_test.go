package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/computers"
	"openbot/computers/proc"
	"openbot/examples/scripted/modeltest"
	"openbot/gateway/audit"
	"openbot/gateway/tools/connectors/mcptest"
	"openbot/handlers"
)

// BenchmarkEverything times each route, tool and command at the usual size and at ten times that, as an administrator,
// who sees the most. It prints the slowest and the fastest growing, and keeps every figure in .cache/timings.txt.
func BenchmarkEverything(b *testing.B) {
	sizes := map[int]map[string]cost{}
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) { sizes[scale] = timeEverything(b, scale) })
	}
	require.NoError(b, os.MkdirAll("../../../.cache", 0o755))
	require.NoError(b, os.WriteFile("../../../.cache/timings.txt", []byte(report(os.Stdout, sizes[1], sizes[10])), 0o644))
}

// stopwatch measures a furnished deployment.
type stopwatch struct {
	*world
	process *server
	vendor  *vendor
	scale   int
	costs   map[string]cost
}

const metricsSample = "the-token-with-which-metrics-are-timed"

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func timeEverything(b *testing.B, scale int) map[string]cost {
	v := startVendor(b)
	s := newServer(b, "OPENBOT_MESSAGES_PER_MINUTE=60000", "OPENBOT_METRICS_TOKEN="+metricsSample, "OPENBOT_CA_FILE="+v.caFile)
	api, routes := loadOpenAPI(b), routeTable(s)
	w := &stopwatch{startWorld(s), s, v, scale, map[string]cost{}}
	w.owner = w.server
	w.furnish(s, scale)
	w.timeTools()
	w.timeTurns()
	w.timeReading(api, routes)
	w.timeWriting(api, routes)
	w.timeCommands()
	return w.costs
}

// cpu is the time that each thread of the server, its database and its computers has run so far.
func (w *stopwatch) cpu() map[string]time.Duration {
	server, times := w.process.cmd.Process.Pid, map[string]time.Duration{}
	for _, process := range append(proc.Descendants(server), proc.Process{ID: server}) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", process.ID))
		for _, thread := range threads {
			var ran time.Duration
			text, _ := os.ReadFile(thread)
			if _, err := fmt.Sscan(string(text), &ran); err == nil {
				times[thread] = ran
			}
		}
	}
	return times
}

// measure keeps the least of each figure over some tries, since the server's other work can only add to them.
func (w *stopwatch) measure(name string, tries int, do func() (status, bytes int)) {
	for try := range tries {
		var c cost
		w.exec("SELECT timing.pg_stat_statements_reset()")
		before, start := w.cpu(), time.Now()
		c.status, c.bytes = do()
		c.wall = time.Since(start)
		for thread, ran := range w.cpu() {
			c.cpu += ran - before[thread]
		}
		require.NoError(w.t, w.db.QueryRow(w.t.Context(), `SELECT coalesce(sum(calls), 0), coalesce(sum(shared_blks_hit + shared_blks_read), 0)
			FROM timing.pg_stat_statements WHERE query !~ 'pg_stat_statements'`).Scan(&c.queries, &c.blocks))
		if best := w.costs[name]; try > 0 && c.status != best.status {
			return
		} else if try > 0 {
			c.wall, c.cpu, c.queries, c.blocks = min(c.wall, best.wall), min(c.cpu, best.cpu), min(c.queries, best.queries), min(c.blocks, best.blocks)
		}
		if w.costs[name] = c; c.wall > time.Second {
			return
		}
	}
}

func (w *stopwatch) request(name string, tries int, c call) {
	if c.header == nil {
		c.header = bearer(w.token)
	}
	w.measure(name, tries, func() (int, int) {
		response, body := w.send(c)
		return response.StatusCode, len(body)
	})
}

func (w *stopwatch) timeTools() {
	samples := map[string]sample{"mcp__large__tool1": {remoteCoworker, object{"text": "x"}}}
	for _, set := range sampleSets {
		maps.Copy(samples, set(w.server, new(transcript)))
	}
	for _, tool := range w.must("GET", "/api/bots/"+remoteCoworker+"/tools", nil).Fields["tools"].([]any) {
		if name := tool.(object)["name"].(string); !strings.HasPrefix(name, "mcp__large__") {
			assert.Contains(w.t, samples, name, "every tool needs a sample call")
		}
	}
	w.must("PATCH", "/api/admin/components/showActivityReport", `{"functions": {"botActivity": true}}`)
	// These take away what others need, and so come last, in this order.
	last := []string{"delete_routine", "computer_navigate", "computer_back", "computer_tabs"}
	names := slices.Sorted(maps.Keys(samples))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(slices.Index(last, a), slices.Index(last, b)) })
	for _, name := range names {
		w.request("tool "+name, 3, call{method: "POST", path: "/api/bots/" + samples[name].coworker + "/tools/" + name, body: samples[name].args})
	}
}

// timeTurns counts as bytes those that go to the agent. The queries include the test's own, by which it waits.
func (w *stopwatch) timeTurns() {
	turn := func(name, channel, text string) {
		w.measure("turn "+name, 3, func() (int, int) {
			before := len(w.sent.String())
			w.await(w.say(channel, text), "succeeded")
			return http.StatusOK, len(w.sent.String()) - before
		})
	}
	turn("with one call, in a new channel", w.channel(remoteCoworker), "call memory_recall {}")
	turn("with one call, in a long thread", "long", "call memory_recall {}")
	w.must("PUT", "/api/admin/model", object{"provider": "compatible", "baseUrl": modeltest.Start(w.t, ""), "model": modeltest.Model})
	w.must("PUT", "/api/admin/usage/cap", object{"tokens": 1e12})
	w.must("POST", "/api/admin/handoffs", object{"from": remoteCoworker, "to": "general-assistant"})
	turn("of a built-in coworker, under a cap", w.channel("general-assistant"), "say Hello")
	turn("with a handoff", w.channel(remoteCoworker), calling("message_bot", object{"bot": "general-assistant", "task": "say Hello"}))
}

func (w *stopwatch) timeReading(api openAPI, routes []handlers.Route) {
	for _, path := range []string{"/channel/long?before=500", "/channel/long?tab=files", "/channels?q=order", "/channels?q=nowhere",
		"/api/channels/long/messages?limit=100", "/agents?everybody=true", "/admin/audit?q=nowhere", "/api/bots/" + remoteCoworker + "/tools"} {
		w.request("GET "+path, 3, call{method: "GET", path: path})
	}
	w.request("GET /admin/computers, with no sizes remembered", 1, call{method: "GET", path: "/admin/computers"})
	w.request("GET /metrics", 3, call{method: "GET", path: "/metrics", header: bearer(metricsSample)})
	scim := bearer(w.must("POST", "/api/admin/scim-token", nil).text("token"))
	for _, route := range routes {
		if route.Method != http.MethodGet {
			continue
		}
		c := w.sampleCall(api, route)
		if strings.HasPrefix(route.Path, "/scim/") {
			c.header = scim
		}
		w.request(nameOf(route), 3, c)
	}
}

// timeWriting calls the API with its samples, and sends the forms. A form that no page draws gets a body that suits most.
func (w *stopwatch) timeWriting(api openAPI, routes []handlers.Route) {
	policy := manyRules(w.scale)
	policy["deny"] = numbered(100*w.scale, "page.host == 'shop-%d.example'")
	w.request("POST /api/computers/policy/replay, with many rules", 1, call{method: "POST", path: "/api/computers/policy/replay", body: policy})
	w.request("PUT /api/computers/policy, with many rules", 1, call{method: "PUT", path: "/api/computers/policy", body: policy})
	before := maps.Clone(w.costs)
	w.timeStagedForms()
	staged := maps.Clone(w.costs)
	maps.DeleteFunc(staged, func(name string, _ cost) bool { return before[name] != cost{} })
	defer maps.Copy(w.costs, staged)
	writes := slices.DeleteFunc(slices.Clone(routes), func(r handlers.Route) bool { return r.Method == http.MethodGet })
	for _, route := range writes {
		if inAPI(route) {
			c := w.sampleCall(api, route)
			w.request(nameOf(route), 1, c)
			w.used(c)
		}
	}
	// A form that a page draws replaces this figure.
	for _, route := range writes {
		if inAPI(route) || route.Path == "/sign/out" {
			continue
		}
		c := w.sampleCall(api, route)
		w.measure(nameOf(route), 1, func() (int, int) {
			status, answer := w.try(w.token, c.method, c.path)
			return status, len(answer)
		})
		w.used(c)
	}
	w.timeForms(routes)
}

func (w *stopwatch) timeCommands() {
	rules, err := json.Marshal(manyRules(w.scale))
	require.NoError(w.t, err)
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, "policy.json"), rules, 0o600))
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, "cases.json"), []byte(`[{"name": "Reading", "action": {"intent": "read"}, "expect": "allow"}]`), 0o600))
	w.exec("UPDATE people SET removed_at = now() WHERE id = 'p2'")
	timed := map[string]bool{"serve": true}
	run := func(name, args string) {
		timed[name] = true
		cmd := w.process.command(strings.Fields(name + " " + args)...)
		w.measure("openbot "+name, 1, func() (int, int) {
			output, err := cmd.CombinedOutput()
			assert.NoError(w.t, err, "%s: %s", name, output)
			return cmd.ProcessState.ExitCode(), len(output)
		})
		c := w.costs["openbot "+name]
		c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		w.costs["openbot "+name] = c
	}
	for _, command := range [][2]string{
		{"login", "admin@first.test"}, {"doctor"}, {"settings"}, {"pause"}, {"resume"}, {"policy test", "policy.json cases.json"},
		{"audit key"}, {"audit export", "trail.bundle"}, {"audit verify"}, {"audit erase", "p1 --yes"},
		{"person export", "admin@first.test person.zip"}, {"person erase", "p2 --yes"}, {"eval", "--coworker " + remoteCoworker + " --task order --approve"},
		{"backup", "backup --with-key"}, {"restore", "backup --data-dir restored"},
	} {
		run(command[0], command[1])
	}

	// With the server stopped, there is nothing to count queries with.
	w.process.signal(syscall.SIGINT)
	timed["key rotate"], timed["adopt"] = true, true
	for _, step := range []struct {
		name string
		do   func()
	}{{"adopt", func() { w.process.run("adopt", "--yes") }}, {"key rotate", func() { w.process.run("key", "rotate") }}, {"serve", w.process.start}} {
		start := time.Now()
		step.do()
		w.costs["openbot "+step.name] = cost{wall: time.Since(start)}
	}
	assert.ElementsMatch(w.t, w.commandNames(), slices.Collect(maps.Keys(timed)), "every command is timed")
}

// cost is what one request, call or command took. Blocks are the pages of 8 kB that PostgreSQL read.
type cost struct {
	wall, cpu                      time.Duration
	status, bytes, queries, blocks int
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// report prints the worst by each measure, and returns the whole table.
func report(out io.Writer, usual, large map[string]cost) string {
	table := func(title string, names []string) string {
		var text strings.Builder
		fmt.Fprintf(&text, "\n%s\n%17s %17s %13s %15s %15s %7s\n", title, "ms", "CPU ms", "queries", "blocks", "kB", "status")
		for _, name := range names {
			a, b := usual[name], large[name]
			fmt.Fprintf(&text, "%8.1f %8.1f %8.1f %8.1f %6d %6d %7d %7d %7d %7d %7d  %s\n", millis(a.wall), millis(b.wall), millis(a.cpu), millis(b.cpu),
				a.queries, b.queries, a.blocks, b.blocks, a.bytes/1000, b.bytes/1000, b.status, name)
		}
		return text.String()
	}
	names := slices.Sorted(maps.Keys(large))
	worst := func(title string, by func(a, b cost) float64) {
		ranked := slices.SortedStableFunc(slices.Values(names), func(x, y string) int {
			return cmp.Compare(by(usual[y], large[y]), by(usual[x], large[x]))
		})
		fmt.Fprint(out, table(title, ranked[:min(len(ranked), 15)]))
	}
	fmt.Fprintf(out, "\nEach of %d is shown at the usual size, then at ten times that.\n", len(names))
	worst("The slowest", func(_, b cost) float64 { return millis(b.wall) })
	// What is added on both sides keeps noise in the smallest figures from passing for growth.
	worst("The most growth in CPU time", func(a, b cost) float64 { return (millis(b.cpu) + 5) / (millis(a.cpu) + 5) })
	worst("The most growth in queries", func(a, b cost) float64 { return float64(b.queries+10) / float64(a.queries+10) })
	worst("The most growth in blocks", func(a, b cost) float64 { return float64(b.blocks+200) / float64(a.blocks+200) })
	worst("The largest answers", func(_, b cost) float64 { return float64(b.bytes) })
	fmt.Fprint(out, refusedForms(usual))
	return table("All, at the usual size and at ten times that", names)
}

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
// 100 stopped computers, 100 files in a workspace, 1,000 passages, 20 MCP tools and a batch of 500 rows.
func (w *world) furnish(s *server, scale int) {
	w.fillWorkplace(scale)
	w.fillTrail(s, 10_000*scale)
	s.fillComputers(100 * scale)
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

// fillComputers gives each of some people a stopped computer with 20 files.
func (s *server) fillComputers(people int) {
	folders := computers.Folders(filepath.Join(s.dir, "data", "computers"))
	for _, person := range numbered(people, "p%d") {
		path, err := folders.Make(computers.Key{Coworker: remoteCoworker, Person: person}, computers.Shell)
		require.NoError(s.t, err)
		for _, name := range numbered(20, "file-%d.txt") {
			require.NoError(s.t, os.WriteFile(filepath.Join(path, name), nil, 0o600))
		}
	}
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
