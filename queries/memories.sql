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
    SELECT count(*) AS words FROM unnest(tsvector_to_array(to_tsvector('english', m.fact))) word
    WHERE word = ANY (tsvector_to_array(to_tsvector('english', @query::text)))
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
