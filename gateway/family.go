package gateway

import (
	"context"
	"fmt"
	"slices"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/ops/replicas"
)

// Family is a kind of tool, which a coworker's owner can withhold as a whole.
type Family struct {
	// Name is what a coworker's Withheld holds, and Title what a person reads.
	Name, Title string
	// Tools are the same for every coworker.
	Tools []*Tool
	// Computer, if set, names the computer that Tools use. Their calls are made on the replica that holds it.
	Computer func(calls.Caller) replicas.Key
	// Readiness, if set, says whether a waiting call of one of Tools could run now.
	Readiness func(ctx context.Context, caller calls.Caller, tool toolname.Name) approvals.Readiness
	// Offer, if set, gives the tools that depend on grants, and what the coworker should be told about
	// them. It runs before every request to an agent, so it should answer from memory.
	Offer func(ctx context.Context, caller calls.Caller) (tools []*Tool, briefing string, err error)
	// Find, if set, returns the tool for a name that is not among Tools, or nil. It may
	// return one that is not on offer, and whose step then refuses it on the record.
	Find func(ctx context.Context, caller calls.Caller, name toolname.Name) (*Tool, error)
}

// Briefing is what a family tells a coworker in every request.
type Briefing struct{ Family, Text string }

// Register adds families of tools. It must not be called once calls are made.
func (g *Gateway) Register(families ...Family) { g.families = append(g.families, families...) }

// Families returns what has been registered.
func (g *Gateway) Families() []Family { return g.families }

// Offer returns the tools that the caller's coworker may use, and what it should be told about them.
func (g *Gateway) Offer(ctx context.Context, caller calls.Caller) (tools []*Tool, briefings []Briefing, err error) {
	for _, family := range g.families {
		if slices.Contains(caller.Coworker.Withheld, family.Name) {
			continue
		}
		tools = append(tools, family.Tools...)
		if family.Offer == nil {
			continue
		}
		granted, briefing, err := family.Offer(ctx, caller)
		if err != nil {
			return nil, nil, fmt.Errorf("listing the %s tools: %w", family.Name, err)
		}
		tools = append(tools, granted...)
		if briefing != "" {
			briefings = append(briefings, Briefing{family.Name, briefing})
		}
	}
	return tools, briefings, nil
}

// fixedTool returns the tool of that name among those that every coworker has, and its family.
func (g *Gateway) fixedTool(name toolname.Name) (*Tool, Family) {
	for _, family := range g.families {
		if tool := Named(name, family.Tools...); tool != nil {
			return tool, family
		}
	}
	return nil, Family{}
}

// find returns the tool that a request names, and its family.
func (g *Gateway) find(ctx context.Context, request calls.Request) (*Tool, string, error) {
	if tool, family := g.fixedTool(request.Tool); tool != nil {
		return tool, family.Name, nil
	}
	for _, family := range g.families {
		if family.Find == nil {
			continue
		}
		tool, err := family.Find(ctx, request.Caller, request.Tool)
		if err != nil {
			return nil, "", calls.StorageFailed(err)
		}
		if tool != nil {
			return tool, family.Name, nil
		}
	}
	return nil, "", calls.Stopf(calls.Missing, "There is no tool called %.100q.", request.Tool)
}
