package handlers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"openbot/db/dbtest"
	"openbot/gateway/audit"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/handlertest"
)

const editorPath, policyPath = "/admin/boundaries", "/api/computers/policy"

type policySite struct {
	*handlertest.Site
	admin.Rules
	t *testing.T
}

func newPolicySite(t *testing.T) policySite {
	store := dbtest.New(t)
	group := admin.Rules{Audit: audittest.New(t, store)}
	var err error
	group.Policy, err = policy.Open(t.Context(), policy.Config{Store: store, Audit: group.Audit})
	require.NoError(t, err)
	group.Guard, err = egress.New(t.Context(), store, group.Audit, egress.Config{})
	require.NoError(t, err)
	return policySite{handlertest.New(t, store, group, api.Resources{api.Policy{Keeper: group.Policy}}), group, t}
}

// press sends a page's editor as a browser with no script would, after setting the last
// control of each given name, and returns the answer.
func (s policySite) press(page handlertest.Response, button string, namesAndValues ...string) handlertest.Response {
	s.t.Helper()
	root, err := html.Parse(strings.NewReader(page.Body))
	require.NoError(s.t, err)
	form := url.Values{"do": {button}}
	found := false
	for node := range root.Descendants() {
		has := attributesOf(node)
		name := has.Get("name")
		switch {
		case node.Data == "button":
			found = found || has.Get("value") == button
		case node.Data == "input" && (has.Has("checked") || has.Get("type") != "radio" &&
			has.Get("type") != "checkbox"):
			form.Add(name, has.Get("value"))
		case node.Data == "textarea" && node.FirstChild != nil:
			form.Add(name, strings.ReplaceAll(node.FirstChild.Data, "\n", "\r\n"))
		case node.Data == "textarea":
			form.Add(name, "")
		case node.Data == "option" && node.Parent.Data == "select":
			name := attributesOf(node.Parent).Get("name")
			value := append(has["value"], node.FirstChild.Data)[0]
			if node == node.Parent.FirstChild {
				form.Add(name, value)
			} else if has.Has("selected") {
				form[name][len(form[name])-1] = value
			}
		}
	}
	require.True(s.t, found, "the page has no button %q", button)
	for i := 0; i < len(namesAndValues); i += 2 {
		name := namesAndValues[i]
		form[name] = append(form[name][:max(len(form[name])-1, 0)], namesAndValues[i+1])
	}
	return s.Admin.Post(editorPath, form)
}

func attributesOf(node *html.Node) url.Values {
	values := url.Values{}
	for _, attribute := range node.Attr {
		values.Set(attribute.Key, attribute.Val)
	}
	return values
}

func (s policySite) put(document string) {
	s.t.Helper()
	answer := s.Admin.Do(http.MethodPut, policyPath, document)
	require.Equal(s.t, http.StatusOK, answer.Status, answer.Body)
}

func (s policySite) inForce() string { return s.Admin.Get(policyPath).Body }

func TestOnlyAdministratorsReachPolicy(t *testing.T) {
	s := newPolicySite(t)
	for _, route := range s.Router.Table {
		if strings.HasPrefix(route.Path, editorPath) || strings.HasPrefix(route.Path, policyPath) {
			assert.Equal(t, http.StatusForbidden, s.User.Do(route.Method, route.Path, "").Status, route.Path)
		}
	}
}

