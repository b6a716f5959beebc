package gateway_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
)

var approve = approvals.Answer{Approve: true}

func asking(t *testing.T) *bench {
	b := newBench(t)
	b.rules(`"ask": [{"name": "Orders", "when": "form.submits"}]`)
	return b
}

func TestAnApprovedCallGoesOnFromTheStepThatWaited(t *testing.T) {
	b := asking(t)
	request := b.turnCall("c", "Add", "Order", "Next")
	waiting := b.do(request)
	require.Equal(t, calls.Pending, waiting.Status)
	assert.Equal(t, waiting.Approval, b.again(request).Approval)

	approval, err := b.Approvals.Get(t.Context(), b.caller.Person, waiting.Approval)
	require.NoError(t, err)
	assert.Equal(t, "Press Order", approval.Says)
	assert.Equal(t, []calls.Field{{Label: "Total", Value: "10"}}, approval.Fields)

	b.answer(waiting.Approval, approve)
	assert.Equal(t, []string{"Add"}, b.pressed)
	for range 2 {
		assert.Equal(t, calls.Done, b.again(request).Status)
		assert.Equal(t, []string{"Add", "Order", "Next"}, b.pressed)
	}
	approval, err = b.Approvals.Get(t.Context(), b.caller.Person, waiting.Approval)
	require.NoError(t, err)
	assert.Nil(t, approval.Sealed)
}

func TestAnApprovalAnsweredTwiceOnAnotherReplicaRunsOnce(t *testing.T) {
	b := asking(t)
	waiting := b.do(b.call("Order"))
	other := b.replica(dbtest.Replica(t, b.Store))
	var conflicts atomic.Int32
	var answers sync.WaitGroup
	for range 5 {
		answers.Go(func() {
			approval, err := other.Answer(t.Context(), b.caller.Person, waiting.Approval, approve)
			if fault.CodeOf(err) == fault.Conflict {
				conflicts.Add(1)
			} else if result, ok := calls.ResultOf(approval.Approval); assert.True(t, ok) {
				assert.Equal(t, calls.Done, result.Status)
			}
		})
	}
	answers.Wait()
	assert.EqualValues(t, 4, conflicts.Load())
	assert.Len(t, b.pressed, 1)
}

func TestAnApprovalCountsOnlyForWhatWasShown(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(b *bench)
		want      calls.Status
	}{
		"the form changes": {func(b *bench) { b.total = "10000" }, calls.Stale},
		"a rule denies it": {func(b *bench) { b.rules(`"deny": ["true"]`) }, calls.Refused},
		"its rule now wants an administrator": {func(b *bench) {
			b.rules(`"ask": [{"name": "Orders", "when": "form.submits", "approver": "admin"}]`)
		}, calls.Stale},
		"its Bot is deleted": {func(b *bench) { b.exec("UPDATE bots SET deleted_at = now()") }, calls.Refused},
		"its tool goes":      {func(b *bench) { b.Gateway = gatewaytest.New(b.t, b.Store) }, calls.Missing},
		"another rule asks": {func(b *bench) {
			b.rules(`"ask": [{"name": "Orders", "when": "form.submits"}, {"when": "true", "approver": "admin"}]`)
		}, calls.Stale},
	} {
		t.Run(name, func(t *testing.T) {
			b := asking(t)
			waiting := b.do(b.call("Order"))
			c.meanwhile(b)
			approval := b.answer(waiting.Approval, approve)
			result, _ := calls.ResultOf(approval.Approval)
			assert.Equal(t, c.want, result.Status)
			assert.Equal(t, approvals.Lapsed, approval.Status)
			assert.Empty(t, b.pressed)
		})
	}
}

func TestADeclineCarriesItsNoteAndALapseSaysSo(t *testing.T) {
	b := asking(t)
	declined, ignored := b.turnCall("a", "Order"), b.turnCall("b", "Order")
	b.answer(b.do(declined).Approval, approvals.Answer{Note: "Too dear."})
	assert.Contains(t, string(b.again(declined).Body), "Too dear.")

	id := b.do(ignored).Approval
	wake, cancel := b.Store.Subscribe(approvals.Topic)
	defer cancel()
	b.exec("UPDATE approvals SET expires_at = now()")
	_, err := b.Answer(t.Context(), b.caller.Person, id, approve)
	require.ErrorContains(t, err, "lapsed")
	go func() { _ = b.Approvals.Run(t.Context()) }()
	for b.again(ignored).Status == calls.Pending {
		<-wake
	}
	assert.Contains(t, b.again(ignored).Reason, "Nobody answered in time")
	assert.Contains(t, b.rows("event_type"), "approval.lapsed")
	assert.Empty(t, b.pressed)
}

