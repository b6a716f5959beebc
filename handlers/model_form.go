package handlers

import (
	"cmp"
	"fmt"

	"openbot/gateway/coworkers/builtin"
	"openbot/views"
)

// ModelFormOf fills in the model form from the setting in use.
func ModelFormOf(setting builtin.Setting) views.ModelForm {
	form := views.ModelForm{Provider: setting.Provider, BaseURL: setting.BaseURL, Stored: setting.Stored}
	for _, p := range builtin.Providers {
		form.Providers = append(form.Providers, views.ModelProvider{
			ID: p.ID, Name: p.Name, BaseURL: cmp.Or(p.BaseURL, p.Example), Hint: p.Hint, NeedsKey: p.NeedsKey,
		})
		if p.ID != setting.Provider {
			continue
		}
		if p.BaseURL == setting.BaseURL {
			form.BaseURL = ""
		}
		if setting.Ready {
			form.Model = setting.Model
			form.InUse = fmt.Sprintf("%s, from %s at %s", setting.Model, p.Name, setting.BaseURL)
			if setting.Granted {
				form.InUse += ", with an OAuth grant"
			}
		}
	}
	return form
}
