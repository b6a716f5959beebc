package chat

import (
	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/channels"
	"openbot/handlers"
)

// GivenFiles serves the files that coworkers have given, to the members of their channels.
type GivenFiles struct {
	Channels *channels.Service
}

// Routes registers the group.
func (h GivenFiles) Routes(r *handlers.Router) {
	r.SignedIn.GET("/given/:given/download", h.download)
	r.SignedIn.POST("/given/:given/remove", h.remove)
}

func (h GivenFiles) download(c echo.Context) error { return handlers.SendGivenFile(c, h.Channels) }

func (h GivenFiles) remove(c echo.Context) error {
	file, err := h.Channels.RemoveGiven(ctx(c), person(c).ID, c.Param("given"))
	if err != nil {
		return err
	}
	back := "/"
	if file.ChannelID != nil {
		back = "/channel/" + *file.ChannelID
	}
	return handlers.Redirect(c, back, "Removed "+channels.Shorten(file.Name, 80)+".")
}
