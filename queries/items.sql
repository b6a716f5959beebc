-- name: ItemPut :exec
INSERT INTO items (id, channel_id, thread_id, run_id, person_id, bot_id, kind, status, text, attachments,
    call_id, interrupt, tool, args, reason, allow_host, rule, approval_id, result, has_image)
SELECT @id::text, channel_id, thread_id, runs.id, person_id, bot_id, @kind, @status, @text, coalesce(@attachments::text[], '{}'),
    @call_id, @interrupt, @tool, @args, @reason, @allow_host, @rule, @approval_id, @result, @has_image
FROM runs WHERE runs.id = @turn_id
ON CONFLICT (id) DO UPDATE SET
    kind = excluded.kind, status = excluded.status, text = excluded.text, attachments = excluded.attachments,
    call_id = excluded.call_id, interrupt = excluded.interrupt, tool = excluded.tool, args = excluded.args,
    reason = excluded.reason, allow_host = excluded.allow_host, rule = excluded.rule, approval_id = excluded.approval_id,
    result = excluded.result, has_image = excluded.has_image;

-- name: ItemPage :many
SELECT * FROM items
WHERE channel_id = $1 AND position < @before AND status <> 'removed'
    AND (person_id = @person_id OR item_shared(kind, status) OR kind = 'call' AND status = 'done' AND tool ~ '^(show[A-Z]|custom_)')
ORDER BY position DESC LIMIT @most;

-- name: ItemActivity :many
-- It reads each tool's newest, and so none of the channel's other items.
SELECT * FROM items WHERE items.id = ANY (ARRAY(
    SELECT newest.id FROM unnest(@tools::text[]) wanted, LATERAL (
        SELECT i.id FROM items i
        WHERE i.channel_id = @channel_id AND i.person_id = @person_id AND i.kind = 'call' AND i.tool = wanted AND i.position < @before AND i.result <> ''
        ORDER BY i.position DESC LIMIT @most
    ) newest))
ORDER BY position DESC LIMIT @most;

-- name: ItemChanges :many
SELECT * FROM items WHERE channel_id = $1 AND revision > @after ORDER BY position;

-- name: ItemImageGet :one
SELECT item_images.* FROM item_images JOIN items ON id = item_id WHERE item_id = $1 AND person_id = $2;

-- name: ItemsQueued :many
SELECT * FROM items WHERE run_id = $1 AND status = 'queued' ORDER BY position;

-- name: ItemsQueuedBy :many
SELECT * FROM items WHERE channel_id = $1 AND person_id = $2 AND status = 'queued' ORDER BY position;

-- name: ItemsUnqueue :exec
UPDATE items SET status = 'removed', text = '', attachments = '{}' WHERE run_id = $1 AND status = 'queued';

-- name: ItemsRequeue :exec
UPDATE items SET run_id = @to_turn, interrupt = false WHERE run_id = @from_turn AND status = 'queued';

-- name: ItemUnqueue :one
UPDATE items SET status = 'removed', text = '', attachments = '{}'
WHERE id = $1 AND channel_id = $2 AND person_id = $3 AND status = 'queued'
RETURNING run_id;

-- name: ItemsLiftLimit :execrows
UPDATE items SET status = 'done' WHERE thread_id = $1 AND status = 'limited';

-- name: ItemCalls :many
SELECT * FROM items WHERE run_id = $1 AND kind = 'call' AND status NOT IN ('own', 'removed') ORDER BY position;

-- name: ItemsDropUnfinished :exec
-- Removes what was shown of an answer that never arrived whole. Its items' ids start with the prefix.
UPDATE items SET status = 'removed', text = '' WHERE run_id = $1 AND starts_with(id, @prefix::text) AND status <> 'removed';

-- name: ItemImagePut :exec
INSERT INTO item_images (item_id, media_type, data) SELECT @item_id::text, @media_type, @data WHERE EXISTS (SELECT FROM items WHERE id = @item_id::text);

