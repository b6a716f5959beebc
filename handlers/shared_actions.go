package handlers

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/pause"
	"openbot/handlers/auth/idp"
	"openbot/views"
)

// RegisterProvider keeps its caller signed in: the first provider ends every link, so they get a new kind of sign-in.
func RegisterProvider(c echo.Context, draft idp.Draft) (id, token string, err error) {
	config := routerOf(c).config
	first := !config.Sessions.HasProviders() && !config.Sessions.ByAPIToken(c.Request())
	saved, err := config.Providers.Register(ctx(c), person(c), draft)
	if err == nil && first {
		token, err = config.Sessions.Start(c.Response(), c.Request(), person(c).ID, "")
	}
	return saved.ID, token, err
}

// ReadPause reads a pause from the given fields, the query and the form. An empty scope
// means everything, so a misspelt field is refused and not passed over.
func ReadPause(c echo.Context, fields map[string]string) (scope pause.Scope, reason string, err error) {
	for _, values := range []url.Values{c.QueryParams(), c.Request().PostForm} {
		for name := range values {
			fields[name] = values.Get(name)
		}
	}
	for name := range fields {
		if !slices.Contains([]string{"bot", "person", "reason"}, name) {
			return scope, "", fault.New(fault.Invalid, "A pause takes bot, person and reason, not %.40q.", name)
		}
	}
	return pause.Scope{Coworker: fields["bot"], Person: fields["person"]}, fields["reason"], nil
}

func ModelFormOf(setting builtin.Setting) views.ModelForm {
	form := views.ModelForm{Provider: setting.Provider, BaseURL: setting.BaseURL, Stored: setting.Stored}
	for _, p := range builtin.Providers {
		form.Providers = append(form.Providers, views.ModelProvider{ID: p.ID, Name: p.Name, BaseURL: p.BaseURL, NeedsKey: p.NeedsKey})
		if p.ID != setting.Provider {
			continue
		}
		if p.BaseURL == setting.BaseURL {
			form.BaseURL = ""
		}
		if setting.Ready {
			form.Model, form.InUse = setting.Model, fmt.Sprintf("%s, from %s at %s", setting.Model, p.Name, setting.BaseURL)
			if setting.Granted {
				form.InUse += ", with an OAuth grant"
			}
		}
	}
	return form
}
