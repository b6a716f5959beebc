package settings

import (
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/skills"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/settings"
)

// Skills serves a person's own skills and the deployment's.
type Skills struct{ Library skills.Library }

// Routes registers the group.
func (h Skills) Routes(r *handlers.Router) {
	r.SignedIn.GET("/skills", h.list)
	r.Admin.GET("/admin/skills", h.list)
	r.SignedIn.GET("/skill/new", func(c echo.Context) error { return skillPage(c, pages.SkillForm{New: true}, nil) })
	r.SignedIn.POST("/skills", h.create)
	r.SignedIn.POST("/skill/import", h.importFile)
	r.SignedIn.GET("/skills/:skill", h.with(h.show))
	r.SignedIn.POST("/skills/:skill", h.with(h.update))
	r.SignedIn.POST("/skills/:skill/delete", h.with(h.delete))
}

func (h Skills) with(handle func(echo.Context, db.Skill) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		skill, err := h.Library.Get(ctx(c), person(c).ID, c.Param("skill"))
		if err != nil {
			return err
		}
		return handle(c, skill)
	}
}

func (h Skills) list(c echo.Context) error {
	list, err := h.Library.List(ctx(c), person(c).ID)
	if err != nil {
		return err
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: "Skills", Narrow: true}, pages.Skills(list))
}

func (h Skills) show(c echo.Context, skill db.Skill) error {
	return skillPage(c, pages.SkillForm{Draft: skills.DraftOf(skill), Locked: skills.Editable(person(c), skill)}, nil)
}

// skillPage shows the form, with the problem that it had, if any.
func skillPage(c echo.Context, form pages.SkillForm, problem error) error {
	status, message := handlers.Explain(c, problem)
	form.Problem = message
	return handlers.RenderPage(c, status, views.Page{Title: "Skill", Narrow: true}, pages.Skill(form))
}

func readSkill(c echo.Context) skills.Draft {
	return skills.Draft{
		Slug: c.FormValue("slug"), Title: c.FormValue("title"), Summary: c.FormValue("summary"),
		Instructions: c.FormValue("instructions"),
		Tools:        strings.Fields(strings.ReplaceAll(c.FormValue("tools"), ",", " ")),
		Global:       c.FormValue("global") != "",
	}
}

func (h Skills) create(c echo.Context) error {
	d := readSkill(c)
	slug, err := h.Library.Create(ctx(c), person(c), d)
	if err != nil {
		return skillPage(c, pages.SkillForm{Draft: d, New: true}, err)
	}
	return handlers.Redirect(c, "/skills", "Saved. Start a message with /"+slug+" to use it.")
}

func (h Skills) importFile(c echo.Context) error {
	var d *skills.Draft
	err := handlers.ReadUploads(c, func(file *multipart.Part) error {
		parsed, err := skills.Parse(file)
		d = &parsed
		return err
	})
	if err == nil && d == nil {
		err = fault.New(fault.Invalid, "Choose a SKILL.md to import.")
	}
	if err != nil {
		return skillPage(c, pages.SkillForm{New: true}, err)
	}
	// Somebody else wrote it, so it is shown for reading before it is saved.
	return skillPage(c, pages.SkillForm{Draft: *d, New: true}, nil)
}

func (h Skills) update(c echo.Context, skill db.Skill) error {
	d := readSkill(c)
	if err := h.Library.Update(ctx(c), person(c), skill, d); err != nil {
		d.Slug = skill.Slug
		return skillPage(c, pages.SkillForm{Draft: d}, err)
	}
	return handlers.Done(c, "/skills", "The skill is saved.")
}

func (h Skills) delete(c echo.Context, skill db.Skill) error {
	if err := h.Library.Delete(ctx(c), person(c), skill); err != nil {
		return err
	}
	return handlers.Done(c, "/skills", "The skill is deleted.")
}
