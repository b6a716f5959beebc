// Package toolsearch keeps a request to a model small. A coworker is sent a core of its tools, and loads the
// others with find_tools. This changes only what is sent: any tool that it has been given still runs by name.
package toolsearch

import (
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
)

// The families that decide whether a coworker searches.
const (
	searchFamily    = "tool-search"
	wholeListFamily = "whole-tool-list"
)

const (
	maxQuery   = 1000
	maxSummary = 160
)

type findArgs struct {
	Query string `json:"query" jsonschema:"tool names, or a few words for what to do"`
}

// match is a tool in a result of find_tools.
type match struct {
	Name  toolname.Name `json:"name"`
	About string        `json:"about"`
}

// Families returns find_tools, and a family with no tools that an owner withholds to make a remote agent search.
func Families(g *gateway.Gateway) []gateway.Family {
	// Like the list that it stands for, a search does nothing for rules to judge.
	find := gateway.NewTool(toolname.FindTools, "Load more of your tools. Search before you say that you lack one.",
		func(ctx context.Context, call *gateway.Call, args findArgs) (calls.Fields, error) {
			tools, _, err := g.Offer(ctx, call.Caller)
			if err != nil {
				return nil, calls.StorageFailed(err)
			}
			call.Line = "Looked for tools"
			return findIn(tools, args.Query)
		})
	offer := func(_ context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
		if !searches(caller) {
			return nil, "", nil
		}
		return []*gateway.Tool{find}, "", nil
	}
	return []gateway.Family{
		{
			Name: searchFamily, Title: "Searching for tools", Offer: offer,
			Find: func(_ context.Context, caller calls.Caller, name toolname.Name) (*gateway.Tool, error) {
				if !searches(caller) {
					return nil, nil
				}
				return gateway.Named(name, find), nil
			},
		},
		{Name: wholeListFamily, Title: "All tools at once, for a remote agent"},
	}
}

func searches(caller calls.Caller) bool {
	coworker := caller.Coworker
	return caller.Turn != "" && !slices.Contains(coworker.Withheld, searchFamily) &&
		(coworker.Endpoint == "" || slices.Contains(coworker.Withheld, wholeListFamily))
}

func findIn(tools []*gateway.Tool, query string) (calls.Fields, error) {
	if strings.TrimSpace(query) == "" || len(query) > maxQuery {
		return nil, calls.Stopf(calls.Invalid, "Give a query of a few words or tool names.")
	}
	best, total := search(tools, query)
	matches := []match{}
	for _, tool := range best {
		matches = append(matches, match{tool.Name, db.Text(tool.Description, maxSummary)})
	}
	note := "These are loaded now. Call them like your other tools."
	switch {
	case total == 0:
		note = "No tool has these words. Try others, in English, or the name of the system."
	case total > len(best):
		note += " Others match less well: search with other words if none of these fits."
	}
	return calls.Fields{"tools": matches, "note": note}, nil
}
