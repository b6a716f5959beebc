package api

import (
	"github.com/danielgtaylor/huma/v2"

	"openbot/db"
	"openbot/gateway/coworkers/skills"
	"openbot/handlers"
)

// Skills serves a person's own skills and the deployment's.
type Skills struct{ Library skills.Library }

func (h Skills) operations(r *registry) {
	r.tag = "Coworkers"
	add(r, r.SignedIn, h.list, operation{
		ID: "listSkills", Route: "GET /api/skills", Summary: "List your skills and the deployment's",
	})
	add(r, r.SignedIn, h.create, operation{
		ID: "createSkill", Route: "POST /api/skills", Status: 201, Summary: "Make a skill",
		Example: `{"slug": "weekly-report", "title": "Weekly report", ` +
			`"instructions": "Five lines, the numbers first."}`,
	})
	add(r, r.SignedIn, h.importFile, operation{
		ID: "importSkill", Route: "POST /api/skills/import", Status: 201, Summary: "Make a skill from a SKILL.md",
		Takes:   []string{"text/markdown"},
		Example: "---\nname: standup\ndescription: Three lines.\n---\nSay what is done, next and stuck.\n",
	})
	add(r, r.SignedIn, h.get, operation{ID: "getSkill", Route: "GET /api/skills/{skill}", Summary: "Read a skill"})
	add(r, r.SignedIn, h.change, operation{
		ID: "changeSkill", Route: "PUT /api/skills/{skill}", Summary: "Change a skill",
		Description: "Fields that are left out stay.", Body: skillChange{}, Example: `{"summary": "For Mondays."}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteSkill", Route: "DELETE /api/skills/{skill}", Summary: "Delete a skill",
	})
}

type skillList struct {
	Skills []skillSummary `json:"skills"`
}

type skillSummary struct {
	Slug     string `json:"slug"`
	Title    string `json:"title"`
	Summary  string `json:"summary"`
	Global   bool   `json:"global"`
	Packaged bool   `json:"packaged"`
}

func (h Skills) list(r request, _ none) (skillList, error) {
	list, err := h.Library.List(r, r.person.ID)
	return skillList{handlers.Map(list, func(s db.SkillListRow) skillSummary {
		return skillSummary{
			Slug: s.Slug, Title: s.Title, Summary: s.Summary, Global: s.OwnerID == nil, Packaged: s.Packaged,
		}
	})}, err
}

type (
	newSkill    skills.Draft
	skillChange skills.Draft
)

func (newSkill) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return asRequest(s, "slug", "title", "instructions")
}

func (skillChange) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	delete(s.Properties, "slug")
	return asRequest(s)
}

type createdSkill struct {
	Slug string `json:"slug"`
}

func (h Skills) create(r request, in newSkill) (createdSkill, error) {
	slug, err := h.Library.Create(r, r.person, skills.Draft(in))
	return createdSkill{slug}, err
}

type importQuery struct {
	Global flag `query:"global"`
}

func (h Skills) importFile(r request, in importQuery) (createdSkill, error) {
	draft, err := skills.Parse(r.echo.Request().Body)
	if err != nil {
		return createdSkill{}, err
	}
	draft.Global = in.Global.on()
	return h.create(r, newSkill(draft))
}

func (h Skills) get(r request, _ none) (skills.Draft, error) {
	skill, err := h.Library.Get(r, r.person.ID, r.param("skill"))
	return skills.DraftOf(skill), err
}

func (h Skills) change(r request, _ none) (none, error) {
	skill, err := h.Library.Get(r, r.person.ID, r.param("skill"))
	if err != nil {
		return none{}, err
	}
	draft := skills.DraftOf(skill)
	draft.Tools = listed(draft.Tools) // decoding would write over the stored list
	if err := r.read(&draft); err != nil {
		return none{}, err
	}
	return none{}, h.Library.Update(r, r.person, skill, draft)
}

func (h Skills) delete(r request, _ none) (none, error) {
	skill, err := h.Library.Get(r, r.person.ID, r.param("skill"))
	if err != nil {
		return none{}, err
	}
	return none{}, h.Library.Delete(r, r.person, skill)
}
