package skills

import (
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway"
)

// maxUnnarrowed is how many connector tools a model still chooses well among.
const maxUnnarrowed = 12

// NarrowTools shortens a long list of tools for a request that invokes skills: it leaves out the tools
// that only the coworker's other skills name. It revokes no grant, so a call to one of those still runs.
func NarrowTools(
	ctx context.Context, q *db.Queries, coworker string, invoked []string, tools []*gateway.Tool,
) ([]*gateway.Tool, error) {
	connectors := 0
	for _, tool := range tools {
		if tool.Connector {
			connectors++
		}
	}
	if len(invoked) == 0 || connectors <= maxUnnarrowed {
		return tools, nil
	}
	claims, err := q.SkillClaims(ctx, db.SkillClaimsParams{CoworkerID: coworker, Invoked: invoked})
	if !slices.ContainsFunc(claims, func(claim db.SkillClaimsRow) bool { return claim.Wanted }) {
		return tools, err
	}
	unwanted := map[string]bool{}
	for _, claim := range claims {
		unwanted["mcp__"+strings.Replace(claim.Tool, "/", "__", 1)] = !claim.Wanted
	}
	return slices.DeleteFunc(tools, func(tool *gateway.Tool) bool { return unwanted[string(tool.Name)] }), nil
}
