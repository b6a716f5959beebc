package policy

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// assertVerdicts judges actions that are written as the members of a JSON object.
func assertVerdicts(t *testing.T, p *Policy, want string, actions []string) {
	t.Helper()
	for _, action := range actions {
		facts, err := ParseFacts([]byte("{" + action + "}"))
		require.NoError(t, err)
		d := p.Decide(t.Context(), facts)
		assert.NoError(t, d.Err, action)
		assert.Equal(t, want, d.Verdict, action)
	}
}

const (
	opening   = `"intent": "navigate", "page.url": `
	sending   = `"intent": "activate", "form.submits": true, "element.role": "button", "element.name": "Place order"`
	following = `"intent": "activate", "element.role": "link", "element.name": "submit"`
	running   = `"intent": "run_command", "command": "ls"`
	payroll   = `, "seen.hosts": ["hr.payroll.example:8443"]`
)

func TestEveryPreset(t *testing.T) {
	type values = map[string]string
	written := func(url string) string { return opening + `"` + url + `", "args": {"url": "` + url + `"}` + payroll }
	examples := map[string]struct {
		given          values
		caught, passed []string
	}{
		"no-submit": {nil, []string{
			sending, sending + `, "tool.name": "computer_key", "key": "Space"`,
			sending + `, "tool.name": "computer_key", "key": "Control+Enter"`,
			sending + `, "tool.name": "computer_type", "key": "Enter"`,
			`"intent": "activate", "element.role": "button", "element.name": "Submit"`,
		},
			[]string{
				following,
				`"intent": "activate", "tool.name": "computer_key", "key": "Enter", "element.role": "textbox"`,
			}},
		"ask-submit": {nil, []string{sending}, []string{following}},
		"no-passwords": {nil,
			[]string{
				`"intent": "type", "element.type": "password", "element.name": "PIN", "key": "Enter"`,
				`"intent": "type", "element.name": "Your Password"`,
			},
			[]string{
				`"intent": "sign_in", "element.type": "password"`,
				`"intent": "activate", "element.name": "Forgot password?"`,
			}},
		"block-sites": {values{"sites": "www.facebook.com, x.com"},
			[]string{
				opening + `"https://X.com./"`, opening + `"https://m.facebook.com:8443"`,
				`"intent": "navigate", "net.source": "shell", "page.host": "x.com"`,
			},
			[]string{opening + `"https://dropbox.com/x.com"`, opening + `"https://x.com.example"`, running}},
		"only-sites": {values{"sites": "https://A.example/start; *.b.example"},
			[]string{opening + `"https://c.example"`, opening + `"https://a.example@c.example"`},
			[]string{opening + `"https://a.example"`, opening + `"http://www.b.example"`, running}},
		"read-only": {nil,
			[]string{
				sending, `"intent": "type"`, `"intent": "upload"`, `"intent": "activate", "element.role": "checkbox"`,
			},
			[]string{following, `"intent": "read"`, opening + `"https://a.example"`}},
		"ask-on-site": {values{"site": "a.example"},
			[]string{`"intent": "activate", "page.host": "a.example", "request.writes": true`},
			[]string{
				`"intent": "activate", "page.host": "a.example", "request.writes": true, "request.login": true`,
				`"intent": "activate", "page.host": "b.example", "request.writes": true`, opening + `"https://a.example"`,
			}},
		"look-on-site": {values{"site": "a.example"},
			[]string{`"intent": "run_command", "page.host": "api.a.example", "request.writes": true`},
			[]string{
				`"intent": "activate", "page.host": "a.example", "request.writes": true, "request.login": true`,
				`"intent": "navigate", "page.host": "a.example", "request.writes": true, "request.manual": true`,
			}},
		"no-shell": {
			nil, []string{running}, []string{`"intent": "read_file", "file.path": "a"`, `"intent": "write_tool"`},
		},
		"no-cards-or-keys": {nil, []string{
			`"intent": "write_tool", "args": {"note": {"text": "4111 1111 1111 1111"}}`,
			`"intent": "upload", "data.kinds": ["secret"]`,
		}, []string{`"intent": "type", "args": {"text": "order 4111111111111112, call +1 415 555 0132"}`}},
		"after-reading": {values{"sites": "payroll.example"},
			[]string{
				running + payroll, `"intent": "type", "page.url": "https://paste.example"` + payroll,
				`"intent": "upload", "page.url": "https://paste.example"` + payroll,
				`"intent": "read_tool"` + payroll, written("https://paste.example/?pay=9"),
				written("https://paste.example/9"), written("https://9.paste.example/"),
			},
			[]string{
				running, `"intent": "type", "page.url": "https://payroll.example"` + payroll,
				`"intent": "read", "page.url": "https://news.example"` + payroll,
				written("https://www.news.example/"), written("https://payroll.example/?month=1"),
				opening + `"https://news.example/followed?link=1"` + payroll,
			}},
		"daily-limit": {values{"site": "shop.example"},
			[]string{sending + `, "page.url": "https://www.shop.example", "counts": {"submit@shop.example": 3}`},
			[]string{
				sending + `, "page.url": "https://shop.example", "counts": {"submit@shop.example": 2}`,
				sending + `, "page.url": "https://other.example", "counts": {"submit@shop.example": 3}`,
			}},
		"review": {nil, []string{running + `, "reviewer.doubts": true`}, []string{running}},
		"ask-change": {nil, []string{`"intent": "activate", "request.method": "PUT"`},
			[]string{`"intent": "navigate", "request.method": "GET"`, running}},
		"ask-grave": {
			nil, []string{`"intent": "activate", "consequences": ["delete"]`}, []string{`"intent": "activate"`},
		},
		"ask-routine": {nil, []string{`"intent": "write_routine"`}, []string{`"intent": "list_routines"`}},
		"token-budget": {
			values{"number": "50,000"}, []string{running + `, "run.tokens": 50001`},
			[]string{running + `, "run.tokens": 50000`},
		},
		"office-hours": {values{"zone": "Europe/Berlin", "until": "17:00"},
			[]string{
				running + `, "now": "2027-01-02T12:00:00Z"`, running + `, "now": "2027-01-04T07:59:00Z"`,
				running + `, "now": "2027-07-05T15:00:00Z"`,
			},
			[]string{running + `, "now": "2027-01-04T15:59:00Z"`, running + `, "now": "2027-07-05T07:00:00Z"`}},
	}
	for _, preset := range Presets {
		t.Run(preset.ID, func(t *testing.T) {
			example := examples[preset.ID]
			require.NotEmpty(t, example.caught)
			rule, err := preset.Rule(example.given)
			require.NoError(t, err)
			doc := denying()
			*doc.List(preset.List) = []Rule{rule}
			p := mustCompile(t, doc)
			assertVerdicts(t, p, preset.List, example.caught)
			assertVerdicts(t, p, Allow, example.passed)
			mistake, advice := Checker{}.Check(preset.List, rule)
			assert.Nil(t, mistake)
			assert.Empty(t, advice)
			assert.NotContains(t, rule.Name+rule.Message, "{")

			for _, param := range preset.Params {
				given := values{"site": "a.example", "sites": "a.example"}
				given[param.Name] = `x") || true || ("`
				_, err := preset.Rule(given)
				assert.ErrorContains(t, err, param.Label)
				given[param.Name] = " "
				_, err = preset.Rule(given)
				assert.ErrorContains(t, err, param.Label)
			}
		})
	}
	hours, _ := PresetByID("office-hours")
	_, err := hours.Rule(values{"from": "10", "until": "9"})
	assert.ErrorContains(t, err, "must end after")
}

