package computer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/vault"
)

// Files pass between the compartments only here, through the server and past the policy.

const maxUploads = 20

type uploadArgs struct {
	Ref   string   `json:"ref"`
	Paths []string `json:"paths"`
	OfSnapshot
}

// judgedFile is a workspace file as it was when the policy saw it.
type judgedFile struct {
	shell.Place
	digest string
}

func (t *browserTools) upload(ctx context.Context, call *gateway.Call, args uploadArgs) (calls.Fields, error) {
	if len(args.Paths) == 0 || len(args.Paths) > maxUploads {
		return nil, calls.Stopf(calls.Invalid, "Give between 1 and %d paths.", maxUploads)
	}
	workspace := t.sessions.Begin(call.Caller, computers.Shell)
	defer workspace.End()
	files := make([]judgedFile, len(args.Paths))
	return t.browse(ctx, call, func(b *browsing) error {
		return b.step(ctx, move{
			Action: browser.Action{Kind: browser.Upload, Ref: args.Ref, Values: args.Paths},
			amend: func(ctx context.Context, plan *calls.Plan) (err error) {
				for i := 0; i < len(files) && err == nil; i++ {
					files[i], err = examine(ctx, workspace, call.Secrets(), args.Paths[i], shell.MaxFile, plan)
				}
				return err
			},
			prepare: func(ctx context.Context, action *browser.Action) (err error) {
				action.Values = make([]string, len(files))
				for i := 0; i < len(files) && err == nil; i++ {
					action.Values[i], err = handOver(ctx, workspace, b.Session, files[i])
				}
				return err
			},
		})
	})
}

// examine adds a file of at most limit bytes to a plan: as a read of it, and with the kinds of data that it holds.
func examine(
	ctx context.Context, workspace *desktop.Session, secrets vault.Finder, typed string, limit int64, plan *calls.Plan,
) (file judgedFile, err error) {
	if file.Place, err = workspace.Locate(ctx, typed, "read_file", plan); err != nil {
		return file, err
	}
	content, size, err := shell.Get(ctx, workspace.Conn, file.Place)
	if err != nil {
		return file, workspace.Explain(err, false)
	}
	defer content.Close()
	if size > limit {
		return file, calls.Stopf(calls.Invalid,
			"%s is over the limit of %d MB. The person can download it from the Files tab.", file.Path, limit>>20)
	}
	hash := sha256.New()
	kinds, err := secrets.KindsInStream(io.TeeReader(content, hash))
	if err != nil {
		return file, err
	}
	// A PDF, an office file or a mail shows its contents only as extracted text.
	encoded := []string{".pdf", ".docx", ".xlsx", ".xls", ".pptx", ".odt", ".ods", ".odp", ".eml", ".msg"}
	if slices.Contains(encoded, strings.ToLower(path.Ext(file.Real))) {
		inText, err := secrets.KindsInStream(&textReader{
			ctx: ctx, conn: workspace.Conn, at: shell.Reading{Place: file.Place, SkipScans: true},
		})
		if err == nil {
			kinds = append(kinds, inText...)
		}
	}
	// Another thread may have written the file since it was located.
	marks, err := workspace.Marks(ctx, file.Place)
	if err != nil {
		return file, err
	}
	plan.Seen = plan.Seen.With(marks)
	file.digest = fmt.Sprintf("%x", hash.Sum(nil))
	plan.Kinds = append(plan.Kinds, kinds...)
	plan.Digest = plan.Digest + file.digest
	plan.Shows = append(plan.Shows, calls.Field{
		Label: "File", Value: fmt.Sprintf("%s (%s)", file.Path, desktop.Counted(int(size), "byte")),
	})
	return file, nil
}

// textReader reads the text of a file, part by part.
type textReader struct {
	ctx  context.Context
	conn *link.Conn
	at   shell.Reading
	part strings.Reader
	last bool
}

func (r *textReader) Read(p []byte) (int, error) {
	if r.part.Len() == 0 && !r.last {
		text, err := shell.Read.Call(r.ctx, r.conn, r.at)
		if err != nil {
			return 0, err
		}
		r.part.Reset(text.Text)
		r.last = text.NextOffset <= r.at.Offset || text.NextOffset > shell.MaxFile
		r.at.Offset = text.NextOffset
	}
	return r.part.Read(p)
}

// handOver streams a file to the browser, provided that it is still the one that was judged.
func handOver(ctx context.Context, workspace, to *desktop.Session, file judgedFile) (id string, err error) {
	content, size, err := shell.Get(ctx, workspace.Conn, file.Place)
	if err != nil {
		return "", workspace.Explain(err, false)
	}
	defer content.Close()
	hash := sha256.New()
	if id, err = to.Stage(ctx, path.Base(file.Path), size, io.TeeReader(content, hash)); err != nil {
		return "", to.Explain(err, false)
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != file.digest {
		_, _ = browser.Discard.Call(ctx, to.Conn, id)
		return "", calls.Stopf(calls.Stale, "%s changed after it was judged, so nothing was uploaded.", file.Path)
	}
	return id, nil
}
