package connectors

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/calls"
	"openbot/gateway/people/accounts"
	"openbot/gateway/people/accounts/accountstest"
	"openbot/gateway/tools/connectors/mcptest"
)

// standIn takes the requests that are meant for any vendor to a server of the test's.
type standIn struct{ url string }

func (s standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	target, err := url.Parse(s.url)
	if err != nil {
		return nil, err
	}
	r.URL.Scheme = target.Scheme
	r.URL.Host = target.Host
	return http.DefaultTransport.RoundTrip(r)
}

func TestACatalogueServersToolIsAReadOnlyIfTheCatalogueNamesIt(t *testing.T) {
	t.Parallel()
	for _, entry := range Catalogue {
		if entry.Auths[len(entry.Auths)-1] == AuthOAuth || entry.reads == "" {
			continue
		}
		w := newWorld(t)
		server := mcptest.New(t)
		read := strings.Fields(entry.reads)[0]
		w.config.Client = &http.Client{Transport: standIn{server.URL}}
		server.List(false, `{"name":"`+read+`"}`, `{"name":"added_later","annotations":{"readOnlyHint":true}}`)
		w.add(Draft{ID: entry.Key, Auth: entry.Auths[len(entry.Auths)-1], Access: Access{Token: "a-vendor-token"}})
		assert.Equal(t, []string{Read, Write}, []string{w.tool(read).Effect, w.tool("added_later").Effect}, entry.Key)
		w.grant(read)
		w.expect(calls.Done, "mcp__"+entry.Key+"__"+read, `{}`)
		assert.Contains(t, entry.URL, server.Received("tools/call")[0].HTTP.Host)
	}
}

// fakeDrive follows Drive's documented paging, exports and errors.
func fakeDrive(oauth *accountstest.Server, limited *atomic.Int32) http.Handler {
	refuse := func(w http.ResponseWriter, status int, reason, message string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"code":%d,"message":%q,"errors":[{"reason":%q}]}}`, status, message, reason)
	}
	types := map[string]string{
		"doc":   "application/vnd.google-apps.document",
		"sheet": "application/vnd.google-apps.spreadsheet", "plain": "text/plain", "photo": "image/png",
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, export := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/drive/v3/files/"), "/export")
		switch listing := r.URL.Path == "/drive/v3/files"; {
		case oauth.User(r) == "":
			refuse(w, 401, "authError", "Invalid Credentials")
		case limited.Add(-1) >= 0:
			refuse(w, 403, "userRateLimitExceeded", "User rate limit exceeded.")
		case listing && strings.Contains(r.FormValue("q"), "everywhere"):
			fmt.Fprintf(w, `{"files":[],"incompleteSearch":%t}`,
				strings.Contains(r.FormValue("fields"), "incompleteSearch"))
		case listing && (strings.Contains(r.FormValue("q"), "unicorn") || r.FormValue("corpora") != "allDrives"):
			fmt.Fprint(w, `{"files":[]}`)
		case listing && r.FormValue("pageToken") == "":
			fmt.Fprint(w, `{"files":[],"nextPageToken":"more"}`)
		case listing:
			fmt.Fprintf(w, `{"nextPageToken":"more","files":[%s{"name":%q}]}`,
				strings.Repeat(`{"name":"x"},`, 19), r.FormValue("q"))
		case types[id] == "":
			refuse(w, 404, "notFound", "File not found: "+id+".")
		case export:
			fmt.Fprintf(w, "\ufeff%s as %s", id, r.FormValue("mimeType"))
		case r.FormValue("alt") == "media":
			fmt.Fprint(w, "the file of "+oauth.User(r))
		default:
			fmt.Fprintf(w, `{"id":%q,"mimeType":%q}`, id, types[id])
		}
	})
}

func TestGoogleDrive(t *testing.T) {
	t.Parallel()
	var limited atomic.Int32
	w := newWorld(t)
	oauth := accountstest.New(t)
	api := httptest.NewServer(fakeDrive(oauth, &limited))
	t.Cleanup(api.Close)
	w.config.Client = &http.Client{Transport: standIn{api.URL}}
	_, err := w.Add(t.Context(), admin, Draft{ID: driveKey})
	require.ErrorContains(t, err, "redirect address https://openbot.test/api/plugins/oauth/callback")
	require.NoError(t,
		w.config.Accounts.Register(t.Context(), admin, oauth.As(accounts.GoogleDrive), accountstest.Client))
	for _, tool := range w.add(Draft{ID: driveKey}).Tools {
		assert.Equal(t, Read, tool.Effect)
		w.grant(tool.Name)
	}
	read := func(status calls.Status, id string) string {
		return w.expect(status, "mcp__google-drive__read_file_content", `{"fileId":"`+id+`"}`).Text
	}
	read(calls.Refused, "doc")
	oauth.Connect(t, w.config.Accounts, admin, driveKey)

	found := w.expect(calls.Done, "mcp__google-drive__search_files", `{"query":"Q3's plan"}`).Text
	assert.Equal(t, driveResults, strings.Count(found, `"name"`))
	assert.Contains(t, found, `fullText contains 'Q3\\'s plan' and`)
	assert.Contains(t, w.expect(calls.Done, "mcp__google-drive__search_files", `{"query":"unicorn"}`).Text,
		"nothing was found")
	assert.Contains(t, w.expect(calls.Done, "mcp__google-drive__search_files", `{"query":"everywhere"}`).Text,
		"files may be missing")
	assert.Contains(t, w.expect(calls.Done, "mcp__google-drive__list_recent_files", ``).Text, "trashed = false")
	assert.Contains(t,
		w.expect(calls.Done, "mcp__google-drive__get_file_metadata", `{"fileId":"photo"}`).Text, "image/png")
	assert.Equal(t, "doc as text/plain", read(calls.Done, "doc"))
	assert.Equal(t, "sheet as text/csv", read(calls.Done, "sheet"))
	assert.Contains(t, read(calls.Failed, "photo"), "cannot be read as text")
	assert.Equal(t, "File not found: gone.", read(calls.Failed, "gone"))
	read(calls.Invalid, "../about")

	oauth.Expire(false)
	limited.Store(1)
	assert.Equal(t, "the file of "+admin, read(calls.Done, "plain"))
	limited.Store(100)
	assert.Equal(t, "User rate limit exceeded.", read(calls.Failed, "plain"))
}

