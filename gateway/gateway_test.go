package gateway_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
	"openbot/gateway/tools/escalation"
	"openbot/gateway/vault"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// bench is a gateway with one tool, "press", which presses the named buttons in turn.
type bench struct {
	*gatewaytest.Gateway
	t      testing.TB
	caller calls.Caller

	mu      sync.Mutex
	pressed []string
	total   string
	during  func(ctx context.Context) error
	check   func(button string)
}

func newBench(t testing.TB) *bench {
	store := dbtest.New(t)
	b := &bench{t: t, caller: gatewaytest.Caller(t, store, "clerk"), total: "10"}
	b.Gateway = b.replica(store)
	return b
}

func (b *bench) replica(store *db.Store) *gatewaytest.Gateway {
	g := gatewaytest.New(b.t, store)
	g.Register(escalation.Family())
	press := gateway.NewTool("press", "", func(ctx context.Context, call *gateway.Call, args struct {
		Buttons []string       `json:"buttons"`
		Text    string         `json:"text,omitempty"`
		More    map[string]any `json:"more,omitempty"`
		ID      int64          `json:"id,omitempty"`
	}) (calls.Fields, error) {
		for _, name := range args.Buttons {
			err := call.Step(ctx, gateway.Step{
				Resolve: func(_ context.Context, plan *calls.Plan) error {
					plan.Do, plan.Did = "Press "+name, "Pressed "+name
					plan.Shows = []calls.Field{{Label: "Total", Value: b.total}}
					plan.Effects = []policy.Facts{{Intent: "activate", Page: policy.PageAt("https://shop.example/cart?session=hunter2"),
						Element: policy.Element{Role: "button", Name: name}, Form: policy.Form{Submits: name == "Order"}}}
					plan.Effects[0].Weigh(consequence.Evidence{Role: "button", Name: name})
					if b.check != nil {
						plan.Check = func(context.Context) *calls.Stop { b.check(name); return nil }
					}
					return nil
				},
				Act: func(ctx context.Context) error {
					b.mu.Lock()
					b.pressed = append(b.pressed, name)
					b.mu.Unlock()
					if b.during != nil {
						return b.during(ctx)
					}
					return nil
				},
			})
			if err != nil {
				return nil, err
			}
		}
		return calls.Fields{"text": args.Text, "id": args.ID}, call.Read(ctx, policy.Seen{Hosts: []string{"shop.example"}}, &args.Text)
	})
	g.Register(gateway.Family{Name: "buttons", Tools: []*gateway.Tool{press}})
	return g
}

func (b *bench) call(buttons ...string) calls.Request {
	args, _ := json.Marshal(map[string]any{"buttons": buttons})
	return calls.Request{Caller: b.caller, Tool: "press", Args: args}
}

func (b *bench) turnCall(id string, buttons ...string) calls.Request {
	request := b.call(buttons...)
	request.ID, request.Turn = id, "run-1"
	return request
}

func (b *bench) do(request calls.Request) calls.Result { return b.Do(b.t.Context(), request) }

func (b *bench) again(request calls.Request) calls.Result {
	request.Again = true
	return b.do(request)
}

func (b *bench) answer(id string, answer approvals.Answer) approvals.Approval {
	approval, err := b.Answer(b.t.Context(), b.caller.Person, id, answer)
	require.NoError(b.t, err)
	return approval
}

func (b *bench) rules(lists string) { gatewaytest.SetPolicy(b.t, b.Gateway, lists) }

// rows returns the audit rows about the coworker, one to a line.
func (b *bench) rows(columns string) string {
	require.NoError(b.t, b.Audit.Flush(b.t.Context()))
	var rows string
	require.NoError(b.t, b.Store.Pool.QueryRow(b.t.Context(), `SELECT coalesce(string_agg(concat_ws(' ', `+columns+`), E'\n' ORDER BY id), '')
		FROM audit_events e LEFT JOIN audit_contents c ON c.event_id = e.id WHERE bot_id = 'clerk'`).Scan(&rows))
	return rows
}

