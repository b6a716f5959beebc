package scim_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/directory"
	"openbot/handlers/auth"
	"openbot/handlers/auth/scim"
	"openbot/handlers/handlertest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const scimUsers = "/scim/v2/Users"

// provisioner is a company's directory.
type provisioner struct {
	handlertest.Client
	t          *testing.T
	url, token string
	people     *directory.Directory
}

func newProvisioner(t *testing.T) provisioner {
	g := gatewaytest.New(t, dbtest.New(t))
	people := &directory.Directory{
		Store: g.Store, Audit: g.Audit, Vault: g.Vault, Pauses: g.Pauses,
		Evict: func(context.Context, string, db.Person) error { return nil },
	}
	tokens := auth.Tokens{Store: g.Store, Audit: g.Audit}
	site := handlertest.New(t, g.Store, scim.Server{Directory: people, Tokens: tokens})
	require.Equal(t, http.StatusUnauthorized, site.Nobody.Get(scimUsers).Status)
	token, err := tokens.IssueSCIM(t.Context(), db.LocalAdmin)
	require.NoError(t, err)
	return provisioner{
		site.Nobody.With("Authorization", "Bearer "+token).With("Content-Type", "application/scim+json"),
		t, site.URL, token, people,
	}
}

func (p provisioner) send(status int, method, path, body string) map[string]any {
	p.t.Helper()
	answer := p.Do(method, scimUsers+path, body)
	require.Equal(p.t, status, answer.Status, "%s: %s", body, answer.Body)
	assert.Equal(p.t, "application/scim+json", answer.Header.Get("Content-Type"))
	return answer.JSON()
}

func (p provisioner) matches(filter string) any {
	return p.send(200, "GET", "?filter="+url.QueryEscape(filter), "")["totalResults"]
}

func (p provisioner) person(path string) db.Person {
	person, err := p.people.Store.PersonGet(p.t.Context(), path[1:])
	require.NoError(p.t, err)
	return person
}

func TestAsOktaSpeaksIt(t *testing.T) {
	p := newProvisioner(t)
	const user = `{"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": "New@example.test",
		"name": {"givenName": "New", "familyName": "Hire"},
		"emails": [{"primary": true, "value": "New@example.test", "type": "work"}],
		"externalId": "00u1", "groups": [], "password": "generated", "active": true}`
	assert.EqualValues(t, 0, p.matches(`userName eq "new@example.test"`))
	made := p.send(201, "POST", "", user)
	path := "/" + made["id"].(string)
	assert.NotContains(t, made, "password")
	assert.Equal(t, []string{"new@example.test", "New Hire"}, []string{p.person(path).Email, p.person(path).Name})
	assert.Equal(t, "uniqueness", p.send(409, "POST", "", user)["scimType"])
	assert.EqualValues(t, 1, p.matches(`userName eq "NEW@example.test"`))
	assert.EqualValues(t, 1, p.matches(`userName eq "user@example.test"`), "somebody who came before SCIM did")
	page := p.send(200, "GET", "?startIndex=2&count=5", "")
	assert.Equal(t, []any{2.0, 1.0, 2.0}, []any{page["totalResults"], page["itemsPerPage"], page["startIndex"]})

	assert.Equal(t, false,
		p.send(200, "PATCH", path, `{"Operations": [{"op": "replace", "value": {"active": false}}]}`)["active"])
	assert.NotNil(t, p.person(path).RemovedAt)
	assert.Equal(t, false, p.send(200, "PUT", path, `{"userName": "new@example.test"}`)["active"])
	assert.Equal(t, true, p.send(200, "PUT", path, user)["active"])

	_, err := p.people.Remove(t.Context(), db.LocalAdmin, path[1:])
	require.NoError(t, err)
	assert.Equal(t, false, p.send(200, "PUT", path, user)["active"],
		"an update does not undo an administrator's removal")
}