func TestForTheRestOfTheTurnCoversOnlyThatRuleInThatTurn(t *testing.T) {
	b := newBench(t)
	b.rules(`"ask": ["intent == 'activate'", "form.submits"]`)
	first := b.turnCall("a", "Add")
	b.answer(b.do(first).Approval, approvals.Answer{Approve: true, Scope: approvals.ForTurn})
	require.Equal(t, calls.Done, b.again(first).Status)
	assert.Equal(t, calls.Done, b.do(b.turnCall("b", "Next")).Status)
	held, err := b.Approvals.Get(t.Context(), b.caller.Person, b.do(b.turnCall("c", "Order")).Approval)
	require.NoError(t, err)
	assert.Equal(t, []string{"intent == 'activate'", "form.submits"}, held.Rules)
	later := b.turnCall("d", "Add")
	later.Turn = "run-2"
	assert.Equal(t, calls.Pending, b.do(later).Status)
}

func TestForTheRestOfTheTurnWithNoHostCoversOnlyThatTool(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{"write_note", "delete_account"} {
		b.Register(gateway.Family{Name: name, Tools: []*gateway.Tool{gateway.NewTool(toolname.Name(name), "", func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
			return nil, call.Step(ctx, gateway.Step{Act: func(context.Context) error { return nil }, Resolve: func(_ context.Context, plan *calls.Plan) error {
				plan.Effects = []policy.Facts{{Intent: "write_tool", MCP: policy.MCP{Tool: name, Effect: "write"}}}
				return nil
			}})
		})}})
	}
	use := func(id, tool string) calls.Result {
		request := b.turnCall(id)
		request.Tool, request.Args = toolname.Name(tool), nil
		return b.again(request)
	}
	b.answer(use("a", "write_note").Approval, approvals.Answer{Approve: true, Scope: approvals.ForTurn})
	assert.Equal(t, calls.Done, use("a", "write_note").Status)
	assert.Equal(t, calls.Done, use("b", "write_note").Status)
	assert.Equal(t, calls.Pending, use("c", "delete_account").Status)
}

func TestAnApprovalThatAPauseVoidedNeverRuns(t *testing.T) {
	b := asking(t)
	request := b.turnCall("c", "Add", "Order")
	b.answer(b.do(request).Approval, approve)
	require.NoError(t, b.Pauses.Start(t.Context(), db.LocalAdmin, pause.Scope{}, ""))
	require.NoError(t, b.Pauses.End(t.Context(), db.LocalAdmin, pause.Scope{}))
	assert.Regexp(t, "lapsed.*earlier steps.*paused", b.again(request).Reason)
	assert.Equal(t, []string{"Add"}, b.pressed)
}

func TestAnApprovalWhoseActionACrashCutShortIsNotSaidToHaveLapsed(t *testing.T) {
	b := asking(t)
	request := b.turnCall("c", "Order")
	b.answer(b.do(request).Approval, approve)
	b.during = func(context.Context) error { panic("the server dies") }
	require.Panics(t, func() { b.again(request) })
	assert.Equal(t, calls.Unknown, b.again(request).Status)
	require.NoError(t, b.Approvals.ExpireTurn(t.Context(), request.Turn, "The turn has ended."))
	assert.NotContains(t, b.rows("event_type"), "approval.lapsed")
	assert.Len(t, b.pressed, 1)
}

func TestACallWhoseToolHasGoneSinceACrashIsNotSaidToBeMissing(t *testing.T) {
	b := newBench(t)
	request := b.turnCall("c", "Add")
	b.do(request)
	b.Gateway = gatewaytest.New(t, b.Store)
	assert.Equal(t, calls.Unknown, b.again(request).Status)
}

func TestARemovedAdministratorIsToldOfNothing(t *testing.T) {
	b := newBench(t)
	b.exec(`INSERT INTO people (id, email, name, role, removed_at) VALUES ('gone', 'gone@example.com', 'Gone', 'admin', now());
		INSERT INTO inbox_webhooks SELECT id, 'chat.example', '' FROM people`)
	b.rules(`"ask": [{"when": "true", "approver": "admin"}]`)
	b.do(b.call("Order"))
	told, err := b.Store.ApprovalAnnounce(t.Context())
	require.NoError(t, err)
	require.Len(t, told, 1)
	assert.Equal(t, db.LocalAdmin, told[0].PersonID)
}

