-- name: ChatAppList :many
-- The version changes with each save, and when the app's credential is rotated or revoked.
SELECT a.app, concat_ws(' ', a.version, extract(epoch FROM c.rotated_at), extract(epoch FROM c.revoked_at))::text AS version
FROM chat_apps a LEFT JOIN credentials c ON c.id = a.version;

-- name: ChatAppStatus :one
-- Failure is why the last message that was tried did not go out, if it did not.
SELECT a.settings AS stored, a.version AS credential_id, a.connected, a.problem,
    (SELECT count(*) FROM chat_links l WHERE l.app = a.app) AS links,
    (SELECT count(*) FROM chat_outbox o WHERE o.app = a.app AND sealed IS NOT NULL) AS unsent,
    coalesce((SELECT o.problem FROM chat_outbox o WHERE o.app = a.app ORDER BY due_at DESC LIMIT 1), '')::text AS failure
FROM chat_apps a WHERE a.app = $1;

-- name: ChatAppPut :exec
WITH retried AS (UPDATE chat_outbox o SET due_at = now() WHERE o.app = @app AND sealed IS NOT NULL)
INSERT INTO chat_apps (app, settings, version) VALUES (@app, @settings, @version)
ON CONFLICT (app) DO UPDATE SET settings = excluded.settings, version = excluded.version, connected = false, problem = '';

-- name: ChatAppDelete :exec
DELETE FROM chat_apps WHERE app = $1;

-- name: ChatAppReport :execrows
UPDATE chat_apps SET problem = @problem::text, connected = (@problem::text = '')
WHERE app = @app AND (problem <> @problem::text OR connected <> (@problem::text = ''));

-- name: ChatCodePut :exec
INSERT INTO chat_link_codes (app, person_id, hash, expires_at) VALUES ($1, $2, $3, now() + interval '15 minutes')
ON CONFLICT (app, person_id) DO UPDATE SET hash = excluded.hash, expires_at = excluded.expires_at;

-- name: ChatCodeTake :one
WITH taken AS (DELETE FROM chat_link_codes WHERE app = $1 AND hash = $2 AND expires_at > now() RETURNING person_id)
SELECT p.id, p.email FROM taken JOIN working_people p ON p.id = taken.person_id;

-- name: ChatLinkOwner :one
SELECT person_id FROM chat_links WHERE app = $1 AND account = $2;

-- name: ChatLinkPut :exec
INSERT INTO chat_links (app, person_id, account, account_name, direct) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (app, person_id) DO UPDATE
SET account = excluded.account, account_name = excluded.account_name, direct = excluded.direct;

-- name: ChatLinkGet :one
SELECT * FROM chat_links WHERE app = $1 AND person_id = $2;

-- name: ChatLinkFind :one
SELECT l.* FROM chat_links l JOIN working_people p ON p.id = l.person_id WHERE l.app = $1 AND l.account = $2;

-- name: ChatLinkList :many
SELECT * FROM chat_links WHERE person_id = $1 ORDER BY app;

-- name: ChatLinkDelete :execrows
DELETE FROM chat_links WHERE app = $1 AND person_id = $2;

-- name: ChatConversationGet :one
SELECT channel_id FROM chat_conversations WHERE app = $1 AND person_id = $2 AND key = $3;

-- name: ChatConversationDelete :exec
DELETE FROM chat_conversations WHERE app = $1 AND person_id = $2 AND key = $3;

-- name: ChatConversationPut :exec
INSERT INTO chat_conversations (app, person_id, key, channel_id, room, room_name) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (app, person_id, key) DO UPDATE SET channel_id = excluded.channel_id, room_name = excluded.room_name;

