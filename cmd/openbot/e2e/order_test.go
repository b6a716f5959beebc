package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted"
	"openbot/examples/scripted/modeltest"
	"openbot/gateway/policy"
)

func TestAnOrderIsPlacedFromAChannelUntilAPresetForbidsIt(t *testing.T) {
	t.Parallel()
	for name, coworker := range map[string]string{"a remote agent": remoteCoworker, "a built-in coworker": "general-assistant"} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, "OPENAI_API_KEY=test-model-key", "OPENAI_BASE_URL="+modeltest.Start(t, "test-model-key"), "BOT_MODEL="+modeltest.Model)
			b, channel := s.tab(), s.channel(coworker)
			b.open("/channel/" + channel)
			b.send(s.order())
			b.see("Pay or order on")
			assert.Empty(t, s.site.Orders())
			b.press("Approve once")
			b.see("Done.")
			b.until("document.querySelector('#picture').naturalWidth")
			require.Len(t, s.site.Orders(), 1)
			assert.Equal(t, "Front desk", s.site.Orders()[0].Name)

			b.open("/admin/boundaries")
			b.press("Add: Never submit a form")
			b.until("[...document.querySelectorAll('input')].some(e => e.value == 'No submitting forms')")
			b.press("Save")
			b.see("Saved. Version")

			b.open("/channel/" + channel)
			b.send(s.order())
			b.see("I stopped at step")
			b.until("document.querySelector('a[href^=\"/admin/boundaries?rule=\"]').innerText.includes('No submitting forms')")
			assert.Len(t, s.site.Orders(), 1)
			b.open("/admin/audit?outcome=refused")
			b.see("No submitting forms")

			s.rules(`"deny": []`)
			b.open("/channel/" + channel)
			b.send(s.order())
			eventually(t, "the third message", func() bool { return strings.Count(s.messages(channel), `"role":"user"`) == 3 })
			b.close()
			eventually(t, "an order with the tab closed", func() bool { return len(s.site.Orders()) == 2 })
		})
	}
}

func TestEachOfTheDemosFirstTasksWorks(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, task := range scripted.Tasks {
		channel := s.channel(scripted.Coworker.ID)
		switch task.Title {
		case "Sign in with your help":
		case "Meet a refusal":
			assert.Contains(t, s.converse(channel, task.Text), "No typing into password fields")
		case "Place an order", "Approve an action":
			turn := s.say(channel, task.Text)
			s.must("POST", "/api/approvals/"+s.waiting(), object{"decision": "approved"})
			s.await(turn, "succeeded")
			assert.Regexp(t, `is confirmed|Old warehouse was deleted`, s.messages(channel))
		case "Add up a statement":
			assert.Contains(t, s.converse(channel, task.Text), "**Done.**")
			workbook := s.tool(scripted.Coworker.ID, "computer_read_file", object{"path": "totals.xlsx"})
			assert.Contains(t, workbook.text("text"), "Printer paper,171")
		default:
			assert.Contains(t, s.converse(channel, task.Text), "**Done.**", task.Title)
		}
	}
}

func TestAKilledServerGoesOnWithTheTurnAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	var posts atomic.Int32
	slow := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			_ = r.ParseForm()
			<-r.Context().Done()
		}
		s.site.ServeHTTP(w, r)
	}))
	s.start()
	s.neverAsk()
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, strings.ReplaceAll(s.order(), s.siteURL, slow))
	eventually(t, "the order", func() bool { return posts.Load() == 1 })
	s.signal(syscall.SIGKILL)

	s.start()
	s.await(turn, "succeeded")
	assert.Contains(t, s.messages(channel), "outcomeUnknown")
	assert.EqualValues(t, 1, posts.Load())
	assert.Contains(t, s.must("GET", "/api/admin/audit-events", nil).Body, "outcome unknown")
	assert.Contains(t, s.converse(channel, s.order()), "**Done.**")
}

