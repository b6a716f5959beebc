package api

import (
	"time"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/handlers"
)

// GivenFiles serves the files that coworkers have given.
type GivenFiles struct{ Channels *channels.Service }

func (h GivenFiles) operations(r *registry) {
	r.tag = "Conversations"
	add(r, r.SignedIn, h.list, operation{
		ID: "listGivenFiles", Route: "GET /api/given-files", Summary: "List the files that coworkers have given",
		Description: "Those of your channels, and those given to you outside any turn. The newest come first.",
	})
	add(r, r.SignedIn, h.download, operation{
		ID: "downloadGivenFile", Route: "GET /api/given-files/{given}", Summary: "Download a file as it was given",
		Gives: anyFile,
	})
	add(r, r.SignedIn, h.remove, operation{
		ID: "removeGivenFile", Route: "DELETE /api/given-files/{given}",
		Summary: "Remove a file that was given to you, and its card",
	})
}

const givenFilesPerAnswer = 100

type givenQuery struct {
	Channel string `query:"channel" doc:"Only those of this channel."`
	Turn    string `query:"run" doc:"Only those of this turn."`
	Part
}

type givenList struct {
	Files []givenFile `json:"files" maxItems:"100"`
	More
}

type givenFile struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	MediaType string    `json:"mediaType" doc:"By the name's extension."`
	Bytes     int64     `json:"bytes"`
	SHA256    string    `json:"sha256"`
	Coworker  string    `json:"agentId"`
	ChannelID *string   `json:"channelId,omitempty"`
	Turn      string    `json:"runId,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

func (h GivenFiles) list(r request, in givenQuery) (givenList, error) {
	skip, err := in.offset()
	if err != nil {
		return givenList{}, err
	}
	rows, err := h.Channels.ListGiven(r, db.GivenFileListParams{
		PersonID: r.person.ID, ChannelID: in.Channel, TurnID: in.Turn, Skip: skip, Most: givenFilesPerAnswer + 1,
	})
	rows, more := cut(rows, skip, givenFilesPerAnswer)
	return givenList{handlers.Map(rows, func(f db.GivenFile) givenFile {
		return givenFile{
			ID: f.ID, Name: f.Name, MediaType: f.MediaType, Bytes: f.Bytes, SHA256: f.Sha256,
			Coworker: f.CoworkerID, ChannelID: f.ChannelID, Turn: f.TurnID, CreatedAt: f.CreatedAt,
		}
	}), more}, err
}

func (h GivenFiles) download(r request, _ none) (written, error) {
	return written{}, handlers.SendGivenFile(r.echo, h.Channels)
}

func (h GivenFiles) remove(r request, _ none) (none, error) {
	_, err := h.Channels.RemoveGiven(r, r.person.ID, r.param("given"))
	return none{}, err
}
