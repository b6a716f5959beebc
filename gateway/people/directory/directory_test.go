package directory_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/directory"
	"openbot/gateway/tools/escalation"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func newDirectory(t *testing.T, admins ...string) (*directory.Directory, *gatewaytest.Gateway) {
	g := gatewaytest.New(t, dbtest.New(t))
	return &directory.Directory{Store: g.Store, Audit: g.Audit, Vault: g.Vault, Pauses: g.Pauses, Admins: admins,
		Evict: func(context.Context, string, db.Person) error { return nil }}, g
}

func invite(t *testing.T, d *directory.Directory, email, role string) db.Person {
	invited, err := d.Invite(t.Context(), db.LocalAdmin, []string{email}, role)
	require.NoError(t, err)
	return invited[0]
}

func codeOf(_ db.Person, err error) fault.Code { return fault.CodeOf(err) }

func TestNobodyLosesTheirOwnOrAConfiguredAdministratorsAccess(t *testing.T) {
	d, _ := newDirectory(t)
	other := invite(t, d, "other@example.test", directory.Admin)
	configured := invite(t, d, "boss@example.test", directory.User)
	_, err := d.Remove(t.Context(), other.ID, configured.ID)
	require.NoError(t, err)

	d.Admins = []string{configured.Email}
	back, err := d.Admit(t.Context(), directory.Claims{Provider: "any", Subject: "1", Email: configured.Email})
	require.NoError(t, err)
	assert.Equal(t, []string{configured.ID, directory.Admin}, []string{back.ID, back.Role})
	assert.False(t, d.Pauses.Covers("any", back.ID))
	for _, id := range []string{other.ID, configured.ID} {
		assert.Equal(t, fault.Conflict, codeOf(d.Remove(t.Context(), other.ID, id)))
		assert.Equal(t, fault.Conflict, codeOf(d.SetRole(t.Context(), other.ID, id, directory.Auditor)))
	}
}

func TestOfTwoAdministratorsWhoRemoveEachOtherOneStays(t *testing.T) {
	d, _ := newDirectory(t)
	ids := []string{db.LocalAdmin, invite(t, d, "other@example.test", directory.Admin).ID}
	var both sync.WaitGroup
	failures := make([]error, 2)
	for i := range ids {
		both.Go(func() { _, failures[i] = d.Remove(t.Context(), ids[i], ids[1-i]) })
	}
	both.Wait()
	assert.EqualError(t, errors.Join(failures...), "You are no longer an administrator.")
}

func TestTheGatewayRefusesForSomebodyWhoIsRemovedOrAnAuditor(t *testing.T) {
	d, g := newDirectory(t)
	g.Register(escalation.Family())
	caller := gatewaytest.Caller(t, g.Store, "bot")
	by := invite(t, d, "other@example.test", directory.Admin).ID
	call := func(_ db.Person, err error) calls.Result {
		require.NoError(t, err)
		return g.Do(t.Context(), calls.Request{
			Caller: caller, Tool: "ask_person", Args: json.RawMessage(`{"question": "Which one?"}`),
		})
	}
	removed := call(d.Remove(t.Context(), by, db.LocalAdmin))
	assert.Equal(t, calls.Refused, removed.Status)
	assert.Contains(t, removed.Reason, "removed")
	assert.Equal(t, calls.Pending, call(d.Restore(t.Context(), by, db.LocalAdmin)).Status)
	assert.Equal(t, calls.Refused, call(d.SetRole(t.Context(), by, db.LocalAdmin, directory.Auditor)).Status)
}

func TestInvitationsAreAllOrNoneAndCanBeWithdrawn(t *testing.T) {
	d, _ := newDirectory(t)
	known := invite(t, d, "known@example.test", directory.User)
	emails, err := directory.Emails(" A@Example.test;\r\nknown@example.test, a@example.test")
	require.NoError(t, err)
	_, err = d.Invite(t.Context(), db.LocalAdmin, emails, directory.User)
	assert.ErrorContains(t, err, "known@example.test is here already")
	require.NoError(t, d.Uninvite(t.Context(), db.LocalAdmin, known.ID))
	assert.Equal(t, fault.Forbidden, codeOf(d.Admit(t.Context(), directory.Claims{
		Provider: "any", Subject: "1", Email: known.Email,
	})))
	invited, err := d.Invite(t.Context(), db.LocalAdmin, emails, directory.User)
	require.NoError(t, err)
	assert.Len(t, invited, 2)
}

func TestPreferencesAreChecked(t *testing.T) {
	d, _ := newDirectory(t)
	for _, bad := range []directory.Preferences{
		{Theme: "blue"}, {TimeZone: "Local"}, {TimeZone: "../etc"},
		{Instructions: strings.Repeat("é", directory.MaxInstructions+1)},
	} {
		assert.NotEqual(t, fault.Internal, codeOf(d.SetPreferences(t.Context(), db.LocalAdmin, bad)), bad)
	}
}

func TestAnAddressIsTheSameOnlyAsItsOwnSpellings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := rapid.StringMatching(`[ "<]?[akKİſ\x{212A}.+\x00]{1,3}@[aA.@]{1,3}[ >]?`).Draw(t, "typed")
		if email, err := directory.Email(typed); err == nil {
			assert.Regexp(t, `^[a-z.+]+@[a.]+$`, email)
			assert.Len(t, email, len(strings.TrimSpace(typed)))
		}
	})
}
