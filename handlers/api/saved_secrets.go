package api

import (
	"openbot/db"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/apikeys"
	"openbot/handlers"
)

// Logins serves a person's saved logins, which can be written and never read.
type Logins struct{ Logins *desktop.Logins }

func (h Logins) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.SignedIn, h.list, operation{ID: "listLogins", Route: "GET /api/logins", Summary: "List your saved logins"})
	add(r, r.SignedIn, h.save, operation{
		ID: "saveLogin", Route: "POST /api/logins", Status: 201, Summary: "Save a login, which can never be read back",
		Example: `{"site": "https://shop.example", "username": "desk", "password": "correct horse battery",
			"bots": ["risk-analyst"]}`,
	})
	add(r, r.SignedIn, h.grant, operation{
		ID: "grantLogin", Route: "PUT /api/logins/{id}/bots", Summary: "Choose which coworkers may use a login",
		Example: `{"bots": ["risk-analyst"]}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteLogin", Route: "DELETE /api/logins/{id}", Summary: "Delete a saved login",
	})
}

type loginList struct {
	Logins []login `json:"logins"`
}

type login struct {
	ID        string   `json:"id"`
	Site      string   `json:"site"`
	Label     string   `json:"label"`
	HasTOTP   bool     `json:"hasTotp"`
	Coworkers []string `json:"bots"`
}

func (h Logins) list(r request, _ none) (loginList, error) {
	logins, err := h.Logins.List(r, r.person)
	return loginList{handlers.Map(logins, func(l db.LoginListRow) login {
		return login{ID: l.ID, Site: l.Origin, Label: l.Label, HasTOTP: l.HasTOTP, Coworkers: listed(l.Coworkers)}
	})}, err
}

type newLogin struct {
	Site      string   `json:"site" doc:"Any address on the site."`
	Username  string   `json:"username,omitempty"`
	Password  string   `json:"password"`
	TOTP      string   `json:"totp,omitempty" doc:"A base32 seed or an otpauth:// address."`
	Label     string   `json:"label,omitempty" doc:"Tells several logins for a site apart."`
	Coworkers []string `json:"bots,omitempty" doc:"Those that may use it."`
}

func (h Logins) save(r request, in newLogin) (created, error) {
	id, err := h.Logins.Save(r, r.person, desktop.NewLogin{
		Site: in.Site, Label: in.Label, Username: in.Username, Password: in.Password, TOTP: in.TOTP,
		Coworkers: in.Coworkers,
	})
	return created{id}, err
}

type loginUsers struct {
	Coworkers []string `json:"bots"`
}

func (h Logins) grant(r request, in loginUsers) (none, error) {
	return none{}, h.Logins.Grant(r, r.person, r.param("id"), in.Coworkers)
}

func (h Logins) delete(r request, _ none) (none, error) {
	return none{}, h.Logins.Delete(r, r.person, r.param("id"))
}

// Keys serves the API keys that a person has saved for commands, which can be written and never read.
type Keys struct{ Keys *apikeys.Service }

func (h Keys) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.SignedIn, h.list, operation{
		ID: "listApiKeys", Route: "GET /api/api-keys", Summary: "List the API keys that you have saved for commands",
	})
	add(r, r.SignedIn, h.save, operation{
		ID: "saveApiKey", Route: "POST /api/api-keys", Status: 201,
		Summary: "Save an API key for a host, which can never be read back",
		Example: `{"host": "api.shop.example", "variable": "SHOP_API_KEY", "key": "an-example-key",
			"bots": ["risk-analyst"]}`,
	})
	add(r, r.SignedIn, h.grant, operation{
		ID: "grantApiKey", Route: "PUT /api/api-keys/{id}/bots", Summary: "Choose which coworkers may use an API key",
		Example: `{"bots": ["risk-analyst"]}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteApiKey", Route: "DELETE /api/api-keys/{id}", Summary: "Delete a saved API key",
	})
}

type apiKeyList struct {
	Keys []apiKey `json:"apiKeys"`
}

type apiKey struct {
	ID        string   `json:"id"`
	Host      string   `json:"host"`
	Variable  string   `json:"variable"`
	Coworkers []string `json:"bots"`
}

func (h Keys) list(r request, _ none) (apiKeyList, error) {
	keys, err := h.Keys.List(r, r.person)
	return apiKeyList{handlers.Map(keys, func(k db.APIKey) apiKey {
		return apiKey{ID: k.CredentialID, Host: k.Host, Variable: k.Variable, Coworkers: listed(k.Coworkers)}
	})}, err
}

type newAPIKey struct {
	Host      string   `json:"host" doc:"The one host that gets the key, with its port if that is not 443."`
	Variable  string   `json:"variable" doc:"The variable in which commands find its placeholder."`
	Key       string   `json:"key"`
	Coworkers []string `json:"bots,omitempty" doc:"Those that may use it."`
}

func (h Keys) save(r request, in newAPIKey) (created, error) {
	id, err := h.Keys.Save(r, r.person, apikeys.Draft{
		Host: in.Host, Variable: in.Variable, Value: in.Key, Coworkers: in.Coworkers,
	})
	return created{id}, err
}

type apiKeyUsers struct {
	Coworkers []string `json:"bots"`
}

func (h Keys) grant(r request, in apiKeyUsers) (none, error) {
	return none{}, h.Keys.Grant(r, r.person, r.param("id"), in.Coworkers)
}

func (h Keys) delete(r request, _ none) (none, error) {
	return none{}, h.Keys.Delete(r, r.person, r.param("id"))
}
