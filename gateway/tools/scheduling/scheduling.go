// Package scheduling holds the four tools with which a coworker manages its own routines for a person.
// A routine that it writes keeps the seen.* facts of the thread that wrote it.
package scheduling

import (
	"cmp"
	"context"
	"slices"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/policy"
)

// maxReport is how much of a routine's last report a listing holds.
const maxReport = 1000

type tools struct{ *routines.Service }

// Family returns the tools.
func Family(service *routines.Service) gateway.Family {
	t := tools{service}
	all := []*gateway.Tool{
		gateway.NewTool(toolname.CreateRoutine,
			"Schedule work that you will repeat with nobody watching. Only when the person asks for it.", t.create),
		gateway.NewTool(toolname.ListRoutines,
			"List your routines for this person, each with its last report.", t.list),
		gateway.NewTool(toolname.UpdateRoutine, "Change, pause or resume a routine. Give only what changes.", t.update),
		gateway.NewTool(toolname.DeleteRoutine, "Delete a routine.", t.delete),
	}
	for _, tool := range all {
		tool.Events.TargetType = "routine"
	}
	return gateway.Family{Name: "routines", Title: "Routines", Tools: all}
}

type createArgs struct {
	Instruction string `json:"instruction" jsonschema:"complete in itself: a run remembers no conversation"`
	Cron        string `json:"cron" jsonschema:"five-field cron, at least 15 minutes apart"`
	Timezone    string `json:"timezone,omitempty" jsonschema:"IANA name; the person's own by default"`
	ChannelID   string `json:"channelId,omitempty" jsonschema:"where it posts; here by default"`
}

func (t tools) create(ctx context.Context, call *gateway.Call, args createArgs) (calls.Fields, error) {
	here, err := t.Store.RoutineThreadChannel(ctx, call.Thread)
	if err != nil {
		return nil, err
	}
	return t.save(ctx, call, "Create", "Created", routines.Edit{
		Coworker: call.Coworker.ID, Instruction: &args.Instruction, Schedule: &args.Cron,
		Zone: new(cmp.Or(args.Timezone, call.Person.TimeZone)), Channel: new(cmp.Or(args.ChannelID, here)),
	})
}

type updateArgs struct {
	ID          string `json:"id"`
	Instruction string `json:"instruction,omitempty"`
	Cron        string `json:"cron,omitempty"`
	Timezone    string `json:"timezone,omitempty"`
	ChannelID   string `json:"channelId,omitempty"`
	Enabled     *bool  `json:"enabled,omitempty"`
}

func (t tools) update(ctx context.Context, call *gateway.Call, args updateArgs) (calls.Fields, error) {
	if _, err := t.own(ctx, call, args.ID); err != nil {
		return nil, err
	}
	// Models write "" for what they mean to leave alone.
	given := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	return t.save(ctx, call, "Change", "Changed", routines.Edit{
		ID: args.ID, Enabled: args.Enabled, Instruction: given(args.Instruction),
		Schedule: given(args.Cron), Zone: given(args.Timezone), Channel: given(args.ChannelID),
	})
}

func (t tools) save(ctx context.Context, call *gateway.Call, do, did string, edit routines.Edit) (calls.Fields, error) {
	var r routines.Routine
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			if r, err = t.Preview(ctx, call.Person.ID, edit); err != nil {
				return calls.Unfit(err)
			}
			describe(plan, do, did, "write_routine", r)
			onlyPauses := edit.Enabled != nil && !*edit.Enabled &&
				cmp.Or(edit.Instruction, edit.Schedule, edit.Zone, edit.Channel) == nil
			return checkAttended(call, edit.ID, onlyPauses)
		},
		Act: func(ctx context.Context) (err error) {
			edit.By = &routines.Author{Turn: call.Turn, Seen: call.Seen()}
			r, err = t.Save(ctx, call.Person.ID, edit)
			return calls.Unfit(err)
		},
	})
	if err != nil {
		return nil, err
	}
	return summary(r), nil
}

type deleteArgs struct {
	ID string `json:"id"`
}

