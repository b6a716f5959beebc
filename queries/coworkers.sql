-- name: CoworkerList :many
SELECT bots.* FROM bots JOIN bot_access ON bot_id = id WHERE person_id = $1
ORDER BY origin <> 'demo', created_at, id;

-- name: CoworkerListNames :many
SELECT id, name FROM bots JOIN bot_access ON bot_id = id WHERE person_id = $1 ORDER BY origin <> 'demo', created_at, id;

-- name: CoworkerListAmong :many
SELECT bots.* FROM bots JOIN bot_access ON bot_id = id WHERE person_id = $1 AND id = ANY (@ids::text[]) ORDER BY created_at, id;

-- name: CoworkerListUsual :many
SELECT bots.* FROM bots JOIN bot_access ON bot_access.bot_id = id
WHERE bot_access.person_id = $1 AND (public OR owner_id = $1 OR owner_id IS NULL OR id IN (SELECT threads.bot_id FROM threads WHERE threads.person_id = $1 AND NOT aside))
ORDER BY origin <> 'demo', created_at, id;

-- name: CoworkerGetFor :one
SELECT bots.* FROM bots JOIN bot_access ON bot_id = id WHERE id = $1 AND person_id = $2;

-- name: CoworkerGet :one
-- Whoever owns it, and also once it is deleted.
SELECT * FROM bots WHERE id = $1;

-- name: CoworkerSync :execrows
-- Changes nothing where a person's own coworker has the id.
INSERT INTO bots (id, name, title, role_description, avatar_seed, system_prompt, endpoint, origin, model, withheld, public)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, coalesce(@withheld::text[], '{}'), NOT @private::boolean)
ON CONFLICT (id) DO UPDATE SET
    name = excluded.name, title = excluded.title, role_description = excluded.role_description,
    avatar_seed = excluded.avatar_seed, system_prompt = excluded.system_prompt, endpoint = excluded.endpoint,
    origin = excluded.origin, model = excluded.model, withheld = excluded.withheld, public = excluded.public, deleted_at = NULL
WHERE bots.owner_id IS NULL;

-- name: CoworkerSyncComputer :exec
-- An empty choice leaves an administrator's.
UPDATE bots SET shared_computer = coalesce(nullif(@computer::text, '') = 'shared', shared_computer),
    full_browser = coalesce(nullif(@browser::text, '') = 'full', full_browser)
WHERE id = @id;

-- name: CoworkersRetire :many
-- The package's and the demo's coworkers, other than those named.
UPDATE bots SET deleted_at = now() WHERE origin <> 'person' AND deleted_at IS NULL AND id <> ALL (coalesce(@kept::text[], '{}'))
RETURNING *;

-- name: CoworkerSetComputer :one
UPDATE bots SET full_browser = $2, shared_computer = $3
WHERE bots.id = $1 AND deleted_at IS NULL AND EXISTS (SELECT FROM people WHERE people.id = @person_id AND role = 'admin')
RETURNING *;

-- name: CoworkerSetAuthHeader :exec
UPDATE bots SET auth_header = $2 WHERE id = $1;

-- name: TenantRecord :exec
INSERT INTO tenant (source, sha256) VALUES ($1, $2)
ON CONFLICT (only_row) DO UPDATE SET source = excluded.source, sha256 = excluded.sha256, synced_at = now();

-- name: PackageChannelSync :exec
INSERT INTO package_channels (id, name, description, bot_ids, allowed_groups)
VALUES (@id, @name, @description, coalesce(@coworker_ids::text[], '{}'), coalesce(@allowed_groups::text[], '{}'))
ON CONFLICT (id) DO UPDATE SET
    name = excluded.name, description = excluded.description, bot_ids = excluded.bot_ids, allowed_groups = excluded.allowed_groups;

-- name: PackageChannelsRetire :exec
DELETE FROM package_channels WHERE id <> ALL (coalesce(@kept::text[], '{}'));

-- name: CoworkerListForPerson :many
-- The coworkers on a person's lists. An administrator gets other people's private ones only with "everybody".
SELECT bots.* FROM bots JOIN bot_access ON bot_access.bot_id = id
WHERE bot_access.person_id = @person_id AND (public OR owner_id = @person_id OR owner_id IS NULL OR @everybody::boolean)
    AND EXISTS (SELECT FROM hidden_bots h WHERE h.person_id = @person_id AND h.bot_id = id) = @hidden::boolean
    AND (coalesce(cardinality(@patterns::text[]), 0) = 0 OR search_fold(name || ' ' || title) LIKE ALL (@patterns::text[]))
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

-- name: CallbackTokenPut :exec
INSERT INTO callback_tokens (bot_id, token_hash) VALUES ($1, $2)
ON CONFLICT (bot_id) DO UPDATE SET token_hash = $2, created_at = now();

-- name: CallbackTokenDelete :exec
DELETE FROM callback_tokens WHERE bot_id = $1;

-- name: CallbackTokenIssuedAt :one
SELECT created_at FROM callback_tokens WHERE bot_id = $1;

-- name: CallbackTokenCoworker :one
SELECT bot_id FROM callback_tokens JOIN bots ON bots.id = bot_id WHERE token_hash = $1 AND deleted_at IS NULL;

-- name: CallbackCount :one
-- Counts one more call-back, and returns how many calls of either kind the turn made before it.
INSERT INTO callback_counts AS c (run_id, calls) VALUES ($1, 1)
ON CONFLICT (run_id) DO UPDATE SET calls = c.calls + 1
RETURNING (c.calls - 1 + (SELECT count(*) FROM items WHERE items.run_id = c.run_id AND kind = 'call' AND status NOT IN ('own', 'removed')))::bigint;

-- name: ApprovalsWaitingFor :many
-- The calls of a tool, made outside any turn, that still wait in a thread.
SELECT * FROM approvals WHERE thread_id = $1 AND run_id = '' AND tool = $2 AND status IN ('pending', 'acting');
