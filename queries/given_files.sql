-- name: GivenFileAdd :one
-- It adds nothing if the file's card is missing, as in a channel that has been deleted.
INSERT INTO given_files (id, item_id, channel_id, run_id, thread_id, person_id, bot_id, name, media_type, bytes, sha256)
SELECT @id::text, items.id, items.channel_id, @turn_id::text, @thread_id, @person_id, @coworker_id, @name, @media_type, @bytes, @sha256
FROM (SELECT 1) one LEFT JOIN items ON items.id = @id::text
WHERE items.id IS NOT NULL OR @turn_id::text = ''
RETURNING *;

-- name: GivenFilePartAdd :exec
INSERT INTO given_file_parts (file_id, start, data) VALUES ($1, $2, $3);

-- name: GivenFilePartGet :one
SELECT data FROM given_file_parts WHERE file_id = $1 AND start = $2;

-- name: GivenFilesLock :exec
SELECT pg_advisory_xact_lock(hashtextextended('given files of ' || @person_id::text, 0));

-- name: GivenFilesBytes :one
SELECT coalesce(sum(bytes), 0)::bigint FROM given_files WHERE person_id = $1;

-- name: GivenFileGet :one
SELECT * FROM given_files f WHERE f.id = @id AND (f.channel_id IS NULL AND f.person_id = @person_id
    OR EXISTS (SELECT FROM channel_members m WHERE m.channel_id = f.channel_id AND m.person_id = @person_id));

-- name: GivenFileList :many
-- Those that the person may open, newest first. An empty channel or turn is any.
SELECT * FROM given_files f
WHERE (f.channel_id IS NULL AND f.person_id = @person_id
        OR f.channel_id = ANY (ARRAY(SELECT m.channel_id FROM channel_members m WHERE m.person_id = @person_id)))
    AND (@channel_id::text = '' OR f.channel_id = @channel_id::text) AND (@turn_id::text = '' OR f.run_id = @turn_id::text)
ORDER BY f.created_at DESC, f.id LIMIT @most OFFSET @skip;

-- name: GivenFilesOfTurn :many
SELECT * FROM given_files f WHERE f.run_id = ANY (ARRAY(
    SELECT own.id FROM runs own WHERE own.id = @turn_id
    UNION ALL
    SELECT child.id FROM runs child JOIN runs parent ON parent.id = child.parent_id AND parent.channel_id = child.channel_id
    WHERE child.parent_id = @turn_id AND child.parent_id <> ''))
ORDER BY f.created_at;

-- name: GivenFileDelete :exec
WITH card AS (UPDATE items SET status = 'removed', text = '', result = '' WHERE items.id = @id AND kind = 'file'),
name AS (DELETE FROM item_texts WHERE item_id = @id)
DELETE FROM given_files WHERE given_files.id = @id;

-- name: GivenFilePreviewGet :one
SELECT preview FROM given_file_previews WHERE file_id = $1;

-- name: GivenFilePreviewPut :exec
INSERT INTO given_file_previews (file_id, preview) SELECT id, @preview FROM given_files WHERE id = @file_id
ON CONFLICT DO NOTHING;
