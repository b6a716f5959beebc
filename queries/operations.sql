-- name: DatabaseSizes :one
SELECT pg_database_size(current_database())::bigint AS total,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname = 'audit_pictures'), 0)::bigint AS pictures,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^audit_' AND relname <> 'audit_pictures'), 0)::bigint AS audit,
    coalesce(sum(pg_total_relation_size(oid)) FILTER (WHERE relname ~ '^knowledge_'), 0)::bigint AS knowledge
FROM pg_catalog.pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid);

-- name: Backlog :one
SELECT count(*) FILTER (WHERE status = 'queued') AS queued,
    count(*) FILTER (WHERE status = 'running') AS running,
    count(*) FILTER (WHERE status = 'waiting') AS waiting,
    (SELECT count(*) FROM audit_unsealed) AS unsealed
FROM runs WHERE ended_at IS NULL;
