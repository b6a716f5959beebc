package gateway_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/policy"
)

const graveRule = "Ask before what cannot be taken back"

// give approves a deletion under the shipped policy, with a standing approval.
func (b *bench) give(scope approvals.Scope, most int) {
	b.answer(b.do(b.call("Delete")).Approval, approvals.Answer{Approve: true, Scope: scope, Most: most})
}

func (b *bench) status(button string) calls.Status { return b.do(b.call(button)).Status }

func TestTheNextFewAreCountedAtomicallyAcrossReplicas(t *testing.T) {
	b := newBench(t)
	b.give(approvals.ForNext, 5)
	servers := []*gatewaytest.Gateway{b.Gateway, b.replica(dbtest.Replica(t, b.Store))}
	var running sync.WaitGroup
	for i := range 16 {
		running.Go(func() { servers[i%2].Do(t.Context(), b.call("Delete")) })
	}
	running.Wait()
	assert.Len(t, b.pressed, 6)
}

func TestAStandingApprovalCoversOnlyItsRuleConsequenceAndCoworker(t *testing.T) {
	b := newBench(t)
	b.give(approvals.Always, 9)
	listed, err := b.Approvals.Standing(t.Context(), b.caller.Person, false)
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, "Delete on shop.example, up to 9 a day", listed[0].Says())

	b.caller = gatewaytest.Caller(t, b.Store, "clerk")
	assert.Equal(t, calls.Done, b.status("Delete"))
	assert.Contains(t, b.rows("payload"), `"standing":"`+listed[0].ID)
	assert.Equal(t, calls.Pending, b.status("Pay"))
	assert.Equal(t, calls.Pending, b.status("Pay and delete"))

	for _, ask := range []string{
		`"size(consequences) > 0", "intent == 'activate'"`,
		`{"when": "size(consequences) > 0", "everyTime": true}`,
		`{"when": "size(consequences) > 0", "approver": "admin"}`,
		`{"when": "size(consequences) >= 1", "name": "` + graveRule + `"}`,
	} {
		b.rules(`"ask": [` + ask + `]`)
		assert.Equal(t, calls.Pending, b.status("Delete"), ask)
	}
	b.rules(`"ask": ["size(consequences) > 0"]`)
	assert.Equal(t, calls.Done, b.status("Delete"))
	b.caller = gatewaytest.Caller(t, b.Store, "other")
	assert.Equal(t, calls.Pending, b.status("Delete"))
}

func TestADailyLimitRollsOnAndARevokedApprovalEnds(t *testing.T) {
	b := newBench(t)
	b.give(approvals.Always, 1)
	assert.Equal(t, calls.Done, b.status("Delete"))
	assert.Equal(t, calls.Pending, b.status("Delete"))
	b.exec("UPDATE standing_approvals SET uses = ARRAY[now() - interval '25 hours']")
	assert.Equal(t, calls.Done, b.status("Delete"))

	b.exec("UPDATE standing_approvals SET uses = '{}'")
	listed, err := b.Approvals.Standing(t.Context(), b.caller.Person, false)
	require.NoError(t, err)
	assert.Equal(t, fault.NotFound, fault.CodeOf(b.Approvals.Revoke(t.Context(), db.Person{ID: "other"}, listed[0].ID)))
	require.NoError(t, b.Approvals.Revoke(t.Context(), b.caller.Person, listed[0].ID))
	assert.Equal(t, calls.Pending, b.status("Delete"))
}

func TestAConversationsApprovalStaysInIt(t *testing.T) {
	b := newBench(t)
	b.give(approvals.ForConversation, 0)
	assert.Equal(t, calls.Done, b.status("Delete"))
	b.caller = gatewaytest.Caller(t, b.Store, "clerk")
	assert.Equal(t, calls.Pending, b.status("Delete"))
}

func TestADecisionThatIsMadeAgainSpendsOneUse(t *testing.T) {
	b := newBench(t)
	b.rules(`"ask": ["count('activate', '1h') >= 0"]`)
	b.give(approvals.ForNext, 2)
	for _, want := range []calls.Status{calls.Done, calls.Done, calls.Pending} {
		assert.Equal(t, want, b.status("Delete"))
	}
}

func TestAnAnswerWithAForbiddenScopeOrNoNumberChangesNothing(t *testing.T) {
	b := newBench(t)
	answer := approvals.Answer{Approve: true, Scope: approvals.Always}
	_, err := b.Answer(t.Context(), b.caller.Person, b.do(b.call("Delete")).Approval, answer)
	assert.ErrorContains(t, err, "Say how many")

	b.rules(`"ask": [{"when": "true", "everyTime": true}]`)
	answer.Most = 3
	_, err = b.Answer(t.Context(), b.caller.Person, b.do(b.call("Delete")).Approval, answer)
	assert.ErrorContains(t, err, "only be approved once")
	assert.Empty(t, b.pressed)
}

func TestARoutinesApprovalCoversOnlyItsRuns(t *testing.T) {
	b := newBench(t)
	b.exec(`INSERT INTO routines (id, person_id, bot_id, channel_id, instruction, cron, time_zone, catch_up, enabled,
		planned_at, by_bot, seen_hosts, seen_servers, seen_kinds)
		SELECT 'tidy', person_id, bot_id, channel_id, '', '', '', false, true, now(), false, '{}', '{}', '{}' FROM threads`)
	_, err := b.Approvals.GiveInAdvance(t.Context(), b.caller.Person, b.Policy.Current().Document(), approvals.Advance{
		Routine: "tidy", Rule: graveRule, Site: "https://WWW.shop.example/cart", Consequences: []string{"delete"}, Most: 1,
	})
	require.NoError(t, err)
	assert.Equal(t, calls.Pending, b.status("Delete"))
	b.caller.Initiator = policy.Initiator{Kind: "routine", ID: "tidy"}
	assert.Equal(t, calls.Done, b.status("Delete"))
	assert.Equal(t, calls.Pending, b.status("Delete"))
}
