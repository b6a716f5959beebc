-- name: WorkspaceLock :exec
INSERT INTO workspaces (id, bot_id, owner_id) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET unswept = true;

-- name: WorkspaceDelete :exec
DELETE FROM workspaces WHERE id = $1;

-- name: WorkspacesUnswept :many
SELECT id FROM workspaces WHERE unswept;

-- name: WorkspaceSweep :exec
SELECT workspace_sweep(@id::text);

-- name: WorkspaceFiles :many
SELECT path, version FROM workspace_files WHERE workspace_id = $1;

-- name: WorkspaceFilesPut :exec
INSERT INTO workspace_files (workspace_id, path_hash, path, version)
SELECT @workspace_id::text, sha256(convert_to(key, 'UTF8')), key, value FROM jsonb_each(@versions::jsonb)
ON CONFLICT (workspace_id, path_hash) DO UPDATE SET version = excluded.version;

-- name: WorkspaceFilesDelete :exec
DELETE FROM workspace_files WHERE workspace_id = @workspace_id
AND path_hash = ANY (ARRAY(SELECT sha256(convert_to(unnest(@paths::text[]), 'UTF8'))));

-- name: WorkspaceChunksPut :one
-- It returns how many bytes were new.
WITH added AS (
    INSERT INTO workspace_chunks (workspace_id, id, data)
    SELECT @workspace_id::text, unnest(@ids::text[]), unnest(@data::bytea[])
    ON CONFLICT DO NOTHING RETURNING octet_length(data) AS bytes
)
SELECT coalesce(sum(bytes), 0)::bigint FROM added;

-- name: WorkspaceChunkGet :one
SELECT data FROM workspace_chunks WHERE workspace_id = $1 AND id = $2;

-- name: WorkspaceChunkBytes :one
SELECT coalesce(sum(octet_length(data)), 0)::bigint FROM workspace_chunks WHERE workspace_id = $1;

-- name: WorkspaceMarks :many
SELECT id, seen FROM workspace_marks WHERE workspace_id = $1;

-- name: WorkspaceMarksPut :exec
INSERT INTO workspace_marks (workspace_id, id, seen)
SELECT @workspace_id::text, key, value FROM jsonb_each(@sets::jsonb) ON CONFLICT DO NOTHING;

-- name: WorkspaceWriters :many
SELECT * FROM workspace_writers WHERE workspace_id = $1;

-- name: WorkspaceWriterAdd :exec
WITH made AS (
    INSERT INTO workspaces (id, bot_id, owner_id) VALUES (@workspace_id, @coworker_id, @owner_id) ON CONFLICT DO NOTHING
)
INSERT INTO workspace_writers (id, workspace_id, thread_id, run_id, seen)
VALUES (@id, @workspace_id, @thread_id, @turn_id, @seen);

-- name: WorkspaceWritersDelete :exec
DELETE FROM workspace_writers WHERE id = ANY (@ids::text[]);

-- name: CheckpointAdd :execrows
INSERT INTO checkpoints AS c (run_id, workspace_id, incomplete)
SELECT runs.id, @workspace_id::text, @incomplete::boolean FROM runs WHERE runs.id = @turn_id
ON CONFLICT (run_id) DO UPDATE SET incomplete = c.incomplete OR excluded.incomplete
WHERE c.workspace_id = excluded.workspace_id;

-- name: CheckpointGet :one
SELECT r.id, r.channel_id, r.thread_id, r.bot_id, r.person_id, r.ended_at,
    coalesce(c.workspace_id, '')::text AS workspace_id, coalesce(c.incomplete, false)::boolean AS incomplete,
    (c.run_id IS NULL AND EXISTS (SELECT FROM items i WHERE i.id = 'files-' || r.id AND i.status = 'done'))::boolean AS expired,
    EXISTS (SELECT FROM background_jobs j WHERE j.run_id = r.id AND j.ended_at IS NULL) AS has_job
