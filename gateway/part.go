package gateway

import (
	"context"
	"encoding/json"

	"openbot/gateway/base/calls"
)

// Parts runs other tools in order, until one fails or after returns an error. Each is judged and recorded under its
// own name and arguments. What after adds to kept outlasts a wait for a person, from whose part the call resumes.
func (c *Call) Parts(ctx context.Context, parts []Part, kept any, after func(calls.Fields, error) error) error {
	first := 0
	if c.resume != nil {
		first = calls.PartOf(int(c.resume.Step))
		if err := json.Unmarshal(c.resume.Earlier, kept); err != nil {
			return calls.StorageFailed(err)
		}
	}
	c.earlier = kept
	for i := first; i < len(parts); i++ {
		c.nextStep = calls.FirstStepOf(i)
		c.Midway = i < len(parts)-1
		if err := after(c.RunPart(ctx, parts[i])); err != nil {
			return err
		}
	}
	return nil
}

// RunPart takes a part's steps as the call's next ones.
func (c *Call) RunPart(ctx context.Context, part Part) (calls.Fields, error) {
	c.Tool = part.tool.Name
	c.args = part.args
	c.Line = c.DefaultLine()
	return part.tool.run(ctx, c)
}

// InParts reports whether the tool runs as a part of another's call.
func (c *Call) InParts() bool { return c.earlier != nil }

// PartNumber counts the call's parts from 0.
func (c *Call) PartNumber() int { return calls.PartOf(c.nextStep) }

// Part is a use of a tool within another's call.
type Part struct {
	tool *Tool
	args calls.Args
}

// NewPart checks values, which are taken from the call's own arguments, against a tool's schema.
func (c *Call) NewPart(tool *Tool, values map[string]any) (Part, error) {
	args, err := tool.checker.Part(tool.Name, c.whole, values)
	return Part{tool, args}, err
}
