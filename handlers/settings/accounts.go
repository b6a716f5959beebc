package settings

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Accounts lets people connect their own accounts at outside services.
type Accounts struct {
	Accounts *accounts.Service
	MCP      *connectors.Service
}

// Routes registers the group.
func (h Accounts) Routes(r *handlers.Router) {
	r.SignedIn.GET(views.AccountsPath, h.list)
	r.SignedIn.GET(views.AccountPath(":key"), h.show)
	r.SignedIn.POST(views.AccountPath(":key")+"/connect", h.connect)
	r.SignedIn.POST(views.AccountPath(":key")+"/disconnect", h.disconnect)
	r.SignedIn.GET(accounts.CallbackPath, h.finish)
}

var accountsPage = views.Page{Title: "Connected accounts", Narrow: true}

func (h Accounts) list(c echo.Context) error { return h.listWith(c, http.StatusOK, "") }

func (h Accounts) listWith(c echo.Context, status int, problem string) error {
	list, err := h.Accounts.List(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, status, accountsPage, pages.Accounts(list, problem))
}

func (h Accounts) show(c echo.Context) error {
	account, err := h.Accounts.Get(ctx(c), person(c).ID, c.Param("key"))
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, accountsPage, pages.Account(account))
}

// connect leaves by way of a page, since the Content-Security-Policy stops a form's redirect to another site.
func (h Accounts) connect(c echo.Context) error {
	address, err := h.Accounts.Begin(ctx(c), person(c).ID, c.Param("key"))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Refresh", "0; url="+address)
	return handlers.RenderPage(c, http.StatusOK, accountsPage, pages.AccountLeaving(address))
}

func (h Accounts) finish(c echo.Context) error {
	who := person(c)
	key, err := h.Accounts.Finish(ctx(c), who.ID, c.QueryParams())
	if err != nil {
		status, problem := handlers.Explain(c, err)
		return h.listWith(c, status, problem)
	}
	// A server's tools cannot be listed until an administrator has an account at it.
	if server, err := h.MCP.Server(key); err == nil && server.Problem != "" && views.IsAdmin(ctx(c)) {
		_ = h.MCP.Refresh(ctx(c), who.ID, key) // The server's page says how that went.
		return handlers.Redirect(c, views.ConnectorPath(server), "Your account is connected.")
	}
	return handlers.Redirect(c, views.AccountsPath, "Your account is connected.")
}

func (h Accounts) disconnect(c echo.Context) error {
	if err := h.Accounts.Disconnect(ctx(c), person(c).ID, c.Param("key")); err != nil {
		return err
	}
	return handlers.Redirect(c, views.AccountsPath, "The account is disconnected, and its tokens are erased.")
}
