package e2e

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// register is a form that notes whom it takes. While it is strict, it turns down Bo with a status and Cy with words.
func register(t *testing.T, strict *atomic.Bool) (url string, taken *transcript) {
	taken = new(transcript)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch who := r.FormValue("who"); {
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `<!doctype html><form method=post><input name=who aria-label=Who><button>Send</button></form>`)
		case strict.Load() && who == "Bo":
			http.Error(w, "No.", http.StatusUnprocessableEntity)
		case strict.Load() && who == "Cy":
			fmt.Fprint(w, "<!doctype html><p>That name already exists.")
		default:
			fmt.Fprint(taken, who, ";")
			fmt.Fprint(w, "<!doctype html><p>Thank you.")
		}
	})), taken
}

func sendSteps(site, parameter string) []object {
	return []object{
		{"do": "open", "value": site},
		{"do": "fill", "role": "textbox", "name": "Who", "value": "{{" + parameter + "}}"},
		{"do": "click", "role": "button", "name": "Send"},
	}
}

// rowsAfter steers a batch, and returns each row's status and reason once it rests.
func (s *server) rowsAfter(batch, action string) (rows []string) {
	s.t.Helper()
	s.must("POST", batch+action, nil)
	eventually(s.t, "the batch's rest", func() bool { return s.text("SELECT count(*)::text FROM runs WHERE ended_at IS NULL") == "0" })
	for _, row := range s.must("GET", batch, nil).Fields["rows"].([]any) {
		rows = append(rows, fmt.Sprint(row.(object)["status"], ":", row.(object)["reason"]))
	}
	return rows
}

func TestRejectedRowsFailAndRenamingRepeatsNone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	var strict atomic.Bool
	strict.Store(true)
	site, taken := register(t, &strict)
	id := s.playbook("Send", sendSteps(site, "who")...)
	routine := "/api/routines/" + s.routine("/play send who=Bo", "never")
	batch := "/api/playbooks/" + id + "/batches/" + s.batch(id, "who\nAl\nBo\nCy\nDi\n")
	assert.Regexp(t, "^failed:.*422", s.rowsAfter(batch, "/start")[1])

	s.must("PUT", "/api/playbooks/"+id, object{"name": "Post", "agentId": remoteCoworker, "steps": sendSteps(site, "name")})
	assert.Regexp(t, "^failed:.*already exists", s.rowsAfter(batch, "/start")[2])
	s.rowsAfter("/api/playbooks/"+id+"/batches/"+s.batch(id, "name\nAl\nBo\nCy\nDi\nEd\n"), "/start")
	assert.Equal(t, "Al;Di;Ed;", taken.String())

	s.await(s.must("POST", routine+"/run", nil).text("runId"), "succeeded")
	entry := s.must("GET", routine+"/history", nil).Fields["entries"].([]any)[0].(object)
	assert.Equal(t, "failed", entry["status"])
	assert.Regexp(t, "“Post” stopped at step 3.*422", entry["reason"])
	assert.EqualValues(t, 1, s.must("GET", routine, nil).Fields["failures"])

	strict.Store(false)
	assert.Equal(t, http.StatusConflict, s.api("POST", batch+"/retry?line=2", nil).Status)
	assert.Equal(t, "finished:", s.rowsAfter(batch, "/retry?line=3")[1])
	assert.Equal(t, http.StatusConflict, s.api("POST", batch+"/retry?line=3", nil).Status)
	assert.Equal(t, "Al;Di;Ed;Bo;", taken.String())

	b := s.tab()
	b.open(batch[len("/api"):])
	b.see("Run again")
}

func TestARowWhoseRequestIsRejectedFails(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, `<!doctype html><input aria-label=Who><button onclick="fetch('/save', {method: 'POST'})">Send</button>`)
	}))
	id := s.playbook("Send", sendSteps(site, "who")...)
	rows := s.rowsAfter("/api/playbooks/"+id+"/batches/"+s.batch(id, "who\nAl\nBo\n"), "/start")
	assert.Regexp(t, "^failed:.*500", rows[0])
	assert.Equal(t, "waiting:", rows[1])
}

func TestAFollowUpTurnReplays(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	site, taken := register(t, new(atomic.Bool))
	channel := s.channel(remoteCoworker)
	s.converse(channel, "open "+site+"\ntype Al into Who")
	turn := s.say(channel, "read\nclick Send")
	s.await(turn, "succeeded")
	draft := s.must("GET", "/api/runs/"+turn+"/playbook", nil)
	draft.Fields["name"] = "Send"
	s.must("POST", "/api/playbooks", draft.Fields)
	_, end := s.play("send", object{"who": "Bo"}, "succeeded")
	require.Equal(t, "finished", end)
	assert.Equal(t, "Al;Bo;", taken.String())
}

func TestAWaitStepCoversARequestThatIsStillOut(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
			return
		}
		fmt.Fprint(w, `<!doctype html><input aria-label=Who>
			<button onclick="fetch('/save', {method: 'POST'}); this.after('Queued')">Send</button>`)
	}))
	s.playbook("Send", append(sendSteps(site, "who"), object{"do": "wait", "value": "Queued"})...)
	_, end := s.play("send", object{"who": "Bo"}, "succeeded")
	assert.Equal(t, "finished", end)
}

func TestSavingATablesPagesReplays(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var day atomic.Int32
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><table><tr><th>Page<th>Day<tr><td>%s<td>%d</table>`, r.URL.Path, day.Load())
		if r.URL.Path == "/" {
			fmt.Fprint(w, `<a href=/last>Next</a>`)
		}
	}))
	draft := s.learn("open " + site + "\n" + `call computer_save_data {"what": "table", "next": "e1", "path": "all.csv"}`)
	draft.Fields["name"] = "Export"
	s.must("POST", "/api/playbooks", draft.Fields)
	day.Store(2)
	_, end := s.play("export", object{}, "succeeded")
	require.Equal(t, "finished", end)
	saved := s.tool(remoteCoworker, "computer_run_command", object{"command": "cat all.csv"})
	assert.Equal(t, "Page,Day\n/,2\n/last,2\n", saved.text("stdout"))
}