func TestEachEndOfAnApprovalLeavesTheRightNumberOfOrders(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.rules(`"ask": [{"name": "Orders need a yes", "when": "form.submits"}]`)
	b := s.tab()
	order := func(want int, answer func(approval string)) (messages string) {
		t.Helper()
		channel, before := s.channel(remoteCoworker), len(s.site.Orders())
		turn := s.say(channel, s.order())
		s.await(turn, "waiting")
		b.open("/channel/" + channel)
		b.see("Orders need a yes")
		b.see("desk@example.com")
		require.Len(t, s.site.Orders(), before)
		answer(s.waiting())
		s.await(turn, "succeeded")
		assert.Len(t, s.site.Orders(), before+want)
		return s.messages(channel)
	}
	approve := func(id string) int { return s.api("POST", "/api/approvals/"+id, object{"decision": "approved"}).Status }

	order(1, func(string) { b.press("Approve once") })
	assert.Contains(t, order(0, func(string) { b.write("input[name=note]", "Too dear\r") }), "Too dear")
	assert.Contains(t, order(0, func(id string) {
		_, err := s.database().Exec(t.Context(), "UPDATE approvals SET expires_at = now() WHERE id = $1", id)
		require.NoError(t, err)
		assert.Equal(t, http.StatusConflict, approve(id))
	}), "lapsed")
	order(1, func(id string) {
		second := make(chan int)
		go func() { second <- approve(id) }()
		assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, []int{approve(id), <-second})
	})
	// The wait outlives a restart, but the filled form does not, so the coworker is told and nothing is sent.
	assert.Contains(t, order(0, func(id string) {
		s.signal(syscall.SIGKILL)
		s.start()
		assert.Equal(t, http.StatusOK, approve(id))
	}), "staleRefs")

	s.rules(`"ask": ["intent == 'run_command'"]`)
	channel := s.channel(remoteCoworker)
	turn := s.say(channel, "run echo $((6*7))")
	s.await(turn, "waiting")
	s.signal(syscall.SIGINT)
	s.start()
	approve(s.waiting())
	s.await(turn, "succeeded")
	assert.Contains(t, s.messages(channel), `\"stdout\":\"42`)
}

func TestRulesKnowEveryToolThatIsOffered(t *testing.T) {
	t.Parallel()
	s := startServer(t, `AGENT_COMPUTER_POLICY={"mode": "enforce", "allow": ["true"], "deny": ["tool.name == 'clik'"]}`)
	assert.Contains(t, s.log.String(), "did you mean computer_click?")
	s.converse(s.channel(remoteCoworker), "say hello")
	offered := regexp.MustCompile(`\{"name":"(\w+)","description"`).FindAllStringSubmatch(s.sent.String(), -1)
	require.NotEmpty(t, offered)
	for _, tool := range offered {
		if tool[1] == "computer_steps" {
			continue // its steps go by their own tools' names
		}
		assert.Contains(t, policy.Tools, tool[1], "add the tool to toolname.Judged, or rules cannot name it")
	}
}

func TestARuleIsBuiltFromListsAndOutlastsAReplayAndAReload(t *testing.T) {
	s := startServer(t)
	b := s.tab()
	b.open("/admin/boundaries")
	choose := func(selector, value string) {
		b.script(`(e => { e.value = "` + value + `"; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector("` + selector + `"))`)
	}
	b.script(`document.querySelector("[name=tool][value=build]").click()`)
	choose("[name=build-field]", "bot.id")
	choose("[data-choices]", remoteCoworker)
	b.press("Add the rule")
	b.see(`bot.id == "` + remoteCoworker + `"`)

	const (
		half    = "form.submits &&"
		written = `[...document.querySelectorAll("[name=rule-when]")].find(e => e.value == "` + half + `")`
	)
	b.press("Add a rule")
	b.see("New rule")
	b.write(".rule-focused [name=rule-when]", half)
	b.press("Replay")
	b.see("has a mistake")
	b.until(written)
	b.script("document.getElementById('editor').removeAttribute('data-unsaved')") // or the browser asks before leaving
	b.open("/admin/boundaries")
	b.until(written)
	b.see(`bot.id == "` + remoteCoworker + `"`)

	// What is typed while a replay is under way outlasts its answer.
	b.script(`(e => { document.getElementById("review").click(); e.value += " true"; e.dispatchEvent(new Event("input", {bubbles: true})); e.form.answered = false })(` + written + `)`)
	b.until(`document.getElementById("editor").answered === undefined && ` + strings.Replace(written, half, half+" true", 1))
	b.press("Save")
	b.see("Version 1 is in force")
	assert.Contains(t, s.must("GET", "/api/computers/policy", nil).Body, half+" true")
	b.open("/admin/boundaries")
	assert.Empty(t, b.eval("Object.keys(localStorage).find(key => key.startsWith('draft:'))"))
}

func TestTheAuditPageReadsFromAndToInThePersonsZone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.must("PATCH", "/api/me", object{"timezone": "Asia/Tokyo"})
	tokyo := time.Now().UTC().Add(9 * time.Hour)
	around := "?from=" + tokyo.Add(-time.Hour).Format("2006-01-02T15:04") + "&to=" + tokyo.Add(time.Hour).Format("2006-01-02T15:04")
	for _, path := range []string{"/admin/audit", "/admin/audit/export.csv"} {
		assert.Contains(t, s.must("GET", path+around, nil).Body, "Loaded the default policy", path)
		assert.NotContains(t, s.must("GET", path+around+"&zone=UTC", nil).Body, "Loaded the default policy", path)
	}
	assert.Contains(t, s.must("GET", "/admin/audit?from=2027-01-02T20:00:00Z", nil).Body, `value="2027-01-03T05:00"`)
}
