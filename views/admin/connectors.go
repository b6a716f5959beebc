package admin

import (
	"cmp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/connectors"
	"openbot/views"
)

// ConnectorForm is a connector to add, as it was typed.
type ConnectorForm struct {
	Entry                           connectors.Entry
	Draft                           connectors.Draft
	RedirectURL, Problem, AllowHost string
}

// ConnectorPage is a connector, with the grants of the coworker whose id is Chosen.
type ConnectorPage struct {
	Endpoints accounts.Endpoints
	*connectors.Server
	Coworkers []db.Coworker
	// Account is the viewer's own, where people have their own.
	Account                                     accounts.Account
	Chosen, RedirectURL, FormProblem, AllowHost string
}

func (p ConnectorPage) coworker() db.Coworker {
	return p.Coworkers[max(0, slices.IndexFunc(p.Coworkers, func(coworker db.Coworker) bool {
		return coworker.ID == p.Chosen
	}))]
}

// ConnectorToolPath is the address of a tool's page. It has the tool's own name, if that is fit for one.
func ConnectorToolPath(tool *connectors.Tool) string {
	name := tool.Offered
	if strings.HasSuffix(name, "__"+tool.Name) {
		name = tool.Name
	}
	return views.ConnectorPath(tool.Server) + "/tools/" + name
}

var connectorAuths = map[string]struct{ title, about string }{
	connectors.AuthNone:   {"No sign-in", "The server is open to this deployment."},
	connectors.AuthBearer: {"One token", "Every coworker acts with the same access."},
	connectors.AuthOAuth:  {"Each person's account", "A coworker sees what its person may see."},
}

func (f ConnectorForm) auth() string { return cmp.Or(f.Draft.Auth, f.Entry.Auths[0]) }

// countGrants counts a server's listed tools, and its grants that hold and that have lapsed.
// With a coworker's id it counts only that coworker's.
func countGrants(server *connectors.Server, coworker string) (tools, held, lapsed int) {
	for _, tool := range server.Tools {
		if !tool.Withdrawn {
			tools++
		}
		for _, grant := range tool.Grants {
			switch {
			case coworker != "" && grant.CoworkerID != coworker:
			case tool.GrantInForce(grant):
				held++
			default:
				lapsed++
			}
		}
	}
	return tools, held, lapsed
}

func connectorLapsed(server *connectors.Server) []*connectors.Tool {
	return slices.DeleteFunc(slices.Clone(server.Tools), func(tool *connectors.Tool) bool {
		return !slices.ContainsFunc(tool.Grants, func(grant db.ConnectorGrant) bool {
			return !tool.GrantInForce(grant)
		})
	})
}

func notYetAdded(added []*connectors.Server) []connectors.Entry {
	return slices.DeleteFunc(slices.Clone(connectors.Catalogue), func(entry connectors.Entry) bool {
		return slices.ContainsFunc(added, func(server *connectors.Server) bool { return server.ID == entry.Key })
	})
}

// splitByGrant divides coworkers into those that have a grant of the tool, even a lapsed one, and the others.
func splitByGrant(tool *connectors.Tool, coworkers []db.Coworker) (holders, others []db.Coworker) {
	for _, coworker := range coworkers {
		if _, granted := tool.GrantTo(coworker.ID); granted {
			holders = append(holders, coworker)
		} else {
			others = append(others, coworker)
		}
	}
	return holders, others
}
