package handlers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
)

// exportFormat writes a conversation as a file, an item at a time.
type exportFormat struct {
	extension, mediaType string
	head                 func(title string) string
	item                 func(from string, item db.Item) string
	between, tail        string
}

var markdownExport = exportFormat{
	extension: "md", mediaType: "text/markdown; charset=utf-8",
	head: func(title string) string { return "# " + title + "\n" },
	item: func(from string, item db.Item) string {
		switch item.Kind {
		case channels.User, channels.Reply, channels.File:
			at := item.CreatedAt.UTC().Format("2 Jan 2006 15:04 UTC")
			text := fmt.Sprintf("\n## %s, %s\n\n%s\n", from, at, channels.Words(item.Kind, item.Text))
			if len(item.Attachments) > 0 {
				text += "\nAttached: " + strings.Join(item.Attachments, ", ") + "\n"
			}
			return text
		case channels.Call, channels.Notice:
			return fmt.Sprintf("\n> %s (%s): %s\n", from, item.Status,
				channels.Shorten(cmp.Or(item.Text, item.Tool), 1000))
		}
		return ""
	},
}

// ExportedItem is an item of a channel that is exported as JSON.
type ExportedItem struct {
	Kind        string    `json:"kind" enum:"user,reply,reasoning,progress,call,notice,file"`
	From        string    `json:"from"`
	At          time.Time `json:"at"`
	Status      string    `json:"status"`
	Text        string    `json:"text"`
	Attachments []string  `json:"attachments,omitempty"`
	Tool        string    `json:"tool,omitempty"`
	Args        string    `json:"arguments,omitempty"`
	Result      string    `json:"result,omitempty"`
}

var jsonExport = exportFormat{
	extension: "json", mediaType: echo.MIMEApplicationJSON, between: ",\n", tail: "\n]}\n",
	head: func(title string) string { return `{"title":` + plainJSON(title) + `,"items":[` + "\n" },
	item: func(from string, item db.Item) string {
		return plainJSON(ExportedItem{
			item.Kind, from, item.CreatedAt.UTC(), item.Status, item.Text, item.Attachments, item.Tool, item.Args,
			item.Result,
		})
	},
}

func plainJSON(value any) string {
	text, _ := json.Marshal(value) // plain data
	return string(text)
}

// ExportChannel streams all that the person sees of a channel: as "json", or else as Markdown.
func ExportChannel(c echo.Context, from *channels.Service, in channels.Channel, as string) error {
	format := markdownExport
	if as == "json" {
		format = jsonExport
	}
	out := c.Response()
	out.Header().Set("Content-Type", format.mediaType)
	AsAttachment(c, fmt.Sprintf("channel-%.8s.%s", in.ID, format.extension))
	_, _ = io.WriteString(out, format.head(cmp.Or(in.Title, in.Name))) // a later write fails too
	between := ""
	for item, err := range from.All(ctx(c), person(c).ID, in) {
		if err == nil {
			_, err = io.WriteString(out, between+format.item(in.Speaker(item), item))
		}
		between = format.between
		if err != nil {
			// Breaking the connection keeps a part from passing for the whole.
			slog.Warn("an export broke off", "channel", in.ID, "error", err)
			panic(http.ErrAbortHandler)
		}
	}
	_, err := io.WriteString(out, format.tail)
	return err
}
