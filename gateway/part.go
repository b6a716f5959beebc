package gateway

import (
	"context"
	"encoding/json"

	"openbot/gateway/base/calls"
)

// CheckPart checks values, which are taken from the call's own arguments, against another tool's schema.
func (c *Call) CheckPart(tool *Tool, values map[string]any) (calls.Args, error) {
	return tool.checker.Part(tool.Name, c.whole, values)
}

// KeepBetweenParts has kept outlast a wait for a person. If the call resumes from one, it fills kept in.
func (c *Call) KeepBetweenParts(kept any) error {
	c.earlier = kept
	if c.resume == nil {
		return nil
	}
	return json.Unmarshal(c.resume.Earlier, kept)
}

// RunPart runs another tool within the call, to be judged and recorded under its own name and arguments.
func (c *Call) RunPart(ctx context.Context, part int, tool *Tool, args calls.Args) (calls.Fields, error) {
	c.Part = &part
	c.nextStep = max(c.nextStep, calls.FirstStepOf(part))
	c.Tool = tool.Name
	c.args = args
	c.Line = c.DefaultLine()
	return tool.run(ctx, c)
}
