-- +goose Up
CREATE INDEX items_queued ON items (channel_id, person_id) WHERE status = 'queued';

-- The author of a personal skill that an administrator holds because the author can no longer work here.
ALTER TABLE skills ADD COLUMN inherited_from text REFERENCES people;

-- Erases what a deleted channel held, and does nothing to any other. What a turn that is still
-- ending needs is left, so it is called again when a turn ends.
-- +goose StatementBegin
CREATE FUNCTION channel_erase(channel text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    all_threads  text[];
    idle_threads text[];
BEGIN
    IF NOT EXISTS (SELECT FROM channels WHERE id = channel AND deleted_at IS NOT NULL) THEN
        RETURN;
    END IF;
    all_threads := ARRAY(SELECT id FROM threads WHERE channel_id = channel);
    idle_threads := ARRAY(SELECT unnest(all_threads) EXCEPT SELECT thread_id FROM runs WHERE channel_id = channel AND ended_at IS NULL);

    DELETE FROM routines WHERE channel_id = channel;
    DELETE FROM items WHERE channel_id = channel;
    DELETE FROM messages WHERE thread_id = ANY (all_threads);
    DELETE FROM agent_states WHERE thread_id = ANY (all_threads);
    DELETE FROM mcp_result_parts WHERE thread_id = ANY (all_threads);
    DELETE FROM standing_approvals WHERE thread_id = ANY (all_threads);
    DELETE FROM thread_marks WHERE thread_id = ANY (idle_threads);

    -- An open request is left to lapse, which records that and takes it out of the inbox.
    DELETE FROM approvals WHERE thread_id = ANY (idle_threads) AND status NOT IN ('pending', 'acting');
    UPDATE approvals SET says = '', message = '', host = '', note = '', picture = NULL, result = NULL,
        expires_at = least(expires_at, now())
    WHERE thread_id = ANY (all_threads);

    -- A batch keeps the plays of its rows, so that no row runs twice.
    DELETE FROM plays WHERE run_id IN (SELECT id FROM runs WHERE thread_id = ANY (idle_threads))
        AND NOT EXISTS (SELECT FROM batch_rows WHERE play_id = plays.id);
    UPDATE plays SET reason = '' WHERE run_id IN (SELECT id FROM runs WHERE thread_id = ANY (all_threads));

    UPDATE runs SET error = 'The channel was deleted.' WHERE thread_id = ANY (all_threads) AND error <> '';
    UPDATE channels SET name = '', title = '' WHERE id = channel;
END $$;
-- +goose StatementEnd
SELECT channel_erase(id) FROM channels WHERE deleted_at IS NOT NULL;

-- Who may own something.
CREATE VIEW working_people AS SELECT id, role, email FROM people WHERE removed_at IS NULL AND role <> 'auditor';

-- The member to whom each channel would pass: the first who wrote there, of those who can still work.
CREATE VIEW channel_heirs AS
SELECT DISTINCT ON (m.channel_id) m.channel_id, m.person_id
FROM channel_members m JOIN channels c ON c.id = m.channel_id JOIN working_people p ON p.id = m.person_id
WHERE m.person_id <> c.owner_id
ORDER BY m.channel_id, (SELECT min(created_at) FROM threads t WHERE t.channel_id = m.channel_id AND t.person_id = m.person_id), p.email;

UPDATE channels SET owner_id = heir.person_id FROM channel_heirs heir
WHERE heir.channel_id = channels.id AND owner_id NOT IN (SELECT id FROM working_people);

UPDATE skills SET inherited_from = owner_id, owner_id = heir.id
FROM (SELECT id FROM working_people WHERE role = 'admin' ORDER BY email LIMIT 1) heir
WHERE owner_id IS NOT NULL AND owner_id NOT IN (SELECT id FROM working_people);
