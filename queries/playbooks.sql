-- name: SightingPut :exec
INSERT INTO sightings (item_id, ref, sighting) SELECT id, @ref, @sighting FROM items WHERE id = @item_id::text
ON CONFLICT (item_id, ref) DO UPDATE SET sighting = excluded.sighting;

-- name: SightingList :many
SELECT sightings.* FROM sightings JOIN items ON id = item_id WHERE run_id = $1;

-- name: SightingsExist :one
SELECT EXISTS (SELECT FROM sightings JOIN items ON id = item_id WHERE run_id = $1 AND status = 'done');

-- name: PlaybookList :many
SELECT * FROM playbooks WHERE person_id = $1 ORDER BY slug;

-- name: PlaybookGet :one
SELECT * FROM playbooks WHERE person_id = @person_id AND (id = @id OR slug = lower(@id));

-- name: PlaybookHold :one
SELECT * FROM playbooks WHERE id = $1 AND person_id = $2 FOR NO KEY UPDATE;

-- name: PlaybookPut :one
INSERT INTO playbooks (id, person_id, bot_id, name, slug, recipe) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (id) DO UPDATE SET bot_id = $3, name = $4, slug = $5, recipe = $6, updated_at = now() WHERE playbooks.person_id = $2
RETURNING *;

-- name: PlaybookDelete :exec
WITH stopped AS (
    UPDATE runs SET stop_reason = 'Its playbook was deleted.' FROM plays
    WHERE plays.run_id = runs.id AND plays.playbook_id = @id AND plays.status = 'playing' AND ended_at IS NULL AND stop_reason = ''
)
DELETE FROM playbooks WHERE playbooks.id = @id;

-- name: PlayAdd :one
INSERT INTO plays (playbook_id, run_id, cause, recipe) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: PlayOfTurn :one
-- The one under way, or else the last.
SELECT sqlc.embed(plays), playbooks.name FROM plays JOIN playbooks ON playbooks.id = playbook_id
WHERE run_id = $1 ORDER BY plays.status <> 'playing', plays.id DESC LIMIT 1;

-- name: PlayCall :one
SELECT * FROM items WHERE id = $1;

-- name: PlayMove :exec
UPDATE plays SET begun = $2, status = $3, reason = $4 WHERE id = $1;

-- name: PlayMarkRepaired :exec
UPDATE plays SET repaired = true WHERE id = $1;

-- name: CallsBeforeTurn :many
-- The latest calls of the turns before one in its thread, newest first.
SELECT items.* FROM items JOIN runs earlier ON earlier.id = items.run_id JOIN runs turn ON turn.thread_id = earlier.thread_id
WHERE turn.id = $1 AND earlier.created_at < turn.created_at AND items.kind = 'call' AND items.status = 'done'
ORDER BY items.position DESC LIMIT 200;

-- name: PlayList :many
SELECT sqlc.embed(plays), runs.channel_id FROM plays JOIN runs ON runs.id = run_id
WHERE playbook_id = $1 AND plays.id < @before ORDER BY plays.id DESC LIMIT @most;

-- name: BatchAdd :execrows
INSERT INTO batches (id, playbook_id, file_name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: BatchRowsAdd :exec
INSERT INTO batch_rows (batch_id, line, inputs, key) SELECT @batch_id, unnest(@lines::integer[]), unnest(@inputs::text[])::json, unnest(@keys::text[]);

-- name: BatchCatchUp :exec
-- Marks the rows that another batch has begun.
UPDATE batch_rows mine SET play_id = other.play_id FROM batch_rows other
WHERE mine.batch_id = $1 AND mine.play_id IS NULL AND other.key = mine.key AND other.play_id IS NOT NULL;

-- name: BatchList :many
SELECT sqlc.embed(batches), count(*) AS total, count(play_id) AS begun,
    count(*) FILTER (WHERE plays.status = 'finished') AS finished, count(*) FILTER (WHERE own AND runs.ended_at IS NULL) AS running
FROM batches JOIN batch_rows ON batch_id = batches.id LEFT JOIN plays ON plays.id = play_id LEFT JOIN runs ON runs.id = plays.run_id
WHERE batches.playbook_id = @playbook_id AND (@id::text = '' OR batches.id = @id::text)
GROUP BY batches.id ORDER BY batches.created_at DESC LIMIT 50;

-- name: BatchRows :many
SELECT line, inputs, coalesce(plays.status, 'waiting')::text AS status, coalesce(reason, '')::text AS reason, coalesce(run_id, '')::text AS run_id
FROM batch_rows LEFT JOIN plays ON plays.id = play_id WHERE batch_id = $1 AND line > @after ORDER BY line LIMIT @most;

-- name: BatchSetGoing :exec
UPDATE batches SET going = $2 WHERE id = $1;

-- name: BatchOfPlay :one
SELECT batches.* FROM batches JOIN batch_rows ON batch_id = id WHERE play_id = $1 AND own FOR UPDATE OF batches;

-- name: BatchNextRow :one
SELECT * FROM batch_rows WHERE batch_id = $1 AND play_id IS NULL ORDER BY line LIMIT 1;

-- name: BatchRowBegin :exec
UPDATE batch_rows SET play_id = @play_id, own = (batch_id = @batch_id) WHERE key = @key AND play_id IS NULL;

-- name: BatchDelete :exec
DELETE FROM batches WHERE id = $1;

-- name: BatchesHold :exec
SELECT FROM batches WHERE playbook_id = $1 ORDER BY id FOR UPDATE;

-- name: BatchRowsKnown :many
-- The rows of all of a playbook's batches: those that were begun, then the others.
SELECT key, inputs FROM batch_rows JOIN batches ON batches.id = batch_id WHERE playbook_id = $1
ORDER BY play_id IS NULL, created_at, line;

-- name: BatchRowsRename :exec
-- Takes new names of parameters by their old ones. A renamed value replaces any that had its new name.
UPDATE batch_rows SET inputs = (
    SELECT jsonb_object_agg(coalesce(@names::jsonb ->> v.key, v.key), v.value ORDER BY @names::jsonb ->> v.key NULLS FIRST)::json
    FROM json_each(batch_rows.inputs) v
)
WHERE batch_id IN (SELECT id FROM batches WHERE playbook_id = @playbook_id);

-- name: BatchRowToRetry :one
SELECT batch_rows.* FROM batch_rows JOIN plays ON plays.id = play_id JOIN runs ON runs.id = run_id
WHERE batch_id = $1 AND line = $2 AND plays.status <> 'finished' AND runs.ended_at IS NOT NULL;

-- name: BatchRowsFree :exec
UPDATE batch_rows SET play_id = NULL, own = false WHERE key = $1;
