package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/policy"
)

func TestRulesKnowEveryToolThatIsOffered(t *testing.T) {
	t.Parallel()
	s := startServer(t, `AGENT_COMPUTER_POLICY={"mode": "enforce", "allow": ["true"], "deny": ["tool.name == 'clik'"]}`)
	assert.Contains(t, s.log.String(), "did you mean computer_click?")
	s.converse(s.channel(remoteCoworker), "say hello")
	offered := regexp.MustCompile(`\{"name":"(\w+)","description"`).FindAllStringSubmatch(s.sent.String(), -1)
	require.NotEmpty(t, offered)
	for _, tool := range offered {
		assert.Contains(t, policy.Tools, tool[1], "add the tool to policy.Tools, or rules cannot name it")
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
