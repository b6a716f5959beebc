package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"openbot/db"
	"openbot/gateway/base/fault"
)

// The table of vectors exists only while a model is chosen, so sqlc cannot know these statements. It has
// no foreign key, so that all else keeps working in a database that loses the extension.

const perBatch = 32

var errNoPgvector = fault.New(fault.Conflict,
	"The database has no pgvector 0.8 or later. Install that extension for its PostgreSQL, and try again.")

func (s *Service) hasPgvector(ctx context.Context) (has bool, err error) {
	err = s.store.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_available_extensions
		WHERE name = 'vector' AND coalesce(installed_version, default_version) !~ '^0\.[0-7]\.')`).Scan(&has)
	return has, err
}

// MakeVectors makes the empty table of vectors for the stored choice of model, as a restore needs.
func MakeVectors(ctx context.Context, q *db.Queries) error {
	chosen, err := q.EmbeddingGet(ctx)
	if err != nil {
		return err
	}
	return replaceVectors(ctx, q, chosen.Dimensions)
}

// replaceVectors makes an empty table of vectors, or with no dimensions leaves none.
func replaceVectors(ctx context.Context, q *db.Queries, dimensions int32) error {
	if err := q.Define(ctx, "DROP TABLE IF EXISTS knowledge_vectors"); err != nil || dimensions == 0 {
		return err
	}
	if err := q.Define(ctx, "CREATE EXTENSION IF NOT EXISTS vector"); err != nil {
		return fault.New(fault.Conflict,
			"pgvector could not be switched on (%v). Have the database's owner run CREATE EXTENSION vector.", err)
	}
	// A passage that the model rejects has a row with no vector.
	return q.Define(ctx, fmt.Sprintf(`
		CREATE TABLE knowledge_vectors (passage_id bigint PRIMARY KEY, source_id text NOT NULL, embedding halfvec(%d));
		CREATE INDEX ON knowledge_vectors USING hnsw (embedding halfvec_cosine_ops)`, dimensions))
}

func (s *Service) countVectors(ctx context.Context) (embedded, passages int64, err error) {
	err = s.store.Pool.QueryRow(ctx, `
		SELECT count(v.passage_id), count(*)
		FROM knowledge_passages p LEFT JOIN knowledge_vectors v ON v.passage_id = p.id`).Scan(&embedded, &passages)
	return embedded, passages, err
}

// sweepVectors deletes the vectors of passages that are gone.
func (s *Service) sweepVectors(ctx context.Context) error {
	if _, err := s.store.EmbeddingGet(ctx); db.Missing(err) {
		return nil
	}
	_, err := s.store.Pool.Exec(ctx, `
		DELETE FROM knowledge_vectors v WHERE NOT EXISTS (SELECT FROM knowledge_passages WHERE id = v.passage_id)`)
	return err
}

// literal is a vector as pgvector reads it, or nil for none.
func literal(vector []float32) *string {
	if vector == nil {
		return nil
	}
	text, _ := json.Marshal(vector) // it was read from JSON
	return new(string(text))
}

// byMeaning ranks passages by the nearness of their vectors to the question's. With no model it finds none.
func (s *Service) byMeaning(ctx context.Context, sources []string, question string) (ids []int64, err error) {
	chosen, err := s.store.EmbeddingGet(ctx)
	if db.Missing(err) || len(sources) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	vectors, err := s.embedWith(ctx, chosen, queryTimeout, question)
	if err != nil {
		return nil, err
	}
	// The scan goes on past other sources' vectors until it has enough.
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('hnsw.iterative_scan', 'strict_order', true),
		set_config('hnsw.ef_search', '100', true)`)
	const nearest = `
		SELECT passage_id FROM knowledge_vectors WHERE source_id = ANY ($1) AND embedding IS NOT NULL
		ORDER BY embedding <=> $2::text::halfvec LIMIT $3`
	batch.Queue(nearest, sources, literal(vectors[0]), rankDepth).Query(func(rows pgx.Rows) (err error) {
		ids, err = pgx.CollectRows(rows, pgx.RowTo[int64])
		return err
	})
	err = s.store.Pool.SendBatch(ctx, batch).Close()
	return ids, err
}

// embedder gives passages their vectors, in the order of their ids, for the length of one sync.
type embedder struct {
	*Service
	after  int64
	failed bool
}

type unembedded struct {
	ID                          int64
	Source, Path, Heading, Text string
}

// step embeds one batch, and reports whether there was one. A failure of the model is stored, and holds up no document.
func (e *embedder) step(ctx context.Context) (bool, error) {
	chosen, err := e.store.EmbeddingGet(ctx)
	if db.Missing(err) || e.failed || e.config.paused("") {
		return false, nil
	} else if err != nil {
		return false, err
	}
	count, err := e.batch(ctx, chosen)
	var problem string
	e.failed = err != nil
	if e.failed {
		problem = sentence(err)
	}
	return count > 0 || problem != chosen.Problem, e.store.EmbeddingSetProblem(ctx, problem)
}

func (e *embedder) batch(ctx context.Context, chosen db.KnowledgeEmbedding) (int, error) {
	rows, _ := e.store.Pool.Query(ctx, `
		SELECT p.id, d.source_id, d.path, p.heading, p.text
		FROM knowledge_passages p JOIN knowledge_documents d ON d.id = p.document_id
		WHERE p.id > $1 AND NOT EXISTS (SELECT FROM knowledge_vectors WHERE passage_id = p.id AND passage_id > $1)
		ORDER BY p.id LIMIT $2`, e.after, perBatch)
	batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[unembedded])
	if err != nil || len(batch) == 0 {
		return 0, err
	}
	ids := make([]int64, len(batch))
	sources := make([]string, len(batch))
	texts := make([]string, len(batch))
	for i, p := range batch {
		ids[i] = p.ID
		sources[i] = p.Source
		texts[i] = e.config.Vault.Scrub(inContext(p.Path, p.Heading, p.Text))
	}
	vectors, err := e.embedAll(ctx, chosen, texts)
	if err != nil {
		return 0, err
	}
	literals := make([]*string, len(vectors))
	for i, vector := range vectors {
		literals[i] = literal(vector)
	}
	e.after = ids[len(ids)-1]
	_, err = e.store.Pool.Exec(ctx, `
		INSERT INTO knowledge_vectors SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[])::halfvec
		WHERE EXISTS (SELECT FROM knowledge_embedding WHERE model = $4)
		ON CONFLICT DO NOTHING`, ids, sources, literals, chosen.Model)
	return len(batch), err
}

// embedAll leaves out the texts that a model rejects while it takes others, so that one passage never
// holds up the rest.
func (e *embedder) embedAll(ctx context.Context, chosen db.KnowledgeEmbedding, texts []string) ([][]float32, error) {
	rejected := func(err error) bool { return errors.As(err, new(inputError)) }
	vectors, err := e.embedWith(ctx, chosen, batchTimeout, texts...)
	if !rejected(err) {
		return vectors, err
	}
	if _, err := e.embedWith(ctx, chosen, batchTimeout, probe); err != nil {
		return nil, err
	}
	vectors = make([][]float32, len(texts))
	for i, text := range texts {
		if one, err := e.embedWith(ctx, chosen, batchTimeout, text); err == nil {
			vectors[i] = one[0]
		} else if !rejected(err) {
			return nil, err
		}
	}
	return vectors, nil
}
