-- name: CoworkerList :many
SELECT bots.* FROM bots JOIN bot_access ON bot_id = id WHERE person_id = $1
ORDER BY origin <> 'demo', created_at, id;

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
