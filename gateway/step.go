package gateway

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"openbot/gateway/approvals"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/policy"
	"openbot/gateway/policy/seen"
)

// Step is one thing that a tool does.
type Step struct {
	// Resolve establishes what the step would do, and changes nothing. If it fails with a
	// Refused or Held stop, that refusal is recorded with whatever it has filled in.
	Resolve func(ctx context.Context, plan *calls.Plan) error
	// Act runs only after the decision to permit it is committed.
	// If it fails with calls.ErrOvertaken, the step is resolved, decided and recorded afresh.
	Act func(ctx context.Context) error
}

// maxTries bounds how often one step is judged.
const maxTries = 4

// Step takes the call's next step: resolve, decide, record, act.
// When a call resumes after an approval, the steps that came before the approval are skipped.
func (c *Call) Step(ctx context.Context, step Step) error {
	number, skip := c.advance()
	if skip {
		return nil
	}
	err := c.try(ctx, number, step, false)
	// An approval is for the step as it was shown.
	for tries := 1; errors.Is(err, calls.ErrOvertaken) && tries < maxTries && !c.resume.At(number); tries++ {
		err = c.try(ctx, number, step, true)
	}
	return err
}

func (c *Call) try(ctx context.Context, number int, step Step, repeat bool) error {
	endSpan := c.span(ctx, telemetry.Decision, "permitted")
	plan, err := c.resolve(ctx, number, step.Resolve)
	action := c.action(ctx, number, plan)
	action.Repeat = repeat
	if err != nil {
		return endSpan(c.recordRefusal(ctx, action, err))
	}

	// Commit asks for the decision, and returns once it is recorded.
	decide := func(rules *policy.Policy, first *decisions.Decision) (decisions.Decision, error) {
		return c.decide(ctx, rules, action, plan, first)
	}
	decision, err := c.gateway.decisions.Commit(ctx, action, c.gateway.config.Policy.Current(), decide)
	if c.resume.At(number) {
		c.resume.Used = decision.Acts()
	}
	switch {
	case err != nil:
		return endSpan(err)
	case decision.Refuses():
		return endSpan(decision.Refusal())
	case decision.Waits():
		approval := approvals.ForRules(decision.Asks, action.Host(decision), plan.Effects)
		return endSpan(c.wait(ctx, number, plan, approval))
	}
	_ = endSpan(nil)
	return c.act(ctx, step, action, decision, plan)
}

// resolve establishes a step's plan, unless the caller may do nothing of the kind.
func (c *Call) resolve(
	ctx context.Context, number int, fill func(context.Context, *calls.Plan) error,
) (calls.Plan, error) {
	var plan calls.Plan
	config := c.gateway.config
	// Since the first step, a change of rules on another replica may have gone unheard.
	if number > 0 && !config.Replicas.Alone() {
		if err := config.Store.RefreshMirrors(ctx); err != nil {
			return plan, calls.StorageFailed(err)
		}
	}
	switch {
	case config.Pauses.Covers(c.Coworker.ID, c.Person.ID):
		return plan, calls.Stopf(calls.Refused, "%v", config.Pauses.Reason(c.Person.ID))
	case c.Coworker.DeletedAt != nil:
		return plan, calls.Stopf(calls.Refused, "This coworker has been deleted.")
	case c.withheld:
		return plan, calls.Stopf(calls.Refused, "You have not been given this kind of tool.")
	}
	err := fill(ctx, &plan)
	c.say(plan.Do)
	if stop, ok := errors.AsType[*calls.Stop](err); ok && stop.Status == calls.Stale && c.resume.At(number) {
		return plan, approvals.ErrChanged
	}
	// A call that resumes was checked for masks before it waited.
	if err == nil && c.resume == nil {
		err = c.args.RefuseMasks(plan.Effects)
	}
	return plan, err
}

// action completes a plan's facts with what the gateway knows of the call.
func (c *Call) action(ctx context.Context, number int, plan calls.Plan) decisions.Action {
	if plan.ForRequest {
		action := decisions.ForRequest(c.Request, plan, c.seen, c.Secrets())
		action.Step = number
		return action
	}
	carried := plan.Carries
	if carried == nil {
		carried = c.args.Texts()
	}
	kinds := c.Secrets().Kinds(plan.Kinds, carried)
	for i := range plan.Effects {
		effect := &plan.Effects[i]
		c.Identify(effect, c.seen.With(plan.Seen))
		effect.Tool = string(c.Tool)
		effect.Args = c.args.Values
		effect.DataKinds = kinds
		// A person who has approved the step has seen more than the model would.
		if review := c.gateway.config.Review; review != nil && !c.resume.At(number) {
			effect.Review = sync.OnceValue(func() bool { return review(ctx, c.Request, effect) })
		}
	}
	return decisions.Action{
		Request: c.Request, Step: number, Cause: decisions.ByCall,
		Says: c.Line, Effects: plan.Effects, Events: c.tool.Events, Payload: plan.Payload, Covered: plan.Covered,
	}
}

