// Package gateway is the one way by which a Bot does anything. Every caller uses
// Do, and every step of every tool goes through Job.Step: resolve the target
// into facts, decide by the policy, record the decision durably, and only then
// act. Tools supply schemas, facts and acts; they hold no policy or audit code.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"openbot/db"
	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/ops/disk"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/pause"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Gateway governs tool calls. Set its fields and register its tools before the first call.
type Gateway struct {
	Store     *db.Store
	Policy    *policy.Keeper
	Audit     *audit.Log
	Vault     *vault.Vault
	Approvals *approvals.Service
	Pauses    *pause.Switch
	Replicas  *replicas.Member
	// Disk refuses calls while it is nearly full. They leave no row, since refusals would fill it too.
	Disk disk.Reserve
	// Telemetry is nil unless metrics or traces are wanted.
	Telemetry *telemetry.Recorder

	families []Family
	onHolder replicas.Work[errand, Result]
	counting counting
}

// Do makes one governed call. It has no error: whatever happened, the result says so.
func (g *Gateway) Do(ctx context.Context, request Request) Result {
	return g.start(ctx, errand{Call: request})
}

// Continue governs the part of a call that comes after its result, such as saving a slow download. The steps
// are those of rest. If one waits for a person, it resumes in the registered tool that the call names.
func (g *Gateway) Continue(ctx context.Context, call Call, rest func(context.Context, *Job) (Fields, error)) Result {
	tool := NewTool(call.Tool, "", func(ctx context.Context, job *Job, _ struct{}) (Fields, error) {
		return rest(ctx, job)
	})
	return g.do(ctx, tool, g.begin(ctx, errand{Call: call}))
}

func (g *Gateway) startHere(ctx context.Context, e errand) Result {
	call := g.begin(ctx, e)
	tool, family, err := g.find(ctx, call.Request)
	if err != nil {
		// An earlier attempt may have run, or left an approval, before the tool went.
		tool = &Tool{Name: db.Text(call.Tool, 100), absent: err}
	}
	call.withheld = slices.Contains(call.Coworker.Withheld, family)
	return g.do(ctx, tool, call)
}

// begin comes before anything is read from a mirror, which it brings up to date.
func (g *Gateway) begin(ctx context.Context, e errand) *Call {
	call := &Call{Request: e.Call, granted: e.Granted}
	call.seen, call.unseen = g.seenBy(ctx, call.Thread)
	return call
}

func (g *Gateway) do(ctx context.Context, tool *Tool, call *Call) Result {
	// A pause that starts from now on ends the call. One already in force refuses it, on the record.
	if !g.Pauses.Covers(call.Coworker.ID, call.Person.ID) {
		var cancel context.CancelFunc
		ctx, cancel = g.Pauses.Guard(ctx, call.Coworker.ID, call.Person.ID)
		defer cancel()
	}
	call.gateway, call.trail, call.Line = g, tool.Events.orComputer(), "Use "+tool.Name

	fields, err := call.run(ctx, tool)
	if ended, ok := errors.AsType[*endedBefore](err); ok {
		return ended.Result
	}
	var result Result
	if err != nil {
		stop := *stopOf(ctx, err, call.acted)
		stop.Reason = call.Secrets().Scrub(stop.Reason)
		result = stop.result(call.Line)
	} else {
		result = Result{Status: Done, Body: fields.body(true), Line: call.Line, Image: call.Image}
		if call.Blocked != nil {
			result.Reason, result.Rule, result.AllowHost = call.Blocked.Reason, call.Blocked.Rule, call.Blocked.AllowHost
		}
	}
	call.closeApproval(ctx, &result)
	return result
}

// Abandon ends a call that may have been made before, and will not be made again. It never acts:
// it withdraws the call's approval and says truthfully what became of it. why is a sentence.
func (g *Gateway) Abandon(ctx context.Context, request Request, why string) Result {
	call := &Call{Request: request, gateway: g, Line: "Use " + db.Text(request.Tool, 100)}
	tool, _, _ := g.find(ctx, request)
	if collect, _ := call.follow(ctx, tool); collect != nil {
		return Stopf(Stopped, "%s What this began is stopped too. It may have taken effect in part or in full.", why).result(call.Line)
	}
	err := g.Approvals.Withdraw(ctx, request.Turn, why)
	if err == nil {
		err = call.recall(ctx)
	}
	if ended, ok := errors.AsType[*endedBefore](err); ok && ended.Status != Pending {
		return ended.Result
	}
	stop, _ := errors.AsType[*Stop](err)
	switch {
	case stop != nil && stop.Status == Refused:
	case err == nil || (stop != nil && stop.Status == Failed):
		stop = &Stop{Status: Stopped, Reason: why + " This was not carried out." + doneBefore(call.waited), approval: call.waited.ID}
	default:
		stop = errUnknown
	}
	return stop.result(call.Line)
}

// Call is a call under way, as its tool sees it.
type Call struct {
	Request
	// Line and Image go into the result. Each step sets Line; a tool with several may sum them up.
	Line  string
	Image []byte
	// Blocked is a refusal of something that a successful call led to, such as a redirect.
	Blocked *Stop
	// Decision is the id of the audit row of the last step that acted.
	Decision int64

	gateway  *Gateway
	trail    Trail
	withheld bool
	args     map[string]any
	masked   bool // the arguments hold a mask
	seen     policy.Seen
	unseen   error // why seen could not be read
	next     int   // the number of the next step
	acted    bool
	waited   db.Approval // what an earlier attempt opened
	granted  *grant      // the approval from which this call resumes
}

func (j *Call) run(ctx context.Context, tool *Tool) (_ Fields, err error) {
	if j.unseen != nil {
		return nil, broken(j.unseen)
	}
	if j.Again {
		if collect, err := j.follow(ctx, tool); err != nil {
			return nil, broken(err)
		} else if collect != nil {
			return collect()
		}
		if err := j.recall(ctx); err != nil {
			return nil, err
		}
	}
	if tool.absent != nil {
		return nil, tool.absent
	}
	if err := j.gateway.Disk.CheckFor(tool.Frees); err != nil {
		return nil, Stopf(Broken, "Nothing was done. %v", err)
	}
	if j.args, err = tool.parse(j.Args); err != nil {
		return nil, err
	}
	j.readMasks()
	return tool.run(ctx, j)
}

func (j *Call) follow(ctx context.Context, tool *Tool) (func() (Fields, error), error) {
	if tool == nil || tool.Follow == nil {
		return nil, nil
	}
	return tool.Follow(ctx, j)
}

// Seen is what the call's thread has read so far.
func (j *Call) Seen() policy.Seen { return j.seen }

// endedBefore carries the stored result of a call that has already run.
type endedBefore struct{ Result }

func (e *endedBefore) Error() string { return "the call has already run" }

// ResultOf returns the result of the call behind an approval, once that call has run.
func ResultOf(a db.Approval) (result Result, ok bool) {
	return result, json.Unmarshal(a.Result, &result) == nil
}
