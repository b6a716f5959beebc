package admin

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/speech"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

const speechPath = "/admin/speech"

// Speech serves the choice of the endpoint that transcribes dictation and voice notes.
type Speech struct{ Speech *speech.Service }

// Routes registers the group.
func (h Speech) Routes(r *handlers.Router) {
	r.Admin.GET(speechPath, h.show)
	r.Admin.POST(speechPath, h.save)
	r.Admin.POST(speechPath+"/clear", h.clear)
}

func (h Speech) show(c echo.Context) error {
	current := h.Speech.Current()
	page := pages.SpeechPage{BaseURL: current.BaseURL, Model: current.Model, Ready: h.Speech.Ready()}
	frame := views.Page{Title: "Speech", Narrow: true, Scripts: []string{"dictation.js"}}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Speech(page))
}

func (h Speech) save(c echo.Context) error {
	typed := speech.Endpoint{BaseURL: c.FormValue("baseUrl"), Model: c.FormValue("model"), Key: c.FormValue("key")}
	if err := h.Speech.Choose(ctx(c), person(c).ID, typed); err != nil {
		return err
	}
	return handlers.Redirect(c, speechPath, "The service transcribed a trial recording, and is now in use.")
}

func (h Speech) clear(c echo.Context) error {
	if err := h.Speech.Clear(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Redirect(c, speechPath, "Speech is switched off, and the key is erased.")
}
