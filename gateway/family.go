package gateway

import (
	"context"
	"fmt"
	"slices"

	"openbot/gateway/ops/replicas"
)

// Family is a kind of tool, which a Bot's owner can withhold as a whole.
type Family struct {
	// Name is what bots.withheld holds, and Title what a person reads.
	Name, Title string
	// Tools are the same for every Bot.
	Tools []*Tool
	// Computer, if set, names the computer that Tools use. Their calls are made on the replica that holds it.
	Computer func(Caller) replicas.Key
	// Readiness, if set, says whether a waiting call of one of Tools could run now.
	Readiness func(ctx context.Context, caller Caller, tool string) Readiness
	// Offer, if set, gives the tools that depend on grants, and what the Bot should be told about
	// them. It runs before every request to an agent, so it should answer from memory.
	Offer func(ctx context.Context, caller Caller) (tools []*Tool, briefing string, err error)
	// Find, if set, returns the tool for a name that is not among Tools, or nil. It may
	// return one that is not on offer, and whose step then refuses it on the record.
	Find func(ctx context.Context, caller Caller, name string) (*Tool, error)
}

// Briefing is a family's standing word to a Bot.
type Briefing struct{ Family, Text string }

// Register adds families of tools.
func (g *Gateway) Register(families ...Family) {
	g.families = append(g.families, families...)
	if slices.ContainsFunc(families, func(f Family) bool { return f.Computer != nil }) {
		g.shareCalls()
	}
}

// Families returns what has been registered.
func (g *Gateway) Families() []Family { return g.families }

// Offer returns the tools that the caller's Bot may use, and what it should be told about them.
func (g *Gateway) Offer(ctx context.Context, caller Caller) (tools []*Tool, briefings []Briefing, err error) {
	for _, family := range g.families {
		if slices.Contains(caller.Coworker.Withheld, family.Name) {
			continue
		}
		if tools = append(tools, family.Tools...); family.Offer == nil {
			continue
		}
		granted, briefing, err := family.Offer(ctx, caller)
		if err != nil {
			return nil, nil, fmt.Errorf("listing the %s tools: %w", family.Name, err)
		}
		if tools = append(tools, granted...); briefing != "" {
			briefings = append(briefings, Briefing{family.Name, briefing})
		}
	}
	return tools, briefings, nil
}

// Named returns the one of some tools that has a name, or nil.
func Named(name string, tools ...*Tool) *Tool {
	if at := slices.IndexFunc(tools, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return tools[at]
	}
	return nil
}

// standing returns the tool of that name among those that every Bot has, and its family.
func (g *Gateway) standing(name string) (*Tool, Family) {
	for _, family := range g.families {
		if tool := Named(name, family.Tools...); tool != nil {
			return tool, family
		}
	}
	return nil, Family{}
}

// find returns the tool that a call names, and its family.
func (g *Gateway) find(ctx context.Context, request Request) (*Tool, string, error) {
	if tool, family := g.standing(request.Tool); tool != nil {
		return tool, family.Name, nil
	}
	for _, family := range g.families {
		if family.Find == nil {
			continue
		}
		if tool, err := family.Find(ctx, request.Caller, request.Tool); err != nil {
			return nil, "", broken(err)
		} else if tool != nil {
			return tool, family.Name, nil
		}
	}
	return nil, "", Stopf(Missing, "There is no tool called %.100q.", request.Tool)
}
