package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
)

var someNames = Names{
	coworkerNames:      {{"agent_1", "Demo"}, {"risk-analyst", "Risk"}, {"agent_2", "Twin"}, {"agent_3", "Twin"}},
	personNames:        {{"u1", "ann@example.test"}},
	groupNames:         {{Value: "finance"}},
	connectorNames:     {{"notes", "Team notes"}},
	connectorToolNames: {{Value: "create_page"}},
	toolNames:          {{Value: "mcp__notes__create_page"}},
}

func TestARuleThatCanNeverMatchIsAMistake(t *testing.T) {
	for when, want := range map[string]string{
		`intent == "navigat"`:                                  `intent is never "navigat"; did you mean navigate?`,
		`intent in ["type", "click"]`:                          `intent is never "click"`,
		`contains(intent, "click")`:                            "No value of intent",
		`"cards" in data.kinds`:                                "did you mean card?",
		`seen.kinds.exists(k, k == "cards")`:                   "did you mean card?",
		`"https://a.example" == page.host`:                     "a host in lower-case",
		`page.host == "*.a.example"`:                           "use under()",
		`contains(page.host, "a.example/x")`:                   "never has",
		`page.url.startsWith("a.example")`:                     "a whole address",
		`page.url == "a.example:8080/x"`:                       "a whole address",
		`under(page.url, "a.example")`:                         "Use page.host",
		`file.extension == ".pdf"`:                             "with no dot",
		`file.name == "*.pdf"`:                                 "use matches()",
		`form.method == "POST"`:                                "lower case",
		`"rm -rf" in shell.programs`:                           "test command",
		`bot.id == "Demo"`:                                     `that coworker is "agent_1"`,
		`bot.id != "risk-analist"`:                             "did you mean risk-analyst?",
		`handoff.to == "Some One"`:                             "not its name",
		`actor.id == "ann@example.test"`:                       `that person is "u1"`,
		`"Finance" in actor.groups`:                            `that group is "finance"`,
		`mcp.server == "Notes"`:                                `that connector is "notes"`,
		`mcp.tool == "craete_page"`:                            "did you mean create_page?",
		`tool.name == "computer_clik"`:                         "did you mean computer_click?",
		`tool.name == "click"`:                                 "did you mean computer_click?",
		`tool.name == "run_command"`:                           "that is an intent",
		`count("submits", "1h") > 1`:                           "did you mean submit?",
		`count("orders@a.example", "1h") > 1`:                  `never counts "orders"`,
		`count("submit@https://a.example", "1h") > 1`:          "after @ comes a domain",
		`intent == "type" && true && intent == "read"`:         "cannot be both",
		`under(page.host, "a.io") && under(page.host, "b.io")`: "under both",
		`now.getHours("UTC") > 18 && now.getHours("UTC") < 8`:  "No value of now.getHours",
		`now.getDayOfWeek() == 7`:                              "from 0 to 6",
	} {
		mistake, _ := Checker{Names: someNames}.Check(Deny, Rule{When: when})
		if assert.NotNil(t, mistake, when) {
			assert.Contains(t, mistake.Message, want)
		}
	}
}

func TestAdviceOnRulesThatMayNotMeanWhatTheySay(t *testing.T) {
	for when, want := range map[string]string{
		`contains(page.host, "x.com")`:     `under(page.host, "x.com")`,
		`under(page.host, "Facebook")`:     "such as facebook.com",
		`under(page.host, "facebook.con")`: "Check its spelling",
		`bot.id == "agent_4"`:              `no coworker "agent_4" at present`,
		`mcp.server == "billing"`:          `no connector "billing" at present`,

		`mcp.effect != "" && key == "Enter" && bot.id == "agent_1" && "?" in shell.programs`:                       "",
		`under(page.host, "*.ru") || under(page.host, "a.co.za") || under(page.host, "10.0.0.1")`:                  "",
		`under(page.host, "a.io") && under(page.host, "b.a.io") && page.host != "[::1]:8080"`:                      "",
		`now.getHours("UTC") >= 8 && now.getHours("UTC") < 9 && now.getHours("Asia/Tokyo") > 12`:                   "",
		`count("mcp__notes__create_page", "1h") > count("type@A.example:8443", "1h") && page.url == "about:blank"`: "",
		`page.url.startsWith("http") && page.url.startsWith("https://a") && args.list.exists(key, key == "X")`:     "",
	} {
		mistake, advice := Checker{Names: someNames}.Check(Deny, Rule{When: when})
		assert.Nil(t, mistake, when)
		assert.Equal(t, want == "", len(advice) == 0, "%s: %s", when, advice)
		assert.Contains(t, strings.Join(advice, ""), want)
	}
}

