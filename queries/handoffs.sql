-- name: HandoffGrantList :many
SELECT from_bot, to_bot FROM handoff_grants ORDER BY 1, 2;

-- name: HandoffGrantAdd :execrows
INSERT INTO handoff_grants (from_bot, to_bot) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: HandoffGrantDelete :execrows
DELETE FROM handoff_grants WHERE from_bot = $1 AND to_bot = $2;

-- name: HandoffPut :exec
INSERT INTO handoffs (asker_run, call_id, run_id, attempt) VALUES ($1, $2, $3, $4)
ON CONFLICT (asker_run, call_id) DO UPDATE SET run_id = excluded.run_id, attempt = excluded.attempt;

-- name: HandoffGet :one
-- Began is whether the other coworker said or called anything.
SELECT sqlc.embed(runs), h.attempt, bots.name AS coworker_name,
    EXISTS (SELECT FROM items WHERE items.run_id = runs.id AND kind <> 'notice') AS began
FROM handoffs h JOIN runs ON runs.id = h.run_id JOIN bots ON bots.id = runs.bot_id
WHERE h.asker_run = $1 AND h.call_id = $2;

-- name: HandoffSpent :one
SELECT depth, (SELECT count(*) FROM handoffs WHERE asker_run = runs.id) AS handoffs FROM runs WHERE id = $1;

-- name: HandoffDelay :exec
UPDATE runs SET due_at = now() + make_interval(secs => sqlc.arg(seconds)) WHERE id = @id;

-- name: HandoffCoworkers :many
SELECT * FROM bots WHERE deleted_at IS NULL ORDER BY name, id;
