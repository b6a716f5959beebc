package handlers_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/handlers"
	"openbot/handlers/api"
	"openbot/handlers/auth"
	"openbot/handlers/handlertest"
	"openbot/static"
)

func TestALinkSignsInUntilSignOutOrExpiry(t *testing.T) {
	store := dbtest.New(t)
	site := handlertest.New(t, store)
	token, link, err := auth.NewLink(t.Context(), store, db.LocalAdmin)
	require.NoError(t, err)
	assert.Contains(t, site.Nobody.Get("/sign").Body, "openbot login")
	assert.Equal(t, http.StatusUnauthorized, site.Nobody.Get(link+"x").Status)

	cookie, err := http.ParseSetCookie(site.Nobody.Get(link).Header.Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, "/", site.Nobody.Post("/sign", url.Values{
		"token": {" " + site.URL + link + "\n"},
	}).Header.Get("Location"))

	var stored string
	require.NoError(t,
		store.Pool.QueryRow(t.Context(),
			`SELECT string_agg(encode(token_hash, 'escape'), ' ') FROM sessions`).Scan(&stored))
	assert.NotContains(t, stored, token)

	program := site.Nobody.With("Accept", "application/json")
	browser := program.With("Cookie", cookie.Name+"="+cookie.Value)
	bearer := program.With("Authorization", "bearer "+token)
	assert.Equal(t, http.StatusOK, browser.Get("/live/inbox").Status)
	assert.Equal(t, http.StatusOK, bearer.Get("/live/inbox").Status)
	assert.Equal(t, "/sign", browser.Post("/sign/out", nil).Header.Get("Location"))
	assert.Equal(t, http.StatusUnauthorized, browser.Get("/live/inbox").Status)
	assert.Equal(t, http.StatusUnauthorized, bearer.Get("/live/inbox").Status)

	_, err = store.Pool.Exec(t.Context(), `UPDATE sessions SET expires_at = now()`)
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, site.Admin.With("Accept", "text/event-stream").Get("/live").Status)
}

func answerOf(h http.Handler, method, address string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, address, nil)
	answer := httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	h.ServeHTTP(answer, request)
	return answer
}

func TestTwoDeploymentsOnOneHostKeepTheirOwnCookies(t *testing.T) {
	store := dbtest.New(t)
	_, link, err := auth.NewLink(t.Context(), store, db.LocalAdmin)
	require.NoError(t, err)
	name := func(deployment string) string {
		router := handlers.New(handlers.Config{Sessions: auth.New(auth.Config{Store: store, Deployment: deployment})})
		return answerOf(router, "GET", link).Result().Cookies()[0].Name
	}
	assert.NotEqual(t, name("one"), name("other"))
}

func TestForeignOriginsAndHostsAreRefused(t *testing.T) {
	sessions := auth.New(auth.Config{Store: dbtest.New(t), Open: true, Origins: []string{"https://bots.example/"}})
	router := handlers.New(handlers.Config{Sessions: sessions})
	for origin, status := range map[string]int{
		"": 200, "http://localhost:4000": 200, "https://bots.example": 200,
		"http://localhost:4001": 403, "https://bots.example.other.example": 403, "http://bots.example": 403,
		"null": 403,
	} {
		assert.Equal(t, status, answerOf(router, "GET", "http://localhost:4000/live/inbox", "Origin", origin).Code,
			origin)
	}
	for host, status := range map[string]int{
		"127.0.0.1:4000": 200, "[::1]": 200, "LOCALHOST": 200, "other.example:4000": 403,
		"127.0.0.1.other.example": 403,
	} {
		assert.Equal(t, status, answerOf(router, "GET", "http://"+host+"/live/inbox").Code, host)
	}
	assert.Equal(t, http.StatusForbidden,
		answerOf(router, "POST", "http://localhost/sign/out", "Sec-Fetch-Site", "same-site").Code)
	assert.Equal(t, http.StatusOK,
		answerOf(router, "GET", "http://localhost/live/inbox", "Sec-Fetch-Site", "cross-site").Code,
		"a link from elsewhere opens")
}

func TestFilesAndTheThemeAreCachedByTheirContent(t *testing.T) {
	sessions := auth.New(auth.Config{Store: dbtest.New(t)})
	router := handlers.New(handlers.Config{Sessions: sessions, Product: "Acme", Theme: ".dark { --primary: red; }"})
	page := answerOf(router, "GET", "/sign").Body.String()
	assert.Contains(t, page, "Sign in to Acme")

	var served string
	for _, match := range regexp.MustCompile(`(?:src|href)="(/(?:static|theme)/[^"]+)"`).FindAllStringSubmatch(page,
		-1) {
		file := answerOf(router, "GET", match[1])
		assert.Equal(t, http.StatusOK, file.Code, match[1])
		assert.Contains(t, file.Header().Get("Cache-Control"), "immutable", match[1])
		served += file.Body.String()
	}
	assert.Contains(t, served, ":root.dark { --primary: red; }")
	assert.Less(t, strings.Index(served, "--sidebar-ring:"), strings.Index(served, ".composer {"))
	assert.Equal(t, "no-store", answerOf(router, "GET", "/static/older/app.css").Header().Get("Cache-Control"))
	assert.Equal(t, http.StatusNotFound, answerOf(router, "GET", static.URL("static.go")).Code)
}

func TestReadinessFollowsTheDatabase(t *testing.T) {
	store := dbtest.New(t)
	router := handlers.New(handlers.Config{Sessions: auth.New(auth.Config{Store: store})},
		api.Resources{api.Health{Store: store}})
	assert.Equal(t, http.StatusOK, answerOf(router, "GET", "/readyz").Code)
	store.Pool.Close()
	assert.Equal(t, http.StatusServiceUnavailable, answerOf(router, "GET", "/readyz").Code)
	assert.Equal(t, http.StatusOK, answerOf(router, "GET", "/healthz").Code)
}

func BenchmarkSignedInRequest(b *testing.B) {
	site := handlertest.New(b, dbtest.New(b))
	for b.Loop() {
		site.Admin.Get("/live/inbox")
	}
}
