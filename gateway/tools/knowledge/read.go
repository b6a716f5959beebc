package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"openbot/computers/shell"
	"openbot/computers/shell/charset"
	"openbot/computers/shell/reader"
	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge/drives"
	"openbot/gateway/tools/knowledge/passages"
)

// The extensions of the files that a compartment reads, and of all that are read.
var (
	documentExtensions = []string{
		".pdf", ".docx", ".xlsx", ".xls", ".pptx", ".odt", ".ods", ".odp", ".msg",
		".zip", ".tar", ".tgz", ".gz", ".7z", ".rar",
		".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".heic",
	}
	Extensions = append([]string{
		".md", ".markdown", ".txt", ".rst", ".csv", ".tsv", ".html", ".htm", ".eml", ".gdoc", ".gslides",
	}, documentExtensions...)
)

// Kinds names the files that are read, for people.
const Kinds = "PDF, Office, OpenDocument, mail, picture, archive, Markdown, text, CSV and HTML files"

var (
	errKind     = fault.New(fault.Invalid, "Only %s are read.", Kinds)
	errTooLarge = fault.New(fault.Invalid, "It is larger than the limit of %d MB.", MaxFile/1_000_000)
	errEncoding = fault.New(fault.Invalid,
		"It is not UTF-8, and its encoding cannot be known. Name the source's text encoding, or save it as UTF-8.")
)

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isReadable(name string) bool { return slices.Contains(Extensions, extension(name)) }

func title(name string) string { return path.Base(name) }

// readSome reads some new or changed files. It stores each file's failure, and returns only one that would fail all.
func (s *Service) readSome(ctx context.Context, source db.KnowledgeSource) error {
	waiting, err := s.store.DocumentWaiting(ctx, db.DocumentWaitingParams{SourceID: source.ID, Limit: filesPerStep})
	if err != nil {
		return err
	}
	for _, document := range waiting {
		found, problem := s.read(ctx, source, document)
		refusal, _ := errors.AsType[*drives.Refusal](problem)
		blocked := refusal != nil && (refusal.Throttled() || refusal.Status == http.StatusUnauthorized)
		if ctx.Err() != nil || errors.Is(problem, accounts.ErrNotConnected) || blocked {
			return problem
		}
		done := db.DocumentSetReadParams{ID: document.ID, Indexed: document.Version}
		if problem != nil {
			done.Problem = sentence(problem)
			done.Retry = fault.CodeOf(problem) != fault.Invalid
		}
		if err := s.write(ctx, source,
			func(q *db.Queries) error { return index(ctx, q, document, done, found) }); err != nil {
			return err
		}
	}
	return nil
}

// read returns a file's passages, and why there are none or not all. A fault.Invalid would happen again.
func (s *Service) read(
	ctx context.Context, source db.KnowledgeSource, document db.KnowledgeDocument,
) ([]passages.Passage, error) {
	var content []byte
	var err error
	switch {
	case strings.HasSuffix(document.Path, "/"):
		err = fault.New(fault.Invalid, "The server cannot open this folder.")
	case !isReadable(document.Path):
		err = errKind
	case source.Kind == Uploads:
		content, err = s.store.DocumentContent(ctx, document.ID)
	case AtVendor(source.Kind):
		content, err = s.drive(source.Kind, source.Account).Download(ctx, document.Key, MaxFile+1)
	default:
		content, err = s.readFromFolder(source, document.Key)
	}
	if err != nil {
		return nil, err
	}
	read, err := s.textOf(ctx, source, document.Path, content)
	if err != nil {
		return nil, err
	}
	text := read.Text
	found := passages.Split(document.Path, text[:min(len(text), MaxText)])
	switch {
	case len(found) == 0:
		return nil, fault.New(fault.Invalid, "%s", cmp.Or(read.Note, "It has no text."))
	case len(text) > MaxText || len(found) > maxPassages:
		return found[:min(len(found), maxPassages)], fault.New(fault.Invalid, "Only its beginning is searched: "+
			"the limit is %d MB of text, or %d passages.", MaxText/1_000_000, maxPassages)
	case read.Note != "":
		return found, fault.New(fault.Invalid, "%s", read.Note)
	}
	return found, nil
}

const maxPassages = 10_000

// textOf detects a file's format by its content, since its name may be wrong. The server decodes only plain text.
func (s *Service) textOf(
	ctx context.Context, source db.KnowledgeSource, name string, content []byte,
) (shell.Text, error) {
	kind := extension(name)
	switch {
	case len(content) > MaxFile:
		return shell.Text{}, errTooLarge
	case reader.IsDocument(content):
		return s.config.Extract(ctx, bytes.NewReader(content), MaxText)
	case slices.Contains(documentExtensions, kind) && kind != ".xls": // Many an export of that name is HTML or CSV.
		const why = "It is not a %s file inside. It may be damaged."
		return shell.Text{}, fault.New(fault.Invalid, why, strings.ToUpper(kind[1:]))
	}
	fallback, err := charset.Named(source.Encoding)
	if err != nil {
		return shell.Text{}, err
	}
	plain, err := charset.Text(content, fallback)
	switch {
	case errors.Is(err, charset.ErrUnknown):
		return shell.Text{}, errEncoding
	case err != nil:
		return shell.Text{}, fault.New(fault.Invalid, "It is not text. If it should be, save it as UTF-8.")
	case kind == ".html" || kind == ".htm" || kind == ".xls" && isMarkup(content):
		return shell.Text{Text: passages.FromHTML(plain)}, nil
	}
	text, err := io.ReadAll(io.LimitReader(plain, MaxText+1))
	return shell.Text{Text: string(text)}, err
}

func isMarkup(content []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(content, "\ufeff\r\n\t "), []byte("<"))
}

// index replaces a document's passages, unless it has been deleted meanwhile.
func index(
	ctx context.Context, q *db.Queries, document db.KnowledgeDocument,
	done db.DocumentSetReadParams, found []passages.Passage,
) error {
	if exists, err := q.DocumentSetRead(ctx, done); err != nil || exists == 0 {
		return err
	}
	params := db.PassageDeleteAllParams{SourceID: document.SourceID, DocumentIds: []string{document.ID}}
	if err := q.PassageDeleteAll(ctx, params); err != nil {
		return err
	}
	add := db.PassageAddAllParams{SourceID: document.SourceID, DocumentID: document.ID}
	for _, p := range found {
		add.Anchors = append(add.Anchors, p.Anchor())
		add.Headings = append(add.Headings, p.Heading)
		add.Texts = append(add.Texts, p.Text)
		words := passages.WithSpellings(inContext(document.Path, p.Heading, p.Text))
		add.Searchables = append(add.Searchables, words)
	}
	return q.PassageAddAll(ctx, add)
}

// inContext is a passage as it is indexed: under its file's name and its heading.
func inContext(name, heading, text string) string {
	return strings.TrimSuffix(title(name), path.Ext(name)) + "\n" + heading + "\n" + text
}
