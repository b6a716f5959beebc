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
