-- name: SessionCreate :exec
-- Also clears away the sessions that have expired.
WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
INSERT INTO sessions (id, token_hash, person_id, kind, label, expires_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: SessionFind :one
SELECT sqlc.embed(people), sessions.kind, sessions.used_at FROM sessions JOIN people ON people.id = person_id
WHERE token_hash = @token_hash AND expires_at > now() AND removed_at IS NULL
  AND (kind = 'api' OR (kind = 'link' AND @links::boolean) OR (kind = 'browser' AND sessions.created_at > @since)
       OR (kind = 'oauth' AND resource = @path AND access_expires_at > now()));

-- name: SessionTouch :exec
UPDATE sessions SET used_at = now() WHERE token_hash = $1;

-- name: SessionRedeem :one
DELETE FROM sessions WHERE token_hash = $1 AND kind = 'ticket' AND expires_at > now() RETURNING person_id;

-- name: SessionDelete :exec
DELETE FROM sessions WHERE token_hash = $1;

-- name: SessionsEnd :exec
DELETE FROM sessions WHERE person_id = $1;

-- name: SessionsEndLinks :exec
DELETE FROM sessions WHERE kind = 'link';

-- name: TokenList :many
SELECT id, label, created_at, used_at, expires_at, kind = 'oauth' AS is_client FROM sessions
WHERE person_id = $1 AND kind IN ('api', 'oauth') AND expires_at > now() ORDER BY created_at DESC;

-- name: TokenRevoke :one
DELETE FROM sessions WHERE id = $1 AND person_id = $2 AND kind IN ('api', 'oauth') RETURNING label;

-- name: ProviderList :many
SELECT * FROM identity_providers ORDER BY id;

-- name: ProviderSave :exec
INSERT INTO identity_providers (id, protocol, domains, issuer, client_id, entry_point, metadata) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (id) DO UPDATE SET domains = excluded.domains, client_id = excluded.client_id, entry_point = excluded.entry_point, metadata = excluded.metadata;

-- name: ProviderDelete :one
-- Also ends the sign-ins that came through it, but for those of whoever removes it.
WITH unlinked AS (DELETE FROM identities WHERE identities.provider = @id),
     ended AS (DELETE FROM sessions WHERE kind = 'browser' AND label = @id AND sessions.person_id <> @remover)
DELETE FROM identity_providers WHERE identity_providers.id = @id RETURNING *;

-- name: ProviderEndOutsiders :exec
-- Ends the sign-ins and API tokens of the provider's people whose address is not at one of its domains.
-- Whoever edits the provider stays signed in, and so can undo a mistake.
DELETE FROM sessions USING identities, people
WHERE identities.provider = @id AND identities.person_id = people.id AND sessions.person_id = people.id
  AND people.id <> @editor AND split_part(people.email, '@', 2) <> ALL (@domains::text[])
  AND (sessions.label = @id OR NOT EXISTS (
      SELECT FROM identities other WHERE other.person_id = people.id AND other.provider <> @id));

-- name: ProvidersEndUnset :exec
-- Ends the sign-ins that came through a provider which has left the settings.
DELETE FROM sessions WHERE kind = 'browser' AND label = ANY (@unset::text[]);

-- name: AttemptCreate :exec
WITH expired AS (DELETE FROM sign_in_attempts WHERE expires_at < now())
INSERT INTO sign_in_attempts (state, provider, browser_hash, next, nonce, verifier, expected) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: AttemptAnswer :execrows
UPDATE sign_in_attempts SET answer = $3, code = $4 WHERE state = $1 AND provider = $2 AND answer IS NULL AND expires_at > now();

-- name: AttemptTake :one
DELETE FROM sign_in_attempts WHERE state = $1 AND provider = $2 AND expires_at > now() RETURNING *;
