-- name: ApprovalOpen :one
-- A new one is put down for those who may answer it and want to be told.
WITH opened AS (
    INSERT INTO approvals (id, kind, thread_id, person_id, bot_id, run_id, call_id, step, tool, says, host, rules, message, admin_only, sealed, picture, held_request, expires_at)
    VALUES (@id, @kind, @thread_id, @person_id, @coworker_id, @turn_id, @call_id, @step, @tool, @says, @host, @rules, @message, @admin_only, @sealed, @picture, @held_request,
        now() + sqlc.arg(lasts_ms)::bigint * interval '1 ms')
    ON CONFLICT (thread_id, run_id, call_id, step) DO UPDATE SET id = approvals.id
    RETURNING id, person_id, admin_only, created_at
), told AS (
    INSERT INTO notifications (person_id, kind, subject_id)
    SELECT c.person_id, 'approval', o.id FROM opened o, notification_choices c
    WHERE c.way <> '' AND o.created_at = now()
      AND CASE WHEN o.admin_only THEN c.person_id IN (SELECT p.id FROM people p WHERE p.role = 'admin') ELSE c.person_id = o.person_id END
    ON CONFLICT DO NOTHING
)
SELECT id FROM opened;

-- name: ApprovalLatest :one
SELECT * FROM approvals WHERE thread_id = $1 AND run_id = $2 AND call_id = $3 ORDER BY step DESC LIMIT 1;

-- name: ApprovalsFor :many
SELECT sqlc.embed(a), sqlc.embed(b), sqlc.embed(p), coalesce(t.channel_id, '')::text AS channel_id
FROM approvals a JOIN bots b ON b.id = a.bot_id JOIN people p ON p.id = a.person_id JOIN threads t ON t.id = a.thread_id
WHERE a.id = ANY (@ids::text[]) AND (a.person_id = @viewer OR (a.admin_only AND @viewer_is_admin::boolean))
ORDER BY a.created_at;

-- name: ApprovalInbox :many
SELECT id FROM approvals
WHERE status = 'pending' AND expires_at > now()
  AND CASE WHEN admin_only THEN @viewer_is_admin::boolean ELSE person_id = @viewer END
ORDER BY created_at LIMIT 200;

-- name: ApprovalListPending :many
SELECT a.id, a.kind, a.bot_id, a.person_id, a.thread_id, a.tool, a.held_request, a.created_at, b.shared_computer
FROM approvals a JOIN bots b ON b.id = a.bot_id WHERE a.status = 'pending' ORDER BY a.created_at;

-- name: ApprovalDecide :execrows
-- Only one of two answers finds the row still pending.
UPDATE approvals SET status = @status, note = @note, decided_by = @decided_by,
    expires_at = now() + CASE @status WHEN 'acting' THEN interval '10 seconds' ELSE interval '15 minutes' END,
    sealed = CASE WHEN @status <> 'declined' THEN sealed END, picture = NULL
WHERE id = @id AND status = 'pending' AND expires_at > now();

-- name: ApprovalKeepActing :exec
UPDATE approvals SET expires_at = now() + interval '10 seconds' WHERE id = $1 AND status = 'acting';

-- name: ApprovalFinish :exec
UPDATE approvals SET status = $2, result = $3, sealed = NULL WHERE id = $1 AND status IN ('acting', 'approved');

-- name: ApprovalExpire :exec
-- Brings open approvals to their end; ApprovalLapse then closes them. An empty filter matches all.
UPDATE approvals SET expires_at = now(), note = @note
WHERE (status = 'pending' OR (status = 'approved' AND sealed IS NOT NULL))
  AND @id::text IN ('', id) AND @turn_id::text IN ('', run_id) AND @coworker_id::text IN ('', bot_id) AND @person_id::text IN ('', person_id);

-- name: ApprovalExtend :exec
-- now() could be from before an ApprovalExpire that this had to wait for, and would undo that.
UPDATE approvals SET expires_at = greatest(expires_at, now() + interval '10 minutes')
WHERE id = $1 AND status = 'pending' AND expires_at > clock_timestamp();

-- name: ApprovalSetTakenUp :execrows
UPDATE approvals SET taken_up = $2 WHERE id = $1 AND taken_up <> $2;

-- name: ApprovalLapse :many
UPDATE approvals SET status = 'lapsed', sealed = NULL, picture = NULL,
    note = CASE WHEN status = 'acting' THEN 'The server stopped while carrying this out; the audit log shows how far it got.'
                WHEN status = 'approved' AND note = '' THEN 'It was approved, but could not be carried out in time.' ELSE note END
WHERE (status IN ('pending', 'acting') OR sealed IS NOT NULL) AND expires_at <= now()
RETURNING *;

