package handlers

import (
	"cmp"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
)

// SendFile answers with a file of the workspace. It never lets a browser show it, since it may be a page with script.
func SendFile(c echo.Context, files *desktop.Files, caller calls.Caller, file string) error {
	content, size, err := files.Download(ctx(c), caller, file)
	if err != nil {
		return err
	}
	defer content.Close()
	header := c.Response().Header()
	header.Set("Content-Disposition",
		cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file)}), "attachment"))
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	return c.Stream(http.StatusOK, echo.MIMEOctetStream, content)
}

// ExportCoworker answers with a coworker as a file for a tenant package.
func ExportCoworker(c echo.Context, editor *roster.Editor, coworker db.Coworker) error {
	file, err := editor.Export(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="`+coworker.ID+`.yaml"`)
	return c.Blob(http.StatusOK, "application/yaml", file)
}
