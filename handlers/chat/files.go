package chat

import (
	"mime/multipart"
	"net/http"
	"net/url"
	"path"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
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
	r.SignedIn.GET("/channel/:channel/file", h.WithCaller(h.download))
}

// folder lists the folder that the query names. A failure is part of the answer, so that the page still loads.
func folder(c echo.Context, files *desktop.Files, caller calls.Caller) pages.Folder {
	f := pages.Folder{Channel: handlers.ChannelPath(c), Path: path.Clean(c.QueryParam("path"))}
	var err error
	if f.Listing, err = files.List(ctx(c), caller, f.Path); err != nil {
		_, f.Problem = handlers.Explain(c, err)
	}
	return f
}

func (h Files) browse(c echo.Context, caller calls.Caller) error {
	if !handlers.IsHTMX(c) {
		tab := handlers.ChannelPath(c) + "?tab=files&path=" + url.QueryEscape(c.QueryParam("path"))
		return handlers.Redirect(c, tab, "")
	}
	return handlers.RenderFragment(c, http.StatusOK, pages.Files(folder(c, h.Files, caller)))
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

func (h Files) download(c echo.Context, caller calls.Caller) error {
	return handlers.SendFile(c, h.Files, caller, c.QueryParam("path"))
}
