package checkpoints

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/restic/chunker"

	"openbot/db"
)

// polynomial decides where files are cut. With another, no kept file would equal its own content.
const polynomial = chunker.Pol(0x3DA3358B4DC173)

// chunkWriter stores contents within one transaction.
type chunkWriter struct {
	queries   *db.Queries
	workspace string
	// added is how many bytes were new.
	added int64

	ids     []string
	data    [][]byte
	waiting int
}

// add reads content to its end, and returns the names of its chunks.
func (c *chunkWriter) add(ctx context.Context, content io.Reader, size int64) (ids []string, err error) {
	if size <= chunker.MinSize {
		data := make([]byte, size)
		if _, err := io.ReadFull(content, data); err != nil || size == 0 {
			return nil, err
		}
		id, err := c.addChunk(ctx, data)
		return []string{id}, err
	}
	for pieces := chunker.New(content, polynomial); ; {
		piece, err := pieces.Next(nil)
		if errors.Is(err, io.EOF) {
			return ids, nil
		} else if err != nil {
			return nil, err
		}
		id, err := c.addChunk(ctx, piece.Data)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
}

func (c *chunkWriter) addChunk(ctx context.Context, data []byte) (id string, err error) {
	id = fmt.Sprintf("%x", sha256.Sum256(data))
	c.ids = append(c.ids, id)
	c.data = append(c.data, data)
	c.waiting += len(data)
	if c.waiting >= 4<<20 {
		err = c.flush(ctx)
	}
	return id, err
}

func (c *chunkWriter) flush(ctx context.Context) error {
	if c.ids == nil {
		return nil
	}
	added, err := c.queries.WorkspaceChunksPut(ctx, db.WorkspaceChunksPutParams{
		WorkspaceID: c.workspace, Ids: c.ids, Data: c.data,
	})
	*c = chunkWriter{queries: c.queries, workspace: c.workspace, added: c.added + added}
	return err
}

// chunkReader reads a version's content, a chunk at a time.
type chunkReader struct {
	load func(id string) ([]byte, error)
	ids  []string
	part bytes.Reader
}

func (s *Service) content(ctx context.Context, workspace string, of Version) io.Reader {
	return &chunkReader{ids: of.Chunks, load: func(id string) ([]byte, error) {
		data, err := s.store.WorkspaceChunkGet(ctx, db.WorkspaceChunkGetParams{WorkspaceID: workspace, ID: id})
		if db.Missing(err) {
			err = errExpired
		}
		return data, err
	}}
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if r.part.Len() == 0 && len(r.ids) > 0 {
		data, err := r.load(r.ids[0])
		if err != nil {
			return 0, err
		}
		r.ids = r.ids[1:]
		r.part.Reset(data)
	}
	return r.part.Read(p)
}