func TestThePolicyAPI(t *testing.T) {
	s := newPolicySite(t)
	const document = `{"mode": "dry-run", "deny": ["form.submits && true"], "allow": [{"name": "All", "when": "true"}], "ask": []}`
	seen := s.Admin.With("If-Match", s.Admin.Get(policyPath).Header.Get("ETag"))
	saved := seen.Do(http.MethodPut, policyPath, document)
	assert.JSONEq(t, document, saved.Body)
	assert.Equal(t, `"1"`, saved.Header.Get("ETag"))
	assert.Equal(t, http.StatusConflict, seen.Do(http.MethodPut, policyPath, `{"mode": "enforce"}`).Status)

	for _, wrong := range []string{
		``, `{"mode": "enforce", "denny": ["true"]}`, `{"mode": "enforce", "deny": ["\"x.com\""]}`,
		`{"mode": "enforce", "deny": [{"name": "\u0000", "when": "true"}]}`,
	} {
		answer := s.Admin.Do(http.MethodPut, policyPath, wrong)
		assert.Equal(t, http.StatusBadRequest, answer.Status, wrong)
		assert.Contains(t, answer.JSON()["error"], "The policy")
	}
	assert.JSONEq(t, document, s.inForce())

	never := s.Admin.Do(http.MethodPut, policyPath, `{"mode": "enforce", "deny": ["intent == 'click'"]}`)
	assert.Contains(t, never.JSON()["error"], `intent is never "click"`)
	early := s.Admin.Do(http.MethodPut, policyPath,
		`{"mode": "enforce", "deny": ["bot.id == 'later'"], "allow": ["true"]}`)
	assert.Contains(t, early.Header.Get("OpenBot-Note"), "no coworker 'later' at present")
}

func TestRulesAreAddedRemovedAndSavedWithoutScript(t *testing.T) {
	s := newPolicySite(t)
	s.put(`{"mode": "enforce", "deny": ["false", "key == 'a' ||\n key == '<b>'"], "allow": ["true"]}`)
	page := s.press(s.Admin.Get(editorPath), "remove:0")
	page = s.press(page, "preset:block-sites", "block-sites-sites", "a.example")
	page = s.press(page, "build", "build-field", "run.actions", "build-test", "is more than", "build-value", "9",
		"build-effect", "ask:admin")
	assert.Contains(t, page.Body, "data-unsaved")
	assert.EqualValues(t, 1, s.Policy.Current().Version(), "a draft is not in force")

	assert.Equal(t, http.StatusSeeOther, s.press(s.press(page, "new:deny"), "save").Status)
	assert.JSONEq(t, `{"mode": "enforce", "allow": ["true"], "ask": [{"when": "run.actions > 9", "approver": "admin"}],
		"deny": ["key == 'a' ||\n key == '<b>'", {"name": "Blocked sites", "when": "under(page.host, \"a.example\")"}]}`, s.inForce())

	s.press(s.Admin.Get(editorPath), "save")
	assert.EqualValues(t, 2, s.Policy.Current().Version(), "an untouched form changes nothing")
}

func TestTheLargestPolicyFitsTheForm(t *testing.T) {
	s := newPolicySite(t)
	s.put(`{"mode": "enforce", "deny": [` + strings.Repeat(`"false", `,
		policy.MaxRules-2) + `"false"], "allow": ["true"]}`)
	require.Equal(t, http.StatusSeeOther, s.press(s.Admin.Get(editorPath), "save", "mode", policy.DryRun).Status)
	assert.True(t, s.Policy.Current().DryRun())
	assert.Len(t, s.Policy.Current().Document().Deny, policy.MaxRules-1)
}

func TestAMistakeComesBackAtItsPlace(t *testing.T) {
	s := newPolicySite(t)
	const wrong, marked = `true && page.hots == "<b>"`, `<pre>true &amp;&amp; <mark>page.hots</mark> == &#34;&lt;b&gt;&#34; </pre>`
	page := s.press(s.Admin.Get(editorPath), "save", "rule-when", wrong, "rule-name", "Mine")
	assert.Equal(t, http.StatusBadRequest, page.Status)
	assert.Contains(t, page.Body, marked)
	assert.Contains(t, page.Body, `value="Mine"`)
	assert.Zero(t, s.Policy.Current().Version())

	assert.Contains(t, s.Admin.Post(editorPath+"/check", url.Values{
		"rule-effect": {"deny"}, "rule-when": {wrong},
	}).Body, marked)
	assert.Contains(t, s.press(page, "preset:only-sites").Body, "Sites: name a site")
}

