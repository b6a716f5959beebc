package computer

import (
	"cmp"
	"context"
	"errors"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/shell"
	"openbot/gateway"
	"openbot/gateway/base/calls"
)

// saving is what is left of a call once its downloads have arrived. The browser keeps them while one waits for a person.
type saving struct {
	Result calls.Fields
	Line   string
	Files  []browser.File
	// LastAs is where the last file goes, if not to the downloads folder.
	LastAs string
	Saved  []calls.Fields
}

// save moves each download into the workspace, as a write that the policy judges, and completes the result.
func (b *browsing) save(ctx context.Context, s saving) (calls.Fields, error) {
	workspace := b.service.visit(b.caller, computers.Shell)
	defer workspace.end()
	for ; len(s.Files) > 0; s.Files = s.Files[1:] {
		stored, err := b.saveNext(ctx, workspace, s)
		stop, isStop := errors.AsType[*calls.Stop](err)
		switch {
		case err == nil:
			s.Saved, s.Line = append(s.Saved, calls.Fields{"path": stored.Path, "bytes": stored.Bytes}), s.Line+", and saved "+stored.Path
			continue
		case isStop && stop.Status == calls.Pending:
			return nil, err
		case isStop:
			b.call.Blocked = stop
		}
		_, _ = browser.Discard.Call(ctx, b.conn, s.Files[0].ID)
		s.Saved = append(s.Saved, notSaved(s.Files[0].Name, err))
	}
	b.call.Line, s.Result["downloads"] = b.service.core.Vault.For(b.call.Person.ID).Line(s.Line, 300), s.Saved
	return s.Result, nil
}

func (b *browsing) saveNext(ctx context.Context, workspace *visit, s saving) (saved shell.Saved, err error) {
	file := s.Files[0]
	to := "downloads/" + fileName(file.Name)
	if len(s.Files) == 1 {
		to = cmp.Or(s.LastAs, to)
	}
	var place shell.Place
	err = b.call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			plan.Do, plan.Carries, plan.Rest = "Save the download "+to, []string{}, s
			plan.Shows = []calls.Field{{Label: "From", Value: file.URL}, {Label: "Size", Value: counted(int(file.Bytes), "byte")}}
			place, err = workspace.locate(ctx, to, "write_file", plan)
			return err
		},
		Act: func(ctx context.Context) error {
			taken, stream, err := browser.Take.Open(ctx, b.conn, file.ID)
			if err != nil {
				return b.explain(err, false)
			}
			defer stream.Close()
			saved, err = shell.Put(ctx, workspace.conn, shell.Upload{Place: place, FreeName: to != s.LastAs}, exactly(stream, taken.Bytes))
			return workspace.explain(err, true)
		},
	})
	return saved, err
}
