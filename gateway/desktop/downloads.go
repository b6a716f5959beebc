package desktop

import (
	"cmp"
	"context"
	"errors"
	"io"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/shell"
	"openbot/gateway"
	"openbot/gateway/base/calls"
)

// Downloads moves a browser's downloads into the workspace.
type Downloads struct {
	sessions *Sessions
	files    *Files
	gateway  *gateway.Gateway
	log      activityLog
}

// Saving is what is left of a call once its downloads have arrived.
// The browser keeps them while one waits for a person.
type Saving struct {
	Result calls.Fields
	Line   string
	Files  []browser.File
	// LastAs is where the last file goes, if not to the downloads folder.
	LastAs string
	Saved  []calls.Fields
}

// Save moves each download into the workspace, as a write that the policy judges, and completes the result.
func (d *Downloads) Save(ctx context.Context, call *gateway.Call, from *Session, s Saving) (calls.Fields, error) {
	workspace := d.sessions.Begin(from.Caller, computers.Shell)
	defer workspace.End()
	for ; len(s.Files) > 0; s.Files = s.Files[1:] {
		stored, err := s.saveNext(ctx, call, from, workspace)
		if err == nil {
			s.Saved = append(s.Saved, calls.Fields{"path": stored.Path, "bytes": stored.Bytes})
			s.Line += ", and saved " + stored.Path
			continue
		}
		if stop, ok := errors.AsType[*calls.Stop](err); ok {
			if stop.Status == calls.Pending {
				return nil, err
			}
			call.Blocked = stop
		}
		_, _ = browser.Discard.Call(ctx, from.Conn, s.Files[0].ID)
		s.Saved = append(s.Saved, notSaved(s.Files[0].Name, err))
	}
	call.Line = call.Secrets().Line(s.Line, 300)
	s.Result["downloads"] = s.Saved
	return s.Result, nil
}

func (s Saving) saveNext(ctx context.Context, call *gateway.Call, from, workspace *Session) (shell.Saved, error) {
	file := s.Files[0]
	to := "downloads/" + fileName(file.Name)
	if len(s.Files) == 1 {
		to = cmp.Or(s.LastAs, to)
	}
	var place shell.Place
	var saved shell.Saved
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			plan.Do = "Save the download " + to
			plan.Carries = []string{}
			plan.Rest = s
			plan.Shows = []calls.Field{
				{Label: "From", Value: file.URL},
				{Label: "Size", Value: Counted(int(file.Bytes), "byte")},
			}
			place, err = workspace.Locate(ctx, to, "write_file", plan)
			return err
		},
		Act: func(ctx context.Context) error {
			taken, stream, err := browser.Take.Open(ctx, from.Conn, file.ID)
			if err != nil {
				return from.Explain(err, false)
			}
			defer stream.Close()
			upload := shell.Upload{Place: place, FreeName: to != s.LastAs}
			err = workspace.Replace(ctx, func() (err error) {
				saved, err = shell.Put(ctx, workspace.Conn, upload, exactly(stream, taken.Bytes))
				return err
			}, place)
			return workspace.Explain(err, true)
		},
	})
	return saved, err
}

// exactly reads size bytes, and fails where the source ends sooner.
func exactly(source io.Reader, size int64) io.Reader {
	return &exact{io.LimitedReader{R: source, N: size}}
}

type exact struct{ io.LimitedReader }

func (e *exact) Read(p []byte) (int, error) {
	n, err := e.LimitedReader.Read(p)
	if errors.Is(err, io.EOF) && e.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
