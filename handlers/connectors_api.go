package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/tools/knowledge"
)

func (h Sources) apiRoutes(r *Router) {
	const all, one = "/api/admin/connectors", "/api/admin/connectors/:source"
	r.Admin.GET(all, h.list)
	r.Admin.POST(all, h.create)
	r.Admin.GET(one, h.get)
	r.Admin.DELETE(one, h.remove)
	r.Admin.POST(one+"/sync", h.act(h.Knowledge.Sync, ""))
	r.Admin.Limit(knowledge.MaxFile).POST(one+"/files", h.uploadByAPI)
	r.Admin.DELETE(one+"/files/:document", h.deleteUpload)
	r.Admin.PUT("/api/admin/embedding-model", h.putModel)
	r.Admin.DELETE("/api/admin/embedding-model", h.removeModel)
}

func sourceJSON(p knowledge.Progress) echo.Map {
	s := p.KnowledgeSource
	return echo.Map{"id": s.ID, "type": s.Kind, "name": s.Name, "roots": s.Roots, "readers": s.Readers, "problem": s.Problem,
		"syncing": knowledge.Syncing(p), "syncedAt": s.ListedAt, "documents": p.Documents, "waiting": p.Waiting, "failed": p.Failed}
}

func (h Sources) list(c echo.Context) error {
	sources, err := h.Knowledge.Sources(ctx(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"sources": each(sources, sourceJSON)})
}

func (h Sources) create(c echo.Context) error {
	var draft knowledge.Draft
	if err := readJSON(c, &draft); err != nil {
		return err
	}
	id, err := h.Knowledge.Add(ctx(c), person(c).ID, draft)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"id": id})
}

func (h Sources) get(c echo.Context) error {
	d, err := h.detail(ctx(c), c.Param("source"), c.QueryParam("q"))
	if err != nil {
		return err
	}
	source := sourceJSON(d.Progress)
	source["files"] = each(d.Files, func(file db.KnowledgeDocument) echo.Map {
		return echo.Map{"id": file.ID, "path": file.Path, "problem": file.Problem}
	})
	return c.JSON(http.StatusOK, source)
}

func (h Sources) uploadByAPI(c echo.Context) error {
	return h.settle(c, h.Knowledge.Upload(ctx(c), person(c).ID, c.Param("source"), c.QueryParam("name"), c.Request().Body), "")
}

func (h Sources) putModel(c echo.Context) error {
	var model knowledge.Model
	if err := readJSON(c, &model); err != nil {
		return err
	}
	if err := h.Knowledge.SetModel(ctx(c), person(c).ID, model); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
