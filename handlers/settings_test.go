package handlers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/scripted/modeltest"
)

func TestTheModelIsListedTestedAndStored(t *testing.T) {
	p := newProduct(t)
	assert.Contains(t, p.Admin.Get("/").Body, "Connect a model")
	assert.Contains(t, p.User.Get("/").Body, "until an administrator connects a model")

	form := url.Values{
		"provider": {"compatible"}, "baseUrl": {modeltest.Start(t, "the-right-key")}, "key": {"the-wrong-key"},
		"model": {modeltest.Model},
	}
	refused := p.Admin.Post("/admin/model", form)
	assert.GreaterOrEqual(t, refused.Status, http.StatusBadRequest)
	assert.Contains(t, refused.Body, `value="`+form.Get("baseUrl"))
	assert.NotContains(t, refused.Body, "the-wrong-key")
	assert.Equal(t, false, p.Admin.Get("/api/admin/model").JSON()["ready"])

	form.Set("key", "the-right-key")
	form.Set("do", "list")
	assert.Contains(t, byHTMX(p.Admin).Post("/admin/model", form).Body, "<option selected>"+modeltest.Model)
	form.Set("do", "save")
	assert.Equal(t, "/", byHTMX(p.Admin).Post("/admin/model", form).Header.Get("HX-Redirect"))
	assert.NotContains(t, p.Admin.Get("/admin/model").Body+p.Admin.Get("/api/admin/model").Body, "the-right-key")

	home := p.User.Get("/").Body
	assert.Contains(t, home, `<option value="inside">`)
	assert.NotContains(t, home, "connects a model")
	assert.Equal(t, http.StatusBadRequest, p.Admin.Do("PUT", "/api/admin/model", `{"provider": "nobody"}`).Status)
}

func TestAChannelChoosesAmongTheOtherModels(t *testing.T) {
	p := newProduct(t)
	p.Admin.Post("/admin/model", url.Values{
		"provider": {"compatible"}, "baseUrl": {modeltest.Start(t, "")}, "model": {modeltest.Model}, "do": {"add"},
	})
	p.Admin.Post("/admin/model/others", url.Values{"model": {modeltest.Model}, "backup": {"true"}})
	assert.Contains(t, p.Admin.Get("/admin/model").Body, "Stop using as backup")

	channel := p.begin(p.User, "")
	api := strings.Replace(channel, "/channel/", "/api/channels/", 1)
	assert.Equal(t, http.StatusBadRequest, p.User.Do("PATCH", api, `{"model": "dearer"}`).Status)
	p.User.Post(channel+"/details", url.Values{"model": {modeltest.Model}})
	assert.Contains(t, p.User.Get(channel+"/details").Body, "<option selected>"+modeltest.Model)

	p.Admin.Post("/admin/model/others", url.Values{"model": {modeltest.Model}, "do": {"remove"}})
	assert.Nil(t, p.User.Get(api).JSON()["model"])
}

func TestCredentialsAreWriteOnly(t *testing.T) {
	p := newProduct(t)
	const api = "/api/admin/credentials"
	created := p.Admin.Do("POST", api,
		`{"kind": "mcp", "provider": "wiki", "keyId": "main", "plaintext": "first-secret"}`)
	require.Equal(t, http.StatusCreated, created.Status)
	id := fmt.Sprint("/", created.JSON()["id"])
	assert.Equal(t, http.StatusBadRequest,
		p.Admin.Do("POST", api, `{"kind": "login", "provider": "a", "keyId": "b", "plaintext": "c"}`).Status)

	clash := p.from(p.Admin, "/admin/credentials").Post("/admin/credentials", url.Values{
		"kind": {"mcp"}, "provider": {"wiki"}, "keyId": {"main"}, "plaintext": {"other-secret"},
	})
	assert.Equal(t, http.StatusConflict, clash.Status)
	assert.Contains(t, clash.Body, `value="wiki"`)
	rotated := p.Admin.Do("POST", api+id+"/rotate", `{"plaintext": "second-secret"}`)
	p.Admin.Post("/admin/credentials"+id+"/rotate", url.Values{"plaintext": {"third-secret"}})
	secret, err := p.gateway.Vault.Secret(t.Context(), "mcp", "wiki", "main")
	require.NoError(t, err)
	assert.Equal(t, "third-secret", secret)
	assert.NotContains(t,
		created.Body+clash.Body+rotated.Body+p.Admin.Get(api).Body+p.Admin.Get("/admin/credentials").Body, "-secret")

	assert.Equal(t, http.StatusNoContent, p.Admin.Do("DELETE", api+id, "").Status)
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("DELETE", api+id, "").Status)
}