func (t tools) delete(ctx context.Context, call *gateway.Call, args deleteArgs) (calls.Fields, error) {
	return calls.Fields{"deleted": args.ID}, call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) error {
			r, err := t.own(ctx, call, args.ID)
			if err != nil {
				return err
			}
			describe(plan, "Delete", "Deleted", "delete_routine", r)
			return checkAttended(call, r.ID, false)
		},
		Act: func(ctx context.Context) error { return calls.Unfit(t.Delete(ctx, call.Person.ID, args.ID)) },
	})
}

func (t tools) list(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
	listed := []calls.Fields{}
	plan := calls.Plan{Do: "List routines", Did: "Listed routines", Effects: []policy.Facts{{Intent: "list_routines"}}}
	err := call.Simply(ctx, plan, func(ctx context.Context) error {
		all, err := t.List(ctx, call.Person.ID)
		for _, r := range slices.DeleteFunc(all,
			func(r routines.Routine) bool { return r.CoworkerID != call.Coworker.ID }) {
			fields, err := t.detail(ctx, call, r)
			if err != nil {
				return err
			}
			listed = append(listed, fields)
		}
		return err
	})
	return calls.Fields{"routines": listed}, err
}

// detail adds a routine's instruction and last report to its summary. The reader's thread gets their seen.* facts.
func (t tools) detail(ctx context.Context, call *gateway.Call, r routines.Routine) (calls.Fields, error) {
	fields := summary(r)
	if err := call.Read(ctx, r.Seen(), &r.Instruction); err != nil {
		return nil, err
	}
	fields["instruction"] = r.Instruction
	if r.Last.ID == 0 {
		return fields, nil
	}
	report, err := t.Store.TurnAnswer(ctx, r.Last.TurnID)
	if err != nil {
		return nil, err
	}
	report = db.Text(cmp.Or(r.Last.Reason, report), maxReport)
	err = call.ReadFrom(ctx, r.Last.ThreadID, &report)
	fields["last"] = calls.Fields{
		"at": r.Schedule.Show(r.Last.DueAt), "status": r.Last.Status, "report": report, "untrusted": calls.Untrusted,
	}
	return fields, err
}

// own returns a routine of the caller's person and coworker.
func (t tools) own(ctx context.Context, call *gateway.Call, id string) (routines.Routine, error) {
	r, err := t.Get(ctx, call.Person.ID, id)
	if fault.CodeOf(err) == fault.NotFound || (err == nil && r.CoworkerID != call.Coworker.ID) {
		err = calls.Stopf(calls.Invalid, "You have no routine with that id. list_routines gives the ids.")
	}
	return r, err
}

// checkAttended refuses changes from a turn that no person began, except that a routine may pause itself.
func checkAttended(call *gateway.Call, id string, onlyPauses bool) error {
	by := call.Initiator
	if by.Kind == "" || by.Kind == "person" ||
		(onlyPauses && by == policy.Initiator{Kind: routines.Initiator, ID: id}) {
		return nil
	}
	return calls.Stopf(calls.Refused, "Routines can be made or changed only in a turn that the person began.")
}

func describe(plan *calls.Plan, do, did, intent string, r routines.Routine) {
	plan.Do = do + " a routine: " + r.When()
	plan.Did = did + " a routine: " + r.When()
	plan.Effects = []policy.Facts{{Intent: intent}}
	plan.Shows = []calls.Field{{Label: "Instruction", Value: r.Instruction}, {Label: "Runs", Value: r.When()}}
}

func summary(r routines.Routine) calls.Fields {
	next := []string{}
	for _, slot := range r.Upcoming {
		next = append(next, r.Schedule.Show(slot))
	}
	fields := calls.Fields{
		"id": r.ID, "cron": r.Cron, "timezone": r.TimeZone, "schedule": r.Schedule.String(), "next": next,
		"enabled": r.Enabled, "channelId": r.ChannelID,
	}
	if r.SwitchedOff() {
		fields["offReason"] = r.WhyOff()
	}
	return fields
}
