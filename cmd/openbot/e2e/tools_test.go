package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sample is a call that would have an effect, or give something away, if it were let through.
type sample struct {
	coworker string
	args     any
}

// sampleSets each prepare a server for some tools, and return a call for each by name.
var sampleSets = []func(s *server, witness *transcript) map[string]sample{
	computerSamples,
	connectorSamples,
	componentSamples,
	routineSamples,
	playbookSamples,
	knowledgeSamples,
}

// The page writes into its title all that happens to it.
const watchfulPage = `<!doctype html><title>untouched</title><body style="height: 5000px">
	<input aria-label="Name"> <input aria-label="Password" type="password"> <input aria-label="File" type="file">
	<select aria-label="Size"><option>S<option>M</select> <button>Go</button>
	<script>for (const type of ['click', 'input', 'keydown', 'scroll', 'mousemove', 'beforeprint']) addEventListener(type, () => document.title += ' ' + type, true)</script>`

func computerSamples(s *server, witness *transcript) map[string]sample {
	site := serve(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/favicon.ico" {
			fmt.Fprintln(witness, r.URL)
		}
		fmt.Fprint(w, watchfulPage, map[string]string{"/dialog": "<script>confirm('Sure?'); fetch('/answered')</script>"}[r.URL.Path])
	}))
	s.tool("knowledge", "computer_navigate", object{"url": site + "/dialog"})
	s.tool(remoteCoworker, "computer_navigate", object{"url": site + "/first"})
	page := s.tool(remoteCoworker, "computer_navigate", object{"url": site}).text("text")
	s.tool(remoteCoworker, "computer_write_file", object{"path": "a.txt", "contents": "a"})
	s.must("POST", "/api/logins", object{"site": site, "password": "a saved password", "bots": []string{remoteCoworker}})
	ref := func(name string) string {
		return regexp.MustCompile(`\[(e\d+) \w+ "` + name).FindStringSubmatch(page)[1]
	}

	samples := map[string]sample{"computer_dialog": {"knowledge", object{"accept": true}}}
	for name, args := range map[string]object{
		"computer_navigate": {"url": site + "/elsewhere"}, "computer_back": {}, "computer_tabs": {"action": "close"},
		"computer_read": {}, "computer_snapshot": {}, "computer_screenshot": {}, "computer_wait": {"text": "Go"}, "computer_save_pdf": {},
		"computer_click": {"ref": ref("Go")}, "computer_hover": {"ref": ref("Go")}, "computer_drag": {"ref": ref("Go"), "toRef": ref("Name")},
		"computer_type": {"ref": ref("Name"), "text": "x"}, "computer_key": {"ref": ref("Name"), "key": "x"}, "computer_scroll": {},
		"computer_save_data": {"what": "text"},
		"computer_steps":     {"steps": []object{{"do": "fill", "ref": ref("Name"), "value": "x"}, {"do": "click", "ref": ref("Go")}}},
		"computer_select":    {"ref": ref("Size"), "values": []string{"M"}},
		"computer_fill_form": {"fields": []object{{"ref": ref("Name"), "value": "x"}}, "submitRef": ref("Go")},
		"computer_upload":    {"ref": ref("File"), "paths": []string{"a.txt"}},
		"computer_sign_in":   {"passwordRef": ref("Password")}, "computer_request_secret": {"label": "x", "ref": ref("Password")},
		"computer_request_help": {"reason": "x"}, "ask_person": {"question": "x"}, "report_refusal": {"reason": "x"},
		"computer_list_files": {}, "computer_read_file": {"path": "a.txt"}, "computer_write_file": {"path": "b.txt", "contents": "b"},
		"computer_edit_file": {"path": "a.txt", "old": "a", "new": "edited"}, "computer_job": {},
		"computer_give_file":   {"path": "a.txt"},
		"computer_run_command": {"command": "touch c.txt; curl " + site},
	} {
		samples[name] = sample{remoteCoworker, args}
	}
	return samples
}

func (s *server) tool(coworker, name string, args any) reply {
	s.t.Helper()
	return s.must("POST", "/api/bots/"+coworker+"/tools/"+name, args)
}

func TestWithNoAuditRowNoToolHasAnyEffect(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var witness transcript // what the tests' own servers were asked
	samples := map[string]sample{}
	for _, set := range sampleSets {
		for name, call := range set(s, &witness) {
			samples[name] = call
		}
	}
	for _, tool := range s.must("GET", "/api/bots/"+remoteCoworker+"/tools", nil).Fields["tools"].([]any) {
		require.Contains(t, samples, tool.(object)["name"], "every tool needs a sample call")
	}
	world := func() []string {
		return []string{s.tool(remoteCoworker, "computer_read", object{}).text("title"), s.tool(remoteCoworker, "computer_list_files", object{}).Body,
			witness.String(), s.dump("audit_.*|thread_marks|river_.*|replica.*")}
	}
	before, database, observer := world(), s.database(), s.database()
	exec := func(sql string) {
		_, err := database.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	exec(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'the disk is full'; END $$;
		CREATE TRIGGER fail BEFORE INSERT ON audit_events FOR EACH ROW WHEN (NEW.tool <> '' AND NEW.decision_id = 0) EXECUTE FUNCTION fail()`)

	for name, call := range samples {
		try := func() reply { return s.api("POST", "/api/bots/"+call.coworker+"/tools/"+name, call.args) }
		failed := try()
		assert.Equal(t, http.StatusServiceUnavailable, failed.Status, "%s: %s", name, failed.Body)

		// The write now hangs first. A tool that did not wait for it would act meanwhile.
		exec("BEGIN; LOCK TABLE audit_events IN SHARE MODE")
		answered := make(chan reply, 1)
		go func() { answered <- try() }()
		eventually(t, name+"'s stalled write", func() (waits bool) {
			require.NoError(t, observer.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)").Scan(&waits))
			return waits
		})
		assert.Empty(t, answered, name)
		exec("COMMIT")
		assert.Equal(t, failed, <-answered, name)
	}
	exec("DROP TRIGGER fail ON audit_events")
	assert.Equal(t, before, world())
}