func (b *bench) exec(sql string) {
	_, err := b.Store.Pool.Exec(b.t.Context(), sql)
	require.NoError(b.t, err)
}

func TestTheDecisionIsCommittedBeforeTheAct(t *testing.T) {
	b := newBench(t)
	b.during = func(context.Context) error {
		assert.Equal(t, "computer.action_allowed shop.example", b.rows("event_type, host"))
		return errors.New(`could not type "my diary"`)
	}
	result := b.do(b.call("Go"))
	assert.Equal(t, calls.Failed, result.Status)
	assert.Equal(t, "computer.action_allowed\ncomputer.action_failed", b.rows("event_type"))
	assert.NotContains(t, b.rows("payload"), "my diary")
}

func TestARefusalNamesItsRuleAndStopsTheRemainingSteps(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": [{"name": "No orders", "when": "form.submits", "message": "Ask purchasing."}]`)
	result := b.do(b.call("Add", "Order", "Next"))
	assert.Equal(t, []string{"Add"}, b.pressed)
	assert.Equal(t, "No orders", result.Rule)
	var body struct {
		OK, Refused  bool
		Rule, Reason string
	}
	require.NoError(t, json.Unmarshal(result.Body, &body))
	assert.True(t, body.Refused && !body.OK)
	assert.Contains(t, body.Reason, "Ask purchasing. Do not retry")
	assert.Contains(t, b.rows("event_type, rule"), "computer.action_refused No orders")
}

func TestWithNoAllowRuleNothingIsPermitted(t *testing.T) {
	b := newBench(t)
	b.rules(`"allow": [], "ask": ["true"]`)
	result := b.do(b.call("Go"))
	assert.Contains(t, string(result.Body), `"rule":null`)
	assert.Empty(t, b.pressed)
}

func TestAWithheldFamilyIsNeitherOfferedNorUsable(t *testing.T) {
	b := newBench(t)
	b.caller.Coworker.Withheld = []string{"buttons"}
	tools, _, err := b.Offer(t.Context(), b.caller)
	require.NoError(t, err)
	assert.Len(t, tools, len(escalation.Family().Tools))
	assert.Equal(t, calls.Refused, b.do(b.call("Go")).Status)
	assert.Equal(t, "computer.action_refused", b.rows("event_type"))
}

func TestDryRunLiftsRulesButNotAPause(t *testing.T) {
	b := newBench(t)
	b.rules(`"mode": "dry-run", "deny": ["true"]`)
	assert.Equal(t, calls.Done, b.do(b.call("Go")).Status)
	assert.Contains(t, b.rows("event_type, payload::jsonb->'decision'->>'carriedOut'"), "computer.action_refused true")

	require.NoError(t, b.Pauses.Start(t.Context(), db.LocalAdmin, pause.Scope{Coworker: "clerk"}, "drill"))
	assert.Equal(t, calls.Refused, b.do(b.call("Go")).Status)
	assert.Len(t, b.pressed, 1)
	assert.Equal(t, 2, strings.Count(b.rows("event_type"), "computer.action_refused"))

	require.NoError(t, b.Pauses.End(t.Context(), db.LocalAdmin, pause.Scope{Coworker: "clerk"}))
	assert.Equal(t, calls.Done, b.do(b.call("Go")).Status)
}

func TestAPauseEndsACallUnderWayAndVoidsApprovals(t *testing.T) {
	b := newBench(t)
	b.rules(`"ask": ["form.submits"]`)
	waiting := b.do(b.call("Order"))
	b.during = func(ctx context.Context) error {
		require.NoError(t, b.Pauses.Start(t.Context(), db.LocalAdmin, pause.Scope{Person: "dev@openbot.local"}, ""))
		<-ctx.Done()
		return ctx.Err()
	}
	assert.Contains(t, b.do(b.call("Go")).Reason, "Paused by an administrator while this was under way")

	require.NoError(t, b.Pauses.End(t.Context(), db.LocalAdmin, pause.Scope{Person: db.LocalAdmin}))
	_, err := b.Answer(t.Context(), b.caller.Person, waiting.Approval, approvals.Answer{Approve: true})
	assert.ErrorContains(t, err, "lapsed")
}

