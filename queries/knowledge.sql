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

-- name: SourceFinishSync :exec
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

-- name: DocumentGet :one
SELECT * FROM knowledge_documents WHERE id = $1;

-- name: DocumentList :many
-- Those with a problem come first.
SELECT * FROM knowledge_documents WHERE source_id = @source_id
    AND (cardinality(@patterns::text[]) = 0 OR search_fold(path) LIKE ALL (@patterns::text[]))
ORDER BY problem = '', path LIMIT @most;

-- name: DocumentCount :one
SELECT count(*) FROM knowledge_documents WHERE source_id = $1;

-- name: DocumentWaiting :many
SELECT * FROM knowledge_documents WHERE source_id = $1 AND indexed <> version ORDER BY id LIMIT $2;

-- name: DocumentPutAll :exec
INSERT INTO knowledge_documents AS d (id, source_id, key, path, url, version)
SELECT unnest(@ids::text[]), @source_id, unnest(@keys::text[]), unnest(@paths::text[]), unnest(@urls::text[]), unnest(@versions::text[])
ON CONFLICT (id) DO UPDATE SET key = excluded.key, path = excluded.path, url = excluded.url, version = excluded.version
WHERE (d.key, d.path, d.url, d.version) <> (excluded.key, excluded.path, excluded.url, excluded.version);

-- name: DocumentOthers :many
SELECT id FROM knowledge_documents WHERE source_id = @source_id EXCEPT SELECT unnest(@ids::text[]);

-- name: DocumentRetry :exec
UPDATE knowledge_documents SET indexed = '' WHERE source_id = @source_id AND problem <> '' AND (retry OR @every::boolean);

-- name: DocumentSetRead :execrows
UPDATE knowledge_documents SET indexed = $2, problem = $3, retry = $4 WHERE id = $1;

-- name: DocumentDelete :exec
DELETE FROM knowledge_documents WHERE id = ANY (@ids::text[]);

-- name: DocumentSetContent :exec
INSERT INTO knowledge_uploads (document_id, content) VALUES ($1, $2) ON CONFLICT (document_id) DO UPDATE SET content = excluded.content;

-- name: DocumentContent :one
SELECT content FROM knowledge_uploads WHERE document_id = $1;

-- name: PassageAddAll :exec
WITH added AS (
    INSERT INTO knowledge_passages (document_id, position, anchor, heading, text, words)
    SELECT @document_id, p.position, p.anchor, p.heading, p.text,
        to_tsvector('english', p.searchable) || array_to_tsvector(ARRAY['@' || @source_id::text])
    FROM (SELECT generate_subscripts(@texts::text[], 1) AS position, unnest(@anchors::text[]) AS anchor,
        unnest(@headings::text[]) AS heading, unnest(@texts::text[]) AS text, unnest(@searchables::text[]) AS searchable) p
    RETURNING words
)
INSERT INTO knowledge_words AS w (source_id, word, passages)
SELECT @source_id::text, word, count(*) FROM added, unnest(tsvector_to_array(added.words)) word GROUP BY word
ON CONFLICT (source_id, word) DO UPDATE SET passages = w.passages + excluded.passages;

-- name: PassageDeleteAll :exec
WITH removed AS (
    DELETE FROM knowledge_passages WHERE document_id = ANY (@document_ids::text[]) RETURNING words
), counted AS (
    SELECT word::text, count(*) AS n FROM removed, unnest(tsvector_to_array(removed.words)) word GROUP BY word
), last AS (
    DELETE FROM knowledge_words w USING counted c WHERE w.source_id = @source_id AND w.word = c.word AND w.passages <= c.n
)
UPDATE knowledge_words w SET passages = w.passages - c.n FROM counted c WHERE w.source_id = @source_id AND w.word = c.word AND w.passages > c.n;

-- name: PassageFind :one
SELECT position FROM knowledge_passages WHERE document_id = $1 AND anchor = $2 LIMIT 1;

-- name: PassageRange :many
SELECT position, anchor, heading, text FROM knowledge_passages WHERE document_id = $1 AND position >= $2 ORDER BY position LIMIT $3;

-- name: PassageGetAll :many
SELECT p.anchor, p.heading, p.text, sqlc.embed(d)
FROM knowledge_passages p JOIN knowledge_documents d ON d.id = p.document_id
WHERE p.id = ANY (@ids::bigint[]) AND d.source_id = ANY (@sources::text[])
ORDER BY array_position(@ids::bigint[], p.id);