FROM runs r JOIN channels ON channels.id = r.channel_id LEFT JOIN checkpoints c ON c.run_id = r.id
WHERE r.id = @turn_id AND r.person_id = @person_id AND channels.deleted_at IS NULL;

-- name: CheckpointSummarise :one
-- It locks the channel, so that either it or the turn's end shows the summary.
WITH locked AS (
    SELECT channels.id FROM channels JOIN runs ON runs.channel_id = channels.id WHERE runs.id = @turn_id
    FOR NO KEY UPDATE OF channels
)
UPDATE checkpoints SET summary = @summary FROM locked WHERE run_id = @turn_id RETURNING locked.id;

-- name: CheckpointShow :exec
-- Puts a turn's changes in its channel, once the turn has ended or is ending. args says if that is after a later turn began.
INSERT INTO items (id, channel_id, thread_id, run_id, person_id, bot_id, kind, status, text, attachments,
    call_id, interrupt, tool, args, reason, allow_host, rule, approval_id, result, has_image)
SELECT 'files-' || r.id, r.channel_id, r.thread_id, r.id, r.person_id, r.bot_id, 'progress',
    CASE c.summary WHEN '' THEN 'removed' ELSE 'done' END, c.summary, '{}', '', false, 'files',
    CASE WHEN NOT @ending::boolean AND EXISTS (
        SELECT FROM runs later WHERE later.thread_id = r.thread_id AND later.created_at > r.ended_at
    ) THEN 'late' ELSE '' END, '', '', '', '', '', false
FROM checkpoints c JOIN runs r ON r.id = c.run_id
WHERE c.run_id = @turn_id AND (@ending::boolean OR r.ended_at IS NOT NULL)
ON CONFLICT (id) DO UPDATE SET status = excluded.status, text = excluded.text;

-- name: CheckpointSetUntold :exec
UPDATE checkpoints SET untold = true WHERE run_id = $1;

-- name: CheckpointsTell :many
-- Marks the restores of a thread's turns as told, and returns the files of those that were not, the restored first.
WITH told AS (
    UPDATE checkpoints c SET untold = false FROM runs r WHERE c.untold AND r.id = c.run_id AND r.thread_id = @thread_id
    RETURNING c.run_id
)
SELECT path, (change->'displaced' IS NOT NULL)::boolean AS restored FROM checkpoint_changes JOIN told USING (run_id)
ORDER BY restored DESC, path LIMIT @most;

-- name: CheckpointsDropOldest :execrows
-- The older quarter of them goes, and at least one.
DELETE FROM checkpoints WHERE run_id IN (
    SELECT c.run_id FROM checkpoints c WHERE c.workspace_id = @workspace_id ORDER BY c.created_at
    LIMIT (SELECT count(*) / 4 + 1 FROM checkpoints every WHERE every.workspace_id = @workspace_id));

-- name: CheckpointsExpire :many
DELETE FROM checkpoints c USING runs r, channels
WHERE r.id = c.run_id AND channels.id = r.channel_id AND (c.created_at < @before OR channels.deleted_at IS NOT NULL)
RETURNING c.workspace_id;

-- name: CheckpointChanges :many
SELECT path, change FROM checkpoint_changes WHERE run_id = $1;

-- name: CheckpointChangesAt :many
SELECT path, change FROM checkpoint_changes WHERE run_id = @turn_id
AND path_hash = ANY (ARRAY(SELECT sha256(convert_to(unnest(@paths::text[]), 'UTF8'))));

-- name: CheckpointChangesPut :exec
INSERT INTO checkpoint_changes (run_id, path_hash, path, change)
SELECT @turn_id::text, sha256(convert_to(key, 'UTF8')), key, value FROM jsonb_each(@changes::jsonb)
ON CONFLICT (run_id, path_hash) DO UPDATE SET change = excluded.change;

-- name: CheckpointChangesDelete :exec
DELETE FROM checkpoint_changes WHERE run_id = @turn_id
AND path_hash = ANY (ARRAY(SELECT sha256(convert_to(unnest(@paths::text[]), 'UTF8'))));
