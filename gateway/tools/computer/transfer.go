package computer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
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

func (s *Service) upload(ctx context.Context, call *gateway.Call, args uploadArgs) (calls.Fields, error) {
	if len(args.Paths) == 0 || len(args.Paths) > maxUploads {
		return nil, calls.Stopf(calls.Invalid, "Give between 1 and %d paths.", maxUploads)
	}
	workspace := s.visit(call.Caller, computers.Shell)
	defer workspace.end()
	var files []judgedFile
	return s.browse(ctx, call, func(b *browsing) error {
		return b.step(ctx, move{
			Action: browser.Action{Kind: browser.Upload, Ref: args.Ref, Values: slices.Clone(args.Paths)},
			amend: func(ctx context.Context, plan *calls.Plan) error {
				for _, typed := range args.Paths {
					file, err := workspace.examine(ctx, typed, plan)
					if err != nil {
						return err
					}
					files = append(files, file)
				}
				return nil
			},
			prepare: func(ctx context.Context, action *browser.Action) (err error) {
				for i := 0; i < len(files) && err == nil; i++ {
					action.Values[i], err = workspace.handTo(ctx, b.visit, files[i])
				}
				return err
			},
		})
	})
}

// examine adds a file to an upload's plan: as a read of it, and with the kinds of data that it holds.
func (v *visit) examine(ctx context.Context, typed string, plan *calls.Plan) (file judgedFile, err error) {
	if file.Place, err = v.locate(ctx, typed, "read_file", plan); err != nil {
		return file, err
	}
	content, size, err := shell.Get(ctx, v.conn, file.Place)
	if err != nil {
		return file, v.explain(err, false)
	}
	defer content.Close()
	hash := sha256.New()
	kinds, err := v.service.core.Vault.For(v.caller.Person.ID).KindsInStream(io.TeeReader(content, hash))
	if err != nil {
		return file, err
	}
	// A PDF or an office file shows its contents only as extracted text.
	if slices.Contains([]string{".pdf", ".docx", ".xlsx"}, strings.ToLower(path.Ext(file.Real))) {
		inText, err := v.service.core.Vault.For(v.caller.Person.ID).KindsInStream(&textReader{ctx: ctx, conn: v.conn, at: shell.Reading{Place: file.Place}})
		if err == nil {
			kinds = append(kinds, inText...)
		}
	}
	file.digest = fmt.Sprintf("%x", hash.Sum(nil))
	plan.Kinds, plan.Digest = append(plan.Kinds, kinds...), plan.Digest+file.digest
	plan.Shows = append(plan.Shows, calls.Field{Label: "File", Value: fmt.Sprintf("%s (%s)", file.Path, counted(int(size), "byte"))})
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
		r.last, r.at.Offset = text.NextOffset <= r.at.Offset || text.NextOffset > shell.MaxFile, text.NextOffset
	}
	return r.part.Read(p)
}

// handTo streams a file to the browser, provided that it is still the one that was judged.
func (v *visit) handTo(ctx context.Context, to *visit, file judgedFile) (id string, err error) {
	content, size, err := shell.Get(ctx, v.conn, file.Place)
	if err != nil {
		return "", v.explain(err, false)
	}
	defer content.Close()
	hash := sha256.New()
	if id, err = to.stage(ctx, path.Base(file.Path), size, io.TeeReader(content, hash)); err != nil {
		return "", to.explain(err, false)
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != file.digest {
		_, _ = browser.Discard.Call(ctx, to.conn, id)
		return "", calls.Stopf(calls.Stale, "%s changed after it was judged, so nothing was uploaded.", file.Path)
	}
	return id, nil
}

func (v *visit) stage(ctx context.Context, name string, size int64, content io.Reader) (string, error) {
	id, stream, err := browser.Stage.Open(ctx, v.conn, browser.File{Name: name, Bytes: size})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	if _, err := io.CopyN(stream, content, size); err != nil {
		return "", err
	}
	return id, link.ReadAnswer(stream, &struct{}{})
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

// fileName makes a name from outside safe as the last part of a path.
func fileName(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	if name = strings.TrimLeft(strings.TrimSpace(name), "."); len(name) > 200 {
		name = db.Text(name, 40) + db.Text(path.Ext(name), 8)
	}
	return cmp.Or(name, "file")
}
