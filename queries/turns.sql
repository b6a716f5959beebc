-- name: TurnCurrent :one
-- Of several, it is the one that the person began, or else the oldest.
SELECT * FROM runs WHERE channel_id = $1 AND person_id = $2 AND ended_at IS NULL AND NOT behind
ORDER BY initiator_kind <> 'person', created_at LIMIT 1;

-- name: TurnsCurrent :many
-- Everybody's. The first of each person's is the one that RunCurrent gives.
SELECT sqlc.embed(runs), EXISTS (SELECT FROM runs other WHERE other.id = runs.waits_for) AS awaits_turn
FROM runs WHERE runs.channel_id = $1 AND runs.ended_at IS NULL AND NOT runs.behind
ORDER BY runs.initiator_kind <> 'person', runs.created_at;

-- name: TurnLatest :one
SELECT id FROM runs WHERE thread_id = $1 AND NOT behind ORDER BY created_at DESC LIMIT 1;

-- name: TurnGet :one
SELECT * FROM runs WHERE id = $1 AND person_id = $2;

-- name: TurnsOpen :many
-- The thread's turn under way, then the one behind it.
SELECT * FROM runs WHERE thread_id = $1 AND ended_at IS NULL ORDER BY behind;

-- name: TurnCreate :one
INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind) VALUES ($1, $2, $3, $4, $5, $6) RETURNING *;

-- name: TurnBegin :one
INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, behind, initiator_kind, initiator_id, parent_id, depth)
VALUES (@id, @channel_id, @thread_id, @person_id, @coworker_id, false, @initiator_kind, @initiator_id, @parent_id::text,
    coalesce((SELECT parent.depth + 1 FROM runs parent WHERE parent.id = @parent_id::text), 0))
ON CONFLICT (thread_id, behind) WHERE ended_at IS NULL DO NOTHING
RETURNING *;

-- name: TurnsStopChildren :exec
UPDATE runs SET stop_reason = @reason WHERE parent_id = @parent_id AND parent_id <> '' AND ended_at IS NULL AND stop_reason = '';

-- name: TurnsOfJob :many
-- A turn and the copies among which it has split its work, but for one of them.
SELECT r.thread_id, r.tokens,
    (SELECT count(*) FROM items WHERE items.run_id = r.id AND kind = 'call' AND NOT interrupt
        AND items.status NOT IN ('own', 'removed', 'running', 'waiting')) AS calls
FROM runs r
WHERE r.id <> @own::text AND r.id IN (
    SELECT @job::text UNION ALL SELECT h.run_id FROM handoffs h WHERE h.asker_run = @job::text AND h.call_id LIKE '%/copy/_'
);

-- name: TurnAnswer :one
-- The last thing that the coworker said in a turn.
SELECT coalesce((SELECT text FROM items WHERE run_id = $1 AND kind = 'reply' AND status = 'done' ORDER BY position DESC LIMIT 1), '')::text;

-- name: TurnAskStop :exec
-- The runner that holds or next claims it ends it, so that its open calls get their results.
UPDATE runs SET stop_reason = @reason WHERE id = @id AND ended_at IS NULL AND stop_reason = '';

-- name: TurnEnd :exec
-- If a coworker has worked in it, and not for another turn, it is put down for a person who wants to be told.
WITH ended AS (UPDATE runs SET status = $2, error = $3, ended_at = now() WHERE runs.id = $1 RETURNING *)
INSERT INTO notifications (person_id, kind, subject_id)
SELECT e.person_id, 'turn', e.id FROM ended e JOIN notification_choices c ON c.person_id = e.person_id
WHERE c.way <> '' AND c.of_turns AND e.status <> 'stopped' AND e.lease > 0 AND e.parent_id = ''
ON CONFLICT DO NOTHING;

-- name: TurnAdvance :one
UPDATE runs SET behind = false, due_at = now() WHERE thread_id = $1 AND ended_at IS NULL AND behind RETURNING *;

-- name: TurnsClaim :many
-- Takes turns that are new, were handed back, have lost their runner, or need wait no longer.
-- A runner that is late in renewing does not take those that it holds from itself.
WITH due AS MATERIALIZED (
    SELECT r.id FROM runs r
    WHERE r.ended_at IS NULL AND NOT r.behind AND CASE r.status
        WHEN 'waiting' THEN r.stop_reason <> ''
            OR NOT EXISTS (SELECT FROM approvals a WHERE a.id = r.waits_for AND a.status IN ('pending', 'acting'))
            AND NOT EXISTS (SELECT FROM runs other WHERE other.id = r.waits_for AND other.ended_at IS NULL)
        WHEN 'running' THEN r.due_at <= now() AND r.id <> ALL (coalesce(@held::text[], '{}'))
        ELSE r.due_at <= now() END
    ORDER BY r.due_at LIMIT @most FOR NO KEY UPDATE SKIP LOCKED
)
UPDATE runs SET status = 'running', lease = lease + 1, crashes = crashes + (status = 'running')::integer,
    due_at = now() + make_interval(secs => sqlc.arg(lease_seconds))
