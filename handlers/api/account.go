package api

import (
	"time"

	"github.com/danielgtaylor/huma/v2"

	"openbot/db"
	"openbot/gateway/people/directory"
	"openbot/handlers"
	"openbot/handlers/auth"
)

// Account serves what people set for themselves: preferences and API tokens.
type Account struct {
	Directory *directory.Directory
	Tokens    auth.Tokens
}

func (h Account) operations(r *registry) {
	r.tag = "Account"
	add(r, r.AnyRole, h.get, operation{ID: "getMe", Route: "GET /api/me", Summary: "Read your account"})
	add(r, r.AnyRole, h.change, operation{
		ID: "changeMe", Route: "PATCH /api/me", Summary: "Change your preferences",
		Body: preferencesChange{}, Example: `{"timezone": "Europe/Paris"}`,
	})
	add(r, r.AnyRole, h.tokens, operation{ID: "listTokens", Route: "GET /api/tokens", Summary: "List your API tokens"})
	add(r, r.AnyRole.Requiring(handlers.NotByAPIToken), h.createToken, operation{
		ID: "createToken", Route: "POST /api/tokens", Status: 201, Summary: "Make an API token",
		Example: `{"name": "Reports", "days": 30}`, Statuses: map[int]string{403: "An API token cannot make another."},
	})
	add(r, r.AnyRole, h.revokeToken, operation{
		ID: "revokeToken", Route: "DELETE /api/tokens/{token}", Summary: "Revoke an API token",
	})
}

type me struct {
	Person
	directory.Preferences
}

func meOf(p db.Person) me { return me{personOf(p), directory.PreferencesOf(p)} }

func (Account) get(r request, _ none) (me, error) { return meOf(r.person), nil }

type preferencesChange directory.Preferences

func (preferencesChange) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return asRequest(s)
}

func (h Account) change(r request, _ none) (me, error) {
	preferences := directory.PreferencesOf(r.person)
	if err := r.read(&preferences); err != nil {
		return me{}, err
	}
	changed, err := h.Directory.SetPreferences(r, r.person.ID, preferences)
	return meOf(changed), err
}

type tokenList struct {
	Tokens []token `json:"tokens"`
}

type token struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	CreatedAt time.Time  `json:"createdAt"`
	UsedAt    *time.Time `json:"usedAt"`
	ExpiresAt time.Time  `json:"expiresAt"`
}

func (h Account) tokens(r request, _ none) (tokenList, error) {
	rows, err := h.Tokens.Store.TokenList(r, r.person.ID)
	return tokenList{handlers.Map(rows, func(t db.TokenListRow) token {
		return token{ID: t.ID, Name: t.Label, CreatedAt: t.CreatedAt, UsedAt: t.UsedAt, ExpiresAt: t.ExpiresAt}
	})}, err
}

const defaultTokenDays = 90

type newToken struct {
	Name string `json:"name"`
	Days *int   `json:"days,omitempty" maximum:"365" doc:"90 by default."`
}

type createdToken struct {
	ID    string `json:"id"`
	Token string `json:"token" doc:"Shown only now."`
}

func (h Account) createToken(r request, in newToken) (createdToken, error) {
	days := defaultTokenDays
	if in.Days != nil {
		days = *in.Days
	}
	secret, id, err := h.Tokens.Create(r, r.person, in.Name, days)
	return createdToken{ID: id, Token: secret}, err
}

func (h Account) revokeToken(r request, _ none) (none, error) {
	return none{}, h.Tokens.Revoke(r, r.person.ID, r.param("token"))
}
