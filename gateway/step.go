package gateway

import (
	"context"
	"errors"
	"fmt"

	"openbot/gateway/approvals"
	"openbot/gateway/audit"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/ops/telemetry"
	"openbot/gateway/policy"
)

// Step is one thing that a tool does.
type Step struct {
	// Resolve establishes what the step would do, and changes nothing. If it fails
	// with a Refused or Held Stop, that refusal is recorded with whatever it has filled in.
	Resolve func(ctx context.Context, plan *Plan) error
	// Act runs only after the decision to permit it is committed.
	Act func(ctx context.Context) error
}

// Plan is what a step would do.
type Plan struct {
	// Do and Did say it in plain words, before and after: "Click …" and "Clicked …".
	Do, Did string
	// Effects are judged one by one, and all must pass. The gateway adds who is asking.
	Effects []policy.Facts
	// Carries is the text that this step sends, if that is only a part of the call's arguments.
	Carries []string
	// Kinds are further data.kinds, such as those of a file to upload.
	Kinds []string
	// Payload is added to the step's audit rows. It must hold no argument and no content.
	Payload Fields
	// Check, if set, has the last word on a step that the policy permits. It may use the network, and holds up no other call.
	Check func(ctx context.Context) *Stop

	// Shows and Picture are for the card, should an ask rule match. An approval is bound to Shows and Digest.
	Shows   []approvals.Field
	Picture func(ctx context.Context) []byte
	Digest  string
	// Rest is kept while the step waits, and given back by Job.Resumes. It is for a step that rests on what earlier ones brought.
	Rest any
	// CannotWait turns an ask into a refusal, for a step that could not be taken up again later.
	CannotWait bool
	// Agreed says that the person has just supplied this very step, which stands for their approval but not an administrator's.
	Agreed bool
}

// Step takes the next step: resolve, decide, record, act, and record the outcome.
// When a call resumes after a wait, the steps that came before the wait are skipped.
func (j *Call) Step(ctx context.Context, step Step) error {
	number, skip := j.advance()
	if skip {
		return nil
	}
	g := j.gateway

	var plan Plan
	decided := j.time(ctx, telemetry.Decision, "permitted")
	err := j.resolve(ctx, number, step.Resolve, &plan)
	if err == nil {
		err = j.refuseMasks(&plan)
	}
	j.say(plan.Do)
	refusal, _ := errors.AsType[*Stop](err)
	if err != nil && (refusal == nil || (refusal.Status != Refused && refusal.Status != Held)) {
		return decided(err)
	}

	decision, err := j.decideAndRecord(ctx, number, &plan, refusal)
	if decided(err) != nil {
		return err
	}

	j.acted, j.Decision = true, decision.id
	acted := j.time(ctx, telemetry.Action, string(Done))
	if err = replicas.MayAct(ctx); err == nil {
		err = step.Act(ctx)
	}
	err = acted(err)
	g.Audit.Note(j.outcome(ctx, decision, err))
	if err == nil {
		j.say(plan.Did)
	}
	return err
}

// Simply takes a step whose plan needs nothing looked up.
func (j *Call) Simply(ctx context.Context, plan Plan, act func(context.Context) error) error {
	return j.Step(ctx, Step{Act: act, Resolve: func(_ context.Context, into *Plan) error {
		*into = plan
		return nil
	}})
}

// time starts a span, and returns the function that ends it with an error, or with none as success.
func (j *Call) time(ctx context.Context, kind telemetry.Kind, success string) func(error) error {
	_, span := j.gateway.Telemetry.Start(ctx, kind, telemetry.Subject{Turn: j.Turn, Coworker: j.Coworker.ID, Tool: j.Tool})
	return func(err error) error {
		status := Status(success)
		if err != nil {
			status = stopOf(ctx, err, false).Status
		}
		span.End(string(status), status == Failed || status == Broken)
		return err
	}
}

// decideAndRecord returns only if the step may act; otherwise its error says why not.
func (j *Call) decideAndRecord(ctx context.Context, number int, plan *Plan, refusal *Stop) (*decision, error) {
	g := j.gateway
	j.bind(plan)
	d := &decision{Caller: j.Caller, trail: j.trail, more: plan.Payload, tool: j.Tool, cause: causeCall, says: j.Line, effects: plan.Effects, first: number == 0}
	if d.overrule(refusal); refusal == nil {
		g.judge(ctx, d, g.Policy.Current())
	}
	if !d.refuses() && plan.Check != nil {
		d.overrule(plan.Check(ctx))
	}
	err := g.commit(ctx, d, func() (err error) {
		if !d.refuses() {
			err = j.applyApprovals(ctx, number, plan, d)
		}
		if d.acts() {
			d.once = j.claim(number)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case d.refuses():
		return nil, d.refusal()
	case d.waits():
		return nil, j.wait(ctx, number, plan, d)
	}
	return d, nil
}

// Report records something that the Bot says, and that no rule judges.
func (j *Call) Report(ctx context.Context, event, says string, payload Fields) error {
	j.say(says)
	entry := j.Entry(event, j.Line)
	entry.Tool = j.Tool
	for name, value := range payload {
		if text, ok := value.(string); ok {
			value = j.gateway.Scrub(j.Person.ID, text, 500)
		}
		entry.Payload[name] = value
	}
	if _, err := j.gateway.Audit.Record(ctx, entry); err != nil {
		return broken(err)
	}
	return nil
}

func (j *Call) advance() (number int, skip bool) {
	number = j.next
	j.next++
	return number, j.granted != nil && number < int(j.granted.Step)
}

// resolve fills in a step's plan, unless the caller may do nothing of the kind.
func (j *Call) resolve(ctx context.Context, number int, resolve func(context.Context, *Plan) error, plan *Plan) error {
	if err := j.catchUp(ctx, number); err != nil {
		return broken(err)
	}
	switch pauses := j.gateway.Pauses; {
	case pauses.Covers(j.Coworker.ID, j.Person.ID):
		return Stopf(Refused, "%v", pauses.Why(j.Person.ID))
	case j.Coworker.DeletedAt != nil:
		return Stopf(Refused, "This coworker has been deleted.")
	case j.withheld:
		return Stopf(Refused, "You have not been given this kind of tool.")
	}
	err := resolve(ctx, plan)
	if stop, ok := errors.AsType[*Stop](err); ok && stop.Status == Stale && j.resumesAt(number) {
		return errChanged
	}
	return err
}

// catchUp does for a later step what Gateway.begin did for the first: a change on another replica may have gone unheard.
func (j *Call) catchUp(ctx context.Context, step int) error {
	g := j.gateway
	if step == 0 || g.Replicas.Alone() {
		return nil
	}
	changes, err := g.Store.MirrorsChanges(ctx)
	if err != nil {
		return err
	}
	return g.Store.CatchUp(ctx, changes)
}

func (j *Call) say(line string) {
	if line != "" {
		j.Line = j.gateway.Scrub(j.Person.ID, line, 300)
	}
}

// claim is the name under which a step of a call can be permitted only once.
func (j *Call) claim(step int) string {
	if j.ID == "" {
		return ""
	}
	return fmt.Sprintf("%s/%s/%d/%s", j.Thread, j.Turn, step, j.ID)
}

func (j *Call) outcome(ctx context.Context, d *decision, err error) audit.Entry {
	entry := d.entry(j.trail.Done)
	entry.Decision = d.id
	if err != nil {
		stop := stopOf(ctx, err, true)
		entry.Type, entry.Payload["status"], entry.Payload["failure"] = j.trail.Failed, stop.Status, j.failure(stop.Reason)
	}
	return entry
}
