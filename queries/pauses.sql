-- name: PauseList :many
SELECT * FROM pauses ORDER BY started_at;

-- name: PauseStart :execrows
INSERT INTO pauses (bot_id, person_id, reason, started_by) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: PauseEnd :execrows
DELETE FROM pauses WHERE bot_id = $1 AND person_id = $2;

-- name: PauseScopeResolve :one
-- Finds a coworker by id and a person by id or address; what is not found comes back empty.
SELECT coalesce((SELECT b.id FROM bots b WHERE b.id = @coworker::text), '')::text AS bot_id,
       coalesce((SELECT p.id FROM people p WHERE p.id = @person::text OR p.email = lower(@person::text)), '')::text AS person_id;
