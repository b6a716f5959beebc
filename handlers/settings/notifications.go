package settings

import (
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
	r.SignedIn.GET(notificationsPath, func(c echo.Context) error { return h.show(c, nil, nil) })
	r.SignedIn.POST(notificationsPath, h.choose)
	r.SignedIn.POST(notificationsPath+"/test", h.test)
	r.SignedIn.POST(notificationsPath+"/devices", h.addDevice)
	r.SignedIn.POST(notificationsPath+"/devices/:device/remove", h.removeDevice)
}

// show answers with the page, and with what was typed and why it failed, if it did.
func (h Notifications) show(c echo.Context, typed *db.NotificationChoice, failure error) (err error) {
	page := pages.NotificationsPage{PublicKey: h.Notify.PublicKey()}
	if page.Choice, err = h.Notify.Choice(ctx(c), person(c).ID); err != nil {
		return err
	}
	if typed != nil {
		page.Choice = *typed
	}
	if page.Ways, err = h.Notify.Ways(ctx(c), person(c).ID); err != nil {
		return err
	}
	if page.Devices, err = h.Notify.Devices(ctx(c), person(c).ID); err != nil {
		return err
	}
	status, problem := handlers.Explain(c, failure)
	page.Problem = problem
	frame := views.Page{Title: "Notifications", Narrow: true, Scripts: []string{"push.js"}}
	return handlers.RenderPage(c, status, frame, pages.Notifications(page))
}

func (h Notifications) choose(c echo.Context) error {
	typed := db.NotificationChoice{
		PersonID: person(c).ID, Way: c.FormValue("way"), OfTurns: c.FormValue("turns") != "",
		QuietFrom: c.FormValue("quietFrom"), QuietUntil: c.FormValue("quietUntil"),
	}
	if err := h.Notify.Choose(ctx(c), typed); err != nil {
		return h.show(c, &typed, err)
	}
	return handlers.Redirect(c, notificationsPath, "Your choice is saved.")
}

func (h Notifications) test(c echo.Context) error {
	if err := h.Notify.Test(ctx(c), person(c).ID); err != nil {
		return h.show(c, nil, err)
	}
	return handlers.Redirect(c, notificationsPath, "A test is on its way.")
}

func (h Notifications) addDevice(c echo.Context) error {
	if err := h.Notify.AddDevice(ctx(c), person(c).ID, c.FormValue("name"), c.FormValue("subscription")); err != nil {
		return h.show(c, nil, err)
	}
	return handlers.Redirect(c, notificationsPath, "This device is added, and a trial notification is on its way.")
}

func (h Notifications) removeDevice(c echo.Context) error {
	if err := h.Notify.RemoveDevice(ctx(c), person(c).ID, c.Param("device")); err != nil {
		return err
	}
	return handlers.Redirect(c, notificationsPath, "The device is removed.")
}
