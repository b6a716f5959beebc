package gateway_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/ops/replicas"
)

func TestACountHoldsUnderConcurrentCallsOnSeveralReplicas(t *testing.T) {
	b := newBench(t)
	b.rules(`"deny": ["form.submits && count('submit', '24h') >= 3"]`)
	servers := []*gatewaytest.Gateway{b.Gateway, b.replica(dbtest.Replica(t, b.Store)), b.replica(dbtest.Replica(t, b.Store))}
	// Every call is judged once, with the count at nought, before any may commit.
	const orders = 12
	var judged, calling sync.WaitGroup
	judged.Add(orders)
	b.check = func(string) { judged.Done(); judged.Wait() }
	var refused atomic.Int32
	for i := range orders {
		calling.Go(func() {
			if servers[i%len(servers)].Do(t.Context(), b.call("Order")).Status == calls.Refused {
				refused.Add(1)
			}
		})
	}
	calling.Wait()
	assert.Len(t, b.pressed, 3)
	assert.EqualValues(t, orders-3, refused.Load())
}

// denyUnheard saves a policy as another replica does, but for the notification.
func (b *bench) denyUnheard() {
	_, err := b.Store.Pool.Exec(b.t.Context(), `INSERT INTO policy_versions (version, document, author, note)
		SELECT coalesce(max(version), 0) + 1, '{"mode": "enforce", "allow": ["true"], "deny": ["true"]}', $1, '' FROM policy_versions`, db.LocalAdmin)
	require.NoError(b.t, err)
	require.NoError(b.t, b.Store.MirrorsChanged(b.t.Context(), []string{"policy"}))
}

func TestAChangeHoldsByTheNextCallThoughItsNotificationIsLost(t *testing.T) {
	b := newBench(t)
	require.Equal(t, calls.Done, b.do(b.call("Go")).Status)
	b.denyUnheard()
	assert.Equal(t, calls.Refused, b.do(b.call("Go")).Status)
	assert.Len(t, b.pressed, 1)
}

func TestAChangeHoldsByTheNextStepThoughItsNotificationIsLost(t *testing.T) {
	b := newBench(t)
	b.replica(dbtest.Replica(t, b.Store))
	b.during = func(context.Context) error { b.denyUnheard(); return nil }
	assert.Equal(t, calls.Refused, b.do(b.call("One", "Two")).Status)
	assert.Equal(t, []string{"One"}, b.pressed)
}

func TestACallWhoseLeaseHasGoneDoesNotAct(t *testing.T) {
	b := newBench(t)
	lost := replicas.Behind(t.Context(), func(context.Context) error { return errors.New("the lease was lost") })
	assert.Equal(t, calls.Failed, b.Do(lost, b.call("Go")).Status)
	assert.Empty(t, b.pressed)
}

func TestAnApprovalIsCarriedOutUnderAShortLeaseSoThatACrashSoonClosesIt(t *testing.T) {
	b := newBench(t)
	b.rules(`"ask": ["true"]`)
	id := b.do(b.call("Go")).Approval
	b.during = func(ctx context.Context) error {
		expiry := func() time.Time {
			approval, err := b.Approvals.Get(ctx, b.caller.Person, id)
			assert.NoError(t, err)
			return approval.ExpiresAt
		}
		first := expiry()
		assert.Less(t, time.Until(first), 15*time.Second)
		assert.Eventually(t, func() bool { return expiry().After(first) }, time.Minute, 100*time.Millisecond)
		return nil
	}
	_, err := b.Answer(t.Context(), b.caller.Person, id, approvals.Answer{Approve: true})
	require.NoError(t, err)
	assert.Len(t, b.pressed, 1)
}
