package policy

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/audit"
)

func decisionEntry(verdict, source string, effects ...*Facts) audit.Entry {
	var kept []Facts
	for _, facts := range effects {
		kept = append(kept, facts.Recorded())
	}
	return audit.Entry{Type: audit.ActionAllowed, Verdict: verdict, Payload: audit.Payload{
		Says: effects[0].Intent, Cause: "call", Facts: kept, Decision: &audit.Verdict{Source: source},
	}}
}

func record(t *testing.T, k *Service, entry audit.Entry) int64 {
	t.Helper()
	id, err := k.audit.Record(t.Context(), entry)
	require.NoError(t, err)
	return id
}

func replay(t *testing.T, k *Service, doc Document) Replay {
	t.Helper()
	r, err := k.Replay(t.Context(), mustCompile(t, doc))
	require.NoError(t, err)
	return r
}

func (r Replay) figures() []int {
	return []int{r.Scanned, r.Unchanged, r.WouldRefuse, r.WouldAsk, r.WouldAllow, r.Unknown}
}

func TestReplayShowsWhatWouldChange(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	assert.Zero(t, replay(t, k, denying()).Scanned)
	command := &Facts{Intent: "run_command", Command: "curl x"}
	sent := record(t, k, decisionEntry(Allow, Allow, &Facts{Intent: "type"}, order()))
	record(t, k, decisionEntry(Allow, Allow, command))
	record(t, k, decisionEntry(Allow, Allow, &Facts{Intent: "read"}))
	record(t, k, decisionEntry(Deny, Deny, &Facts{Intent: "navigate"}))
	record(t, k, decisionEntry(Deny, "guard", &Facts{Intent: "navigate"}))

	r := replay(t, k, Document{
		Enforce, rules(`form.submits && run.tokens == 900`), rules("true"), rules(`"curl" in shell.programs`),
	})
	assert.Equal(t, []int{4, 1, 1, 1, 1, 0}, r.figures())
	require.Len(t, r.Changes, 3)
	last := r.Changes[2]
	assert.Equal(t, Reversal{sent, last.At, "", "type", Allow, Deny, `form.submits && run.tokens == 900`}, last)
	assert.Empty(t, r.Caveats)

	r = replay(t, k, denying(`intent in ["type", "run_command"] && contains(args.text, "x")`,
		`intent == "run_command"`, `intent == "navigate"`))
	assert.Equal(t, []int{4, 2, 1, 0, 0, 1}, r.figures())
	require.Len(t, r.Caveats, 1)
	assert.Contains(t, r.Caveats[0], "Arguments are not kept")
}

func TestReplayDoesNotGuessAtHostsThatWereLeftOut(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	for _, hosts := range []int{maxLoggedHosts, maxLoggedHosts + 1} {
		record(t, k, decisionEntry(Allow, Allow, &Facts{
			Intent: "type", Seen: Seen{Hosts: slices.Repeat([]string{"shop.example"}, hosts)},
		}))
	}
	assert.Equal(t, []int{2, 0, 1, 0, 0, 1}, replay(t, k, denying(`"shop.example" in seen.hosts`)).figures())
	assert.Equal(t, []int{2, 1, 0, 0, 0, 1},
		replay(t, k, denying(`seen.hosts.exists(h, under(h, "payroll.example"))`)).figures())
	assert.Equal(t, []int{2, 0, 2, 0, 0, 0}, replay(t, k, denying(`intent == "type"`)).figures())
}

func TestReplayCountsAsTheDraftWouldHave(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	for _, hour := range []time.Duration{0, 1, 2, 3, 26} {
		facts := order()
		facts.Now = facts.Now.Add(hour * time.Hour)
		record(t, k, decisionEntry(Allow, Allow, facts))
	}
	assert.Equal(t, []int{5, 3, 2, 0, 0, 0},
		replay(t, k, denying(`count("submit@shop.example", "24h") >= 2`)).figures())
}