func TestAStoredRuleThatCanNeverMatchStillLoadsAndANewOneIsRefused(t *testing.T) {
	store := dbtest.New(t)
	const stored = `{"mode": "enforce", "deny": ["tool.name == 'clik'"], "allow": ["true"]}`
	require.NoError(t, store.PolicyCreate(t.Context(), db.PolicyCreateParams{Version: 1, Document: []byte(stored)}))
	k := open(t, store, Config{})
	assert.Equal(t, Allow, k.Current().Decide(t.Context(), order()).Verdict)
	notes, err := k.Advice(t.Context())
	require.NoError(t, err)
	assert.Contains(t, strings.Join(notes, ""), "did you mean computer_click?")
	save(t, k, denying("tool.name == 'clik'", "form.submits"))

	_, err = k.Save(t.Context(), Edit{Document: denying(`count("order", "1d") > 3`), Base: AnyVersion})
	assert.ErrorContains(t, err, `deny rule 1`)
	assert.EqualValues(t, 2, k.Current().Version())

	save(t, k, denying())
	_, err = k.RollBack(t.Context(), 1, db.LocalAdmin, 3)
	assert.NoError(t, err)
}

func TestTheBuilderTakesOnlyWhatIsOnItsList(t *testing.T) {
	for clause, want := range map[Clause]string{
		{"bot.id", "is", "demo"}:                `bot.id == "agent_1"`,
		{"actor.groups", "contains", "Finance"}: `"finance" in actor.groups`,
		{"tool.name", "contains", "notes"}:      `contains(tool.name, "notes")`,
		{"bot.id", "is", "Twin"}:                "several are called",
		{"bot.id", "is not", "Nobody"}:          `there is no "Nobody"`,
		{"tool.name", "is", "computer_clik"}:    "the nearest is computer_click",
		{"bot.id", "is", ""}:                    "choose a value",
	} {
		when, err := someNames.Build([]Clause{clause}, true)
		if err != nil {
			when = err.Error()
		}
		assert.Contains(t, when, want)
	}
}

func TestSitesAreReadAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"www.shop.example":                             "shop.example",
		"HTTPS://WWW.Shop.example:8443/cart?a=1#top":   "shop.example",
		"m.shop.example/cart, shop.example.":           "shop.example",
		"a.example,b.example;https://c.example/x":      "a.example b.example c.example",
		"mail.shop.example www.gov.uk m.me":            "mail.shop.example www.gov.uk m.me",
		"*.ru http://wiki/ wiki2:8080 localhost [::1]": "*.ru wiki wiki2 localhost [::1]",
		"bücher.example 10.0.0.5:80":                   "xn--bcher-kva.example 10.0.0.5",
	} {
		sites, err := sitesIn(written)
		assert.NoError(t, err, written)
		assert.Equal(t, want, strings.Join(sites, " "))
	}
	for _, written := range []string{
		"", " , ", "Facebook", "Google", "a.example and b.example", "ann@a.example", "10.0.0.0/8", "10.0.0", "10.0.*.*",
		"https://", "ftp://a.example", "*", "shop.*", "https://a.example/?q=1,b.example", "/cart",
	} {
		_, err := sitesIn(written)
		assert.Error(t, err, written)
	}
}

func TestASiteThatIsAcceptedCoversTheAddressThatWasPasted(t *testing.T) {
	address := rapid.StringMatching(
		`(https?://)?(www\.|m\.)?([a-zA-Z]{1,5}\.){0,3}[a-z]{2,4}(:80)?([/?#][a-z/.=@]{0,9})?`)
	rapid.Check(t, func(t *rapid.T) {
		written := address.Draw(t, "address")
		sites, err := sitesIn(written)
		if err != nil {
			return
		}
		if !strings.HasPrefix(written, "http://") && !strings.HasPrefix(written, "https://") {
			written = "https://" + written
		}
		require.Len(t, sites, 1)
		require.True(t, under(hostname(PageAt(written).Host), sites[0]), sites[0])
	})
}
