package chat

import (
	"encoding/json"
	"io"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/chat"
)

// Previews shows given files and workspace files. A failure is part of the answer, so that the download is still
// offered.
type Previews struct {
	handlers.Callers
	Store     *db.Store
	Files     *desktop.Files
	Documents *desktop.Documents
}

// Routes registers the group.
func (h Previews) Routes(r *handlers.Router) {
	r.SignedIn.GET("/given/:given", h.given)
	r.SignedIn.GET("/channel/:channel/preview", h.WithCaller(h.workspaceFile))
}

func pageOf(c echo.Context) int {
	return int(min(max(handlers.ParsePosition(c.QueryParam("page")), 1), 1_000_000))
}

func (h Previews) given(c echo.Context) error {
	file, content, err := h.Channels.OpenGiven(ctx(c), person(c).ID, c.Param("given"))
	if err != nil {
		return err
	}
	p := pages.Preview{Name: file.Name, Address: "/given/" + file.ID}
	p.Preview, err = h.previewOf(c, file, content)
	_, p.Problem = handlers.Explain(c, err)
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.PreviewBody(p))
	}
	body := pages.GivenFile(file, p, file.PersonID == person(c).ID)
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: file.Name}, body)
}

// previewOf keeps the preview of a file's first page, which its card shows to everybody who scrolls past.
func (h Previews) previewOf(c echo.Context, file db.GivenFile, content io.Reader) (p desktop.Preview, err error) {
	if page := pageOf(c); page > 1 {
		return h.Documents.Preview(ctx(c), file.Name, content, page)
	}
	if kept, err := h.Store.GivenFilePreviewGet(ctx(c), file.ID); err == nil && json.Unmarshal(kept, &p) == nil {
		return p, nil
	}
	if p, err = h.Documents.Preview(ctx(c), file.Name, content, 1); err != nil {
		return p, err
	}
	kept, _ := json.Marshal(p) // plain data
	return p, h.Store.GivenFilePreviewPut(ctx(c), db.GivenFilePreviewPutParams{FileID: file.ID, Preview: kept})
}

func (h Previews) workspaceFile(c echo.Context, caller calls.Caller) error {
	file := path.Clean(c.QueryParam("path"))
	p := pages.Preview{Name: path.Base(file), Address: views.WithQuery(c.Request().URL.Path, "path", file)}
	var err error
	p.Preview, err = h.readPreview(c, caller, file)
	_, p.Problem = handlers.Explain(c, err)
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, http.StatusOK, pages.PreviewBody(p))
	}
	return handlers.RenderPage(c, http.StatusOK, views.Page{Title: p.Name}, pages.PreviewPage(p, filesTab(c, file)))
}

func (h Previews) readPreview(c echo.Context, caller calls.Caller, file string) (desktop.Preview, error) {
	content, size, err := h.Files.View(ctx(c), caller, file)
	if err != nil {
		return desktop.Preview{}, err
	}
	defer content.Close()
	if size > desktop.MaxPreviewed {
		return desktop.Preview{}, fault.New(fault.Invalid, "It is over %d MB.", desktop.MaxPreviewed>>20)
	}
	return h.Documents.Preview(ctx(c), file, content, pageOf(c))
}
