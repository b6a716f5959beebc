-- name: ComputerWantsFullBrowser :one
SELECT full_browser FROM bots WHERE id = $1;

-- name: ComputerNames :many
-- The names for each pair of ids, in their order. The arrays run in parallel.
SELECT coalesce(b.name, '')::text AS coworker_name, coalesce(p.email, '')::text AS person_email
FROM unnest(@coworker_ids::text[]) WITH ORDINALITY AS c (id, n)
    JOIN unnest(@person_ids::text[]) WITH ORDINALITY AS o (id, n) ON o.n = c.n
    LEFT JOIN bots b ON b.id = c.id
    LEFT JOIN people p ON p.id = o.id
ORDER BY c.n;

-- name: ThreadsInUse :many
-- Of the given threads, those that wait for a person or have a turn under way.
SELECT given.id::text FROM unnest(@ids::text[]) AS given (id)
WHERE EXISTS (SELECT FROM approvals a WHERE a.thread_id = given.id AND a.status IN ('pending', 'acting'))
   OR EXISTS (SELECT FROM runs r WHERE r.thread_id = given.id AND r.ended_at IS NULL);

-- name: ThreadsOver :many
-- Of the given threads, those that are gone, and the asides whose errand ended a minute ago or more.
SELECT given.id::text FROM unnest(@ids::text[]) AS given (id) LEFT JOIN threads t ON t.id = given.id
WHERE t.id IS NULL OR (t.aside AND NOT EXISTS (
    SELECT FROM runs r WHERE r.thread_id = t.id AND (r.ended_at IS NULL OR r.ended_at > now() - interval '1 minute')));

-- name: WheelList :many
SELECT * FROM wheels;

-- name: WheelTake :execrows
INSERT INTO wheels (bot_id, owner_id, holder_id) VALUES ($1, $2, $3)
ON CONFLICT (bot_id, owner_id) DO UPDATE SET holder_id = excluded.holder_id, since = now()
WHERE wheels.holder_id <> excluded.holder_id;

-- name: WheelRelease :execrows
DELETE FROM wheels WHERE bot_id = $1 AND owner_id = $2;

-- name: MarksGet :one
-- Every decision begins with this, so it also brings what Store.CatchUp needs.
SELECT m.hosts, m.servers, m.kinds, changes.sum::bigint AS mirrors
FROM (SELECT coalesce(sum(version), 0) AS sum FROM replica_mirrors) changes LEFT JOIN thread_marks m ON m.thread_id = $1;

-- name: MarksAdd :exec
INSERT INTO thread_marks AS m (thread_id, hosts, servers, kinds)
VALUES (@thread_id, coalesce(@hosts::text[], '{}'), coalesce(@servers::text[], '{}'), coalesce(@kinds::text[], '{}'))
ON CONFLICT (thread_id) DO UPDATE SET
    hosts   = ARRAY(SELECT DISTINCT unnest(m.hosts || excluded.hosts)),
    servers = ARRAY(SELECT DISTINCT unnest(m.servers || excluded.servers)),
    kinds   = ARRAY(SELECT DISTINCT unnest(m.kinds || excluded.kinds));

-- name: MarksReserveRefs :one
-- Raises the bound below which a thread's refs lie, and returns it.
INSERT INTO thread_marks AS m (thread_id, refs) VALUES ($1, $2)
ON CONFLICT (thread_id) DO UPDATE SET refs = greatest(m.refs, excluded.refs)
RETURNING refs;

-- name: MarksOf :one
-- All that the threads have seen.
WITH sources AS (SELECT hosts, servers, kinds FROM thread_marks WHERE thread_id = ANY (@threads::text[]))
SELECT ARRAY(SELECT DISTINCT unnest(hosts) FROM sources)::text[] AS hosts, ARRAY(SELECT DISTINCT unnest(servers) FROM sources)::text[] AS servers,
    ARRAY(SELECT DISTINCT unnest(kinds) FROM sources)::text[] AS kinds;

-- name: LoginCreate :exec
INSERT INTO logins (credential_id, person_id, origin, label, username, has_totp, bots) VALUES ($1, $2, $3, $4, $5, $6, '{}');

-- name: LoginList :many
SELECT credential_id AS id, origin, label, has_totp, bots FROM logins WHERE person_id = $1 ORDER BY origin, label;

-- name: LoginListGranted :many
SELECT * FROM logins WHERE person_id = @person_id AND origin = @origin AND @coworker::text = ANY (bots) ORDER BY label;

-- name: LoginGrant :one
UPDATE logins SET bots = ARRAY(SELECT b.id FROM bots b WHERE b.id = ANY (@coworkers::text[]) ORDER BY b.id)
WHERE credential_id = @id AND person_id = @person_id RETURNING origin, bots;

-- name: LoginDelete :execrows
DELETE FROM logins WHERE credential_id = $1 AND person_id = $2;

-- name: APIKeyCreate :execrows
INSERT INTO api_keys (credential_id, person_id, host, variable, bots) VALUES ($1, $2, $3, $4, '{}')
ON CONFLICT DO NOTHING;

-- name: APIKeyList :many
SELECT * FROM api_keys WHERE person_id = $1 ORDER BY host, variable;

-- name: APIKeyListGranted :many
SELECT * FROM api_keys WHERE person_id = @person_id AND @coworker::text = ANY (bots) ORDER BY variable;

-- name: APIKeyGrant :one
UPDATE api_keys SET bots = ARRAY(SELECT b.id FROM bots b WHERE b.id = ANY (@coworkers::text[]) ORDER BY b.id)
WHERE credential_id = @id AND person_id = @person_id RETURNING *;

-- name: APIKeyDelete :execrows
DELETE FROM api_keys WHERE credential_id = $1 AND person_id = $2;
