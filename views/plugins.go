package views

import (
	"cmp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors"
)

// PluginForm is a connector to add, as it was typed.
type PluginForm struct {
	Entry                           connectors.Entry
	Draft                           connectors.Draft
	RedirectURL, Problem, AllowHost string
}

// PluginPage is a connector, with the grants of the Bot whose id is Chosen.
type PluginPage struct {
	*connectors.Server
	Bots []db.Bot
	// Account is the viewer's own, where people have their own.
	Account                                     accounts.Account
	Chosen, RedirectURL, FormProblem, AllowHost string
}

func (p PluginPage) bot() db.Bot {
	return p.Bots[max(0, slices.IndexFunc(p.Bots, func(bot db.Bot) bool { return bot.ID == p.Chosen }))]
}

// PluginPath is the address of a connector's page.
func PluginPath(server *connectors.Server) string { return "/admin/plugins/" + server.ID }

// PluginToolPath is the address of a tool's page. It has the tool's own name, if that is fit for one.
func PluginToolPath(tool *connectors.Tool) string {
	name := tool.Offered
	if strings.HasSuffix(name, "__"+tool.Name) {
		name = tool.Name
	}
	return PluginPath(tool.Server) + "/tools/" + name
}

var pluginAuths = map[string]struct{ title, about string }{
	connectors.AuthNone:   {"No sign-in", "The server is open to this deployment."},
	connectors.AuthBearer: {"One token", "Every coworker acts with the same access."},
	connectors.AuthOAuth:  {"Each person's account", "A coworker sees what its person may see."},
}

func (f PluginForm) auth() string { return cmp.Or(f.Draft.Auth, f.Entry.Auths[0]) }

// pluginTally counts a server's listed tools, and its grants that hold and that have lapsed. With a Bot's id it counts only that Bot's.
func pluginTally(server *connectors.Server, bot string) (tools, held, lapsed int) {
	for _, tool := range server.Tools {
		if !tool.Withdrawn {
			tools++
		}
		for _, grant := range tool.Grants {
			switch {
			case bot != "" && grant.BotID != bot:
			case tool.Holds(grant):
				held++
			default:
				lapsed++
			}
		}
	}
	return tools, held, lapsed
}

func pluginLapsed(server *connectors.Server) []*connectors.Tool {
	return slices.DeleteFunc(slices.Clone(server.Tools), func(tool *connectors.Tool) bool {
		return !slices.ContainsFunc(tool.Grants, func(grant db.McpGrant) bool { return !tool.Holds(grant) })
	})
}

func pluginsOnOffer(added []*connectors.Server) []connectors.Entry {
	return slices.DeleteFunc(slices.Clone(connectors.Catalogue), func(entry connectors.Entry) bool {
		return slices.ContainsFunc(added, func(server *connectors.Server) bool { return server.ID == entry.Key })
	})
}

// byGrant divides Bots into those that have a grant of the tool, even a lapsed one, and the others.
func byGrant(tool *connectors.Tool, bots []db.Bot) (holders, others []db.Bot) {
	for _, bot := range bots {
		if _, granted := tool.GrantTo(bot.ID); granted {
			holders = append(holders, bot)
		} else {
			others = append(others, bot)
		}
	}
	return holders, others
}
