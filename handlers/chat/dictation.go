package chat

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/speech"
	"openbot/handlers"
	"openbot/views"
)

// Dictation turns what is spoken into the message box into text.
type Dictation struct {
	Speech *speech.Service
	Intake handlers.Intake
}

// Routes registers the group.
func (h Dictation) Routes(r *handlers.Router) {
	r.SignedIn.Limit(speech.MaxAudio).POST("/dictation", h.Intake.Before(h.transcribe))
	r.AddToShell(handlers.ShellPart{
		Fill: func(_ context.Context, shell *views.Shell) error {
			shell.Dictation = h.Speech.Ready()
			return nil
		},
		Changes: func(context.Context) handlers.Signals { return nil },
	})
}

func (h Dictation) transcribe(c echo.Context) error {
	text, err := h.Speech.Transcribe(ctx(c), "dictation.wav", c.Request().Body)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Text string `json:"text"`
	}{text})
}
