-- name: VaultProofFix :one
-- Stores the proof at first start, and returns the stored one ever after.
INSERT INTO vault_proof (sealed) VALUES ($1)
ON CONFLICT (only_row) DO UPDATE SET sealed = vault_proof.sealed
RETURNING sealed;

-- name: CredentialCreate :one
-- Returns no row if a live credential has the same name.
INSERT INTO credentials (id, kind, provider, key_id, owner_id, metadata) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: CredentialRotate :one
UPDATE credentials SET rotated_at = now(), metadata = coalesce(sqlc.narg(metadata), metadata)
WHERE id = @id AND owner_id = @owner_id AND revoked_at IS NULL
RETURNING *;

-- name: CredentialRevoke :one
UPDATE credentials SET revoked_at = now() WHERE id = $1 AND owner_id = $2 AND revoked_at IS NULL
RETURNING *;

-- name: CredentialFind :one
SELECT * FROM credentials
WHERE kind = $1 AND provider = $2 AND key_id = $3 AND owner_id = $4 AND revoked_at IS NULL;

-- name: CredentialList :many
SELECT * FROM credentials WHERE owner_id = $1 ORDER BY revoked_at IS NOT NULL, created_at DESC, id;

-- name: CredentialSecretSet :exec
INSERT INTO credential_secrets (credential_id, sealed) VALUES ($1, $2)
ON CONFLICT (credential_id) DO UPDATE SET sealed = excluded.sealed;

-- name: CredentialSecretErase :exec
DELETE FROM credential_secrets WHERE credential_id = $1;

-- name: CredentialSecretGet :one
SELECT sealed FROM credential_secrets WHERE credential_id = $1;

-- name: CredentialSecretList :many
-- The holder is whoever chose the secret: the owner of a login or an API key, or that of the coworker whose key it is.
SELECT s.credential_id, s.sealed, (CASE WHEN c.kind IN ('login', 'api_key') THEN c.owner_id ELSE coalesce(bots.owner_id, '') END)::text AS holder
FROM credential_secrets s JOIN credentials c ON c.id = s.credential_id LEFT JOIN bots ON c.kind = 'agent' AND bots.id = c.key_id;
