// Package gateway is the one way by which a coworker does anything. Every caller uses Do, and every step of
// every tool goes through Call.Step, which step.go holds: resolve the target into facts, decide by the policy,
// record the decision durably, and only then act. Tools supply schemas, facts and acts, and hold no policy or
// audit code.
package gateway

import (
	"context"
	"errors"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Config is what the gateway calls.
type Config struct {
	Store     *db.Store
	Policy    *policy.Service
	Audit     *audit.Log
	Vault     *vault.Vault
	Approvals *approvals.Service
	Pauses    *pause.Service
	Replicas  *replicas.Member
	// Disk refuses calls while it is nearly full. They leave no row, since refusals would fill it too.
	Disk disk.Reserve
	// Review answers the rule field reviewer.doubts.
	Review func(context.Context, calls.Request, *policy.Facts) bool
	// Telemetry is nil unless metrics or traces are wanted.
	Telemetry *telemetry.Recorder
}

// Gateway governs tool calls.
type Gateway struct {
	config    Config
	decisions *decisions.Log
	families  []Family
	onHolder  replicas.Work[attempt, calls.Result]
}

// attempt is a request and, if a person has just approved it, where it resumes.
type attempt struct {
	Request calls.Request
	Resume  *approvals.Resumption
}

// New returns a gateway with no tools.
func New(config Config) *Gateway {
	g := &Gateway{config: config, decisions: decisions.NewLog(config.Store, config.Audit, config.Vault)}
	g.onHolder = replicas.Share(config.Replicas, "call", replicas.Once(g.runHere))
	return g
}

// Do makes one governed call. It has no error: whatever happened, the result says so.
func (g *Gateway) Do(ctx context.Context, request calls.Request) calls.Result {
	return g.route(ctx, attempt{Request: request})
}

// route runs a call here, or on the replica that holds the computer that its tool uses.
func (g *Gateway) route(ctx context.Context, a attempt) calls.Result {
	_, family := g.fixedTool(a.Request.Tool)
	if family.Computer == nil {
		return g.run(ctx, a, nil)
	}
	computer := family.Computer(a.Request.Caller)
	result, err := g.onHolder.One(ctx, computer, a, nil)
	begun := errors.Is(err, replicas.ErrInterrupted)
	// A call with an id acts at most once, so the next holder can safely say what became of it.
	if begun && a.Request.ID != "" && a.Resume == nil && ctx.Err() == nil {
		a.Request.Again = true
		result, err = g.onHolder.One(ctx, computer, a, nil)
	}
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
	case begun:
		err = calls.ErrUnknown
	case fault.CodeOf(err) == fault.Internal:
		err = calls.StorageFailed(err)
	}
	if begun && a.Resume != nil {
		a.Resume.Used = true
	}
	result = calls.StopOf(ctx, err, begun).Result(a.Request.DefaultLine())
	return g.config.Approvals.Close(ctx, a.Resume, result, begun)
}

// Continue governs the part of a call that comes after its result, such as saving a slow download.
// If one of its steps waits for a person, it resumes in the registered tool that the request names.
func (g *Gateway) Continue(ctx context.Context, request calls.Request, rest Steps) calls.Result {
	tool := NewTool(request.Tool, "", func(ctx context.Context, call *Call, _ map[string]any) (calls.Fields, error) {
		return rest(ctx, call)
	})
	return g.run(ctx, attempt{Request: request}, tool)
}

// Abandon ends a call that may have been made before, and will not be made again. It never acts:
// it withdraws the call's approval and says what became of it. why is a sentence.
func (g *Gateway) Abandon(ctx context.Context, request calls.Request, why string) calls.Result {
	tool, _, _ := g.find(ctx, request)
	if collect, _ := tool.follow(ctx, &Call{Request: request, gateway: g}); collect != nil {
		const stopped = "%s What this began is stopped too. It may have taken effect in part or in full."
		return calls.Stopf(calls.Stopped, stopped, why).Result(request.DefaultLine())
	}
	return g.config.Approvals.Abandon(ctx, request, why)
}
