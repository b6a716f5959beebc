package authoring

import (
	"cmp"
	"context"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/policy"
)

func (t tools) forCoworkers() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.ListCoworkers, "List the coworkers that the person has.", t.listCoworkers),
		gateway.NewTool(toolname.ReadCoworker, "Read one coworker's role, instructions and skills.", t.readCoworker),
		gateway.NewTool(toolname.ListCoworkerSkills,
			"List the skills that a coworker of the person's can be given.", t.listSkills),
		gateway.NewTool(toolname.SaveCoworker,
			"Make a private coworker, or change one of the person's own. They confirm it first.", t.saveCoworker),
	}
}

func owns(person db.Person, coworker db.Coworker) bool {
	return coworker.OwnerID != nil && *coworker.OwnerID == person.ID
}

func (t tools) listCoworkers(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
	return read(ctx, call, "the list of coworkers", func(ctx context.Context) (calls.Fields, error) {
		coworkers, err := t.editor.ListForPicker(ctx, call.Person.ID)
		list := []calls.Fields{}
		for _, coworker := range coworkers {
			list = append(list, calls.Fields{
				"id": coworker.ID, "name": coworker.Name, "title": coworker.Title, "own": owns(call.Person, coworker),
			})
		}
		return calls.Fields{"bots": list}, err
	})
}

type idArgs struct {
	ID string `json:"id" jsonschema:"from list_bots"`
}

// coworkerArgs are the fields that a coworker may read or write of another. They exclude its endpoint and its tools.
type coworkerArgs struct {
	ID              string   `json:"id,omitempty" jsonschema:"only to change one; what is then left out stays"`
	Name            string   `json:"name,omitempty"`
	Title           string   `json:"title,omitempty"`
	RoleDescription string   `json:"roleDescription,omitempty"`
	SystemPrompt    string   `json:"systemPrompt,omitempty"`
	Skills          []string `json:"skills,omitempty" jsonschema:"slugs from list_bot_skills"`
}

func (t tools) draftOf(ctx context.Context, person db.Person, id string) (db.Coworker, roster.Draft, error) {
	coworker, err := t.editor.Get(ctx, person.ID, id)
	if err != nil {
		return coworker, roster.Draft{}, calls.Unfit(err)
	}
	d, err := t.editor.DraftOf(ctx, person, coworker)
	return coworker, d, err
}

func (t tools) readCoworker(ctx context.Context, call *gateway.Call, args idArgs) (calls.Fields, error) {
	return read(ctx, call, "a coworker", func(ctx context.Context) (calls.Fields, error) {
		coworker, d, err := t.draftOf(ctx, call.Person, args.ID)
		if err == nil {
			err = call.Read(ctx, policy.Seen{}, &d.RoleDescription, &d.SystemPrompt)
		}
		fields := coworkerArgs{coworker.ID, d.Name, d.Title, d.RoleDescription, d.SystemPrompt, d.Skills}
		return calls.Fields{"bot": fields, "untrusted": calls.Untrusted}, err
	})
}

func (t tools) saveCoworker(ctx context.Context, call *gateway.Call, args coworkerArgs) (_ calls.Fields, err error) {
	var coworker db.Coworker
	var d roster.Draft
	about := "This is a new coworker, which only you and administrators can see."
	if args.ID != "" {
		if coworker, d, err = t.draftOf(ctx, call.Person, args.ID); err != nil {
			return nil, err
		} else if !owns(call.Person, coworker) {
			return nil, calls.Stopf(calls.Invalid,
				"%s is not the person's own. Leave the id out to make a new coworker.", coworker.Name)
		}
		about = "This changes your " + d.Visibility + " coworker " + coworker.Name + "."
	}
	d.Name = cmp.Or(args.Name, d.Name)
	d.Title = cmp.Or(args.Title, d.Title)
	d.RoleDescription = cmp.Or(args.RoleDescription, d.RoleDescription)
	d.SystemPrompt = cmp.Or(args.SystemPrompt, d.SystemPrompt)
	if args.Skills != nil {
		d.Skills = args.Skills
	}
	if err := t.editor.Check(ctx, &d); err != nil {
		return nil, calls.Unfit(err)
	}
	shows := []calls.Field{{Label: "Title", Value: d.Title}, {Label: "Role", Value: d.RoleDescription},
		{Label: "Instructions", Value: d.SystemPrompt}, {Label: "Skills", Value: strings.Join(d.Skills, ", ")}}
	err = save(ctx, call, "the coworker "+d.Name, about, shows, func(ctx context.Context) (err error) {
		if coworker.ID == "" {
			coworker, err = t.editor.Create(ctx, call.Person, d)
		} else {
			coworker, err = t.editor.Update(ctx, call.Person, coworker, d)
		}
		return err
	})
	return calls.Fields{"saved": coworker.ID}, err
}
