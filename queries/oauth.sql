-- name: MCPClientAdd :exec
-- Anybody may register, so this also clears away the clients that nobody allowed: the old, and all but the latest.
WITH swept AS (
    DELETE FROM mcp_clients WHERE NOT allowed AND (created_at < now() - interval '1 day' OR id IN (
        SELECT id FROM mcp_clients WHERE NOT allowed ORDER BY created_at DESC OFFSET 2000)))
INSERT INTO mcp_clients (id, name, redirect_uris, secret_hash) VALUES ($1, $2, $3, $4);

-- name: MCPClientGet :one
SELECT * FROM mcp_clients WHERE id = $1;

-- name: ConsentSet :exec
-- Makes a new session a client's. It has no access token until its code is exchanged.
WITH kept AS (UPDATE mcp_clients SET allowed = true WHERE mcp_clients.id = @client_id)
UPDATE sessions SET client_id = @client_id, resource = @resource, family_hash = @family_hash,
    grant_hash = @grant_hash, challenge = @challenge, redirect_uri = @redirect_uri
WHERE sessions.id = @id;

-- name: ConsentLock :one
-- Finds a client's session by the family of its code or refresh token, or by its access token.
SELECT sessions.* FROM sessions JOIN people ON people.id = person_id
WHERE (sessions.family_hash = @family_hash OR sessions.token_hash = @token_hash)
  AND kind = 'oauth' AND sessions.client_id = @client_id
  AND expires_at > now() AND removed_at IS NULL
FOR UPDATE OF sessions;

-- name: ConsentRotate :exec
UPDATE sessions SET token_hash = $2, grant_hash = $3, access_expires_at = $4, expires_at = $5 WHERE id = $1;