FROM due WHERE runs.id = due.id
RETURNING runs.*;

-- name: TurnsRenew :many
UPDATE runs SET due_at = now() + make_interval(secs => sqlc.arg(lease_seconds))
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@leases::bigint[]) AS lease) held
WHERE runs.id = held.id AND runs.lease = held.lease AND status = 'running'
RETURNING runs.id, runs.lease;

-- name: TurnsToStop :many
SELECT id, lease, stop_reason FROM runs WHERE ended_at IS NULL AND status = 'running' AND stop_reason <> '';

-- name: TurnHold :one
-- The fence: it finds the turn only for the runner that claimed it last, and keeps other claims off until the commit.
SELECT stop_reason FROM runs WHERE id = $1 AND lease = $2 AND status = 'running' FOR NO KEY UPDATE;

-- name: TurnStep :exec
UPDATE runs SET steps = $2, tokens = $3, crashes = 0 WHERE id = $1;

-- name: TurnRelease :exec
UPDATE runs SET status = $2, waits_for = $3, due_at = now() WHERE id = $1;

-- name: TurnGiveWay :exec
-- Asks a turn to stop if a request of its own is still unanswered.
UPDATE runs SET stop_reason = @reason
WHERE runs.id = @id AND stop_reason = ''
    AND EXISTS (SELECT FROM approvals a WHERE a.thread_id = runs.thread_id AND a.run_id = runs.id AND a.status = 'pending');

-- name: TurnKeepQueued :exec
-- Ends the turn that waits behind a thread's current one. Its messages stay queued, with the reason.
WITH ended AS (
    UPDATE runs SET status = 'stopped', error = @reason, ended_at = now()
    WHERE runs.thread_id = @thread_id AND ended_at IS NULL AND behind RETURNING id
)
UPDATE items SET reason = @reason WHERE run_id IN (SELECT id FROM ended) AND items.status = 'queued';

-- name: MessageAdd :exec
INSERT INTO messages (thread_id, message, revision)
SELECT threads.id, @message, coalesce(channels.revision, 0) FROM threads LEFT JOIN channels ON channels.id = channel_id
WHERE threads.id = @thread_id AND channels.deleted_at IS NULL;

-- name: MessagesOfPerson :many
SELECT m.seq, m.message, m.revision FROM threads, LATERAL (
    SELECT * FROM messages WHERE thread_id = threads.id AND messages.seq < @before ORDER BY messages.seq DESC LIMIT @most
) m
WHERE channel_id = @channel_id::text AND person_id = @person_id ORDER BY m.seq DESC LIMIT @most;

-- name: MessageLast :one
SELECT message FROM messages WHERE thread_id = $1 ORDER BY seq DESC LIMIT 1;

-- name: MessageList :many
SELECT seq, message FROM messages WHERE thread_id = $1 AND seq >= $2 ORDER BY seq;

-- name: AgentStateGet :one
SELECT * FROM agent_states WHERE thread_id = $1;

-- name: AgentStatePut :exec
INSERT INTO agent_states (thread_id, state, resume, protocol, told, earlier) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (thread_id) DO UPDATE
SET state = excluded.state, resume = excluded.resume, protocol = excluded.protocol, told = excluded.told, earlier = excluded.earlier;

-- name: SummaryGet :one
SELECT coalesce(summary, '')::text AS summary, coalesce(summary_through, '')::text AS summary_through
FROM threads LEFT JOIN agent_states ON thread_id = threads.id WHERE threads.id = $1;

-- name: SummaryPut :exec
INSERT INTO agent_states (thread_id, resume, protocol, summary, summary_through)
SELECT threads.id, 'null', '', @summary, @summary_through FROM threads LEFT JOIN channels ON channels.id = channel_id
WHERE threads.id = @thread_id AND channels.deleted_at IS NULL
ON CONFLICT (thread_id) DO UPDATE SET summary = excluded.summary, summary_through = excluded.summary_through;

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
SELECT depth, (SELECT count(*) FROM handoffs WHERE asker_run = runs.id AND call_id NOT LIKE '%/copy/_') AS handoffs FROM runs WHERE id = $1;

-- name: HandoffDelay :exec
UPDATE runs SET due_at = now() + make_interval(secs => sqlc.arg(seconds)) WHERE id = @id;

-- name: HandoffCoworkers :many
SELECT * FROM bots WHERE deleted_at IS NULL ORDER BY name, id;
