-- +goose Up
-- Whether time_zone is that of the browser that the person last used, and not one that they chose.
ALTER TABLE people ADD COLUMN zone_from_browser boolean NOT NULL DEFAULT false;

-- Why the server switched a routine off, until it is resumed.
ALTER TABLE routines ADD COLUMN off_reason text NOT NULL DEFAULT '';

-- An entry with a run has an outcome where the run's status is not the whole truth: its playbook stopped.
ALTER TABLE routine_entries DROP CONSTRAINT routine_entries_outcome_check,
    ADD CONSTRAINT routine_entries_outcome_check CHECK (outcome IN ('', 'missed', 'skipped', 'failed', 'handed'));
UPDATE routine_entries e SET outcome = 'handed', reason = plays.reason FROM plays JOIN runs ON runs.id = plays.run_id
WHERE plays.run_id = e.run_id AND plays.status = 'handed' AND runs.status = 'succeeded';

CREATE OR REPLACE VIEW routine_history AS
SELECT e.id, e.routine_id, e.cause, e.due_at, e.slots, coalesce(e.run_id, '')::text AS run_id, coalesce(r.thread_id, '')::text AS thread_id,
    coalesce(nullif(e.outcome, ''), r.status)::text AS status, coalesce(nullif(e.reason, ''), r.error, '')::text AS reason
FROM routine_entries e LEFT JOIN runs r ON r.id = e.run_id;

-- Whether the coworker carried on with steps of its own after a hand-over, and its last one worked.
ALTER TABLE plays ADD COLUMN repaired boolean NOT NULL DEFAULT false;
UPDATE plays SET repaired = true FROM runs WHERE runs.id = run_id AND plays.status = 'handed' AND runs.status = 'succeeded';
