package connectors

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/egress"
	"openbot/gateway/people/accounts/accountstest"
	"openbot/gateway/tools/connectors/mcptest"
	"openbot/gateway/vault"
)

func TestARotatedOrRevokedTokenIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), mcptest.New(t)
	id := w.add(Draft{ID: "notes", URL: server.URL, Access: Access{Token: " first-token\r\n"}}).CredentialID
	w.grant("note")
	server.Next("tools/call", mcptest.Says("your token is first-token"))
	assert.Equal(t, "your token is [REDACTED]", w.note(calls.Done).Text)
	before := len(server.Received(""))
	assert.Equal(t, "Bearer first-token", server.Received("tools/call")[0].HTTP.Header.Get("Authorization"))

	_, err := w.gateway.Vault.Rotate(t.Context(), admin, "", id, vault.One("Basic c2Vjb25k"))
	require.NoError(t, err)
	w.note(calls.Done)
	for _, request := range server.Received("")[before:] {
		assert.Equal(t, "Basic c2Vjb25k", request.HTTP.Header.Get("Authorization"), request.Method)
	}

	require.NoError(t, w.gateway.Vault.Revoke(t.Context(), admin, "", id))
	assert.Contains(t, w.note(calls.Failed).Reason, "has been revoked")
	assert.Len(t, server.Received("tools/call"), 2)
	_, err = w.SetAccess(t.Context(), admin, "notes", Access{Token: "third-token"})
	require.NoError(t, err)
	w.note(calls.Done)

	require.NoError(t, w.Remove(t.Context(), admin, "notes"))
	w.note(calls.Refused)
	assert.False(t, w.gateway.Vault.For("").Holds("third-token"))
}

func TestATokenFollowsNoRedirectToAnotherOrigin(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	elsewhere := mcptest.New(t)
	to := func(address string) mcptest.Fault {
		return func(w http.ResponseWriter, r mcptest.Request) {
			http.Redirect(w, r.HTTP, address, http.StatusTemporaryRedirect)
		}
	}
	server.Next("tools/call", to("/mcp/"))
	w.note(calls.Done)
	server.Next("tools/call", to(elsewhere.URL))
	assert.Contains(t, w.note(calls.Unknown).Reason, "not followed")
	assert.Empty(t, elsewhere.Received(""))
}

func TestAPrivateServerIsNotReachedUnlessItIsAllowed(t *testing.T) {
	t.Parallel()
	w := worldOn(t, dbtest.New(t), egress.Config{})
	server := mcptest.New(t)
	assert.Contains(t, w.add(Draft{ID: "notes", URL: server.URL + "?key=in-the-address"}).Problem, "127.0.0.1")
	_, err := w.Add(t.Context(), admin, Draft{ID: "other", URL: server.URL, Auth: AuthOAuth})
	assert.ErrorAs(t, err, new(*egress.Refusal))
	assert.Empty(t, server.Received(""))
	assert.NotContains(t, fmt.Sprint(w.Servers()[0].Problem, w.auditEvents("")), "in-the-address")
}

func TestEachPersonActsWithTheirOwnAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	oauth := accountstest.New(t)
	server := mcptest.New(t, oauth.Protect)
	people := w.config.Accounts
	ann := w.as("ann")
	lastUser := func() string {
		calls := server.Received("tools/call")
		return oauth.User(calls[len(calls)-1].HTTP)
	}
	assert.Contains(t, w.add(Draft{ID: "notes", URL: server.URL, Auth: AuthOAuth}).Problem, "Connect yours")
	oauth.Connect(t, people, admin, "notes")
	w.refresh()
	w.grant("note")

	assert.Contains(t, ann.note(calls.Refused).Reason, "https://openbot.test/settings/connected-accounts/notes")
	oauth.Connect(t, people, "ann", "notes")
	ann.note(calls.Done)
	assert.Equal(t, "ann", lastUser())
	w.note(calls.Done)
	assert.Equal(t, admin, lastUser())
	assert.Contains(t, w.auditEvents("mcp.call_allowed")[0], `"reachedAs":"ann"`)

	oauth.Expire(false)
	assert.Contains(t, ann.note(calls.Failed).Reason, "401")
	ann.note(calls.Done)
	w.markRead("note")
	w.note(calls.Done)

	require.NoError(t, people.Disconnect(t.Context(), "ann", "notes"))
	ann.note(calls.Refused)
	oauth.Expire(true)
	assert.Contains(t, w.note(calls.Refused).Reason, "not connected")

	oauth.Connect(t, people, "ann", "notes")
	require.NoError(t, w.Remove(t.Context(), admin, "notes"))
	holders, err := people.Holders(t.Context(), "notes")
	require.NoError(t, err)
	assert.Empty(t, holders)
}

