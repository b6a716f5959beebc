package views

import (
	"openbot/gateway/tools/components"
	"openbot/gateway/tools/connectors"
)

// AccountsPath is the page of a person's connected accounts.
const AccountsPath = "/settings/connected-accounts"

// AccountPath is the page of one.
func AccountPath(key string) string { return AccountsPath + "/" + key }

// HarnessPath is the page that says how an outside agent uses a coworker's tools.
const HarnessPath = "/settings/your-own-agent"

// CallbackTokenPath is the page of a coworker's call-back token.
func CallbackTokenPath(coworker string) string { return "/agents/" + coworker + "/callback-token" }

// GalleryPath is the page that shows every published component.
const GalleryPath = "/settings/components-gallery"

// ComponentPath is the administrators' page of a component.
func ComponentPath(c *components.Component) string { return "/admin/components/" + c.Name }

// ConnectorPath is the address of a connector's page.
func ConnectorPath(server *connectors.Server) string { return "/admin/plugins/" + server.ID }