func TestArgumentsAreJudgedAsTheToolGetsThem(t *testing.T) {
	b := newBench(t)
	for args, want := range map[string]calls.Status{
		`{"buttons": ["Go"], "text": null}`:       calls.Done,
		`{"buttons": ["Go"], "TEXT": "smuggled"}`: calls.Invalid,
		`{"buttons": "Go"}`:                       calls.Invalid,
		`{"buttons": ["Go"]`:                      calls.Invalid,
		`{"buttons": ["Go"]} {}`:                  calls.Invalid,
		`[]`:                                      calls.Invalid,
		``:                                        calls.Invalid,
		`{"buttons":[],"text":"x","text":null}`:   calls.Done,
	} {
		result := b.do(calls.Request{Caller: b.caller, Tool: "press", Args: json.RawMessage(args)})
		assert.Equal(t, want, result.Status, args)
		assert.NotContains(t, string(result.Body), `"text":"x"`)
	}
	assert.Equal(t, calls.Missing, b.do(calls.Request{Caller: b.caller, Tool: "nothing"}).Status)
	unfit := b.do(calls.Request{Caller: b.caller, Tool: "press", Args: json.RawMessage(`{"ref": "e1"}`)})
	assert.Regexp(t, `Call it again with: buttons, .*text \(optional\)`, unfit.Reason)
}

func TestACallOfATurnActsOnlyOnce(t *testing.T) {
	b := newBench(t)
	request := b.turnCall("call-1", "Add")
	assert.Equal(t, calls.Done, b.again(request).Status)
	assert.Equal(t, calls.Unknown, b.again(request).Status)
	assert.Equal(t, calls.Unknown, b.do(request).Status)
	assert.Equal(t, calls.Unknown, b.Abandon(t.Context(), request, "Stopped.").Status)
	assert.Equal(t, calls.Stopped, b.Abandon(t.Context(), b.turnCall("call-2", "Add"), "Stopped.").Status)
	assert.Len(t, b.pressed, 1)
}

func TestThreeOrdersADayHoldsUnderConcurrentCalls(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["form.submits && count('submit@shop.example', duration('24h')) >= 3"]`)
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { b.do(b.call("Order")) })
	}
	calls.Wait()
	assert.Len(t, b.pressed, 3)
}

func TestASlowCheckHoldsUpNoOtherCallAndIsCountedAfterIt(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["form.submits && count('submit', '24h') >= 1"]`)
	b.check = func(string) {
		b.check = nil
		assert.Equal(t, calls.Done, b.do(b.call("Order")).Status)
	}
	assert.Equal(t, calls.Refused, b.do(b.call("Order")).Status)
	assert.Len(t, b.pressed, 1)
}

func TestFormsThatScriptsSendAtOnceKeepToACount(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["form.submits && count('submit', '24h') >= 1"]`)
	reach := decisions.Access{Caller: b.caller, Page: policy.PageAt("https://shop.example/"), Submit: &policy.Facts{Intent: "activate", Form: policy.Form{Submits: true}}}
	first, second := b.Judge(t.Context(), reach), b.Judge(t.Context(), reach)
	require.NoError(t, errors.Join(first.Record(t.Context()), second.Record(t.Context())))
	assert.Nil(t, first.Refusal())
	assert.NotNil(t, second.Refusal())
}

func TestNumbersAndNamesInArgumentsAreExactAndJudged(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["'card' in data.kinds", "'id' in args && args.id == 1234567890123456788"]`)
	press := func(more string) calls.Result {
		return b.do(calls.Request{Caller: b.caller, Tool: "press", Args: json.RawMessage(`{"buttons": ["Go"], ` + more + `}`)})
	}
	assert.Contains(t, string(press(`"id": 1234567890123456789`).Body), `"id":1234567890123456789`)
	for _, more := range []string{`"id": 1234567890123456788`, `"id": 4242424242424242`, `"more": {"4242 4242 4242 4242": true}`} {
		assert.Equal(t, calls.Refused, press(more).Status, more)
	}
	assert.Contains(t, press(`"more": {"ids": [12345678901234567890123]}`).Reason, "as a string")
}