func TestLoginsAreWriteOnlyAndEachPersonsOwn(t *testing.T) {
	p := newProduct(t)
	form := url.Values{
		"site": {"Example.com/signin"}, "username": {"kept-name"}, "password": {"kept-password"}, "totp": {"123456"},
		"bots": {"demo"},
	}
	mistake := p.User.Post("/settings/logins", form)
	assert.Equal(t, http.StatusBadRequest, mistake.Status)
	assert.Contains(t, mistake.Body, `value="demo" checked`)
	assert.NotContains(t, mistake.Body, "kept-password")

	form.Set("totp", "jbsw y3dp ehpk 3pxp")
	require.Equal(t, http.StatusSeeOther, p.User.Post("/settings/logins", form).Status)
	login := func() map[string]any { return p.User.Get("/api/logins").JSON()["logins"].([]any)[0].(map[string]any) }
	assert.Subset(t, login(), map[string]any{"site": "https://example.com", "hasTotp": true, "bots": []any{"demo"}})
	assert.NotRegexp(t, "(?i)kept-|jbsw", p.User.Get("/settings/logins").Body+p.User.Get("/api/logins").Body)

	path := fmt.Sprint("/logins/", login()["id"])
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("PUT", "/api"+path+"/bots", `{"bots": ["inside"]}`).Status)
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("DELETE", "/api"+path, "").Status)
	p.User.Post("/settings"+path+"/bots", nil)
	assert.Empty(t, login()["bots"])
	p.User.Post("/settings"+path+"/delete", nil)
	assert.JSONEq(t, `{"logins": []}`, p.User.Get("/api/logins").Body)
}

func TestPausesStartAndEndByTheirScope(t *testing.T) {
	p := newProduct(t)
	require.Equal(t, http.StatusCreated, p.Admin.Do("POST", "/api/pauses", "").Status)
	require.Equal(t, http.StatusCreated,
		p.Admin.Do("POST", "/api/pauses", `{"person": "user@example.test", "reason": "Left"}`).Status)
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("POST", "/api/pauses", `{"bot": "nobody"}`).Status)
	assert.Equal(t, http.StatusForbidden, p.User.Do("POST", "/api/bots/demo/tools/computer_list_files", "").Status)
	assert.Contains(t, p.Admin.Get("/admin").Body, "All work for user@example.test is paused.")

	assert.Equal(t, http.StatusBadRequest, p.Admin.Do("DELETE", "/api/pauses?personId=user", "").Status)
	assert.Len(t, p.Admin.Get("/api/pauses").JSON()["pauses"], 2,
		"a misspelt scope does not lift the pause of everything")
	assert.Equal(t, http.StatusNoContent, p.Admin.Do("DELETE", "/api/pauses?person=user", "").Status)
	assert.Contains(t, p.User.Get("/inbox").Body, "All work is paused.")
	p.Admin.Post("/admin/pauses/end", url.Values{"bot": {""}, "person": {""}})
	assert.JSONEq(t, `{"pauses": []}`, p.Admin.Get("/api/pauses").Body)
}