func TestWhatCouldNeverMatchIsNotAccepted(t *testing.T) {
	s := newPolicySite(t)
	page := s.Admin.Get(editorPath)
	for _, sites := range []string{"", "Facebook"} {
		answer := s.press(page, "preset:block-sites", "block-sites-sites", sites)
		assert.Contains(t, answer.Body, "Sites: ")
		assert.NotContains(t, answer.Body, "data-unsaved")
	}
	built := s.press(page, "build", "tool", "build", "build-field", "file.extension", "build-test", "is",
		"build-value", ".pdf")
	assert.Contains(t, built.Body, "with no dot")
	assert.NotContains(t, built.Body, "file.extension ==")

	typed := s.press(page, "save", "rule-when", `tool.name == "computer_clik"`)
	assert.Equal(t, http.StatusBadRequest, typed.Status)
	assert.Contains(t, typed.Body, "<mark>&#34;computer_clik&#34;</mark>")
	assert.Zero(t, s.Policy.Current().Version())

	twice := s.press(s.press(page, "preset:block-sites", "block-sites-sites", "a.example"), "preset:block-sites",
		"block-sites-sites", "b.example")
	assert.Contains(t, twice.Body, "Blocked sites (2)")
}

func TestTwoEditorsKeepEachOthersWork(t *testing.T) {
	s := newPolicySite(t)
	first := s.press(s.Admin.Get(editorPath), "preset:no-shell")
	second := s.press(s.Admin.Get(editorPath), "preset:ask-submit")
	s.press(first, "save")
	held := s.press(second, "save")
	assert.Equal(t, http.StatusConflict, held.Status)
	assert.Contains(t, held.Body, "Someone else saved version 1")
	assert.NotContains(t, s.inForce(), "Ask before submitting")

	s.press(held, "save")
	assert.Regexp(t, "No shell.*Ask before submitting", s.inForce())
}

func TestTryingAnActionUsesTheDraft(t *testing.T) {
	s := newPolicySite(t)
	try := []string{"tool", "try", "try-intent", "navigate", "try-page.url", "m.facebook.com"}
	page := s.press(s.Admin.Get(editorPath), "try", try...)
	assert.Contains(t, page.Body, "<strong>Allowed.</strong>")
	page = s.press(s.press(page, "preset:block-sites", "block-sites-sites", "https://www.facebook.com/home"), "try")
	assert.Contains(t, page.Body, "<strong>Refused.</strong> Decided by “Blocked sites”")
	assert.Contains(t, s.press(page, "try", "try-more", `{"sen.hosts": []}`).Body, "did you mean seen.hosts?")
}

func TestFromARecordedDecisionToARule(t *testing.T) {
	s := newPolicySite(t)
	id, err := s.Audit.Record(t.Context(), audit.Entry{Type: audit.ActionAllowed, Verdict: policy.Allow, Rule: "Everything else", Payload: audit.Payload{
		Says: "Read pay.csv", Facts: []policy.Facts{{Intent: "read_file", File: policy.FileAt("pay.csv")}},
		Decision: &audit.Verdict{Source: policy.Allow},
	}})
	require.NoError(t, err)
	require.NoError(t, s.Audit.Seal(t.Context()))

	assert.Regexp(t, `rule-focused" open><summary autofocus>[^§]*Everything else[^§]*1 hit<`,
		s.Admin.Get(editorPath+"?rule=Everything+else").Body)
	assert.Contains(t, s.Admin.Get(editorPath+"?rule=Gone").Body, "no longer in the policy")
	assert.Equal(t, http.StatusNotFound, s.Admin.Get(editorPath+"?draft=x").Status)

	page := s.Admin.Get(fmt.Sprint(editorPath, "?draft=", id))
	assert.Contains(t, page.Body, "A command can sidestep “Refuse reading pay.csv”")
	page = s.press(page, "review")
	assert.Contains(t, page.Body, ">Read pay.csv</a>")
	s.press(page, "save", "note", "Salaries are private")
	assert.Regexp(t, `(?s)Salaries are private.*<ins.*Refuse reading pay.csv`, s.Admin.Get(editorPath+"/versions").Body)
	assert.EqualValues(t, 1, s.Admin.Do(http.MethodPost, policyPath+"/replay", s.inForce()).JSON()["wouldRefuse"])
}

