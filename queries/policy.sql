-- name: PolicyLock :exec
-- Makes saves take turns; readers go on.
LOCK TABLE policy_versions IN EXCLUSIVE MODE;

-- name: PolicyCreate :exec
INSERT INTO policy_versions (version, document, author, note) VALUES ($1, $2, $3, $4);

-- name: PolicyGet :one
SELECT * FROM policy_versions WHERE version = $1;

-- name: PolicyGetNewer :one
SELECT * FROM policy_versions WHERE version > $1 ORDER BY version DESC LIMIT 1;

-- name: PolicyList :many
SELECT v.version, v.note, v.created_at, coalesce(p.name, v.author) AS author
FROM policy_versions v LEFT JOIN people p ON p.id = v.author
WHERE v.version < @before ORDER BY v.version DESC LIMIT @most;

-- name: PolicyReplayIDs :many
SELECT id FROM audit_events WHERE verdict <> '' AND NOT folded ORDER BY id DESC LIMIT $1;

-- name: PolicyReplayRows :many
-- Each row is looked up by its key, which is quick whatever the table's statistics say.
SELECT e.id, e.created_at, e.verdict, (SELECT payload FROM audit_contents WHERE event_id = e.id) AS payload
FROM audit_events e WHERE e.id = ANY(@ids::bigint[]) ORDER BY e.id;

-- name: PolicyHistory :many
-- The latest saves and start-ups, with the rules that each put in force.
SELECT e.id, coalesce(v.document::text, c.payload::text, '')::text AS rules
FROM (
    SELECT id, target_id FROM audit_events
    WHERE event_type IN ('computer.policy_loaded', 'computer.policy_changed') AND audit_events.id < @before
    ORDER BY id DESC LIMIT @most
) e
LEFT JOIN policy_versions v ON v.version::text = e.target_id
LEFT JOIN LATERAL (SELECT payload FROM audit_contents WHERE event_id = e.id LIMIT 1) c ON true
ORDER BY e.id DESC;

-- name: PolicyNames :many
-- What rules can refer to in this deployment, and what people call it.
SELECT 'coworker'::text AS kind, id::text AS value, name::text AS label FROM bots WHERE deleted_at IS NULL
UNION SELECT 'person', id, email FROM people WHERE removed_at IS NULL
UNION SELECT 'group', unnest(groups), '' FROM people
UNION SELECT 'connector', id, title FROM mcp_servers
UNION SELECT 'connector tool', name, '' FROM mcp_tools
UNION SELECT 'tool', 'mcp__' || server_id || '__' || name, '' FROM mcp_tools
    WHERE 'mcp__' || server_id || '__' || name ~ '^[A-Za-z0-9_-]{1,64}$'
UNION SELECT 'tool', name, '' FROM components WHERE starts_with(name, 'custom_')
ORDER BY 1, 3, 2;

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

-- name: AllowedHostAdd :execrows
INSERT INTO allowed_hosts (host, computer, allowed_by) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: AllowedHostRemove :execrows
DELETE FROM allowed_hosts WHERE host = $1 AND computer = $2;

-- name: AllowedHostList :many
SELECT * FROM allowed_hosts ORDER BY host, computer;

-- name: ExemptHostAdd :execrows
INSERT INTO exempt_hosts (host, exempted_by) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: ExemptHostRemove :execrows
DELETE FROM exempt_hosts WHERE host = $1;

-- name: ExemptHostList :many
SELECT * FROM exempt_hosts ORDER BY host;
