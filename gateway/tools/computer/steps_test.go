package computer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

var stockPages = map[string]string{
	"/": `<a href="/new">New part</a> <a href="/gone">Old parts</a> <a href="http://other.test/">Elsewhere</a>
		<table><tr><td>Desk lamp<td><button>Remove</button><tr><td>Chair<td><button>Remove</button></table>
		<button onclick="confirm('Sure?') && fetch('/cleared')">Clear</button>`,
	"/new":   `<form method=post action=/saved><input name=n aria-label=Name><button>Save</button></form>`,
	"/saved": `Saved. <form method=post action=/told><button>Tell the team</button></form>`,
	"/told":  `All done.`,
}

const addAPart = `{"steps": [{"do": "navigate", "url": "http://stock.test/"}, {"do": "click", "ref": "\"New part\""},
	{"do": "fill", "ref": "textbox \"Name\"", "value": "Shelf"}, {"do": "click", "ref": "button \"Save\""},
	{"do": "click", "ref": "button \"Tell the team\""}]}`

type stepsResult struct {
	Done, Notes  []string
	StepsDone    int
	Text, Reason string
}

func stepsOf(t *testing.T, result calls.Result) (r stepsResult) {
	require.NoError(t, json.Unmarshal(result.Body, &r))
	return r
}

func TestEachOfSeveralStepsIsJudgedAndRecordedAsItsOwnTool(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	stock := d.site("stock.test", stockPages)
	d.rules(`"allow": ["true"]`)

	all := d.must("steps", addAPart)
	assert.Equal(t, "All done.", all.Text)
	assert.Equal(t, "Took 5 steps on stock.test", all.Line)
	assert.Equal(t, "Clicked “Save”", stepsOf(t, all.Result).Done[3])
	rows := d.auditRows("tool, verdict")
	assert.Equal(t, 1, strings.Count(rows, "computer_fill_form allow"), rows)
	assert.NotContains(t, rows, "computer_steps")

	for rule, done := range map[string]int{
		`tool.name == 'computer_fill_form'`:                          2,
		`tool.name == 'computer_click' && args.ref.contains('Save')`: 3,
	} {
		d.rules(fmt.Sprintf(`"allow": ["true"], "deny": [%q]`, rule))
		refused := d.call("steps", addAPart)
		assert.Equal(t, calls.Refused, refused.Status, rule)
		assert.Equal(t, done, stepsOf(t, refused.Result).StepsDone, rule)
	}
	assert.Equal(t, 1, strings.Count(stock.got(), "POST /saved"))

	// Three clicks and one, then two, have been counted or refused. The limit falls in the middle of this call.
	d.rules(`"allow": ["true"], "deny": ["tool.name == 'computer_click' && count('computer_click', '1h') >= 6"]`)
	limited := d.call("steps", addAPart)
	assert.Equal(t, 3, stepsOf(t, limited.Result).StepsDone, "%s", limited.Body)
}

func TestStepsGoOnAfterEachApprovalAndRepeatNothing(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	stock := d.site("stock.test", stockPages)
	d.rules(`"allow": ["true"], "ask": ["element.name == 'New part'", "request.method == 'POST'"]`)

	result := d.call("steps", addAPart).Result
	for _, done := range []int{1, 3, 4} {
		require.Equal(t, done, stepsOf(t, result).StepsDone, "%s", result.Body)
		result = d.approve(answer{Result: result}, "")
	}
	require.Equal(t, calls.Done, result.Status, "%s", result.Body)
	assert.Len(t, stepsOf(t, result).Done, 5)
	assert.Equal(t, "All done.", stepsOf(t, result).Text)
	assert.Equal(t, "GET /\nGET /new\nPOST /saved\nPOST /told", strings.ReplaceAll(stock.got(), "\nGET /favicon.ico", ""))
}

func TestStepsThatAreDeclinedOrInterruptedSayHowFarTheyGot(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	stock := d.site("stock.test", stockPages)
	request := calls.Request{Caller: d.caller, ID: "first", Tool: toolname.Steps, Args: json.RawMessage(addAPart)}
	again := func() calls.Result {
		repeated := request
		repeated.Again = true
		return d.gateway.Do(t.Context(), repeated)
	}

	// As after a restart, the call is made again by a caller that never got its result.
	d.rules(`"allow": ["true"], "deny": ["element.name == 'Tell the team'"]`)
	d.gateway.Do(t.Context(), request)
	lost := again()
	assert.Equal(t, calls.Unknown, lost.Status)
	assert.Contains(t, lost.Reason, "Steps 1 to 3 were done. This was step 4, and no later one was begun.")

	d.rules(`"allow": ["true"], "ask": ["element.name == 'Save'"]`)
	request.ID = "second"
	waiting := d.gateway.Do(t.Context(), request)
	_, err := d.gateway.Answer(t.Context(), d.caller.Person, waiting.Approval, approvals.Answer{})
	require.NoError(t, err)
	declined := again()
	assert.Equal(t, calls.Refused, declined.Status)
	assert.Equal(t, 3, stepsOf(t, declined).StepsDone)
	assert.Equal(t, 1, strings.Count(stock.got(), "POST /saved"))
}

