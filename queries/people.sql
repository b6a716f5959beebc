-- name: PersonGet :one
SELECT * FROM people WHERE id = $1;

-- name: PersonByEmail :one
SELECT * FROM people WHERE email = $1;

-- name: PeopleList :many
SELECT * FROM people
WHERE (cardinality(@patterns::text[]) = 0 OR search_fold(name || ' ' || email) LIKE ALL (@patterns::text[])) AND email > @after
ORDER BY email LIMIT @most;

-- name: PeopleBarred :many
-- Those for whom no coworker may act, in byte order.
SELECT id FROM people WHERE removed_at IS NOT NULL OR role = 'auditor' ORDER BY id COLLATE "C";

-- name: PeopleLock :exec
-- Changes to people and providers take turns, so that two administrators cannot remove each other.
SELECT pg_advisory_xact_lock(hashtext('people'));

-- name: PersonCreate :one
INSERT INTO people (id, email, name, role) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: PersonUpdate :one
UPDATE people SET email = $2, name = $3, role = $4, groups = $5, signed_in_at = $6, removed_at = $7 WHERE id = $1 RETURNING *;

-- name: PersonUninvite :execrows
DELETE FROM people WHERE id = $1 AND signed_in_at IS NULL AND id <> 'dev-local-user';

-- name: PersonPrefer :one
-- An empty zone keeps the one that their browser gave.
UPDATE people SET theme = $2, instructions = $3, zone_from_browser = zone_from_browser AND @time_zone::text = '',
    time_zone = CASE WHEN zone_from_browser AND @time_zone::text = '' THEN time_zone ELSE @time_zone::text END
WHERE id = $1 RETURNING *;

-- name: PersonFollowBrowser :exec
UPDATE people SET time_zone = $2, zone_from_browser = true WHERE id = $1 AND (time_zone = '' OR zone_from_browser);

-- name: PersonSetLanguages :exec
UPDATE people SET languages = $2 WHERE id = $1;

-- name: PersonRetire :exec
WITH forgotten AS (DELETE FROM logins WHERE logins.person_id = @person),
     unlinked AS (DELETE FROM chat_links WHERE chat_links.person_id = @person),
     uncoded AS (DELETE FROM chat_link_codes WHERE chat_link_codes.person_id = @person),
     unkeyed AS (DELETE FROM api_keys WHERE api_keys.person_id = @person),
     unsubscribed AS (DELETE FROM push_devices WHERE push_devices.person_id = @person),
     untold AS (DELETE FROM notification_choices WHERE notification_choices.person_id = @person),
     silenced AS (DELETE FROM inbox_webhooks WHERE inbox_webhooks.person_id = @person)
UPDATE runs SET stop_reason = @reason WHERE runs.person_id = @person AND ended_at IS NULL AND stop_reason = '';

-- name: IdentityPerson :one
SELECT people.* FROM identities JOIN people ON people.id = person_id WHERE provider = $1 AND issuer = $2 AND subject = $3;

-- name: IdentityLink :execrows
INSERT INTO identities (provider, issuer, subject, person_id) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: IdentitiesForget :exec
DELETE FROM identities WHERE person_id = $1;

-- name: DomainList :many
SELECT domain FROM allowed_domains ORDER BY domain;

-- name: DomainsSet :exec
WITH dropped AS (DELETE FROM allowed_domains WHERE domain <> ALL (@domains::text[]))
INSERT INTO allowed_domains SELECT unnest(@domains::text[]) ON CONFLICT DO NOTHING;

-- name: ScimTokenGet :one
SELECT * FROM scim_token;

-- name: ScimTokenSet :exec
INSERT INTO scim_token (token_hash) VALUES ($1)
ON CONFLICT (only_row) DO UPDATE SET token_hash = excluded.token_hash, created_at = now();

-- name: ScimTokenDelete :exec
DELETE FROM scim_token;

-- name: ScimUserList :many
-- An empty filter matches all. Somebody whom the directory has not described yet goes by their address.
SELECT sqlc.embed(p), s.resource FROM people p LEFT JOIN scim_users s ON s.person_id = p.id
WHERE s.deleted IS NOT TRUE AND p.email <> @hidden
  AND @id::text IN ('', p.id)
  AND @user_name::text IN ('', coalesce(s.user_name, p.email)) AND @external_id::text IN ('', s.resource ->> 'externalId')
ORDER BY p.created_at, p.id;

-- name: ScimUserGet :one
SELECT * FROM scim_users WHERE person_id = $1;

-- name: ScimUserSave :exec
INSERT INTO scim_users (person_id, user_name, resource, deleted) VALUES ($1, $2, $3, $4)
ON CONFLICT (person_id) DO UPDATE SET user_name = excluded.user_name, resource = excluded.resource, deleted = excluded.deleted;
