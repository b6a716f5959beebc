package settings

import (
	"github.com/labstack/echo/v4"

	"openbot/gateway/coworkers/chatapps/mail"
	"openbot/handlers"
)

// mailbox returns the deployment's mail address, or "" if mail is not set up.
func (h Routines) mailbox(c echo.Context) (string, error) {
	if h.ChatApps == nil || !h.ChatApps.IsSetUp(mail.Name) {
		return "", nil
	}
	status, err := h.ChatApps.Status(ctx(c), mail.Name)
	return status.Settings[mail.AddressField], err
}

func (h Routines) takeMail(on bool, notice string) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := h.Routines.TakeMail(ctx(c), person(c).ID, c.Param("id"), on); err != nil {
			return err
		}
		return handlers.Redirect(c, routinePath(c), notice)
	}
}
