-- name: ReplicaJoin :exec
WITH ended AS (DELETE FROM replicas WHERE seat = @seat)
INSERT INTO replicas (id, seat, address, web, keeps, expires_at)
VALUES (@id, @seat, @address, @web, @keeps, now() + make_interval(secs => sqlc.arg(lease_seconds)));

-- name: ReplicaRenew :one
-- It finds no row once the replica has been expelled.
UPDATE replicas SET address = @address, keeps = @keeps, expires_at = now() + make_interval(secs => sqlc.arg(lease_seconds))
WHERE replicas.id = @id
RETURNING EXISTS (SELECT FROM replicas other WHERE other.id <> @id AND other.expires_at < now()) AS overdue,
    (SELECT coalesce(sum(version), 0) FROM replica_mirrors)::bigint AS mirrors;

-- name: ReplicasExpel :many
DELETE FROM replicas WHERE expires_at < now() AND id <> $1 RETURNING sessions;

-- name: ReplicaLeave :exec
DELETE FROM replicas WHERE id = $1;

-- name: ReplicaList :many
SELECT id, address, web, keeps FROM replicas ORDER BY id;

-- name: ReplicasKeeping :one
SELECT EXISTS (SELECT FROM replicas WHERE keeps AND expires_at > now());

-- name: LeaseHolder :one
SELECT r.id, r.address FROM replica_leases l JOIN replicas r ON r.id = l.replica_id WHERE l.bot_id = $1 AND l.owner_id = $2;

-- name: LeaseTake :execrows
INSERT INTO replica_leases (bot_id, owner_id, replica_id)
SELECT @coworker_id::text, @owner_id::text, r.id FROM replicas r WHERE r.id = @replica_id FOR KEY SHARE
ON CONFLICT DO NOTHING;

-- name: LeaseRelease :exec
DELETE FROM replica_leases WHERE bot_id = $1 AND owner_id = $2 AND replica_id = $3;

-- name: LeasesOfOwner :many
SELECT bot_id FROM replica_leases WHERE owner_id = $1;

-- name: MirrorVersion :one
SELECT coalesce((SELECT version FROM replica_mirrors WHERE topic = $1), 0)::bigint;

-- name: MirrorVersions :many
SELECT * FROM replica_mirrors;

-- name: MirrorsChanges :one
SELECT coalesce(sum(version), 0)::bigint FROM replica_mirrors;

-- name: MirrorsChanged :exec
INSERT INTO replica_mirrors AS m (topic, version) SELECT unnest(@topics::text[]), 1 ORDER BY 1
ON CONFLICT (topic) DO UPDATE SET version = m.version + 1;

-- name: SiteFix :one
-- Stores the site at first start, and returns the stored one ever after.
INSERT INTO replica_site (id, host, data_dir) VALUES ($1, $2, $3)
ON CONFLICT (only_row) DO UPDATE SET id = replica_site.id
RETURNING *;

-- name: SiteForget :exec
DELETE FROM replica_site;

-- name: CountsLock :exec
SELECT pg_advisory_xact_lock(hashtext('count()'), hashtext(@coworker_id::text));

-- name: NamedLeaseTake :execrows
INSERT INTO replica_named_leases AS l (name, replica_id)
SELECT @name::text, r.id FROM replicas r WHERE r.id = @replica_id FOR KEY SHARE
ON CONFLICT (name) DO UPDATE SET replica_id = excluded.replica_id WHERE l.replica_id = excluded.replica_id;

-- name: NamedLeaseRelease :exec
DELETE FROM replica_named_leases WHERE name = $1 AND replica_id = $2;
