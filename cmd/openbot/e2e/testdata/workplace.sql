-- A workplace at :scale times the usual size, around the person :me and the coworker :bot.
-- Usually there are 100 people with a coworker and a skill each, and 1,000 channels of 10 messages. The person is in 100 of
-- them, and in "long", which has 20 people, 1,000 messages and 500 calls. They have 17 routines, 17 playbooks and 200 memories.
INSERT INTO people (id, email, name, role) SELECT 'p' || n, n || '@example.test', 'Person ' || n, 'user' FROM generate_series(1, 100 * :scale) n;
INSERT INTO bots (id, name, title, role_description, avatar_seed, system_prompt, origin, owner_id, public)
SELECT 'b' || id, 'Bot of ' || name, 'Helper', repeat('Helps. ', 20), id, repeat('Be useful. ', 200), 'person', id, id LIKE '%0' FROM people WHERE id ~ '^p\d';
INSERT INTO skills (slug, title, summary, instructions, tools, owner_id)
SELECT 's' || id, name, name, repeat('Do it so. ', 200), '{}', CASE WHEN id NOT LIKE '%0' THEN id END FROM people WHERE id ~ '^p\d';

INSERT INTO channels (id, name, title, owner_id)
SELECT 'c' || n, 'Demo', 'Task ' || md5(n::text), 'p' || n % (100 * :scale) + 1 FROM generate_series(1, 1000 * :scale) n
UNION ALL SELECT 'long', 'Demo', 'Long', :me;
CREATE TEMPORARY VIEW made AS SELECT * FROM channels WHERE name = 'Demo';
INSERT INTO channel_bots SELECT id, :bot, 1 FROM made;
INSERT INTO channel_members (person_id, channel_id) SELECT owner_id, id FROM made
UNION ALL SELECT :me, id FROM made WHERE id LIKE '%0' UNION ALL SELECT 'p' || n, 'long' FROM generate_series(1, 19) n;
INSERT INTO threads (id, channel_id, person_id, bot_id) SELECT channel_id || person_id, channel_id, person_id, :bot FROM channel_members JOIN made ON id = channel_id;
INSERT INTO runs (id, channel_id, thread_id, person_id, bot_id, status, behind, ended_at)
SELECT t.id, channel_id, t.id, person_id, bot_id, 'succeeded', false, now() FROM threads t JOIN made ON made.id = channel_id;
ALTER TABLE items DISABLE TRIGGER ALL;
INSERT INTO items (id, channel_id, thread_id, run_id, person_id, bot_id, position, revision, kind, status, text,
    attachments, call_id, interrupt, tool, args, reason, allow_host, rule, approval_id, result, has_image, created_at)
SELECT c.id || '-' || n, c.id, c.id || owner_id, c.id || owner_id, owner_id, :bot, n, n,
    CASE WHEN n % 3 = 2 AND c.id = 'long' THEN 'call' WHEN n % 3 = 1 THEN 'user' ELSE 'reply' END, 'done',
    'The **order** ' || md5(c.id || n) || repeat(' was placed and is on its way.', 5), '{}', '', false,
    CASE WHEN n % 3 = 2 THEN 'computer_click' ELSE '' END, '{"ref":"e1"}', '', '', '', '', '{"ok":true}', false, now() - interval '1 day' + n * interval '1 second'
FROM made c, generate_series(1, CASE c.id WHEN 'long' THEN 1500 * :scale ELSE 10 END) n;
ALTER TABLE items ENABLE TRIGGER ALL;
UPDATE channels SET revision = CASE id WHEN 'long' THEN 1500 * :scale ELSE 10 END WHERE name = 'Demo';
INSERT INTO item_texts SELECT i.id, channel_id, i.created_at, ' ' || lower(text) || ' ' FROM items i JOIN made ON made.id = channel_id WHERE kind <> 'call';
INSERT INTO messages (thread_id, revision, message)
SELECT thread_id, revision, said FROM items, unnest(CASE kind
    WHEN 'call' THEN ARRAY[
        json_build_object('id', id, 'role', 'assistant', 'toolCalls', json_build_array(
            json_build_object('id', id, 'type', 'function', 'function', json_build_object('name', tool, 'arguments', args)))),
        json_build_object('id', id || '-result', 'role', 'tool', 'toolCallId', id, 'content', result)]
    ELSE ARRAY[json_build_object('id', id, 'role', CASE kind WHEN 'user' THEN 'user' ELSE 'assistant' END, 'content', text)] END) WITH ORDINALITY AS s (said, part)
WHERE channel_id = 'long' ORDER BY position, part;
INSERT INTO usage_turns SELECT date_trunc('month', now(), 'UTC'), r.id, bot_id, person_id, 'large', true, 3, 9000, 6000, 0, 400 FROM runs r JOIN made ON made.id = channel_id;
INSERT INTO usage_months SELECT date_trunc('month', now(), 'UTC'), model, hashtext(run_id) & 63, sum(input), sum(cached), 0, sum(output) FROM usage_turns GROUP BY 2, 3;

-- One approval in a hundred is still open.
INSERT INTO approvals (id, kind, status, thread_id, person_id, bot_id, run_id, call_id, step, tool, says, host, rules, message, admin_only, announced, expires_at)
SELECT 'a' || n, 'action', CASE n % 100 WHEN 0 THEN 'pending' ELSE 'approved' END, 'long' || :me, :me, :bot, '', n::text, 0,
    'computer_click', 'Click Place order', 'shop.example', '{Orders}', '', false, true, now() + interval '1 day' FROM generate_series(1, 1500 * :scale) n;
INSERT INTO memories (id, person_id, bot_id, fact, hosts, servers, kinds)
SELECT 'm' || n, :me, CASE n % 11 WHEN 0 THEN :bot ELSE 'bp' || n % 11 END, 'Likes the tea from shop ' || n || ', without sugar.', '{}', '{}', '{}'
FROM generate_series(1, 200 * :scale) n;
INSERT INTO routines (id, person_id, bot_id, channel_id, instruction, cron, time_zone, catch_up, enabled, planned_at, by_bot, seen_hosts, seen_servers, seen_kinds)
SELECT 'r' || n, :me, :bot, 'long', 'say Report ' || n, '0 9 * * 1-5', 'Europe/Paris', false, false, now(), false, '{}', '{}', '{}' FROM generate_series(1, 17 * :scale) n;
INSERT INTO routine_entries (routine_id, cause, due_at, slots, outcome, reason)
SELECT id, 'schedule', now() - n * interval '1 day', 1, 'missed', '' FROM routines, generate_series(1, 30 * :scale) n;
INSERT INTO playbooks (id, person_id, bot_id, name, slug, recipe)
SELECT 'pb' || n, :me, :bot, 'Playbook ' || n, 'playbook-' || n, '{"parameters": [{"name": "text", "default": ""}], "steps": [{"do": "run", "value": "echo {{text}}"}]}'
FROM generate_series(1, 17 * :scale) n;
INSERT INTO plays (playbook_id, run_id, cause, recipe, begun, status)
SELECT id, 'long' || :me, 'person', recipe, 1, 'finished' FROM playbooks, generate_series(1, 100 * :scale) WHERE id = 'pb1';
