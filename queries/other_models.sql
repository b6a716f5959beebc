-- name: OtherModelList :many
SELECT * FROM other_models ORDER BY model;

-- name: OtherModelsOfThread :many
-- The model that the thread's channel has chosen, and the backup.
SELECT sqlc.embed(o), (c.channel_id IS NOT NULL)::boolean AS chosen
FROM other_models o
LEFT JOIN channel_models c ON c.model = o.model
    AND c.channel_id = (SELECT t.channel_id FROM threads t WHERE t.id = @thread_id)
WHERE o.backup OR c.channel_id IS NOT NULL;

-- name: OtherModelPut :exec
INSERT INTO other_models (model, provider, base_url) VALUES ($1, $2, $3)
ON CONFLICT (model) DO UPDATE SET provider = $2, base_url = $3;

-- name: OtherModelDelete :execrows
DELETE FROM other_models WHERE model = $1;

-- name: OtherModelClearBackup :exec
UPDATE other_models SET backup = false WHERE backup;

-- name: OtherModelSetBackup :execrows
UPDATE other_models SET backup = $2 WHERE model = $1;

-- name: ChannelModelGet :one
SELECT coalesce((SELECT model FROM channel_models WHERE channel_id = $1), '')::text;

-- name: ChannelModelSet :execrows
INSERT INTO channel_models (channel_id, model) SELECT @channel_id, o.model FROM other_models o WHERE o.model = @model
ON CONFLICT (channel_id) DO UPDATE SET model = excluded.model;

-- name: ChannelModelDelete :exec
DELETE FROM channel_models WHERE channel_id = $1;
