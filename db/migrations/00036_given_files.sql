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
