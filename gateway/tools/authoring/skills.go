package authoring

import (
	"context"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/skills"
	"openbot/gateway/policy"
)

func (t tools) forSkills() []*gateway.Tool {
	return []*gateway.Tool{
		gateway.NewTool(toolname.ListSkills, "List the skills that the person has.", t.listSkills),
		gateway.NewTool(toolname.ReadSkill, "Read one skill in full.", t.readSkill),
		gateway.NewTool(toolname.ListSkillTools, "List the connectors' tools that a skill can name.", t.listTools),
		gateway.NewTool(toolname.SaveSkill,
			"Save a skill of the person's own, or replace one. They confirm it first.", t.saveSkill),
	}
}

func (t tools) listSkills(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
	return read(ctx, call, "the list of skills", func(ctx context.Context) (calls.Fields, error) {
		rows, err := t.library.List(ctx, call.Person.ID)
		list := []calls.Fields{}
		for _, row := range rows {
			list = append(list, calls.Fields{
				"slug": row.Slug, "title": row.Title, "summary": row.Summary, "own": row.OwnerID != nil,
			})
		}
		return calls.Fields{"skills": list}, err
	})
}

type slugArgs struct {
	Slug string `json:"slug"`
}

func (t tools) readSkill(ctx context.Context, call *gateway.Call, args slugArgs) (calls.Fields, error) {
	return read(ctx, call, "a skill", func(ctx context.Context) (calls.Fields, error) {
		skill, err := t.library.Get(ctx, call.Person.ID, slugOf(args.Slug))
		if err == nil {
			err = call.Read(ctx, policy.Seen{}, &skill.Instructions)
		}
		return calls.Fields{"skill": skills.DraftOf(skill)}, err
	})
}

func slugOf(typed string) string {
	return db.Text(strings.TrimPrefix(strings.TrimSpace(typed), "/"), 100)
}

func (t tools) listTools(ctx context.Context, call *gateway.Call, _ struct{}) (calls.Fields, error) {
	return read(ctx, call, "the list of connectors' tools", func(ctx context.Context) (calls.Fields, error) {
		names, err := t.library.Store.SkillToolList(ctx)
		return calls.Fields{"tools": append([]string{}, names...)}, err
	})
}

type skillArgs struct {
	Slug         string   `json:"slug" jsonschema:"its command: 2 to 40 of a-z, 0-9 and -"`
	Title        string   `json:"title"`
	Summary      string   `json:"summary,omitempty"`
	Instructions string   `json:"instructions"`
	Tools        []string `json:"tools,omitempty" jsonschema:"from list_skill_tools"`
}

func (t tools) saveSkill(ctx context.Context, call *gateway.Call, args skillArgs) (calls.Fields, error) {
	d := skills.Draft{
		Slug: slugOf(args.Slug), Title: args.Title, Summary: args.Summary,
		Instructions: args.Instructions, Tools: args.Tools,
	}
	about := "This replaces your skill with that command."
	old, err := t.library.Get(ctx, call.Person.ID, d.Slug)
	switch {
	case fault.CodeOf(err) == fault.NotFound:
		about = "This is a new skill, for you alone."
	case err != nil:
		return nil, err
	case old.OwnerID == nil:
		return nil, calls.Stopf(calls.Invalid, "/%s is a skill that everybody has. Choose another command.", d.Slug)
	}
	if err := t.library.Check(ctx, call.Person, &d, old.Tools); err != nil {
		return nil, calls.Unfit(err)
	}
	shows := []calls.Field{{Label: "Title", Value: d.Title}, {Label: "Summary", Value: d.Summary},
		{Label: "Instructions", Value: d.Instructions}, {Label: "Tools", Value: strings.Join(d.Tools, ", ")}}
	err = save(ctx, call, "the skill /"+d.Slug, about, shows, func(ctx context.Context) error {
		if old.Slug != "" {
			return t.library.Update(ctx, call.Person, old, d)
		}
		_, err := t.library.Create(ctx, call.Person, d)
		return err
	})
	return calls.Fields{"saved": d.Slug}, err
}
