package handlers

import (
	"cmp"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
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
	r.SignedIn.Limit(uploadLimit).POST("/channel/:channel/files", h.with(h.uploadByForm))
	r.SignedIn.GET("/channel/:channel/file", h.with(h.download))
	r.SignedIn.GET("/api/bots/:bot/files", h.with(h.list))
	r.SignedIn.Limit(desktop.MaxFile).POST("/api/bots/:bot/file", h.with(h.uploadByAPI))
	r.SignedIn.GET("/api/bots/:bot/file", h.with(h.download))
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

func (h Files) uploadByForm(c echo.Context, caller calls.Caller) error {
	err := readUploads(c, func(file *multipart.Part) error {
		_, err := h.Files.Upload(ctx(c), caller, c.QueryParam("path"), file.FileName(), file)
		return err
	})
	if err != nil {
		return err
	}
	return h.browse(c, caller)
}

func (h Files) list(c echo.Context, caller calls.Caller) error {
	listing, err := h.Files.List(ctx(c), caller, c.QueryParam("path"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"entries": listed(listing.Entries), "truncated": listing.Truncated})
}

func (h Files) uploadByAPI(c echo.Context, caller calls.Caller) error {
	into, name := path.Split(c.QueryParam("path"))
	if name == "" {
		return fault.New(fault.Invalid, "Name the file in the query, as in ?path=reports/may.csv.")
	}
	saved, err := h.Files.Upload(ctx(c), caller, into, name, c.Request().Body)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, echo.Map{"path": saved.Path, "bytes": saved.Bytes})
}

// download never lets a browser show the file: a Bot may have written a page with script in it.
func (h Files) download(c echo.Context, caller calls.Caller) error {
	file := c.QueryParam("path")
	content, size, err := h.Files.Download(ctx(c), caller, file)
	if err != nil {
		return err
	}
	defer content.Close()
	header := c.Response().Header()
	header.Set("Content-Disposition", cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file)}), "attachment"))
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	return c.Stream(http.StatusOK, echo.MIMEOctetStream, content)
}
