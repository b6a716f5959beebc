-- name: ConnectorList :many
SELECT * FROM mcp_servers ORDER BY title, id;

-- name: ConnectorAdd :execrows
INSERT INTO mcp_servers (id, title, url, auth, credential_id, listed_by) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING;

-- name: ConnectorSetCredential :exec
UPDATE mcp_servers SET credential_id = $2 WHERE id = $1;

-- name: ConnectorMove :exec
UPDATE mcp_servers SET url = $2, credential_id = $3 WHERE id = $1;

-- name: ConnectorSetLister :exec
UPDATE mcp_servers SET listed_by = $2 WHERE id = $1;

-- name: ConnectorSetLeftOut :exec
UPDATE mcp_servers SET left_out = $2 WHERE id = $1;

-- name: ConnectorChecked :execrows
UPDATE mcp_servers SET checked_at = now(), problem = $3 WHERE id = $1 AND url = $2;

-- name: ConnectorDelete :exec
DELETE FROM mcp_servers WHERE id = $1;

-- name: ConnectorToolList :many
-- A withdrawn tool matters only while it has grants.
SELECT * FROM mcp_tools t
WHERE NOT withdrawn OR EXISTS (SELECT FROM mcp_grants g WHERE g.server_id = t.server_id AND g.tool = t.name)
ORDER BY name;

-- name: ConnectorToolsPut :execrows
-- Counts the tools that are new, changed or back. What was said of another definition is forgotten.
INSERT INTO mcp_tools (server_id, name, definition, digest)
SELECT @server_id, unnest(@names::text[]), unnest(@definitions::text[])::json, unnest(@digests::text[])
ON CONFLICT (server_id, name) DO UPDATE SET definition = excluded.definition, digest = excluded.digest, withdrawn = false,
    effect = CASE WHEN mcp_tools.digest = excluded.digest OR mcp_tools.effect = 'write' THEN mcp_tools.effect ELSE '' END
WHERE mcp_tools.withdrawn OR mcp_tools.digest <> excluded.digest;

-- name: ConnectorToolsWithdraw :execrows
UPDATE mcp_tools SET withdrawn = true WHERE server_id = @server_id AND NOT withdrawn AND name <> ALL (@names::text[]);

-- name: ConnectorToolsPrune :exec
DELETE FROM mcp_tools t
WHERE t.server_id = $1 AND withdrawn AND NOT EXISTS (SELECT FROM mcp_grants g WHERE g.server_id = t.server_id AND g.tool = t.name);

-- name: ConnectorToolSetEffect :one
UPDATE mcp_tools SET effect = $3 WHERE server_id = $1 AND digest = $2 RETURNING name;

-- name: ConnectorGrantList :many
SELECT g.* FROM mcp_grants g JOIN bots ON bots.id = g.bot_id WHERE bots.deleted_at IS NULL ORDER BY bots.name, bots.id;

-- name: ConnectorGrantPut :one
-- Returns no row unless the tool is still as the administrator saw it.
INSERT INTO mcp_grants (server_id, tool, bot_id, definition, digest)
SELECT t.server_id, t.name, @coworker_id, t.definition, t.digest FROM mcp_tools t
WHERE t.server_id = @server_id AND t.digest = @digest AND NOT t.withdrawn FOR SHARE
ON CONFLICT (server_id, tool, bot_id) DO UPDATE SET definition = excluded.definition, digest = excluded.digest, lapsed_at = NULL
RETURNING tool;

-- name: ConnectorGrantDelete :execrows
DELETE FROM mcp_grants WHERE server_id = $1 AND tool = $2 AND bot_id = $3;

-- name: ConnectorGrantsLapse :many
UPDATE mcp_grants g SET lapsed_at = now() FROM mcp_tools t
WHERE g.server_id = $1 AND t.server_id = g.server_id AND t.name = g.tool AND g.lapsed_at IS NULL AND (t.withdrawn OR t.digest <> g.digest)
RETURNING g.tool, g.bot_id, t.withdrawn;

-- name: ConnectorResultPartsPut :exec
INSERT INTO mcp_result_parts (id, part, parts, thread_id, server_id, tool, sealed)
SELECT @id, part, cardinality(@sealed::bytea[]), @thread_id, @server_id, @tool, sealed FROM unnest(@sealed::bytea[]) WITH ORDINALITY AS p (sealed, part);

-- name: ConnectorResultPartGet :one
SELECT * FROM mcp_result_parts WHERE id = $1 AND part = $2 AND thread_id = $3;

-- name: ConnectorResultPartsSweep :exec
DELETE FROM mcp_result_parts WHERE created_at < now() - interval '1 day';

-- name: OauthClientGet :one
SELECT * FROM oauth_clients WHERE key = $1;

-- name: OauthClientPut :exec
INSERT INTO oauth_clients (key, title, client_id, credential_id, provider) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (key) DO UPDATE SET title = $2, client_id = $3, credential_id = $4, provider = $5;

-- name: OauthClientDelete :exec
DELETE FROM oauth_clients WHERE key = $1;

-- name: AccountList :many
-- Every service, with the person's account at it if there is one.
SELECT c.key, c.title, c.client_id, coalesce(a.scope, '')::text AS scope, a.connected_at
FROM oauth_clients c
LEFT JOIN accounts a ON a.key = c.key AND a.person_id = $1
    AND EXISTS (SELECT FROM credential_secrets s WHERE s.credential_id = a.credential_id)
ORDER BY c.title, c.key;

-- name: AccountGet :one
SELECT credential_id, coalesce(renew_at <= now(), false)::boolean AS due FROM accounts WHERE person_id = $1 AND key = $2;

-- name: AccountHolders :many
SELECT person_id FROM accounts JOIN credential_secrets USING (credential_id) WHERE key = $1 ORDER BY connected_at;

-- name: AccountPut :exec
INSERT INTO accounts (person_id, key, credential_id, scope, renew_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (person_id, key) DO UPDATE SET credential_id = $3, scope = $4, renew_at = $5, connected_at = now();

-- name: AccountExpire :exec
UPDATE accounts SET renew_at = now() WHERE person_id = $1 AND key = $2;

-- name: AccountClaimRenewal :execrows
UPDATE accounts SET renewing_until = now() + interval '30 seconds'
WHERE person_id = $1 AND key = $2 AND renew_at <= now() AND renewing_until < now();

-- name: AccountEndRenewal :exec
UPDATE accounts SET renewing_until = '-infinity', renew_at = $3 WHERE person_id = $1 AND key = $2;

-- name: AccountDelete :exec
DELETE FROM accounts WHERE person_id = $1 AND key = $2;