-- name: ItemImagesNewest :many
SELECT item_images.* FROM items JOIN item_images ON item_id = id WHERE thread_id = $1 AND has_image ORDER BY position DESC LIMIT @most;

-- name: ItemsAfter :many
SELECT * FROM items
WHERE channel_id = $1 AND position > @after AND status NOT IN ('removed', 'queued') AND (person_id = @person_id OR item_shared(kind, status))
ORDER BY position LIMIT @most;

-- name: ItemsOfOthers :many
SELECT * FROM items
WHERE channel_id = @channel_id AND position > @after AND position < @before
    AND person_id <> @person_id AND item_shared(kind, status) AND status = 'done'
ORDER BY position DESC LIMIT @most;

-- name: ItemsUnheard :many
-- What the channel's other threads have said since a thread last caught up, newest first.
SELECT said.thread_id, said.kind, said.text, people.name AS person, bots.name AS coworker
FROM (
    SELECT * FROM items i
    WHERE i.channel_id = @channel_id AND i.revision > (SELECT heard FROM threads WHERE threads.id = @thread_id) AND i.thread_id <> @thread_id
        AND item_shared(i.kind, i.status) AND i.status = 'done' AND i.text <> ''
    ORDER BY i.revision DESC LIMIT @most
) said JOIN people ON people.id = said.person_id JOIN bots ON bots.id = said.bot_id
ORDER BY said.position DESC;

-- name: ItemsAskedFor :many
-- A routine's instruction, and a person's latest messages in a thread, oldest first.
SELECT left(text, 2000)::text FROM (
    SELECT r.instruction AS text, 0::bigint AS position FROM routines r WHERE r.id = @routine_id
    UNION ALL
    (SELECT i.text, i.position FROM items i JOIN threads t ON t.channel_id = i.channel_id AND t.id = i.thread_id
     WHERE t.id = @thread_id AND i.kind = 'user' AND i.status <> 'queued' ORDER BY i.position DESC LIMIT 5)
) asked ORDER BY position;

-- name: ItemLimitedCoworker :one
SELECT bot_id FROM items WHERE channel_id = $1 AND person_id = $2 AND status = 'limited' ORDER BY created_at DESC LIMIT 1;

-- name: ItemTextPut :exec
INSERT INTO item_texts (item_id, channel_id, created_at, folded) SELECT items.id, items.channel_id, items.created_at, @folded FROM items WHERE items.id = @id
ON CONFLICT (item_id) DO UPDATE SET folded = excluded.folded;

-- name: ItemSearch :many
-- The longest word is looked for first, since strpos is faster than LIKE.
SELECT items.id, items.channel_id, items.position, items.text, items.created_at, channels.name, channels.title,
    (CASE items.kind WHEN 'user' THEN (SELECT name FROM people WHERE people.id = items.person_id)
        ELSE (SELECT name FROM bots WHERE bots.id = items.bot_id) END)::text AS speaker
FROM (
    SELECT t.item_id, t.created_at FROM channel_members m, LATERAL (
        SELECT item_id, created_at FROM item_texts WHERE item_texts.channel_id = m.channel_id
            AND strpos(folded, @longest) > 0 AND folded LIKE ALL (@patterns::text[])
        ORDER BY created_at DESC LIMIT @most
    ) t WHERE m.person_id = @person_id ORDER BY t.created_at DESC LIMIT @most
) hit JOIN items ON items.id = hit.item_id JOIN channels ON channels.id = items.channel_id
WHERE items.status = 'done' ORDER BY hit.created_at DESC;

-- name: ChannelSearch :many
SELECT id, name, title FROM channels JOIN channel_members ON channel_id = id
WHERE person_id = @person_id AND search_fold(title || ' ' || name) LIKE ALL (@patterns::text[]) ORDER BY active_at DESC LIMIT @most;
