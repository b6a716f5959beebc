package handlers

import (
	"mime/multipart"
	"net/http"
	"net/url"
	"path"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/views"
)

// Files serves a workspace to its person.
type Files struct {
	Callers
	Files *desktop.Files
}

// uploadLimit is for a form with several files; each has its own limit too.
const uploadLimit = 1_000_000_000

// Routes registers the group.
func (h Files) Routes(r *Router) {
	r.SignedIn.GET("/channel/:channel/files", h.with(h.browse))
	r.SignedIn.Limit(uploadLimit).POST("/channel/:channel/files", h.with(h.upload))
	r.SignedIn.GET("/channel/:channel/file", h.with(h.download))
}

// folder lists the folder that the query names. A failure is part of the answer, so that the page still loads.
func folder(c echo.Context, files *desktop.Files, caller calls.Caller) views.Folder {
	f := views.Folder{Channel: channelPath(c), Path: path.Clean(c.QueryParam("path"))}
	var err error
	if f.Listing, err = files.List(ctx(c), caller, f.Path); err != nil {
		_, f.Problem = explain(c, err)
	}
	return f
}

func (h Files) browse(c echo.Context, caller calls.Caller) error {
	if !isHTMX(c) {
		return redirect(c, channelPath(c)+"?tab=files&path="+url.QueryEscape(c.QueryParam("path")), "")
	}
	return fragment(c, http.StatusOK, views.Files(folder(c, h.Files, caller)))
}

func (h Files) upload(c echo.Context, caller calls.Caller) error {
	err := readUploads(c, func(file *multipart.Part) error {
		_, err := h.Files.Upload(ctx(c), caller, c.QueryParam("path"), file.FileName(), file)
		return err
	})
	if err != nil {
		return err
	}
	return h.browse(c, caller)
}

func (h Files) download(c echo.Context, caller calls.Caller) error {
	return SendFile(c, h.Files, caller, c.QueryParam("path"))
}
