-- name: AuditAppend :many
-- Writes a batch in one statement, and returns the ids that were new. The arrays run in parallel.
WITH batch AS (
    SELECT unnest(@ids::bigint[]) AS id, unnest(@times::timestamptz[]) AS created_at, unnest(@types::text[]) AS event_type,
        unnest(@actors::text[]) AS actor_id, unnest(@coworkers::text[]) AS bot_id,
        unnest(@threads::text[]) AS thread_id, unnest(@turns::text[]) AS run_id,
        unnest(@initiator_kinds::text[]) AS initiator_kind, unnest(@initiators::text[]) AS initiator_id,
        unnest(@target_types::text[]) AS target_type, unnest(@targets::text[]) AS target_id,
        unnest(@tools::text[]) AS tool, unnest(@verdicts::text[]) AS verdict, unnest(@rules::text[]) AS rule,
        unnest(@hosts::text[]) AS host, unnest(@decisions::bigint[]) AS decision_id, unnest(@onces::text[]) AS once,
        unnest(@folded::boolean[]) AS folded, unnest(@content_hashes::bytea[]) AS content_hash, unnest(@macs::bytea[]) AS mac
), added AS (
    INSERT INTO audit_events SELECT * FROM batch ON CONFLICT DO NOTHING RETURNING id, bot_id
), contents AS (
    INSERT INTO audit_contents
    SELECT c.id, c.salt, c.payload::json
    FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@salts::bytea[]) AS salt, unnest(@payloads::text[]) AS payload) c
    WHERE c.payload <> '' AND c.id IN (SELECT a.id FROM added a)
), pictures AS (
    INSERT INTO audit_pictures
    SELECT p.id, p.jpeg FROM (SELECT unnest(@picture_ids::bigint[]) AS id, unnest(@pictures::bytea[]) AS jpeg) p
    WHERE p.id IN (SELECT a.id FROM added a)
), tallies AS (
    INSERT INTO audit_tallies
    SELECT t.bot_id, t.name, max(t.id), count(*)
    FROM (SELECT unnest(@tally_ids::bigint[]) AS id, unnest(@tally_coworkers::text[]) AS bot_id, unnest(@tallies::text[]) AS name) t
    WHERE t.id IN (SELECT a.id FROM added a) GROUP BY t.bot_id, t.name
)
INSERT INTO audit_unsealed SELECT a.id FROM added a
WHERE (SELECT set_config('synchronous_commit', CASE
    WHEN NOT @durable::boolean THEN 'off'
    WHEN current_setting('synchronous_commit') = 'remote_apply' THEN 'remote_apply'
    ELSE 'on' END, true)) <> ''
RETURNING event_id;

-- name: AuditGet :one
SELECT * FROM audit_events WHERE id = $1;

-- name: AuditOnceExists :one
SELECT EXISTS (SELECT FROM audit_events WHERE once = $1 AND once <> '');

-- name: AuditTallySum :one
SELECT coalesce(sum(calls), 0)::bigint FROM audit_tallies WHERE bot_id = $1 AND name = $2 AND event_id >= @since;

-- name: AuditRows :many
SELECT sqlc.embed(e), c.salt, c.payload
FROM audit_events e LEFT JOIN LATERAL (SELECT * FROM audit_contents WHERE event_id = e.id LIMIT 1) c ON true
WHERE e.id = ANY(@ids::bigint[]);

-- name: AuditFollowing :many
SELECT id FROM audit_events WHERE decision_id = ANY(@decisions::bigint[]) AND decision_id <> 0 ORDER BY id;

-- name: AuditPictureGet :one
SELECT jpeg FROM audit_pictures WHERE event_id = $1;

-- name: AuditPicturesKept :many
SELECT event_id FROM audit_pictures WHERE event_id = ANY(@ids::bigint[]);

-- name: AuditCountsAdd :exec
INSERT INTO audit_counts AS c
SELECT unnest(@facets::text[]), unnest(@names::text[]), unnest(@hours::timestamptz[]),
    unnest(@permitted::bigint[]), unnest(@refused::bigint[]), unnest(@asked::bigint[]), unnest(@failed::bigint[])