func TestAFailureThatRepeatsAnArgumentKeepsItFromTheAuditLog(t *testing.T) {
	b := newBench(t)
	long := `say "my diary" ` + strings.Repeat("and more ", 300)
	for typed, reason := range map[string]string{
		"my diary": "bad value: my diary", `a"my diary"b`: `no option "a"my diary"b"`, long: `no option "` + long[:100], "": `it shows "my diary, cut sh`,
	} {
		b.during = func(context.Context) error { return errors.New(reason) }
		args, _ := json.Marshal(map[string]any{"buttons": []string{"Go"}, "text": typed})
		require.Equal(t, reason, b.do(calls.Request{Caller: b.caller, Tool: "press", Args: args}).Reason)
	}
	assert.Contains(t, b.rows("payload"), "bad value")
	assert.NotContains(t, b.rows("payload"), "diary")
}

func TestWhatAThreadHasReadFollowsItAndNoOther(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["'shop.example' in seen.hosts && 'card' in seen.kinds"]`)
	first := calls.Request{Caller: b.caller, Tool: "press", Args: json.RawMessage(`{"buttons": ["Go"], "text": "4242 4242 4242 4242"}`)}
	require.Equal(t, calls.Done, b.do(first).Status)
	assert.Equal(t, calls.Refused, b.replica(dbtest.Replica(t, b.Store)).Do(t.Context(), b.call("Go")).Status)
	b.caller = gatewaytest.Caller(t, b.Store, "clerk")
	assert.Equal(t, calls.Done, b.do(b.call("Go")).Status)
}

func TestTheShippedPolicyKeepsStoredSecretsInAndTheAuditLogClean(t *testing.T) {
	b := newBench(t)
	_, err := b.Vault.Create(t.Context(), db.LocalAdmin, vault.Draft{Kind: "mcp", Provider: "p", KeyID: "k", Values: vault.One("tr0ub4dor&3")})
	require.NoError(t, err)
	for _, text := range []string{"tr0ub4dor&3", "https://x.example/?p=tr0ub4dor%263"} {
		assert.Equal(t, calls.Refused, b.do(b.call(text)).Status)
	}
	b.do(b.call("4242424242424242"))
	for _, private := range []string{"tr0ub4dor", "hunter2", "4242424242424242"} {
		assert.NotContains(t, b.rows("e::text, payload"), private)
	}
}

func BenchmarkDo(bb *testing.B) {
	b := newBench(bb)
	rules := make([]string, 200)
	for i := range rules {
		rules[i] = fmt.Sprintf(`"under(page.host, 'site%d.example') && contains(element.name, 'pay')"`, i)
	}
	b.rules(`"deny": [` + strings.Join(rules, ",") + `]`)
	request := b.call("Go")
	bb.Run("alone", func(bb *testing.B) {
		for bb.Loop() {
			require.Equal(bb, calls.Done, b.do(request).Status)
		}
	})
	bb.Run("64 callers", func(bb *testing.B) {
		bb.SetParallelism(32)
		bb.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				assert.Equal(bb, calls.Done, b.do(request).Status)
			}
		})
		bb.ReportMetric(float64(bb.N)/bb.Elapsed().Seconds(), "decisions/s")
	})
}
