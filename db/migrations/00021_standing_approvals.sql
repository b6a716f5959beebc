-- +goose Up
-- An approval that a person has given beforehand, for actions of one kind.
CREATE TABLE standing_approvals (
    id           text PRIMARY KEY,
    scope        text NOT NULL CHECK (scope IN ('turn', 'next', 'conversation', 'always', 'routine', 'batch')),
    person_id    text NOT NULL REFERENCES people,
    bot_id       text NOT NULL REFERENCES bots,
    -- Each of these that is set must be the action's.
    thread_id    text REFERENCES threads ON DELETE CASCADE,
    run_id       text,
    routine_id   text REFERENCES routines ON DELETE CASCADE,
    batch_id     text REFERENCES batches ON DELETE CASCADE,
    likeness     text,
    -- The tool counts only where there is no host.
    host         text NOT NULL,
    tool         text NOT NULL,
    consequences text[] NOT NULL,
    -- The ask rules that it answers: their conditions, and their names as they were.
    conditions   text[] NOT NULL,
    rules        text[] NOT NULL,
    -- Whether an administrator gave it for a rule that wants one.
    by_admin     boolean NOT NULL,
    -- How often it can be used, or 0 for no limit. If daily, that is in any 24 hours.
    most         integer NOT NULL,
    daily        boolean NOT NULL,
    uses         timestamptz[] NOT NULL DEFAULT '{}',
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz
);
CREATE INDEX standing_approvals_person ON standing_approvals (person_id, bot_id);

-- An approval for the rest of a turn is now a standing one.
ALTER TABLE approvals DROP COLUMN for_turn;
