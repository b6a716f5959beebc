package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"openbot/examples/practice"
	"openbot/examples/scripted"
)

func playbookSamples(s *server, _ *transcript) map[string]sample {
	s.playbook("Touch", object{"do": "run", "value": "touch d.txt"})
	return map[string]sample{"run_playbook": {remoteCoworker, object{"playbook": "touch"}}}
}

func (s *server) playbook(name string, steps ...object) (id string) {
	s.t.Helper()
	return s.make("/api/playbooks", object{"name": name, "agentId": remoteCoworker, "steps": steps})
}

// learn has the scripted agent follow steps, and saves its turn as the playbook "order".
func (s *server) learn(steps string) (draft reply) {
	s.t.Helper()
	turn := s.say(s.channel(remoteCoworker), steps)
	s.await(turn, "succeeded")
	draft = s.must("GET", "/api/runs/"+turn+"/playbook", nil)
	draft.Fields["name"] = "Order"
	s.must("POST", "/api/playbooks", draft.Fields)
	return draft
}

// play runs a playbook until its turn has the status, and returns the run and how the play ended.
func (s *server) play(playbook string, values object, status string) (turn, end string) {
	s.t.Helper()
	turn = s.must("POST", "/api/playbooks/"+playbook+"/run", object{"values": values}).text("runId")
	s.await(turn, status)
	last := s.must("GET", "/api/playbooks/"+playbook+"/runs", nil).Fields["runs"].([]any)[0].(object)
	return turn, strings.TrimSpace(fmt.Sprint(last["status"], " ", last["reason"]))
}

func (s *server) batch(playbook, file string) (id string) {
	s.t.Helper()
	return s.must("POST", "/api/playbooks/"+playbook+"/batches", file).text("id")
}

// shop is the practice site, with its order form replaced once form is set.
func (s *server) shop(form *atomic.Value) (url string) {
	return serve(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := form.Load().(string); ok && r.Method == http.MethodGet && r.URL.Path == "/order" {
			fmt.Fprint(w, "<!doctype html>", page)
		} else {
			s.site.ServeHTTP(w, r)
		}
	}))
}

const restyledForm = `<style>label, button { text-transform: uppercase }</style><h2>Checkout</h2><form method=post action=/order>
	<button class=cta><span>Place order</span></button>
	<table><tr><td><input name=quantity type=number aria-label=Quantity><td><label>Product <select name=product><option>Notebooks<option>Desk lamp</select></label></table>
	<p><input name=email type=email placeholder=Email> <label><b>Name</b> <input name=name></label></form>`

func TestARecordedOrderReplaysWithNoModelAndNeverGuesses(t *testing.T) {
	t.Parallel()
	var asked transcript
	var repair, form atomic.Value
	repair.Store("say I could not")
	agent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in object
		assert.NoError(t, json.NewDecoder(io.TeeReader(r.Body, &asked)).Decode(&in))
		for _, m := range in["messages"].([]any) {
			if text, _ := m.(object)["content"].(string); strings.Contains(text, "no longer fits") {
				m.(object)["content"] = repair.Load()
			}
		}
		body, _ := json.Marshal(in)
		r.Body = io.NopCloser(bytes.NewReader(body))
		scripted.Agent{}.ServeHTTP(w, r)
	}))
	s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+agent)
	s.neverAsk()
	draft := s.learn(strings.ReplaceAll(s.order(), s.siteURL, s.shop(&form)))
	require.Len(t, draft.Fields["steps"], 6, draft.Body)
	assert.Contains(t, draft.Body, `{"name":"product","default":"Desk lamp"}`)

	before := asked.String()
	_, end := s.play("order", object{"name": `O'Neil "{{email}}"`}, "succeeded")
	require.Equal(t, "finished", end)
	assert.Equal(t, `O'Neil "{{email}}"`, s.site.Orders()[1].Name)
	form.Store(restyledForm)
	assert.Contains(t, s.converse(s.channel(remoteCoworker), `/play order quantity=7 product="Notebooks"`), "has finished")
	s.runNow(s.routine("/play order quantity=8", "never"))
	orders := s.site.Orders()
	require.Len(t, orders, 4)
	assert.Equal(t, []any{7, "Notebooks", "Front desk", 8}, []any{orders[2].Quantity, orders[2].Product, orders[2].Name, orders[3].Quantity})
	assert.Equal(t, before, asked.String(), "the agent is never called")

	s.converse(s.channel(remoteCoworker), calling("run_playbook", object{"playbook": "order", "values": []object{{"name": "quantity", "value": "9"}}}))
	assert.Equal(t, 9, s.site.Orders()[4].Quantity)
	assert.Contains(t, asked.String(), "has finished")

	for why, values := range map[string]object{"no single option": {"product": "Desk"}, "The form was not sent": {"email": "nobody"}} {
		_, end = s.play("order", values, "succeeded")
		assert.Regexp(t, "^handed .*"+why, end)
	}
	form.Store(restyledForm + "<button>Place order</button>")
	_, end = s.play("order", nil, "succeeded")
	assert.Contains(t, end, `handed 2 controls fit button "Place order"`)
	assert.Len(t, s.site.Orders(), 5)

	form.Store(strings.Replace(restyledForm, "Place order", "Buy now", 1))
	repair.Store("read\nclick Buy now")
	turn, end := s.play("order", object{"quantity": "3"}, "succeeded")
	assert.Contains(t, end, `handed The page has no button "Place order"`)
	assert.Regexp(t, `Already done.*5\. Set the spinbutton “Quantity” to “3”.*What remains.*6\. Click the button “Place order”`, asked.String())
	assert.Contains(t, s.shown(turn), "Save the repair")
	mended := s.must("GET", "/api/runs/"+turn+"/playbook", nil)
	assert.Contains(t, mended.Body, `{"name":"quantity","default":"2"}`)
	s.must("PUT", "/api/playbooks/order", mended.Fields)
	_, end = s.play("order", nil, "succeeded")
	assert.Equal(t, "finished", end)
	assert.Len(t, s.site.Orders(), 7)

	s.rules(`"ask": ["form.submits"]`)
	turn, _ = s.play("order", nil, "waiting")
	assert.Len(t, s.site.Orders(), 7)
	s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved"})
	s.await(turn, "succeeded")

	before = asked.String()
	for _, rule := range []string{"form.submits", "contains(page.url, '/orders/')"} {
		s.rules(`"deny": [{"name": "No orders", "when": "` + rule + `"}]`)
		_, end = s.play("order", nil, "failed")
		assert.Regexp(t, "^refused .*No orders", end)
	}
	assert.Len(t, s.site.Orders(), 9, "the second rule refuses only the page after the order")
	assert.Equal(t, before, asked.String())
}