func TestWhoMayAnswer(t *testing.T) {
	b := newBench(t)
	b.exec(`INSERT INTO people (id, email, name, role) VALUES ('asker', 'asker@example.com', 'Asker', 'user'), ('other', 'other@example.com', 'Other', 'user')`)
	admin, asker, other := b.caller.Person, db.Person{ID: "asker", Role: "user"}, db.Person{ID: "other", Role: "user"}
	b.caller.Person = asker
	b.rules(`"ask": [{"when": "form.submits", "approver": "admin"}, "element.name == 'Add'"]`)
	forAdmin, forAsker := b.do(b.call("Order")).Approval, b.do(b.call("Add")).Approval
	for _, c := range []struct {
		by   db.Person
		id   string
		want fault.Code
	}{{other, forAdmin, fault.NotFound}, {other, forAsker, fault.NotFound}, {admin, forAsker, fault.NotFound}, {asker, forAdmin, fault.Forbidden}} {
		_, err := b.Answer(t.Context(), c.by, c.id, approve)
		assert.Equal(t, c.want, fault.CodeOf(err))
	}
	assert.Empty(t, b.pressed)
	for who, id := range map[*db.Person]string{&admin: forAdmin, &asker: forAsker} {
		waits, err := b.Approvals.InboxIDs(t.Context(), *who)
		require.NoError(t, err)
		assert.Equal(t, []string{id}, waits)
		_, err = b.Answer(t.Context(), *who, id, approve)
		require.NoError(t, err)
	}
	assert.Len(t, b.pressed, 2)
}

func TestAQuestionAndAnInterruptGetTheirAnswers(t *testing.T) {
	b := newBench(t)
	b.rules(`"allow": []`)
	question := b.turnCall("q")
	question.Tool, question.Args = "ask_person", json.RawMessage(`{"question": "Which colour?"}`)
	b.answer(b.do(question).Approval, approvals.Answer{Approve: true, Note: "Green"})
	assert.JSONEq(t, `{"ok": true, "result": "Green"}`, string(b.again(question).Body))

	interrupt := b.turnCall("i")
	b.answer(b.Interrupt(t.Context(), interrupt, "Go on?", nil).Approval, approvals.Answer{Note: "No"})
	interrupt.Again = true
	assert.Equal(t, calls.Refused, b.Interrupt(t.Context(), interrupt, "Go on?", nil).Status)
}

func TestAWebhookIsSignedAndHoldsOnlyALink(t *testing.T) {
	b := asking(t)
	type delivery struct {
		http.Header
		body string
	}
	received := make(chan delivery, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- delivery{r.Header, string(body)}
	}))
	defer server.Close()
	hooks := &approvals.Webhooks{Approvals: b.Approvals, Client: server.Client(), PublicURL: "https://bots.example"}
	secret, err := hooks.Set(t.Context(), b.caller.Person, server.URL+"/hook")
	require.NoError(t, err)
	<-received
	go func() { _ = hooks.Run(t.Context()) }()
	b.do(b.call("Order"))

	got := <-received
	assert.Contains(t, got.body, "https://bots.example/inbox")
	assert.NotContains(t, got.body, "Order")
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	require.NoError(t, err)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", got.Get("Webhook-Id"), got.Get("Webhook-Timestamp"), got.body)
	assert.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), got.Get("Webhook-Signature"))
}

func TestASuppliedSecretIsJudgedOnWhatTheTurnHasSpent(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": [{"name": "Budget", "when": "run.tokens > 100"}]`)
	entered := false
	enter := func(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
		plan := calls.Plan{Do: "Enter the code", Effects: []policy.Facts{{Intent: "sign_in"}}}
		prompt := approvals.Prompt{Kind: approvals.Secret, Event: audit.AgentEscalated, Resolve: plan.AsIs}
		if _, err := call.Ask(ctx, prompt); err != nil {
			return nil, err
		}
		return nil, call.Simply(ctx, plan, func(context.Context) error {
			entered = true
			return nil
		})
	}
	b.Register(gateway.Family{Name: "codes", Tools: []*gateway.Tool{gateway.NewTool("enter", "", enter)}})
	request := calls.Request{Caller: b.caller, ID: "c", Tool: "enter"}
	request.Turn = "turn"
	request.Spent.Tokens = 101

	b.answer(b.do(request).Approval, approvals.Answer{Approve: true, Secret: "482913"})
	assert.Equal(t, "Budget", b.again(request).Rule)
	assert.False(t, entered)
}

func TestARefusedQuestionIsRecorded(t *testing.T) {
	b := newBench(t)
	require.NoError(t, b.Pauses.Start(t.Context(), db.LocalAdmin, pause.Scope{}, ""))
	result := b.do(calls.Request{Caller: b.caller, Tool: toolname.AskPerson, Args: []byte(`{"question": "Which?"}`)})
	assert.Equal(t, calls.Refused, result.Status)
	assert.Equal(t, "computer.action_refused ask_person", b.rows("event_type, tool"))
}
