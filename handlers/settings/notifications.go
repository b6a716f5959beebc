package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/people/notify"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

const notificationsPath = "/settings/notifications"

// Notifications serves how a person is told that something waits, and their devices.
type Notifications struct{ Notify *notify.Service }

// Routes registers the group.
func (h Notifications) Routes(r *handlers.Router) {
	r.SignedIn.GET(notificationsPath, h.show)
	r.SignedIn.POST(notificationsPath, h.choose)
	r.SignedIn.POST(notificationsPath+"/test", h.test)
	r.SignedIn.POST(notificationsPath+"/devices", h.addDevice)
	r.SignedIn.POST(notificationsPath+"/devices/:device/remove", h.removeDevice)
}

func (h Notifications) show(c echo.Context) (err error) {
	page := pages.NotificationsPage{PublicKey: h.Notify.PublicKey()}
	if page.Choice, err = h.Notify.Choice(ctx(c), person(c).ID); err != nil {
		return err
	}
	if page.Ways, err = h.Notify.Ways(ctx(c), person(c).ID); err != nil {
		return err
	}
	if page.Devices, err = h.Notify.Devices(ctx(c), person(c).ID); err != nil {
		return err
	}
	frame := views.Page{Title: "Notifications", Narrow: true, Scripts: []string{"push.js"}}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.Notifications(page))
}

func (h Notifications) choose(c echo.Context) error {
	typed := db.NotificationChoice{
		PersonID: person(c).ID, Way: c.FormValue("way"), OfTurns: c.FormValue("turns") != "",
		QuietFrom: c.FormValue("quietFrom"), QuietUntil: c.FormValue("quietUntil"),
	}
	if err := h.Notify.Choose(ctx(c), typed); err != nil {
		return err
	}
	return handlers.Redirect(c, notificationsPath, "Your choice is saved.")
}

func (h Notifications) test(c echo.Context) error {
	if err := h.Notify.Test(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Redirect(c, notificationsPath, "A test is on its way.")
}

func (h Notifications) addDevice(c echo.Context) error {
	if err := h.Notify.AddDevice(ctx(c), person(c).ID, c.FormValue("name"), c.FormValue("subscription")); err != nil {
		return err
	}
	return handlers.Redirect(c, notificationsPath, "This device is added, and a trial notification is on its way.")
}

func (h Notifications) removeDevice(c echo.Context) error {
	if err := h.Notify.RemoveDevice(ctx(c), person(c).ID, c.Param("device")); err != nil {
		return err
	}
	return handlers.Redirect(c, notificationsPath, "The device is removed.")
}
