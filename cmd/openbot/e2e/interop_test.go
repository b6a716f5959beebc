//go:build interop

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// interop is one framework's agent as the coworker of one channel, which all the stages share.
type interop struct {
	*server
	model *modelServer
	room  string
}

var interopStages = []struct {
	name string
	try  func(*interop) (finding string)
}{
	{"Fills the order form", (*interop).fill},
	{"Meets a refusal", (*interop).refusal},
	{"Waits for an approval", (*interop).approval},
	{"Shows a component", (*interop).component},
	{"Runs a tool of its own", (*interop).ownTool},
	{"Calls its own tool and ours in one reply", (*interop).bothTools},
	{"Is stopped while it writes", (*interop).stopWriting},
	{"Is stopped while it waits", (*interop).stopWaiting},
	{"Carries on with the whole history", (*interop).carryOn},
	{"The model gets the role and briefings", (*interop).role},
	{"The model gets an invoked skill", (*interop).skill},
	{"The model gets a changed role", (*interop).changedRole},
	{"The model gets a screenshot", (*interop).screenshot},
	{"Every model request is well formed", (*interop).wellFormed},
	{"The model's reasoning is shown", (*interop).reasoning},
}

const (
	firstRole      = "Tests transactions, vendors and controls against policy"
	personalRule   = "Give prices in euros."
	firstRequest   = "Open the order form."
	refusingRule   = "No orders today"
	shippingResult = "6.90 EUR"
)

func TestFrameworksGoThroughTheSameJourney(t *testing.T) {
	rows := []string{"| |", "|---|", "| Framework |", "| AG-UI package |"}
	for _, stage := range interopStages {
		rows = append(rows, "| "+stage.name+" |")
	}
	for _, f := range frameworks {
		t.Run(f.name, func(t *testing.T) {
			column := []string{f.name, "---", f.pinned(t, f.library), f.pinned(t, f.adapter)}
			defer func() {
				for i := range rows {
					rows[i] += " " + append(column, "not tried")[min(i, len(column))] + " |"
				}
			}()
			model := startModelServer(t)
			s := startServer(t, "MANAGED_AGENT_AG_UI_URL="+f.start(t, model))
			s.must("PATCH", "/api/me", object{"instructions": personalRule})
			j := &interop{s, model, s.channel(remoteCoworker)}
			for _, stage := range interopStages {
				finding := "not tried"
				if !t.Run(stage.name, func(t *testing.T) { s.t = t; finding = stage.try(j) }) {
					finding = "**failed**"
				}
				s.t, column = t, append(column, finding)
			}
		})
	}
	rows[1] = strings.ReplaceAll(rows[1], " ", "")
	require.NoError(t, os.WriteFile(os.Getenv("INTEROP_TABLE"), []byte(strings.Join(rows, "\n")+"\n"), 0o644))
}

func modelCall(id, tool string, args object) object {
	return object{"id": id, "name": tool, "arguments": args}
}

// whenAsked is a fixture for the model's first reply to a message.
func whenAsked(message string, response object) object {
	return object{"match": object{"userMessage": message}, "response": response}
}

// begin sends a message that the model answers with one call, and then, if the call's result holds expected, with a closing line.
func (j *interop) begin(message string, call object, expected string) (turn string) {
	j.model.script(j.t,
		object{"match": object{"toolCallId": call["id"], "toolResultContains": expected}, "response": object{"content": fmt.Sprint("Finished ", call["id"], ".")}},
		object{"match": object{"userMessage": message, "sequenceIndex": 0}, "response": object{"toolCalls": []object{call}}})
	return j.say(j.room, message)
}

// finishes waits for the closing line of a turn that begin began.
func (j *interop) finishes(turn, call string) {
	j.await(turn, "succeeded")
	assert.Equal(j.t, 1, j.shown("reply", "done", "Finished "+call+"."))
}

func (j *interop) exchange(message string, call object, expected string) {
	j.finishes(j.begin(message, call, expected), call["id"].(string))
}

// chat sends a message that the model answers in words, and returns what the model read.
func (j *interop) chat(message string) string {
	j.model.script(j.t, whenAsked(message, object{"content": "Noted: " + message, "reasoning": "This needs no tool."}))
	j.converse(j.room, message)
	assert.Equal(j.t, 1, j.shown("reply", "done", "Noted: "+message))
	return j.model.latest(j.t).text()
}

// shown counts the channel's items of a kind and status that hold a text.
func (j *interop) shown(kind, status, text string) (n int) {
	conn := j.database()
	defer conn.Close(j.t.Context())
	require.NoError(j.t, conn.QueryRow(j.t.Context(),
		"SELECT count(*) FROM items WHERE kind = $1 AND status = $2 AND strpos(text || args || result, $3) > 0", kind, status, text).Scan(&n))
	return n
}