func TestReplayOfAnUnchangedPolicyShowsNoChanges(t *testing.T) {
	const rules = `{"mode": "enforce",
		"deny": ["contains(page.url, 'id=7')", "key == 'a'", "intent == 'type' && key == ''", "count('submit', '1h') > 0 && intent == 'upload'"],
		"allow": ["intent != 'read' || page.url.endsWith('#ok')"],
		"ask": ["page.host == 'ask.example'", "args.amount > 5"]}`
	k := open(t, dbtest.New(t), Config{Environment: rules})
	decideAll := func() {
		for cause, actions := range map[string][]string{
			"call": {
				opening + `"https://a.example/?id=7"`, `"intent": "type", "key": "a"`, `"intent": "type", "key": "b"`,
				`"intent": "upload", "counts": {"submit": 1}`, `"intent": "write_tool", "args": {"amount": 6}`, running,
				`"intent": "read", "page.url": "https://a.example/#ok"`, `"intent": "read"`,
			},
			"load": {opening + `"https://ask.example"`},
		} {
			for _, action := range actions {
				facts, err := ParseFacts([]byte("{" + action + "}"))
				require.NoError(t, err)
				d := k.Current().Decide(t.Context(), facts)
				entry := decisionEntry(recorded{Cause: cause}.effective(d.Verdict), d.Source, facts)
				entry.Payload.Cause = cause
				entry.Payload.Decision = &audit.Verdict{Source: d.Source, Rule: &d.Rule}
				record(t, k, entry)
			}
		}
	}
	decideAll()
	doc := k.Current().Document()
	save(t, k, doc)
	decideAll()
	assert.Equal(t, []int{18, 18, 0, 0, 0, 0}, replay(t, k, doc).figures())

	doc.Deny = append(slices.Clone(doc.Deny), Rule{When: `intent in ["run_command", "write_tool"]`})
	assert.Equal(t, []int{18, 14, 4, 0, 0, 0}, replay(t, k, doc).figures(), "only what the new rule decides")
}

// fill copies one decision into the audit log many times.
func fill(t testing.TB, k *Service, rows int) {
	payload, err := json.Marshal(decisionEntry(Allow, Allow, order()).Payload)
	require.NoError(t, err)
	_, err = k.store.Pool.Exec(t.Context(), `WITH events AS (
		INSERT INTO audit_events (id, created_at, event_type, verdict)
		SELECT n, now(), 'computer.action_allowed', 'allow' FROM generate_series(1, $1::int) n RETURNING id)
		INSERT INTO audit_contents (event_id, salt, payload) SELECT id, '', $2 FROM events`, rows, payload)
	require.NoError(t, err)
}

func TestReplayCoversEveryPageAndListsTheLatest(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	const rows = 2*replayPage + 1
	fill(t, k, rows)
	r := replay(t, k, denying("form.submits"))
	assert.Equal(t, []int{rows, 0, rows, 0, 0, 0}, r.figures())
	require.Len(t, r.Changes, replayChanges)
	assert.EqualValues(t, rows, r.Changes[0].ID)
}

func BenchmarkReplay(b *testing.B) {
	k := open(b, dbtest.New(b), Config{})
	fill(b, k, ReplayDepth)
	draft := mustCompile(b, manyRules(200))
	for b.Loop() {
		r, err := k.Replay(b.Context(), draft)
		require.NoError(b, err)
		require.Equal(b, ReplayDepth, r.Unchanged)
	}
}

func TestADraftMatchesItsRow(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	shop := PageAt("https://shop.example:8443/")
	for name, facts := range map[string]*Facts{
		"Refuse sending forms on shop.example": order(),
		"Refuse opening shop.example":          {Intent: "navigate", Page: shop},
		`Refuse pressing “"Delete"” on shop.example`: {
			Intent: "activate", Page: shop, Element: Element{Name: `"Delete"`},
		},
		"Refuse running curl":         {Intent: "run_command", Command: "cd a && env curl x | wc"},
		"Refuse writing a/b.txt":      {Intent: "write_file", File: FileAt("a/b.txt")},
		"Refuse calling send of mail": {Intent: "write_tool", MCP: MCP{Server: "mail", Tool: "send"}},
	} {
		decision := record(t, k, decisionEntry(Allow, Allow, facts))
		list, rule, err := k.SuggestRule(t.Context(), record(t, k, audit.Entry{
			Type: audit.ActionFailed, Decision: decision,
		}))
		require.NoError(t, err)
		assert.Equal(t, []string{Deny, name}, []string{list, rule.Name})
		p := mustCompile(t, denying(rule.When))
		assert.Equal(t, Deny, p.Decide(t.Context(), facts).Verdict, rule.When)
		assert.Equal(t, Allow, p.Decide(t.Context(), &Facts{Intent: facts.Intent}).Verdict, rule.When)
	}

	list, _, err := k.SuggestRule(t.Context(), record(t, k, decisionEntry(Deny, ByDefault, order())))
	require.NoError(t, err)
	assert.Equal(t, Allow, list)

	_, rule, err := k.SuggestRule(t.Context(), record(t, k, audit.Entry{Type: "bot.created", Coworker: "ops"}))
	require.NoError(t, err)
	assert.Equal(t, `bot.id == "ops"`, rule.When)

	_, _, err = k.SuggestRule(t.Context(), record(t, k, audit.Entry{Type: "computer.policy_loaded"}))
	assert.ErrorContains(t, err, "no rule can match it")
}
