package api

import (
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/policy"
	"openbot/handlers"
)

// Rewind serves what a turn changed in a workspace, and the marks of files.
type Rewind struct{ handlers.Rewinder }

func (h Rewind) operations(r *registry) {
	r.tag = "Conversations"
	add(r, r.SignedIn, h.changes, operation{
		ID: "listRunChanges", Route: "GET /api/runs/{run}/changes", Summary: "List the files that a turn changed",
	})
	add(r, r.SignedIn, h.diff, operation{
		ID: "getRunDiff", Route: "GET /api/runs/{run}/diff", Summary: "Read how a turn changed a file",
	})
	add(r, r.SignedIn, h.rewind, operation{
		ID: "rewindRun", Route: "POST /api/runs/{run}/rewind", Summary: "Put a turn's files back, or undo that",
		Description: "It does not undo what was sent. A file that has changed since is left alone, as a conflict, " +
			"and the others are restored.",
		Example:  `{}`,
		Exact:    true,
		Statuses: map[int]string{409: "The turn is still under way."},
	})
	r.tag = "Tools"
	add(r, r.SignedIn, h.marks, operation{
		ID: "getFileMarks", Route: "GET /api/bots/{bot}/marks", Summary: "Read the marks of a file or a folder",
		Description: "They are the `seen.*` that a conversation takes on by reading it.",
	})
	add(r, r.SignedIn, h.clearMarks, operation{
		ID: "clearFileMarks", Route: "POST /api/bots/{bot}/marks/clear",
		Summary: "Clear marks of a file or a folder", Description: "It answers with those that are left.",
		Example: `{"path": "."}`,
		Exact:   true,
	})
}

type changeList struct {
	Changes    []fileChange `json:"changes"`
	Incomplete bool         `json:"incomplete" doc:"The workspace could not be listed, so changes may be missing."`
	Expired    bool         `json:"expired" doc:"The turn changed files, but its checkpoint is no longer kept."`
}

type fileChange struct {
	Path        string `json:"path" doc:"In quotes, with escapes, if it is not plain text."`
	Change      string `json:"change" enum:"added,changed,deleted"`
	Folder      bool   `json:"folder"`
	BytesBefore int64  `json:"bytesBefore"`
	BytesAfter  int64  `json:"bytesAfter"`
	Kept        bool   `json:"kept" doc:"False if it was too large to be kept, and so cannot be restored."`
	Shared      bool   `json:"shared" doc:"Other work may have changed it at the same time."`
	Restored    bool   `json:"restored"`
}

func (h Rewind) changes(r request, _ none) (changeList, error) {
	checkpoint, err := h.Checkpoint(r.echo)
	changes := handlers.Map(checkpoint.Changes, func(c checkpoints.Change) fileChange {
		return fileChange{
			Path: c.Path, Change: c.Kind(), Folder: c.IsFolder(), BytesBefore: c.Before.Size, BytesAfter: c.After.Size,
			Kept: c.Before.Kept(), Shared: c.Shared, Restored: c.Restored(),
		}
	})
	return changeList{changes, checkpoint.Incomplete, checkpoint.Expired}, err
}

type fileDiff struct {
	Diff string `json:"diff" doc:"A unified diff, of UTF-8 text up to 1 MiB."`
	Note string `json:"note,omitempty" doc:"What the diff does not show, or why there is none."`
}

func (h Rewind) diff(r request, in fileQuery) (fileDiff, error) {
	diff, err := h.Diff(r.echo, in.Path)
	return fileDiff{diff.Text, diff.Note}, err
}

const maxRewoundPaths = 1000

type rewinding struct {
	Paths     []string `json:"paths,omitempty" minItems:"1" maxItems:"1000" doc:"Files or folders; all by default."`
	Undo      bool     `json:"undo,omitempty" doc:"Take back an earlier rewind."`
	Overwrite bool     `json:"overwrite,omitempty" doc:"Also replace files that have changed since."`
}

type rewound struct {
	Complete  bool                   `json:"complete" doc:"There was no conflict."`
	Restored  []string               `json:"restored"`
	Conflicts []checkpoints.Conflict `json:"conflicts"`
}

func (h Rewind) rewind(r request, in rewinding) (rewound, error) {
	if in.Paths != nil && (len(in.Paths) == 0 || len(in.Paths) > maxRewoundPaths) {
		return rewound{}, fault.New(fault.Invalid, `Give 1 to %d paths, or leave out "paths".`, maxRewoundPaths)
	}
	out, err := h.Restore(r.echo, checkpoints.Request{Paths: in.Paths, Undo: in.Undo, Overwrite: in.Overwrite})
	return rewound{len(out.Conflicts) == 0, listed(out.Restored), listed(out.Conflicts)}, err
}

func (h Rewind) marks(r request, in folderQuery) (policy.Seen, error) {
	who, err := caller(r, h.Callers)
	if err != nil {
		return policy.Seen{}, err
	}
	return h.Rewinds.Marks(r, who, in.Path)
}

type marksToClear struct {
	Path  string       `json:"path" minLength:"1" doc:"A file or a folder. \".\" is the whole workspace."`
	Marks *policy.Seen `json:"marks,omitempty" doc:"All by default."`
}

func (h Rewind) clearMarks(r request, in marksToClear) (chosen policy.Seen, err error) {
	if in.Path == "" {
		return chosen, fault.New(fault.Invalid, `Give a "path". "." is the whole workspace.`)
	}
	if in.Marks != nil {
		if chosen = *in.Marks; chosen.IsEmpty() {
			return chosen, fault.New(fault.Invalid, `Name a mark, or leave out "marks" to clear them all.`)
		}
	}
	who, err := caller(r, h.Callers)
	if err == nil {
		err = h.Rewinds.ClearMarks(r, who, in.Path, chosen)
	}
	if err != nil {
		return policy.Seen{}, err
	}
	return h.Rewinds.Marks(r, who, in.Path)
}