ON CONFLICT (facet, hashtextextended(name, 0), hour) DO UPDATE SET permitted = c.permitted + excluded.permitted,
    refused = c.refused + excluded.refused, asked = c.asked + excluded.asked, failed = c.failed + excluded.failed;

-- name: AuditCountsList :many
SELECT * FROM audit_counts
WHERE facet = @facet AND hashtextextended(name, 0) = hashtextextended(@name::text, 0) AND hour >= @since AND hour < @until;

-- name: AuditTypesByHour :many
SELECT event_type, date_trunc('hour', created_at, 'UTC')::timestamptz AS hour, count(*) AS events
FROM audit_events WHERE id = ANY(@ids::bigint[]) GROUP BY 1, 2;

-- name: AuditRuleHits :many
SELECT name, sum(permitted + refused + asked)::bigint AS hits FROM audit_counts
WHERE facet = 'rule' AND hour >= @since GROUP BY name;

-- name: AuditNames :many
-- The names of all whom the audit log may mention, deleted coworkers included.
SELECT 'bot'::text AS kind, id, name FROM bots
UNION ALL SELECT 'person', id, coalesce(nullif(name, ''), email) FROM people
ORDER BY name, id;

-- name: AuditTurnGet :one
-- A turn's replay is for its own person, administrators and auditors.
SELECT sqlc.embed(runs), bots.name AS coworker_name, people.name AS person_name
FROM runs JOIN bots ON bots.id = runs.bot_id JOIN people ON people.id = runs.person_id
WHERE runs.id = $1 AND (runs.person_id = @viewer OR EXISTS (SELECT FROM people v WHERE v.id = @viewer AND v.role IN ('admin', 'auditor')));

-- name: AuditSealLock :exec
-- Admits one sealer at a time. A checkpoint must never be lost once it was shown, so its commit is durable.
SELECT pg_advisory_xact_lock(hashtext('audit_seals')),
    set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true);

-- name: AuditUnsealedAny :one
SELECT (min(event_id) IS NOT NULL)::boolean FROM audit_unsealed;

-- name: AuditUnsealedTake :many
DELETE FROM audit_unsealed
WHERE ctid = ANY(ARRAY(SELECT u.ctid FROM audit_unsealed u ORDER BY u.event_id LIMIT @at_most))
RETURNING event_id;

-- name: AuditEventsGet :many
SELECT * FROM audit_events WHERE id = ANY(@ids::bigint[]) ORDER BY id;

-- name: AuditSealAdd :exec
INSERT INTO audit_seals (size, event_ids, leaves, frontier, checkpoint) VALUES ($1, $2, $3, $4, $5);

-- name: AuditSealLatest :one
SELECT size, frontier, checkpoint, created_at FROM audit_seals ORDER BY size DESC LIMIT 1;

-- name: AuditSealExists :one
SELECT EXISTS (SELECT FROM audit_seals WHERE size = $1 AND checkpoint = $2);

-- name: AuditSealsAfter :many
-- Returns the seal that follows a position, and those that cover up to span more rows.
SELECT * FROM audit_seals s
WHERE s.size > @position AND s.size <= (SELECT min(f.size) FROM audit_seals f WHERE f.size > @position) + sqlc.arg(span)::bigint
ORDER BY s.size;

-- name: AuditOutsideSeals :many
SELECT sqlc.embed(e), EXISTS (SELECT FROM audit_unsealed WHERE event_id = e.id) AS queued
FROM audit_events e
WHERE e.id IN (
    SELECT a.id FROM audit_events a
    WHERE NOT EXISTS (SELECT FROM (SELECT unnest(event_ids) AS id FROM audit_seals) sealed WHERE sealed.id = a.id)
)
ORDER BY queued, e.id LIMIT @at_most;

