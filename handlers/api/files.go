package api

import (
	"path"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/handlers"
)

// Workspace serves a person the files and the wheel of a coworker's computer.
type Workspace struct {
	Callers handlers.Callers
	Wheels  *desktop.Wheels
	Files   *desktop.Files
}

var anyFile = []string{"application/octet-stream"}

func (h Workspace) operations(r *registry) {
	r.tag = "Tools"
	add(r, r.SignedIn, h.control, operation{
		ID: "getControl", Route: "GET /api/bots/{bot}/control", Summary: "See who drives the browser",
	})
	add(r, r.SignedIn, h.setControl, operation{
		ID: "setControl", Route: "POST /api/bots/{bot}/control", Summary: "Take the wheel, or hand it back",
		Example: `{"holder": "human"}`,
	})
	add(r, r.SignedIn, h.list, operation{
		ID: "listFiles", Route: "GET /api/bots/{bot}/files", Summary: "List a folder of the workspace",
	})
	add(r, r.SignedIn, h.download, operation{
		ID: "downloadFile", Route: "GET /api/bots/{bot}/file", Summary: "Download a file", Gives: anyFile,
	})
	add(r, r.SignedIn.Limit(desktop.MaxFile), h.upload, operation{
		ID: "uploadFile", Route: "POST /api/bots/{bot}/file", Status: 201, Summary: "Upload a file",
		Description: "The body is the file, of at most 200 MB.", Takes: anyFile,
	})
	add(r, r.SignedIn, h.downloadFolder, operation{
		ID: "downloadFolder", Route: "GET /api/bots/{bot}/folder", Summary: "Download a folder as a ZIP file",
		Description: "It may hold at most 1 GB and 50,000 files.", Gives: []string{"application/zip"},
	})
	add(r, r.SignedIn, h.rename, operation{
		ID: "renameFile", Route: "POST /api/bots/{bot}/file/rename", Summary: "Rename or move a file or a folder",
		Example: `{"path": "draft.txt", "to": "reports/may.txt"}`, Statuses: map[int]string{409: "The name is taken."},
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteFile", Route: "DELETE /api/bots/{bot}/file", Summary: "Delete a file, or a folder with all in it",
	})
}

func (h Workspace) control(r request, _ none) (desktop.Control, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return desktop.Control{}, err
	}
	return h.Wheels.Control(who), nil
}

type controlChange struct {
	Holder string `json:"holder" enum:"human,bot"`
}

func (h Workspace) setControl(r request, in controlChange) (desktop.Control, error) {
	who, err := caller(r, h.Callers)
	if err == nil {
		err = h.Wheels.SetHolder(r, who, in.Holder)
	}
	if err != nil {
		return desktop.Control{}, err
	}
	return h.Wheels.Control(who), nil
}

type folderQuery struct {
	Path string `query:"path" doc:"The folder; the top by default."`
}

type folder struct {
	Entries   []folderEntry `json:"entries"`
	Truncated bool          `json:"truncated"`
}

type folderEntry struct {
	Path     string    `json:"path"`
	Kind     string    `json:"kind" enum:"file,folder"`
	Bytes    int64     `json:"bytes,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

func (h Workspace) list(r request, in folderQuery) (folder, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return folder{}, err
	}
	listing, err := h.Files.List(r, who, in.Path)
	entries := []folderEntry{}
	for _, e := range listing.Entries {
		entries = append(entries, folderEntry{Path: e.Path, Kind: e.Kind, Bytes: e.Bytes, Modified: e.Modified})
	}
	return folder{entries, listing.Truncated}, err
}

type fileQuery struct {
	Path string `query:"path" required:"true"`
}

func (h Workspace) download(r request, in fileQuery) (written, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return written{}, err
	}
	return written{}, handlers.SendFile(r.echo, h.Files, who, in.Path)
}

func (h Workspace) downloadFolder(r request, in folderQuery) (written, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return written{}, err
	}
	return written{}, handlers.SendFolder(r.echo, h.Files, who, in.Path)
}

type renaming struct {
	Path string `json:"path"`
	To   string `json:"to" doc:"The whole new path. Missing folders are made."`
}

func (h Workspace) rename(r request, in renaming) (none, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Files.Rename(r, who, in.Path, in.To)
}

func (h Workspace) delete(r request, in fileQuery) (none, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return none{}, err
	}
	return none{}, h.Files.Delete(r, who, in.Path)
}

type savedFile struct {
	Path  string `json:"path" doc:"A name that is taken gets a number."`
	Bytes int64  `json:"bytes"`
}

func (h Workspace) upload(r request, in fileQuery) (savedFile, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return savedFile{}, err
	}
	into, name := path.Split(in.Path)
	if name == "" {
		return savedFile{}, fault.New(fault.Invalid, "Name the file in the query, as in ?path=reports/may.csv.")
	}
	saved, err := h.Files.Upload(r, who, into, name, r.echo.Request().Body)
	return savedFile{saved.Path, saved.Bytes}, err
}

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
