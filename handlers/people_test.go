package handlers_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/gatewaytest"
	"openbot/gateway/people/directory"
	"openbot/handlers/admin"
	"openbot/handlers/api"
	"openbot/handlers/handlertest"
)

// crowd serves the list of a thousand people, two of whom are the site's callers.
func crowd(t testing.TB) *handlertest.Site {
	g := gatewaytest.New(t, dbtest.New(t))
	_, err := g.Store.Pool.Exec(t.Context(), `INSERT INTO people (id, email, name, role, groups)
		SELECT n, n || '@example.test', $1, 'user', ARRAY[$1] FROM generate_series(1, 998) n`, markup)
	require.NoError(t, err)
	people := &directory.Directory{Store: g.Store, Audit: g.Audit, Pauses: g.Pauses}
	return handlertest.New(t, g.Store, admin.People{Directory: people}, api.Resources{api.People{Directory: people}})
}

func TestPeopleAreListedInPagesAndAsText(t *testing.T) {
	site := crowd(t)
	seen := map[any]bool{}
	for cursor := " "; cursor != ""; {
		page := site.Admin.Get("/api/admin/people?cursor=" + url.QueryEscape(cursor)).JSON()
		for _, person := range page["people"].([]any) {
			seen[person.(map[string]any)["id"]] = true
		}
		cursor, _ = page["nextCursor"].(string)
	}
	assert.Len(t, seen, 1000)
	assert.Len(t, site.Admin.Get("/api/admin/people?q=998@EX").JSON()["people"], 1)
	assert.Len(t, site.Admin.Get("/api/admin/people?q=%C3%89x.ample+998").JSON()["people"], 1)
	assert.Empty(t, site.Admin.Get("/api/admin/people?q=%3F").JSON()["people"])
	invited := site.Admin.Post("/admin/people", url.Values{"email": {"ann@elsewhere.test"}})
	assert.Contains(t, invited.Header.Get("Set-Cookie"), "nobody+at+elsewhere.test+can+sign+in")
	assert.Contains(t, site.Admin.Get("/admin/people?q=ann+elsewhere").Body, "No provider for this address")
	page := site.Admin.Get("/admin/people").Body
	assert.Contains(t, page, "&lt;img src=x")
	assert.NotContains(t, page, "<img src=x")
}

func TestARoleHoldsAtOnceAndAFailedFormKeepsItsInput(t *testing.T) {
	site := crowd(t)
	assert.Equal(t, http.StatusForbidden, site.User.Get("/admin/people").Status)
	site.Admin.Post("/admin/people/user/role", url.Values{"role": {"admin"}})
	browser := site.User.With("Accept", "text/html").With("Referer", site.URL+"/admin/people")
	refused := browser.Post("/admin/allowed-domains", url.Values{"domains": {"example.test, gmail.com"}})
	assert.Equal(t, http.StatusBadRequest, refused.Status)
	assert.Contains(t, refused.Body, ">example.test, gmail.com</textarea>")
	for sent, kept := range map[string][]any{
		`["@Example.test", "bücher.test"]`: {"example.test", "xn--bcher-kva.test"}, `[]`: {},
	} {
		assert.Equal(t, http.StatusNoContent,
			site.User.Do("PUT", "/api/admin/allowed-domains", `{"domains": `+sent+`}`).Status)
		assert.Equal(t, kept, site.User.Get("/api/admin/people").JSON()["allowedDomains"])
	}
}

func BenchmarkPeoplePage(b *testing.B) {
	site := crowd(b)
	for b.Loop() {
		site.Admin.Get("/admin/people")
	}
}
