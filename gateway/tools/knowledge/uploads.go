package knowledge

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

var errNotUploads = fault.New(fault.Invalid, "This source's files are added and removed where they are kept.")

// Upload stores an administrator's file for the sync to read. It replaces one of the same name.
func (s *Service) Upload(ctx context.Context, admin, source, name string, file io.Reader) error {
	name = db.Text(norm.NFC.String(path.Base(strings.ReplaceAll(name, `\`, "/"))), 300)
	if !isReadable(name) {
		return fault.New(fault.Invalid, "%s was not added. %v", name, errKind)
	}
	if err := s.config.Disk.Check(); err != nil {
		return err
	}
	content, err := io.ReadAll(io.LimitReader(file, MaxFile+1))
	if err != nil {
		return err
	} else if len(content) > MaxFile {
		return fault.New(fault.TooLarge, "%s was not added. %v", name, errTooLarge)
	}
	id := documentID(source, name)
	version := fmt.Sprintf("%x", sha256.Sum256(content))
	says := "Uploaded " + name + " to the source " + source
	return s.changeSource(ctx, admin, source, audit.KnowledgeFileUploaded,
		says, func(q *db.Queries, to db.KnowledgeSource) error {
			if to.Kind != Uploads {
				return errNotUploads
			}
			err := q.DocumentPutAll(ctx, db.DocumentPutAllParams{
				SourceID: source, Ids: []string{id}, Keys: []string{name},
				Paths: []string{name}, Urls: []string{""}, Versions: []string{version},
			})
			if err != nil {
				return err
			}
			if count, err := q.DocumentCount(ctx, source); err != nil {
				return err
			} else if count > MaxDocuments {
				return errTooMany
			}
			return q.DocumentSetContent(ctx, db.DocumentSetContentParams{DocumentID: id, Content: content})
		})
}

// DeleteUpload removes an uploaded file and its passages, for an administrator.
func (s *Service) DeleteUpload(ctx context.Context, admin, source, document string) error {
	row, err := s.store.DocumentGet(ctx, document)
	if err != nil {
		return err
	}
	says := "Deleted " + row.Path + " from the source " + source
	return s.changeSource(ctx, admin, source, audit.KnowledgeFileDeleted,
		says, func(q *db.Queries, from db.KnowledgeSource) error {
			if from.Kind != Uploads || row.SourceID != source {
				return errNotUploads
			}
			return dropDocuments(ctx, q, source, []string{document})
		})
}
