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
		unwanted[offeredName(claim.Tool)] = !claim.Wanted
	}
	return slices.DeleteFunc(tools, func(tool *gateway.Tool) bool { return unwanted[string(tool.Name)] }), nil
}

// ToolsOf returns the names of the connector tools that the invoked skills name.
func ToolsOf(ctx context.Context, q *db.Queries, coworker string, invoked []string) (names []string, err error) {
	if len(invoked) == 0 {
		return nil, nil
	}
	claims, err := q.SkillClaims(ctx, db.SkillClaimsParams{CoworkerID: coworker, Invoked: invoked})
	for _, claim := range claims {
		if claim.Wanted {
			names = append(names, offeredName(claim.Tool))
		}
	}
	return names, err
}

// offeredName turns a skill's "server/tool" into the name by which it is called.
func offeredName(tool string) string { return "mcp__" + strings.Replace(tool, "/", "__", 1) }
