package gateway

import (
	"cmp"
	"context"
	"io"
	"slices"

	"openbot/gateway/approvals"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
	"openbot/gateway/vault"
)

// Call is a request that is being carried out, as its tool sees it.
type Call struct {
	calls.Request
	// Line and Image go into the result. Each step sets Line; a tool with several may sum them up.
	Line  string
	Image []byte
	// Blocked is a refusal of something that a successful call led to, such as a redirect.
	Blocked *calls.Stop
	// Decision is the id of the audit row of the last step that acted, or 0 if none has.
	Decision int64
	// Approved are the ask rules that people have approved for that step.
	// Answered is set if a person was shown that very step.
	Approved []policy.Rule
	Answered bool
	// Part is set, from 0, while another tool runs within the call. Midway says that its result is not shown.
	Part   *int
	Midway bool

	gateway  *Gateway
	tool     *Tool
	withheld bool // the coworker has not been given the tool's family
	// args are those of the part under way, whose tool is Tool. whole are the call's own.
	args, whole calls.Args
	earlier     any // what the parts before have left
	seen        policy.Seen
	nextStep    int
	resume      *approvals.Resumption
}

func (g *Gateway) runHere(ctx context.Context, a attempt, _ io.Reader) (calls.Result, error) {
	return g.run(ctx, a, nil), nil
}

// run carries out a call on this replica, with the tool that it names unless one is given.
func (g *Gateway) run(ctx context.Context, a attempt, tool *Tool) calls.Result {
	call := &Call{Request: a.Request, Line: a.Request.DefaultLine(), gateway: g, tool: tool, resume: a.Resume}
	// This query also brings the policy, the pauses and the grants up to date, so it comes first.
	var unreadable, missing error
	call.seen, unreadable = seen.Load(ctx, g.config.Store, call.Thread)
	if tool == nil {
		var family string
		call.tool, family, missing = g.find(ctx, call.Request)
		call.withheld = slices.Contains(call.Coworker.Withheld, family)
	}
	// A pause that starts from now on ends the call. One already in force refuses its step, on the record.
	if !g.config.Pauses.Covers(call.Coworker.ID, call.Person.ID) {
		var cancel context.CancelFunc
		ctx, cancel = g.config.Pauses.CancelOnPause(ctx, call.Coworker.ID, call.Person.ID)
		defer cancel()
	}
	if unreadable != nil {
		return call.finish(ctx, nil, calls.StorageFailed(unreadable))
	}
	// An earlier attempt may have run, or left an approval, even if the tool has gone since.
	if call.Again {
		if result, ended := call.recall(ctx); ended {
			return result
		}
	}
	if missing != nil {
		return call.finish(ctx, nil, missing)
	}
	fields, err := call.runTool(ctx)
	return call.finish(ctx, fields, err)
}

// recall finds out what became of an earlier attempt. If the call should run now, ended is false.
func (c *Call) recall(ctx context.Context) (result calls.Result, ended bool) {
	collect, err := c.tool.follow(ctx, c)
	if err != nil {
		return c.finish(ctx, nil, calls.StorageFailed(err)), true
	}
	if collect != nil {
		fields, err := collect()
		return c.finish(ctx, fields, err), true
	}
	earlier := c.gateway.config.Approvals.PriorAttempt(ctx, c.Request)
	if earlier.Result != nil {
		return *earlier.Result, true
	}
	c.say(earlier.Waited.Says)
	c.resume = cmp.Or(earlier.Resume, c.resume)
	if earlier.Err != nil {
		return c.finish(ctx, nil, earlier.Err), true
	}
	return result, false
}

func (c *Call) runTool(ctx context.Context) (_ calls.Fields, err error) {
	if err := c.gateway.config.Disk.CheckFor(c.tool.Frees); err != nil {
		return nil, calls.Stopf(calls.Broken, "Nothing was done. %v", err)
	}
	if c.args, err = c.tool.checker.Parse(c.Request, c.tool.Connector); err != nil {
		return nil, err
	}
	c.whole = c.args
	return c.tool.run(ctx, c)
}

// finish turns what the tool returned into the result, and closes the approval from which the call resumed.
func (c *Call) finish(ctx context.Context, fields calls.Fields, err error) calls.Result {
	acted := c.Decision != 0
	if err == nil {
		return c.gateway.config.Approvals.Close(ctx, c.resume, fields.Result(c.Line, c.Image, c.Blocked), acted)
	}
	stop := *calls.StopOf(ctx, err, acted)
	stop.Reason = c.Secrets().Scrub(stop.Reason)
	return c.gateway.config.Approvals.Close(ctx, c.resume, stop.Result(c.Line), acted)
}

func (c *Call) say(line string) {
	if line != "" {
		c.Line = c.Secrets().Line(line, 300)
	}
}

// Secrets finds the stored secrets that count in this call.
func (c *Call) Secrets() vault.Finder { return c.gateway.config.Vault.For(c.Person.ID) }

// Seen is what the call's thread has read so far.
func (c *Call) Seen() policy.Seen { return c.seen }

// Read passes text on its way to the model. It takes stored secrets out of the text, and durably adds
// the text's kinds, and the hosts and connectors that it is from, to what the thread has seen.
func (c *Call) Read(ctx context.Context, from policy.Seen, texts ...*string) error {
	for _, text := range texts {
		*text = c.Secrets().Scrub(*text)
		from = seen.WithKindsOf(from, *text)
	}
	if err := seen.Add(ctx, c.gateway.config.Store, c.Thread, &c.seen, from); err != nil {
		return calls.Stopf(calls.Failed,
			"This was done, but its result is withheld, because the server could not record that it was read.")
	}
	return nil
}

// ReadFrom is Read for text that another thread wrote, and adds all that that thread has seen.
func (c *Call) ReadFrom(ctx context.Context, thread string, texts ...*string) error {
	from, err := seen.Load(ctx, c.gateway.config.Store, thread)
	if err != nil {
		return calls.Stopf(calls.Failed, "The answer is withheld, because the server could not tell what it rests on.")
	}
	return c.Read(ctx, from, texts...)
}
