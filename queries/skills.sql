-- name: SkillList :many
-- The person's own, the deployment's, and those of the coworkers, without their instructions.
SELECT slug, title, summary, owner_id, packaged, inherited_from FROM skills
WHERE slug = ANY (ARRAY(
    SELECT s.slug FROM skills s WHERE s.owner_id IS NULL OR s.owner_id = @person_id::text OR s.inherited_from = @person_id::text
    UNION ALL SELECT b.slug FROM bot_skills b WHERE b.bot_id = ANY (@coworker_ids::text[])))
ORDER BY slug;

-- name: SkillGet :one
SELECT * FROM skills WHERE slug = $1 AND (owner_id IS NULL OR owner_id = @person_id::text);

-- name: SkillsInvoked :many
SELECT * FROM skills WHERE skills.slug = ANY (@slugs::text[])
    AND (owner_id IS NULL OR owner_id = @person_id::text OR EXISTS (SELECT FROM bot_skills b WHERE b.bot_id = @coworker_id AND b.slug = skills.slug))
ORDER BY array_position(@slugs::text[], skills.slug);

-- name: SkillClaims :many
-- Each tool that the invoked skills or the coworker's name, and whether an invoked one does.
SELECT tool::text, bool_or(slug = ANY (@invoked::text[])) AS wanted FROM skills, unnest(tools) tool
WHERE slug = ANY (@invoked::text[]) OR slug IN (SELECT b.slug FROM bot_skills b WHERE b.bot_id = @coworker_id)
GROUP BY tool;

-- name: SkillCreate :exec
INSERT INTO skills (slug, title, summary, instructions, tools, owner_id)
VALUES ($1, $2, $3, $4, coalesce(@tools::text[], '{}'), sqlc.narg(owner_id));

-- name: SkillUpdate :execrows
-- An inherited skill becomes its editor's own, unless a coworker of its author's still has it.
UPDATE skills SET title = $2, summary = $3, instructions = $4, tools = coalesce(@tools::text[], '{}'), owner_id = sqlc.narg(owner_id),
    inherited_from = (
        SELECT bots.owner_id FROM bot_skills b JOIN bots ON bots.id = b.bot_id
        WHERE b.slug = $1 AND bots.owner_id = skills.inherited_from AND sqlc.narg(owner_id)::text IS NOT NULL LIMIT 1)
WHERE skills.slug = $1 AND NOT packaged AND (skills.owner_id = @person_id::text OR skills.owner_id IS NULL AND @admin::boolean);

-- name: SkillDelete :execrows
DELETE FROM skills WHERE slug = $1 AND NOT packaged AND (owner_id = @person_id::text OR owner_id IS NULL AND @admin::boolean);

-- name: SkillSync :exec
-- A slug that a person took first stays theirs.
INSERT INTO skills (slug, title, summary, instructions, tools, packaged) VALUES ($1, $2, $3, $4, coalesce(@tools::text[], '{}'), true)
ON CONFLICT (slug) DO UPDATE SET title = excluded.title, summary = excluded.summary, instructions = excluded.instructions, tools = excluded.tools
WHERE skills.packaged;

-- name: SkillsUnpackage :exec
DELETE FROM skills WHERE packaged AND slug <> ALL (coalesce(@kept::text[], '{}'));

-- name: SkillDetach :exec
-- A personal skill stays only on its author's coworkers.
DELETE FROM bot_skills b USING skills, bots
WHERE b.slug = $1 AND skills.slug = b.slug AND bots.id = b.bot_id AND skills.owner_id IS NOT NULL AND skills.owner_id IS DISTINCT FROM bots.owner_id
    AND NOT coalesce(skills.inherited_from = bots.owner_id, false);

-- name: SkillToolList :many
SELECT (server_id || '/' || name)::text FROM mcp_tools WHERE NOT withdrawn ORDER BY 1;

-- name: SkillToolsUnknown :many
SELECT ref::text FROM unnest(@refs::text[]) ref WHERE NOT EXISTS (SELECT FROM mcp_tools WHERE server_id || '/' || name = ref);

-- name: CoworkerSkills :many
SELECT slug FROM bot_skills WHERE bot_id = $1 ORDER BY slug;

-- name: CoworkerSetSkills :many
-- Of the slugs, it attaches and returns the deployment's and those of the coworker's owner.
WITH gone AS (DELETE FROM bot_skills WHERE bot_id = @coworker_id AND slug <> ALL (coalesce(@slugs::text[], '{}')))
INSERT INTO bot_skills (bot_id, slug)
SELECT bots.id, skills.slug FROM bots JOIN skills ON skills.owner_id IS NULL OR bots.owner_id IN (skills.owner_id, skills.inherited_from)
WHERE bots.id = @coworker_id AND skills.slug = ANY (@slugs::text[])
ON CONFLICT (bot_id, slug) DO UPDATE SET slug = excluded.slug
RETURNING slug;

-- name: SkillsPassOn :execrows
UPDATE skills SET inherited_from = coalesce(inherited_from, owner_id), owner_id = heir.id
FROM (SELECT id FROM working_people WHERE role = 'admin' ORDER BY id <> @preferred::text, email LIMIT 1) heir
WHERE owner_id IS NOT NULL AND owner_id NOT IN (SELECT id FROM working_people);

-- name: SkillsGiveBack :exec
UPDATE skills SET owner_id = inherited_from, inherited_from = NULL WHERE inherited_from IN (SELECT id FROM working_people);