func TestACoworkerCanBeGivenTheFullBrowser(t *testing.T) {
	p := newProduct(t)
	p.exec(`UPDATE bots SET shared_computer = true`)
	p.Admin.Post("/admin/computers/demo/browser", url.Values{"browser": {"full"}})
	coworker, err := p.callers.Roster.Get(t.Context(), "user", "demo")
	require.NoError(t, err)
	assert.True(t, coworker.FullBrowser)
	assert.True(t, coworker.SharedComputer)
}

func TestAPIKeysAreWriteOnlyAndEachPersonsOwn(t *testing.T) {
	p := newProduct(t)
	form := func(host, variable, key string) url.Values {
		return url.Values{"host": {host}, "variable": {variable}, "key": {key}, "bots": {"demo", "nobody"}}
	}
	for problem, bad := range map[string]url.Values{
		"only over https":   form("http://api.example.com", "SHOP_KEY", "kept-from-all"),
		"not an exact host": form("*.example.com", "SHOP_KEY", "kept-from-all"),
		"capitals":          form("api.example.com", "shop key", "kept-from-all"),
		"needs PATH":        form("api.example.com", "PATH", "kept-from-all"),
		"needs HTTPS_PROXY": form("api.example.com", "HTTPS_PROXY", "kept-from-all"),
		"the key alone":     form("api.example.com", "SHOP_KEY", "Bearer kept-from-all"),
		"between 8":         form("api.example.com", "SHOP_KEY", "kept-"),
	} {
		mistake := p.from(p.User, "/settings/api-keys").Post("/settings/api-keys", bad)
		assert.Equal(t, http.StatusBadRequest, mistake.Status, problem)
		assert.Contains(t, mistake.Body, problem)
		assert.Contains(t, mistake.Body, bad.Get("host"))
		assert.NotContains(t, mistake.Body, "kept-")
	}
	good := form(" https://API.example.com:443/v1 ", "$SHOP_KEY", "kept-from-all\n")
	require.Equal(t, http.StatusSeeOther, p.User.Post("/settings/api-keys", good).Status)
	again := `{"host": "other.example.com", "variable": "SHOP_KEY", "key": "kept-as-well"}`
	assert.Equal(t, http.StatusConflict, p.User.Do("POST", "/api/api-keys", again).Status)
	key := func() map[string]any {
		return p.User.Get("/api/api-keys").JSON()["apiKeys"].([]any)[0].(map[string]any)
	}
	assert.Subset(t, key(), map[string]any{"host": "api.example.com", "variable": "SHOP_KEY", "bots": []any{"demo"}})
	assert.NotContains(t, p.User.Get("/settings/api-keys").Body+p.User.Get("/api/api-keys").Body, "kept-")

	path := fmt.Sprint("/api/api-keys/", key()["id"])
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("PUT", path+"/bots", `{"bots": []}`).Status)
	assert.Equal(t, http.StatusNotFound, p.Admin.Do("DELETE", path, "").Status)
	p.User.Do("PUT", path+"/bots", `{"bots": []}`)
	assert.Empty(t, key()["bots"])
	p.User.Do("DELETE", path, "")
	assert.JSONEq(t, `{"apiKeys": []}`, p.User.Get("/api/api-keys").Body)
}

func TestAnAdministratorExemptsAHost(t *testing.T) {
	const path = "/admin/boundaries/exempt-hosts"
	p := newProduct(t)
	host := url.Values{"host": {"Git.example.com:22"}}
	assert.Equal(t, http.StatusForbidden, p.User.Post(path, host).Status)
	assert.Equal(t, http.StatusBadRequest, p.Admin.Post(path, url.Values{"host": {"*.example.com"}}).Status)
	p.Admin.Post(path, host)
	assert.Contains(t, p.Admin.Get(path).Body, "Revoke the exemption of git.example.com:22?")
	p.Admin.Post(path+"/revoke", host)
	assert.Contains(t, p.Admin.Get(path).Body, "No hosts are exempt")
	assert.Equal(t, http.StatusNotFound, p.Admin.Post(path+"/revoke", host).Status)
}