-- name: PassageWordCounts :many
-- The question's words that the sources hold, the rarest first. The word "@" counts their passages.
SELECT (CASE WHEN word LIKE '@%' THEN '@' ELSE word END)::text AS word, sum(passages)::bigint AS passages
FROM knowledge_words
WHERE source_id = ANY (@sources::text[])
  AND word = ANY (tsvector_to_array(to_tsvector('english', @question::text)) || ARRAY(SELECT '@' || unnest(@sources::text[])))
GROUP BY 1 ORDER BY 2, 1;

-- name: PassageRank :many
-- Ranks by BM25 (k1 1.2, b 0.75, a typical passage of 60 words) the first passages that each query finds.
WITH candidates AS MATERIALIZED (
    SELECT DISTINCT ON (p.id) p.id, p.size, p.matched
    FROM (SELECT unnest(@queries::text[])::tsquery AS query, unnest(@limits::integer[]) AS most) q, LATERAL (
        SELECT id, length(words) AS size, ts_filter(setweight(words, 'A', @words::text[]), '{a}') AS matched
        FROM knowledge_passages WHERE words @@ q.query
            AND (cardinality(@phrases::text[]) = 0 OR search_fold(heading || ' ' || text) LIKE ALL (@phrases::text[]))
        LIMIT q.most
    ) p
)
SELECT c.id FROM candidates c
ORDER BY (
    SELECT sum((@weights::float8[])[array_position(@words::text[], m.lexeme)] * cardinality(m.positions)
        / (cardinality(m.positions) + 0.3::float8 + 0.9::float8 * c.size / 60))
    FROM unnest(c.matched) m
) DESC, c.id
LIMIT @most;

-- name: MemoryLock :exec
SELECT pg_advisory_xact_lock(hashtext('memories'), hashtext(@person_id::text));

-- name: MemoryCount :one
SELECT count(*) FROM memories WHERE person_id = $1 AND bot_id = $2;

-- name: MemoryFind :one
SELECT id FROM memories WHERE person_id = $1 AND bot_id = $2 AND fact = $3 LIMIT 1;

-- name: MemoryAdd :exec
INSERT INTO memories (id, person_id, bot_id, fact, hosts, servers, kinds)
SELECT @id, @person_id, @coworker_id, @fact, coalesce(m.hosts, '{}'), coalesce(m.servers, '{}'), coalesce(m.kinds, '{}')
FROM (SELECT 1) one LEFT JOIN thread_marks m ON m.thread_id = @thread_id;

-- name: MemoryRecall :many
-- Those that share the most words with the query come first, and then the newest.
SELECT m.id, m.fact, m.hosts, m.servers, m.kinds, m.updated_at, shared.words
FROM memories m, LATERAL (
    SELECT count(*) AS words FROM unnest(tsvector_to_array(to_tsvector('english', m.fact || search_fold(m.fact)))) word
    WHERE word = ANY (tsvector_to_array((SELECT to_tsvector('english', @query::text || search_fold(@query::text)))))
) shared
WHERE m.person_id = @person_id AND m.bot_id = @coworker_id
ORDER BY shared.words DESC, m.updated_at DESC;

-- name: MemoryForget :execrows
DELETE FROM memories WHERE id = $1 AND person_id = $2 AND bot_id = $3;

-- name: MemoryList :many
SELECT sqlc.embed(m), b.name AS coworker_name, b.avatar_seed
FROM memories m JOIN bots b ON b.id = m.bot_id
WHERE m.person_id = $1
ORDER BY b.name, b.id, m.updated_at DESC;

-- name: MemoryEdit :execrows
UPDATE memories SET fact = $3, updated_at = clock_timestamp() WHERE id = $1 AND person_id = $2;

-- name: MemoryDelete :execrows
DELETE FROM memories WHERE id = $1 AND person_id = $2;

-- name: MemoryDeleteAll :exec
DELETE FROM memories WHERE person_id = $1;

-- name: ReadersMatchSomebody :one
SELECT EXISTS (
    SELECT FROM people, unnest(@readers::text[]) reader
    WHERE removed_at IS NULL
        AND (lower(reader) IN ('all', lower(email)) OR lower(reader) IN (SELECT lower(unnest(people.groups))))
);
