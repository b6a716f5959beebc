-- name: ComputerWantsFullBrowser :one
SELECT full_browser FROM bots WHERE id = $1;

-- name: ComputerNames :one
SELECT coalesce((SELECT b.name FROM bots b WHERE b.id = @coworker_id), '')::text AS coworker_name,
       coalesce((SELECT p.email FROM people p WHERE p.id = @person_id), '')::text AS person_email;

-- name: ThreadsInUse :many
-- Of the given threads, those that wait for a person or have a turn under way.
SELECT given.id::text FROM unnest(@ids::text[]) AS given (id)
WHERE EXISTS (SELECT FROM approvals a WHERE a.thread_id = given.id AND a.status IN ('pending', 'acting'))
   OR EXISTS (SELECT FROM runs r WHERE r.thread_id = given.id AND r.ended_at IS NULL);

-- name: ThreadsOver :many
-- Of the given threads, those that are gone, and the asides whose errand ended a minute ago or more.
SELECT given.id::text FROM unnest(@ids::text[]) AS given (id) LEFT JOIN threads t ON t.id = given.id
WHERE t.id IS NULL OR (t.aside AND NOT EXISTS (
    SELECT FROM runs r WHERE r.thread_id = t.id AND (r.ended_at IS NULL OR r.ended_at > now() - interval '1 minute')));
