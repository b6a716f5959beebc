-- name: RoutinesLock :exec
-- Holds a name, such as a person's id, until the commit.
SELECT pg_advisory_xact_lock(hashtext('routines'), hashtext(@name::text));

-- name: RoutinePut :one
INSERT INTO routines (id, person_id, bot_id, channel_id, instruction, cron, time_zone, catch_up, enabled, failures, next_at, planned_at,
    by_bot, seen_hosts, seen_servers, seen_kinds)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12,
    $13, coalesce(@hosts::text[], '{}'), coalesce(@servers::text[], '{}'), coalesce(@kinds::text[], '{}'))
ON CONFLICT (id) DO UPDATE SET
    channel_id = excluded.channel_id, instruction = excluded.instruction, cron = excluded.cron, time_zone = excluded.time_zone,
    catch_up = excluded.catch_up, enabled = excluded.enabled, failures = excluded.failures,
    off_reason = CASE WHEN excluded.enabled THEN '' ELSE routines.off_reason END,
    next_at = excluded.next_at, planned_at = excluded.planned_at, by_bot = routines.by_bot OR excluded.by_bot,
    seen_hosts   = ARRAY(SELECT DISTINCT unnest(routines.seen_hosts || excluded.seen_hosts) ORDER BY 1),
    seen_servers = ARRAY(SELECT DISTINCT unnest(routines.seen_servers || excluded.seen_servers) ORDER BY 1),
    seen_kinds   = ARRAY(SELECT DISTINCT unnest(routines.seen_kinds || excluded.seen_kinds) ORDER BY 1)
RETURNING *;

-- name: RoutineGet :one
SELECT * FROM routines WHERE id = $1 AND person_id = $2;

-- name: RoutineFind :one
SELECT * FROM routines WHERE id = $1;

-- name: RoutineHold :one
SELECT * FROM routines WHERE id = $1 FOR NO KEY UPDATE;

-- name: RoutineList :many
SELECT * FROM routines WHERE person_id = $1 ORDER BY created_at, id;

-- name: RoutineCount :one
SELECT count(*) AS total, count(*) FILTER (WHERE enabled) AS enabled FROM routines WHERE person_id = $1;

-- name: RoutineDelete :exec
WITH stopped AS (
    UPDATE runs SET stop_reason = @reason
    WHERE initiator_kind = 'routine' AND initiator_id = @id::text AND ended_at IS NULL AND stop_reason = ''
)
DELETE FROM routines WHERE routines.id = @id::text;

-- name: RoutineSetSealed :exec
UPDATE routines SET sealed = $2 WHERE id = $1;

-- name: RoutineSetMailTag :exec
UPDATE routines SET mail_tag = $2 WHERE id = $1;

-- name: RoutineFindByMailTag :one
SELECT * FROM routines WHERE mail_tag = $1 AND mail_tag <> '';

-- name: RoutinePlan :exec
UPDATE routines SET next_at = $2, planned_at = $3 WHERE id = $1;

-- name: RoutineSetFailures :exec
UPDATE routines SET failures = @failures, enabled = @enabled::boolean, next_at = CASE WHEN @enabled::boolean THEN next_at END WHERE id = @id;

-- name: RoutinesStopStranded :many
-- Switches off those whose person can no longer use their coworker.
UPDATE routines SET enabled = false, next_at = NULL, off_reason = 'Its coworker, ' || bots.name || ', ' || CASE
    WHEN bots.deleted_at IS NULL THEN 'was made private.'
    WHEN bots.origin = 'package' THEN 'was removed from the tenant package.'
    WHEN bots.origin = 'demo' THEN 'left with the demo.'
    ELSE 'was deleted.' END
FROM bots
WHERE bots.id = routines.bot_id AND off_reason = ''
    AND NOT EXISTS (SELECT FROM bot_access a WHERE a.bot_id = routines.bot_id AND a.person_id = routines.person_id)
RETURNING routines.*;

-- name: RoutineSetInstruction :exec
UPDATE routines SET instruction = $2 WHERE id = $1;

-- name: RoutineEntryJudge :exec
UPDATE routine_entries SET outcome = $2, reason = $3 WHERE run_id = $1;

-- name: RoutinesDue :many
-- Also those planned at a time that has not come, since the clock was then wrong.
SELECT * FROM routines WHERE next_at <= @now::timestamptz OR (next_at IS NOT NULL AND planned_at > @soon::timestamptz) ORDER BY next_at;

-- name: RoutineLoad :one
SELECT count(*) FILTER (WHERE e.cause NOT IN ('webhook', 'mail')) AS runs, count(*) FILTER (WHERE e.cause IN ('webhook', 'mail')) AS deliveries
FROM runs r JOIN routine_entries e ON e.run_id = r.id WHERE r.ended_at IS NULL AND e.routine_id = $1;

-- name: RoutineDeliveries :one
SELECT count(*) FROM routine_entries WHERE routine_id = $1 AND cause IN ('webhook', 'mail') AND due_at > @since;

-- name: RoutineEntryAdd :exec
INSERT INTO routine_entries (routine_id, cause, due_at, slots, run_id, outcome, reason) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: RoutineEntryExtend :execrows
-- Counts one more slot in the newest entry, if that was skipped for the same reason.
UPDATE routine_entries SET slots = slots + 1
WHERE id = (SELECT max(e.id) FROM routine_entries e WHERE e.routine_id = $1) AND outcome = 'skipped' AND routine_entries.reason = $2;

-- name: RoutineHistory :many
SELECT * FROM routine_history WHERE routine_id = $1 AND id < @before ORDER BY id DESC LIMIT @most;

-- name: RoutineLatest :many
SELECT h.* FROM routines JOIN routine_history h ON h.id = (SELECT max(e.id) FROM routine_entries e WHERE e.routine_id = routines.id)
WHERE routines.person_id = $1;

-- name: RoutineChannels :many
-- The person's channels, once for each coworker in them.
SELECT c.id, c.name, c.title, b.bot_id FROM channels c
JOIN channel_members m ON m.channel_id = c.id JOIN channel_bots b ON b.channel_id = c.id
WHERE m.person_id = $1 ORDER BY m.active_at DESC, b.rank LIMIT 200;

-- name: RoutineThreadChannel :one
SELECT coalesce(channel_id, '')::text FROM threads WHERE id = $1;