-- name: AuditRemovals :many
-- The latest sealed declaration of each kind of removal, and of each person's erasure.
SELECT DISTINCT ON (e.event_type, CASE WHEN e.event_type = @erasure THEN e.target_id END) e.* FROM audit_events e
WHERE e.event_type = ANY(@types::text[]) AND NOT EXISTS (SELECT FROM audit_unsealed WHERE event_id = e.id)
ORDER BY e.event_type, CASE WHEN e.event_type = @erasure THEN e.target_id END,
    CASE WHEN e.event_type <> @erasure THEN e.target_id END DESC, e.id DESC;

-- name: AuditRetentionDeclare :one
-- Returns the id below which rows have outlived the window, and whether any of them has content or a picture.
SELECT w.cutoff, set_config('openbot.audit_retention_days', (@days::int)::text, true),
    coalesce((SELECT min(event_id) FROM audit_contents) < w.cutoff, false)::boolean AS contents,
    coalesce((SELECT min(event_id) FROM audit_pictures) < w.cutoff, false)::boolean AS pictures
FROM (SELECT (extract(epoch FROM now() - sqlc.arg(days)::int * interval '24 hours') * 1000000)::bigint AS cutoff) w;

-- name: AuditContentsExpire :execrows
DELETE FROM audit_contents
WHERE event_id = ANY(ARRAY(SELECT c.event_id FROM audit_contents c WHERE c.event_id < @cutoff ORDER BY 1 LIMIT 10000));

-- name: AuditPicturesExpire :execrows
DELETE FROM audit_pictures
WHERE event_id = ANY(ARRAY(SELECT p.event_id FROM audit_pictures p WHERE p.event_id < @cutoff ORDER BY 1 LIMIT 500));

-- name: AuditErasureDeclare :exec
SELECT set_config('openbot.audit_erase', @person::text, true);

-- name: AuditErase :exec
WITH theirs AS (
    SELECT id FROM audit_events WHERE @person::text IN (actor_id, target_id) AND id < @before
), pictures AS (
    DELETE FROM audit_pictures WHERE event_id IN (SELECT id FROM theirs)
)
DELETE FROM audit_contents WHERE event_id IN (SELECT id FROM theirs);

-- name: AuditPersonFind :one
-- By id or email address. Someone who is no longer among the people is found by their rows.
SELECT p.id FROM people p WHERE p.id = @person::text OR p.email = lower(@person::text)
UNION ALL (SELECT e.actor_id FROM audit_events e WHERE e.actor_id = @person::text AND e.actor_id <> '' LIMIT 1)
LIMIT 1;

-- name: AuditTextsAdd :exec
INSERT INTO audit_texts SELECT id, audit_text(id) FROM audit_events WHERE id = ANY(@ids::bigint[]) ON CONFLICT DO NOTHING;

-- name: AuditHostPorts :many
-- The hosts with a port that a name has in the log. It steps from one to the next in their index.
WITH RECURSIVE ports AS (
    SELECT (@name::text || ':') COLLATE "C" AS host
    UNION ALL
    SELECT (SELECT min(e.host) FROM audit_events e
        WHERE NOT e.folded AND e.host <> '' AND e.host > ports.host AND e.host < @name::text || ';')
    FROM ports WHERE ports.host IS NOT NULL
)
SELECT ports.host::text FROM ports WHERE ports.host <> @name::text || ':' LIMIT 500;

-- name: AuditRuleSpelling :one
-- The rule in the log that is spelt most like a name. It steps from one to the next in their index.
WITH RECURSIVE rules AS (
    SELECT ''::text COLLATE "C" AS name
    UNION ALL
    SELECT (SELECT min(left(e.rule, 200)) FROM audit_events e WHERE NOT e.folded AND e.rule <> '' AND left(e.rule, 200) > rules.name)
    FROM rules WHERE rules.name IS NOT NULL
)
SELECT rules.name::text FROM rules
WHERE rules.name <> '' AND lower(rules.name COLLATE "default") = lower(btrim(@typed::text))
ORDER BY rules.name <> @typed::text LIMIT 1;
