package handlers

import (
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/skills"
	"openbot/views"
)

// Skills serves a person's own skills and the deployment's.
type Skills struct{ Library skills.Library }

// Routes registers the group.
func (h Skills) Routes(r *Router) {
	r.SignedIn.GET("/skills", h.list)
	r.Admin.GET("/admin/skills", h.list)
	r.SignedIn.GET("/skill/new", func(c echo.Context) error { return skillPage(c, views.SkillForm{New: true}, nil) })
	r.SignedIn.POST("/skills", h.create)
	r.SignedIn.POST("/skill/import", h.importByForm)
	r.SignedIn.GET("/skills/:skill", h.with(h.show))
	r.SignedIn.POST("/skills/:skill", h.with(h.update))
	r.SignedIn.POST("/skills/:skill/delete", h.with(h.delete))
	r.SignedIn.GET("/api/skills", h.list)
	r.SignedIn.POST("/api/skills", h.create)
	r.SignedIn.POST("/api/skills/import", h.importByAPI)
	r.SignedIn.GET("/api/skills/:skill", h.with(h.show))
	r.SignedIn.PUT("/api/skills/:skill", h.with(h.update))
	r.SignedIn.DELETE("/api/skills/:skill", h.with(h.delete))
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
	if isAPI(c) {
		return c.JSON(http.StatusOK, echo.Map{"skills": each(list, func(s db.SkillListRow) echo.Map {
			return echo.Map{"slug": s.Slug, "title": s.Title, "summary": s.Summary, "global": s.OwnerID == nil, "packaged": s.Packaged}
		})})
	}
	return page(c, http.StatusOK, views.Page{Title: "Skills", Narrow: true}, views.Skills(list))
}

func (h Skills) show(c echo.Context, skill db.Skill) error {
	if isAPI(c) {
		return c.JSON(http.StatusOK, skills.DraftOf(skill))
	}
	return skillPage(c, views.SkillForm{Draft: skills.DraftOf(skill), Locked: skills.Editable(person(c), skill)}, nil)
}

// skillPage shows the form, with the problem that it had, if any.
func skillPage(c echo.Context, form views.SkillForm, problem error) error {
	status := http.StatusOK
	if problem != nil {
		if isAPI(c) {
			return problem
		}
		status, form.Problem = explain(c, problem)
	}
	return page(c, status, views.Page{Title: "Skill", Narrow: true}, views.Skill(form))
}

// readSkill fills in a draft. What a JSON body leaves out stays as it was.
func readSkill(c echo.Context, d skills.Draft) (skills.Draft, error) {
	if isAPI(c) {
		err := readJSON(c, &d)
		return d, err
	}
	return skills.Draft{
		Slug: c.FormValue("slug"), Title: c.FormValue("title"), Summary: c.FormValue("summary"), Instructions: c.FormValue("instructions"),
		Tools: strings.Fields(strings.ReplaceAll(c.FormValue("tools"), ",", " ")), Global: c.FormValue("global") != "",
	}, nil
}

func (h Skills) create(c echo.Context) error {
	d, err := readSkill(c, skills.Draft{})
	if err != nil {
		return err
	}
	return h.add(c, d)
}

func (h Skills) add(c echo.Context, d skills.Draft) error {
	slug, err := h.Library.Create(ctx(c), person(c), d)
	switch {
	case err != nil:
		return skillPage(c, views.SkillForm{Draft: d, New: true}, err)
	case isAPI(c):
		return c.JSON(http.StatusCreated, echo.Map{"slug": slug})
	}
	return redirect(c, "/skills", "Saved. Start a message with /"+slug+" to use it.")
}

func (h Skills) importByForm(c echo.Context) error {
	var d *skills.Draft
	err := readUploads(c, func(file *multipart.Part) error {
		parsed, err := skills.Parse(file)
		d = &parsed
		return err
	})
	if err == nil && d == nil {
		err = fault.New(fault.Invalid, "Choose a SKILL.md to import.")
	}
	if err != nil {
		return skillPage(c, views.SkillForm{New: true}, err)
	}
	// Somebody else wrote it, so it is shown for reading before it is saved.
	return skillPage(c, views.SkillForm{Draft: *d, New: true}, nil)
}

func (h Skills) importByAPI(c echo.Context) error {
	d, err := skills.Parse(c.Request().Body)
	if err != nil {
		return err
	}
	d.Global = c.QueryParam("global") == "true"
	return h.add(c, d)
}

func (h Skills) update(c echo.Context, skill db.Skill) error {
	d := skills.DraftOf(skill)
	d.Tools = listed(d.Tools) // decoding would write over the stored list
	d, err := readSkill(c, d)
	if err == nil {
		err = h.Library.Update(ctx(c), person(c), skill, d)
	}
	if d.Slug = skill.Slug; err != nil {
		return skillPage(c, views.SkillForm{Draft: d}, err)
	}
	return done(c, "/skills", "The skill is saved.")
}

func (h Skills) delete(c echo.Context, skill db.Skill) error {
	if err := h.Library.Delete(ctx(c), person(c), skill); err != nil {
		return err
	}
	return done(c, "/skills", "The skill is deleted.")
}