func TestAsEntraSpeaksIt(t *testing.T) {
	p := newProvisioner(t)
	const enterprise = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
	const user = `{"externalId": "0a21", "userName": "u123@tenant.test", "active": true, "emails": [{"primary": ` +
		`true, "type": "work", "value": "user@example.test"}], "roles": []}`
	assert.Equal(t, "user", p.send(201, "POST", "", user)["id"], "the person who has the address")
	changed := p.send(200, "PATCH", "/user", `{"Operations": [
		{"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "moved@example.test"},
		{"op": "Add", "path": "phoneNumbers[type eq \"mobile\"].value", "value": "1"},
		{"op": "Add", "path": "`+enterprise+`:department", "value": "Legal"},
		{"op": "replace", "value": {"name.givenName": "Moved", "name.familyName": "Over"}},
		{"op": "Remove", "path": "roles"}]}`)
	assert.Equal(t, map[string]any{"department": "Legal"}, changed[enterprise])
	assert.Equal(t, []any{map[string]any{"type": "mobile", "value": "1"}}, changed["phoneNumbers"])
	assert.NotContains(t, changed, "roles")
	assert.Equal(t, []string{"moved@example.test", "Moved Over"}, []string{
		p.person("/user").Email, p.person("/user").Name,
	})
	for _, filter := range []string{
		`externalId eq "0a21"`, `userName eq "u123@tenant.test"`,
		`emails[type eq "work"].value eq "moved@example.test"`,
	} {
		assert.EqualValues(t, 1, p.matches(filter), filter)
	}

	p.send(200, "PATCH", "/user", `{"Operations": [{"op": "Replace", "path": "active", "value": "False"}]}`)
	assert.NotNil(t, p.person("/user").RemovedAt)
	p.send(200, "PATCH", "/user", `{"Operations": [{"op": "Replace", "path": "active", "value": "True"}]}`)
	assert.Nil(t, p.person("/user").RemovedAt)
	assert.Equal(t, http.StatusNoContent, p.Do("DELETE", scimUsers+"/user", "").Status)
	assert.NotNil(t, p.person("/user").RemovedAt)
	p.send(404, "GET", "/user", "")
	assert.Equal(t, true, p.send(201, "POST", "", `{"userName": "moved@example.test"}`)["active"])
}

func TestRefusesWhatItCannotReadAndChangesNothing(t *testing.T) {
	p := newProvisioner(t)
	before := p.send(200, "GET", "/user", "")
	for _, body := range []string{
		`null`, `[]`, `{"userName": "no address"}`, `{"userName": "a@example.test", "active": {}}`,
		`{"userName": "a@example.test", "title": "\u0000"}`,
	} {
		p.send(400, "POST", "", body)
		p.send(400, "PUT", "/user", body)
	}
	for _, operation := range []string{
		`{"op": "move"}`, `{"op": "remove", "path": "userName"}`,
		`{"op": "add", "path": "a[b"}`, `{"op": "add", "value": 1}`,
	} {
		p.send(400, "PATCH", "/user",
			`{"Operations": [{"op": "replace", "path": "active", "value": false}, `+operation+`]}`)
	}
	assert.Equal(t, "invalidFilter", p.send(400, "GET", "?filter="+url.QueryEscape(`userName is "a"`), "")["scimType"])
	p.send(400, "GET", "?filter="+url.QueryEscape(`meta.lastModified gt "2020-01-01T00:00:00Z"`), "")
	p.send(404, "DELETE", "/"+db.LocalAdmin, "")
	assert.Equal(t, before, p.send(200, "GET", "/user", ""))
}

