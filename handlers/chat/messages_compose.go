package chat

import (
	"context"
	"log/slog"
	"mime/multipart"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/turns"
	"openbot/handlers"
)

// attachmentFolder is where attached files land in the workspace.
const attachmentFolder = "attachments"

const undoTimeout = 30 * time.Second

// compose reads the composer's form, streams its files into the workspace of the recipient, and
// hands the message to send. If the message is refused at any point, none of its files stays.
func (h Messages) compose(
	c echo.Context, recipient func() (calls.Caller, error), send func(turns.Message) error,
) error {
	var (
		to    calls.Caller
		paths []string
	)
	err := handlers.ReadUploads(c, func(file *multipart.Part) (err error) {
		if len(paths) == 0 {
			if to, err = recipient(); err != nil {
				return err
			}
		}
		soFar := turns.Message{Text: composedText(c), Attachments: append([]string{file.FileName()}, paths...)}
		if err := h.Turns.Check(ctx(c), to.Person.ID, to.Coworker.ID, soFar); err != nil {
			return err
		}
		saved, err := h.Files.Upload(ctx(c), to, attachmentFolder, file.FileName(), file)
		if err == nil {
			paths = append(paths, saved.Path)
		}
		return err
	})
	if err == nil {
		err = send(turns.Message{Text: composedText(c), Attachments: paths})
	}
	if err != nil {
		h.undoUploads(ctx(c), to, paths)
	}
	return err
}

func composedText(c echo.Context) string {
	return handlers.FormText(c.Request().PostForm.Get("text"))
}

func (h Messages) undoUploads(ctx context.Context, to calls.Caller, paths []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	for _, path := range paths {
		if err := h.Files.UndoUpload(ctx, to, path); err != nil {
			slog.Warn("could not delete an attachment of a refused message", "bot", to.Coworker.ID, "error", err)
		}
	}
}
