-- name: LoginCreate :exec
INSERT INTO logins (credential_id, person_id, origin, label, username, has_totp, bots) VALUES ($1, $2, $3, $4, $5, $6, '{}');

-- name: LoginList :many
SELECT credential_id AS id, origin, label, has_totp, bots FROM logins WHERE person_id = $1 ORDER BY origin, label;

-- name: LoginListGranted :many
SELECT * FROM logins WHERE person_id = @person_id AND origin = @origin AND @coworker::text = ANY (bots) ORDER BY label;

-- name: LoginGrant :one
UPDATE logins SET bots = ARRAY(SELECT b.id FROM bots b WHERE b.id = ANY (@coworkers::text[]) ORDER BY b.id)
WHERE credential_id = @id AND person_id = @person_id RETURNING origin, bots;

-- name: LoginDelete :execrows
DELETE FROM logins WHERE credential_id = $1 AND person_id = $2;