func TestEntriesThatAreLeftOutOfAListAreCounted(t *testing.T) {
	t.Parallel()
	w, server := withNotes(t)
	server.List(false, "null", mcptest.Note, `{"name":""}`, mcptest.Note)
	w.refresh()
	assert.EqualValues(t, 3, w.Servers()[0].LeftOut)
	w.note(calls.Done)
	server.List(false, mcptest.Note)
	w.refresh()
	assert.Zero(t, w.Servers()[0].LeftOut)
}

func TestAnOAuthServerWithAQueryIsReachedByDiscoveryOrByHand(t *testing.T) {
	t.Parallel()
	oauth := accountstest.New(t)
	byHand := accounts.Endpoints{AuthURL: oauth.URL + "/authorize", TokenURL: oauth.URL + "/token", Scopes: "a b"}
	for _, endpoints := range []accounts.Endpoints{{}, byHand} {
		w, server := newWorld(t), mcptest.New(t, oauth.Protect)
		access := Access{
			ClientID: accountstest.Client.ID, ClientSecret: accountstest.Client.Secret, Endpoints: endpoints,
		}
		w.add(Draft{ID: "notes", URL: server.URL + "?tools=all", Auth: AuthOAuth, Access: access})
		oauth.Connect(t, w.config.Accounts, admin, "notes")
		w.refresh()
		assert.Equal(t, "tools=all", server.Received("tools/list")[0].HTTP.URL.RawQuery)
		stored, err := w.config.Accounts.Endpoints(t.Context(), "notes")
		require.NoError(t, err)
		assert.Equal(t, endpoints, stored)

		access.Endpoints = accounts.Endpoints{AuthURL: "javascript:alert(1)", TokenURL: byHand.TokenURL}
		_, err = w.SetAccess(t.Context(), admin, "notes", access)
		assert.ErrorContains(t, err, "Give both")
	}
}