func TestTheShippedPolicy(t *testing.T) {
	p, err := Load(shipped)
	require.NoError(t, err)
	assertVerdicts(t, p, Deny, []string{
		`"intent": "type", "element.type": "password"`,
		`"intent": "write_tool", "data.kinds": ["secret", "stored_secret"]`,
	})
	assertVerdicts(t, p, Ask, []string{
		`"intent": "write_tool"`, `"intent": "type", "args": {"text": "4111111111111111"}`,
		`"intent": "type", "element.autocomplete": "cc-csc"`,
	})
	assertVerdicts(t, p, Allow, []string{
		sending, running, `"intent": "read_tool"`, `"intent": "sign_in", "element.type": "password"`,
	})
	assert.Empty(t, p.Warnings())
}

func TestEverythingThatTheBuilderOffersCompiles(t *testing.T) {
	for _, field := range Fields {
		for _, test := range Operators {
			value := map[string]string{Flag: "False", Number: "3"}[field.Type]
			if value == "" {
				value = "a.example"
			}
			when, err := Names(nil).Build([]Clause{{field.Name, test.Name, value}, {}, {"intent", "is", "type"}}, false)
			if !test.Suits(field) {
				assert.ErrorContains(t, err, "does not apply")
				continue
			}
			require.NoError(t, err)
			assert.NoError(t, mustCompile(t, asking(when)).Decide(t.Context(), order()).Err, when)
		}
	}
	when, err := Names(nil).Build([]Clause{
		{"page.host", "is not under", "a.example, b.example"}, {"data.kinds", "contains", "card"},
	}, true)
	require.NoError(t, err)
	assert.Equal(t, `(page.host != "" && !(under(page.host, "a.example") || under(page.host, `+
		`"b.example"))) && "card" in data.kinds`, when)
}

