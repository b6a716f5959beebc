-- +goose Up
-- An item of the kind 'file' is the card of a given file, and is for all of its channel's members.
ALTER TABLE items DROP CONSTRAINT items_kind_check, ADD CONSTRAINT items_kind_check
    CHECK (kind IN ('user', 'reply', 'reasoning', 'progress', 'call', 'notice', 'file')) NOT VALID;

CREATE OR REPLACE FUNCTION item_shared(kind text, status text) RETURNS boolean LANGUAGE sql IMMUTABLE
AS $$ SELECT kind IN ('user', 'reply', 'file') AND status <> 'queued' $$;

-- A workspace file as it was when a coworker gave it. One that was given outside a turn has no channel and no card.
CREATE TABLE given_files (
    id         text PRIMARY KEY,
    item_id    text UNIQUE REFERENCES items ON DELETE CASCADE,
    channel_id text REFERENCES channels,
    run_id     text NOT NULL,
    thread_id  text NOT NULL REFERENCES threads,
    person_id  text NOT NULL REFERENCES people,
    bot_id     text NOT NULL REFERENCES bots,
    name       text NOT NULL,
    media_type text NOT NULL,
    bytes      bigint NOT NULL,
    sha256     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX given_files_channel ON given_files (channel_id, created_at);
CREATE INDEX given_files_person ON given_files (person_id);
CREATE INDEX given_files_run ON given_files (run_id);

-- A given file's bytes, in parts, so that a download holds only one in memory.
CREATE TABLE given_file_parts (
    file_id text NOT NULL REFERENCES given_files ON DELETE CASCADE,
    start   bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (file_id, start)
);

-- A given file's preview as JSON, made when it is first looked at.
CREATE TABLE given_file_previews (
    file_id text PRIMARY KEY REFERENCES given_files ON DELETE CASCADE,
    preview bytea NOT NULL
);

-- A command that goes on after its call. It runs on the replica that holds its computer.
CREATE TABLE background_jobs (
    id          text PRIMARY KEY,
    thread_id   text NOT NULL REFERENCES threads,
    run_id      text NOT NULL,
    person_id   text NOT NULL REFERENCES people,
    bot_id      text NOT NULL REFERENCES bots,
    shared_computer boolean NOT NULL,
    command     text NOT NULL,
    status      text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'exited', 'stopped', 'lost')),
    -- Why it must stop, once a person has asked for that, and then why it ended, unless it simply exited.
    reason      text NOT NULL DEFAULT '',
    exit_code   integer NOT NULL DEFAULT -1,
    stdout      text NOT NULL DEFAULT '',
    stderr      text NOT NULL DEFAULT '',
    truncated   boolean NOT NULL DEFAULT false,
    -- The connections that were refused, as its result lists them.
    blocked     json,
    -- Whether its coworker has been told of its end.
    told        boolean NOT NULL DEFAULT false,
    started_at  timestamptz NOT NULL DEFAULT now(),
    ended_at    timestamptz
);
CREATE INDEX background_jobs_thread ON background_jobs (thread_id, started_at);
CREATE INDEX background_jobs_ended ON background_jobs (ended_at);

-- A job whose row is gone is stopped.
-- +goose StatementBegin
CREATE FUNCTION channel_erase_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM background_jobs WHERE thread_id IN (SELECT id FROM threads WHERE channel_id = NEW.id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER channel_erase_jobs AFTER UPDATE OF deleted_at ON channels FOR EACH ROW
WHEN (NEW.deleted_at IS NOT NULL) EXECUTE FUNCTION channel_erase_jobs();
