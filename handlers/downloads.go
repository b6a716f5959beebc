package handlers

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/roster"
	"openbot/gateway/desktop"
)

// SendFile answers with a file of the workspace.
func SendFile(c echo.Context, files *desktop.Files, caller calls.Caller, file string) error {
	content, size, err := files.Download(ctx(c), caller, file)
	if err != nil {
		return err
	}
	defer content.Close()
	return sendAttachment(c, path.Base(file), size, content)
}

// SendGivenFile answers with the route's given file.
func SendGivenFile(c echo.Context, from *channels.Service) error {
	file, content, err := from.OpenGiven(ctx(c), person(c).ID, c.Param("given"))
	if err != nil {
		return err
	}
	return sendAttachment(c, file.Name, file.Bytes, content)
}

// sendAttachment never lets a browser show a file, since it may be a page with script.
func sendAttachment(c echo.Context, name string, size int64, content io.Reader) error {
	header := c.Response().Header()
	header.Set("Content-Disposition",
		cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": name}), "attachment"))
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