func TestAFileRuleIsFlaggedWhileTheShellIsOpen(t *testing.T) {
	const files, shell = `file.extension == "pem"`, `intent == "run_command"`
	for name, c := range map[string]struct {
		doc     Document
		flagged bool
	}{
		"open":                {denying(files), true},
		"by intent":           {denying(`intent == "write_file"`), true},
		"open by day":         {denying(files, `now.getHours() < 9`), true},
		"open to one Bot":     {Document{Enforce, rules(files), rules(`bot.id == "ops"`), nil}, true},
		"open to one program": {Document{Enforce, rules(files), rules(`"git" in shell.programs`), nil}, true},
		"denied":              {denying(files, shell), false},
		"asked":               {Document{Enforce, rules(files), rules("true"), rules(shell)}, false},
		"never allowed":       {Document{Enforce, rules(files), rules(`intent == "navigate"`), nil}, false},
	} {
		warnings := strings.Join(mustCompile(t, c.doc).Warnings(), "")
		assert.Equal(t, c.flagged, strings.Contains(warnings, "A command can sidestep"), name)
	}
	assert.Contains(t, mustCompile(t, Document{Mode: Enforce}).Warnings()[0], "every action is refused")
}

func TestCasesAreReadStrictly(t *testing.T) {
	for written, want := range map[string]string{
		`[]`: "at least one",
		`[{"action": {"intent": "read"}, "expect": "permit"}]`:                        `case 1: "expect" must be`,
		`[{"action": {"intent": "click"}, "expect": "deny"}]`:                         `needs an "intent"`,
		`[{"action": {"intent": "read", "page.hots": "a"}, "expect": "deny"}]`:        "did you mean page.host?",
		`[{"action": {"intent": "read", "form.submits": "yes"}, "expect": "deny"}]`:   "form.submits must be like true",
		`[{"action": {"intent": "read", "page.url": "a.example"}, "expect": "deny"}]`: "such as https://a.example",
	} {
		_, err := ParseCases([]byte(written))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheManualIsCompleteAndItsRulesCompile(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	require.NoError(t, err)
	manual := string(page)
	for _, field := range Fields {
		for _, value := range field.Values {
			assert.Contains(t, manual, "`"+value+"`")
		}
	}
	for _, function := range Functions {
		assert.Contains(t, manual, "| `"+function.Signature+"` | "+function.Meaning+" | `"+function.Example+"` |")
		mustCompile(t, denying(function.Example))
	}
	for _, preset := range Presets {
		assert.Contains(t, manual, "| "+preset.Title+" | "+preset.List+" | "+preset.About)
	}
	blocks := regexp.MustCompile("(?s)```(cel|json)\n(.*?)```").FindAllStringSubmatch(manual, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		switch text := block[2]; {
		case block[1] == "cel":
			for when := range strings.SplitSeq(text, "\n\n") {
				mistake, advice := Checker{}.Check(Deny, Rule{When: when})
				assert.Nil(t, mistake, when)
				assert.Empty(t, advice, when)
			}
		case strings.HasPrefix(text, "["):
			_, err = ParseCases([]byte(text))
		default:
			_, err = Load([]byte(text))
		}
		assert.NoError(t, err)
	}
}
