-- name: JobAdd :one
-- It adds nothing in a channel that has been deleted.
INSERT INTO background_jobs (id, thread_id, run_id, person_id, bot_id, shared_computer, command)
SELECT @id::text, t.id, @turn_id::text, t.person_id, t.bot_id, @shared_computer, @command
FROM threads t LEFT JOIN channels c ON c.id = t.channel_id WHERE t.id = @thread_id AND c.deleted_at IS NULL
RETURNING *;

-- name: JobGet :one
SELECT * FROM background_jobs WHERE id = $1 AND thread_id = $2;

-- name: JobsOfThread :many
-- Those that run come first, and then the newest.
SELECT id, command, status FROM background_jobs WHERE thread_id = $1 ORDER BY ended_at IS NULL DESC, started_at DESC LIMIT 20;

-- name: JobsRunning :many
SELECT * FROM background_jobs WHERE ended_at IS NULL;

-- name: JobsRunningIn :many
SELECT j.* FROM background_jobs j JOIN threads t ON t.id = j.thread_id
WHERE j.ended_at IS NULL AND j.person_id = @person_id AND t.channel_id = @channel_id::text ORDER BY j.started_at;

-- name: JobAskStop :execrows
UPDATE background_jobs SET reason = CASE WHEN ended_at IS NULL THEN @reason::text ELSE reason END
WHERE id = @id AND person_id = @person_id;

-- name: JobStopReason :one
-- Why a job may not go on, or nothing. Stopping a turn stops its thread's jobs, and those of the turns that it asked for.
SELECT (CASE
    WHEN j.reason <> '' THEN j.reason
    WHEN EXISTS (
        SELECT FROM runs r WHERE (r.thread_id = j.thread_id OR r.id = (SELECT parent_id FROM runs own WHERE own.id = j.run_id))
            AND r.stop_reason <> '' AND (r.ended_at IS NULL OR r.ended_at > j.started_at)
    ) THEN 'Its turn was stopped.'
    WHEN NOT EXISTS (SELECT FROM bot_access a WHERE a.bot_id = j.bot_id AND a.person_id = j.person_id)
        THEN 'The coworker is no longer available to the person.'
    WHEN EXISTS (SELECT FROM bots b WHERE b.id = j.bot_id AND 'shell' = ANY (b.withheld))
        THEN 'The coworker no longer has a shell.'
    WHEN t.channel_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM channel_members m JOIN channel_bots b USING (channel_id)
        WHERE m.channel_id = t.channel_id AND m.person_id = j.person_id AND b.bot_id = j.bot_id
    ) THEN 'The person or the coworker has left the channel.'
    ELSE '' END)::text
FROM background_jobs j JOIN threads t ON t.id = j.thread_id WHERE j.id = $1;

-- name: JobEnd :execrows
UPDATE background_jobs SET status = @status, reason = @reason, exit_code = @exit_code, stdout = @stdout, stderr = @stderr,
    truncated = @truncated, blocked = @blocked, ended_at = now()
WHERE id = @id AND ended_at IS NULL;

-- name: JobsTell :many
-- Marks a thread's ended jobs as told, and returns those that were not.
UPDATE background_jobs SET told = true WHERE thread_id = $1 AND ended_at IS NOT NULL AND NOT told
RETURNING id, command, status, reason, exit_code;

-- name: JobsPrune :exec
DELETE FROM background_jobs WHERE ended_at < now() - interval '7 days';
