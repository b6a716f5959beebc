-- name: CallbackTokenPut :exec
INSERT INTO callback_tokens (bot_id, token_hash) VALUES ($1, $2)
ON CONFLICT (bot_id) DO UPDATE SET token_hash = $2, created_at = now();

-- name: CallbackTokenDelete :exec
DELETE FROM callback_tokens WHERE bot_id = $1;

-- name: CallbackTokenIssuedAt :one
SELECT created_at FROM callback_tokens WHERE bot_id = $1;

-- name: CallbackTokenCoworker :one
SELECT bot_id FROM callback_tokens JOIN bots ON bots.id = bot_id WHERE token_hash = $1 AND deleted_at IS NULL;

-- name: CallbackCount :one
-- Counts one more call-back, and returns how many calls of either kind the turn made before it.
INSERT INTO callback_counts AS c (run_id, calls) VALUES ($1, 1)
ON CONFLICT (run_id) DO UPDATE SET calls = c.calls + 1
RETURNING (c.calls - 1 + (SELECT count(*) FROM items WHERE items.run_id = c.run_id AND kind = 'call' AND status NOT IN ('own', 'removed')))::bigint;

-- name: ApprovalsWaitingFor :many
-- The calls of a tool, made outside any turn, that still wait in a thread.
SELECT * FROM approvals WHERE thread_id = $1 AND run_id = '' AND tool = $2 AND status IN ('pending', 'acting');