func TestRollingBackFromTheVersionsPage(t *testing.T) {
	s := newPolicySite(t)
	shipped := s.inForce()
	assert.Contains(t, s.Admin.Get(editorPath+"/versions").Body, "No versions yet")
	s.put(`{"mode": "enforce"}`)
	const restore = editorPath + "/versions/0/restore"
	assert.Contains(t, s.Admin.Get(editorPath+"/versions?version=0").Body, restore)
	assert.Equal(t, http.StatusConflict, s.Admin.Post(restore, url.Values{"base": {"0"}}).Status)
	assert.Equal(t, http.StatusSeeOther, s.Admin.Post(restore, url.Values{"base": {"1"}}).Status)
	assert.JSONEq(t, shipped, s.inForce())
}

func TestAllowingAndRevokingAPrivateHost(t *testing.T) {
	s := newPolicySite(t)
	assert.Contains(t, s.Admin.Get(editorPath+"?allow=wiki.test:8080").Body, `value="wiki.test:8080"`)
	wrong := s.Admin.Post(editorPath+"/hosts", url.Values{"host": {"http://wiki.test/"}})
	assert.Equal(t, http.StatusBadRequest, wrong.Status)
	assert.Contains(t, wrong.Body, `value="http://wiki.test/"`)

	for _, useless := range []string{"", "8080", "192.168.1", "010.0.0.5", "203.0.114.7", "*.wiki.test", "10.0.0.0/8"} {
		assert.Equal(t, http.StatusBadRequest, s.Admin.Post(editorPath+"/hosts", url.Values{"host": {useless}}).Status,
			useless)
	}

	host := url.Values{"host": {"wiki.test:8080"}, "for": {"server"}}
	s.Admin.Post(editorPath+"/hosts", host)
	allowed, err := s.Guard.Allowed(t.Context())
	require.NoError(t, err)
	require.Len(t, allowed, 1)
	assert.False(t, allowed[0].Computer)
	assert.Contains(t, s.Admin.Get(editorPath+"/hosts").Body, "Revoke wiki.test:8080?")

	s.Admin.Post(editorPath+"/hosts/revoke", host)
	assert.Contains(t, s.Admin.Get(editorPath+"/hosts").Body, "No private hosts")
}

func TestALongPolicyIsEditedAPageAtATime(t *testing.T) {
	s := newPolicySite(t)
	rules := make([]string, 120)
	for i := range rules {
		rules[i] = fmt.Sprintf(`{"name":"Site %03d","when":"page.host == 'site-%03d.example'"}`, i, i)
	}
	s.put(`{"mode":"enforce","allow":["true"],"deny":[` + strings.Join(rules, ",") + `]}`)
	shown := func(page handlertest.Response) int {
		return strings.Count(page.Body, `<textarea class="mono" name="rule-when"`)
	}
	page := s.Admin.Get(editorPath)
	assert.Equal(t, 51, shown(page))

	page = s.press(page, "from:deny:50")
	assert.Contains(t, page.Body, "51 to 100 of 120")
	// The first row of this page carries the rules before it.
	page = s.press(page, "remove:1")
	page = s.press(page, "find", "find", "119, SÍTE")
	assert.Equal(t, 1, shown(page))
	require.Equal(t, http.StatusSeeOther, s.press(page, "save").Status)

	saved := s.Policy.Current().Document()
	require.Len(t, saved.Deny, 119)
	assert.Equal(t, []string{"Site 049", "Site 051", "Site 119"}, []string{saved.Deny[49].Name, saved.Deny[50].Name, saved.Deny[118].Name})
	assert.Len(t, saved.Allow, 1)
	assert.Contains(t, s.Admin.Get(editorPath+"?rule=Site+110").Body, `value="Site 110"`)
}