func TestABatchRepeatsNoRowAcrossACrash(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	var posts transcript
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			if fmt.Fprint(&posts, r.FormValue("who"), ";"); r.FormValue("who") == "Bo" {
				<-r.Context().Done()
			}
		}
		fmt.Fprint(w, `<!doctype html><form method=post><input name=who aria-label=Who><button>Send</button></form>`)
	}))
	s.playbook("Send", object{"do": "open", "value": site}, object{"do": "fill", "role": "textbox", "name": "Who", "value": "{{who}}"}, object{"do": "click", "role": "button", "name": "Send"})
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "B2", &[]string{"Who", "Al", "Bo", "Cy", "Di"}))
	workbook, err := book.WriteToBuffer()
	require.NoError(t, err)
	id := s.batch("send", workbook.String())
	batch := "/api/playbooks/send/batches/" + id
	rests := func() (statuses []any) {
		eventually(t, "the batch's rest", func() bool { return s.must("GET", batch, nil).Fields["going"] == false })
		for _, row := range s.must("GET", batch, nil).Fields["rows"].([]any) {
			statuses = append(statuses, row.(object)["status"])
		}
		return statuses
	}

	s.must("POST", batch+"/start", nil)
	eventually(t, "the second row", func() bool { return strings.Contains(posts.String(), "Bo") })
	s.signal(syscall.SIGKILL)
	s.start()
	assert.Equal(t, []any{"finished", "unknown", "waiting", "waiting"}, rests())

	assert.Equal(t, id, s.batch("send", "\ufeffwho\r\nAl\r\nBo\r\nCy\r\nDi\r\n"), "the same rows are the same batch")
	s.must("POST", batch+"/start", nil)
	assert.Equal(t, []any{"finished", "unknown", "finished", "finished"}, rests())
	assert.Equal(t, http.StatusConflict, s.api("POST", batch+"/start", nil).Status)

	batch = "/api/playbooks/send/batches/" + s.batch("send", "who\nEd\nBo\nAl\nAl\n")
	s.must("POST", batch+"/start", nil)
	assert.Equal(t, []any{"finished", "unknown", "finished", "finished"}, rests())
	assert.Equal(t, "Al;Bo;Cy;Di;Ed;Al;", posts.String(), "a corrected file runs only its new rows")
	s.must("DELETE", "/api/playbooks/send", nil)
}

const claimsPage = `<!doctype html><style>body { margin: 0 } table { border-spacing: 0 } td { padding: 0 }
	input, select, button { display: block; box-sizing: border-box; width: 200px; height: 50px; margin: 0 }</style>
	<form method=post><input name=user aria-label=Username><input name=password type=password aria-label=Password><input name=note aria-label=Note>
	<select name=size aria-label=Size><option>S<option>M</select><input name=urgent type=checkbox aria-label=Urgent><table>%s</table></form>`

