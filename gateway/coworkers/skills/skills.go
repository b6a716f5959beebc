// Package skills keeps instructions that a person invokes by starting a message with /slug.
// A skill is a person's own or the deployment's. It is only text for the agent, and grants nothing.
package skills

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
)

const (
	maxSlug         = 40
	maxTitle        = 120
	maxSummary      = 200
	maxInstructions = 100_000
	maxTools        = 100
)

// Library is the deployment's skills. Somebody else's personal skill is NotFound.
type Library struct {
	Store *db.Store
	Audit *audit.Log
}

// Draft is a skill as a person writes it.
type Draft struct {
	Slug         string   `json:"slug" maxLength:"40"`
	Title        string   `json:"title" maxLength:"120"`
	Summary      string   `json:"summary" maxLength:"200"`
	Instructions string   `json:"instructions" maxLength:"100000"`
	Tools        []string `json:"tools" maxItems:"100" doc:"Each as connector/tool."`
	// Global gives it to everybody. Only an administrator may.
	Global bool `json:"global" doc:"For everybody. Only an administrator may set it."`
}

// DraftOf returns a skill for editing.
func DraftOf(s db.Skill) Draft {
	return Draft{s.Slug, s.Title, s.Summary, s.Instructions, s.Tools, s.OwnerID == nil}
}

// List returns the person's own skills, the deployment's, and those attached to the coworkers, which
// the person must be able to use.
func (l Library) List(ctx context.Context, person string, coworkers ...string) ([]db.SkillListRow, error) {
	return l.Store.SkillList(ctx, db.SkillListParams{PersonID: person, CoworkerIds: coworkers})
}

// Get returns a skill of the person's own or of the deployment.
func (l Library) Get(ctx context.Context, person, slug string) (db.Skill, error) {
	skill, err := l.Store.SkillGet(ctx, db.SkillGetParams{Slug: slug, PersonID: person})
	if db.Missing(err) {
		err = fault.New(fault.NotFound, "There is no skill /%.40s.", slug)
	}
	return skill, err
}

// Editable returns an error unless a person who can see a skill may change it.
func Editable(by db.Person, skill db.Skill) error {
	switch {
	case skill.Packaged:
		return fault.New(fault.Conflict, "This skill comes from the tenant package. It is changed in skills.yaml.")
	case skill.OwnerID == nil && by.Role != "admin":
		return errNotAdmin
	}
	return nil
}

var errNotAdmin = fault.New(fault.Forbidden, "Only an administrator can change the skills that everybody has.")

// Create stores a new skill, and returns its slug.
func (l Library) Create(ctx context.Context, by db.Person, d Draft) (slug string, err error) {
	if err := l.Check(ctx, by, &d, nil); err != nil {
		return "", err
	}
	return d.Slug, l.change(ctx, by, d, "skill_installed", func(q *db.Queries) (int64, error) {
		err := q.SkillCreate(ctx, db.SkillCreateParams{
			Slug: d.Slug, Title: d.Title, Summary: d.Summary,
			Instructions: d.Instructions, Tools: d.Tools, OwnerID: d.owner(by),
		})
		if db.Duplicate(err) {
			err = fault.New(fault.Conflict, "Somebody already has a skill called /%s. Choose another command.", d.Slug)
		}
		return 1, err
	})
}

// Update replaces all of a skill but its slug.
func (l Library) Update(ctx context.Context, by db.Person, old db.Skill, d Draft) error {
	d.Slug = old.Slug
	if err := cmp.Or(Editable(by, old), l.Check(ctx, by, &d, old.Tools)); err != nil {
		return err
	}
	return l.change(ctx, by, d, "skill_updated", func(q *db.Queries) (int64, error) {
		rows, err := q.SkillUpdate(ctx, db.SkillUpdateParams{
			Slug: d.Slug, Title: d.Title, Summary: d.Summary, Instructions: d.Instructions,
			Tools: d.Tools, OwnerID: d.owner(by), PersonID: by.ID, Admin: by.Role == "admin",
		})
		if err != nil {
			return 0, err
		}
		return rows, q.SkillDetach(ctx, d.Slug)
	})
}

// Delete removes a skill. Threads in which it was invoked keep its instructions.
func (l Library) Delete(ctx context.Context, by db.Person, skill db.Skill) error {
	if err := Editable(by, skill); err != nil {
		return err
	}
	return l.change(ctx, by, DraftOf(skill), "skill_uninstalled", func(q *db.Queries) (int64, error) {
		return q.SkillDelete(ctx, db.SkillDeleteParams{Slug: skill.Slug, PersonID: by.ID, Admin: by.Role == "admin"})
	})
}

func (l Library) change(
	ctx context.Context, by db.Person, d Draft, change string, write func(*db.Queries) (int64, error),
) error {
	return l.Store.Tx(ctx, func(q *db.Queries) error {
		if rows, err := write(q); err != nil {
			return err
		} else if rows == 0 {
			return fault.New(fault.NotFound, "The skill /%s has been removed.", d.Slug)
		}
		return l.Audit.RecordIn(ctx, q, audit.Entry{
			Type: audit.ConfigurationChanged, Actor: by.ID, TargetType: "skill", TargetID: d.Slug,
			Payload: audit.Payload{Change: change, Slug: d.Slug, Global: new(d.Global)},
		})
	})
}

func (d *Draft) owner(by db.Person) *string {
	if d.Global {
		return nil
	}
	return &by.ID
}

// Check validates and normalises a draft. had are the skill's earlier tools, which need not exist any longer.
func (l Library) Check(ctx context.Context, by db.Person, d *Draft, had []string) error {
	d.Slug = strings.TrimPrefix(strings.TrimSpace(d.Slug), "/")
	d.Title = strings.TrimSpace(d.Title)
	d.Summary = strings.TrimSpace(d.Summary)
	d.Instructions = strings.TrimSpace(strings.ReplaceAll(d.Instructions, "\r\n", "\n"))
	switch {
	case d.Global && by.Role != "admin":
		return errNotAdmin
	case !tenant.IsSlug(d.Slug):
		return fault.New(fault.Invalid,
			"A skill's command (its slug) is 2 to 40 of a-z, 0-9 and -, with no - at either end.")
	case len(d.Tools) > maxTools:
		return fault.New(fault.Invalid, "A skill can name at most %d tools.", maxTools)
	}
	err := cmp.Or(fault.Length("title", d.Title, true, maxTitle), fault.Length("summary", d.Summary, false, maxSummary),
		fault.Length("instructions", d.Instructions, true, maxInstructions))
	if err != nil {
		return err
	}
	unknown, err := l.Store.SkillToolsUnknown(ctx, slices.DeleteFunc(slices.Clone(d.Tools), func(ref string) bool {
		return slices.Contains(had, ref)
	}))
	if len(unknown) > 0 {
		return fault.New(fault.Invalid, "No connector has the tool %.100q. Name it as server/tool.", unknown[0])
	}
	return err
}