func TestStepsStopAtTheFirstSurpriseAndShowThePage(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	stock := d.site("stock.test", stockPages)
	other := d.site("other.test", stockPages)
	d.rules(`"allow": ["true"], "deny": ["page.host == 'other.test'"]`)
	after := func(step string) answer {
		return d.call("steps", `{"steps": [{"do": "navigate", "url": "http://stock.test/"}, %s,
			{"do": "navigate", "url": "http://stock.test/told"}]}`, step)
	}

	twins := after(`{"do": "click", "ref": "button \"Remove\""}`)
	assert.Equal(t, calls.Stale, twins.Status)
	assert.Regexp(t, `e\d+ button "Remove" in “\| Desk lamp.*e\d+ button "Remove" in “\| Chair.*Step 1 was done`, twins.Reason)
	assert.Contains(t, twins.Text, `link "New part"`)

	assert.Regexp(t, `has no button "New".* It has: e\d+ link "New part"`, after(`{"do": "click", "ref": "button \"New\""}`).Reason)

	refused := after(`{"do": "click", "ref": "link \"Elsewhere\""}`)
	assert.Equal(t, calls.Refused, refused.Status, "%s", refused.Body)
	assert.Empty(t, other.got())

	dialog := after(`{"do": "click", "ref": "button \"Clear\""}`)
	assert.Contains(t, dialog.Reason, "Step 2 was done, but opened a dialog")
	assert.Contains(t, string(dialog.Body), "Sure?")

	requests := stock.got()
	for step, problem := range map[string]string{
		`{"do": "run_command", "command": "ls"}`:               `"do" must be one of`,
		`{"do": "request_help", "reason": "x"}`:                `"do" must be one of`,
		`{"do": "steps", "steps": []}`:                         `"do" must be one of`,
		`{"do": "read"}`:                                       "only be the last",
		`{"do": "click", "rf": "e1"}`:                          "do not fit computer_click",
		`{"do": "fill", "ref": "e1", "value": "a [REDACTED]"}`: "is a mask",
	} {
		assert.Contains(t, after(step).Reason, problem)
	}
	assert.Equal(t, requests, stock.got(), "no step is taken unless all are well formed")
	assert.NotContains(t, requests, "/told")

	expected := after(`{"do": "click", "ref": "button \"Clear\""}, {"do": "dialog", "accept": true}`)
	assert.Equal(t, calls.Done, expected.Status, "%s", expected.Body)
	assert.Contains(t, stock.got(), "/cleared")
}

func TestAPageInPassingCannotFailUnnoticed(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.serve("broken.test", http.NotFoundHandler())
	d.site("stock.test", map[string]string{
		"/":     `<p role=alert id=a></p><button onclick="a.textContent = 'That name is taken'">Save</button>`,
		"/next": "Next",
	})
	const thenLeave = `, {"do": "navigate", "url": "http://stock.test/next"}]}`

	missing := d.call("steps", `{"steps": [{"do": "navigate", "url": "http://broken.test/"}`+thenLeave)
	assert.Equal(t, calls.Failed, missing.Status)
	assert.Equal(t, []string{"The site answered with status 404."}, stepsOf(t, missing.Result).Notes)

	d.open("http://stock.test/")
	left := d.must("steps", `{"steps": [{"do": "click", "ref": "\"Save\""}`+thenLeave)
	assert.Equal(t, []string{"On the way, the page said: That name is taken"}, stepsOf(t, left.Result).Notes)
}

func TestRepeatedNavigationIsAbridgedAndALongPageIsOutlined(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	var menu, chapters strings.Builder
	for i := range 10 {
		fmt.Fprintf(&menu, `<li><a href="/long">Section %d</a></li>`, i)
		fmt.Fprintf(&chapters, "<h2>Chapter %d</h2>%s", i, strings.Repeat("<p>Some words that fill the page up.</p>", 120))
	}
	d.site("docs.test", map[string]string{
		"/a": menu.String() + "<p>First", "/b": menu.String() + "<p>Second", "/long": menu.String() + chapters.String(),
	})
	open := func(path string) string {
		return d.must("steps", `{"steps": [{"do": "navigate", "url": "http://docs.test%s"}]}`, path).Text
	}

	assert.Contains(t, open("/a"), `link "Section 9"`)
	assert.Regexp(t, `^\(As on the last page, usable by name: Section 0; .*; Section 9\)\nSecond$`, open("/b"))
	assert.Contains(t, d.must("read", `{}`).Text, `link "Section 9"`)
	assert.Contains(t, d.open("http://docs.test/a").Text, `link "Section 9"`, "a program's single calls keep every ref")

	var long struct {
		NextOffset int
		Outline    []string
	}
	require.NoError(t, json.Unmarshal(d.must("steps", `{"steps": [{"do": "click", "ref": "\"Section 3\""}]}`).Body, &long))
	require.Len(t, long.Outline, 2)
	assert.Contains(t, long.Outline[0], fmt.Sprint("From offset ", long.NextOffset, ":"))
	assert.Contains(t, long.Outline[1], "## Chapter 9")
	var offset int
	_, err := fmt.Sscanf(long.Outline[1], "From offset %d", &offset)
	require.NoError(t, err)
	assert.Contains(t, d.must("read", `{"offset": %d}`, offset).Text, "## Chapter 9")
}

func TestSimilarNamesTellNothingOfAStoredSecret(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	d.rules(`"allow": ["true"]`)
	d.saveLogin("ann", "tr0ub4dor-horse")
	d.site("keys.test", map[string]string{"/": `<button>Copy tr0ub4dor-horse</button>`})
	d.open("http://keys.test/")

	assert.Equal(t, `The page has no "Copy tr0", so nothing was done.`, d.call("click", `{"ref": "\"Copy tr0\""}`).Reason)
}
