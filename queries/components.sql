-- name: ComponentsSeed :exec
INSERT INTO components (name, published) SELECT unnest(@names::text[]), true ON CONFLICT DO NOTHING;

-- name: ComponentList :many
SELECT sqlc.embed(components), coalesce(definition, '{}')::jsonb AS definition
FROM components LEFT JOIN component_revisions USING (name, revision) ORDER BY components.name;

-- name: ComponentCreate :exec
INSERT INTO components (name, published) VALUES ($1, false);

-- name: ComponentLock :one
SELECT * FROM components WHERE name = $1 FOR UPDATE;

-- name: ComponentUpdate :exec
UPDATE components SET published = $2, revision = $3, draft = $4, saves = $5, withheld = $6, functions = $7 WHERE name = $1;

-- name: ComponentDelete :exec
WITH emptied AS (UPDATE component_revisions SET definition = NULL WHERE component_revisions.name = $1)
DELETE FROM components WHERE components.name = $1;

-- name: ComponentRevise :one
INSERT INTO component_revisions (name, revision, definition)
SELECT @name::text, coalesce(max(revision), 0) + 1, @definition::jsonb FROM component_revisions WHERE name = @name::text
RETURNING revision;

-- name: ComponentRevisionGet :one
SELECT definition FROM component_revisions WHERE name = $1 AND revision = $2 AND definition IS NOT NULL;

-- name: ComponentRevisionList :many
SELECT revision, created_at FROM component_revisions WHERE name = $1 AND definition IS NOT NULL ORDER BY revision DESC LIMIT 20;

-- name: ComponentItemGet :one
SELECT * FROM items WHERE id = $1 AND person_id = $2 AND kind = 'call' AND status = 'done';

-- name: ComponentCoworkers :many
SELECT * FROM bots WHERE deleted_at IS NULL ORDER BY lower(name), id;

-- name: ComponentCoworkerNames :many
SELECT id, name FROM bots WHERE id = ANY (@ids::text[]);

-- name: ComponentCoworkerActivity :many
-- An empty actor stands for everybody.
SELECT bot_id, count(*) AS actions FROM audit_events
WHERE event_type = ANY (@types::text[]) AND id >= @since AND bot_id <> '' AND (@actor::text = '' OR actor_id = @actor::text)
GROUP BY bot_id ORDER BY actions DESC, bot_id LIMIT 12;
