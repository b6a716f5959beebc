package channels

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"path"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
)

// The most bytes in one given file, and in all those that were given to one person.
const (
	MaxGivenFile     = 50 << 20
	MaxGivenToPerson = 1 << 30
)

const partBytes = 1 << 20

var errNoGivenFile = fault.New(fault.NotFound, "There is no such file. It may have been removed.")

// Card is the Result of a File item.
type Card struct {
	Bytes int64 `json:"bytes"`
}

// Give keeps a file for the caller's person. Within a turn it also puts the file's card in the turn's channel.
func (s *Service) Give(ctx context.Context, by calls.Caller, name string, content []byte) (db.GivenFile, error) {
	var file db.GivenFile
	row := db.GivenFileAddParams{
		ID: uuid.NewString(), TurnID: by.Turn, ThreadID: by.Thread, PersonID: by.Person.ID, CoworkerID: by.Coworker.ID,
		Name: Clean(name), MediaType: mediaTypeOf(name), Bytes: int64(len(content)),
		Sha256: fmt.Sprintf("%x", sha256.Sum256(content)),
	}
	store := func(q *db.Queries) (err error) {
		file, err = storeGiven(ctx, q, row, content)
		return err
	}
	if by.Turn == "" {
		err := s.store.Tx(ctx, store)
		return file, err
	}
	turn, err := s.store.TurnGet(ctx, db.TurnGetParams{ID: by.Turn, PersonID: by.Person.ID})
	if err != nil {
		return file, err
	}
	err = s.Change(ctx, turn.ChannelID, store)
	s.Announce(turn)
	return file, err
}

func storeGiven(
	ctx context.Context, q *db.Queries, row db.GivenFileAddParams, content []byte,
) (file db.GivenFile, err error) {
	if err := q.GivenFilesLock(ctx, row.PersonID); err != nil {
		return file, err
	}
	kept, err := q.GivenFilesBytes(ctx, row.PersonID)
	if err != nil {
		return file, err
	}
	if kept+row.Bytes > MaxGivenToPerson {
		return file, fault.New(fault.Conflict, "The files given to this person would pass the limit of %d GB. "+
			"They can remove some, or download this one from the Files tab.", MaxGivenToPerson>>30)
	}
	if row.TurnID != "" {
		card, _ := json.Marshal(Card{Bytes: row.Bytes}) // plain data
		item := db.Item{ID: row.ID, TurnID: row.TurnID, Kind: File, Status: Done, Text: row.Name, Result: string(card)}
		if err := PutItem(ctx, q, item); err != nil {
			return file, err
		}
	}
	if file, err = q.GivenFileAdd(ctx, row); err != nil {
		return file, missing(err)
	}
	for start := int64(0); start < row.Bytes && err == nil; start += partBytes {
		data := content[start:min(start+partBytes, row.Bytes)]
		err = q.GivenFilePartAdd(ctx, db.GivenFilePartAddParams{FileID: file.ID, Start: start, Data: data})
	}
	return file, err
}

func mediaTypeOf(name string) string {
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	return cmp.Or(mediaType, "application/octet-stream")
}

// GivenInTurn lists the files that a turn and its copies have given, oldest first. It does not check who asks.
func (s *Service) GivenInTurn(ctx context.Context, turn string) ([]db.GivenFile, error) {
	return s.store.GivenFilesOfTurn(ctx, turn)
}

// ListGiven returns a part of the given files that a person may open, newest first.
func (s *Service) ListGiven(ctx context.Context, part db.GivenFileListParams) ([]db.GivenFile, error) {
	part.ChannelID = Clean(part.ChannelID)
	part.TurnID = Clean(part.TurnID)
	if part.ChannelID != "" {
		if _, err := s.member(ctx, part.PersonID, part.ChannelID); err != nil {
			return nil, err
		}
	}
	return s.store.GivenFileList(ctx, part)
}

// OpenGiven returns a given file to a member of its channel. Reading gives all of its bytes, or fails.
func (s *Service) OpenGiven(ctx context.Context, person, id string) (db.GivenFile, io.Reader, error) {
	file, err := s.store.GivenFileGet(ctx, db.GivenFileGetParams{ID: Clean(id), PersonID: person})
	if db.Missing(err) {
		err = errNoGivenFile
	}
	if err != nil {
		return file, nil, err
	}
	return file, &givenReader{ctx: ctx, store: s.store, file: file}, nil
}

// RemoveGiven erases a given file and takes its card away. Only the person to whom it was given may.
func (s *Service) RemoveGiven(ctx context.Context, person, id string) (db.GivenFile, error) {
	file, _, err := s.OpenGiven(ctx, person, id)
	switch {
	case err != nil:
		return file, err
	case file.PersonID != person:
		return file, fault.New(fault.Forbidden, "Only the person to whom this file was given can remove it.")
	case file.ChannelID == nil:
		return file, s.store.GivenFileDelete(ctx, file.ID)
	}
	return file, s.Change(ctx, *file.ChannelID, func(q *db.Queries) error { return q.GivenFileDelete(ctx, file.ID) })
}

// givenReader reads a given file a part at a time.
type givenReader struct {
	ctx   context.Context
	store *db.Store
	file  db.GivenFile
	read  int64
	part  []byte
}

func (r *givenReader) Read(p []byte) (int, error) {
	if r.read == r.file.Bytes {
		return 0, io.EOF
	}
	if len(r.part) == 0 {
		part, err := r.store.GivenFilePartGet(r.ctx, db.GivenFilePartGetParams{FileID: r.file.ID, Start: r.read})
		if db.Missing(err) {
			err = errNoGivenFile
		}
		if err != nil {
			return 0, err
		}
		r.part = part
	}
	n := copy(p, r.part)
	r.part = r.part[n:]
	r.read += int64(n)
	return n, nil
}