// ref finds a control of the order form in what the model has read.
func (j *interop) ref(name string) string {
	refs := regexp.MustCompile(`\[(\w+) \w+ \\+"`+name+`\\+"`).FindAllStringSubmatch(j.model.latest(j.t).text(), -1)
	require.NotEmpty(j.t, refs, "the model has not read of %s", name)
	return refs[len(refs)-1][1]
}

func (j *interop) fill() string {
	j.exchange(firstRequest, modelCall("call_open", "computer_navigate", object{"url": j.siteURL + "/order"}), "Place order")
	var fields []object
	for name, value := range map[string]string{"Name": "Front desk", "Email": "desk@example.com", "Product": "Desk lamp", "Quantity": "2"} {
		fields = append(fields, object{"ref": j.ref(name), "value": value})
	}
	j.exchange("Fill it in.", modelCall("call_fill", "computer_fill_form", object{"fields": fields}), `"ok"`)
	assert.Equal(j.t, 1, j.shown("call", "done", `"fields"`))
	return "yes"
}

func (j *interop) refusal() string {
	j.rules(`"deny": [{"name": "` + refusingRule + `", "when": "form.submits"}]`)
	j.exchange("Place the order.", modelCall("call_refused", "computer_click", object{"ref": j.ref("Place order")}), refusingRule)
	assert.Equal(j.t, 1, j.shown("call", "refused", refusingRule))
	assert.Empty(j.t, j.site.Orders())
	return "yes"
}

func (j *interop) approval() string {
	j.rules(`"ask": ["form.submits"]`)
	turn := j.begin("Try again.", modelCall("call_approved", "computer_click", object{"ref": j.ref("Place order")}), "is confirmed")
	j.await(turn, "waiting")
	assert.Empty(j.t, j.site.Orders())
	j.must("POST", "/api/approvals/"+j.waiting(), object{"decision": "approved"})
	j.finishes(turn, "call_approved")
	require.Len(j.t, j.site.Orders(), 1)
	order := j.site.Orders()[0]
	assert.Equal(j.t, "Front desk, 2, Desk lamp", fmt.Sprintf("%s, %v, %s", order.Name, order.Quantity, order.Product))
	return "yes"
}

func (j *interop) component() string {
	j.exchange("Chart it.", modelCall("call_chart", "showBarChart", object{"title": "Lamps ordered", "points": []object{{"label": "Today", "value": 2}}}), `"ok"`)
	assert.Equal(j.t, 1, j.shown("call", "done", "Lamps ordered"))
	assert.True(j.t, regexp.MustCompile(`(?s)<figure class="card shown.*Lamps ordered.*plot.*</figure>`).MatchString(j.must("GET", "/channel/"+j.room, nil).Body), "no chart is drawn")
	return "yes"
}

func (j *interop) ownTool() string {
	j.exchange("What does shipping cost?", modelCall("call_own", "shipping_cost", object{"kilograms": 2}), shippingResult)
	assert.Equal(j.t, 1, j.shown("call", "own", shippingResult))
	return "yes"
}

func (j *interop) bothTools() string {
	const message = "Price three kilograms and read the page."
	calls := []object{modelCall("call_price", "shipping_cost", object{"kilograms": 3}), modelCall("call_read", "computer_read", object{})}
	j.model.script(j.t,
		object{"match": object{"userMessage": message, "hasToolResult": true}, "response": object{"content": "Finished both."}},
		whenAsked(message, object{"content": "I will do both.", "toolCalls": calls}))
	j.finishes(j.say(j.room, message), "both")
	assert.Equal(j.t, 1, j.shown("reply", "done", "I will do both."))
	_, results, _ := strings.Cut(j.model.latest(j.t).text(), message)
	assert.Contains(j.t, results, "8.10 EUR")
	assert.Contains(j.t, results, "is confirmed")
	if j.shown("call", "own", "8.10 EUR") == 0 {
		return "yes, but its own is not announced"
	}
	return "yes"
}

func (j *interop) stop(turn string) {
	j.must("POST", "/api/runs/"+turn+"/stop", nil)
	j.await(turn, "stopped")
}

func (j *interop) stopWriting() string {
	endless := whenAsked("Tell a long story.", object{"content": "Once upon a time" + strings.Repeat(" and then", 2000)})
	endless["latency"] = 500
	j.model.script(j.t, endless)
	turn := j.say(j.room, "Tell a long story.")
	eventually(j.t, "the story's start", func() bool { return j.shown("reply", "streaming", "Once upon a time") == 1 })
	j.stop(turn)
	assert.Equal(j.t, 1, j.shown("reply", "done", "Once upon a time"))
	j.chat("Never mind the story.")
	return "yes"
}

