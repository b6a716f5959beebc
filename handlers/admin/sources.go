package admin

import (
	"cmp"
	"context"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// Sources serves the sources of knowledge to administrators.
type Sources struct {
	Knowledge *knowledge.Service
	Accounts  *accounts.Service
}

const sourcesPath = "/admin/connectors"

// Routes registers the group.
func (h Sources) Routes(r *handlers.Router) {
	const one = sourcesPath + "/sources/:source"
	r.Admin.GET(sourcesPath, h.index)
	r.Admin.GET(sourcesPath+"/live", h.indexLive)
	r.Admin.GET(sourcesPath+"/new", h.blank)
	r.Admin.POST(sourcesPath+"/new", h.add)
	r.Admin.POST(sourcesPath+"/model", h.setModel)
	r.Admin.POST(sourcesPath+"/model/delete", h.removeModel)
	r.Admin.GET(one, h.show)
	r.Admin.GET(one+"/live", h.showLive)
	r.Admin.POST(one+"/sync", h.act(h.Knowledge.Sync, "The sync has been asked for."))
	r.Admin.POST(one+"/account", h.act(h.Knowledge.UseAccount, "Your account reads this source now."))
	r.Admin.POST(one+"/client", h.registerClient)
	r.Admin.POST(one+"/readers", h.setReaders)
	r.Admin.POST(one+"/encoding", h.setEncoding)
	r.Admin.POST(one+"/delete", h.remove)
	r.Admin.Limit(handlers.UploadLimit).POST(one+"/files", h.upload)
	r.Admin.POST(one+"/files/:document/delete", h.deleteUpload)
}

func sourcePath(c echo.Context) string { return pages.SourcePath(c.Param("source")) }

func splitAt(separators, text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func (h Sources) overview(ctx context.Context) (o pages.SourcesOverview, err error) {
	if o.Sources, err = h.Knowledge.Sources(ctx); err == nil {
		o.Embedding, err = h.Knowledge.EmbeddingStatus(ctx)
	}
	return o, err
}

func (h Sources) renderIndex(c echo.Context, status int, form *pages.EmbeddingForm) error {
	o, err := h.overview(ctx(c))
	if err != nil {
		return err
	}
	form = cmp.Or(form, &pages.EmbeddingForm{BaseURL: o.Embedding.BaseURL, Model: o.Embedding.Model})
	frame := views.Page{Title: "Knowledge", Narrow: true, Live: sourcesPath + "/live"}
	return handlers.RenderPage(c, status, frame, pages.Sources(o, *form))
}

func (h Sources) index(c echo.Context) error { return h.renderIndex(c, http.StatusOK, nil) }

// followSync sends a part of a page again whenever the sync changes it.
func (h Sources) followSync(c echo.Context, part func(context.Context) (templ.Component, error)) error {
	wake, cancel := h.Knowledge.Changes()
	defer cancel()
	return handlers.ServeRedrawn(c, wake, part)
}

func (h Sources) indexLive(c echo.Context) error {
	return h.followSync(c, func(ctx context.Context) (templ.Component, error) {
		o, err := h.overview(ctx)
		return pages.SourcesLive(o), err
	})
}

func (h Sources) renderDraft(c echo.Context, status int, form pages.SourceForm) error {
	return handlers.RenderPage(c, status, views.Page{Title: "Add a source", Narrow: true}, pages.NewSource(form))
}

func (h Sources) blank(c echo.Context) error {
	return h.renderDraft(c, http.StatusOK, pages.SourceForm{
		Kind: cmp.Or(c.QueryParam("type"), knowledge.Uploads), Readers: "all",
	})
}

func (h Sources) add(c echo.Context) error {
	form := pages.SourceForm{
		Kind: c.FormValue("type"), Name: c.FormValue("name"), Roots: c.FormValue("roots"),
		Readers: c.FormValue("readers"),
	}
	id, err := h.Knowledge.Add(ctx(c), person(c).ID, knowledge.Draft{
		Kind: form.Kind, Name: form.Name, Roots: splitAt("\n", form.Roots), Readers: splitAt(",;\n", form.Readers),
	})
	if err == nil {
		return handlers.Redirect(c, pages.SourcePath(id), "")
	}
	status, problem := handlers.Explain(c, err)
	form.Problem = problem
	return h.renderDraft(c, status, form)
}

func (h Sources) detail(ctx context.Context, id, filter string) (d pages.SourceDetail, err error) {
	if d.Progress, err = h.Knowledge.Source(ctx, id); err == nil {
		d.Filter = filter
		d.Files, err = h.Knowledge.Documents(ctx, id, filter, pages.FilesShown)
	}
	return d, err
}

func (h Sources) renderSource(c echo.Context, status int, problem string) error {
	d, err := h.detail(ctx(c), c.Param("source"), c.QueryParam("q"))
	if err != nil {
		return err
	}
	if kind := d.KnowledgeSource.Kind; knowledge.AtVendor(kind) {
		account, err := h.Accounts.Get(ctx(c), person(c).ID, kind)
		if err != nil && fault.CodeOf(err) != fault.NotFound {
			return err
		}
		d.HasClient = err == nil
		d.Connected = account.ConnectedAt != nil
		d.RedirectURL = h.Accounts.RedirectURL()
	}
	frame := views.Page{Title: d.KnowledgeSource.Name, Narrow: true, Live: sourcePath(c) + "/live?" + c.QueryString()}
	return handlers.RenderPage(c, status, frame, pages.Source(d, problem))
}

func (h Sources) show(c echo.Context) error { return h.renderSource(c, http.StatusOK, "") }

func (h Sources) showLive(c echo.Context) error {
	id := c.Param("source")
	filter := c.QueryParam("q")
	if _, err := h.Knowledge.Source(ctx(c), id); err != nil {
		return err
	}
	return h.followSync(c, func(ctx context.Context) (templ.Component, error) {
		d, err := h.detail(ctx, id, filter)
		return pages.SourceLive(d), err
	})
}

// finish ends a change to a source: its page shows the notice, or else the problem.
func (h Sources) finish(c echo.Context, err error, notice string) error {
	if err == nil {
		return handlers.Done(c, sourcePath(c), notice)
	}
	status, problem := handlers.Explain(c, err)
	return h.renderSource(c, status, problem)
}

func (h Sources) act(change func(ctx context.Context, admin, source string) error, notice string) echo.HandlerFunc {
	return func(c echo.Context) error {
		return h.finish(c, change(ctx(c), person(c).ID, c.Param("source")), notice)
	}
}

func (h Sources) setReaders(c echo.Context) error {
	err := h.Knowledge.SetReaders(ctx(c), person(c).ID, c.Param("source"), splitAt(",;\n", c.FormValue("readers")))
	return h.finish(c, err, "Saved.")
}

func (h Sources) setEncoding(c echo.Context) error {
	err := h.Knowledge.SetEncoding(ctx(c), person(c).ID, c.Param("source"), c.FormValue("encoding"))
	return h.finish(c, err, "Saved.")
}

func (h Sources) registerClient(c echo.Context) error {
	source, err := h.Knowledge.Source(ctx(c), c.Param("source"))
	if err != nil {
		return err
	}
	provider := accounts.GoogleDrive
	if source.KnowledgeSource.Kind == knowledge.OneDrive {
		provider = accounts.OneDrive(strings.TrimSpace(c.FormValue("tenant")))
	}
	err = h.Accounts.Register(ctx(c), person(c).ID, provider, accounts.Client{
		ID: c.FormValue("clientId"), Secret: c.FormValue("clientSecret"),
	})
	return h.finish(c, err, "Saved. People can now connect their accounts.")
}

func (h Sources) remove(c echo.Context) error {
	if err := h.Knowledge.Remove(ctx(c), person(c).ID, c.Param("source")); err != nil {
		return err
	}
	return handlers.Done(c, sourcesPath, "Removed.")
}

// upload keeps the files that it can, and names the others.
func (h Sources) upload(c echo.Context) error {
	var refused []string
	var added int
	err := handlers.ReadUploads(c, func(file *multipart.Part) error {
		err := h.Knowledge.Upload(ctx(c), person(c).ID, c.Param("source"), file.FileName(), file)
		if code := fault.CodeOf(err); code == fault.Invalid || code == fault.TooLarge {
			refused = append(refused, err.Error())
			err = nil
		} else {
			added++
		}
		return err
	})
	if err == nil && len(refused) > 0 {
		err = fault.New(fault.Invalid, "%.2000s", strings.Join(refused, " "))
	}
	return h.finish(c, err, "Added "+views.Plural(added, "file")+".")
}

func (h Sources) deleteUpload(c echo.Context) error {
	err := h.Knowledge.DeleteUpload(ctx(c), person(c).ID, c.Param("source"), c.Param("document"))
	return h.finish(c, err, "Deleted.")
}

func (h Sources) setModel(c echo.Context) error {
	form := pages.EmbeddingForm{BaseURL: c.FormValue("baseUrl"), Model: c.FormValue("model")}
	err := h.Knowledge.SetModel(ctx(c), person(c).ID, knowledge.Model{
		BaseURL: form.BaseURL, Name: form.Model, Key: c.FormValue("key"),
	})
	if err == nil {
		return handlers.Redirect(c, sourcesPath, "The model works, and is now in use.")
	}
	status, problem := handlers.Explain(c, err)
	form.Problem = problem
	return h.renderIndex(c, status, &form)
}

func (h Sources) removeModel(c echo.Context) error {
	if err := h.Knowledge.RemoveModel(ctx(c), person(c).ID); err != nil {
		return err
	}
	return handlers.Done(c, sourcesPath, "Search goes by words alone now.")
}
