package turns

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/pictures"
	"openbot/gateway/base/toolname"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/channels"
)

const (
	// attachmentsHeading precedes the list of paths that ends a message with attachments.
	attachmentsHeading = "Attached files, at these paths in your workspace:\n- "
	// pictureOf follows a message's id in the id of a call that reads one of its pictures.
	pictureOf = "-picture-"
)

// pictureCalls returns calls that read the pictures attached to the newest message, unless they have been made.
// They go through the gateway, so an attachment shows the agent nothing that the rules would keep from it.
func (t *activeTurn) pictureCalls(tools []*gateway.Tool) (items []db.Item) {
	if len(t.history) == 0 || !t.seesImages() || gateway.Named(toolname.ReadFile, tools...) == nil {
		return nil
	}
	message := t.history[len(t.history)-1]
	_, list, attached := strings.Cut(message.Content, attachmentsHeading)
	if !attached || message.Role != agui.RoleUser || t.picturesRead == message.ID {
		return nil
	}
	paths := slices.DeleteFunc(strings.Split(list, "\n- "), func(path string) bool { return !pictures.Named(path) })
	for i, path := range paths[:min(len(paths), maxImages)] {
		args, _ := json.Marshal(map[string]string{"path": path}) // plain data
		items = append(items, db.Item{
			ID: fmt.Sprint(message.ID, pictureOf, t.row.ID, "-", i), TurnID: t.row.ID, Kind: channels.Call,
			Status: channels.Running, Tool: string(toolname.ReadFile), Args: string(args), Text: "Read " + path,
		})
	}
	return items
}

// messageOf returns the id of the message that a call's picture goes with: the person's, or else its own result.
func messageOf(itemID string) (id string, attached bool) {
	id, _, attached = strings.Cut(itemID, pictureOf)
	return id, attached
}
