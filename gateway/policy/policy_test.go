package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func rules(conditions ...string) (list []Rule) {
	for _, when := range conditions {
		list = append(list, Rule{When: when})
	}
	return list
}

func asking(when string) Document {
	return Document{Mode: Enforce, Allow: []Rule{{When: "true"}}, Ask: []Rule{{When: when}}}
}

func mustCompile(t testing.TB, doc Document) *Policy {
	t.Helper()
	p, err := Compile(doc)
	require.NoError(t, err)
	return p
}

// denying allows everything but what the conditions match.
func denying(conditions ...string) Document {
	return Document{Mode: Enforce, Deny: rules(conditions...), Allow: rules("true")}
}

// order is a click that sends a form, on a Saturday at noon.
func order() *Facts {
	return &Facts{
		Tool: "computer_click", Intent: "activate", Coworker: "buyer",
		Page:    PageAt("https://www.Shop.example:8443/cart?id=7"),
		Element: Element{Role: "button", Name: "Place\u00a0Order"}, Form: Form{Submits: true, Method: "post"},
		Actor: Actor{ID: "u1", Role: "user", Groups: []string{"sales"}}, Spent: Spent{Actions: 4, Tokens: 900},
		Seen: Seen{Hosts: []string{"hr.payroll.example"}}, Now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC),
		Args: map[string]any{
			"ref": "e1", "amount": 150.0, "to": []any{"A@b.example"}, "deep": map[string]any{"on": true},
		},
		Count: func(name string, window time.Duration) (int64, error) {
			return map[string]int64{"submit@shop.example 24h0m0s": 3}[name+" "+window.String()], nil
		},
	}
}

func TestExpressions(t *testing.T) {
	for when, want := range map[string]bool{
		`contains(element.name, "ORDER")`:                                                                      true,
		`element.name.contains("ORDER")`:                                                                       false,
		`contains(run.tokens, 90) && contains(args.amount, "150")`:                                             true,
		`contains(args, "a@B.example") && contains(actor.groups, "SALES")`:                                     true,
		`matches(element.name, "^place\\sorder$")`:                                                             true,
		`matches(element.name, "place\\u00a0o") && matches(page.url, "\\/c[^]")`:                               true,
		`element.name.matches("^place")`:                                                                       false,
		`matches(page.host, element.role)`:                                                                     false,
		`under(page.host, "shop.example") && under(page.host, "*.SHOP.example")`:                               true,
		`under(page.host, "hop.example") || under(command, "shop.example")`:                                    false,
		`page.host == "www.shop.example:8443"`:                                                                 true,
		`seen.hosts.exists(h, under(h, "payroll.example"))`:                                                    true,
		`count("submit@Shop.example", duration("24h")) >= 3`:                                                   true,
		`count("submit@shop.example", "24h") + count("submit@shop.example", "1d") == 6`:                        true,
		`count("submit@shop.example", "1h") > 0`:                                                               false,
		`now.getHours("Asia/Tokyo") == 21 && now.getHours("-05:00") == 7`:                                      true,
		`now.getDayOfWeek("Pacific/Kiritimati") == 0 && now.getDayOfWeek() == 6`:                               true,
		`"sales" in actor.groups && actor.role == "user"`:                                                      true,
		`mcp.effect == "write" || contains(command, "rm") || "rm" in shell.programs`:                           false,
		`has(mcp.server) || !has(page.host) || has(args.nope) || !has(args.ref)`:                               false,
		`args.amount > 100 && args.deep.on && args["ref"] == "e1"`:                                             true,
		`args.to.map(t, t.lowerAscii()).filter(t, args["deep"].on ? t in ["a@b.example"] : false).size() == 1`: true,
		`args.to.exists(t, args.price > 1 || args.deep.off) || !args.to.all(t, args.nope != t)`:                false,
		`args.to.exists(t, args["de" + "ep"]["o" + "n"] && t.split("@")[size(t) - 10] == "b.example")`:         true,
		`args.deep["o" + "ff"] || (form.submits ? args.deep.off : true)`:                                       false,
		`args.price > 100`:                       false,
		`100 < int(args.price) || args.deep.off`: false,
		`contains(args.body, "x") || args.body.startsWith("x") || args.a.b in ["x"]`: false,
		`args.items.exists(item, item.price > 5)`:                                    false,
		`args.currency != "EUR" && !contains(args.body, "x")`:                        true,
		`(args.price > 1 ? 1 : 2) == 2`:                                              true,
	} {
		d := mustCompile(t, denying(when)).Decide(t.Context(), order())
		assert.NoError(t, d.Err, when)
		assert.Equal(t, want, d.Verdict == Deny, when)
	}
}