func TestFilters(t *testing.T) {
	p := newProvisioner(t)
	p.send(201, "POST", "", `{"userName": "CORP\\ada", "externalId": "1042", "emails": [{"value": "ada@example.test"}],
		"urn:ietf:params:scim:schemas:extension:enterprise:2.0:User": {"department": "Legal", "manager": "user"}}`)
	for filter, want := range map[string]int{
		`externalId eq 1042`:                                                                 1,
		`userName eq user@example.test`:                                                      1,
		`userName eq "corp\\ada" and externalId eq "1042"`:                                   1,
		`userName eq "corp\\ada" and externalId eq "1043"`:                                   0,
		`userName eq "corp\\ada" or id eq "user"`:                                            2,
		`emails.value ew "@EXAMPLE.test" and active eq true`:                                 2,
		`not (externalId pr)`:                                                                1,
		`name eq "ada"`:                                                                      0,
		`meta.created gt "2020-01-01T00:00:00Z"`:                                             2,
		`((((((((((((((((id eq "user"))))))))))))))))`:                                       1,
		`urn:ietf:params:scim:schemas:extension:enterprise:2.0:User:manager.value eq "user"`: 1,
	} {
		assert.EqualValues(t, want, p.matches(filter), filter)
	}
	found := p.send(200, "POST", "/.search", `{"filter": "externalId eq \"1042\"", "attributes": ["emails.value"]}`)
	user := found["Resources"].([]any)[0].(map[string]any)
	assert.Equal(t, []any{map[string]any{"value": "ada@example.test"}}, user["emails"])
	assert.NotContains(t, user, "userName")
}

func TestAnswersEveryAddressInItsOwnFormat(t *testing.T) {
	p := newProvisioner(t)
	for path, status := range map[string]int{"/Nothing": 404, "/Users/a/b": 404, "/Groups/a": 404, "/Groups": 200} {
		answer := p.Get(scim.Path + path)
		assert.Equal(t, status, answer.Status, path)
		assert.Equal(t, "application/scim+json", answer.Header.Get("Content-Type"), path)
		assert.Contains(t, answer.JSON(), "schemas", path)
	}
}

func TestDeactivatesWhateverElseEntraSendsWithIt(t *testing.T) {
	p := newProvisioner(t)
	const custom = `{"op": "Add", "path": "urn:ietf:params:scim:schemas:extension:Custom:2.0:User:tag", "value": "a"}`
	const role = `{"op": "Replace", "path": "roles[primary eq \"True\"].value", "value": "Reader"}`
	p.send(200, "PATCH", "/user", `{"Operations": [`+custom+`]}`)
	changed := p.send(200, "PATCH", "/user", `{"Operations": [`+custom+`, `+role+`, `+role+`,
		{"op": "Add", "path": "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User:manager", "value": "7"},
		{"op": "Replace", "path": "title", "value": null},
		{"op": "Replace", "value": {"id": "user", "active": "False"}}]}`)
	assert.Equal(t, []any{map[string]any{"primary": true, "value": "Reader"}}, changed["roles"])
	assert.NotNil(t, p.person("/user").RemovedAt)
}

func TestAnyPatchChangesTheUserOrIsRefused(t *testing.T) {
	p := newProvisioner(t)
	operation := rapid.Custom(func(t *rapid.T) string {
		const paths = `(urn:a:User:?)?(emails|NAME|active|userName|roles)?(\[type (eq|ne) ` +
			`(work|"a")\])?(\.value|\.givenName)?`
		values := []string{
			`null`, `"a@b.test"`, `false`, `[]`, `[1, null, {}]`, `{"value": "a@b.test"}`, `{"emails": 1}`,
		}
		return fmt.Sprintf(`{"op": %q, "path": %q, "value": %s}`,
			rapid.SampledFrom([]string{"Add", "replace", "remove"}).Draw(t, "op"),
			rapid.StringMatching(paths).Draw(t, "path"), rapid.SampledFrom(values).Draw(t, "value"))
	})
	rapid.Check(t, func(t *rapid.T) {
		operations := strings.Join(rapid.SliceOfN(operation, 1, 2).Draw(t, "operations"), ",")
		before := p.Get(scimUsers + "/user").Body
		answer := p.Do("PATCH", scimUsers+"/user", `{"Operations": [`+operations+`]}`)
		if answer.Status == http.StatusOK {
			require.Equal(t, answer.Body, p.Get(scimUsers+"/user").Body)
			return
		}
		require.Equal(t, http.StatusBadRequest, answer.Status, answer.Body)
		require.Equal(t, before, p.Get(scimUsers+"/user").Body)
	})
}