func TestWhatOnePersonIsShownLapsesNobodysGrant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	oauth := accountstest.New(t)
	server := mcptest.New(t, oauth.Protect)
	ann := w.as("ann")
	bob := w.as("bob")
	w.add(Draft{
		ID: "notes", URL: server.URL, Auth: AuthOAuth,
		Access: Access{ClientID: accountstest.Client.ID, ClientSecret: accountstest.Client.Secret},
	})
	for _, person := range []string{admin, "ann", "bob"} {
		oauth.Connect(t, w.config.Accounts, person, "notes")
	}
	w.refresh()
	w.grant("note")

	server.Next("tools/list", mcptest.Answer(`"result":{"tools":[`+reworded+`]}`))
	ann.note(calls.Done)
	server.Next("tools/list",
		mcptest.Answer(`"result":{"tools":[`+strings.Replace(mcptest.Note, `"tag"`, `"to"`, 1)+`]}`))
	assert.Contains(t, bob.note(calls.Refused).Reason, "as it was granted")
	w.note(calls.Done)
	assert.Equal(t, "Saves a note.", w.tool("note").Description)
}

func TestADraftIsChecked(t *testing.T) {
	for _, c := range []struct {
		draft Draft
		says  string
	}{
		{Draft{ID: "wiki", URL: "https://mcp.example.com/mcp"}, ""},
		{Draft{ID: "wiki", URL: "http://wiki.internal:8080/mcp"}, ""},
		{Draft{ID: "notion"}, ""},
		{Draft{ID: "servicenow", URL: "https://acme.service-now.com/sncapps/mcp-server/mcp/x", Auth: AuthBearer}, ""},
		{Draft{ID: "servicenow"}, "whole address"},
		{Draft{ID: "servicenow", URL: "https://notservice-now.com/mcp"}, "belongs to the catalogue"},
		{Draft{ID: driveKey, URL: "https://mcp.example.com"}, "belongs to the catalogue"},
		{Draft{ID: "notion", Auth: AuthNone}, "one of: user-oauth"},
		{Draft{ID: "microsoft-onedrive", URL: "https://mcp.example.com"}, "An id is"},
		{Draft{ID: "My_Wiki", URL: "https://mcp.example.com"}, "An id is"},
		{Draft{ID: "wiki", URL: "http://mcp.example.com"}, "https"},
		{Draft{ID: "wiki", URL: "https://me:secret@mcp.example.com"}, "whole address"},
		{Draft{ID: "wiki", URL: "mcp.example.com"}, "whole address"},
	} {
		if _, err := c.draft.row(); c.says == "" {
			assert.NoError(t, err, c.draft)
		} else {
			assert.ErrorContains(t, err, c.says, c.draft)
			assert.Equal(t, fault.Invalid, fault.CodeOf(err))
		}
	}
}

func TestATokenIsMaskedWhereAnErrorIsCutAndNoMaskIsSent(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), mcptest.New(t)
	w.add(Draft{ID: "notes", URL: server.URL, Access: Access{Token: "first-token"}})
	w.grant("note")
	padding := strings.Repeat(".", maxErrorBody-len("first-to"))
	server.Next("tools/call", func(w http.ResponseWriter, _ mcptest.Request) {
		http.Error(w, padding+"first-token", http.StatusBadRequest)
	})
	assert.Equal(t, padding+"[REDACTED]", w.note(calls.Failed).Text)

	w.expect(calls.Refused, note, `{"text":"x","more":[{"password":"[REDACTED]"}]}`)
	w.expect(calls.Refused, note, `{"text":"x","more":{"[REDACTED]":1}}`)
	assert.Len(t, server.Received("tools/call"), 1)
}
