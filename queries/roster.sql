-- name: CoworkerShelf :many
-- The coworkers on a person's lists. An administrator gets other people's private ones only with "everybody".
SELECT bots.* FROM bots JOIN bot_access ON bot_access.bot_id = id
WHERE bot_access.person_id = @person_id AND (public OR owner_id = @person_id OR owner_id IS NULL OR @everybody::boolean)
    AND EXISTS (SELECT FROM hidden_bots h WHERE h.person_id = @person_id AND h.bot_id = id) = @hidden::boolean
    AND (@named::text = '' OR strpos(lower(name || ' ' || title), lower(@named)) > 0)
ORDER BY origin <> 'demo', origin <> 'package', owner_id <> @person_id, created_at, id
LIMIT @most OFFSET @skip;

-- name: CoworkerCreate :one
INSERT INTO bots (id, name, title, role_description, avatar_seed, origin, owner_id, public)
VALUES ($1, '', '', '', $2, 'person', @owner_id::text, false) RETURNING *;

-- name: CoworkerLock :one
SELECT bots.* FROM bots JOIN people ON people.id = @person_id AND (people.id = owner_id OR role = 'admin')
WHERE bots.id = @id AND origin = 'person' AND deleted_at IS NULL FOR NO KEY UPDATE OF bots;

-- name: CoworkerUpdate :one
UPDATE bots SET name = $2, title = $3, role_description = $4, system_prompt = $5, model = $6, endpoint = $7, endpoint_host = $8,
    auth_header = $9, public = $10, shared_computer = $11, withheld = coalesce(@withheld::text[], '{}')
WHERE id = $1 RETURNING *;

-- name: CoworkerDelete :exec
UPDATE bots SET deleted_at = now(), auth_header = '' WHERE id = $1;

-- name: CoworkersFollowManaged :exec
UPDATE bots SET endpoint = $1 WHERE origin = 'person' AND endpoint_host = '' AND endpoint NOT IN ('', $1) AND $1 <> '';

-- name: CoworkerStopTurns :exec
UPDATE runs SET stop_reason = @reason WHERE bot_id = @coworker_id AND ended_at IS NULL AND stop_reason = '';

-- name: CoworkerHide :execrows
INSERT INTO hidden_bots (person_id, bot_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: CoworkerUnhide :execrows
DELETE FROM hidden_bots WHERE person_id = $1 AND bot_id = $2;

-- name: CoworkerStandings :many
SELECT bots.id, coalesce(people.name, '')::text AS owner,
    (endpoint_host <> '' AND NOT EXISTS (SELECT FROM agent_hosts WHERE host = endpoint_host))::boolean AS unapproved,
    (endpoint_host <> '' AND people.removed_at IS NOT NULL)::boolean AS orphaned,
    EXISTS (SELECT FROM awaited_consents c WHERE c.bot_id = bots.id AND c.person_id = @person_id) AS unagreed,
    EXISTS (SELECT FROM hidden_bots h WHERE h.bot_id = bots.id AND h.person_id = @person_id) AS hidden
FROM bots LEFT JOIN people ON people.id = owner_id WHERE bots.id = ANY (@ids::text[]);

-- name: CoworkerConnectors :many
SELECT DISTINCT bot_id, server_id, title FROM mcp_grants JOIN mcp_servers ON id = server_id
WHERE bot_id = ANY (@ids::text[]) AND lapsed_at IS NULL ORDER BY bot_id, server_id;

-- name: ConsentsAwait :exec
-- Of everybody who has used the coworker or granted it a login.
INSERT INTO awaited_consents (bot_id, person_id)
SELECT @coworker_id::text, threads.person_id FROM threads WHERE threads.bot_id = @coworker_id::text
UNION SELECT @coworker_id::text, logins.person_id FROM logins WHERE @coworker_id::text = ANY (logins.bots)
ON CONFLICT DO NOTHING;

-- name: ConsentGive :execrows
DELETE FROM awaited_consents WHERE bot_id = $1 AND person_id = $2 AND EXISTS (SELECT FROM bots WHERE id = $1 AND endpoint = $3);

-- name: AgentHostApprove :execrows
INSERT INTO agent_hosts (host, approved_by) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: AgentHostWithdraw :execrows
WITH stopped AS (
    UPDATE runs SET stop_reason = @reason WHERE ended_at IS NULL AND stop_reason = '' AND bot_id IN (SELECT id FROM bots WHERE endpoint_host = @host)
)
DELETE FROM agent_hosts WHERE host = @host;

-- name: AgentHostList :many
-- The approved hosts, after those that wait.
SELECT coalesce(h.host, b.endpoint_host)::text AS host, (h.host IS NOT NULL)::boolean AS approved,
    count(b.id) AS bots, coalesce(min(b.id), '')::text AS first_coworker
FROM agent_hosts h FULL JOIN (SELECT id, endpoint_host FROM bots WHERE endpoint_host <> '' AND deleted_at IS NULL) b ON b.endpoint_host = h.host
GROUP BY 1, 2 ORDER BY 2, 1;

-- name: CoworkerPackagedSkills :many
SELECT s.slug FROM bot_skills b JOIN skills s ON s.slug = b.slug WHERE b.bot_id = $1 AND s.packaged ORDER BY s.slug;
