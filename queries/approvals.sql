-- name: ApprovalOpen :one
INSERT INTO approvals (id, kind, thread_id, person_id, bot_id, run_id, call_id, step, tool, says, host, rules, message, admin_only, sealed, picture, expires_at)
VALUES (@id, @kind, @thread_id, @person_id, @coworker_id, @turn_id, @call_id, @step, @tool, @says, @host, @rules, @message, @admin_only, @sealed, @picture,
    now() + sqlc.arg(lasts_ms)::bigint * interval '1 ms')
ON CONFLICT (thread_id, run_id, call_id, step) DO UPDATE SET id = approvals.id
RETURNING id;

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
SELECT a.id, a.kind, a.bot_id, a.person_id, a.thread_id, b.shared_computer
FROM approvals a JOIN bots b ON b.id = a.bot_id WHERE a.status = 'pending' ORDER BY a.created_at;

-- name: ApprovalDecide :execrows
-- Only one of two answers finds the row still pending.
UPDATE approvals SET status = @status, for_turn = @for_turn, note = @note, decided_by = @decided_by,
    expires_at = now() + CASE @status WHEN 'acting' THEN interval '10 seconds' ELSE interval '15 minutes' END,
    sealed = CASE WHEN @status <> 'declined' THEN sealed END, picture = NULL
WHERE id = @id AND status = 'pending' AND expires_at > now();

-- name: ApprovalKeepActing :exec
UPDATE approvals SET expires_at = now() + interval '10 seconds' WHERE id = $1 AND status = 'acting';

-- name: ApprovalFinish :exec
UPDATE approvals SET status = $2, result = $3, sealed = NULL WHERE id = $1 AND status IN ('acting', 'approved');

-- name: ApprovalCoversTurn :many
-- What has no host, such as a connector's tool or a command, is covered only for the same tool.
SELECT rules, admin_only FROM approvals
WHERE thread_id = $1 AND run_id = $2 AND host = $3 AND (host <> '' OR tool = $4) AND for_turn AND status = 'approved';

-- name: ApprovalExpire :exec
-- Brings open approvals to their end; ApprovalLapse then closes them. An empty filter matches all.
UPDATE approvals SET expires_at = now(), note = @note, for_turn = false
WHERE (status = 'pending' OR (status = 'approved' AND sealed IS NOT NULL))
  AND @id::text IN ('', id) AND @turn_id::text IN ('', run_id) AND @coworker_id::text IN ('', bot_id) AND @person_id::text IN ('', person_id);

-- name: ApprovalExtend :exec
UPDATE approvals SET expires_at = greatest(expires_at, now() + interval '10 minutes')
WHERE id = $1 AND status = 'pending' AND expires_at > now();

-- name: ApprovalLapse :many
UPDATE approvals SET status = 'lapsed', sealed = NULL, picture = NULL,
    note = CASE WHEN status = 'acting' THEN 'The server stopped while carrying this out; the trail shows how far it got.'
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

-- name: WebhookSet :exec
INSERT INTO inbox_webhooks (person_id, host, sealed) VALUES ($1, $2, $3)
ON CONFLICT (person_id) DO UPDATE SET host = excluded.host, sealed = excluded.sealed;

-- name: WebhookHost :one
SELECT coalesce((SELECT host FROM inbox_webhooks WHERE person_id = $1), '')::text;

-- name: WebhookDelete :exec
DELETE FROM inbox_webhooks WHERE person_id = $1;
