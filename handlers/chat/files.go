package chat

import (
	"context"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
	"openbot/handlers"
	pages "openbot/views/chat"
)

// Files serves a workspace to its person.
type Files struct {
	handlers.Callers
	Files *desktop.Files
}

// Routes registers the group.
func (h Files) Routes(r *handlers.Router) {
	r.SignedIn.GET("/channel/:channel/files", h.WithCaller(h.browse))
	r.SignedIn.Limit(handlers.UploadLimit).POST("/channel/:channel/files", h.WithCaller(h.upload))
	r.SignedIn.POST("/channel/:channel/files/rename", h.WithCaller(h.rename))
	r.SignedIn.POST("/channel/:channel/files/delete", h.WithCaller(h.delete))
	r.SignedIn.GET("/channel/:channel/file", h.WithCaller(h.download))
	r.SignedIn.GET("/channel/:channel/folder", h.WithCaller(h.downloadFolder))
}

// locate describes the file or the folder that the query names. A failure is part of the answer, so that the page
// still loads.
func locate(c echo.Context, files *desktop.Files, caller calls.Caller) pages.Location {
	at := pages.Location{Channel: handlers.ChannelPath(c), Path: path.Clean(c.QueryParam("path"))}
	var err error
	if at.Path != "." {
		at.Entry, err = files.Describe(ctx(c), caller, at.Path)
	}
	if err == nil && !at.IsFile() {
		at.Listing, err = files.List(ctx(c), caller, at.Path)
	}
	_, at.Problem = handlers.Explain(c, err)
	return at
}

func filesTab(c echo.Context, at string) string {
	return handlers.ChannelPath(c) + "?tab=files&path=" + url.QueryEscape(at)
}

// browse gives no content to a tab that says that it shows the present version.
func (h Files) browse(c echo.Context, caller calls.Caller) error {
	if !handlers.IsHTMX(c) {
		return handlers.Redirect(c, filesTab(c, c.QueryParam("path")), "")
	}
	at := locate(c, h.Files, caller)
	if at.Version() == c.QueryParam("version") {
		return c.NoContent(http.StatusNoContent)
	}
	return handlers.RenderFragment(c, http.StatusOK, pages.Files(at))
}

// filesFeed tells the page when its Files tab may be out of date.
func filesFeed(store *db.Store, caller calls.Caller) handlers.Feed {
	return func(ctx context.Context, s *handlers.Stream) error {
		changes := handlers.Subscribe(ctx, store, desktop.FilesTopic(caller))
		return handlers.Follow(ctx, changes, func() error { return s.SendJSON("files", nil) })
	}
}

func (h Files) upload(c echo.Context, caller calls.Caller) error {
	err := handlers.ReadUploads(c, func(file *multipart.Part) error {
		_, err := h.Files.Upload(ctx(c), caller, c.QueryParam("path"), file.FileName(), file)
		return err
	})
	if err != nil {
		return err
	}
	return h.browse(c, caller)
}

func (h Files) rename(c echo.Context, caller calls.Caller) error {
	from := path.Clean(c.QueryParam("path"))
	name := strings.TrimSpace(c.FormValue("name"))
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return fault.Field("name", "Give a name, with no / in it.")
	}
	to := path.Join(path.Dir(from), name)
	if err := h.Files.Rename(ctx(c), caller, from, to); err != nil {
		return fault.In("name", err)
	}
	return handlers.Redirect(c, filesTab(c, to), "Renamed.")
}

func (h Files) delete(c echo.Context, caller calls.Caller) error {
	file := path.Clean(c.QueryParam("path"))
	if err := h.Files.Delete(ctx(c), caller, file); err != nil {
		return err
	}
	return handlers.Redirect(c, filesTab(c, path.Dir(file)), "Deleted.")
}

func (h Files) download(c echo.Context, caller calls.Caller) error {
	return handlers.SendFile(c, h.Files, caller, c.QueryParam("path"))
}

func (h Files) downloadFolder(c echo.Context, caller calls.Caller) error {
	return handlers.SendFolder(c, h.Files, caller, c.QueryParam("path"))
}