func (j *interop) stopWaiting() string {
	j.rules(`"ask": ["intent == 'run_command'"]`)
	turn := j.begin("Print the date.", modelCall("call_stopped", "computer_run_command", object{"command": "date"}), "stdout")
	j.await(turn, "waiting")
	j.stop(turn)
	assert.Equal(j.t, 1, j.shown("call", "stopped", "date"))
	return "yes"
}

func (j *interop) carryOn() string {
	read := j.chat("Where were we?")
	for _, earlier := range []string{firstRequest, "Finished call_approved.", shippingResult, "Tell a long story.", "Where were we?"} {
		assert.Equal(j.t, 1, strings.Count(read, earlier), "%q in\n%s", earlier, read)
	}
	assert.Regexp(j.t, `Print the date.*\nassistant.*\ntool: .*(?i:stopped)`, read)
	assert.Len(j.t, j.site.Orders(), 1)
	return "yes"
}

func (j *interop) role() string {
	requests := j.model.log(j.t)
	opening, _, _ := strings.Cut(requests[0].text(), firstRequest)
	copies := strings.Count(opening, firstRole)
	require.Contains(j.t, []int{1, 2}, copies, opening)
	for _, request := range requests {
		require.True(j.t, strings.HasPrefix(request.text(), opening), "the prompt's start changed:\n%s", request.text())
		assert.Equal(j.t, copies, strings.Count(request.text(), firstRole))
		assert.Equal(j.t, copies, strings.Count(request.text(), personalRule))
	}
	return []string{"yes, once", "yes, twice"}[copies-1]
}

func (j *interop) skill() string {
	const instructions = "List each {supplier} with its risk, worst first."
	j.must("POST", "/api/skills", object{"slug": "vendors", "title": "Vendor review", "summary": "Ranks suppliers.", "instructions": instructions, "global": true})
	assert.Equal(j.t, 1, strings.Count(j.chat("/vendors for March"), instructions))
	assert.Equal(j.t, 1, strings.Count(j.chat("And for April?"), instructions))
	return "yes, once"
}

func (j *interop) changedRole() string {
	for i, role := range []string{"Greets each {customer} by name.", "Audits expense claims."} {
		_, err := j.database().Exec(j.t.Context(), "UPDATE bots SET role_description = $1 WHERE id = $2", role, remoteCoworker)
		require.NoError(j.t, err)
		message := fmt.Sprintf("Look at the page again, take %d.", i)
		j.exchange(message, modelCall(fmt.Sprint("call_again", i), "computer_read", object{}), "is confirmed")
		read := j.model.latest(j.t).text()
		assert.Contains(j.t, read, role[:12])
		assert.Equal(j.t, 1, strings.Count(read, message))
		assert.Contains(j.t, read, firstRequest)
	}
	return "yes"
}

// screenshot uses a new channel and a plain page, since the model server's log keeps 64 KB of a request.
func (j *interop) screenshot() string {
	j.room = j.channel(remoteCoworker)
	plain := serve(j.t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Plain") }))
	j.exchange("Open the plain page.", modelCall("call_plain", "computer_navigate", object{"url": plain}), "Plain")
	j.model.script(j.t,
		object{"match": object{"userMessage": "Look at it.", "sequenceIndex": 0}, "response": object{"toolCalls": []object{modelCall("call_look", "computer_screenshot", object{})}}},
		object{"match": object{}, "response": object{"content": "Finished looking."}})
	j.finishes(j.say(j.room, "Look at it."), "looking")
	switch read := j.model.latest(j.t).text(); {
	case regexp.MustCompile(`\nuser: .*"url":"data:image/jpeg;base64,`).MatchString(read):
		return "as an image"
	case strings.Contains(read, "/9j/"): // a JPEG's first bytes
		return "as base64 text"
	default:
		assert.Contains(j.t, read, "cannot be sent to you")
		return "no, and is told so"
	}
}

func (j *interop) wellFormed() string {
	for _, request := range j.model.log(j.t) {
		request.check(j.t)
	}
	assert.Equal(j.t, j.shown("progress", "done", "Save as a playbook"), j.shown("progress", "done", ""), "a framework's own workings are on show")
	return "yes"
}

// reasoning is a finding and not a demand: a framework may leave it out of its events.
func (j *interop) reasoning() string {
	if j.shown("reasoning", "done", "This needs no tool.") == 0 {
		return "none is sent"
	}
	return "yes"
}
