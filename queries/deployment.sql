-- name: DeploymentFix :one
-- Stores the id and driver at first start, and returns the stored ones ever after.
INSERT INTO deployment (id, driver) VALUES ($1, $2)
ON CONFLICT (only_row) DO UPDATE SET id = deployment.id
RETURNING *;

-- name: DeploymentGet :one
SELECT * FROM deployment;

-- name: DatabaseSizes :one
SELECT pg_database_size(current_database())::bigint AS total,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname = 'audit_pictures'), 0)::bigint AS pictures,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^audit_' AND relname <> 'audit_pictures'), 0)::bigint AS audit,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^knowledge_'), 0)::bigint AS knowledge
FROM pg_catalog.pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid);

-- name: Backlog :one
SELECT count(*) FILTER (WHERE status = 'queued') AS queued,
    count(*) FILTER (WHERE status = 'running') AS running,
    count(*) FILTER (WHERE status = 'waiting') AS waiting,
    (SELECT count(*) FROM audit_unsealed) AS unsealed
FROM runs WHERE ended_at IS NULL;

-- name: IdempotencyClaim :execrows
INSERT INTO idempotency_keys AS k (id, person_id, request) VALUES (@id, nullif(@person_id::text, ''), @request)
ON CONFLICT (id) DO UPDATE
SET person_id = excluded.person_id, request = excluded.request, answer = NULL,
    busy_until = excluded.busy_until, expires_at = excluded.expires_at
WHERE k.expires_at < now() AND k.busy_until < now();

-- name: IdempotencyGet :one
SELECT request, answer, (busy_until > now())::boolean AS busy FROM idempotency_keys WHERE id = $1;

-- name: IdempotencyRenew :exec
UPDATE idempotency_keys SET busy_until = DEFAULT WHERE id = $1;

-- name: IdempotencyFinish :exec
UPDATE idempotency_keys SET answer = @answer, person_id = nullif(@person_id::text, ''), busy_until = now()
WHERE id = @id;

-- name: IdempotencyRelease :exec
DELETE FROM idempotency_keys WHERE id = $1;

-- name: IdempotencySweep :exec
DELETE FROM idempotency_keys WHERE expires_at < now() AND busy_until < now();

-- name: IdempotencyKeep :exec
INSERT INTO idempotency_keys (id, person_id, request, answer, busy_until, expires_at)
VALUES (@id, @person_id::text, @request, @answer, now(), now() + interval '1 minute');

-- name: IdempotencyTake :one
DELETE FROM idempotency_keys WHERE id = @id AND person_id = @person_id::text AND expires_at > now() RETURNING answer;