func TestARecordingKeepsNoSecretAndFindsItsRow(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	var posts transcript
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rows := []string{"Ann", "Bob"}
		if posts.String() != "" {
			rows = []string{"Bob", "Cy", "Ann"}
		}
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			fmt.Fprintln(&posts, r.PostForm.Encode())
		}
		table := ""
		for _, name := range rows {
			table += fmt.Sprintf("<tr><td><button name=row value=%[1]s>Approve</button><td>%[1]s", name)
		}
		fmt.Fprintf(w, claimsPage, table)
	}))
	channel := s.channel(remoteCoworker)
	s.converse(channel, "open "+site)
	b := s.tab()
	b.open("/channel/" + channel + "?tab=screen")
	b.press("Take the wheel")
	b.press("Record a playbook")
	b.see("Passwords and codes are left out")
	drive := func(line int, then ...object) {
		at := func(kind string) object { return object{"type": kind, "x": 100, "y": 50*line + 25} }
		s.must("POST", "/channel/"+channel+"/input", object{"inputs": append([]object{at("down"), at("up")}, then...)})
	}
	drive(0, object{"type": "text", "text": "typed-name"})
	drive(1, object{"type": "text", "text": "typed-password"})
	drive(2, object{"type": "text", "text": "typed-nots"}, object{"type": "keydown", "key": "Backspace", "code": "Backspace"}, object{"type": "text", "text": "e"})
	drive(3)
	b.press("M")
	b.until(`!document.querySelector('.choices')`)
	drive(4)
	drive(6)
	eventually(t, "the form", func() bool { return posts.String() != "" })
	assert.NotContains(t, s.dump(""), "typed-")

	b.press("Finish recording")
	b.write("input[name=title]", "Approve")
	b.press("Add a step after step 7")
	b.press("Remove step 8")
	b.until(`document.querySelectorAll('.playbook-step').length == 7`)
	b.press("Save playbook")
	b.see("Run it")
	assert.NotRegexp(t, "typed-(name|password)", s.dump(""))

	_, end := s.play("approve", nil, "failed")
	assert.Contains(t, end, "refused You have no saved login")
	s.must("POST", "/api/logins", object{"site": site, "username": "saved-name", "password": "saved-password", "bots": []string{remoteCoworker}})
	b.press("Run")
	b.see("every step was done")
	assert.Contains(t, posts.String(), "note=typed-note&password=saved-password&row=Bob&size=M&urgent=on&user=saved-name")
}

func TestATurnThatSignsInAndRunsACommandReplays(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("POST", "/api/logins", object{"site": s.siteURL, "username": practice.Username, "password": practice.Password, "totp": practice.TOTPSeed, "bots": []string{remoteCoworker}})
	s.learn("open " + s.siteURL + "/signin\nsign in\nclick Download statement\nrun ls downloads | wc -l")
	turn, end := s.play("order", nil, "succeeded")
	assert.Equal(t, "finished", end)
	assert.Equal(t, 2, s.site.SignIns())
	assert.Contains(t, s.shown(turn), `"stdout":"2\n"`)
}

func TestUploadsDialogsAndFramesReplay(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.neverAsk()
	var posts transcript
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, _, err := r.FormFile("receipt"); err == nil {
			content, _ := io.ReadAll(file)
			fmt.Fprintf(&posts, "%s %s %s;", r.FormValue("who"), r.FormValue("why"), content)
			fmt.Fprint(w, "<!doctype html>Received")
		} else if r.URL.Path == "/frame" {
			fmt.Fprint(w, `<!doctype html><form method=post enctype=multipart/form-data><input name=who aria-label=Who><input type=hidden name=why>
				<input type=file name=receipt aria-label=Receipt><button type=button onclick="why.value = prompt('Why?')">Explain</button><button>Send</button></form>`)
		} else {
			fmt.Fprint(w, `<!doctype html><h1>Claims</h1><iframe src=/frame width=900></iframe>`)
		}
	}))
	for _, name := range []string{"taxi", "hotel"} {
		s.tool(remoteCoworker, "computer_write_file", object{"path": name + ".txt", "contents": name})
	}
	draft := s.learn("open " + site + "\ntype Ann into Who\nclick Receipt\nupload taxi.txt to Receipt\nclick Explain\n" +
		calling("computer_dialog", object{"accept": true, "text": "travel"}) + "click Send\n" + calling("computer_wait", object{"text": "Received"}))
	assert.Len(t, draft.Fields["steps"], 7, "the click that only opened a picker is left out: %s", draft.Body)

	_, end := s.play("order", object{"who": "Bo", "file": "hotel.txt"}, "succeeded")
	assert.Equal(t, "finished", end)
	assert.Equal(t, "Ann travel taxi;Bo travel hotel;", posts.String())
}

// BenchmarkPlaybookOrder times a replay from the request to the end of its turn.
func BenchmarkPlaybookOrder(b *testing.B) {
	s := startServer(b)
	s.neverAsk()
	s.learn(s.order())
	for b.Loop() {
		_, end := s.play("order", nil, "succeeded")
		require.Equal(b, "finished", end)
	}
}
