-- name: ChannelCreate :one
-- With a handle that the owner already has, it returns that channel.
INSERT INTO channels (id, name, owner_id, handle) VALUES ($1, $2, $3, $4)
ON CONFLICT (owner_id, handle) DO UPDATE SET name = excluded.name
RETURNING *;

-- name: ChannelJoin :exec
INSERT INTO channel_members (channel_id, person_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: ChannelSetCoworkers :exec
WITH gone AS (DELETE FROM channel_bots WHERE channel_id = @channel_id AND bot_id <> ALL (@coworker_ids::text[]))
INSERT INTO channel_bots (channel_id, bot_id, rank)
SELECT @channel_id, id, rank FROM unnest(@coworker_ids::text[]) WITH ORDINALITY AS wanted (id, rank)
ON CONFLICT (channel_id, bot_id) DO UPDATE SET rank = excluded.rank;

-- name: ChannelGet :one
SELECT sqlc.embed(channels), pinned, archived, unread FROM channels JOIN channel_members ON channel_id = id WHERE id = $1 AND person_id = $2;

-- name: ChannelOutline :one
SELECT title, ARRAY(SELECT person_id FROM channel_members m WHERE m.channel_id = channels.id ORDER BY 1)::text[] AS members,
    ARRAY(SELECT bot_id FROM channel_bots b WHERE b.channel_id = channels.id ORDER BY 1)::text[] AS bots
FROM channels WHERE channels.id = $1;

-- name: ChannelCoworkers :many
-- With those that have spoken there and left. The first answers the person.
SELECT sqlc.embed(bots), (b.rank IS NOT NULL)::boolean AS present,
    EXISTS (SELECT FROM bot_access a WHERE a.bot_id = bots.id AND a.person_id = @person_id) AS usable
FROM bots LEFT JOIN channel_bots b ON b.bot_id = bots.id AND b.channel_id = @channel_id
WHERE bots.id = ANY (ARRAY(
    SELECT c.bot_id FROM channel_bots c WHERE c.channel_id = @channel_id
    UNION SELECT t.bot_id FROM threads t WHERE t.channel_id = @channel_id AND NOT t.aside))
ORDER BY usable DESC, bots.id <> (SELECT addressee FROM channel_members m WHERE m.channel_id = @channel_id AND m.person_id = @person_id), b.rank;

-- name: ChannelPeople :many
-- With those who have written there and left.
SELECT people.id, name, email, (m.person_id IS NOT NULL AND removed_at IS NULL)::boolean AS present
FROM people LEFT JOIN channel_members m ON m.person_id = people.id AND m.channel_id = @channel_id
WHERE people.id = ANY (ARRAY(
    SELECT c.person_id FROM channel_members c WHERE c.channel_id = @channel_id
    UNION SELECT t.person_id FROM threads t WHERE t.channel_id = @channel_id AND NOT t.aside))
ORDER BY name, people.id;

-- name: ChannelList :many
-- A turn that waits for another turn counts as running.
SELECT c.id, c.name, c.title, m.active_at, m.pinned, m.unread, bots.id AS bot_id, bots.avatar_seed,
    EXISTS (SELECT FROM channel_members o WHERE o.channel_id = c.id AND o.person_id <> @person_id) AS shared,
    coalesce((
        SELECT max(CASE WHEN EXISTS (SELECT FROM runs o WHERE o.id = runs.waits_for) THEN 'running' ELSE status END) FROM runs
        WHERE runs.channel_id = c.id AND runs.person_id = @person_id AND ended_at IS NULL AND NOT behind), '')::text AS status
FROM (
    SELECT * FROM channel_members mine WHERE mine.person_id = @person_id AND mine.archived = @archived
    ORDER BY pinned DESC, active_at DESC, channel_id LIMIT @most OFFSET @skip
) m
JOIN channels c ON c.id = m.channel_id
JOIN bots ON bots.id = (SELECT b.bot_id FROM channel_bots b WHERE b.channel_id = m.channel_id ORDER BY rank LIMIT 1)
ORDER BY m.pinned DESC, m.active_at DESC, c.id;

-- name: ChannelMark :execrows
UPDATE channel_members SET pinned = coalesce(sqlc.narg(pinned), pinned), archived = coalesce(sqlc.narg(archived), archived), unread = coalesce(sqlc.narg(unread), unread)
WHERE channel_id = @channel_id AND person_id = @person_id
    AND (pinned <> sqlc.narg(pinned) OR archived <> sqlc.narg(archived) OR unread <> sqlc.narg(unread));

-- name: ChannelSetAddressee :execrows
UPDATE channel_members SET addressee = $3 WHERE channel_id = $1 AND person_id = $2;

-- name: ChannelRename :exec
UPDATE channels SET title = $2 WHERE id = $1;

-- name: ChannelAddCoworker :exec
INSERT INTO channel_bots (channel_id, bot_id, rank)
SELECT @channel_id, @coworker_id, max(rank) + 1 FROM channel_bots WHERE channel_id = @channel_id ON CONFLICT DO NOTHING;

-- name: ChannelNameByCoworkers :exec
UPDATE channels SET name = left((SELECT string_agg(bots.name, ', ' ORDER BY rank) FROM channel_bots JOIN bots ON bots.id = bot_id WHERE channel_id = $1), 120)
WHERE channels.id = $1;

-- name: ChannelDismiss :exec
-- Takes a person or a coworker out, and stops their turns there. An empty id matches nobody.
WITH person AS (DELETE FROM channel_members m WHERE m.channel_id = @channel_id AND m.person_id = @person_id),
     coworker AS (DELETE FROM channel_bots b WHERE b.channel_id = @channel_id AND b.bot_id = @coworker_id)
UPDATE runs SET stop_reason = @reason
WHERE runs.channel_id = @channel_id AND (runs.person_id = @person_id OR runs.bot_id = @coworker_id) AND ended_at IS NULL AND stop_reason = '';

-- name: ChannelDelete :exec
WITH members AS (DELETE FROM channel_members m WHERE m.channel_id = @id),
     stopped AS (UPDATE runs SET stop_reason = @reason WHERE runs.channel_id = @id AND ended_at IS NULL AND stop_reason = '')
UPDATE channels SET deleted_at = now(), title = '', handle = NULL WHERE channels.id = @id;

-- name: ChannelErase :exec
-- It does nothing unless the channel is deleted.
SELECT channel_erase(@id::text);

-- name: ChannelPassOn :execrows
UPDATE channels SET owner_id = heir.person_id FROM channel_heirs heir WHERE channels.id = @id AND heir.channel_id = @id;

-- name: ChannelsPassOn :execrows
UPDATE channels SET owner_id = heir.person_id FROM channel_heirs heir
WHERE heir.channel_id = channels.id AND channels.owner_id NOT IN (SELECT id FROM working_people);

-- name: ChannelClosedCoworkers :many
-- Each member, with each of the channel's coworkers that is private to somebody else.
SELECT m.person_id, bots.id AS bot_id, bots.name
FROM channel_members m JOIN channel_bots b USING (channel_id) JOIN bots ON bots.id = b.bot_id
WHERE m.channel_id = $1 AND bots.deleted_at IS NULL
    AND NOT EXISTS (SELECT FROM bot_access a WHERE a.bot_id = bots.id AND a.person_id = m.person_id)
ORDER BY b.rank;

-- name: Colleagues :many
-- Those who can be in a channel.
SELECT name, email FROM people WHERE removed_at IS NULL AND role <> 'auditor' AND id <> $1 ORDER BY name, id LIMIT @most;

-- name: ColleagueFind :one
SELECT id FROM people WHERE (id = @who OR email = lower(@who)) AND removed_at IS NULL AND role <> 'auditor' LIMIT 1;

-- name: ChannelLock :exec
SELECT FROM channels WHERE id = $1 FOR NO KEY UPDATE;

-- name: ChannelSetFirstTitle :exec
UPDATE channels SET title = $2 WHERE id = $1 AND title = '' AND handle IS NULL;

-- name: PackageChannelList :many
-- Those that the person may open.
SELECT c.* FROM package_channels c JOIN people ON people.id = $1
WHERE cardinality(bot_ids) > 0 AND (role = 'admin' OR cardinality(allowed_groups) = 0
    OR EXISTS (SELECT FROM unnest(allowed_groups) allowed, unnest(groups || '{all}'::text[]) held WHERE lower(allowed) = lower(held)))
ORDER BY c.name, c.id;

-- name: ThreadFind :one
SELECT * FROM threads WHERE person_id = $1 AND bot_id = $2 AND coalesce(channel_id, '') = @channel_id::text AND NOT aside;

-- name: ThreadsOnlyWithDemo :one
SELECT NOT EXISTS (
    SELECT FROM threads JOIN bots ON bots.id = bot_id WHERE person_id = $1 AND NOT aside AND channel_id IS NOT NULL AND origin <> 'demo'
);

-- name: ThreadCreate :one
INSERT INTO threads (id, person_id, bot_id, aside, channel_id) VALUES ($1, $2, $3, $4, nullif(@channel_id::text, ''))
ON CONFLICT (person_id, bot_id, coalesce(channel_id, '')) WHERE NOT aside DO UPDATE SET id = threads.id
RETURNING *;

-- name: ThreadCatchUp :exec
UPDATE threads SET heard = revision FROM channels WHERE threads.id = $1 AND channels.id = channel_id;