-- name: ApprovalAnnounce :many
-- Claims the approvals that nobody has been told of, with the webhook of each person who may answer.
WITH claimed AS (
    UPDATE approvals SET announced = true WHERE status = 'pending' AND NOT announced RETURNING id, person_id, admin_only
)
SELECT c.id, w.sealed, w.person_id
FROM claimed c
JOIN people p ON CASE WHEN c.admin_only THEN p.role = 'admin' ELSE p.id = c.person_id END
JOIN inbox_webhooks w ON w.person_id = p.id
WHERE p.removed_at IS NULL;

-- name: StandingCreate :exec
INSERT INTO standing_approvals (id, scope, person_id, bot_id, thread_id, run_id, routine_id, batch_id, likeness, host, tool,
    consequences, conditions, rules, by_admin, most, daily, expires_at)
VALUES (@id, @scope, @person_id, @coworker_id, @thread_id, @turn_id, @routine_id, @batch_id, @likeness, @host, @tool,
    @consequences, @conditions, @rules, @by_admin, @most, @daily, now() + sqlc.narg(lasts_ms)::bigint * interval '1 ms');

-- name: StandingCandidates :many
-- Those that fit an action, if they have a use left. Those with no limit come first, so that no count is spent needlessly.
SELECT id, conditions, by_admin FROM standing_approvals s
WHERE s.person_id = @person_id AND s.bot_id = @coworker_id AND (expires_at IS NULL OR expires_at > now())
  AND (host = @host OR scope IN ('routine', 'batch') AND right(@host, length(host) + 1) = '.' || host)
  AND (host <> '' OR tool = @tool)
  AND consequences @> @consequences::text[] AND (@consequences::text[] <> '{}' OR consequences = '{}' OR scope = 'turn')
  AND coalesce(thread_id = @thread_id::text, true) AND coalesce(s.run_id = @turn_id::text, true)
  AND coalesce(likeness = @likeness::text, true) AND coalesce(routine_id = @routine_id::text, true)
  AND (s.batch_id IS NULL OR s.batch_id IN (
      SELECT r.batch_id FROM batch_rows r JOIN plays p ON p.id = r.play_id WHERE r.own AND p.run_id = @turn_id::text))
  AND (most = 0 OR most > (SELECT count(*) FROM unnest(uses) used WHERE NOT daily OR used > now() - interval '24 hours'))
ORDER BY most <> 0, expires_at, created_at;

-- name: StandingUse :execrows
-- The limit is tested again on the locked row, so that two calls cannot share the last use.
UPDATE standing_approvals
SET uses = CASE WHEN most = 0 THEN uses
    ELSE ARRAY(SELECT used FROM unnest(uses) used WHERE NOT daily OR used > now() - interval '24 hours') || now() END
WHERE id = $1
  AND (most = 0 OR most > (SELECT count(*) FROM unnest(uses) used WHERE NOT daily OR used > now() - interval '24 hours'));

-- name: StandingList :many
SELECT sqlc.embed(s), b.name AS coworker_name, p.email AS person_email,
    (SELECT count(*) FROM unnest(uses) used WHERE NOT daily OR used > now() - interval '24 hours') AS used
FROM standing_approvals s JOIN bots b ON b.id = s.bot_id JOIN people p ON p.id = s.person_id
WHERE (s.person_id = @person_id OR @everybody::boolean) AND s.scope <> 'turn' AND b.deleted_at IS NULL
  AND (expires_at IS NULL OR expires_at > now()) AND (daily OR most = 0 OR most > cardinality(uses))
ORDER BY s.created_at DESC LIMIT 1000;

-- name: StandingDelete :one
DELETE FROM standing_approvals WHERE id = @id AND (person_id = @person_id OR @everybody::boolean) RETURNING *;

-- name: StandingEndForRoutine :exec
DELETE FROM standing_approvals WHERE routine_id = @routine_id::text;

-- name: StandingExpire :exec
DELETE FROM standing_approvals WHERE expires_at <= now();

-- name: StandingWork :one
-- The coworker of a person's routine or batch.
SELECT r.bot_id FROM routines r WHERE r.id = @routine_id AND r.person_id = @person_id
UNION ALL
SELECT p.bot_id FROM batches b JOIN playbooks p ON p.id = b.playbook_id WHERE b.id = @batch_id AND p.person_id = @person_id;

-- name: WebhookSet :exec
INSERT INTO inbox_webhooks (person_id, host, sealed) VALUES ($1, $2, $3)
ON CONFLICT (person_id) DO UPDATE SET host = excluded.host, sealed = excluded.sealed;

-- name: WebhookHost :one
SELECT coalesce((SELECT host FROM inbox_webhooks WHERE person_id = $1), '')::text;

-- name: WebhookDelete :exec
DELETE FROM inbox_webhooks WHERE person_id = $1;
