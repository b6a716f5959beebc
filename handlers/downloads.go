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

// SendFolder answers with a folder of the workspace as a ZIP file.
func SendFolder(c echo.Context, files *desktop.Files, caller calls.Caller, folder string) error {
	content, err := files.DownloadFolder(ctx(c), caller, folder)
	if err != nil {
		return err
	}
	defer content.Close()
	name := path.Base(folder)
	if name == "." {
		name = "workspace"
	}
	AsAttachment(c, name+".zip")
	if err := c.Stream(http.StatusOK, "application/zip", content); err != nil {
		// Breaking the connection keeps a part from passing for the whole.
		panic(http.ErrAbortHandler)
	}
	return nil
}

// AsAttachment has a browser save the answer under a name. It never shows it, since a file may hold script.
func AsAttachment(c echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition",
		cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": name}), "attachment"))
}

func sendAttachment(c echo.Context, name string, size int64, content io.Reader) error {
	AsAttachment(c, name)
	c.Response().Header().Set("Content-Length", strconv.FormatInt(size, 10))
	return c.Stream(http.StatusOK, echo.MIMEOctetStream, content)
}

// ExportCoworker answers with a coworker as a file for a tenant package.
func ExportCoworker(c echo.Context, editor *roster.Editor, coworker db.Coworker) error {
	file, err := editor.Export(ctx(c), person(c), coworker)
	if err != nil {
		return err
	}
	AsAttachment(c, coworker.ID+".yaml")
	return c.Blob(http.StatusOK, "application/yaml", file)
}