-- name: ChatEventAdd :execrows
INSERT INTO chat_events (id, app, person_id, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: ChatEventsDue :many
SELECT DISTINCT ON (person_id) id, coalesce(person_id, '')::text AS person_id FROM chat_events
WHERE app = $1 AND sealed IS NOT NULL ORDER BY person_id, created_at;

-- name: ChatEventTry :one
WITH tried AS (UPDATE chat_events SET tries = tries + 1 WHERE chat_events.id = $1 AND sealed IS NOT NULL RETURNING *)
SELECT t.sealed, t.tries, l.direct, sqlc.embed(people)
FROM tried t JOIN chat_links l ON l.app = t.app AND l.person_id = t.person_id JOIN people ON people.id = t.person_id;

-- name: ChatEventClose :execrows
UPDATE chat_events SET sealed = NULL WHERE id = $1 AND sealed IS NOT NULL;

-- name: ChatTurnAdd :exec
INSERT INTO chat_turns (run_id, app, person_id, address, shared, room_name) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: ChatTurnAddForRoutine :exec
-- It does nothing unless the routine delivers to a chat app.
INSERT INTO chat_turns (run_id, app, person_id, address, shared, room_name)
SELECT @turn_id::text, app, person_id, address, shared, room_name FROM chat_routines WHERE routine_id = @routine_id
ON CONFLICT DO NOTHING;

-- name: ChatTurnGet :one
SELECT * FROM chat_turns WHERE run_id = $1;

-- name: ChatTurnDone :exec
UPDATE chat_turns SET done = true WHERE run_id = $1;

-- name: ChatTurnsOpen :many
-- Approvals are those of the turn and of the turns that it asked for. Drew is whether it showed a component.
SELECT sqlc.embed(chat_turns), sqlc.embed(runs), l.direct, b.name AS coworker_name,
    coalesce((SELECT text FROM items i WHERE i.run_id = runs.id AND kind = 'call' ORDER BY position DESC LIMIT 1), '')::text AS last_call,
    EXISTS (SELECT FROM items i WHERE i.run_id = runs.id AND kind = 'call' AND i.status = 'done' AND tool ~ '^(show|custom_)') AS drew,
    ARRAY(SELECT a.id FROM approvals a JOIN runs asker ON asker.id = a.run_id
        WHERE a.status = 'pending' AND runs.id IN (asker.id, asker.parent_id) ORDER BY a.created_at)::text[] AS approvals
FROM chat_turns JOIN runs ON runs.id = chat_turns.run_id JOIN bots b ON b.id = runs.bot_id
JOIN chat_links l ON l.app = chat_turns.app AND l.person_id = chat_turns.person_id
WHERE chat_turns.app = $1 AND NOT done ORDER BY runs.created_at;

-- name: ChatOutboxAdd :exec
INSERT INTO chat_outbox (app, key, person_id, address, sealed, approval_id) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: ChatOutboxSet :exec
-- Adds a message, or replaces the one with its key.
INSERT INTO chat_outbox AS o (app, key, person_id, address, sealed, approval_id) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (app, key) DO UPDATE SET sealed = excluded.sealed, approval_id = excluded.approval_id, version = o.version + 1;

-- name: ChatOutboxDue :many
-- The first unsent message to each address, if its time has come.
SELECT id, address FROM (
    SELECT DISTINCT ON (address) id, address, due_at FROM chat_outbox WHERE app = $1 AND sealed IS NOT NULL ORDER BY address, id
) first WHERE due_at <= now() ORDER BY id;

-- name: ChatOutboxGet :one
SELECT * FROM chat_outbox WHERE id = $1 AND sealed IS NOT NULL AND due_at <= now();

-- name: ChatOutboxRetry :exec
UPDATE chat_outbox SET attempts = attempts + 1, problem = @problem, due_at = now() + make_interval(secs => sqlc.arg(seconds))
WHERE id = @id;

-- name: ChatOutboxClose :exec
-- A message that was replaced while it went out stays to be sent.
UPDATE chat_outbox SET sealed = CASE WHEN version <> @version THEN sealed END, ref = coalesce(nullif(@ref::text, ''), ref),
    attempts = 0, problem = @problem, due_at = now()
WHERE id = @id;

-- name: ChatCardsClosed :many
SELECT o.key, coalesce(o.person_id, '')::text AS person_id, coalesce(a.status, '')::text AS status,
    coalesce(a.kind, '')::text AS kind, coalesce(a.says, '')::text AS says, coalesce(a.message, '')::text AS message
FROM chat_outbox o LEFT JOIN approvals a ON a.id = o.approval_id
WHERE o.app = $1 AND o.approval_id <> '' AND coalesce(a.status, '') NOT IN ('pending', 'acting');

-- name: ChatSweep :exec
WITH codes AS (DELETE FROM chat_link_codes WHERE expires_at < now()),
     events AS (DELETE FROM chat_events e WHERE e.app = @app AND sealed IS NULL AND created_at < now() - interval '7 days')
DELETE FROM chat_outbox o WHERE o.app = @app AND o.sealed IS NULL AND approval_id = '' AND due_at < now() - interval '7 days';

-- name: ChatDestinations :many
SELECT DISTINCT ON (d.shared, d.app, d.address) d.app::text AS app, d.address::text AS address, d.shared::boolean AS shared,
    d.room_name::text AS room_name, d.chosen::boolean AS chosen
FROM (
    SELECT app, direct AS address, false AS shared, '' AS room_name, false AS chosen FROM chat_links l WHERE l.person_id = @person_id
    UNION ALL SELECT app, room, true, room_name, false FROM chat_conversations c WHERE c.person_id = @person_id AND room <> ''
    UNION ALL SELECT app, address, shared, room_name, true FROM chat_routines r WHERE r.person_id = @person_id AND routine_id = @routine_id
) d ORDER BY d.shared, d.app, d.address, d.chosen DESC;

-- name: ChatRoutinePut :exec
INSERT INTO chat_routines (routine_id, app, person_id, address, shared, room_name) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (routine_id) DO UPDATE SET app = excluded.app, address = excluded.address, shared = excluded.shared, room_name = excluded.room_name;

-- name: ChatRoutineDelete :exec
DELETE FROM chat_routines WHERE routine_id = $1;