// decide judges an action by the rules, then by the plan's own check, and then by what people have approved.
// first is set if the action is being decided again, which repeats neither the check nor a use of a standing approval.
func (c *Call) decide(
	ctx context.Context, rules *policy.Policy, action decisions.Action, plan calls.Plan, first *decisions.Decision,
) (decisions.Decision, error) {
	decision := c.gateway.decisions.Judge(ctx, rules, action)
	if !decision.Refuses() && plan.Check != nil && first == nil {
		decision = decision.Overruled(plan.Check(ctx))
	}
	if decision.Refuses() {
		return decision, nil
	}
	resume := c.resume.For(action.Step)
	if resume != nil && resume.Binding != plan.Binding(c.tool.Name, c.whole) {
		return decisions.Decision{}, approvals.ErrChanged
	}
	if !decision.Waits() {
		return decision, nil
	}
	open, standing, err := c.gateway.config.Approvals.Cover(ctx, approvals.Ask{
		Request: c.Request, Rules: decision.Asks, Host: action.Host(decision), Effects: action.Effects,
		Resume: resume, Agreed: plan.Agreed, Spent: cmp.Or(first, &decision).Standing,
	})
	if err != nil {
		return decisions.Decision{}, err
	}
	decision = decision.WithOpenAsks(open, standing)
	// The first try has claimed the step, so the call could not resume at it.
	if action.Repeat && decision.Waits() {
		return decisions.Decision{}, calls.Stopf(calls.Stale, "%v", calls.ErrOvertaken)
	}
	if plan.CannotWait {
		decision = decision.WithoutWaiting()
	}
	return decision, nil
}

// recordRefusal records a failure to resolve if it is a refusal, and returns how the call ends.
func (c *Call) recordRefusal(ctx context.Context, action decisions.Action, cause error) error {
	stop, ok := errors.AsType[*calls.Stop](cause)
	if !ok || stop.Status != calls.Refused && stop.Status != calls.Held {
		return cause
	}
	if _, err := c.gateway.decisions.Record(ctx, action, decisions.Decision{}.Overruled(stop)); err != nil {
		return err
	}
	return stop
}

// act carries out a step whose permission is committed, and records its outcome off the caller's path.
func (c *Call) act(
	ctx context.Context, step Step, action decisions.Action, decision decisions.Decision, plan calls.Plan,
) error {
	c.Decision = decision.ID
	c.Approved = decision.Approved
	c.Answered = c.resume.At(action.Step)
	endSpan := c.span(ctx, telemetry.Action, calls.Done)
	err := seen.Add(ctx, c.gateway.config.Store, c.Thread, &c.seen, plan.Seen)
	if err != nil {
		err = calls.StorageFailed(err)
	} else if err = replicas.MayAct(ctx); err == nil {
		err = step.Act(ctx)
	}
	c.gateway.decisions.NoteOutcome(ctx, action, decision, c.args, endSpan(err))
	if err == nil {
		c.say(plan.Did)
	}
	return err
}

// Simply takes a step whose plan needs nothing looked up.
func (c *Call) Simply(ctx context.Context, plan calls.Plan, act func(context.Context) error) error {
	return c.Step(ctx, Step{Resolve: plan.AsIs, Act: act})
}

// advance numbers the next step. It is skipped if it ran before the call waited.
func (c *Call) advance() (number int, skip bool) {
	number = c.nextStep
	c.nextStep++
	return number, c.resume != nil && number < int(c.resume.Step)
}

// span starts timing, and returns the function that ends it and passes its error on.
func (c *Call) span(ctx context.Context, kind telemetry.Kind, success calls.Status) func(error) error {
	subject := telemetry.Subject{Turn: c.Turn, Coworker: c.Coworker.ID, Tool: string(c.Tool)}
	_, span := c.gateway.config.Telemetry.Start(ctx, kind, subject)
	return func(err error) error {
		status := success
		if err != nil {
			status = calls.StopOf(ctx, err, false).Status
		}
		span.End(string(status), status == calls.Failed || status == calls.Broken)
		return err
	}
}
