-- name: SourceList :many
SELECT * FROM knowledge_sources ORDER BY lower(name), id;

-- name: SourceProgress :many
SELECT sqlc.embed(s), (s.due_at <= clock_timestamp())::boolean AS due, coalesce(p.email, '')::text AS account_email, d.documents, d.waiting, d.failed
FROM knowledge_sources s LEFT JOIN people p ON p.id = s.account, LATERAL (
    SELECT count(*) AS documents, count(*) FILTER (WHERE indexed <> version) AS waiting,
        count(*) FILTER (WHERE indexed = version AND k.problem <> '') AS failed
    FROM knowledge_documents k WHERE source_id = s.id
) d
ORDER BY lower(s.name), s.id;

-- name: SourceAdd :execrows
INSERT INTO knowledge_sources (id, kind, name, roots, readers, packaged, account, encoding) VALUES ($1, $2, $3, $4, $5, false, $6, $7)
ON CONFLICT DO NOTHING;

-- name: SourceDeclare :execrows
INSERT INTO knowledge_sources AS s (id, kind, name, roots, readers, packaged, account) VALUES ($1, $2, $3, $4, $5, true, '')
ON CONFLICT (id) DO UPDATE SET name = excluded.name, readers = excluded.readers WHERE s.packaged;

-- name: SourceDelete :exec
DELETE FROM knowledge_sources WHERE id = $1;

-- name: SourceSetReaders :exec
UPDATE knowledge_sources SET readers = $2 WHERE id = $1;

-- name: SourceSetEncoding :exec
-- A new encoding has the text files read again, and ends a sync that is reading with the old one.
WITH changed AS (
    UPDATE knowledge_sources s SET encoding = @encoding, defined_at = clock_timestamp()
    WHERE s.id = @id AND s.encoding <> @encoding RETURNING s.id
)
UPDATE knowledge_documents SET indexed = ''
WHERE source_id IN (SELECT changed.id FROM changed) AND path !~* '\.(pdf|docx|xlsx|gdoc|gslides)$';

-- name: SourceSetAccount :exec
WITH dropped AS (DELETE FROM knowledge_trees WHERE source_id = @id)
UPDATE knowledge_sources SET account = @account, defined_at = clock_timestamp() WHERE id = @id;

-- name: SourceMakeDue :exec
UPDATE knowledge_sources SET due_at = clock_timestamp() WHERE id = $1;

-- name: SourceGetAndLock :one
-- All that writes a source's documents holds its row first.
SELECT * FROM knowledge_sources WHERE id = $1 FOR NO KEY UPDATE;

-- name: SourceNeedingWork :many
SELECT sqlc.embed(s), (s.due_at <= clock_timestamp())::boolean AS due FROM knowledge_sources s
WHERE s.due_at <= clock_timestamp()
   OR (s.problem = '' AND EXISTS (SELECT FROM knowledge_documents WHERE source_id = s.id AND indexed <> version))
ORDER BY s.id;

-- name: SourceSettle :exec
-- A sync that was asked for since this one began stays due.
UPDATE knowledge_sources SET problem = @problem,
    listed_at = CASE WHEN @problem::text = '' THEN clock_timestamp() ELSE listed_at END,
    due_at = CASE WHEN due_at = @was_due THEN clock_timestamp() + make_interval(secs => @seconds::float8) ELSE due_at END
WHERE id = @id;

-- name: SourceTree :one
SELECT tree FROM knowledge_trees WHERE source_id = $1;

-- name: SourceSetTree :exec
INSERT INTO knowledge_trees (source_id, tree) VALUES ($1, $2) ON CONFLICT (source_id) DO UPDATE SET tree = excluded.tree;

-- name: SourceTakeSyncLock :one
SELECT pg_try_advisory_lock(hashtext('knowledge'), 0);

-- name: SourceDropSyncLock :exec
SELECT pg_advisory_unlock(hashtext('knowledge'), 0);

-- name: EmbeddingGet :one
SELECT * FROM knowledge_embedding;

-- name: EmbeddingSet :exec
INSERT INTO knowledge_embedding (base_url, model, dimensions, credential) VALUES ($1, $2, $3, $4)
ON CONFLICT (only_row) DO UPDATE SET base_url = $1, model = $2, dimensions = $3, credential = $4, problem = '';

-- name: EmbeddingSetProblem :exec
UPDATE knowledge_embedding SET problem = $1 WHERE problem <> $1;

-- name: EmbeddingDelete :exec
DELETE FROM knowledge_embedding;