func TestEveryFieldIsBoundWhenEmpty(t *testing.T) {
	for _, field := range Fields {
		d := mustCompile(t, asking(field.Name+" != "+field.Name)).Decide(t.Context(), &Facts{})
		assert.Equal(t, Allow, d.Verdict, "%s: %v", field.Name, d.Err)
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for when, want := range map[string]string{
		`true && page.hots == "x"`: "column 9: There is no field page.hots; did you mean page.host?",
		"true &&\n  mcp.colour == 'x'": "line 2, column 3: There is no field mcp.colour; " +
			"use one of mcp.server, mcp.tool, mcp.effect.",
		`intent == navigate`: "column 11: There is no field navigate. " +
			"If it is text, put it in quotes.",
		`undr(page.host, "x")`:                 "column 5: There is no function undr; did you mean under?",
		`intent = "type"`:                      "column 8: Compare with ==",
		`intent == “type”`:                     "column 11: Use straight quotes",
		`form.submits and true`:                "column 14: Join conditions with &&",
		`intent == "type`:                      "column 11: This text has no closing quote.",
		`matches(file.name, "\.pdf")`:          "column 20: Write a backslash twice",
		`intent ==`:                            "column 10: The rule ends before it is complete.",
		`(true`:                                "column 6: A closing parenthesis is missing.",
		`run.tokens > "5"`:                     "column 12: > cannot be used with a number and text.",
		`"facebook.com"`:                       "A rule must be true or false, but this gives text.",
		`args.force`:                           "A rule must be true or false",
		`matches(command, "(")`:                "column 18: the regular expression is not valid",
		`matches(command, "a(?!b)")`:           "column 18: matches() does not support lookahead",
		`matches(command, r"(a)\1")`:           "column 18: matches() does not support backreferences",
		`under(page.host, "https://x.com/")`:   `column 18: "https://x.com/" is not a domain`,
		`count("submit", "a day") > 1`:         "column 17: count() needs a length of time",
		`count("submit", duration("1d")) > 1`:  "column 26: invalid duration",
		`now.getHours("Mars/Base") > 1`:        `column 14: "Mars/Base" is not a time zone`,
		" ":                                    "The rule has no condition",
		"'\x00' == key":                        "The rule holds a character that is not text.",
		strings.Repeat("true && ", 1100) + "1": "The condition is longer than 8 KB.",
	} {
		mistake, _ := Checker{}.Check(Deny, Rule{When: when})
		if assert.NotNil(t, mistake, when) {
			assert.Contains(t, mistake.Error(), want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const fails = `1 / (run.actions - 4) > 0`
	for name, c := range map[string]struct {
		deny, allow, ask []Rule
		verdict, source  string
		failed           bool
	}{
		"no rules":                  {nil, nil, nil, Deny, ByDefault, false},
		"allowed":                   {rules("false"), rules("false", "true"), rules("false"), Allow, Allow, false},
		"deny beats allow and ask":  {rules("true"), rules("true"), rules("true"), Deny, Deny, false},
		"ask narrows":               {nil, rules("true"), rules("true"), Ask, Ask, false},
		"ask never widens":          {nil, rules("false"), rules("true"), Deny, ByDefault, false},
		"a failing deny refuses":    {rules(fails), rules("true"), nil, Deny, Deny, true},
		"a failing ask refuses":     {nil, rules("true"), rules("true", fails), Deny, Ask, true},
		"a failing allow is silent": {nil, rules(fails), nil, Deny, ByDefault, false},
		"an argument of wrong type": {rules(`args.ref > 100`), rules("true"), nil, Deny, Deny, true},
	} {
		for _, mode := range []string{Enforce, DryRun} {
			d := mustCompile(t, Document{mode, c.deny, c.allow, c.ask}).Decide(t.Context(), order())
			assert.Equal(t, []any{c.verdict, c.source, c.failed, mode}, []any{
				d.Verdict, d.Source, d.Err != nil, d.Mode,
			}, name)
			assert.Equal(t, mode == DryRun || c.verdict == Allow, d.CarriedOut, name)
		}
	}
	assert.False(t, new(Policy).Decide(t.Context(), order()).CarriedOut)
}

func TestEveryMatchingAskIsListedAndAnAdministratorsLeads(t *testing.T) {
	asks := []Rule{
		{Name: "mine", When: "true"}, {When: "false"}, {Name: "big", When: "form.submits", Approver: "admin"},
	}
	d := mustCompile(t, Document{Mode: Enforce, Allow: rules("true"), Ask: asks}).Decide(t.Context(), order())
	assert.Equal(t, []Rule{asks[0], asks[2]}, d.Asks)
	assert.Equal(t, []string{"big", "admin"}, []string{d.Label(), d.Approver})
}

func TestACostlyRuleIsStoppedAndRefuses(t *testing.T) {
	facts := order()
	facts.Seen.Hosts = make([]string, 1000)
	cheap := `seen.hosts.exists(a, a == "x")`
	d := mustCompile(t, denying(cheap, `seen.hosts.exists(a, seen.hosts.exists(b, seen.hosts.exists(c, `+
		`a + b + c == "x")))`)).Decide(t.Context(), facts)
	assert.Equal(t, Deny, d.Verdict)
	assert.ErrorContains(t, d.Err, "cost limit")

	many := strings.Split(strings.Repeat(cheap+"\n", 499)+cheap, "\n")
	assert.Equal(t, Allow, mustCompile(t, denying(many...)).Decide(t.Context(), facts).Verdict,
		"each rule has a limit of its own")
}

func TestCountIsAskedOnceAndItsFailureRefuses(t *testing.T) {
	p := mustCompile(t, denying(`count("type", "1h") > 5`, `count("type", duration("60m")) > 9`))
	require.True(t, p.usesCount)
	assert.False(t, mustCompile(t, denying(`contains(command, "count(")`)).usesCount)

	facts, asked := order(), 0
	facts.Count = func(string, time.Duration) (int64, error) { asked++; return 0, nil }
	assert.Equal(t, Allow, p.Decide(t.Context(), facts).Verdict)
	assert.Equal(t, 1, asked)

	down := errors.New("no database")
	facts.Count = func(string, time.Duration) (int64, error) { return 0, down }
	assert.ErrorIs(t, p.Decide(t.Context(), facts).Err, down)
}

func TestDocumentRoundTrips(t *testing.T) {
	const written = `{"mode":"dry-run","deny":["a && b",{"name":"N","when":"c < ` +
		`d","message":"M"}],"allow":[],"ask":[{"when":"e","approver":"admin"}]}`
	doc, err := Parse([]byte("\ufeff" + written + "\r\n"))
	require.NoError(t, err)
	again, err := json.Marshal(doc)
	require.NoError(t, err)
	assert.JSONEq(t, written, string(again))
}

func TestDocumentMistakesAreNamed(t *testing.T) {
	for written, want := range map[string]string{
		``:                                       "it is empty",
		`[]`:                                     "must be an object",
		"{\n  \"mode\": \"enforce\",\n}":         "line 3, column 1",
		`{"allow":["true"]}`:                     `needs a "mode"`,
		`{"mode":"Enforce"}`:                     `mode must be "enforce" or "dry-run"`,
		`{"mode":"enforce","denny":["true"]}`:    `unknown key "denny" (did you mean deny?)`,
		`{"mode":"enforce","Deny":["true"]}`:     `unknown key "Deny" (did you mean deny?)`,
		`{"mode":"enforce","deny":[],"deny":[]}`: `"deny" appears twice`,
		`{"mode":"enforce","deny":"true"}`:       `"deny" must be a list`,
		`{"mode":"enforce","deny":[null]}`:       "deny rule 1: a rule is a string",
		`{"mode":"enforce","ask":[{"wen":"x"}]}`: "did you mean when?",
		`{"mode":"enforce","ask":[{"when":1}]}`:  `"when" must be a string`,
		`{"mode":"enforce","deny":["x.com"]}`:    "deny rule 1 (x.com) cannot be used: column 1",
		"{\"mode\":\"caf\xe9\"}":                 "not UTF-8",
		`{"mode":"enforce","deny":[{"when":"true","approver":"admin"}]}`:            "Only an ask rule has an approver",
		`{"mode":"enforce","ask":[{"when":"true","approver":"boss"}]}`:              `approver must be "admin"`,
		`{"mode":"enforce","deny":[` + strings.Repeat(`"true",`, 2000) + `"true"]}`: "the limit is 2000",
	} {
		_, err := Load([]byte(written))
		assert.ErrorContains(t, err, want)
	}
}

// manyRules is a mix of the usual kinds, none of which matches order().
func manyRules(n int) Document {
	shapes := []string{
		`under(page.host, "site%d.example")`,
		`intent == "activate" && contains(element.name, "delete %d")`,
		`matches(page.url, "/admin%d/(users|keys)")`,
		`intent == "run_command" && "tool%d" in shell.programs`,
		`mcp.server == "server%d" && mcp.effect == "write"`,
	}
	conditions := make([]string, n-1)
	for i := range conditions {
		conditions[i] = fmt.Sprintf(shapes[i%len(shapes)], i)
	}
	return denying(conditions...)
}

func BenchmarkDecide(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n, " rules"), func(b *testing.B) {
			p := mustCompile(b, manyRules(n))
			facts := order()
			b.ReportAllocs()
			for b.Loop() {
				if d := p.Decide(b.Context(), facts); d.Verdict != Allow {
					b.Fatal(d)
				}
			}
		})
	}
}

func BenchmarkLoop(b *testing.B) {
	for _, n := range []int{10, 100, 1000, 10_000} {
		b.Run(fmt.Sprint(n, " hosts seen"), func(b *testing.B) {
			p := mustCompile(b, denying(`seen.hosts.exists(h, under(h, "payroll.example"))`))
			facts := &Facts{}
			for i := range n {
				facts.Seen.Hosts = append(facts.Seen.Hosts, fmt.Sprintf("www.site%d.example", i))
			}
			for b.Loop() {
				if d := p.Decide(b.Context(), facts); d.Verdict != Allow {
					b.Fatal(d)
				}
			}
		})
	}
}
